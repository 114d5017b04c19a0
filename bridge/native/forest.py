"""Twins of randomForest and tuneRF. They follow R's rules with other random numbers."""

import math
from typing import Any

import numpy as np

from bridge.base import Matrix, Probabilities, Regressor, Training, Weighted
from bridge.errors import InputError
from bridge.native.forest_trees import Trees, grow, permutation_losses, tally
from bridge.native.r_random import seed_of
from bridge.native.tree_table import Table, tabulate

_NO_BAGS = np.empty((0, 0), dtype=np.int32)


class _Forest(Weighted):
    takes_categories = True

    def __init__(
        self,
        ntree: int = 500,
        mtry: int | str | None = None,
        nodesize: int | None = None,
        maxnodes: int | None = None,
        replace: bool = True,
        importance: bool = False,
        ntree_try: int = 50,
        step_factor: float = 2,
        improve: float = 0.05,
        random_state: Any = None,
    ) -> None:
        self.ntree = ntree
        self.mtry = mtry
        self.nodesize = nodesize
        self.maxnodes = maxnodes
        self.replace = replace
        self.importance = importance
        self.ntree_try = ntree_try
        self.step_factor = step_factor
        self.improve = improve
        self.random_state = random_state

    def _fit(self, data: Training) -> None:
        if min(self.ntree, self.ntree_try) < 1:
            raise InputError(f"A forest needs at least one tree; got ntree={self.ntree}, ntree_try={self.ntree_try}.")
        if isinstance(self.mtry, str) and self.mtry != "tune":
            raise InputError(f"mtry must be None, a number or 'tune'; got {self.mtry!r}.")
        self._classes = len(getattr(self, "classes_", ()))
        # R centres y, which decides where a level that a node lacks will go.
        self._offset = 0.0 if self._classes else data.y.mean()
        table = tabulate(data.x, data.y - self._offset, self.columns_, self._classes)
        random = np.random.default_rng(seed_of(self.random_state))
        columns = self.n_features_in_
        usual = math.isqrt(columns) if self._classes else max(columns // 3, 1)
        self.tuned_: dict[str, int] = {}
        if isinstance(self.mtry, str):
            self.mtry_ = self.tuned_["mtry"] = self._tune(table, data, usual, random)
        else:
            self.mtry_ = usual if self.mtry is None else min(max(round(self.mtry), 1), columns)
        bags = self._bags(data, self.ntree, random)
        self._levels = table.levels
        self._trees, self.feature_importances_ = self._grow(table, bags, self.mtry_, random)
        if self.importance:
            self.permutation_importances_ = self._permutation_importances(table, bags, random)

    def _bags(self, data: Training, count: int, random: np.random.Generator) -> Matrix:
        """How often each tree draws each row. Weights are chances of being drawn."""
        n = len(data.y)
        chances = None if data.weights is None else data.weights / data.weights.sum()
        if self.replace:
            draws = random.choice(n, (count, n), p=chances)
        else:
            size = min(math.ceil(0.632 * n), n if chances is None else np.count_nonzero(chances))
            draws = np.array([random.choice(n, size, replace=False, p=chances) for _ in range(count)])
        draws += n * np.arange(count)[:, None]
        return np.bincount(draws.ravel(), minlength=count * n).reshape(count, n).astype(np.int32)

    def _grow(self, table: Table, bags: Matrix, mtry: int, random: np.random.Generator) -> tuple[Trees, Matrix]:
        nodesize = int(self.nodesize or (1 if self._classes else 5))
        most_leaves = int(self.maxnodes or len(table.y))
        return grow(table, bags, mtry, nodesize, most_leaves, int(random.integers(2**63)))

    def _tune(self, table: Table, data: Training, start: int, random: np.random.Generator) -> int:
        """tuneRF: step down, then up, while the out-of-bag error keeps falling by the share `improve`."""
        errors = {start: self._out_of_bag_error(table, data, start, random)}
        reference = errors[start]
        for step in (lambda m: math.ceil(m / self.step_factor), lambda m: math.floor(m * self.step_factor)):
            mtry = start
            while reference and (following := min(max(step(mtry), 1), self.n_features_in_)) != mtry:
                mtry = following
                errors[mtry] = self._out_of_bag_error(table, data, mtry, random)
                if 1 - errors[mtry] / reference <= self.improve:
                    break
                reference = errors[mtry]
        return min(sorted(errors), key=errors.__getitem__)

    def _out_of_bag_error(self, table: Table, data: Training, mtry: int, random: np.random.Generator) -> float:
        bags = self._bags(data, self.ntree_try, random)
        totals = tally(self._grow(table, bags, mtry, random)[0], _by_row(data.x), table.levels, self._classes, bags)
        judges = (bags == 0).sum(axis=0)
        totals, y, judges = totals[judges > 0], table.y[judges > 0], judges[judges > 0]
        if self._classes:
            return float(np.mean((totals + random.random(totals.shape)).argmax(axis=1) != y))
        return float(np.mean((totals[:, 0] / judges - y) ** 2))

    def _permutation_importances(self, table: Table, bags: Matrix, random: np.random.Generator) -> Matrix:
        """R's scaled importance: the mean rise in out-of-bag error over its standard error, per class and column."""
        sums, squares = permutation_losses(self._trees, table, bags, int(random.integers(2**63))) / self.ntree
        error = np.sqrt(np.maximum(squares - sums**2, 0) / self.ntree)
        return sums / np.where(error > np.finfo(float).eps, error, 1)

    def _average(self, x: Matrix) -> Matrix:
        return tally(self._trees, _by_row(x), self._levels, self._classes, _NO_BAGS) / len(self._trees.roots)


def _by_row(x: Matrix) -> Matrix:
    return np.require(x, requirements=["C", "W"])


class RandomForestRegressor(Regressor, _Forest):
    """A forest with the parameters of `bridge.r.RandomForestRegressor`."""

    def _predict(self, x: Matrix) -> Matrix:
        return self._average(x)[:, 0] + self._offset


class RandomForestClassifier(Probabilities, _Forest):
    """A forest with the parameters of `bridge.r.RandomForestClassifier`. Probabilities are shares of votes."""

    def _predict_proba(self, x: Matrix) -> Matrix:
        return self._average(x)
