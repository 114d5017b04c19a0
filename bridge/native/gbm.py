"""The twin of gbm. It draws R's subsamples, so the same seed gives the same trees."""

from typing import Any, Self

import numpy as np

from bridge.base import Matrix, Probabilities, Regressor, Training, Weighted
from bridge.errors import InputError
from bridge.native.boosted_trees import add_predictions, class_residuals, draw_bag, grow
from bridge.native.glmnet_cv import class_probabilities
from bridge.native.r_random import RRandom
from bridge.native.shared_grid import SharedGrid
from bridge.native.tree_table import LEAF, tabulate


class _Gbm(SharedGrid, Weighted):
    takes_categories = True
    takes_missing = True
    _swept = ("n_trees",)

    def __init__(
        self,
        n_trees: int = 100,
        interaction_depth: int = 1,
        n_minobsinnode: int = 10,
        shrinkage: float = 0.1,
        bag_fraction: float = 0.5,
        random_state: Any = None,
    ) -> None:
        self.n_trees = n_trees
        self.interaction_depth = interaction_depth
        self.n_minobsinnode = n_minobsinnode
        self.shrinkage = shrinkage
        self.bag_fraction = bag_fraction
        self.random_state = random_state

    def _ordered(self, data: Training) -> Training:
        return data

    def _targets(self, y: Matrix, weights: Matrix) -> tuple[Matrix, float]:
        """One row for each sequence of trees, and the score that they start from."""
        raise NotImplementedError

    def _residuals(self, targets: Matrix, scores: Matrix, weights: Matrix) -> tuple[Matrix, Matrix]:
        """The loss's slope and curvature, both times the weights."""
        raise NotImplementedError

    def _fit_together(self, data: Training, models: list[Self]) -> None:
        n, rounds = len(data.y), [int(model.n_trees) for model in models]
        self._check(n, min(rounds))
        data = self._ordered(data)
        weights = np.ones(n) if data.weights is None else data.weights * n / data.weights.sum()
        table, random = tabulate(data.x, data.y, self.columns_, 0), RRandom(self.random_state)
        targets, start = self._targets(data.y, weights)
        scores, trees = np.full(targets.shape, start), []
        size = int(self.interaction_depth), int(self.n_minobsinnode)
        for _ in range(max(rounds)):
            bag = draw_bag(random.runif(n), int(self.bag_fraction * n))
            for pull, stiffness, score in zip(*self._residuals(targets, scores, weights), scores, strict=True):
                tree = grow(table, bag, pull, weights, stiffness, *size, float(self.shrinkage))
                add_predictions(tree.column[None], tree.left[None], tree.value[None], table.x, table.levels, score)
                trees.append(tree)
        parts = [np.array(part).reshape(max(rounds), len(targets), -1) for part in zip(*trees, strict=True)]
        for model, count in zip(models, rounds, strict=True):
            column, left, value, gain = (part[:count] for part in parts)
            model._start, model._levels, model.generator_ = start, table.levels, random
            model._trees = [(column[:, k].copy(), left[:, k].copy(), value[:, k].copy()) for k in range(len(targets))]
            model.influence_ = np.bincount(column[column != LEAF], gain[column != LEAF], self.n_features_in_)
            model.feature_importances_ = 100 * model.influence_ / (model.influence_.sum() or 1)

    def _check(self, rows: int, rounds: int) -> None:
        if min(rounds, self.interaction_depth, self.n_minobsinnode) < 1 or not 0 < self.bag_fraction <= 1:
            raise InputError(
                "n_trees, interaction_depth and n_minobsinnode must be at least 1, and bag_fraction in (0, 1]; got "
                f"{rounds}, {self.interaction_depth}, {self.n_minobsinnode} and {self.bag_fraction}."
            )
        if rows * self.bag_fraction <= 2 * self.n_minobsinnode + 1:
            raise InputError(
                f"gbm needs rows * bag_fraction above 2 * n_minobsinnode + 1; got {rows} sample(s), bag_fraction="
                f"{self.bag_fraction} and n_minobsinnode={self.n_minobsinnode}. Lower n_minobsinnode."
            )

    def _scores(self, x: Matrix) -> Matrix:
        scores, by_column = np.full((len(self._trees), len(x)), self._start), np.array(x.T, order="C")
        for (column, left, value), score in zip(self._trees, scores, strict=True):
            add_predictions(column, left, value, by_column, self._levels, score)
        return scores.T


class GbmRegressor(Regressor, _Gbm):
    """Boosted trees under squared error, with the parameters of `bridge.r.GbmClassifier`."""

    def _targets(self, y: Matrix, weights: Matrix) -> tuple[Matrix, float]:
        return y[None], _running_sum(weights * y) / _running_sum(weights)

    def _residuals(self, targets: Matrix, scores: Matrix, weights: Matrix) -> tuple[Matrix, Matrix]:
        return weights * (targets - scores), weights[None]

    def _predict(self, x: Matrix) -> Matrix:
        return self._scores(x)[:, 0]


class GbmClassifier(Probabilities, _Gbm):
    """Boosted trees under the Bernoulli or multinomial loss, with the parameters of `bridge.r.GbmClassifier`."""

    def _ordered(self, data: Training) -> Training:
        """With more than two classes, gbm moves the first row of each to the top, which changes the subsamples."""
        if len(self.classes_) == 2:
            return data
        firsts = np.unique(data.y, return_index=True)[1]
        rows = np.append(firsts, np.delete(np.arange(len(data.y)), firsts))
        return Training(data.x[rows], data.y[rows], None if data.weights is None else data.weights[rows])

    def _targets(self, y: Matrix, weights: Matrix) -> tuple[Matrix, float]:
        indicators = np.eye(len(self.classes_))[:, y]
        if not (indicators @ weights).all():
            raise InputError("gbm needs some weight on every class; sample_weight leaves one with none.")
        if len(indicators) > 2:
            return np.ascontiguousarray(indicators), 0.0
        return indicators[1][None].copy(), float(np.log(_running_sum(weights * y) / _running_sum(weights * (1 - y))))

    def _residuals(self, targets: Matrix, scores: Matrix, weights: Matrix) -> tuple[Matrix, Matrix]:
        return class_residuals(targets, scores, weights)

    def _predict_proba(self, x: Matrix) -> Matrix:
        return class_probabilities(self._scores(x))


def _running_sum(values: Matrix) -> float:
    """Summed from left to right, as gbm does."""
    return float(values.cumsum()[-1])
