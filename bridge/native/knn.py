"""Twins of caret's knn3 and knnreg, where every row that ties with the k-th nearest votes too."""

import numpy as np
from sklearn.metrics import pairwise_distances_chunked

from bridge.base import Estimator, Matrix, Probabilities, Regressor, Training
from bridge.errors import InputError

_TIE = 1 + 1e-4  # R takes squared distances within this ratio as equal.


class _Knn(Estimator):
    def __init__(self, k: int = 5) -> None:
        self.k = k

    def _fit(self, data: Training) -> None:
        if not 1 <= self.k <= len(data.y):
            raise InputError(f"k must be from 1 to the {len(data.y)} sample(s); got {self.k!r}.")
        self._x, self._y = data.x.copy(), data.y

    def _average(self, x: Matrix, values: Matrix) -> Matrix:
        def average(distances: Matrix, start: int) -> Matrix:
            near = distances <= _TIE * np.partition(distances, int(self.k) - 1)[:, [int(self.k) - 1]]
            return near @ values / near.sum(axis=1, keepdims=True)

        return np.vstack(list(pairwise_distances_chunked(x, self._x, metric="sqeuclidean", reduce_func=average)))


class KnnClassifier(Probabilities, _Knn):
    def _predict_proba(self, x: Matrix) -> Matrix:
        return self._average(x, np.eye(len(self.classes_))[self._y])


class KnnRegressor(Regressor, _Knn):
    def _predict(self, x: Matrix) -> Matrix:
        return self._average(x, self._y[:, None])[:, 0]
