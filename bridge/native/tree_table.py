"""Training data sorted once, for the forest and boosting kernels."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

from bridge.base import Columns, Matrix
from bridge.errors import InputError

LEAF = -1
_MOST_LEVELS = 53  # A set of levels is stored in the bits of a float, as R's randomForest does.


class Table(NamedTuple):
    """One column per row. `levels` is 0 for a number or an ordered factor; `classes` is 0 for regression."""

    x: Matrix
    order: Matrix  # The rows in rising order of each column, with missing values last.
    rank: Matrix  # Its inverse.
    levels: Matrix
    y: Matrix
    classes: int


def tabulate(x: Matrix, y: Matrix, columns: Columns, classes: int) -> Table:
    levels = np.zeros(columns.count, dtype=np.int64)
    for j in columns.levels.keys() - columns.ordered:
        levels[j] = len(columns.levels[j])
        if levels[j] > _MOST_LEVELS:
            raise InputError(
                f"Trees take categories of up to {_MOST_LEVELS} levels; column {columns.names[j]!r} has {levels[j]}. "
                "Merge its rare levels, or leave it out."
            )
    return presorted(x, y, levels, classes)


def presorted(x: Matrix, y: Matrix, levels: Matrix, classes: int) -> Table:
    by_column = np.array(x.T, order="C")
    order = by_column.argsort(axis=1, kind="stable").astype(np.uint32)
    rank = np.empty_like(order)
    np.put_along_axis(rank, order, np.arange(len(x), dtype=np.uint32), axis=1)
    return Table(by_column, order, rank, levels, y.astype(float), classes)


@njit(nogil=True, cache=True)
def below(random: Matrix, limit: int) -> int:
    """A uniform integer from the high bits of Knuth's 64-bit linear congruential generator."""
    random[0] = random[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return int(np.int64((random[0] >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32)))


@njit(inline="always")
def goes_left(x: float, split: float, levels: int) -> int:
    """`split` is a threshold, or for a factor the bits of the levels that go left."""
    return int(split) >> int(x) & 1 if levels else int(x <= split)


@njit(inline="always")
def sort_ranks(rank: Matrix, j: int, rows: Matrix, ranks: Matrix, bits: Matrix) -> None:
    """Fill `ranks` with those of `rows` in column j, rising. `bits` is clear, with a bit for each row of the table."""
    if len(rows) ** 2 < 2 * len(bits):
        _insertion_sort(rank, j, rows, ranks)
    else:
        _bitmap_sort(rank, j, rows, ranks, bits)


@njit(inline="always")
def _bitmap_sort(rank: Matrix, j: int, rows: Matrix, ranks: Matrix, bits: Matrix) -> None:
    """Ranks are distinct, so marking them in a bitmap and reading it back sorts them without comparisons."""
    for i in range(len(rows)):
        place = np.uint64(rank[j, rows[i]])
        bits[place >> np.uint64(6)] |= np.uint64(1) << (place & np.uint64(63))
    found = np.uint64(0)
    for word in range(len(bits)):
        marks, bits[word] = bits[word], 0
        while marks:
            ranks[found] = np.uint64(64 * word) + trailing_zeros(marks)  # type: ignore[call-arg]
            marks &= marks - np.uint64(1)
            found += np.uint64(1)


@njit(inline="always")
def _insertion_sort(rank: Matrix, j: int, rows: Matrix, ranks: Matrix) -> None:
    for i in range(len(rows)):
        place, slot = rank[j, rows[i]], i
        while slot and ranks[slot - 1] > place:
            ranks[slot] = ranks[slot - 1]
            slot -= 1
        ranks[slot] = place
