"""The row orders in which WEKA's stump and naive Bayes add things up.

Columns that cut the training rows alike tie, and rounding then picks the winner. To pick WEKA's, sums must be taken in
its order, which an unstable median-of-three quicksort decides.
"""

import numpy as np
from numba import njit

from bridge.base import Matrix


@njit(nogil=True, cache=True)
def successive_orders(x: Matrix, levels: Matrix) -> Matrix:
    """Row j is the order before column j's turn. Each numeric column sorts the rows, with missing values last."""
    rows, columns = x.shape
    orders = np.empty((columns + 1, rows), np.int32)
    keys = np.empty(rows)
    order = np.arange(rows)
    for column in range(columns + 1):
        for row in range(rows):
            orders[column, row] = order[row]
        if column < columns and levels[column] == 0:
            for row in range(rows):
                keys[row] = np.inf if np.isnan(x[row, column]) else x[row, column]
            _quicksort(keys, order)
    return orders


@njit(nogil=True, cache=True)
def _quicksort(keys: Matrix, order: Matrix) -> None:
    pending = [(0, len(order) - 1)]
    while pending:
        low, high = pending.pop()
        middle = (low + high) // 2
        for a, b in ((low, middle), (low, high), (middle, high)):
            if keys[order[a]] > keys[order[b]]:
                order[a], order[b] = order[b], order[a]
        if high - low < 3:
            continue
        order[middle], order[high - 1] = order[high - 1], order[middle]
        pivot = keys[order[high - 1]]
        left, right = low + 1, high - 2
        while True:
            while keys[order[left]] < pivot:
                left += 1
            while keys[order[right]] > pivot:
                right -= 1
            if left >= right:
                break
            order[left], order[right] = order[right], order[left]
            left, right = left + 1, right - 1
        order[left], order[high - 1] = order[high - 1], order[left]
        pending.append((low, left - 1))
        pending.append((left + 1, high))
