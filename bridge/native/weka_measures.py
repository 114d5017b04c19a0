"""The measures by which WEKA's wrapper can judge pooled predictions.

Its F-measure is left out: that is undefined for the empty subset, so WEKA's forward search never selects anything.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from operator import neg, pos

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from bridge.base import Matrix
from bridge.errors import unknown


@dataclass(frozen=True)
class Measure:
    """`score` takes the truth and a model's outputs; `merit` turns a mean score into one where larger is better."""

    score: Callable[[Matrix, Matrix], float]
    merit: Callable[[float], float] = pos
    needs_probabilities: bool = True


def measure_named(name: str, classify: bool) -> Measure:
    measures, outcome = (_FOR_CLASSES, "classes") if classify else (_FOR_NUMBERS, "a numeric outcome")
    if name not in measures:
        raise unknown(f"evaluation_measure for {outcome}", name, measures)
    return measures[name]


def _residuals(y: Matrix, outputs: Matrix) -> Matrix:
    classes = outputs.shape[1]
    return outputs - (np.eye(classes)[y] if classes > 1 else y[:, None])


def _correlation(y: Matrix, outputs: Matrix) -> float:
    return np.corrcoef(y, outputs[:, 0])[0, 1] if np.ptp(y) and np.ptp(outputs) else 0.0


def _by_class_size(area: Callable[[Matrix, Matrix], float]) -> Measure:
    def score(y: Matrix, outputs: Matrix) -> float:
        areas = [area(y == label, column) for label, column in enumerate(outputs.T)]
        return float(np.average(areas, weights=np.bincount(y)))

    return Measure(score)


_ACCURACY = Measure(lambda y, outputs: (outputs.argmax(axis=1) != y).mean(), lambda error: 1 - error, False)
_RMSE = Measure(lambda y, outputs: math.sqrt(np.mean(_residuals(y, outputs) ** 2)), neg)
_MAE = Measure(lambda y, outputs: np.abs(_residuals(y, outputs)).mean(), neg)
_FOR_CLASSES = {
    "default": _ACCURACY,
    "acc": _ACCURACY,
    "rmse": _RMSE,
    "mae": _MAE,
    "auc": _by_class_size(roc_auc_score),
    "auprc": _by_class_size(average_precision_score),
}
_FOR_NUMBERS = {"default": _RMSE, "rmse": _RMSE, "mae": _MAE, "corr-coeff": Measure(_correlation)}
