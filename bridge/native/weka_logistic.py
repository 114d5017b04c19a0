"""The twin of WEKA's Logistic: its filters in front of scikit-learn's LogisticRegression."""

from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from bridge.base import Matrix, Probabilities, Training, Weighted
from bridge.base.settings import check_between
from bridge.native.weka_filters import Binarised, row_weights, weighted_moments

_MOST_DISTINCT = 0.99  # WEKA drops a categorical column in which nearly every row has a level of its own.


class WekaLogistic(Probabilities, Weighted):
    """Summed log loss plus `ridge` times the squared coefficients of the standardised columns."""

    takes_missing = True
    takes_categories = True

    def __init__(self, ridge: float = 1e-8, do_not_standardize_attributes: bool = False) -> None:
        self.ridge = ridge
        self.do_not_standardize_attributes = do_not_standardize_attributes

    def _fit(self, data: Training) -> None:
        check_between(self, "ridge", 0, low_allowed=True)
        weights = row_weights(data)
        self._binarised = Binarised.learn(self.columns_, data.x, weights)
        filled, design = self._binarised.filled(data.x), self._binarised(data.x)
        useless = [j for j in self.columns_.levels if len(np.unique(filled[:, j])) > _MOST_DISTINCT * len(filled)]
        self._mean, deviation = weighted_moments(design, weights)
        used = (np.ptp(design, axis=0) > 0) & ~np.isin(self._binarised.sources, useless)
        self._factor = used / (1 if self.do_not_standardize_attributes else deviation)
        regression = LogisticRegression(**solver_settings(self.ridge))
        self.estimator_ = regression.fit(self._scaled(data.x), data.y, sample_weight=data.weights)

    def _scaled(self, x: Matrix) -> Matrix:
        return (self._binarised(x) - self._mean) * self._factor

    def _predict_proba(self, x: Matrix) -> Matrix:
        return self.estimator_.predict_proba(self._scaled(x))


def solver_settings(ridge: float) -> dict[str, Any]:
    """Conjugate gradients cope with the singular Hessian that a 0/1 column for every level brings."""
    return {"C": 1 / (2 * ridge) if ridge else np.inf, "solver": "newton-cg", "tol": 1e-10, "max_iter": 1000}
