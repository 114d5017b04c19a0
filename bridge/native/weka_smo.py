"""The twin of WEKA's SMO: its filters in front of scikit-learn's SVC."""

import re
from itertools import combinations
from typing import Any

import numpy as np
from sklearn.svm import SVC

from bridge.base import Margins, Matrix, Probabilities, Training, Weighted
from bridge.errors import InputError, unknown
from bridge.native.one_versus_one import class_margins, class_votes, coupled
from bridge.native.weka_filters import Binarised, row_weights, weighted_moments
from bridge.native.weka_logistic import WekaLogistic

FILTER_TYPES = ("normalize", "standardize", "none")
LINEAR_KERNEL = "PolyKernel -E 1.0 -C 250007"
_COUPLING_SETTLED = 1e-3


class WekaSMOVotes(Probabilities, Weighted):
    """SMO as WEKA shows it: no decision values, and shares of votes as probabilities unless it calibrates them."""

    takes_missing = True
    takes_categories = True

    def __init__(
        self,
        c: float = 1.0,
        kernel: str = LINEAR_KERNEL,
        filter_type: str = "normalize",
        tolerance_parameter: float = 0.001,
        build_calibration_models: bool = False,
    ) -> None:
        self.c = c
        self.kernel = kernel
        self.filter_type = filter_type
        self.tolerance_parameter = tolerance_parameter
        self.build_calibration_models = build_calibration_models

    def _fit(self, data: Training) -> None:
        counted = row_weights(data) > 0
        x, y, weights = data.x[counted], data.y[counted], row_weights(data)[counted]
        if len(np.unique(y)) < len(self.levels_):
            raise InputError("Each class needs a row with a weight above 0. Leave the other classes' rows out.")
        self._binarised = Binarised.learn(self.columns_, x, weights)
        self._origin, self._factor = self._scaling(self._binarised(x), weights)
        machine = SVC(C=self.c, tol=self.tolerance_parameter, decision_function_shape="ovo", **svc_kernel(self.kernel))
        self.estimator_ = machine.fit(self._scaled(x), y, sample_weight=weights)
        self._calibrators = self._calibrate(x, y, weights) if self.build_calibration_models else []

    def _scaling(self, design: Matrix, weights: Matrix) -> tuple[Any, Any]:
        if self.filter_type not in FILTER_TYPES:
            raise unknown("filter_type", self.filter_type, FILTER_TYPES)
        if self.filter_type == "standardize":
            mean, deviation = weighted_moments(design, weights)
            return mean, 1 / deviation
        if self.filter_type == "normalize":
            span = np.ptp(design, axis=0)
            return design.min(axis=0), 1 / np.where(span > 0, span, np.inf)  # A constant stays 0 in new rows too.
        return 0, 1

    def _calibrate(self, x: Matrix, y: Matrix, weights: Matrix) -> list[tuple[WekaLogistic, float]]:
        """For each pair of classes, a logistic regression on its training margins, and the pair's weight."""
        pairs = (np.isin(y, pair) for pair in combinations(range(len(self.levels_)), 2))
        return [
            (WekaLogistic().fit(margins[rows, None], y[rows], weights[rows]), weights[rows].sum())
            for margins, rows in zip(self._margins(x).T, pairs, strict=True)
        ]

    def _scaled(self, x: Matrix) -> Matrix:
        return (self._binarised(x) - self._origin) * self._factor

    def _margins(self, x: Matrix) -> Matrix:
        margins = self.estimator_.decision_function(self._scaled(x))
        return margins[:, None] if margins.ndim == 1 else -margins

    def _predict_proba(self, x: Matrix) -> Matrix:
        margins, classes = self._margins(x), len(self.levels_)
        if not self._calibrators:
            return class_votes(margins, classes) / margins.shape[1]
        models, sizes = zip(*self._calibrators, strict=True)
        wins = np.column_stack([model.predict_proba(margins[:, [j]])[:, 1] for j, model in enumerate(models)])
        return coupled(wins, np.array(sizes), classes, _COUPLING_SETTLED)


class WekaSMO(WekaSMOVotes, Margins):
    """SMO with its decision values too, as `bridge.weka.SMO` gives them."""

    score_method = "decision_function"

    def _decision_function(self, x: Matrix) -> Matrix:
        return class_margins(self._margins(x), len(self.levels_))


def svc_kernel(kernel: str) -> dict[str, Any]:
    """SVC's arguments for one of WEKA's kernels."""
    name, *options = str(kernel).split() or [""]
    values = dict(re.findall(r"(-[EG]) (\S+)", " ".join(options)))
    name, degree = name.rsplit(".", 1)[-1], float(values.get("-E", 1))
    if name == "RBFKernel":
        return {"kernel": "rbf", "gamma": float(values.get("-G", 0.01))}
    if name != "PolyKernel" or not degree.is_integer():
        raise InputError(f"SMO has a twin for RBFKernel, and for PolyKernel with a whole exponent; got {kernel!r}.")
    if degree == 1:
        return {"kernel": "linear"}
    return {"kernel": "poly", "degree": int(degree), "gamma": 1.0, "coef0": float("-L" in options)}
