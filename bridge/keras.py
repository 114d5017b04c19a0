"""A dense network in Keras, as scikit-learn estimators. Keras runs in a child process, with its threads and seeds."""

import os
import sys
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from bridge.base import Matrix, Probabilities, Regressor, Training
from bridge.errors import SetupError, ToolError
from bridge.native.dense_network import DenseNetwork
from bridge.runtime.worker import Launch, Worker

__all__ = ["KerasClassifier", "KerasRegressor"]


def _backend() -> str:
    backend = os.environ.get("KERAS_BACKEND") or "jax"
    if absent := [name for name in ("keras", backend) if not find_spec(name)]:
        raise SetupError(
            f"The Keras network needs {' and '.join(absent)}. Install the `keras` extra, which brings Keras and JAX: "
            "pip install 'replibridge[keras]'."
        )
    return backend


def _launch(folder: Path) -> Launch:
    private = {"KERAS_BACKEND": _backend(), "KERAS_HOME": str(folder), "TMPDIR": str(folder)}
    return Launch(Path(sys.executable), {**os.environ, **private}, sys.path)


_worker = Worker("Keras", Path(__file__).with_name("keras_worker.py"), _launch)


class _Keras(DenseNetwork):
    """`network_` holds the fitted weights, as Keras's `get_weights` gives them."""

    tool = "Keras"

    def call(self) -> str:
        """The Python that does the same by hand, with classes numbered from 0 in the order of `levels_`."""
        units, activation, loss = self._output()
        layers = [f'keras.layers.Dense({width}, activation="relu")' for width in self.hidden_layers]
        layers = ["keras.Input(X.shape[1:])", *layers, f'keras.layers.Dense({units}, activation="{activation}")']
        seeding = [] if self.random_state is None else [f"keras.utils.set_random_seed({self.random_state})"]
        lines = [
            "model = keras.Sequential([\n" + "".join(f"    {layer},\n" for layer in layers) + "])",
            f'model.compile(keras.optimizers.Adam({self.learning_rate}), "{loss}")',
            f"model.fit(X, y, epochs={self.epochs}, batch_size={self.batch_size}, verbose=0)",
        ]
        return "\n".join([*seeding, *lines])

    def summary(self) -> str:
        """Keras's table of layers."""
        check_is_fitted(self, "network_")
        return _worker.call("summary", design=self._design(self.network_[0].shape[0]))

    def versions(self) -> dict[str, str]:
        return dict(_versions())

    def _output(self) -> tuple[int, str, str]:
        """The last layer's units and activation, and the loss."""
        raise NotImplementedError

    def _design(self, inputs: int) -> tuple[Any, ...]:
        return inputs, tuple(map(int, self.hidden_layers)), *self._output(), float(self.learning_rate)

    def _snapshots(self, data: Training, stops: list[int], seed: int) -> dict[int, Any]:
        rows = {"x": data.x, "y": data.y, "weights": data.weights, "batch_size": int(self.batch_size)}
        return _worker.call("fit", design=self._design(data.x.shape[1]), stops=stops, seed=seed, **rows)

    def _outputs(self, x: Matrix) -> Matrix:
        outputs = _worker.call("predict", design=self._design(x.shape[1]), network=self.network_, x=x).astype(float)
        if not np.isfinite(outputs).all():
            raise ToolError("Keras gave predictions that are not numbers. Standardise X, or lower learning_rate.")
        return outputs


class KerasClassifier(Probabilities, _Keras):
    """By default two ReLU layers of 128 units. Keras scales nothing, so standardise the columns first."""

    def _output(self) -> tuple[int, str, str]:
        classes = len(getattr(self, "classes_", ()))
        if classes > 2:
            return classes, "softmax", "sparse_categorical_crossentropy"
        return 1, "sigmoid", "binary_crossentropy"

    def _predict_proba(self, x: Matrix) -> Matrix:
        outputs = self._outputs(x)
        return np.hstack([1 - outputs, outputs]) if outputs.shape[1] == 1 else outputs


class KerasRegressor(Regressor, _Keras):
    """By default two ReLU layers of 128 units. Keras scales nothing, so standardise the columns first."""

    def _output(self) -> tuple[int, str, str]:
        return 1, "linear", "mean_squared_error"

    def _predict(self, x: Matrix) -> Matrix:
        return self._outputs(x)[:, 0]


@cache
def _versions() -> dict[str, str]:
    return {name: version(name) for name in ("keras", _backend())}
