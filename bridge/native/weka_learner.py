"""What the WEKA-style learners share: they train many problems in one call, on bare matrices.

Boosting and the wrapper fit thousands of small models. This spares them the input checks, and lets a learner share
work between problems.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bridge.base import Columns, Matrix, Probabilities, Training, Weighted
from bridge.native.lanes import LANES
from bridge.native.weka_sort import successive_orders

# Maps coded rows to one probability per class, or to a single column of numbers.
Model = Callable[[Matrix], Matrix]


@dataclass(frozen=True)
class Table:
    """C-ordered rows, with categories as codes. `levels` counts each column's categories, and is 0 for numbers."""

    x: Matrix
    levels: Matrix

    @cached_property
    def orders(self) -> Matrix:
        return successive_orders(self.x, self.levels)


@dataclass(frozen=True)
class Problem:
    """`y` holds class codes below `classes`, or numbers where `classes` is 0."""

    table: Table
    y: Matrix
    weights: Matrix
    classes: int = 0

    def targets(self) -> Matrix:
        """What a perfect model would give."""
        return np.eye(self.classes)[self.y] if self.classes else self.y[:, None]

    def baseline(self) -> Matrix:
        """WEKA's ZeroR: the class shares with one added to each count, or the mean."""
        if not self.classes:
            return np.array([np.average(self.y, weights=self.weights)])
        counts = np.bincount(self.y, self.weights, self.classes) + 1
        return counts / counts.sum()


class Learner(Weighted):
    takes_missing = True
    takes_categories = True

    def train(self, problems: Sequence[Problem]) -> list[Model]:
        """One model for each problem. The estimator itself is left as it was."""
        raise NotImplementedError

    def _fit(self, data: Training) -> None:
        table = Table(as_rows(data.x), level_counts(self.columns_))
        weights = np.ones(len(data.y)) if data.weights is None else as_rows(data.weights)
        classes = len(self.levels_) if isinstance(self, Probabilities) else 0
        (self.model_,) = self.train([Problem(table, data.y, weights, classes)])


class ClassLearner(Probabilities, Learner):
    counts_empty_classes = True

    def _predict_proba(self, x: Matrix) -> Matrix:
        return self.model_(as_rows(x))


def as_rows(x: Matrix) -> Matrix:
    """The one array type that the kernels are compiled for."""
    return np.require(x, np.float64, ["C", "W"])


def level_counts(columns: Columns) -> Matrix:
    return np.array([len(columns.levels.get(column, ())) for column in range(columns.count)], dtype=np.intp)


def indicator_counts(levels: Matrix) -> Matrix:
    """How many numeric columns WEKA makes of each: one for each level, but only one for a number or two levels."""
    return np.where(levels > 2, levels, 1)


def batches(shapes: Iterable[Hashable]) -> list[list[int]]:
    """Positions of equal shapes, in batches that fit the lanes of one vector."""
    alike: dict[Hashable, list[int]] = {}
    for position, shape in enumerate(shapes):
        alike.setdefault(shape, []).append(position)
    return [group[start : start + LANES] for group in alike.values() for start in range(0, len(group), LANES)]
