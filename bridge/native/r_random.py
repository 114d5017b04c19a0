"""R's default random generator, so that a twin draws what R draws after `set.seed`."""

import random
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from bridge.base import Matrix

_STATE_WORDS = 624
_WARM_UP = 51  # R discards 50 steps of its seeding sequence, and overwrites the next with the position.


def seed_of(random_state: Any) -> int:
    """An integer within R's range; otherwise one drawn from scikit-learn's usual sources."""
    if isinstance(random_state, Integral):
        return int(random_state) % 2**31
    return int(check_random_state(random_state).randint(2**31 - 1))


class RRandom:
    """Mersenne Twister with R's seeding, and `sample` by rejection as since R 3.6."""

    def __init__(self, random_state: Any) -> None:
        """Given another `RRandom`, this one goes on from where that one stands."""
        self._twister = random.Random(0)
        if isinstance(random_state, RRandom):
            self._twister.setstate(random_state._twister.getstate())
            return
        word, words = seed_of(random_state), []
        for _ in range(_WARM_UP + _STATE_WORDS):
            word = (69069 * word + 1) & 0xFFFFFFFF
            words.append(word)
        self._twister.setstate((3, (*words[_WARM_UP:], _STATE_WORDS), None))

    def runif(self, count: int) -> Matrix:
        words = self._twister.getrandbits(32 * count).to_bytes(4 * count, "little")
        return np.frombuffer(words, dtype="<u4") / 2**32

    def sample(self, population: int, size: int | None = None, *, replace: bool = False) -> Matrix:
        """R's `sample.int`, counting from 0."""
        size = population if size is None else size
        if replace:
            return np.array([self._below(population) for _ in range(size)], dtype=int)
        moved: dict[int, int] = {}
        drawn = []
        for remaining in range(population, population - size, -1):
            position = self._below(remaining)
            drawn.append(moved.get(position, position))
            moved[position] = moved.get(remaining - 1, remaining - 1)
        return np.array(drawn, dtype=int)

    def next_seed(self) -> int:
        return self._below(2**31 - 1) + 1

    def folds(self, rows: int, count: int, groups: Matrix | None) -> Matrix:
        """A fold from 0 for each row, as cv.glmnet draws them; over groups where there are any."""
        unit = np.arange(rows) if groups is None else pd.factorize(groups)[0]
        return (self.sample(int(unit.max()) + 1) % count)[unit]

    def _below(self, limit: int) -> int:
        bits = (limit - 1).bit_length()
        while True:
            value = 0
            for _ in range(bits // 16 + 1):
                value = value << 16 | self._twister.getrandbits(16)
            value &= (1 << bits) - 1
            if value < limit:
                return value
