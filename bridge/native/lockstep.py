"""Backpropagation for up to eight small regression networks at once, one in each lane.

A small network spends its time waiting: each row needs the weights that the row before left. Networks of one shape,
such as those of a wrapper's folds, can share that wait.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import njit

from bridge.base import Matrix
from bridge.native.backpropagation import CHANGE, WEIGHT, Lesson
from bridge.native.java_exp import sigmoid
from bridge.native.lanes import LANES, aligned_zeros, filled, load, store

_TARGET, _RATE, _MOMENTUM, _PRESENT = range(4)
# The wait between rows, in the time that it takes to update one vector of weights.
_WAIT = 90
_MOST_WEIGHTS = 4000  # Beyond this, eight networks overflow the processor's cache.


def worth_lockstep(lessons: Sequence[Lesson]) -> bool:
    """Whether these networks, all of one shape, can be trained together, and sooner than one by one."""
    layers = lessons[0].layers
    if lessons[0].scale is None or len(layers) != 2 or layers[0].size > _MOST_WEIGHTS:
        return False
    fan_in, units = layers[0].shape
    return fan_in * units + _WAIT < len(lessons) * (fan_in * (units // LANES + 1) + _WAIT)


def train_together(lessons: Sequence[Lesson], momentum: float, rate_divisors: Matrix) -> list[list[Matrix] | None]:
    """Each network's trained layers, or None where it diverged."""
    fan_in, units = lessons[0].layers[0].shape
    rows = max(len(lesson.inputs) for lesson in lessons)
    hidden, output = aligned_zeros(units, fan_in, 2 * LANES), aligned_zeros(units + 1, 2 * LANES)
    inputs, schedule = aligned_zeros(rows, fan_in, LANES), aligned_zeros(rows, 4, LANES)
    schedule[:, _MOMENTUM] = 1  # A lane that has run out of rows keeps its last change, and does not apply it.
    scales = np.ones((2, LANES))
    for lane, lesson in enumerate(lessons):
        scales[:, lane] = lesson.scale
        hidden[..., lane], output[:, lane] = lesson.layers[0].T, lesson.layers[1][:, 0]
        inputs[: len(lesson.inputs), :, lane] = lesson.inputs
        own = schedule[: len(lesson.inputs), :, lane].T
        own[_TARGET], own[_RATE], own[_MOMENTUM], own[_PRESENT] = lesson.targets[:, 0], lesson.rates, momentum, 1

    values, squared_errors = aligned_zeros(units, LANES), aligned_zeros(LANES)
    for divisors in lessons[0].spells(rate_divisors):
        _train(hidden, output, scales, values, squared_errors, inputs, schedule, divisors)
    return [
        [hidden[..., lane].T.copy(), output[:, lane, None].copy()] if np.isfinite(squared_errors[lane]) else None
        for lane in range(len(lessons))
    ]


@njit(nogil=True, cache=True, error_model="numpy")
def _train(
    hidden: Matrix,
    output: Matrix,
    scales: Matrix,
    values: Matrix,
    squared_errors: Matrix,
    inputs: Matrix,
    schedule: Matrix,
    rate_divisors: Matrix,
) -> None:
    rows, fan_in, _ = inputs.shape
    units = len(hidden)
    centre, spread = load(scales, (0, 0)), load(scales, (1, 0))
    prediction = load(output, (0, WEIGHT))
    for unit in range(units):
        weighted = filled(0.0)
        for source in range(fan_in):
            weighted += load(hidden, (unit, source, WEIGHT)) * load(inputs, (0, source, 0))
        store(values, (unit, 0), sigmoid(weighted))
        prediction += load(output, (unit + 1, WEIGHT)) * load(values, (unit, 0))

    squared_error = load(squared_errors, (0,))
    for divisor in rate_divisors:
        for row in range(rows):
            following = row + 1 if row + 1 < rows else 0
            momentum, present = load(schedule, (row, _MOMENTUM, 0)), load(schedule, (row, _PRESENT, 0))
            rate = load(schedule, (row, _RATE, 0)) / divisor
            error = (load(schedule, (row, _TARGET, 0)) - (prediction * spread + centre)) / spread
            squared_error += error * error
            push = rate * error

            # Each weight is updated and at once used on the next row.
            prediction = _update(output, (0,), push, 1.0, momentum, present)
            for unit in range(units):
                value = load(values, (unit, 0))
                step = rate * (error * load(output, (unit + 1, WEIGHT)) * (value * (1.0 - value)))
                weighted = filled(0.0)
                for source in range(fan_in):
                    weight = _update(hidden, (unit, source), step, load(inputs, (row, source, 0)), momentum, present)
                    weighted += weight * load(inputs, (following, source, 0))
                weight = _update(output, (unit + 1,), push, value, momentum, present)
                value = sigmoid(weighted)
                store(values, (unit, 0), value)
                prediction += weight * value
    store(squared_errors, (0,), squared_error)


@njit(nogil=True, cache=True, forceinline=True)
def _update(layer: Matrix, at: tuple[int, ...], step: Any, signal: Any, momentum: Any, present: Any) -> Any:
    change = step * signal + load(layer, (*at, CHANGE)) * momentum
    weight = load(layer, (*at, WEIGHT)) + change * present
    store(layer, (*at, WEIGHT), weight)
    store(layer, (*at, CHANGE), change)
    return weight
