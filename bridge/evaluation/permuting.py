"""Data under the null hypothesis: subjects exchange outcomes."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bridge.evaluation.fingerprint import chain
from bridge.evaluation.folds import Fold
from bridge.evaluation.rows import Rows


def permuted(rows: Rows, folds: list[Fold], seed: int, number: int) -> tuple[Rows, list[Fold]]:
    """A row takes another's place in the folds along with its outcome, so the folds stay stratified."""
    source = _sources(rows, np.random.default_rng([seed, number]))
    y = rows.y.take(source).set_axis(rows.y.index)
    takers = pd.Series(source).groupby(source).indices

    def moved(positions: np.ndarray) -> np.ndarray:
        return np.concatenate([takers[row] for row in positions.tolist() if row in takers] or [positions[:0]])

    null_folds = [replace(fold, train=moved(fold.train), test=moved(fold.test)) for fold in folds]
    return replace(rows, y=y, key=chain(rows.key, f"permutation {seed} {number}")), null_folds


def _sources(rows: Rows, generator: np.random.Generator) -> np.ndarray:
    """For each row, the row whose outcome it takes."""
    if rows.groups is None:
        return generator.permutation(len(rows.y))
    subject = pd.factorize(rows.groups)[0]
    first = np.unique(subject, return_index=True)[1]
    if (rows.truth == rows.truth[first][subject]).all():
        return generator.permutation(first)[subject]
    # The outcome varies within subjects: those with equally many rows trade outcomes, each in a new order.
    source = np.empty_like(subject)
    members, sizes = np.argsort(subject, kind="stable"), np.bincount(subject)
    for size in np.unique(sizes):
        alike = members[sizes[subject[members]] == size].reshape(-1, size)
        source[alike] = generator.permuted(generator.permutation(alike), axis=1)
    return source
