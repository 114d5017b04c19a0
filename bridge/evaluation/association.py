"""A regression of the outcome on each feature and the covariates, as R's lm and glm, for many features at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import orth
from scipy.special import expit, ndtr, stdtr

from bridge.base import Columns, Matrix
from bridge.errors import unknown

_CELLS_PER_BATCH = 2**16
# R's glm.control and lm's test for a dependent column.
_ITERATIONS, _CONVERGED, _DEPENDENT = 25, 1e-8, 1e-7


def positions_of(names: Sequence[Any], columns: Columns, strict: bool = False) -> Matrix:
    """Which columns are named. A coded column, "column=level", goes by the name of its source."""
    wanted = [str(name) for name in ([names] if isinstance(names, str) else names)]
    known, coded, labels = set(wanted), tuple(f"{name}=" for name in wanted), columns.names
    if strict and (absent := [name for name in wanted if name not in labels]):
        raise unknown("column", absent[0], labels)
    return np.array([label in known or ("=" in label and label.startswith(coded)) for label in labels])


def regress_each(x: Matrix, columns: Columns, y: Matrix, covariates: Matrix, logistic: bool) -> pd.DataFrame:
    """The coefficient and P of each design column of `x` whose source is not masked by `covariates`.

    The index is the source's position. A categorical feature's levels enter its regression together.
    """
    sources = columns.design_sources
    adjusting = covariates[sources]
    complete = ~np.isnan(x[:, adjusting]).any(axis=1)
    x, y = x[complete], y[complete].astype(float)
    several_levels = np.bincount(sources)[sources] > 1
    found = np.full((2, len(sources)), np.nan)
    single = np.flatnonzero(~adjusting & ~several_levels)
    basis, width = _basis(x[:, adjusting]), max(_CELLS_PER_BATCH // max(len(x), 1), 1)
    for start in range(0, len(single), width):
        batch = single[start : start + width]
        found[:, batch] = _Batch(x[:, batch].T, basis).fit(y, logistic)
    for j in np.flatnonzero(~adjusting & several_levels):
        others, rows = (adjusting | (sources == sources[j])) & (np.arange(len(sources)) != j), ~np.isnan(x[:, j])
        found[:, [j]] = _Batch(x[rows, j][None], _basis(x[:, others][rows])).fit(y[rows], logistic)
    table = pd.DataFrame({"feature": columns.design_names, "coefficient": found[0], "p": found[1]}, index=sources)
    return table[~adjusting]


def _basis(covariates: Matrix) -> Matrix:
    """Orthonormal columns that span the intercept and the covariates."""
    design = np.column_stack([np.ones(len(covariates)), covariates])
    lengths = np.linalg.norm(design, axis=0)
    return orth(design / np.where(lengths > 0, lengths, 1), rcond=_DEPENDENT**1.5)


class _Batch:
    """Features lie along the rows. A missing value is a weight of zero."""

    def __init__(self, features: Matrix, basis: Matrix) -> None:
        self.present, self.basis = ~np.isnan(features), basis
        x = np.where(self.present, features, 0)
        self.sizes, self.counts = (x**2).sum(axis=1), self.present.sum(axis=1)
        x = np.where(self.present, x, (x.sum(axis=1) / np.maximum(self.counts, 1))[:, None])
        # Taking the covariates out of a feature leaves its coefficient as it was, and the equations well scaled.
        self.x = x - x @ basis @ basis.T
        self.products = (basis[:, :, None] * basis[:, None, :]).reshape(len(basis), basis.shape[1] ** 2)

    def fit(self, y: Matrix, logistic: bool) -> Matrix:
        with np.errstate(divide="ignore", invalid="ignore"):
            slope, information, fitted = self._solve(self.x, self.present * 1.0, y)
            freedom = self.counts - self._ranks() - 1
            usable = (information > _DEPENDENT**2 * self.sizes) & (freedom > 0)
            if logistic:
                slope, information = self._logistic(y, np.flatnonzero(usable))
                p = 2 * ndtr(-np.abs(slope) * np.sqrt(information))
            else:
                variance = (self.present * (y - fitted) ** 2).sum(axis=1) / freedom
                p = 2 * stdtr(freedom, -np.abs(slope) * np.sqrt(information / variance))
        return np.where(usable, [slope, p], np.nan)

    def _gram(self, weights: Matrix) -> Matrix:
        size = self.basis.shape[1]
        return (weights @ self.products).reshape(len(weights), size, size)

    def _ranks(self) -> Matrix:
        """The rows that a feature lacks may hold all of a covariate's variation."""
        ranks, gaps = np.full(len(self.x), self.basis.shape[1]), self.counts < len(self.basis)
        if gaps.any():
            ranks[gaps] = np.linalg.matrix_rank(self._gram(self.present[gaps] * 1.0), tol=1e-12, hermitian=True)
        return ranks

    def _solve(self, x: Matrix, weights: Matrix, z: Matrix) -> tuple[Matrix, Matrix, Matrix]:
        """Weighted least squares: the feature's slope, the inverse of its unscaled variance, and the fitted values."""
        gram = self._gram(weights) + 1e-15 * np.eye(self.basis.shape[1])
        explained = np.linalg.solve(gram, np.stack([(weights * x) @ self.basis, (weights * z) @ self.basis], axis=2))
        own, baseline = x - explained[:, :, 0] @ self.basis.T, explained[:, :, 1] @ self.basis.T
        weighted = weights * own
        information = np.einsum("ij,ij->i", weighted, own)
        slope = np.einsum("ij,ij->i", weighted, z - baseline) / information
        return slope, information, baseline + slope[:, None] * own

    def _logistic(self, y: Matrix, active: Matrix) -> tuple[Matrix, Matrix]:
        """Reweighted least squares from R's start. Each feature stops where R would, so their errors agree."""
        slope, information = np.full((2, len(self.x)), np.nan)
        signs = 2 * y - 1
        eta = np.tile(signs * np.log(3), (len(active), 1))
        deviance = self.counts[active] * 2 * np.log(4 / 3)
        for _ in range(_ITERATIONS):
            if not len(active):
                break
            present, mu = self.present[active], expit(np.clip(eta, -30, 30))
            variance = mu * (1 - mu)
            step = self._solve(self.x[active], present * variance, eta + (y - mu) / variance)
            slope[active], information[active], eta = step
            before, deviance = deviance, 2 * (present * np.logaddexp(0, -signs * eta)).sum(axis=1)
            moving = np.abs(deviance - before) / (deviance + 0.1) >= _CONVERGED
            active, eta, deviance = active[moving], eta[moving], deviance[moving]
        return slope, information
