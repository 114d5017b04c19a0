"""k-nearest neighbours with fixed rules for ties."""

from typing import Any

import numpy as np
from numba import njit

from bridge.base import Matrix, Probabilities, Training
from bridge.base.settings import check_count
from bridge.errors import InputError
from bridge.native.subsets import shared_start

# Test rows are handled this many at a time, side by side in the innermost loops.
LANES = 64


class NearestNeighbours(Probabilities):
    """A vote of the `k` nearest training rows by Euclidean distance.

    A tied distance goes to the earlier training row, and a tied vote to the first class in `classes_`.
    """

    def __init__(self, k: int = 4) -> None:
        self.k = k

    def _outcome(self, y: Any) -> Matrix:
        return super()._outcome(np.asarray(y))

    def _fit(self, data: Training) -> None:
        check_count(self, "k", 1)
        if self.k > len(data.x):
            raise InputError(f"k={self.k} neighbours need as many training rows; got {len(data.x)}. Lower k.")
        self._x, self._y = data.x.copy(), data.y

    def _predict_proba(self, x: Matrix) -> Matrix:
        votes = np.zeros((len(x), len(self.classes_)))
        for start in range(0, len(x), LANES):
            test = x[start : start + LANES]
            distances = np.zeros((len(self._x), len(test)))
            # Column by column, as a search adds them, so that both round alike.
            for trained, tested in zip(self._x.T, test.T, strict=True):
                distances += (trained[:, None] - tested) ** 2
            nearest = self._y[np.argsort(distances, axis=0, kind="stable")[: self.k]]
            votes[start : start + LANES] = (nearest[:, :, None] == np.arange(len(self.classes_))).sum(axis=0)
        return votes / self.k


@njit(nogil=True, cache=True)
def vote_by_subset(values: Matrix, train: Matrix, labels: Matrix, test: Matrix, k: int, subsets: Matrix) -> Matrix:
    """The class of each row in `test`, by subset; `values` has a row for each column.

    Lane q trains on the rows `train[:, q]`, whose classes are `labels[:, q]`, or -1 where they only pad the list.
    A subset's distances are those of its start plus one column's. Nothing is subtracted, so nothing drifts.
    """
    slots, lanes = train.shape
    predicted = np.empty((len(subsets), lanes), dtype=np.int32)
    distances = np.empty((subsets.shape[1] + 1, slots, lanes))
    distances[0] = np.where(labels < 0, np.inf, 0.0)
    own = np.empty(lanes)
    nearest, classes = np.full((k + 1, lanes), -np.inf), np.zeros((k + 1, lanes), dtype=np.int64)
    votes = np.zeros(labels.max() + 1, dtype=np.int64)
    for row in range(len(subsets)):
        depth = shared_start(subsets, row)
        while depth < subsets.shape[1] and subsets[row, depth] >= 0:
            column, before, after = values[subsets[row, depth]], distances[depth], distances[depth + 1]
            for q in range(lanes):
                own[q] = column[test[q]]
            for t in range(slots):
                for q in range(lanes):
                    after[t, q] = before[t, q] + (column[train[t, q]] - own[q]) ** 2
            depth += 1
        nearest[1:] = np.inf
        _keep_nearest(distances[depth], labels, nearest, classes)
        for q in range(lanes):
            predicted[row, q] = _winner(classes, q, votes)
    return predicted


@njit(nogil=True, cache=True, _nrt=False)  # type: ignore[call-overload]
def _keep_nearest(distances: Matrix, labels: Matrix, nearest: Matrix, classes: Matrix) -> None:
    """Insertion into rows 1 to k of `nearest`, without branches or reference counts. Row 0 holds -inf."""
    for t in range(len(distances)):
        new, label = distances[t], labels[t]
        for rank in range(len(nearest) - 1, 0, -1):
            here, above, class_here, class_above = nearest[rank], nearest[rank - 1], classes[rank], classes[rank - 1]
            for q in range(len(new)):
                distance, mine, theirs = new[q], here[q], above[q]
                candidate, kept, pushed = label[q], class_here[q], class_above[q]
                candidate = pushed if distance < theirs else candidate
                class_here[q] = candidate if distance < mine else kept
                here[q] = min(mine, max(distance, theirs))


@njit(nogil=True, cache=True, _nrt=False)  # type: ignore[call-overload]
def _winner(classes: Matrix, lane: int, votes: Matrix) -> int:
    best = 0
    for rank in range(1, len(classes)):
        label = classes[rank, lane]
        votes[label] += 1
        best = max(best, (votes[label] << 32) - label)  # more votes first, then the earlier class
    for rank in range(1, len(classes)):
        votes[classes[rank, lane]] = 0
    return -best & 0xFFFFFFFF
