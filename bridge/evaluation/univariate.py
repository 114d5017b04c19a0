"""One test for each column of a wide matrix, all at once. Missing values are left out column by column."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.special import ndtr

from bridge.base import Matrix
from bridge.evaluation.paper_statistics import Significance, chi_square, student_t_from_summary


class Moments(NamedTuple):
    """Each has a row per class and a column per feature."""

    mean: Matrix
    sd: Matrix
    size: Matrix


def class_moments(x: Matrix, y: Matrix) -> Moments:
    return Moments(*map(np.array, zip(*(_moments(x[y == level]) for level in range(y.max() + 1)), strict=True)))


def _moments(x: Matrix) -> tuple[Matrix, Matrix, Matrix]:
    present = ~np.isnan(x)
    count, origin = present.sum(axis=0), np.fmin.reduce(x)
    # Measured from one of its own values, a constant column has no rounding error to be taken for an effect.
    shifted = np.where(present, x - origin, 0)
    mean = shifted.sum(axis=0) / np.maximum(count, 1)
    squares = (np.where(present, shifted - mean, 0) ** 2).sum(axis=0)
    return mean + origin, np.sqrt(squares / np.maximum(count - 1, 1)), count


def f_scores(moments: Moments) -> Matrix:
    """The between-class sum of squares over the within-class one; NaN for a constant column."""
    mean, sd, count = moments
    offsets = np.nan_to_num(mean - np.fmin.reduce(mean))
    with np.errstate(divide="ignore", invalid="ignore"):
        centre = (count * offsets).sum(axis=0) / count.sum(axis=0)
        return (count * (offsets - centre) ** 2).sum(axis=0) / ((count - 1) * sd**2).sum(axis=0)


def t_between(moments: Moments, first: int, second: int) -> Significance:
    return student_t_from_summary(*(part[first] for part in moments), *(part[second] for part in moments))


def smallest_t_p(moments: Moments) -> Matrix:
    """The smallest P of Student's t-test over all pairs of classes."""
    return np.fmin.reduce([t_between(moments, *pair).p for pair in combinations(range(len(moments.mean)), 2)])


def mann_whitney(first: Matrix, second: Matrix) -> Significance:
    """U of the first sample, and the asymptotic P with tie and continuity corrections; NaN for a constant column."""
    u, ties, m, n = _rank_sums(_sorted_columns(first), _sorted_columns(second))
    total = m + n
    with np.errstate(divide="ignore", invalid="ignore"):
        sd = np.sqrt(m * n / 12 * (total + 1 - ties / (total * (total - 1))))
        return Significance(u, 2 * ndtr(-np.maximum(np.abs(u - m * n / 2) - 0.5, 0) / sd))


def _sorted_columns(x: Matrix) -> Matrix:
    rows = np.array(x.T, dtype=float, order="C")
    rows.sort(axis=1)
    return rows


@njit(nogil=True, cache=True)
def _rank_sums(first: Matrix, second: Matrix) -> Matrix:
    """From sorted rows, NaN last: U, the sum of t^3 - t over runs of t equal values, and the two sizes."""
    found = np.zeros((4, len(first)))
    for column in range(len(first)):
        a, b = first[column], second[column]
        m, n = len(a), len(b)
        while m and np.isnan(a[m - 1]):
            m -= 1
        while n and np.isnan(b[n - 1]):
            n -= 1
        i, j, u, ties = 0, 0, 0.0, 0.0
        while i < m or j < n:
            value = a[i] if j == n or (i < m and a[i] < b[j]) else b[j]
            start_a, start_b = i, j
            while i < m and a[i] == value:
                i += 1
            while j < n and b[j] == value:
                j += 1
            u += (i - start_a) * (start_b + j) / 2
            run = float(i - start_a + j - start_b)
            ties += run * run * run - run
        found[0, column], found[1, column], found[2, column], found[3, column] = u, ties, m, n
    return found


def category_tests(x: Matrix, y: Matrix) -> Significance:
    """Chi-square of class by value, for columns of small whole numbers from 0."""
    members = (y == np.arange(y.max() + 1)[:, None]).astype(np.float32)
    values = range(int(np.fmax.reduce(x, axis=None, initial=0)) + 1)
    return chi_square(np.array([members @ (x == value).astype(np.float32) for value in values]).T)
