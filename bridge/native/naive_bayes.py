"""The twin of klaR's NaiveBayes."""

from typing import Any

import numpy as np
from scipy.special import softmax

from bridge.base import Matrix, Probabilities, Training
from bridge.errors import InputError, listing
from bridge.native.standardise import moments

_UNDERFLOW = np.log(np.finfo(float).smallest_subnormal) - np.log(2)
_FARTHEST = 38.5681  # R's dnorm is 0 beyond this many standard deviations.


class NaiveBayes(Probabilities):
    """Normal densities with n-1 variances, and counts plus `fL` for categories. `threshold` replaces a density of 0."""

    takes_categories = True

    def __init__(self, prior: Any = None, fL: float = 0, threshold: float = 0.001) -> None:
        self.prior = prior
        self.fL = fL
        self.threshold = threshold

    def _fit(self, data: Training) -> None:
        members = [data.x[data.y == level] for level in range(len(self.classes_))]
        self._prior = np.bincount(data.y) / len(data.y) if self.prior is None else np.asarray(self.prior, dtype=float)
        if self._prior.shape != self.classes_.shape:
            raise InputError(f"prior needs one value for each of the {len(self.classes_)} classes; got {self.prior!r}.")
        self._numeric = np.delete(np.arange(self.n_features_in_), list(self.columns_.levels))
        self._means, self._deviations = np.stack([moments(rows[:, self._numeric]) for rows in members], axis=1)
        if len(flat := self._numeric[(self._deviations == 0).any(axis=0)]):
            names = listing(np.array(self.columns_.names)[flat])
            raise InputError(
                f"NaiveBayes needs each numeric column to vary within each class, and these do not: {names}. "
                "Leave them out, or make them categorical."
            )
        self._shares = {}
        for j, levels in self.columns_.levels.items():
            counts = np.array([np.bincount(rows[:, j].astype(int), minlength=len(levels)) for rows in members])
            shares = (counts + self.fL) / (counts + self.fL).sum(axis=1, keepdims=True)
            self._shares[j] = np.where(shares == 0, self.threshold, shares)

    def _predict_proba(self, x: Matrix) -> Matrix:
        with np.errstate(divide="ignore"):
            scores, floor = np.tile(np.log(self._prior), (len(x), 1)), np.log(self.threshold)
            for j, shares in self._shares.items():
                scores += np.log(shares).T[x[:, j].astype(int)]
        numbers = x[:, self._numeric]
        for level, (mean, deviation) in enumerate(zip(self._means, self._deviations, strict=True)):
            distance = np.abs(numbers - mean) / deviation
            density = -(distance**2) / 2 - np.log(deviation * np.sqrt(2 * np.pi))
            scores[:, level] += np.where((distance > _FARTHEST) | (density < _UNDERFLOW), floor, density).sum(axis=1)
        return softmax(scores, axis=1)
