"""The subsets of a search: their order, and a table of their scores.

A subset is a row of ascending column positions, padded with -1. Its place counts smaller subsets first, and those of
one size in dictionary order.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from operator import index
from typing import Any

import numpy as np
from numba import njit

from bridge.base import Matrix


@dataclass(frozen=True)
class Subsets:
    columns: int
    sizes: range

    @cached_property
    def starts(self) -> Matrix:
        """The first place of each size, and then the total."""
        return np.cumsum([0, *(math.comb(self.columns, size) for size in self.sizes)])

    def __len__(self) -> int:
        return int(self.starts[-1])

    def batches(self, length: int) -> Iterator[tuple[Matrix, Matrix]]:
        """Subsets and their places, depth first, so that each extends a part of the one before by one column."""
        smallest, largest = self.sizes[0], self.sizes[-1]
        current = np.full(largest, -1)
        next_place = self.starts.copy()
        for start in range(0, len(self), length):
            yield _walk(current, next_place, self.columns, smallest, min(length, len(self) - start))

    def at(self, places: Matrix) -> Matrix:
        subsets = np.full((len(places), self.sizes[-1]), -1)
        group = np.searchsorted(self.starts, places, side="right")
        size = self.sizes[0] + group - 1
        # Counted from the end of its size, a place is a sum of binomials, one for each column.
        remainder = self.starts[group] - 1 - places
        for slot in range(self.sizes[-1]):
            for left in np.unique(size[size > slot] - slot):
                rows = size - slot == left
                mirrored = np.searchsorted(self._binomials[left], remainder[rows], side="right") - 1
                remainder[rows] -= self._binomials[left, mirrored]
                subsets[rows, slot] = self.columns - 1 - mirrored
        return subsets

    def place(self, mask: int) -> int | None:
        if not 0 <= mask < 1 << self.columns:
            raise IndexError(f"A mask has one bit for each of the {self.columns} columns; got {mask}.")
        size = mask.bit_count()
        if size not in self.sizes:
            return None
        members = [j for j in range(self.columns) if mask >> j & 1]
        after = sum(math.comb(self.columns - 1 - j, size - slot) for slot, j in enumerate(members))
        return int(self.starts[size - self.sizes[0] + 1]) - 1 - after

    @cached_property
    def _binomials(self) -> Matrix:
        """`[k, n]` is n choose k, capped where it exceeds every place."""
        table = np.zeros((self.sizes[-1] + 1, self.columns), dtype=np.int64)
        table[0] = 1
        for k in range(1, len(table)):
            table[k, 1:] = np.minimum(np.cumsum(table[k - 1, :-1]), len(self))
        return table


@dataclass(frozen=True, eq=False)
class SubsetScores:
    """Accuracy by mask, from each subset's count of correct predictions. A subset not searched scores NaN."""

    subsets: Subsets
    correct: Matrix
    predictions: int

    def __getitem__(self, mask: Any) -> Any:
        if np.ndim(mask):
            return np.array([self[one] for one in mask])
        place = self.subsets.place(index(mask))
        return math.nan if place is None else self.correct[place] / self.predictions

    @cached_property
    def by_mask(self) -> Matrix:
        scores = np.full(1 << self.subsets.columns, np.nan)
        for subsets, places in self.subsets.batches(1 << 14):
            scores[((1 << (subsets + 1)) >> 1).sum(axis=1)] = self.correct[places] / self.predictions
        return scores


@njit(nogil=True, cache=True)
def shared_start(subsets: Matrix, row: int) -> int:
    """How many leading columns a subset shares with the one before it, short of its own last."""
    depth = 0
    if row:
        while depth + 1 < subsets.shape[1] and subsets[row, depth + 1] >= 0:
            if subsets[row, depth] != subsets[row - 1, depth]:
                break
            depth += 1
    return depth


@njit(nogil=True, cache=True)
def _walk(current: Matrix, next_place: Matrix, columns: int, smallest: int, count: int) -> tuple[Matrix, Matrix]:
    """The next `count` subsets after `current`, which is advanced in place, as is `next_place`."""
    subsets = np.empty((count, len(current)), dtype=np.int64)
    places = np.empty(count, dtype=np.int64)
    size = int((current >= 0).sum())
    for row in range(count):
        while True:
            column = current[size - 1] + 1 if size else 0
            while size == len(current) or column + max(smallest - size, 1) > columns:
                size -= 1
                column, current[size] = current[size] + 1, -1
            current[size] = column
            size += 1
            if size >= smallest:
                break
        for slot in range(len(current)):
            subsets[row, slot] = current[slot]
        places[row] = next_place[size - smallest]
        next_place[size - smallest] += 1
    return subsets, places
