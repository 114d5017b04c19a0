"""Kernels on blocks of rows. Each variable becomes one vector, so that HSIC is a dot product."""

import numpy as np
from numba import njit

from bridge.base import Matrix

# Lets sums and polynomials vectorise.
FAST = {"contract", "reassoc", "nsz"}
# What pyHSICLasso adds to a kernel's norm before dividing by it.
NORM_FLOOR = 1e-9
ENTRIES_PER_CHUNK = 1 << 19
STRIP = 512


class Blocks:
    """`rows[i, b]` is the i-th row of block b. Kernels are centred and normalised block by block."""

    def __init__(self, rows: Matrix) -> None:
        self.rows = rows
        size, count = rows.shape
        self.entries = count * size * (size + 1) // 2
        self.chunk_size = max(1, ENTRIES_PER_CHUNK // self.entries)

    def bytes_needed(self, values: Matrix, discrete: Matrix) -> float:
        return 4.0 * self.entries * len(values)

    def kernels(self, values: Matrix, discrete: Matrix) -> Matrix:
        return self._vectors(values[:, None, :], discrete)

    def member(self, kernels: Matrix, position: int) -> Matrix:
        return kernels[position : position + 1]

    def products(self, kernels: Matrix, single: Matrix) -> Matrix:
        return _dots(kernels, single[0])

    def joint_products(self, chunks: list[Matrix], points: Matrix) -> Matrix:
        """Products with the one Gaussian kernel of several variables, over that kernel's norm."""
        joint = self._vectors(points[None], np.array([False]))
        norm = np.sqrt(self.products(joint, joint)[0]) + NORM_FLOOR
        return np.concatenate([self.products(chunk, joint) for chunk in chunks]) / norm

    def _vectors(self, points: Matrix, discrete: Matrix) -> Matrix:
        vectors = np.empty((len(points), self.entries), dtype=np.float32)
        _fill(np.ascontiguousarray(points), discrete, self.rows, vectors)
        return vectors


@njit(nogil=True, cache=True, fastmath=FAST, inline="always")
def gaussian_less_one(squared_distance: float) -> float:
    """expm1(-d/2) to double precision, in a form that vectorises: a short series, then six doublings."""
    u = min(squared_distance, 76.0) * (-0.5 / 64)
    tail = 1 / 120 + u * (1 / 720 + u * (1 / 5040 + u * (1 / 40320)))
    value = u * (1 + u * (1 / 2 + u * (1 / 6 + u * (1 / 24 + u * tail))))
    for _ in range(6):
        value *= value + 2
    return value


@njit(nogil=True, cache=True, fastmath=FAST, error_model="numpy")
def _fill(points: Matrix, discrete: Matrix, rows: Matrix, vectors: Matrix) -> None:
    """The innermost loops run across blocks. `lower` holds every block's lower triangle, row by row."""
    size, count = rows.shape
    lower = np.empty((size * (size + 1) // 2, count))
    gathered = np.empty((size, count))
    flat = lower.reshape(-1)
    for variable in range(len(points)):
        flat[:] = 0.0
        for coordinate in points[variable]:
            for i in range(size):
                for b in range(count):
                    gathered[i, b] = coordinate[rows[i, b]]
            _add_squared_gaps(gathered, lower)
        if discrete[variable]:
            _delta(lower, gathered)
        else:
            # Centring removes the 1, and leaving it out keeps the digits of blocks whose values nearly coincide.
            for e in range(len(flat)):
                flat[e] = gaussian_less_one(flat[e])
        _centre_and_scale(lower, gathered, vectors[variable].reshape(lower.shape))


@njit(nogil=True, cache=True, fastmath=FAST)
def _add_squared_gaps(values: Matrix, lower: Matrix) -> None:
    for i in range(len(values)):
        for j in range(i):
            e = i * (i + 1) // 2 + j
            for b in range(lower.shape[1]):
                lower[e, b] += (values[i, b] - values[j, b]) ** 2


@njit(nogil=True, cache=True, fastmath=FAST)
def _row_sums(lower: Matrix, sums: Matrix) -> None:
    for i in range(len(sums)):
        first = i * (i + 1) // 2
        for b in range(lower.shape[1]):
            sums[i, b] = lower[first + i, b]
        for j in range(i):
            for b in range(lower.shape[1]):
                sums[i, b] += lower[first + j, b]
            for b in range(lower.shape[1]):
                sums[j, b] += lower[first + j, b]


@njit(nogil=True, cache=True, fastmath=FAST, error_model="numpy")
def _delta(lower: Matrix, sums: Matrix) -> None:
    """From squared gaps: one over the level's count in the block where two rows share a level, else 0."""
    flat = lower.reshape(-1)
    for e in range(len(flat)):
        flat[e] = flat[e] == 0
    _row_sums(lower, sums)
    for i in range(len(sums)):
        for e in range(i * (i + 1) // 2, (i + 1) * (i + 2) // 2):
            for b in range(lower.shape[1]):
                # A block of one level must centre to exactly nothing.
                lower[e, b] = lower[e, b] / sums[i, b] if sums[i, b] < len(sums) else 0.0


@njit(nogil=True, cache=True, fastmath=FAST, error_model="numpy")
def _centre_and_scale(lower: Matrix, offsets: Matrix, out: Matrix) -> None:
    """An entry off the diagonal stands for two, so it is weighted by the root of 2."""
    size, count = offsets.shape
    _row_sums(lower, offsets)
    totals, squares = np.zeros(count), np.zeros(count)
    for i in range(size):
        for b in range(count):
            totals[b] += offsets[i, b]
    for i in range(size):
        for b in range(count):
            offsets[i, b] = (offsets[i, b] - totals[b] * (0.5 / size)) * (1 / size)
    for i in range(size):
        for j in range(i + 1):
            e, weight = i * (i + 1) // 2 + j, 1.0 if i == j else np.sqrt(2.0)
            for b in range(count):
                entry = weight * (lower[e, b] - offsets[i, b] - offsets[j, b])
                lower[e, b] = entry
                squares[b] += entry * entry
    scales = 1 / ((np.sqrt(squares) + NORM_FLOOR) * np.sqrt(count))
    for e in range(len(lower)):
        for b in range(count):
            out[e, b] = lower[e, b] * scales[b]


@njit(nogil=True, cache=True, fastmath=FAST)
def _dots(vectors: Matrix, other: Matrix) -> Matrix:
    """Short strips are summed in single precision, as they are stored, and the strips in double."""
    dots = np.zeros(len(vectors))
    for j in range(len(vectors)):
        for start in range(0, len(other), STRIP):
            left, right, total = vectors[j, start : start + STRIP], other[start : start + STRIP], np.float32(0)
            for e in range(len(right)):
                total += left[e] * right[e]
            dots[j] += total
    return dots
