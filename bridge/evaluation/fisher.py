"""Fisher's exact test for a table of any shape. SciPy's is exact for 2 x 2 only, and random beyond."""

from collections import defaultdict
from typing import Any

import numpy as np
from scipy.special import gammaln

from bridge.base import Matrix
from bridge.errors import InputError

MOST_STEPS = 20_000_000
_STEPS_PER_BRANCH = 200  # a turn of the Python loop costs about as much as this many array elements
_TIE = 1e-7  # tables whose probabilities differ by less are equally likely, as in R


class TooLarge(InputError):
    """The exact test would take too long."""


def fisher(table: Any) -> float:
    """The two-sided P value: the probability of all tables with these margins that are no likelier than this one."""
    counts = np.asarray(table, dtype=float)
    if counts.ndim != 2 or not (np.isfinite(counts) & (counts >= 0) & (counts == counts.round())).all():
        raise InputError(f"Fisher's test needs a table of whole counts, with none negative; got {table}.")
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)].astype(int)
    if min(counts.shape) < 2:
        return 1.0
    return _Enumeration(counts if counts.shape[0] >= counts.shape[1] else counts.T).p_value()


class _Enumeration:
    """Fills the rows in turn. Partial tables that leave the same column totals share their completions.

    A table's weight is the product of its rows' multinomial coefficients, and is kept as a logarithm.
    """

    def __init__(self, counts: Matrix) -> None:
        self.counts, self.steps = counts, 0

    def p_value(self) -> float:
        totals, sizes = self.counts.sum(axis=0), np.sort(self.counts.sum(axis=1))
        limit, everything = _log_weight(self.counts).sum() + _TIE, _log_weight(totals)
        partial = {tuple(np.sort(totals)): (np.zeros(1), np.zeros(1))}
        for size in sizes[:-2]:
            partial = self._add_row(partial, size)
        p = 0.0
        for left, (weights, masses) in partial.items():
            rows = self._rows(left, sizes[-2])
            endings = np.sort(_log_weight(rows) + _log_weight(left - rows))
            cumulative = np.append(-np.inf, np.logaddexp.accumulate(endings))
            p += np.exp(masses + cumulative[endings.searchsorted(limit - weights, "right")] - everything).sum()
        return min(float(p), 1.0)

    def _add_row(self, partial: dict[tuple, tuple[Matrix, Matrix]], size: int) -> dict[tuple, tuple[Matrix, Matrix]]:
        """Each entry holds the distinct weights so far, and the total weight of the partial tables with each."""
        branches = defaultdict(list)
        for left, (weights, masses) in partial.items():
            rows = self._rows(left, size)
            self._spend(len(rows) * (len(weights) + _STEPS_PER_BRANCH))
            for rest, weight in zip(np.sort(left - rows).tolist(), _log_weight(rows), strict=True):
                branches[tuple(rest)].append((weights + weight, masses + weight))
        return {left: _merged(*map(np.concatenate, zip(*parts, strict=True))) for left, parts in branches.items()}

    def _rows(self, left: tuple, size: int) -> Matrix:
        """Every way to take `size` subjects from columns that have `left`."""
        rows = np.zeros((1, 0), dtype=int)
        for j, available in enumerate(left):
            needed = size - rows.sum(axis=1)
            fewest = np.maximum(needed - sum(left[j + 1 :]), 0)
            choices = np.minimum(needed, available) - fewest + 1
            self._spend(choices.sum() + _STEPS_PER_BRANCH)
            taken = np.arange(choices.sum()) - np.repeat(choices.cumsum() - choices - fewest, choices)
            rows = np.column_stack([np.repeat(rows, choices, axis=0), taken])
        return rows

    def _spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MOST_STEPS:
            rows, columns = self.counts.shape
            raise TooLarge(
                f"Fisher's exact test is limited to {MOST_STEPS:,} steps, and this {rows} x {columns} table of "
                f"{self.counts.sum():,} needs more. Merge rare categories, or use the chi-square test."
            )


def _log_weight(rows: Matrix) -> Matrix:
    return gammaln(rows.sum(axis=-1) + 1) - gammaln(rows + 1).sum(axis=-1)


def _merged(weights: Matrix, masses: Matrix) -> tuple[Matrix, Matrix]:
    order = np.argsort(weights, kind="stable")
    starts = np.flatnonzero(np.diff(weights[order], prepend=-1) > 1e-10)
    return weights[order][starts], np.logaddexp.reduceat(masses[order], starts)
