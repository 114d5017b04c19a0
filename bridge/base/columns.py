"""A user's table as one float matrix: categories become 0-based codes, and missing values NaN."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import check_array

from bridge.errors import InputError, listing
from bridge.tables.frames import columns_at, has_levels, is_number

Matrix = NDArray[Any]


def levels_of(values: Any) -> pd.Index:
    """A categorical's own order; anything else sorted, text by code point."""
    if isinstance(getattr(values, "dtype", None), pd.CategoricalDtype):
        return values.dtype.categories
    return pd.Index(sorted(pd.Series(values).dropna().unique(), key=lambda value: (isinstance(value, str), value)))


@dataclass(frozen=True, eq=False)
class Columns:
    """The columns seen in training. `levels` and `ordered` hold the categorical ones, by position."""

    count: int
    labels: pd.Index | None = None
    levels: dict[int, pd.Index] = field(default_factory=dict)
    ordered: frozenset[int] = frozenset()

    @classmethod
    def learn(cls, X: Any) -> Self:
        table = _as_table(X)
        if not isinstance(table, pd.DataFrame):
            return cls(table.shape[1])
        dtypes = table.dtypes.tolist()
        levels: dict[int, pd.Index] = {}
        for j in _not_numeric(table):
            if isinstance(dtypes[j], pd.CategoricalDtype):
                levels[j] = dtypes[j].categories
            elif _holds_categories(column := table.iloc[:, j]):
                levels[j] = levels_of(column)
        ordered = frozenset(j for j in levels if getattr(dtypes[j], "ordered", False))
        return cls(table.shape[1], table.columns if table is X else None, levels, ordered)

    @property
    def names(self) -> list[str]:
        if self.labels is None:
            return [f"x{j}" for j in range(self.count)]
        return [str(label) for label in self.labels.tolist()]

    def align(self, X: Any, owner: str) -> Any:
        """`X` with the training columns in the training order, matched by name where both have names."""
        table = _as_table(X)
        if self.labels is not None and table is X and isinstance(X, pd.DataFrame):
            if X.columns.equals(self.labels):
                return X
            if len(absent := self.labels.difference(X.columns, sort=False)):
                raise InputError(f"{owner} was fitted with columns that X lacks: {listing(absent)}. Add them.")
            table = X[self.labels]
        if table.shape[1] != self.count:
            raise InputError(
                f"X has {table.shape[1]} features, but {owner} is expecting {self.count} features as input."
            )
        return table

    def encode(self, X: Any, owner: str) -> Matrix:
        table = self.align(X, owner)
        if not self.levels and not isinstance(table, pd.DataFrame):
            return table
        table = table if isinstance(table, pd.DataFrame) else pd.DataFrame(table, copy=False)
        special = sorted({*self.levels, *_not_numeric(table)})
        if not special:
            return table.to_numpy(dtype=float, na_value=np.nan)
        x = np.empty(table.shape, order="F")
        plain = np.setdiff1d(np.arange(self.count), special)
        x[:, plain] = table.iloc[:, plain].to_numpy(dtype=float, na_value=np.nan)
        for j, column in zip(special, columns_at(table, np.array(special)), strict=True):
            x[:, j] = self._codes(j, column) if j in self.levels else self._numbers(j, column)
        return x

    def design(self, x: Matrix) -> Matrix:
        """Treatment coding, as R's `model.matrix` without its intercept: a 0/1 column per level after the first."""
        if not self.levels:
            return x
        source = self.design_sources
        coded, marks = x[:, source], np.isin(source, list(self.levels))
        level = np.arange(len(source)) - np.searchsorted(source, source) + 1
        codes = coded[:, marks]
        coded[:, marks] = np.where(np.isnan(codes), np.nan, codes == level[marks])
        return coded

    @property
    def design_sources(self) -> Matrix:
        """For each column of the design, the position of the column that it comes from."""
        widths = np.ones(self.count, dtype=int)
        widths[list(self.levels)] = [max(len(levels) - 1, 0) for levels in self.levels.values()]
        return np.repeat(np.arange(self.count), widths)

    @property
    def design_names(self) -> list[str]:
        return [
            label
            for j, name in enumerate(self.names)
            for label in ([f"{name}={level}" for level in self.levels[j][1:]] if j in self.levels else [name])
        ]

    def _codes(self, j: int, column: pd.Series) -> Matrix:
        if has_levels(column, self.levels[j]):
            codes = column.array.codes
            return np.where(codes < 0, np.nan, codes)
        missing, codes = column.isna().to_numpy(), self.levels[j].get_indexer(column)
        if (unseen := (codes < 0) & ~missing).any():
            raise InputError(
                f"Column {self.names[j]!r} holds {listing(column[unseen].unique())}, which the model never saw; "
                f"it knows {listing(self.levels[j])}. Recode the value, or fit on data that includes it."
            )
        return np.where(missing, np.nan, codes)

    def _numbers(self, j: int, column: pd.Series) -> Matrix:
        if column.dtype.kind in "mMc":
            raise InputError(
                f"Column {self.names[j]!r} holds {column.dtype} values. Convert it to numbers, or drop it."
            )
        try:
            return column.astype(object).to_numpy(dtype=float, na_value=np.nan)
        except ValueError as error:
            raise InputError(f"Column {self.names[j]!r} must hold only numbers or only text: {error}.") from None


def _as_table(X: Any) -> Any:
    if isinstance(X, pd.DataFrame):
        if 0 in X.shape:
            raise InputError(f"X needs at least one row and one column; it has shape {X.shape}.")
        return X
    if type(X) is np.ndarray and X.dtype == float and X.ndim == 2 and X.size:  # check_array costs more than a small fit
        return X
    if isinstance(X, np.ndarray) and X.dtype == object and X.ndim == 2:
        return _as_table(pd.DataFrame(X))
    return check_array(X, dtype=np.float64, ensure_all_finite=False)


def _not_numeric(table: pd.DataFrame) -> list[int]:
    return np.flatnonzero(~is_number(table)).tolist()


def _holds_categories(column: pd.Series) -> bool:
    return pd.api.types.infer_dtype(column, skipna=True) in ("string", "categorical")
