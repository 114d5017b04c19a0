"""Fitted attributes that are read from R on first use."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bridge.base import Classifier, Matrix
from bridge.native.linear import selection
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
        table = self._fact("coef")
        padded = not self.takes_categories and len(self.columns_.design_sources) == 1  # as glmnet needs two columns
        return self._shaped(table[:, :1] if padded else table)

    @property
    def intercept_(self) -> Any:
        return self._shaped(self._fact("intercept")[:, None])[..., 0][()]

    def _shaped(self, rows: Matrix) -> Matrix:
        if isinstance(self, Classifier):
            return self._by_class(rows, axis=0)
        return rows if getattr(self, "_several", False) else rows[0]


class Sparse(Linear):
    """A linear model that leaves columns out."""

    @property
    def selected_(self) -> Matrix:
        """Positions of the columns with a coefficient, the largest first."""
        return selection(self.coef_, self.columns_)[0]

    @property
    def weights_(self) -> Matrix:
        """The coefficient of each of `selected_`; the largest, where it has several."""
        return selection(self.coef_, self.columns_)[1]
