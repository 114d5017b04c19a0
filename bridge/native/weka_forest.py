"""The twin of WEKA's RandomForest. It follows WEKA's rules with other random numbers."""

import math

import numpy as np

from bridge.base import Matrix, Probabilities, Regressor, Training, Weighted
from bridge.base.settings import check_count
from bridge.errors import InputError
from bridge.native.java_random import LEAST_SEED
from bridge.native.random_trees import add_outputs, grow
from bridge.native.tree_table import LEAF, presorted
from bridge.native.weka_learner import as_rows, level_counts


class _Forest(Weighted):
    """`feature_importances_` is WEKA's: the mean gain of the nodes that split on each column."""

    takes_missing = True
    takes_categories = True

    def __init__(
        self,
        num_iterations: int = 100,
        num_features: int = 0,
        max_depth: int = 0,
        bag_size_percent: int = 100,
        break_ties_randomly: bool = False,
        seed: int = 1,
    ) -> None:
        self.num_iterations = num_iterations
        self.num_features = num_features
        self.max_depth = max_depth
        self.bag_size_percent = bag_size_percent
        self.break_ties_randomly = break_ties_randomly
        self.seed = seed

    def columns_tried(self, columns: int) -> int:
        return int(min(self.num_features, columns) if self.num_features > 0 else math.log2(columns) + 1)

    def _fit(self, data: Training) -> None:
        for name, least in (("num_iterations", 1), ("bag_size_percent", 1), ("seed", LEAST_SEED)):
            check_count(self, name, least)
        rows, columns = data.x.shape
        if not (draws := rows * self.bag_size_percent // 100):
            raise InputError(f"bag_size_percent={self.bag_size_percent} of {rows} rows is less than a row. Raise it.")
        classes = len(getattr(self, "classes_", ()))
        self._offset = 0.0 if classes else data.y.mean()  # keeps sums of squares accurate
        self._levels = level_counts(self.columns_)
        table = presorted(data.x, data.y - self._offset, self._levels, classes)
        random = np.random.default_rng(self.seed - LEAST_SEED)
        chances = None if data.weights is None else data.weights / data.weights.sum()
        settings = self.columns_tried(columns), int(self.max_depth), not self.break_ties_randomly
        self._trees, gained, used = [], np.zeros(columns), np.zeros(columns)
        for _ in range(self.num_iterations):
            bag = np.bincount(random.choice(rows, draws, p=chances), minlength=rows)
            tree, gains = grow(table, bag, *settings, int(random.integers(2**63)))
            self._trees.append(tree)
            splits = tree.column != LEAF
            np.add.at(gained, tree.column[splits], gains[splits])
            np.add.at(used, tree.column[splits], 1)
        self.feature_importances_ = gained / np.maximum(used, 1)

    def _average(self, x: Matrix) -> Matrix:
        x, totals = as_rows(x), np.zeros((len(x), self._trees[0].output.shape[1]))
        for tree in self._trees:
            add_outputs(tree, x, self._levels, totals)
        return totals / len(self._trees)


class WekaForest(Probabilities, _Forest):
    """A forest with the parameters of `bridge.weka.RandomForest`."""

    def _predict_proba(self, x: Matrix) -> Matrix:
        shares = self._average(x)
        return shares / shares.sum(axis=1, keepdims=True)


class WekaForestRegressor(Regressor, _Forest):
    """A forest with the parameters of `bridge.weka.RandomForestRegressor`."""

    def _predict(self, x: Matrix) -> Matrix:
        return self._average(x)[:, 0] + self._offset
