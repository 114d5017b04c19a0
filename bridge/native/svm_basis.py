"""The rows on a linear SVM's margin, and a QR factorisation of their differences from the first of them.

Working on the rows, not their inner products, keeps the digits of columns whose scales differ by millions.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from bridge.base import Matrix

# The solver's parts run millions of times on a few dozen numbers, where a call costs as much as its work.
# They allocate nothing and are called only from compiled code, which is cached with them inside.
PART: dict[str, Any] = {
    "fastmath": {"contract", "reassoc", "nsz"},
    "error_model": "numpy",
    "_nrt": False,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}
inlined = njit(forceinline=True, **PART)

# A difference is a combination of the others if less than this share of its squared length remains.
DEPENDENT = 1e-26


class Basis(NamedTuple):
    """With m members, `x[members[k + 1]] - x[members[0]]` is `r[k, : k + 1] @ q[: k + 1]` for k < m - 1."""

    members: Matrix
    q: Matrix
    r: Matrix
    scratch: Matrix


@njit(cache=True)
def new_basis(rows: int, columns: int) -> Basis:
    most = min(rows, columns + 1) + 1
    return Basis(np.zeros(most, dtype=np.int64), np.zeros((most, columns)), np.zeros((most, most)), np.zeros(most))


@inlined
def try_to_add(basis: Basis, m: int, x: Matrix, d: int, row: int) -> bool:
    """If the row is a combination of the members, it is not added, and `r[m - 1]` holds its coordinates in `q`."""
    members, q, r, along = basis
    new = m - 1
    length = 0.0
    for j in range(d):
        q[new, j] = x[j, row] - x[j, members[0]]
        length += q[new, j] ** 2
    for k in range(new):
        r[new, k] = 0.0
    left = length
    for _ in range(3):
        project(q, new, d, q[new], along)
        for k in range(new):
            r[new, k] += along[k]
            along[k] = -along[k]
        combine(q, new, d, along, q[new])
        before, left = left, 0.0
        for j in range(d):
            left += q[new, j] ** 2
        if new == d or left <= DEPENDENT * length:
            return False
        if left > before / 2:  # otherwise one pass would magnify the basis's own rounding, update after update
            break
    r[new, new] = np.sqrt(left)
    scale = 1 / r[new, new]
    for j in range(d):
        q[new, j] *= scale
    members[m] = row
    return True


@inlined
def remove(basis: Basis, m: int, d: int, position: int) -> None:
    members, q, r, _ = basis
    if position == 0:  # the second member becomes the origin
        for k in range(1, m - 1):
            r[k, 0] -= r[0, 0]
    for k in range(position, m - 1):
        members[k] = members[k + 1]
    for k in range(max(position - 1, 0), m - 2):
        length = np.sqrt(r[k + 1, k] ** 2 + r[k + 1, k + 1] ** 2)
        cos, sin = r[k + 1, k] / length, r[k + 1, k + 1] / length
        for later in range(k + 1, m - 1):
            a, b = r[later, k], r[later, k + 1]
            r[later, k], r[later, k + 1] = cos * a + sin * b, cos * b - sin * a
        for j in range(d):
            a, b = q[k, j], q[k + 1, j]
            q[k, j], q[k + 1, j] = cos * a + sin * b, cos * b - sin * a
        for j in range(k + 1):
            r[k, j] = r[k + 1, j]


@inlined
def member_weights(r: Matrix, m: int, coordinates: Matrix, weights: Matrix) -> None:
    """The weights on the members, summing to 0, that give the vector with these coordinates in `q`."""
    total = 0.0
    for k in range(m - 2, -1, -1):
        value = coordinates[k]
        for later in range(k + 1, m - 1):
            value -= r[later, k] * weights[later + 1]
        weights[k + 1] = value * (1 / r[k, k])
        total += weights[k + 1]
    weights[0] = -total


@inlined
def project(rows: Matrix, count: int, width: int, vector: Matrix, out: Matrix) -> None:
    """out = rows @ vector, on the leading `count` rows and `width` columns."""
    for k in range(count):
        total = 0.0
        for j in range(width):
            total += rows[k, j] * vector[j]
        out[k] = total


@inlined
def combine(rows: Matrix, count: int, width: int, weights: Matrix, out: Matrix) -> None:
    """out += weights @ rows, on the leading `count` rows and `width` columns."""
    for k in range(count):
        weight = weights[k]
        for j in range(width):
            out[j] += weight * rows[k, j]
