"""A perceptron's parts as WEKA makes them: the coding of inputs, the starting weights, and the trained network."""

from copy import copy
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Self

import numpy as np
from numba import njit

from bridge.base import Matrix
from bridge.native.java_exp import sigmoid
from bridge.native.java_random import JavaRandom
from bridge.native.lanes import filled, first_lane
from bridge.native.weka_learner import Table, indicator_counts


@dataclass(frozen=True)
class Coding:
    """Turns columns into inputs: input i is column `sources[i]`, or whether that column holds level `levels[i]`."""

    sources: Matrix
    levels: Matrix
    centres: Matrix
    scales: Matrix

    @classmethod
    def learn(cls, table: Table, indicators: bool, normalize: bool) -> Self:
        counts = indicator_counts(table.levels * indicators)
        sources = np.repeat(np.arange(len(counts)), counts)
        levels = np.where(counts[sources] > 1, np.arange(len(sources)) - np.searchsorted(sources, sources), -1)
        if not normalize:
            return cls(sources, levels, np.zeros(len(sources)), np.ones(len(sources)))
        return cls(sources, levels, *_centres_and_scales(table.x, sources, levels))

    def __call__(self, x: Matrix) -> Matrix:
        """A column of 1s for the bias, and then the inputs, with 0 for a missing value."""
        return _inputs(x, self.sources, self.levels, self.centres, self.scales)


@dataclass(frozen=True)
class Network:
    """Its output is a number on the scale (`centre`, `spread`), or, given a `prior` to fall back on, class shares."""

    coding: Coding
    layers: list[Matrix]
    centre: float
    spread: float
    prior: Matrix | None

    def __call__(self, x: Matrix) -> Matrix:
        values = self.coding(x)
        for layer in self.layers:
            values = _feed(values, layer, layer is not self.layers[-1] or self.prior is not None)
        outputs = values[:, 1:]
        if self.prior is None:
            return outputs * self.spread + self.centre
        outputs[~outputs.any(axis=1)] = self.prior
        return outputs / outputs.cumsum(axis=1)[:, -1:]  # Unlike `sum`, this adds from left to right.


def starting_point(seed: int, rows: int, sizes: list[int]) -> tuple[Matrix, list[Matrix]]:
    """The order of rows, and the layers between `sizes` units, drawn in the order in which WEKA wires them."""
    order, shuffled = _shuffle(seed, rows)
    layers = [np.empty((fan_in + 1, units)) for fan_in, units in pairwise(sizes)]
    first, last = layers[0], layers[-1]
    between = [layer.T for layer in layers[1:-1]]
    places = [last] if first is last else [last[0], first[0], *between, first[1:], last[1:]]
    draws = copy(shuffled).doubles(sum(layer.size for layer in layers)) * 0.1 - 0.05
    for place in places:
        place[:], draws = draws[: place.size].reshape(place.shape), draws[place.size :]
    return order, layers


@lru_cache(maxsize=32)
def _shuffle(seed: int, rows: int) -> tuple[Matrix, JavaRandom]:
    random = JavaRandom(seed)
    return random.permutation(rows), random


@njit(nogil=True, cache=True)
def _coded(value: float, level: int) -> float:
    return value if level < 0 or np.isnan(value) else 1.0 * (value == level)


@njit(nogil=True, cache=True)
def _centres_and_scales(x: Matrix, sources: Matrix, levels: Matrix) -> tuple[Matrix, Matrix]:
    """What maps each input's range to [-1, 1]. The centre is NaN for an input that is always missing."""
    centres, scales = np.empty(len(sources)), np.empty(len(sources))
    for position, source in enumerate(sources):
        low, high = np.inf, -np.inf
        for row in range(len(x)):
            value = _coded(x[row, source], levels[position])
            if not np.isnan(value):
                low, high = min(low, value), max(high, value)
        centres[position], scales[position] = (high + low) / 2, (high - low) / 2 if high > low else 1.0
    return centres, scales


@njit(nogil=True, cache=True, error_model="numpy")
def _inputs(x: Matrix, sources: Matrix, levels: Matrix, centres: Matrix, scales: Matrix) -> Matrix:
    inputs = np.ones((len(x), len(sources) + 1))
    for row in range(len(x)):
        for position, source in enumerate(sources):
            value = (_coded(x[row, source], levels[position]) - centres[position]) / scales[position]
            inputs[row, position + 1] = 0.0 if np.isnan(value) else value
    return inputs


@njit(nogil=True, cache=True, error_model="numpy")
def _feed(values: Matrix, layer: Matrix, squash: bool) -> Matrix:
    """A column of 1s, and the next layer's values. BLAS would add in another order, and round equal rows unequally."""
    fan_in, units = layer.shape
    fed = np.zeros((len(values), units + 1))
    for row in range(len(values)):
        fed[row, 0] = 1.0
        for source in range(fan_in):
            value = values[row, source]
            for unit in range(units):
                fed[row, unit + 1] += value * layer[source, unit]
        if squash:
            for unit in range(1, units + 1):
                fed[row, unit] = first_lane(sigmoid(filled(fed[row, unit])))
    return fed
