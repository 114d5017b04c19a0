"""WEKA's DecisionStump: one split, with a third branch for missing values."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit
from sklearn.utils import Tags

from bridge.base import Matrix
from bridge.native.weka_learner import ClassLearner, Model, Problem

_LEFT, _RIGHT, _MISSING = range(3)
_SUM, _SQUARES, _WEIGHT = range(3)


class Stump(ClassLearner):
    """Splits by entropy as a classifier, and by squared error as the base of `LogitBoost`.

    A numeric column is cut midway between two values; a categorical one sets one level against the rest.
    """

    def train(self, problems: Sequence[Problem]) -> list[Model]:
        return [_grow(problem) for problem in problems]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # One split cannot tell three classes apart.
        return tags


@dataclass(frozen=True)
class Split:
    column: int
    point: float
    categorical: bool
    leaves: Matrix

    def __call__(self, x: Matrix) -> Matrix:
        values = x[:, self.column]
        left = values == self.point if self.categorical else values <= self.point
        return self.leaves[np.where(np.isnan(values), _MISSING, np.where(left, _LEFT, _RIGHT))]


def _grow(problem: Problem) -> Split:
    table, y, weights = problem.table, problem.y, problem.weights
    if problem.classes:
        amounts = problem.targets() * weights[:, None]
    else:
        amounts = np.column_stack([y * weights, y * y * weights, weights])
    column, point, cost, branches = _best_split(table.x, table.levels, table.orders, amounts, problem.classes > 0)
    if problem.classes:
        leaves = _class_shares(branches)
    elif cost < np.inf:
        leaves = _means(branches)
    else:
        leaves = np.zeros((3, 1))  # With nothing to split on, WEKA predicts 0 and not the mean.
    return Split(column, point, table.levels[column] > 0, leaves)


def _class_shares(branches: Matrix) -> Matrix:
    if not branches[_MISSING].any():
        branches[_MISSING] = branches.sum(axis=0)
    branches[~branches.any(axis=1)] = branches[_MISSING]
    return branches / branches.sum(axis=1, keepdims=True)


def _means(branches: Matrix) -> Matrix:
    branches[branches[:, _WEIGHT] <= 0] = branches.sum(axis=0)
    return branches[:, [_SUM]] / branches[:, [_WEIGHT]]


@njit(nogil=True, cache=True)
def _best_split(
    x: Matrix, levels: Matrix, orders: Matrix, amounts: Matrix, classify: bool
) -> tuple[int, float, float, Matrix]:
    """The column, the cut or level, its cost, and each branch's total of the rows' `amounts`."""
    best_column, best_point, best_cost = 0, 0.0, np.inf
    best = np.zeros((3, amounts.shape[1]))
    for column in range(x.shape[1]):
        branches = np.zeros_like(best)
        by_level = np.zeros((levels[column], amounts.shape[1]))
        for row in orders[column]:
            if np.isnan(x[row, column]):
                _add(branches, _MISSING, amounts, row, 1.0)
            elif levels[column]:
                _add(by_level, int(x[row, column]), amounts, row, 1.0)
            else:
                _add(branches, _RIGHT, amounts, row, 1.0)
        for level in range(levels[column]):
            _add(branches, _RIGHT, by_level, level, 1.0)
        unsplit = branches.copy()
        if column == 0:
            best = unsplit
        order = orders[column + 1]
        for step in range(levels[column] if levels[column] else len(order) - 1):
            if levels[column]:
                point = float(step)
                branches = unsplit.copy()
                _add(branches, _LEFT, by_level, step, 1.0)
                _add(branches, _RIGHT, by_level, step, -1.0)
            else:
                value, following = x[order[step], column], x[order[step + 1], column]
                point = (value + following) / 2
                _add(branches, _LEFT, amounts, order[step], 1.0)
                _add(branches, _RIGHT, amounts, order[step], -1.0)
                if not value < following:
                    continue
            cost = _entropy(branches) if classify else _squared_error(branches)
            if cost < best_cost:
                best_column, best_point, best_cost, best = column, point, cost, branches.copy()
    return best_column, best_point, best_cost, best


@njit(nogil=True, cache=True)
def _add(totals: Matrix, to: int, amounts: Matrix, row: int, sign: float) -> None:
    for kind in range(amounts.shape[1]):
        totals[to, kind] += sign * amounts[row, kind]


@njit(nogil=True, cache=True, error_model="numpy")
def _squared_error(branches: Matrix) -> float:
    error = 0.0
    for branch in range(3):
        total, weight = branches[branch, _SUM], branches[branch, _WEIGHT]
        if weight > 0:
            error += branches[branch, _SQUARES] - total * total / weight
    return error


@njit(nogil=True, cache=True, error_model="numpy")
def _entropy(branches: Matrix) -> float:
    information = total = 0.0
    for branch in range(3):
        size = 0.0
        for label in range(branches.shape[1]):
            information += _x_log_x(branches[branch, label])
            size += branches[branch, label]
        information -= _x_log_x(size)
        total += size
    return -information / (total * math.log(2))


@njit(nogil=True, cache=True)
def _x_log_x(x: float) -> float:
    return x * math.log(x) if x > 0 else 0.0
