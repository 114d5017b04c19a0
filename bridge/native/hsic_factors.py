"""Kernels on one large block, held as thin factors: K = F'F, so that HSIC is the squared norm of F G'."""

from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.spatial.distance import cdist

from bridge.base import Matrix
from bridge.native.hsic_blocks import FAST, NORM_FLOOR, gaussian_less_one

# No entry of a Gaussian kernel is further than this from its factor's. That takes about 20 rows.
RESIDUAL = 1e-11
USUAL_RANK = 24
VALUES_PER_CHUNK = 1 << 13
ENTRIES_PER_TILE = 1 << 24


class Stack(NamedTuple):
    """The factors of several variables; that of variable j is `rows[bounds[j] : bounds[j + 1]]`."""

    rows: Matrix
    bounds: Matrix

    def totals(self, by_row: Matrix) -> Matrix:
        return np.add.reduceat(by_row, self.bounds[:-1])


class Factors:
    """The operations of `Blocks`, for the single block `rows`."""

    def __init__(self, rows: Matrix) -> None:
        self.rows = rows
        self.chunk_size = max(1, VALUES_PER_CHUNK // len(rows))

    def bytes_needed(self, values: Matrix, discrete: Matrix) -> float:
        ranks = np.where(discrete, values.max(axis=1) + 1, USUAL_RANK)
        return len(self.rows) * (4.0 * ranks.sum() + 24.0 * ranks.max())

    def kernels(self, values: Matrix, discrete: Matrix) -> Stack:
        factors = [
            _normalised(_delta_factor(variable) if levels else _gaussian_factor(variable))
            for variable, levels in zip(values.take(self.rows, axis=1), discrete, strict=True)
        ]
        return Stack(np.concatenate(factors), np.cumsum([0, *map(len, factors)]))

    def member(self, kernels: Stack, position: int) -> Stack:
        start, stop = kernels.bounds[position : position + 2]
        return Stack(kernels.rows[start:stop].astype(float), np.array([0, stop - start]))

    def products(self, kernels: Stack, single: Stack) -> Matrix:
        crossed = kernels.rows.astype(float) @ single.rows.T
        return kernels.totals(np.einsum("ij,ij->i", crossed, crossed))

    def joint_products(self, chunks: list[Stack], points: Matrix) -> Matrix:
        """A kernel of several variables has no thin factor, so it is visited a strip at a time."""
        points = points.T[self.rows]
        count = len(points)
        height = max(1, ENTRIES_PER_TILE // count)
        by_row = [np.zeros(len(chunk.rows)) for chunk in chunks]
        means, squares = np.empty(count), 0.0
        for start in range(0, count, height):
            part = slice(start, start + height)
            strip = np.expm1(-0.5 * cdist(points[part], points, "sqeuclidean"))
            means[part] = strip.mean(axis=1)
            strip -= means[part, None]
            squares += np.vdot(strip, strip)
            for chunk, sums in zip(chunks, by_row, strict=True):
                sums += np.einsum("ij,ij->i", chunk.rows.astype(float) @ strip.T, chunk.rows[:, part])
        norm = np.sqrt(max(squares - count**2 * means.var(), 0.0)) + NORM_FLOOR
        return np.concatenate([chunk.totals(sums) for chunk, sums in zip(chunks, by_row, strict=True)]) / norm


def _delta_factor(codes: Matrix) -> Matrix:
    levels, counts = np.unique(codes, return_counts=True)
    return (levels[:, None] == codes) / np.sqrt(counts)[:, None]


@njit(nogil=True, cache=True, fastmath=FAST, error_model="numpy")
def _gaussian_factor(values: Matrix) -> Matrix:
    """Cholesky with pivoting: each row is what remains of the kernel's column at the worst-fitted value."""
    count = len(values)
    factor = np.empty((USUAL_RANK, count))
    residual = np.ones(count)
    rank, pivot = 0, 0
    while residual[pivot] > RESIDUAL:
        if rank == len(factor):
            factor = np.concatenate((factor, np.empty_like(factor)))
        row, centre = factor[rank], values[pivot]
        for i in range(count):
            row[i] = 1 + gaussian_less_one((values[i] - centre) ** 2)
        for earlier in range(rank):
            weight = factor[earlier, pivot]
            for i in range(count):
                row[i] -= weight * factor[earlier, i]
        scale = 1 / np.sqrt(residual[pivot])
        for i in range(count):
            row[i] *= scale
            residual[i] -= row[i] * row[i]
        residual[pivot] = 0.0
        rank, pivot = rank + 1, int(np.argmax(residual))
    return factor[:rank]


@njit(nogil=True, cache=True, fastmath=FAST, error_model="numpy")
def _normalised(factor: Matrix) -> Matrix:
    """The factor of the centred kernel of unit norm, in single precision."""
    rank, count = factor.shape
    for r in range(rank):
        total = 0.0
        for i in range(count):
            total += factor[r, i]
        for i in range(count):
            factor[r, i] -= total / count
    norm = np.sqrt(np.sum((factor @ factor.T) ** 2))
    scale = 1 / np.sqrt(norm + NORM_FLOOR)
    out = np.empty((rank, count), dtype=np.float32)
    for r in range(rank):
        for i in range(count):
            out[r, i] = factor[r, i] * scale
    return out
