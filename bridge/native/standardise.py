"""Z-scores as R's `scale` computes them."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from bridge.base import Columns, Matrix


def moments(x: Matrix) -> tuple[Matrix, Matrix]:
    """Each column's mean and 1/(n-1) standard deviation, skipping NaN. That of a constant column is exactly 0."""
    missing = np.isnan(x)
    counts = len(x) - missing.sum(axis=0)
    # Measured from one of its own values, a constant column has no rounding error.
    origin = np.nan_to_num(np.fmax.reduce(x, axis=0))
    deviations = x - origin
    deviations[missing] = 0
    shift = deviations.sum(axis=0) / np.maximum(counts, 1)
    deviations -= shift
    deviations[missing] = 0
    return origin + shift, np.sqrt(np.einsum("ij,ij->j", deviations, deviations) / np.maximum(counts - 1, 1))


class Standardise(OneToOneFeatureMixin, TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Centres numeric columns and divides them by their 1/(n-1) standard deviation.

    A DataFrame stays one. Constant columns are only centred; categories and missing values pass through.
    """

    takes_missing = True
    takes_categories = True

    def fit(self, X: Any, y: Any = None) -> Self:
        self.columns_ = Columns.learn(X)
        self.n_features_in_ = self.columns_.count
        self.__dict__.pop("feature_names_in_", None)
        if self.columns_.labels is not None and self.columns_.labels.inferred_type == "string":
            self.feature_names_in_ = self.columns_.labels.to_numpy(dtype=object)
        self.mean_, deviation = moments(self.columns_.encode(X, "Standardise"))
        self.scale_ = np.where(deviation > 0, deviation, 1.0)
        return self

    def transform(self, X: Any) -> Any:
        if "scale_" not in vars(self):
            check_is_fitted(self)
        table = self.columns_.align(X, "Standardise")
        z = (self.columns_.encode(table, "Standardise") - self.mean_) / self.scale_
        if not isinstance(table, pd.DataFrame):
            return z
        scaled = pd.DataFrame(z, index=table.index, columns=table.columns, copy=False)
        for j in self.columns_.levels:
            scaled.isetitem(j, table.iloc[:, j].array)
        return scaled if isinstance(X, pd.DataFrame) else scaled.to_numpy()

    def inverse_transform(self, X: Any) -> Any:
        """For numeric columns only."""
        return X * self.scale_ + self.mean_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
