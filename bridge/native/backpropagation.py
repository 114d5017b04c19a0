"""Row-by-row backpropagation with momentum for one network of any shape, with its units spread across lanes.

Every sum and product is taken in WEKA's order; `java_exp` says why.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from bridge.base import Matrix
from bridge.native.java_exp import SATURATED, sigmoid
from bridge.native.lanes import LANES, aligned_zeros, filled, load, store

# A weight lies beside its last change, which momentum needs.
WEIGHT, CHANGE = 0, LANES
_UPDATES_PER_CALL = 10**9


@dataclass(frozen=True)
class Lesson:
    """A network's starting weights, and its rows in training order.

    A layer has a column for each unit, and a row for the bias and then for each input. `inputs` starts with a column
    of 1s. A regression has a `scale`: its one output is linear, times the second number plus the first.
    """

    layers: list[Matrix]
    inputs: Matrix
    targets: Matrix
    rates: Matrix
    scale: tuple[float, float] | None

    def spells(self, rate_divisors: Matrix) -> list[Matrix]:
        """The epochs in runs short enough for Ctrl-C to be noticed between them."""
        epochs = max(1, _UPDATES_PER_CALL // (len(self.inputs) * sum(layer.size for layer in self.layers)))
        return [rate_divisors[start : start + epochs] for start in range(0, len(rate_divisors), epochs)]


def train_alone(lesson: Lesson, momentum: float, rate_divisors: Matrix) -> list[Matrix] | None:
    """The layers after one epoch for each divisor, or None if training diverged."""
    # Each layer is padded with units so saturated that they never learn: unit 0 is fixed at 1 and feeds the next
    # layer's bias, and those after the real ones are fixed at 0.
    widths = np.array([1 + layer.shape[1] for layer in lesson.layers])
    blocks = -(-widths // LANES)
    sums = aligned_zeros(len(widths), blocks.max() * LANES)
    sums[:, 0], sums[:, 1:] = 2 * SATURATED, -2 * SATURATED

    # The first layer has its units across the lanes, and the later ones their inputs, so that nothing is transposed.
    fan_in = lesson.inputs.shape[1]
    padded = np.zeros((fan_in, blocks[0] * LANES))
    padded[0] = sums[0, : blocks[0] * LANES]
    padded[:, 1 : widths[0]] = lesson.layers[0]
    first = aligned_zeros(blocks[0], fan_in, 2 * LANES)
    first[..., :LANES] = padded.reshape(fan_in, -1, LANES).swapaxes(0, 1)
    later = aligned_zeros(len(widths) - 1, widths[1:].max(initial=0), 2, sums.shape[1])
    used = [later[depth, 1 : widths[depth + 1], 0, : widths[depth]].T for depth in range(len(later))]
    for place, layer in zip(used, lesson.layers[1:], strict=True):
        place[:] = layer

    network = first, later, widths, sums, aligned_zeros(*sums.shape), aligned_zeros(*sums.shape)
    output = lesson.scale is not None, *(lesson.scale or (0.0, 1.0))
    for divisors in lesson.spells(rate_divisors):
        if not _train(*network, *output, lesson.inputs, lesson.targets, lesson.rates, momentum, divisors):
            return None
    trained = first[..., :LANES].swapaxes(0, 1).reshape(fan_in, -1)[:, 1 : widths[0]]
    return [layer.copy() for layer in (trained, *used)]


@njit(nogil=True, cache=True, error_model="numpy")
def _train(
    first: Matrix,
    later: Matrix,
    widths: Matrix,
    sums: Matrix,
    values: Matrix,
    errors: Matrix,
    linear: bool,
    centre: float,
    spread: float,
    inputs: Matrix,
    targets: Matrix,
    rates: Matrix,
    momentum: float,
    rate_divisors: Matrix,
) -> bool:
    """Whether the error stayed finite. `sums`, `values` and `errors` are working space, a row for each layer."""
    rows, fan_in = inputs.shape
    last = len(widths) - 1
    for block in range(len(first)):
        weighted = filled(0.0)
        for source in range(fan_in):
            weighted += load(first, (block, source, WEIGHT)) * inputs[0, source]
        store(sums, (0, block * LANES), weighted)

    for divisor in rate_divisors:
        squared_error = 0.0
        for row in range(rows):
            for depth in range(last):
                for start in range(0, widths[depth], LANES):
                    store(values, (depth, start), sigmoid(load(sums, (depth, start))))
                for unit in range(1, widths[depth + 1]):
                    total = 0.0
                    for source in range(widths[depth]):
                        total += later[depth, unit, 0, source] * values[depth, source]
                    sums[depth + 1, unit] = total

            if linear:
                errors[last, 1] = (targets[row, 0] - (sums[last, 1] * spread + centre)) / spread
                squared_error += errors[last, 1] ** 2
            else:
                for start in range(0, widths[last], LANES):
                    store(values, (last, start), sigmoid(load(sums, (last, start))))
                for unit in range(1, widths[last]):
                    output = values[last, unit]
                    errors[last, unit] = (targets[row, unit - 1] - output) * (output * (1 - output))
                    squared_error += errors[last, unit] ** 2

            rate = rates[row] / divisor
            for depth in range(last - 1, -1, -1):
                for start in range(0, widths[depth], LANES):
                    value, blame = load(values, (depth, start)), filled(0.0)
                    for unit in range(1, widths[depth + 1]):
                        error, weight = errors[depth + 1, unit], load(later, (depth, unit, 0, start))
                        blame += weight * error
                        change = value * (rate * error) + load(later, (depth, unit, 1, start)) * momentum
                        store(later, (depth, unit, 0, start), weight + change)
                        store(later, (depth, unit, 1, start), change)
                    store(errors, (depth, start), blame * (value * (1.0 - value)))

            # One pass over the first layer both updates it and feeds it the next row.
            following = row + 1 if row + 1 < rows else 0
            for block in range(len(first)):
                step, weighted = load(errors, (0, block * LANES)) * rate, filled(0.0)
                for source in range(fan_in):
                    change = step * inputs[row, source] + load(first, (block, source, CHANGE)) * momentum
                    weight = load(first, (block, source, WEIGHT)) + change
                    store(first, (block, source, WEIGHT), weight)
                    store(first, (block, source, CHANGE), change)
                    weighted += weight * inputs[following, source]
                store(sums, (0, block * LANES), weighted)
        if not np.isfinite(squared_error):
            return False
    return True
