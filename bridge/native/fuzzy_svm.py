"""The fuzzy support vector machine: a linear SVM for each pair of classes, joined by memberships."""

import sys
import warnings
from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from bridge.base import Margins, Matrix, Training
from bridge.base.settings import check_between
from bridge.native.svm_solver import solve

# Memberships this close are tied: they differ by rounding alone.
TIE = 1e-9
LARGEST_MARGIN_ERROR = 1e-4


class FuzzySVM(Margins):
    """Class s has membership min over t of min(1, f_st(x)), where f_st is the SVM of s against t.

    The largest membership wins, and a tie goes to the first class in `classes_`. Each SVM is solved exactly.
    `coef_` and `intercept_` have a row for each pair, laid out and signed as in scikit-learn's SVC.
    """

    def __init__(self, C: float = 100) -> None:
        self.C = C

    def pairwise_decision(self, X: Any) -> Matrix:
        """A column for each pair (0, 1), (0, 2), ... (1, 2), ... of `classes_`; positive favours the first of it."""
        return self._pairwise(self._matrix(X))

    def _outcome(self, y: Any) -> Matrix:
        return super()._outcome(np.asarray(y))

    def _fit(self, data: Training) -> None:
        C = checked_cost(self)
        weights, intercepts = [], []
        for _, _, rows, signs in pairs(data.y):
            origin = data.x[rows[0]]
            w, intercept, error = solve(np.ascontiguousarray((data.x[rows] - origin).T), signs, C)
            warn_if_rough(error)
            weights.append(w)
            intercepts.append(intercept - w @ origin)
        self.coef_, self.intercept_ = self._sign * np.array(weights), self._sign * np.array(intercepts)

    @property
    def _sign(self) -> int:
        return -1 if len(self.classes_) == 2 else 1

    def _pairwise(self, x: Matrix) -> Matrix:
        return self._sign * (x @ self.coef_.T + self.intercept_)

    def _memberships(self, x: Matrix) -> Matrix:
        count = len(self.classes_)
        decisions = dict(zip(combinations(range(count), 2), self._pairwise(x).T, strict=True))
        return memberships(decisions, count)

    def _decision_function(self, x: Matrix) -> Matrix:
        return -self._pairwise(x)[:, 0] if len(self.classes_) == 2 else self._memberships(x).T

    def _predict(self, x: Matrix) -> Matrix:
        return winners(self._memberships(x))


def checked_cost(model: FuzzySVM) -> float:
    check_between(model, "C", 0, sys.float_info.max)
    return float(model.C)


def pairs(codes: Matrix) -> Iterator[tuple[int, int, Matrix, Matrix]]:
    """Each two classes that are present, their rows, and +1 or -1 for the first or second of them."""
    for first, second in combinations(np.unique(codes).tolist(), 2):
        rows = np.flatnonzero((codes == first) | (codes == second))
        yield first, second, rows, np.where(codes[rows] == first, 1.0, -1.0)


def memberships(decisions: dict[tuple[int, int], Matrix], count: int) -> Matrix:
    """Classes run along the first axis. One that is in no pair can never win."""
    values = np.full((count, *next(iter(decisions.values())).shape), -np.inf)
    values[np.unique(list(decisions))] = 1.0
    for (first, second), decision in decisions.items():
        np.minimum(values[first], decision, out=values[first])
        np.minimum(values[second], -decision, out=values[second])
    return values


def winners(values: Matrix) -> Matrix:
    return (values >= values.max(axis=0) - TIE).argmax(axis=0)


def warn_if_rough(margin_error: float) -> None:
    if not margin_error <= LARGEST_MARGIN_ERROR:
        text = "FuzzySVM did not converge, as the columns are too large for this C. Standardise them."
        warnings.warn(text, ConvergenceWarning, stacklevel=2)
