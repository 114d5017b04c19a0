"""What a study declares."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Self

import pandas as pd
from imblearn.pipeline import Pipeline

from bridge.errors import InputError, unknown
from bridge.evaluation import Candidate, Folds, Preparation
from bridge.results import Result
from bridge.tables import Dataset


def setting(default: Any, meaning: str, quick: Any = None) -> Any:
    """A field that users can change, with the value that it takes in a quick run."""
    return field(default=default, metadata={"meaning": meaning, "quick": default if quick is None else quick})


def steps(**named: Any) -> Pipeline:
    return Pipeline(list(named.items()))


@dataclass(frozen=True)
class Study:
    """A paper's protocol. The fields are its settings."""

    name: ClassVar[str]
    paper: ClassVar[str]
    method: ClassVar[str]  # a sentence or two for the methods paragraph
    main_model: ClassVar[str | None] = None  # the one that the paper puts forward
    most_classes: ClassVar[int | None] = None
    takes_numbers: ClassVar[bool] = False  # whether the outcome may be continuous
    tested: ClassVar[tuple[str, ...] | None] = None  # the metrics on which models are compared
    pools: ClassVar[bool] = False  # whether the paper pooled its held-out predictions

    def folds(self, data: Dataset, seed: int) -> Folds:
        raise NotImplementedError

    def line_up(self, data: Dataset, prepare: Preparation, seed: int) -> Iterable[Candidate]:
        """Each candidate of the `original` toolchain gains a twin. Any other runs as it is, under every toolchain."""
        raise NotImplementedError

    def example(self) -> Dataset:
        raise InputError(f"The study {self.name!r} has no example. Give it a table.")

    def outcomes(self, data: Dataset) -> list[Dataset]:
        return [data]

    def tables(self, result: Result, data: Dataset, prepare: Preparation) -> dict[str, pd.DataFrame]:
        """The paper's own tables, for `Result.details`."""
        return {}

    def notes(self, data: Dataset) -> list[str]:
        """Choices made for these data that a reader must know."""
        return []

    @classmethod
    def configured(cls, settings: Mapping[str, Any], quick: bool = False) -> Self:
        """Settings may be text, as typed on a command line: "3", "true" or "5,10,20"."""
        defaults = {
            each.name: each.metadata.get("quick", each.default) if quick else each.default for each in fields(cls)
        }
        for name in settings.keys() - defaults.keys():
            raise unknown(f"setting of {cls.name}", name, defaults)
        return cls(**defaults | {name: _like(name, value, defaults[name]) for name, value in settings.items()})

    def check(self, data: Dataset) -> None:
        if data.y is None:
            raise InputError("A study needs an outcome. Name the target column.")
        if data.task == "regression" and not self.takes_numbers:
            raise InputError(
                f"{self.name} predicts classes, but {data.y.name!r} is a number. Make classes with --cutoff."
            )
        if self.most_classes and len(data.classes) > self.most_classes:
            raise InputError(
                f"{self.name} compares {self.most_classes} classes, but {data.y.name!r} has {len(data.classes)}. "
                "Choose them with --classes."
            )


def _like(name: str, value: Any, default: Any) -> Any:
    if isinstance(default, tuple):
        items = value.split(",") if isinstance(value, str) else value if pd.api.types.is_list_like(value) else [value]
        return tuple(_like(name, item, default[0] if default else 0.0) for item in items)
    if isinstance(default, str):
        return str(value)
    try:
        value = json.loads(value.lower()) if isinstance(value, str) else value
    except ValueError:
        value = str(value)
    kinds = {
        bool: (pd.api.types.is_bool(value), "true or false"),
        int: (pd.api.types.is_integer(value) and value > 0, "a whole number above 0"),
        float: (pd.api.types.is_number(value), "a number"),
    }
    fits, expected = kinds.get(type(default), (True, ""))
    if not fits:
        raise InputError(f"The setting {name!r} takes {expected}; got {value!r}.")
    return type(default)(value) if type(default) in kinds else value
