"""The arguments of `read`."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from bridge.errors import InputError, unknown
from bridge.tables.patterns import as_list

_SPELLED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "point": "."}


@dataclass(frozen=True)
class Options:
    """docs/input-files.md describes each. Those that take several values always hold a list."""

    target: str | None
    positive: Any
    classes: list[Any]
    cutoff: float | str | None
    fall: list[str]
    task: str | None
    groups: str | None
    drop: list[str]
    keep: list[str]
    categorical: list[str]
    covariates: list[str]
    blocks: dict[str, list[str]]
    id: str | None
    samples_in: str | None
    sheet: list[str]
    header_row: int | None
    separator: str | None
    decimal: str | None
    encoding: str | None
    missing: list[Any]
    not_missing: list[str]

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        types = {field.name: field.type for field in fields(cls)}
        for name in given.keys() - types.keys():
            raise unknown("option", name, types)
        values: dict[str, Any] = {name: _plain(given.get(name)) for name in types}
        for name, kind in types.items():
            if getattr(kind, "__origin__", None) is list:
                values[name] = [_plain(item) for item in as_list(values[name])]
        for name in ("separator", "decimal"):
            values[name] = _SPELLED.get(values[name], values[name])
        if len(values["fall"]) == 1:
            values["fall"] = [name.strip() for name in values["fall"][0].split(",")]
        values["blocks"] = _blocks(values["blocks"])
        return cls(**values)

    def __post_init__(self) -> None:
        if self.samples_in not in (None, "rows", "columns"):
            raise InputError(f"--samples-in is 'rows' or 'columns'; received {self.samples_in!r}.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal is 'point' or 'comma'; received {self.decimal!r}.")
        if self.separator is not None and not (len(self.separator) == 1 and self.separator.isascii()):
            raise InputError(f"--separator is one character, 'tab' or 'space'; received {self.separator!r}.")
        if self.header_row is not None and self.header_row < 1:
            raise InputError(f"--header-row counts from 1; received {self.header_row}.")
        if len(self.fall) not in (0, 2):
            raise InputError(f"--fall takes two columns, as in --fall baseline,week8; received {self.fall}.")
        if not self.outcome_columns and (self.classes or self.cutoff is not None or self.positive is not None):
            raise InputError("--classes, --cutoff and --positive describe an outcome; name its column with --target.")

    @property
    def outcome_columns(self) -> list[str]:
        return self.fall or as_list(self.target)

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value not in (None, [], {})}


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _blocks(blocks: Any) -> dict[str, list[str]]:
    """From a mapping, or from the command line's NAME=COLUMNS."""
    if isinstance(blocks, Mapping):
        return {name: as_list(columns) for name, columns in blocks.items()}
    named: dict[str, list[str]] = {}
    for block in as_list(blocks):
        name, _, columns = block.partition("=")
        if not name or not columns:
            raise InputError(f"A block is written NAME=COLUMNS, as in 'snps=rs*'; received {block!r}.")
        named.setdefault(name, []).append(columns)
    return named
