"""scikit-learn's trees, set as near to WEKA's as they go. They split a category into one level and the rest."""

import math
from typing import Any

import numpy as np
from sklearn import ensemble
from sklearn.tree import DecisionTreeClassifier

from bridge.base import Matrix, Probabilities, Regressor, Training, Weighted
from bridge.native.weka_filters import Binarised, row_weights


class _Trees(Weighted):
    takes_missing = True
    takes_categories = True

    def _estimator(self, columns: int) -> Any:
        raise NotImplementedError

    def _fit(self, data: Training) -> None:
        self._binarised = Binarised.learn(self.columns_, data.x, row_weights(data))
        design = self._binarised(data.x)
        self.estimator_ = self._estimator(design.shape[1]).fit(design, data.y, sample_weight=data.weights)


class _ClassTrees(Probabilities, _Trees):
    def _predict_proba(self, x: Matrix) -> Matrix:
        return self.estimator_.predict_proba(self._binarised(x))


class EntropyTree(_ClassTrees):
    """CART with J48's criterion and leaf size. It is an analogue of J48, not the same algorithm."""

    def __init__(self, min_num_obj: int = 2, seed: int = 1) -> None:
        self.min_num_obj = min_num_obj
        self.seed = seed

    def _estimator(self, columns: int) -> Any:
        return DecisionTreeClassifier(criterion="entropy", min_samples_leaf=self.min_num_obj, random_state=self.seed)


class _Forest(_Trees):
    def __init__(
        self,
        num_iterations: int = 100,
        num_features: int = 0,
        max_depth: int = 0,
        bag_size_percent: int = 100,
        seed: int = 1,
    ) -> None:
        self.num_iterations = num_iterations
        self.num_features = num_features
        self.max_depth = max_depth
        self.bag_size_percent = bag_size_percent
        self.seed = seed

    @property
    def feature_importances_(self) -> Matrix:
        """scikit-learn's importances, with those of a category's levels summed."""
        return np.bincount(self._binarised.sources, self.estimator_.feature_importances_)

    def settings(self, columns: int, coded: int) -> dict[str, Any]:
        """scikit-learn's arguments. The share of columns tried at a split stays as categories become several."""
        tried = min(self.num_features, columns) if self.num_features > 0 else int(math.log2(columns)) + 1
        return {
            "n_estimators": self.num_iterations,
            "max_features": round(tried * coded / columns),
            "max_depth": self.max_depth or None,
            "max_samples": self.bag_size_percent / 100 if self.bag_size_percent != 100 else None,
            "random_state": self.seed,
        }


class WekaForest(_Forest, _ClassTrees):
    """A forest with the parameters and the entropy criterion of `bridge.weka.RandomForest`."""

    def _estimator(self, columns: int) -> Any:
        return ensemble.RandomForestClassifier(criterion="entropy", **self.settings(self.n_features_in_, columns))


class WekaForestRegressor(Regressor, _Forest):
    """A forest with the parameters of `bridge.weka.RandomForestRegressor`."""

    def _estimator(self, columns: int) -> Any:
        return ensemble.RandomForestRegressor(**self.settings(self.n_features_in_, columns))

    def _predict(self, x: Matrix) -> Matrix:
        return self.estimator_.predict(self._binarised(x))
