"""The sequence of `java.util.Random`, which decides WEKA's folds, row orders and starting weights."""

import numpy as np

from bridge.base import Matrix

LEAST_SEED = -(2**31)
_MULTIPLIER = 0x5DEECE66D
_INCREMENT = 11
_MASK = (1 << 48) - 1


class JavaRandom:
    """Gives the numbers that `new java.util.Random(seed)` gives."""

    def __init__(self, seed: int) -> None:
        self._state = (int(seed) ^ _MULTIPLIER) & _MASK

    def next_int(self, bound: int) -> int:
        """A whole number from 0 to `bound` - 1."""
        while True:
            self._state = (self._state * _MULTIPLIER + _INCREMENT) & _MASK
            bits = self._state >> 17
            if bound & (bound - 1) == 0:
                return (bound * bits) >> 31
            value = bits % bound
            if bits - value + bound <= 1 << 31:  # Draws in the last, incomplete stretch would favour small values.
                return value

    def doubles(self, count: int) -> Matrix:
        """The next `count` values of `nextDouble`, each made of two steps of the generator."""
        # Step k is a^k s + c (1 + a + ... + a^(k-1)). Wrapping at 64 bits leaves the low 48 intact.
        powers = np.full(2 * count + 1, _MULTIPLIER, dtype=np.uint64)
        powers[0] = 1
        np.cumprod(powers, out=powers)
        states = (powers * self._state + (np.cumsum(powers) - powers) * _INCREMENT) & _MASK
        self._state = int(states[-1])
        return ((states[1::2] >> 22 << 27) + (states[2::2] >> 21)) / 2.0**53

    def permutation(self, count: int) -> Matrix:
        """The order in which WEKA's `Instances.randomize` leaves `count` rows."""
        order = list(range(count))
        for last in range(count - 1, 0, -1):
            other = self.next_int(last + 1)
            order[last], order[other] = order[other], order[last]
        return np.array(order, dtype=np.intp)
