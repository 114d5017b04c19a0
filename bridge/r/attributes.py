"""Fitted attributes that are read from R on first use."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bridge.base import Classifier, Matrix
from bridge.r.models import RModel


def fact(name: str, convert: Callable[[Matrix], Any] = np.asarray) -> Any:
    return property(lambda self: convert(self._fact(name)))


def number(values: Matrix) -> float:
    return float(values.item())


def whole(values: Matrix) -> Matrix:
    return values.astype(int)


class Linear(RModel):
    """Coefficients as R reports them, shaped as scikit-learn's: a row per class or response where there are several."""

    @property
    def coef_(self) -> Matrix:
        # glmnet pads a single column with a second.
        width = None if self._fitted_by_formula() else len(self.columns_.design_sources)
        return self._shaped(self._fact("coef")[:, :width])

    @property
    def intercept_(self) -> Any:
        return self._shaped(self._fact("intercept")[:, None])[..., 0][()]

    def _fitted_by_formula(self) -> bool:
        return not self.__sklearn_is_fitted__() or self.takes_categories

    def _shaped(self, rows: Matrix) -> Matrix:
        if isinstance(self, Classifier):
            return self._by_class(rows, axis=0)
        return rows if getattr(self, "_several", False) else rows[0]


class Sparse(Linear):
    """A linear model that leaves columns out."""

    @property
    def selected_(self) -> Matrix:
        """Positions of the columns with a coefficient, the largest first."""
        sizes = np.abs(self._largest_coefficients())
        return np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]

    @property
    def weights_(self) -> Matrix:
        """The coefficient of each of `selected_`; the largest, where it has several."""
        return self._largest_coefficients()[self.selected_]

    def _largest_coefficients(self) -> Matrix:
        coefficients = np.atleast_2d(self.coef_)[::-1]  # on a tie, the later class speaks
        largest = np.take_along_axis(coefficients, np.abs(coefficients).argmax(axis=0)[None], axis=0)[0]
        order = np.argsort(np.abs(largest))
        by_column = np.zeros(self.n_features_in_)
        by_column[self.columns_.design_sources[order]] = largest[order]
        return by_column
