"""From one margin for each pair of classes, positive where the later class wins, to one value for each class."""

import numpy as np

from bridge.base import Matrix


def class_votes(margins: Matrix, classes: int) -> Matrix:
    earlier, later = _members(classes)
    return (margins > 0) @ later + (margins <= 0) @ earlier


def class_margins(margins: Matrix, classes: int) -> Matrix:
    """Decision values as SVC gives them: the one margin, or votes plus summed margins squashed to under a third."""
    if classes == 2:
        return margins[:, 0]
    earlier, later = _members(classes)
    sums = margins @ (later - earlier)
    return class_votes(margins, classes) + sums / (3 * (np.abs(sums) + 1))


def coupled(wins: Matrix, sizes: Matrix, classes: int, settled: float) -> Matrix:
    """Hastie and Tibshirani's class probabilities, from the later class's probability and the rows in each pair."""
    earlier, later = _members(classes)

    def totals(chances: Matrix) -> Matrix:
        return (sizes * chances) @ later + (sizes * (1 - chances)) @ earlier

    observed, shares = totals(wins), np.full((len(wins), classes), 1 / classes)
    moving = np.arange(len(wins))
    while len(moving):
        before = shares[moving]
        with np.errstate(invalid="ignore", divide="ignore"):
            expected = totals(before @ later.T / (before @ (earlier + later).T))
            after = np.nan_to_num(before * observed[moving] / expected, posinf=0)
        shares[moving] = after / after.sum(axis=1, keepdims=True)
        moving = moving[(np.abs(after - before) > settled).any(axis=1)]
    return shares


def _members(classes: int) -> Matrix:
    return np.eye(classes)[np.array(np.triu_indices(classes, 1))]
