"""Following an elastic-net path from lambda to lambda, each solution starting the next, with glmnet's early stop."""

import math

import numpy as np

from bridge.base import Matrix
from bridge.native.coordinate_descent import (
    BINOMIAL,
    CERTAIN,
    GAUSSIAN,
    GRAM,
    Problem,
    State,
    admit,
    kernel,
    solve_gaussian,
    solve_logistic,
    update_gradient,
    update_probabilities,
)

_INFINITE_LAMBDA = 9.9e35
_BLOCK = 32  # Values per step of a vectorised loop.


def solve_path(problem: Problem, null: Matrix, lambdas: Matrix, step: float) -> tuple[Matrix, Matrix, bool]:
    """Intercepts, coefficients and whether all converged. A positive `step` fills `lambdas` and may stop early."""
    problem = problem._replace(x=_padded(problem.x), y=_padded(problem.y), weights=_padded(problem.weights))
    responses, columns, gram = len(problem.y), len(problem.x), problem.family == GRAM
    state = State(
        beta=np.zeros((responses, columns)),
        intercept=null.copy(),
        probability=_padded(problem.y),
        residual=_padded(problem.y[0]),
        variance=_padded(np.ones(len(problem.y[0]))),
        curvature=problem.x.diagonal().copy() if gram else np.einsum("ji,ji->j", problem.x, problem.x),
        gradient=np.zeros(columns),
        strong=np.full(columns, gram),
        entered=np.zeros(columns, dtype=bool),
        candidates=np.arange(columns),
        active=np.arange(columns),
        tally=np.zeros(2, dtype=np.int64),
        scratch=np.zeros(columns + responses),
    )
    intercepts, betas = np.zeros((len(lambdas), responses)), np.zeros((len(lambdas), responses, columns))
    solved = _follow(problem, state, lambdas, step, intercepts, betas)
    return intercepts[:solved], betas[:solved], state.tally[1] <= problem.most_passes


def _padded(values: Matrix) -> Matrix:
    """A copy whose rows start on a cache line and are filled up with zeros, so that loops have no slow remainder."""
    shape = *values.shape[:-1], -(-values.shape[-1] // _BLOCK) * _BLOCK
    memory = np.zeros(math.prod(shape) + 8)
    start = -memory.ctypes.data % 64 // 8
    padded = memory[start : start - 8].reshape(shape)
    padded[..., : values.shape[-1]] = values
    return padded


@kernel
def _follow(problem: Problem, state: State, lambdas: Matrix, step: float, intercepts: Matrix, betas: Matrix) -> int:
    if problem.family >= BINOMIAL:
        update_probabilities(problem, state)
    update_gradient(problem, state)
    previous, explained, null_loss = 0.0, 0.0, _loss(problem, state)
    for m in range(len(lambdas)):
        if step > 0:
            if m == 1:
                previous = _largest_lambda(problem, state)
            lambdas[m] = previous * step if m else _INFINITE_LAMBDA
        l1, l2 = lambdas[m] * problem.alpha, lambdas[m] * (1 - problem.alpha)
        admit(problem, state, problem.alpha * (2 * lambdas[m] - previous))
        if problem.family >= BINOMIAL:
            solve_logistic(problem, state, l1, l2, problem.threshold * null_loss)
        else:
            solve_gaussian(problem, state, l1, l2)
        if state.tally[1] > problem.most_passes:
            return m
        for k in range(len(problem.y)):
            intercepts[m, k] = state.intercept[k]
            for j in state.active[: state.tally[0]]:
                betas[m, k, j] = state.beta[k, j]
        previous, before, explained = lambdas[m], explained, 1 - _loss(problem, state) / null_loss
        least_gain = 1e-5 * (explained if problem.family < BINOMIAL else 1.0)
        if step > 0 and m >= 4 and (explained - before < least_gain or explained > 0.999):
            return m + 1
    return len(lambdas)


@kernel
def _largest_lambda(problem: Problem, state: State) -> float:
    largest = 0.0
    for j in range(len(problem.x)):
        if problem.penalty[j] > 0:
            gradient = abs(state.residual[j]) if problem.family == GRAM else state.gradient[j]
            largest = max(largest, gradient / problem.penalty[j])
    return largest / max(problem.alpha, 1e-3)


@kernel
def _loss(problem: Problem, state: State) -> float:
    """The residual sum of squares, or the mean negative log-likelihood."""
    total = 1.0 if problem.family == GRAM else 0.0
    for i in range(len(problem.x) if problem.family == GRAM else len(state.residual)):
        if problem.family == GRAM:
            total -= state.beta[0, i] * (problem.y[0, i] + state.residual[i])
        elif problem.family == GAUSSIAN:
            total += state.residual[i] ** 2
        else:
            fitted = 0.0
            for k in range(len(problem.y)):
                fitted += problem.y[k, i] * state.probability[k, i]
            if problem.family == BINOMIAL and not problem.y[0, i]:
                fitted = 1 - state.probability[0, i]
            total -= problem.weights[i] * np.log(max(fitted, CERTAIN))
    return total
