"""Runs in the child process that holds Keras."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import keras

# Inputs, hidden layers, output units, their activation, the loss and the learning rate.
Design = tuple[int, tuple[int, ...], int, str, str, float]


def start() -> dict[str, Callable[..., Any]]:
    return {"fit": fit, "predict": predict, "summary": summary}


class Snapshots(keras.callbacks.Callback):
    def __init__(self, stops: list[int]) -> None:
        super().__init__()
        self.stops = stops
        self.taken: dict[int, Any] = {}

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if epoch + 1 in self.stops:
            self.taken[epoch + 1] = self.model.get_weights()


def fit(design: Design, stops: list[int], seed: int, x: Any, y: Any, weights: Any, batch_size: int) -> dict[int, Any]:
    """Compiling takes longer than most fits, so a compiled model starts again from a new one's weights."""
    model, fresh_optimiser = _compiled(design)
    keras.utils.set_random_seed(seed)
    model.set_weights(_built(design).get_weights())
    model.optimizer.set_weights(fresh_optimiser)
    snapshots = Snapshots(stops)
    model.fit(x, y, sample_weight=weights, epochs=stops[-1], batch_size=batch_size, callbacks=[snapshots], verbose=0)
    return snapshots.taken


def predict(design: Design, network: list[Any], x: Any) -> Any:
    model, _ = _compiled(design)
    model.set_weights(network)
    return model.predict(x, verbose=0)


def summary(design: Design) -> str:
    lines: list[str] = []
    _built(design).summary(print_fn=lines.append)
    return "\n".join(lines)


def _built(design: Design) -> Any:
    inputs, hidden, units, activation, *_ = design
    layers = [keras.layers.Dense(width, activation="relu") for width in hidden]
    return keras.Sequential([keras.Input((inputs,)), *layers, keras.layers.Dense(units, activation=activation)])


@lru_cache(maxsize=16)
def _compiled(design: Design) -> tuple[Any, list[Any]]:
    *_, loss, learning_rate = design
    model = _built(design)
    model.compile(keras.optimizers.Adam(learning_rate), loss)
    model.optimizer.build(model.trainable_variables)
    return model, [variable.numpy() for variable in model.optimizer.variables]
