"""An exact linear SVM, by an active-set method on the dual.

Each row has a multiplier `alpha` between 0 and C, and w is the sum of `alpha * y * x`. Rows outside the basis sit at a
bound. The solver puts the basis on the margin, lets in the row that most breaks its condition, and repeats.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from bridge.base import Matrix
from bridge.native.subsets import shared_start
from bridge.native.svm_basis import (
    PART,
    Basis,
    combine,
    inlined,
    member_weights,
    new_basis,
    project,
    remove,
    try_to_add,
)

TOLERANCE = 1e-11


class State(NamedTuple):
    x: Matrix  # a row for each column
    y: Matrix  # +1 or -1
    C: float
    alpha: Matrix
    capped: Matrix  # y * C for rows outside the basis whose multiplier is C, else 0
    pull: Matrix  # their part of w
    w: Matrix
    values: Matrix  # x @ w
    coordinates: Matrix
    change: Matrix  # the direction in which the members' alpha * y moves


@njit(nogil=True, cache=True)
def solve_by_subset(
    values: Matrix, train: Matrix, y: Matrix, C: float, subsets: Matrix, test: Matrix
) -> tuple[Matrix, float]:
    """Decision values by subset and test row, and the largest margin error. `values` has a row for each column.

    Each subset starts from the solution without its last column, so its answer does not depend on the batch.
    """
    width = subsets.shape[1]
    state, basis = _new_state(np.empty((width, len(train))), y, C), new_basis(len(train), width)
    x, tested = state.x, np.empty((width, len(test)))
    alphas = np.zeros((width + 1, len(train)))
    decisions, worst = np.empty((len(subsets), len(test))), 0.0
    for row in range(len(subsets)):
        depth = shared_start(subsets, row)
        while depth < width and subsets[row, depth] >= 0:
            column = subsets[row, depth]
            origin = values[column, train[0]]
            for i in range(len(test)):
                tested[depth, i] = values[column, test[i]] - origin
            for i in range(len(train)):
                x[depth, i] = values[column, train[i]] - origin
                state.alpha[i] = alphas[depth, i]
            depth += 1
            intercept, error = _solve(state, basis, depth)
            for i in range(len(train)):
                alphas[depth, i] = state.alpha[i]
        worst = max(worst, error)
        decisions[row] = intercept
        combine(tested, depth, len(test), state.w, decisions[row])
    return decisions, worst


@njit(nogil=True, cache=True)
def solve(x: Matrix, y: Matrix, C: float) -> tuple[Matrix, float, float]:
    """w, the intercept and the largest margin error. `x` has a row for each column."""
    state = _new_state(x, y, C)
    intercept, error = _solve(state, new_basis(len(y), len(x)), len(x))
    return state.w, intercept, error


@njit(cache=True)
def _new_state(x: Matrix, y: Matrix, C: float) -> State:
    d, n = x.shape
    return State(x, y, C, np.zeros(n), np.zeros(n), np.zeros(d), np.zeros(d), np.zeros(n), np.zeros(n), np.zeros(n))


@njit(**PART)
def _solve(state: State, basis: Basis, d: int) -> tuple[float, float]:
    """Solve on the first `d` columns, starting from the feasible multipliers in `state.alpha`."""
    n, m = len(state.y), _resume(state, basis, d)
    tolerance, best, steps = TOLERANCE, 0.0, 0
    while True:
        _aim(state, basis, m, d)
        step, blocker = _room(state, basis, m, 1.0)
        _move(state, basis, m, step)
        if blocker >= 0 and m > 1:  # the balance of the classes holds a lone member still
            m = _release(state, basis, m, d, blocker)
            continue
        row, violation, noise = _worst_row(state, basis, m, d)
        if violation <= tolerance + 4 * noise:
            return _intercept(state), max(violation, noise)
        steps += 1
        if steps % (2 * n + 50) == 0:
            objective = _objective(state, d)
            if objective > best * (1 + 1e-13):
                best = objective
            else:  # rounding has it going in circles
                tolerance *= 10
        m = _admit(state, basis, m, d, row)


@inlined
def _objective(state: State, d: int) -> float:
    total = 0.0
    for alpha in state.alpha:
        total += alpha
    for j in range(d):
        total -= state.w[j] ** 2 / 2
    return total


@inlined
def _resume(state: State, basis: Basis, d: int) -> int:
    """Rebuild the basis from the multipliers between the bounds; returns its size."""
    m: Any = np.int64(0)  # for a literal 0, Numba would compile everything below twice
    between = False
    for i in range(len(state.y)):
        state.capped[i] = state.y[i] * state.C if state.alpha[i] >= state.C else 0.0
        between |= 0 < state.alpha[i] < state.C
    project(state.x, d, len(state.y), state.capped, state.pull)
    for i in range(len(state.y)):
        if 0 < state.alpha[i] < state.C or not (between or i):  # the basis is never empty
            m = _admit(state, basis, m, d, i)
    return m


@inlined
def _aim(state: State, basis: Basis, m: int, d: int) -> None:
    """The best w with every member on the margin, and the change of multipliers that leads there."""
    members, q, r, along = basis
    x, y, w, coordinates = state.x, state.y, state.w, state.coordinates
    balance = 0.0
    for i in range(len(y)):
        balance += state.capped[i]
    for k in range(m - 1):
        value = y[members[k + 1]] - y[members[0]]
        for earlier in range(k):
            value -= r[k, earlier] * coordinates[earlier]
        coordinates[k] = value * (1 / r[k, k])
    pulled = np.bool_(False)
    for j in range(d):
        w[j] = state.pull[j] - balance * x[j, members[0]]
        pulled |= w[j] != 0
    _gap(q, m - 1, d, w, coordinates, along, pulled)
    member_weights(r, m, along, state.change)
    if m - 1 == d:  # the members alone fix w
        for j in range(d):
            w[j] = 0.0
        combine(q, d, d, coordinates, w)
    else:
        combine(q, m - 1, d, along, w)
        if pulled:  # the pull can dwarf w, so correct what cancelling it has left
            _gap(q, m - 1, d, w, coordinates, along, pulled)
            combine(q, m - 1, d, along, w)
    state.change[0] -= balance
    for k in range(m):
        state.change[k] -= y[members[k]] * state.alpha[members[k]]


@inlined
def _gap(q: Matrix, count: int, d: int, w: Matrix, wanted: Matrix, out: Matrix, nonzero: bool) -> None:
    """How far the coordinates of `w` fall short of those wanted."""
    project(q, count, d if nonzero else 0, w, out)
    for k in range(count):
        out[k] = wanted[k] - out[k]


@inlined
def _room(state: State, basis: Basis, m: int, limit: float) -> tuple[float, int]:
    """How far the members can go along `change`, and which one meets a bound first, or -1."""
    step, blocker = limit, -1
    for k in range(m):
        row = basis.members[k]
        rate = state.y[row] * state.change[k]
        room = state.C - state.alpha[row] if rate > 0 else state.alpha[row]
        if room < step * abs(rate):
            step, blocker = room / abs(rate), k
    return step, blocker


@inlined
def _move(state: State, basis: Basis, m: int, step: float) -> None:
    for k in range(m):
        row = basis.members[k]
        state.alpha[row] = min(max(state.alpha[row] + step * state.y[row] * state.change[k], 0.0), state.C)


@inlined
def _release(state: State, basis: Basis, m: int, d: int, position: int) -> int:
    row = basis.members[position]
    _bind(state, d, row, state.y[row] * state.change[position] > 0)
    remove(basis, m, d, position)
    return m - 1


@inlined
def _bind(state: State, d: int, row: int, at_cap: bool) -> None:
    state.alpha[row] = state.C if at_cap else 0.0
    _set_capped(state, d, row, state.y[row] * state.alpha[row])


@inlined
def _set_capped(state: State, d: int, row: int, value: float) -> None:
    if state.capped[row] != value:
        state.capped[row] = value
        project(state.x, d, len(state.y), state.capped, state.pull)


@njit(**PART)
def _admit(state: State, basis: Basis, m: int, d: int, row: int) -> int:
    """Bring a row into the basis. If the members span it, trade multipliers, which leaves w alone, until one leaves."""
    rising = state.alpha[row] < state.C
    sign = state.y[row] if rising else -state.y[row]
    _set_capped(state, d, row, 0.0)
    while m and not try_to_add(basis, m, state.x, d, row):
        member_weights(basis.r, m, basis.r[m - 1], state.change)
        state.change[0] += 1
        for k in range(m):
            state.change[k] *= -sign
        step, blocker = _room(state, basis, m, state.C - state.alpha[row] if rising else state.alpha[row])
        _move(state, basis, m, step)
        if blocker < 0:
            _bind(state, d, row, rising)
            return m
        state.alpha[row] += step if rising else -step
        m = _release(state, basis, m, d, blocker)
    basis.members[m] = row
    return m + 1


@inlined
def _worst_row(state: State, basis: Basis, m: int, d: int) -> tuple[int, float, float]:
    """The row that most breaks its condition, by how much, and how far rounding has the members off the margin."""
    y, values = state.y, state.values
    for i in range(len(y)):
        values[i] = 0.0
    combine(state.x, d, len(y), state.w, values)
    intercept = y[basis.members[0]] - values[basis.members[0]]
    noise = 0.0
    for k in range(m):
        noise = max(noise, abs(values[basis.members[k]] + intercept - y[basis.members[k]]))
    row, worst = 0, 0.0
    for i in range(len(y)):
        shortfall = 1 - y[i] * (values[i] + intercept)
        violation = -shortfall if state.capped[i] else shortfall
        if violation > worst:
            row, worst = i, violation
    return row, worst, noise


@inlined
def _intercept(state: State) -> float:
    """The middle of the interval that the rows allow, as in LIBSVM. A multiplier between the bounds closes it."""
    largest = 0.0
    for alpha in state.alpha:
        largest = max(largest, alpha)
    low, high = -np.inf, np.inf
    for i in range(len(state.y)):
        on_margin = state.y[i] - state.values[i]
        can_rise, can_fall = state.alpha[i] < state.C * (1 - 1e-10), state.alpha[i] > largest * 1e-10
        if can_rise if state.y[i] > 0 else can_fall:
            low = max(low, on_margin)
        if can_fall if state.y[i] > 0 else can_rise:
            high = min(high, on_margin)
    return (low + high) / 2
