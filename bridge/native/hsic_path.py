"""The non-negative lasso path, by least angle regression, from inner products asked for one column at a time."""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from bridge.base import Matrix

# The path ends when the penalty falls below this, as in pyHSICLasso.
END = 1e-9
# Kernels are stored in single precision, so products this close are equal.
ROUNDING = 2e-7
# The squared distance at which a kernel lies in the span of the active ones.
IN_SPAN = 1e-10


def selections(relevance: Matrix, products: Callable[[int], Matrix]) -> Iterator[tuple[Matrix, Matrix]]:
    """The answers for 1, 2, ... features, heaviest first; the last serves every larger number.

    The answer for k is the active set at the moment when it first grows past k. `products(j)` is column j of the
    Gram matrix, and is asked for only when the path goes on with j active.
    """
    slack = relevance.astype(float)  # each feature's product with the residual
    penalty = slack.max()
    weights = np.zeros(len(slack))
    waiting = np.ones(len(slack), dtype=bool)
    gram = cache(products)
    active: list[int] = []
    entering: int | None = int(slack.argmax())
    served = 0
    while penalty >= END:
        if entering is not None:
            if len(active) > served:
                served += 1
                yield _by_weight(active, weights)
            # Of features with the same kernel, the first stands for all.
            copies = waiting & _equal_to(gram(entering), entering) & _equal_to(relevance, entering)
            entering = int(copies.argmax())
            waiting[copies] = False
            if not _in_span(entering, active, gram):
                active.append(entering)
        columns = np.array([gram(j) for j in active])
        direction = np.linalg.solve(columns[:, active], np.ones(len(active)))
        fall = direction @ columns
        gaining = waiting & (1 - fall > ROUNDING)
        to_enter = np.divide(np.maximum(penalty - slack, 0), 1 - fall, out=np.full(len(slack), np.inf), where=gaining)
        to_leave = np.divide(-weights[active], direction, out=np.full(len(active), np.inf), where=direction < 0)
        step = min(to_enter.min(), to_leave.min(), penalty)
        weights[active] += step * direction
        slack -= step * fall
        penalty -= step
        if step == to_leave.min():
            leaving = active.pop(int(to_leave.argmin()))
            weights[leaving], waiting[leaving], entering = 0.0, True, None
        else:
            entering = int(to_enter.argmin())
    if len(active) > served:
        yield _by_weight(active, weights)
    # Where the path runs out, pyHSICLasso adds the nearest miss, with no weight.
    missed = np.flatnonzero(waiting & (slack < -ROUNDING))
    yield _by_weight([*active, int(missed[slack[missed].argmax()])] if len(missed) else active, weights)


def _equal_to(values: Matrix, j: int) -> Matrix:
    return np.abs(values - values[j]) <= ROUNDING * abs(values[j])


def _in_span(j: int, active: list[int], gram: Callable[[int], Matrix]) -> bool:
    if not active:
        return False
    shared = gram(j)[active]
    return bool(gram(j)[j] - shared @ np.linalg.solve([gram(k)[active] for k in active], shared) < IN_SPAN)


def _by_weight(features: list[int], weights: Matrix) -> tuple[Matrix, Matrix]:
    chosen = np.array(features, dtype=int)
    chosen = chosen[np.argsort(-weights[chosen], kind="stable")]
    return chosen, weights[chosen]
