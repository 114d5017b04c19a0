"""WEKA's NaiveBayes, which rounds each numeric column to a grid and gives it the normal mass of its bin."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit

from bridge.base import Matrix
from bridge.native.weka_learner import ClassLearner, Model, Problem

_CONSTANT_STEP = 0.01
_NO_SPREAD = 1e-10
_FLOOR = 1e-75


class WekaNaiveBayes(ClassLearner):
    """Normal estimates for numbers; add-one counts for categories and for the classes. Missing values are skipped."""

    def train(self, problems: Sequence[Problem]) -> list[Model]:
        return [_learn(problem) for problem in problems]


@dataclass(frozen=True)
class Likelihoods:
    """`shares` has a row for each level of each categorical column in turn; the normals have one for each column."""

    prior: Matrix
    levels: Matrix
    shares: Matrix
    steps: Matrix
    means: Matrix
    spreads: Matrix

    def __call__(self, x: Matrix) -> Matrix:
        return _posterior(x, self.prior, self.levels, self.shares, self.steps, self.means, self.spreads)


def _learn(problem: Problem) -> Likelihoods:
    x, levels, orders = problem.table.x, problem.table.levels, problem.table.orders
    steps = _grid_steps(x, orders)
    # WEKA meets the rows in the order that its sorting left. A large constant's spread is the rounding of those sums.
    rows = x[orders[-1]], problem.y[orders[-1]], problem.weights[orders[-1]], problem.classes
    shares, (means, spreads) = _level_shares(levels, *rows), _normals(levels, steps, *rows)
    return Likelihoods(problem.baseline(), levels, shares, steps, means, spreads)


@njit(nogil=True, cache=True)
def _level_shares(levels: Matrix, x: Matrix, y: Matrix, weights: Matrix, classes: int) -> Matrix:
    shares = np.ones((levels.sum(), classes))
    first = 0
    for column in range(x.shape[1]):
        if not levels[column]:
            continue
        totals = np.full(classes, float(levels[column]))
        for row in range(len(x)):
            if not np.isnan(x[row, column]):
                shares[first + int(x[row, column]), y[row]] += weights[row]
                totals[y[row]] += weights[row]
        for level in range(first, first + levels[column]):
            for label in range(classes):
                shares[level, label] /= totals[label]
        first += levels[column]
    return shares


@njit(nogil=True, cache=True)
def _grid_steps(x: Matrix, orders: Matrix) -> Matrix:
    """The mean gap between distinct values. Added gap by gap, as its last bit decides where halfway values round."""
    steps = np.empty(x.shape[1])
    for column in range(len(steps)):
        span, gaps = 0.0, 0
        for row in range(1, len(x)):
            gap = x[orders[column + 1, row], column] - x[orders[column + 1, row - 1], column]
            if gap > 0:
                span, gaps = span + gap, gaps + 1
        steps[column] = span / gaps if gaps else _CONSTANT_STEP
    return steps


@njit(nogil=True, cache=True)
def _normals(
    levels: Matrix, steps: Matrix, x: Matrix, y: Matrix, weights: Matrix, classes: int
) -> tuple[Matrix, Matrix]:
    means, spreads = np.zeros((x.shape[1], classes)), np.zeros((x.shape[1], classes))
    for column, step in enumerate(steps):
        if levels[column]:
            continue
        for label in range(classes):
            size = total = squares = spread = 0.0
            for row in range(len(x)):
                if y[row] == label and weights[row] > 0 and not np.isnan(x[row, column]):
                    value = np.rint(x[row, column] / step) * step
                    size += weights[row]
                    total += value * weights[row]
                    squares += value * value * weights[row]
                    means[column, label] = total / size
                    so_far = math.sqrt(abs(squares - means[column, label] * total) / size)
                    if so_far > _NO_SPREAD:  # WEKA keeps the last spread that was large enough.
                        spread = so_far
            spreads[column, label] = max(spread, step / 6)
    return means, spreads


@njit(nogil=True, cache=True, error_model="numpy")
def _posterior(
    x: Matrix, prior: Matrix, levels: Matrix, shares: Matrix, steps: Matrix, means: Matrix, spreads: Matrix
) -> Matrix:
    """Multiplies as WEKA does. Logarithms would break exact ties between classes differently."""
    posterior = np.empty((len(x), len(prior)))
    for row in range(len(x)):
        joint = prior.copy()
        first = 0
        for column, step in enumerate(steps):
            value = x[row, column]
            if not np.isnan(value):
                largest = 0.0
                for label in range(len(prior)):
                    if levels[column]:
                        likelihood = shares[first + int(value), label]
                    else:
                        offset, spread = np.rint(value / step) * step - means[column, label], spreads[column, label]
                        mass = _normal_below((offset + step / 2) / spread) - _normal_below((offset - step / 2) / spread)
                        likelihood = mass / step
                    joint[label] *= max(_FLOOR, likelihood)
                    largest = max(largest, joint[label])
                if not _FLOOR <= largest <= 1 / _FLOOR:
                    for label in range(len(prior)):
                        joint[label] *= 1e75 if largest < _FLOOR else _FLOOR
            first += levels[column]
        total = joint.sum()
        for label in range(len(prior)):
            posterior[row, label] = joint[label] / total
    return posterior


@njit(nogil=True, cache=True)
def _normal_below(z: float) -> float:
    tail = 0.5 * math.erfc(abs(z) * math.sqrt(0.5))
    return 1 - tail if z > 0 else tail
