"""Base classes that own validation and the public methods. Subclasses work on plain matrices."""

from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from bridge.base.columns import Columns, Matrix, levels_of
from bridge.errors import InputError, listing
from bridge.tables.outcome import DECLARED


@dataclass(frozen=True)
class Training:
    """Checked training data. For classes, `y` holds 0-based positions in the estimator's `levels_`."""

    x: Matrix
    y: Matrix
    weights: Matrix | None = None
    groups: Matrix | None = None


class QuickParameters(BaseEstimator):
    """scikit-learn reads a class's signature on every `get_params`, which a tuner calls tens of thousands of times."""

    @classmethod
    @cache
    def _get_param_names(cls) -> list[str]:
        return super()._get_param_names()


class Estimator(QuickParameters):
    """Subclasses declare what they take and write `_fit`.

    `_fit` gets category codes where `takes_categories` is set, and treatment-coded columns otherwise.
    """

    takes_missing: ClassVar[bool] = False
    takes_categories: ClassVar[bool] = False
    # WEKA counts a class that an ARFF header declares and no row has, and its trees and networks change with it.
    counts_empty_classes: ClassVar[bool] = False

    def fit(self, X: Any, y: Any) -> Self:
        self._fit(self._training(X, y))
        return self

    def _fit(self, data: Training) -> None:
        raise NotImplementedError

    def _outcome(self, y: Any) -> Matrix:
        raise NotImplementedError

    def _training(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Training:
        """Check the data, and remember its columns and classes."""
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        self.columns_ = Columns.learn(X)
        self.n_features_in_ = self.columns_.count
        labels = self.columns_.labels
        if labels is not None and labels.inferred_type == "string":
            self.feature_names_in_ = labels.to_numpy(dtype=object)
        else:
            self.__dict__.pop("feature_names_in_", None)
        x, outcome = self._matrix(X), self._outcome(y)
        check_consistent_length(x, outcome, groups)
        return Training(x, outcome, _weights(sample_weight, len(x)), None if groups is None else np.asarray(groups))

    def _matrix(self, X: Any) -> Matrix:
        if "columns_" not in vars(self):
            check_is_fitted(self, "columns_")
        x = self.columns_.encode(X, type(self).__name__)
        if not np.isfinite(x).all():
            self._refuse(np.isinf(x), "infinite values (inf)", "Replace them")
            if not self.__sklearn_tags__().input_tags.allow_nan:
                self._refuse(np.isnan(x), "missing values (NaN)", "Impute them first, such as with SimpleImputer")
        return x if self.takes_categories else self.columns_.design(x)

    def _refuse(self, cells: Matrix, what: str, remedy: str) -> None:
        if cells.any():
            names = listing(np.array(self.columns_.names)[cells.any(axis=0)])
            raise InputError(f"{type(self).__name__} cannot take {what}; found in column {names}. {remedy}.")

    def _learn_classes(self, y: Any) -> Matrix:
        """`levels_` is the order that the tool sees; `classes_` is sorted, as scikit-learn's metrics assume."""
        values = _vector(y)
        check_classification_targets(values)
        self.classes_, codes = np.unique(values, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError(f"y needs at least two classes; it has one class, {listing(self.classes_)}.")
        declared = getattr(y, "attrs", {}).get(DECLARED, ()) if self.counts_empty_classes else ()
        if len(declared) > len(self.classes_) and set(self.classes_) <= set(declared):
            self.levels_ = np.array(declared, dtype=object)
            self._level_of_class = pd.Index(declared).get_indexer(self.classes_)
            return self._level_of_class[codes]
        self._level_of_class = np.arange(len(self.classes_))
        if isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
            self._level_of_class = levels_of(y).get_indexer(self.classes_).argsort().argsort()
        self.levels_ = self.classes_[self._level_of_class.argsort()]
        return self._level_of_class[codes]

    def _learn_numbers(self, y: Any) -> Matrix:
        values = _vector(y)
        try:
            numbers = values.astype(float)
        except ValueError:
            raise InputError(f"{type(self).__name__} needs a numeric y; for labels, use a classifier.") from None
        if np.isinf(numbers).any():
            raise InputError("y holds infinite values (inf). Replace them, or leave those rows out.")
        return numbers

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.takes_missing
        tags.target_tags.required = True
        return tags


class Weighted(Estimator):
    """For tools that take case weights."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._fit(self._training(X, y, sample_weight))
        return self


class Regressor(RegressorMixin, Estimator):
    def predict(self, X: Any) -> Matrix:
        return self._predict(self._matrix(X))

    def _predict(self, x: Matrix) -> Matrix:
        raise NotImplementedError

    def _outcome(self, y: Any) -> Matrix:
        return self._learn_numbers(y)


class Classifier(ClassifierMixin, Estimator):
    """The private methods speak in `levels_` order; the public ones in `classes_` order."""

    def predict(self, X: Any) -> Matrix:
        codes = self._predict(self._matrix(X))
        return self.levels_[np.asarray(codes, dtype=int)]

    def _predict(self, x: Matrix) -> Matrix:
        raise NotImplementedError

    def _outcome(self, y: Any) -> Matrix:
        return self._learn_classes(y)

    def _by_class(self, values: Matrix, axis: int = -1) -> Matrix:
        """Reorder one value per level, or flip a two-class value that favours the second level."""
        if values.ndim == 1 or values.shape[axis] == 1:
            return values if self._level_of_class[0] == 0 else -values
        return np.take(values, self._level_of_class, axis=axis)


class Probabilities(Classifier):
    """A classifier with probabilities. Unless `_predict` is overridden, ties go to the first level."""

    def predict_proba(self, X: Any) -> Matrix:
        shares = self._by_class(self._predict_proba(self._matrix(X)))
        if len(self.levels_) == len(self.classes_):
            return shares
        shares[~shares.any(axis=1)] = 1  # all of it went to a class that has no rows
        return shares / shares.sum(axis=1, keepdims=True)

    def _predict_proba(self, x: Matrix) -> Matrix:
        raise NotImplementedError

    def _predict(self, x: Matrix) -> Matrix:
        shares, present = self._predict_proba(x), np.sort(self._level_of_class)
        return present[shares[:, present].argmax(axis=1)]


class Margins(Classifier):
    """A classifier with decision values: one per row for two classes, else one per class."""

    def decision_function(self, X: Any) -> Matrix:
        return self._by_class(self._decision_function(self._matrix(X)))

    def _decision_function(self, x: Matrix) -> Matrix:
        raise NotImplementedError


class Selector(SelectorMixin, Estimator):
    """`_fit` sets `selected_`, column positions with the best first, and may set `weights_` beside it."""

    takes_categories = True
    selected_: Matrix

    def transform(self, X: Any) -> Any:
        """The selected columns in their original order. A DataFrame stays one, so categories survive."""
        support = self.get_support()
        if not self.__sklearn_tags__().input_tags.allow_nan:
            self._matrix(X)
        table = self.columns_.align(X, type(self).__name__)
        return table.loc[:, support] if isinstance(X, pd.DataFrame) else np.asarray(table)[:, support]

    def _get_support_mask(self) -> Matrix:
        check_is_fitted(self, "selected_")
        support = np.zeros(self.n_features_in_, dtype=bool)
        support[np.asarray(self.selected_, dtype=int)] = True
        return support


def _vector(y: Any) -> Matrix:
    values = column_or_1d(np.asarray(y), warn=True)
    if (missing := pd.isna(values)).any():
        raise InputError(f"y has {missing.sum()} missing values (NaN). Leave those rows out.")
    return values


def _weights(sample_weight: Any, rows: int) -> Matrix | None:
    if sample_weight is None:
        return None
    weights = check_array(sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.shape != (rows,):
        raise InputError(f"sample_weight needs one value for each of the {rows} rows; it has shape {weights.shape}.")
    if (weights < 0).any() or not weights.any():
        raise InputError("sample_weight must not be negative, and needs at least one non-zero weight.")
    return weights
