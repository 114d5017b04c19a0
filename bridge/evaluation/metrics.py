"""Scores of one set of held-out predictions, in plain NumPy because the tuner asks for very many."""

from collections.abc import Callable, Sequence
from functools import cached_property
from math import inf, nan, sqrt
from typing import Any, NamedTuple

import numpy as np

from bridge.base import Matrix
from bridge.errors import InputError, unknown

CLASSIFICATION, REGRESSION = "classification", "regression"


def auc(is_positive: Matrix, score: Matrix) -> float:
    """The chance that a positive row scores above a negative one, a tie counting half. It is never flipped."""
    positives, negatives = score[is_positive], np.sort(score[~is_positive])
    if not len(positives) or not len(negatives) or np.isnan(score).any():
        return nan
    wins = negatives.searchsorted(positives, "left").sum() + negatives.searchsorted(positives, "right").sum()
    return int(wins) / (2 * len(positives) * len(negatives))


def correlation(truth: Matrix, predicted: Matrix) -> float:
    """Pearson's; 0 for a constant prediction, and undefined for a constant truth."""
    if len(truth) < 2 or _is_constant(truth):
        return nan
    if _is_constant(predicted):
        return 0.0
    x, y = truth - truth.mean(), predicted - predicted.mean()
    value = float(x @ y) / (sqrt(x @ x) * sqrt(y @ y))
    return min(max(value, -1.0), 1.0)


def _is_constant(values: Matrix) -> bool:
    """Differences in the last bits are rounding, and must not be scored as a pattern."""
    low, high = values.min(), values.max()
    return bool(high - low <= 1e-14 * abs(high))


def memberships(labels: Any, classes: Sequence[Any]) -> Matrix:
    """Whether each row (across) is of each class (down)."""
    values = np.asarray(labels)
    return np.array([values == label for label in classes])


def _mean_of_defined(values: Sequence[float]) -> float:
    """The mean over the classes that a fold holds; a single class says nothing of telling them apart."""
    defined = [value for value in values if value == value]
    return sum(defined) / len(defined) if len(defined) > 1 else nan


class _Numbers:
    def __init__(self, truth: Any, predicted: Any, *_: Any) -> None:
        self.truth, self.predicted = np.asarray(truth, dtype=float), np.asarray(predicted, dtype=float).ravel()

    def correlation(self) -> float:
        return correlation(self.truth, self.predicted)

    def rmse(self) -> float:
        errors = self.truth - self.predicted
        return sqrt(errors @ errors / len(errors))


class _Classes:
    def __init__(
        self, truth: Any, predicted: Any, score: Any, probabilities: Any, classes: Sequence[Any], positive: Any
    ) -> None:
        self.classes, self.predicted, self.score, self.probabilities = list(classes), predicted, score, probabilities
        self.actual = memberships(truth, self.classes)
        self.rows = self.actual.shape[1]
        self.binary = len(self.classes) == 2
        self.positive = -1 if positive is None else self.classes.index(positive)

    @cached_property
    def counts(self) -> list[tuple[int, int, int]]:
        """For each class: its rows, those of them called so, and other rows called so."""
        called = memberships(self.predicted, self.classes)
        hits = (called & self.actual).sum(axis=1)
        return list(zip(self.actual.sum(axis=1).tolist(), hits.tolist(), (called.sum(1) - hits).tolist(), strict=True))

    def _true_positive_rates(self) -> list[float]:
        return [hits / size if size else nan for size, hits, _ in self.counts]

    def _true_negative_rates(self) -> list[float]:
        return [1 - false / (self.rows - size) if size < self.rows else nan for size, _, false in self.counts]

    def auc(self) -> float:
        given = self.probabilities if self.score is None else self.score
        if given is None:
            return nan
        score = np.asarray(given, dtype=float)
        if self.binary:
            return auc(self.actual[self.positive], score if score.ndim == 1 else score[:, self.positive])
        if score.ndim == 1:
            if self.probabilities is None:
                return nan
            score = np.asarray(self.probabilities, dtype=float)
        return _mean_of_defined([auc(members, column) for members, column in zip(self.actual, score.T, strict=True)])

    def accuracy(self) -> float:
        return sum(hits for _, hits, _ in self.counts) / self.rows

    def balanced_accuracy(self) -> float:
        return _mean_of_defined(self._true_positive_rates())

    def sensitivity(self) -> float:
        return self._true_positive_rates()[self.positive] if self.binary else self.balanced_accuracy()

    def specificity(self) -> float:
        rates = self._true_negative_rates()
        return rates[self.positive] if self.binary else _mean_of_defined(rates)

    def brier(self) -> float:
        """Half the squared error over all classes: 0 to 1, and the usual Brier score for two."""
        if self.probabilities is None:
            return nan
        errors = (np.asarray(self.probabilities, dtype=float) - self.actual.T).ravel()
        return float(errors @ errors) / (2 * self.rows)

    # Weighting each class's true positive rate by its size gives back the accuracy.
    weighted_tpr = accuracy

    def weighted_tnr(self) -> float:
        rates = zip(self.counts, self._true_negative_rates(), strict=True)
        return sum(size * rate for (size, _, _), rate in rates) / self.rows


class Metric(NamedTuple):
    task: str
    lowest: float = 0.0
    highest: float = 1.0
    sign: int = 1  # -1 where smaller is better


# In the order of the summary: each task's headline comes first.
METRICS = {
    "auc": Metric(CLASSIFICATION),
    "accuracy": Metric(CLASSIFICATION),
    "balanced_accuracy": Metric(CLASSIFICATION),
    "sensitivity": Metric(CLASSIFICATION),
    "specificity": Metric(CLASSIFICATION),
    "brier": Metric(CLASSIFICATION, sign=-1),
    "weighted_tpr": Metric(CLASSIFICATION),
    "weighted_tnr": Metric(CLASSIFICATION),
    "correlation": Metric(REGRESSION, lowest=-1.0),
    "rmse": Metric(REGRESSION, highest=inf, sign=-1),
}
NAMES = {task: [name for name in METRICS if METRICS[name].task == task] for task in (CLASSIFICATION, REGRESSION)}
HEADLINE = {task: names[0] for task, names in NAMES.items()}
_SCORERS: dict[str, Any] = {CLASSIFICATION: _Classes, REGRESSION: _Numbers}


def fold_metrics(
    task: str,
    truth: Any,
    predicted: Any,
    score: Any = None,
    probabilities: Any = None,
    classes: Any = None,
    positive: Any = None,
) -> dict[str, float]:
    """Every metric of the task, with NaN where one is undefined.

    `truth` and `predicted` hold labels from `classes`. `probabilities` has a column per class, in that order.
    `score` favours `positive`; with more than two classes it may have a column per class. Either may be None.
    """
    scorer = _SCORERS[task](truth, predicted, score, probabilities, classes, positive)
    return {name: getattr(scorer, name)() for name in NAMES[task]}


def criterion(name: str) -> Callable[..., float]:
    """One metric for tuning, negated if need be so that larger is better. It takes `fold_metrics`' arguments."""
    if name not in METRICS:
        raise unknown("metric", name, METRICS)
    metric = METRICS[name]

    def measure(
        task: str,
        truth: Any,
        predicted: Any,
        score: Any = None,
        probabilities: Any = None,
        classes: Any = None,
        positive: Any = None,
    ) -> float:
        if task != metric.task:
            raise InputError(f"{name!r} scores {metric.task}, but this is {task}. Choose one of {NAMES[task]}.")
        scorer = _SCORERS[task](truth, predicted, score, probabilities, classes, positive)
        return metric.sign * getattr(scorer, name)()

    return measure
