"""The twin of caret's findCorrelation."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.utils import Tags

from bridge.base import Matrix, Selector, Training
from bridge.errors import InputError, unknown

_DIGITS = 12  # Mean correlations that differ only by rounding, as those of duplicate columns do, are tied.
_MOST_COLUMNS = 15_000  # Their correlations take 1.8 GB.
_METHODS = ("pearson", "spearman", "kendall")


class FindCorrelation(Selector):
    """Drops one of each pair of columns that correlate above `cutoff`. Constant and categorical columns stay.

    `exact` re-ranks after each drop; as in caret, it is on by default below 100 columns.
    """

    def __init__(self, cutoff: float = 0.9, exact: bool | None = None, method: str = "pearson") -> None:
        self.cutoff = cutoff
        self.exact = exact
        self.method = method

    def fit(self, X: Any, y: Any = None) -> Self:
        self._fit(self._training(X, np.zeros(len(X) if hasattr(X, "__len__") else np.asarray(X).shape[:1])))
        return self

    def _outcome(self, y: Any) -> Matrix:
        return y

    def _fit(self, data: Training) -> None:
        if not 0 <= self.cutoff <= 1:
            raise InputError(f"cutoff is a correlation from 0 to 1; got {self.cutoff!r}.")
        if self.method not in _METHODS:
            raise unknown("correlation method", self.method, _METHODS)
        if self.n_features_in_ > _MOST_COLUMNS:
            raise InputError(
                f"FindCorrelation takes at most {_MOST_COLUMNS:,} columns; got {self.n_features_in_:,}. "
                "Filter them first."
            )
        varying = (data.x != data.x[0]).any(axis=0)
        varying[list(self.columns_.levels)] = False
        compared = np.flatnonzero(varying)
        self.dropped_ = compared[:0]
        if len(compared) > 1:
            exact = len(compared) < 100 if self.exact is None else self.exact
            search = _one_at_a_time if exact else _all_at_once
            self.dropped_ = compared[search(self._strengths(data.x[:, compared]), self.cutoff)]
        self.selected_ = np.delete(np.arange(self.n_features_in_), self.dropped_)

    def _strengths(self, x: Matrix) -> Matrix:
        if self.method == "kendall":
            return pd.DataFrame(x).corr("kendall").abs().to_numpy(copy=True)
        z = rankdata(x, axis=0) if self.method == "spearman" else x
        z = z - z.mean(axis=0)
        z /= np.linalg.norm(z, axis=0)
        strengths = z.T @ z
        return np.minimum(np.abs(strengths, out=strengths), 1, out=strengths)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = False
        return tags


def _all_at_once(strengths: Matrix, cutoff: float) -> Matrix:
    """Of each pair, the one with the larger mean correlation, or the earlier."""
    mean = strengths.mean(axis=0).round(_DIGITS)
    first, second = np.divmod(np.flatnonzero(strengths > cutoff), len(strengths))
    return np.unique(np.where(mean[second] > mean[first], second, first)[first < second])


def _one_at_a_time(strengths: Matrix, cutoff: float) -> Matrix:
    np.fill_diagonal(strengths, 0)
    order = np.argsort(-strengths.mean(axis=0).round(_DIGITS), kind="stable")
    strengths = strengths[np.ix_(order, order)]
    sums, kept = strengths.sum(axis=0), np.ones(len(order), dtype=bool)
    for i, j in np.argwhere(np.triu(strengths > cutoff)).tolist():
        if kept[i] and kept[j]:
            # caret sets i's mean against that of every remaining row but j, and not against j's as it documents.
            others = kept.sum() - 1
            lead = sums[i] / others - (sums[kept].sum() - sums[j]) / others**2
            loser = i if round(lead, _DIGITS) > 0 else j
            kept[loser] = False
            sums -= strengths[loser]
    return np.sort(order[~kept])
