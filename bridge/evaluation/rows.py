"""Training data with a key that names its content and order."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import _safe_indexing, indexable

from bridge.base import levels_of
from bridge.evaluation.fingerprint import chain, fingerprint


@dataclass(frozen=True)
class Outcome:
    task: str
    classes: list[Any] | None = None
    positive: Any = None

    @classmethod
    def of(cls, y: Any, classify: bool, positive: Any = None) -> Self:
        if not classify:
            return cls("regression")
        levels = levels_of(y if isinstance(y, pd.Series) else np.ravel(y)).tolist()
        present = set(np.ravel(y).tolist())
        classes = [level for level in levels if level in present]
        if positive is None and len(classes) == 2:
            positive = getattr(y, "attrs", {}).get("positive")
            positive = positive if positive in classes else classes[1]
        return cls("classification", classes, positive)


@dataclass(frozen=True, eq=False)
class Rows:
    X: Any
    y: Any
    groups: np.ndarray | None
    key: str

    @classmethod
    def of(cls, X: Any, y: Any, groups: Any = None) -> Self:
        X, y, groups = indexable(X, y, None if groups is None else np.asarray(groups))
        X, y = (np.asarray(part) if isinstance(part, list | tuple) else part for part in (X, y))
        return cls(X, y, groups, fingerprint(X, y, groups, getattr(y, "attrs", None)))

    def take(self, rows: np.ndarray) -> "Rows":
        groups = None if self.groups is None else self.groups[rows]
        return Rows(take(self.X, rows), take(self.y, rows), groups, chain(self.key, rows))

    def with_columns(self, columns: Any) -> "Rows":
        if columns is None:
            return self
        return replace(self, X=self.X[list(columns)], key=chain(self.key, repr(list(columns))))

    @cached_property
    def truth(self) -> np.ndarray:
        return np.asarray(self.y)

    def y_for(self, estimator: Any) -> Any:
        """A copy of y. Other libraries' estimators get plain labels, unless that would lose the classes' order."""
        package = type(estimator).__module__.partition(".")[0]
        if not isinstance(self.y, pd.Series) or package == "bridge" or self._has_own_order:
            return copied(self.y)
        if package == "sklearn" or not isinstance(self.X, pd.DataFrame):
            return self.truth.copy()
        return pd.Series(self.truth, self.y.index, name=self.y.name)

    @cached_property
    def _has_own_order(self) -> bool:
        return isinstance(self.y.dtype, pd.CategoricalDtype) and not self.y.dtype.categories.is_monotonic_increasing


def take(values: Any, rows: np.ndarray) -> Any:
    if isinstance(values, pd.DataFrame | pd.Series):
        return values.take(rows)
    return values[rows] if isinstance(values, np.ndarray) else _safe_indexing(values, rows)


def copied(values: Any) -> Any:
    """Steps get copies, since one that works in place would spoil the data that other models share."""
    if isinstance(values, np.ndarray):
        return values.copy(order="K")
    return values.copy() if hasattr(values, "copy") else values


def width(X: Any) -> int:
    shape = np.shape(X)
    return shape[1] if len(shape) > 1 else 1
