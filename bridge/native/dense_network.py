"""A dense ReLU network: the settings that Keras and its twin share, and the twin, from scikit-learn's MLP."""

from copy import deepcopy
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.neural_network import MLPClassifier, MLPRegressor

from bridge.base import Matrix, Probabilities, Regressor, Training, Weighted
from bridge.base.settings import check_between, check_count
from bridge.errors import InputError
from bridge.native.r_random import seed_of
from bridge.native.shared_grid import SharedGrid

KERAS_ADAM = {"alpha": 0.0, "epsilon": 1e-7}


class DenseNetwork(SharedGrid, Weighted):
    """Trained by Adam on shuffled batches. One run serves a whole grid of `epochs`."""

    _swept = ("epochs",)

    def __init__(
        self,
        epochs: int = 50,
        hidden_layers: tuple[int, ...] = (128, 128),
        learning_rate: float = 0.001,
        batch_size: int = 32,
        random_state: Any = None,
    ) -> None:
        self.epochs = epochs
        self.hidden_layers = hidden_layers
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.random_state = random_state

    def _snapshots(self, data: Training, stops: list[int], seed: int) -> dict[int, Any]:
        """The network after each of these numbers of epochs."""
        raise NotImplementedError

    def _fit_together(self, data: Training, models: list[Self]) -> None:
        for model in models:
            check_count(model, "epochs", 1)
        check_count(self, "batch_size", 1)
        check_between(self, "learning_rate", 0)
        layers = self.hidden_layers
        if not isinstance(layers, list | tuple) or not all(isinstance(n, Integral) and int(n) > 0 for n in layers):
            raise InputError(f"hidden_layers holds each layer's number of units, such as (128, 128); got {layers!r}.")
        stops = sorted({int(model.epochs) for model in models})
        snapshots = self._snapshots(data, stops, seed_of(self.random_state))
        for model in models:
            model.network_ = snapshots[model.epochs]


class _ZeroBiases:
    """Keras starts biases at 0, where scikit-learn draws them and has no setting for it."""

    def _init_coef(self, fan_in: int, fan_out: int, dtype: Any) -> tuple[Matrix, Matrix]:
        weights, biases = super()._init_coef(fan_in, fan_out, dtype)  # type: ignore[misc]
        return weights, np.zeros_like(biases)


class _Classifier(_ZeroBiases, MLPClassifier):
    pass


class _Regressor(_ZeroBiases, MLPRegressor):
    pass


class _Twin(DenseNetwork):
    def _snapshots(self, data: Training, stops: list[int], seed: int) -> dict[int, Any]:
        classify = isinstance(self, Probabilities)
        network = (_Classifier if classify else _Regressor)(
            hidden_layer_sizes=self.hidden_layers,
            learning_rate_init=self.learning_rate,
            batch_size=min(self.batch_size, len(data.y)),
            random_state=np.random.RandomState(seed),  # A number would give every epoch the same shuffle.
            **KERAS_ADAM,
        )
        classes = {"classes": np.arange(len(self.classes_))} if classify else {}
        x, snapshots = data.x.astype(np.float32), {}
        for epoch in range(1, stops[-1] + 1):
            network.partial_fit(x, data.y, sample_weight=data.weights, **classes)
            if epoch in stops:
                snapshots[epoch] = deepcopy(network)
        return snapshots


class NetworkClassifier(Probabilities, _Twin):
    """The twin of `bridge.keras.KerasClassifier`."""

    def _predict_proba(self, x: Matrix) -> Matrix:
        return self.network_.predict_proba(x)


class NetworkRegressor(Regressor, _Twin):
    """The twin of `bridge.keras.KerasRegressor`."""

    def _predict(self, x: Matrix) -> Matrix:
        return self.network_.predict(x)
