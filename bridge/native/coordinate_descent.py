"""The elastic net at one lambda, by cyclic coordinate descent with strong rules (Friedman and others 2010, 2012).

Columns are visited in glmnet's order and under its stopping rules. Its default threshold leaves errors near 1e-3,
enough to move cross-validation's choice, so only the same iterates give the same model.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from bridge.base import Matrix

GRAM, GAUSSIAN, BINOMIAL, MULTINOMIAL = range(4)
CERTAIN = 1e-9  # Probabilities this near to 0 or 1 count as certain.
# No kernel here allocates, so reference counting, which would cost as much as a short pass, is off.
kernel = njit(nogil=True, cache=True, error_model="numpy", fastmath={"reassoc", "contract"}, _nrt=False)  # type: ignore[call-overload]


class Problem(NamedTuple):
    """`x` holds one column per row, and `y` one response per row. For GRAM they hold x'x and x'y instead.

    Gaussian problems come with the root of the weights folded into both, and y scaled to length 1.
    """

    family: int
    x: Matrix
    y: Matrix
    weights: Matrix
    penalty: Matrix
    alpha: float
    intercept: bool
    threshold: float
    most_passes: int


class State(NamedTuple):
    beta: Matrix
    intercept: Matrix
    probability: Matrix
    residual: Matrix
    variance: Matrix
    curvature: Matrix
    gradient: Matrix  # Absolute, and current only outside the strong set.
    strong: Matrix
    entered: Matrix
    candidates: Matrix  # Room to list the strong set.
    active: Matrix  # The columns that ever moved, in order of entry.
    tally: Matrix  # The number of active columns, and of passes.
    scratch: Matrix


@kernel
def admit(problem: Problem, state: State, bound: float) -> bool:
    """Add the columns whose gradient passes `bound` to the strong set, and say whether there were any."""
    grown = False
    for j in range(len(problem.x)):
        if not state.strong[j] and state.gradient[j] > bound * problem.penalty[j]:
            state.strong[j] = grown = True
    return grown


@kernel
def update_gradient(problem: Problem, state: State) -> None:
    x, residual, gradient, strong = problem.x, state.residual, state.gradient, state.strong
    for k in range(len(problem.y)):
        if problem.family >= BINOMIAL:
            _linearise(problem, state, k)
        for j in range(len(x)):
            if not strong[j]:
                total = 0.0
                for i in range(len(residual)):
                    total += x[j, i] * residual[i]
                gradient[j] = max(abs(total), gradient[j]) if k else abs(total)


@kernel
def _sweep(problem: Problem, state: State, k: int, columns: Matrix, l1: float, l2: float) -> float:
    """One pass over `columns` and the intercept. Returns the largest weighted squared move."""
    x, residual, variance, beta, curvature = problem.x, state.residual, state.variance, state.beta, state.curvature
    largest, move, moved = 0.0, 0.0, 0
    state.tally[1] += 1
    for j in columns:
        # The last move reaches the residuals in the loop that reads them, which saves a trip through memory.
        slope = 0.0
        if problem.family == GRAM:
            slope = residual[j]
        elif move:
            for i in range(len(residual)):
                updated = residual[i] - move * variance[i] * x[moved, i]
                residual[i] = updated
                slope += updated * x[j, i]
        else:
            for i in range(len(residual)):
                slope += residual[i] * x[j, i]
        pull = slope + curvature[j] * beta[k, j]
        excess = abs(pull) - l1 * problem.penalty[j]
        value = np.copysign(excess, pull) / (curvature[j] + l2 * problem.penalty[j]) if excess > 0 else 0.0
        move, moved = value - beta[k, j], j
        if move:
            beta[k, j] = value
            largest = max(largest, curvature[j] * move * move)
            if not state.entered[j]:
                state.entered[j], state.active[state.tally[0]] = True, j
                state.tally[0] += 1
            if problem.family == GRAM:
                for i in range(len(residual)):
                    residual[i] -= move * x[j, i]
    if move and problem.family != GRAM:
        for i in range(len(residual)):
            residual[i] -= move * variance[i] * x[moved, i]
    if problem.intercept:
        slope, total = 0.0, 0.0
        for i in range(len(residual)):
            slope += residual[i]
            total += variance[i]
        move = slope / total
        for i in range(len(residual)):
            residual[i] -= move * variance[i]
        state.intercept[k] += move
        largest = max(largest, total * move * move)
    return largest


@kernel
def _settle(problem: Problem, state: State, k: int, l1: float, l2: float, threshold: float) -> None:
    active = state.active[: state.tally[0]]
    while state.tally[1] <= problem.most_passes and _sweep(problem, state, k, active, l1, l2) >= threshold:
        pass


@kernel
def _least_squares(problem: Problem, state: State, k: int, l1: float, l2: float, threshold: float) -> None:
    x, variance, count = problem.x, state.variance, 0
    for j in range(len(x)):
        if state.strong[j]:
            state.candidates[count] = j
            count += 1
            if problem.family >= BINOMIAL:
                total = 0.0
                for i in range(len(variance)):
                    total += variance[i] * x[j, i] * x[j, i]
                state.curvature[j] = total
    strong = state.candidates[:count]
    while state.tally[1] <= problem.most_passes and _sweep(problem, state, k, strong, l1, l2) >= threshold:
        _settle(problem, state, k, l1, l2, threshold)


@kernel
def solve_gaussian(problem: Problem, state: State, l1: float, l2: float) -> None:
    first = np.int64(0)  # Not a literal, for which Numba would compile the callees again.
    _settle(problem, state, first, l1, l2, problem.threshold)
    while True:
        _least_squares(problem, state, first, l1, l2, problem.threshold)
        update_gradient(problem, state)
        if not admit(problem, state, l1):
            return


@kernel
def solve_logistic(problem: Problem, state: State, l1: float, l2: float, threshold: float) -> None:
    """Newton's method, one class at a time."""
    while state.tally[1] <= problem.most_passes:
        largest = 0.0
        for k in range(len(problem.y)):
            total = _linearise(problem, state, k)
            if total <= CERTAIN:
                continue
            intercept, beta = state.intercept[k], state.scratch
            for j in range(len(problem.x)):
                beta[j] = state.beta[k, j]
            _least_squares(problem, state, k, l1, l2, threshold)
            update_probabilities(problem, state)
            if problem.family == BINOMIAL:
                total = _linearise(problem, state, k)
            largest = max(largest, total * (state.intercept[k] - intercept) ** 2)
            for j in state.active[: state.tally[0]]:
                largest = max(largest, state.curvature[j] * (state.beta[k, j] - beta[j]) ** 2)
        if problem.family == MULTINOMIAL:
            _recentre(problem, state)
        if largest < threshold:
            update_gradient(problem, state)
            if not admit(problem, state, l1):
                return


@kernel
def _linearise(problem: Problem, state: State, k: int) -> float:
    total = 0.0
    for i in range(len(state.residual)):
        p = state.probability[k, i]
        p = 0.0 if p < CERTAIN else 1.0 if p > 1 - CERTAIN else p
        state.variance[i] = problem.weights[i] * p * (1 - p)
        state.residual[i] = problem.weights[i] * (problem.y[k, i] - p)
        total += state.variance[i]
    return total


@kernel
def update_probabilities(problem: Problem, state: State) -> None:
    x, odds = problem.x, state.probability
    responses, rows = odds.shape
    for k in range(responses):
        for i in range(rows):
            odds[k, i] = state.intercept[k]
        for j in state.active[: state.tally[0]]:
            beta = state.beta[k, j]
            if beta:
                for i in range(rows):
                    odds[k, i] += beta * x[j, i]
    for i in range(rows):
        total = 1.0 if problem.family == BINOMIAL else 0.0
        for k in range(responses):
            odds[k, i] = np.exp(min(max(odds[k, i], -250.0), 250.0))
            total += odds[k, i]
        for k in range(responses):
            odds[k, i] /= total


@kernel
def _recentre(problem: Problem, state: State) -> None:
    """Shifting all classes' coefficients alike changes no probability, so take the shift of least penalty."""
    classes, rising = len(problem.y), state.scratch
    for j in state.active[: state.tally[0]]:
        mean = 0.0
        for k in range(classes):
            mean += state.beta[k, j] / classes
            slot = k
            while slot and rising[slot - 1] > state.beta[k, j]:
                rising[slot] = rising[slot - 1]
                slot -= 1
            rising[slot] = state.beta[k, j]
        if not problem.penalty[j]:
            shift = mean
        elif problem.alpha == 1:
            shift = (rising[(classes - 1) // 2] + rising[classes // 2]) / 2
        else:
            # With k values below the shift, the penalty's slope is zero at mean + pull * (classes - 2k).
            pull = problem.alpha / (1 - problem.alpha) / classes
            shift = mean - pull * classes
            for k in range(classes):
                shift = max(shift, min(rising[k], mean + pull * (classes - 2 * k)))
        for k in range(classes):
            state.beta[k, j] -= shift
