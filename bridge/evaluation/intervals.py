"""95% intervals for cross-validated scores. benchmarks/coverage.py measures how often they hold the truth."""

from math import atanh, exp, nan, sqrt, tanh
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, ndtri, stdtrit

from bridge.base import Matrix
from bridge.evaluation.metrics import CLASSIFICATION, METRICS

TAIL = 0.025
Z = float(ndtri(1 - TAIL))
ROUNDING = 1e-12

# Leave-one-out predictions share nearly all their training rows. In simulation, with selection among many
# features, their pooled score varies up to about this many times as much as one from independent subjects.
POOLED_INFLATION = 4

CHANCE = {"auc": 0.5, "correlation": 0.0}
PROPORTIONS = ("accuracy", "weighted_tpr", "sensitivity", "specificity")


class Interval(NamedTuple):
    low: float
    high: float
    widened: bool = False


class Correction(NamedTuple):
    """The variance of a mean over folds, per unit of variance between them; and its degrees of freedom."""

    factor: float
    freedom: int

    @classmethod
    def textbook(cls, folds: int, test_to_train: float) -> "Correction":
        """Nadeau and Bengio's."""
        return cls(1 / folds + test_to_train, folds - 1)

    @classmethod
    def resampled(cls, folds: int, test_to_train: float) -> "Correction":
        """The same, counting only as many folds as one pass through the data holds.

        Repeats add no subjects. Counted in full, 10 x 10 folds give intervals that miss one time in five.
        """
        return cls.textbook(min(folds, max(round(1 + 1 / test_to_train), 2)), test_to_train)

    @classmethod
    def pooled(cls, folds: int) -> "Correction":
        return cls(POOLED_INFLATION / folds, folds - 1)


def exact_interval(successes: float, trials: float) -> tuple[float, float]:
    """Clopper and Pearson's, for counts that need not be whole."""
    low = betaincinv(successes, trials - successes + 1, TAIL) if successes > 0 else 0.0
    high = betaincinv(successes + 1, trials - successes, 1 - TAIL) if successes < trials else 1.0
    return float(low), float(high)


def subjects_behind(metric: str, class_sizes: Matrix, positive: int) -> int:
    """How many subjects limit the precision of a classification metric."""
    if len(class_sizes) == 2 and metric in ("sensitivity", "specificity"):
        return int(class_sizes[positive if metric == "sensitivity" else 1 - positive])
    if metric == "auc":
        return int(class_sizes[class_sizes > 0].min())
    if metric in ("accuracy", "weighted_tpr", "brier"):
        return int(class_sizes.sum())
    present = class_sizes[class_sizes > 0]
    return round(len(present) ** 2 / (1 / present).sum())


def resampled_interval(metric: str, scores: Matrix, test_to_train: float, subjects: int) -> Interval:
    """The corrected resampled t interval, widened where folds agree better than so few subjects can justify."""
    if len(scores) < 2:
        return Interval(nan, nan)
    mean, limits = float(scores.mean()), METRICS[metric]
    spread, (factor, freedom) = float(scores.std(ddof=1)), Correction.resampled(len(scores), test_to_train)
    half = float(stdtrit(freedom, 1 - TAIL)) * spread * sqrt(factor)
    low, high = plain = max(mean - half, limits.lowest), min(mean + half, limits.highest)
    # No score earns a better bound than a faultless one does.
    faultless = exact_interval(subjects, subjects)[0]
    if limits.task == CLASSIFICATION:
        if metric in PROPORTIONS or spread < ROUNDING:
            # Stratified folds hide the doubt about the classes' shares: guessing one class scores alike in all.
            half = Z * sqrt(max(mean * (1 - mean), 0) / subjects)
            low, high = max(min(low, mean - half), 0.0), min(max(high, mean + half), 1.0)
        low, high = min(low, faultless), max(high, 1 - faultless)
    elif metric == "correlation" and low > 1 - ROUNDING:
        low = faultless
    return Interval(low, high, (low, high) != plain)


def pooled_interval(metric: str, estimate: float, subjects: float) -> Interval:
    """The interval that a fraction of as many independent subjects would give."""
    effective = subjects / POOLED_INFLATION
    if metric == "rmse":
        factor = exp(Z / sqrt(2 * effective))
        return Interval(estimate / factor, estimate * factor)
    if metric == "correlation":
        centre, half = atanh(np.clip(estimate, ROUNDING - 1, 1 - ROUNDING)), Z / sqrt(effective)
        low, high = min(tanh(centre - half), estimate), max(tanh(centre + half), estimate)
    else:
        # An AUC from m subjects in the smaller class is at least as precise as a proportion of 1.5 m.
        effective *= 1.5 if metric == "auc" else 1
        low, high = exact_interval(estimate * effective, effective)
    # Pooling drags these two down, to the bottom of the scale for a model that predicts the training mean.
    return Interval(low, max(high, CHANCE.get(metric, high)))
