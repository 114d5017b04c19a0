"""Matches a user's table to the columns of a model that was fitted in R, where names may have been repaired."""

import re
from dataclasses import dataclass
from typing import Any

import pandas as pd

from bridge.base import Columns, levels_of


@dataclass(frozen=True)
class ForeignColumns:
    """A level of None is one whose name the model did not keep."""

    names: list[str]
    levels: dict[str, list[str | None]]

    def columns(self, ordered: list[str]) -> Columns:
        levels = {j: pd.Index(self._levels(name)) for j, name in enumerate(self.names) if name in self.levels}
        in_order = frozenset(j for j in levels if self.names[j] in ordered)
        return Columns(len(self.names), pd.Index(self.names), levels, in_order)

    def __call__(self, X: Any) -> Any:
        if not isinstance(X, pd.DataFrame):
            return X
        known, spelt = set(self.names), {_repaired(str(label)): label for label in X.columns}
        matches = {spelt[_repaired(name)]: name for name in known.difference(X.columns) if _repaired(name) in spelt}
        table = X.rename(columns={label: name for label, name in matches.items() if label not in known})
        if self._numbered() and known.isdisjoint(table.columns):
            return X.to_numpy()
        return table.assign(**{name: self._as_levels(table[name], name) for name in self.levels if name in table})

    def _numbered(self) -> bool:
        """Whether R made the names up, for a matrix without any."""
        return all(re.fullmatch(rf"[VXx]?{j}", name) for j, name in enumerate(self.names, 1))

    def _levels(self, name: str) -> list[str]:
        return [f"(level {i})" if level is None else level for i, level in enumerate(self.levels[name], 1)]

    def _as_levels(self, column: pd.Series, name: str) -> pd.Series:
        """Values that match no level stay as they are, and are refused as unseen later."""
        levels, recoded = self._levels(name), {}
        for position, value in enumerate(levels_of(column)):
            text = _as_r_prints(value)
            unnamed = self.levels[name][position : position + 1] == [None]
            spelling = next((spelling for spelling in (text, _dotted(text)) if spelling in levels), None)
            recoded[value] = spelling if spelling is not None else levels[position] if unnamed else text
        return column.astype(object).map(recoded)


def _as_r_prints(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _dotted(text: str) -> str:
    return re.sub(r"[^\w.]", ".", text)


def _repaired(name: str) -> str:
    """As R's make.names, which read.csv and data.frame apply."""
    return _dotted(name if re.match(r"[^\W\d_]|\.(?!\d)", name) else f"X{name}")
