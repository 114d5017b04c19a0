"""What WEKA's Logistic and SMO do to a table before they fit it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bridge.base import Columns, Matrix, Training


def binary_names(columns: Columns) -> list[str]:
    return [
        label
        for j, name in enumerate(columns.names)
        for label in (
            [f"{name}={level}" for level in columns.levels[j][_kept(columns, j)]] if j in columns.levels else [name]
        )
    ]


def row_weights(data: Training) -> Matrix:
    return np.ones(len(data.y)) if data.weights is None else data.weights


@dataclass(frozen=True)
class Binarised:
    """Fills gaps with the mean or mode, and turns categories into 0/1 columns: one for two levels, else one each."""

    fill: Matrix
    sources: Matrix
    marked: Matrix  # The level that each new column marks, or -1 where it is a number.

    @classmethod
    def learn(cls, columns: Columns, x: Matrix, weights: Matrix) -> Self:
        present = ~np.isnan(x)
        totals = weights @ present
        fill = weights @ np.where(present, x, 0) / np.where(totals > 0, totals, 1)
        # Rounding in the mean must not make a constant column vary.
        fill = np.clip(fill, np.nan_to_num(np.fmin.reduce(x)), np.nan_to_num(np.fmax.reduce(x)))
        for j in columns.levels:
            fill[j] = np.bincount(x[present[:, j], j].astype(int), weights[present[:, j]], 1).argmax()
        marked = [_kept(columns, j) if j in columns.levels else [-1] for j in range(columns.count)]
        sources = np.repeat(np.arange(columns.count), [len(levels) for levels in marked])
        return cls(fill, sources, np.concatenate(marked))

    def filled(self, x: Matrix) -> Matrix:
        return np.where(np.isnan(x), self.fill, x)

    def __call__(self, x: Matrix) -> Matrix:
        spread = self.filled(x)[:, self.sources]
        return np.where(self.marked < 0, spread, spread == self.marked)


def weighted_moments(x: Matrix, weights: Matrix) -> tuple[Matrix, Matrix]:
    """Means and 1/(n-1) standard deviations, where weights count rows. A constant column's deviation is given as 1."""
    mean = np.average(x, axis=0, weights=weights)
    deviation = np.sqrt(weights @ (x - mean) ** 2 / (weights.sum() - 1 if weights.sum() > 1 else np.inf))
    return mean, np.where((deviation > 0) & (np.ptp(x, axis=0) > 0), deviation, 1)


def _kept(columns: Columns, j: int) -> list[int]:
    count = len(columns.levels[j])
    return list(range(count)) if count > 2 else [count - 1]
