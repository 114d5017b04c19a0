"""Imputation, logarithms and category coding, learned on training rows and the same for every toolchain."""

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.impute import KNNImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from bridge.base import levels_of
from bridge.errors import InputError, listing, unknown
from bridge.tables.frames import Array, columns_at, distinct_names, interleaved, is_number, numbers_at
from bridge.tables.labels import codes_among

IMPUTATIONS = ("median", "mean", "half-minimum", "knn")


class Preparation(TransformerMixin, BaseEstimator):
    """Turn a table into what a model can take.

    Constant columns, and those with more than `max_missing` of their values missing, are left out. Missing numbers
    are filled by `impute` (None: the median) and missing categories by the commonest level, unless `keep_missing`.
    `log` takes natural logarithms. Categories become one 0/1 column for each level but the first, unless
    `keep_categories`. With both of these and `keep_constant`, constant columns stay too. `sources_` maps each output
    column to the input column that it came from.
    """

    def __init__(
        self,
        impute: str | None = None,
        log: bool = False,
        max_missing: float = 0.5,
        keep_missing: bool = False,
        keep_categories: bool = False,
        keep_constant: bool = False,
    ) -> None:
        self.impute = impute
        self.log = log
        self.max_missing = max_missing
        self.keep_missing = keep_missing
        self.keep_categories = keep_categories
        self.keep_constant = keep_constant

    @property
    def _keeps_constant(self) -> bool:
        return self.keep_constant and self.keep_missing and self.keep_categories

    def for_model(self, estimator: Any) -> Self:
        """A copy that leaves to the model what it handles itself. An imputation that was asked for always runs."""
        self._check_settings()
        return clone(self).set_params(
            keep_missing=self.impute is None and bool(getattr(estimator, "takes_missing", False)),
            keep_categories=bool(getattr(estimator, "takes_categories", False)),
        )

    def fit(self, X: Any, y: Any = None) -> Self:
        self._check_settings()
        table = _as_frame(X)
        self.columns_, self.n_features_in_ = table.columns, table.shape[1]
        numeric = is_number(table)
        self.numbers_ = _Numbers(table, np.flatnonzero(numeric), self)
        self.categories_ = _Categories(table, np.flatnonzero(~numeric), self)
        self.origins_ = np.concatenate([self.numbers_.positions, self.categories_.origins])
        if not len(self.origins_):
            raise InputError("Every feature is constant or mostly missing in the training rows; a model needs one.")
        self.order_ = np.argsort(self.origins_, kind="stable")
        self.names_ = self.columns_[self.numbers_.positions]
        if self.categories_.names:
            self.names_ = pd.Index(distinct_names([*self.names_, *self.categories_.names]))[self.order_]
        return self

    def transform(self, X: Any) -> pd.DataFrame:
        if "names_" not in vars(self):
            check_is_fitted(self, "names_")
        table = _as_frame(X)
        where = self._locate(table, by_name=table is X)
        x = self.numbers_.transform(table, where[self.numbers_.positions])
        if not self.categories_.names:
            return pd.DataFrame(x, index=table.index, columns=self.names_, copy=False)
        if self.keep_categories and self._only_drops(table, where):
            return table.iloc[:, where[self.origins_[self.order_]]]
        codes = self.categories_.codes(table, where[self.categories_.positions])
        if self.keep_categories:
            prepared = interleaved(pd.DataFrame(x, copy=False), self.categories_.as_categories(codes), self.order_)
            prepared.columns, prepared.index = self.names_, table.index
            return prepared
        x = np.hstack([x, self.categories_.as_indicators(codes)])[:, self.order_]
        return pd.DataFrame(x, index=table.index, columns=self.names_, copy=False)

    @property
    def sources_(self) -> dict[Any, Any]:
        return dict(zip(self.names_.tolist(), self.columns_[self.origins_[self.order_]].tolist(), strict=True))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return self.names_.to_numpy(dtype=object)

    def _only_drops(self, table: pd.DataFrame, where: Array) -> bool:
        """Whether the kept columns are already what the model takes, so that none need be built again."""
        dtypes = table.dtypes.to_numpy()
        return (
            self.keep_missing
            and not self.log
            and table.columns[where[self.origins_[self.order_]]].equals(self.names_)
            and all(dtype == np.float64 for dtype in dtypes[where[self.numbers_.positions]])
            and self.categories_.unchanged(dtypes[where[self.categories_.positions]])
        )

    def _locate(self, table: pd.DataFrame, by_name: bool) -> Array:
        """Where each training column is in this table."""
        if table.columns.equals(self.columns_) or (not by_name and table.shape[1] == self.n_features_in_):
            return np.arange(self.n_features_in_)
        where = table.columns.get_indexer(self.columns_)
        if len(absent := self.origins_[where[self.origins_] < 0]):
            names = listing(self.columns_[np.unique(absent)])
            raise InputError(f"The table needs every column that the model was trained on; it lacks {names}.")
        return where

    def _check_settings(self) -> None:
        if self.impute is not None and self.impute not in IMPUTATIONS:
            raise unknown("imputation", self.impute, IMPUTATIONS)
        if not 0 <= self.max_missing <= 1:
            raise InputError(f"max_missing is a share from 0 to 1, such as 0.2; received {self.max_missing}.")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class _Numbers:
    """What was learned of the numeric columns."""

    def __init__(self, table: pd.DataFrame, positions: Array, settings: Preparation) -> None:
        x = _matrix(table, positions)
        # One sort gives each column's range, median and count, as NaN sorts last.
        ranked = np.array(x.T, order="C")
        ranked.sort(axis=1)
        rows, each = len(x), np.arange(len(positions))
        count = np.full(len(positions), rows)
        gaps = np.isnan(ranked[:, -1])
        count[gaps] -= np.isnan(ranked[gaps]).sum(axis=1)
        low, high = ranked[:, 0], ranked[each, count - 1]
        _refuse_infinite(table, positions[np.isinf(low) | np.isinf(high)])
        useful = ((low < high) | settings._keeps_constant) & ((rows - count) / rows <= settings.max_missing)
        each, count, low = each[useful], count[useful], low[useful]
        self.positions = positions[useful]
        self.keep_missing = settings.keep_missing
        self.fill = (ranked[each, (count - 1) // 2] + ranked[each, count // 2]) / 2
        self.neighbours = self.logged = None
        if settings.log or settings.impute == "half-minimum":
            self.floor = np.where(low < 0, low, ranked[each, (ranked > 0).argmax(axis=1)[useful]] / 2)
        if settings.impute == "half-minimum":
            self.fill = self.floor
        elif settings.impute == "mean":
            self.fill = np.nansum(ranked, axis=1)[useful] / count
        elif settings.impute == "knn" and useful.any():
            self.neighbours = make_pipeline(StandardScaler(), KNNImputer()).fit(x[:, useful])
        if settings.log:
            self.logged = low >= 0
            if not self.logged.all():
                names = listing(table.columns[self.positions[~self.logged]])
                warnings.warn(f"Columns with negative values were not log-transformed: {names}.", stacklevel=3)

    def transform(self, table: pd.DataFrame, positions: Array) -> Array:
        x = _matrix(table, positions)
        if not np.isfinite(x).all():
            _refuse_infinite(table, positions[np.isinf(x).any(axis=0)])
            if not self.keep_missing:
                x = np.where(np.isnan(x), self._estimates(x), x)
        if self.logged is None:
            return x
        return np.log(np.where((x <= 0) & self.logged, self.floor, x), out=x.copy(), where=self.logged)

    def _estimates(self, x: Array) -> Array:
        if self.neighbours is None:
            return self.fill
        return self.neighbours[0].inverse_transform(self.neighbours.transform(x))


class _Categories:
    """What was learned of the categorical columns. `origins` and `names` describe the columns that they become."""

    def __init__(self, table: pd.DataFrame, positions: Array, settings: Preparation) -> None:
        self.dtypes: list[pd.CategoricalDtype] = []
        self.names: list[str] = []
        kept: list[int] = []
        fill, indicators = [], []
        for position, column in zip(positions, columns_at(table, positions), strict=True):
            dtype = column.dtype
            if not isinstance(dtype, pd.CategoricalDtype):
                dtype = pd.CategoricalDtype(levels_of(column))
            counts = np.bincount(codes_among(column, dtype.categories) + 1)
            seen = np.flatnonzero(counts[1:])
            if (len(seen) < 2 and not settings._keeps_constant) or counts[0] / len(column) > settings.max_missing:
                continue
            indicators += [(len(kept), code) for code in seen[1:]]
            if settings.keep_categories:
                self.names.append(column.name)
            else:
                levels = dtype.categories.tolist()
                self.names += [f"{column.name}={levels[code]}" for code in seen[1:]]
            self.dtypes.append(dtype)
            kept.append(position)
            fill.append(-1 if settings.keep_missing else counts[1:].argmax())
        self.positions, self.fill = np.array(kept, dtype=int), np.array(fill, dtype=int)
        self.column, self.level = np.array(indicators, dtype=int).reshape(-1, 2).T
        self.origins = self.positions if settings.keep_categories else self.positions[self.column]

    def codes(self, table: pd.DataFrame, positions: Array) -> Array:
        """A level that training did not declare counts as missing."""
        levels = (dtype.categories for dtype in self.dtypes)
        codes = np.column_stack(list(map(codes_among, columns_at(table, positions), levels)))
        return np.where(codes < 0, self.fill, codes)

    def unchanged(self, dtypes: Array) -> bool:
        """Thousands of genotype columns share a few sets of levels, and each set is compared once."""
        pairs = {(id(new), id(own)): (new, own) for new, own in zip(dtypes, self.dtypes, strict=True)}
        return all(own == new and new.categories.equals(own.categories) for new, own in pairs.values())

    def as_categories(self, codes: Array) -> pd.DataFrame:
        columns = (pd.Categorical.from_codes(codes[:, j], dtype=d, validate=False) for j, d in enumerate(self.dtypes))
        return pd.DataFrame(dict(enumerate(columns)), copy=False)

    def as_indicators(self, codes: Array) -> Array:
        spread = codes[:, self.column]
        return np.where(spread < 0, np.nan, spread == self.level)


def _as_frame(X: Any) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return X
    return pd.DataFrame(X).infer_objects().add_prefix("x")


def _matrix(table: pd.DataFrame, positions: Array) -> Array:
    try:
        return numbers_at(table, positions)
    except (TypeError, ValueError):
        names = listing(table.columns[positions[~is_number(table)[positions]]])
        raise InputError(f"Columns that held numbers in training must do so again; found text in {names}.") from None


def _refuse_infinite(table: pd.DataFrame, positions: Array) -> None:
    if len(positions):
        raise InputError(f"Values must be finite; found inf in column {listing(table.columns[positions])}.")
