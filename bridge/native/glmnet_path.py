"""glmnet's regularisation path: its scaling, its sequence of lambdas, and interpolation between them."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from bridge.base import Matrix
from bridge.errors import InputError
from bridge.native.coordinate_descent import BINOMIAL, GAUSSIAN, GRAM, MULTINOMIAL, Problem
from bridge.native.warm_path import solve_path

_GRAM_COLUMNS = 500  # Below this width, glmnet's Gaussian solver works on x'x and screens nothing.


@dataclass(frozen=True)
class Path:
    """Falling lambdas, with intercepts (lambda, response) and coefficients (lambda, response, column)."""

    lambdas: Matrix
    intercepts: Matrix
    coefficients: Matrix

    def at(self, lambdas: Matrix) -> Self:
        intercepts, coefficients = self._between(self.intercepts, lambdas), self._between(self.coefficients, lambdas)
        return type(self)(lambdas, intercepts, coefficients)

    def link(self, x: Matrix, lambdas: Matrix) -> Matrix:
        """Linear predictors, as (lambda, response, row)."""
        products = self.coefficients.reshape(-1, x.shape[1]) @ x.T
        return self._between(products.reshape(*self.intercepts.shape, -1) + self.intercepts[:, :, None], lambdas)

    def _between(self, values: Matrix, lambdas: Matrix) -> Matrix:
        """Linear in lambda, and constant beyond the path's ends."""
        place = np.interp(-lambdas, -self.lambdas, np.arange(len(self.lambdas)))
        below, above = np.floor(place).astype(int), np.ceil(place).astype(int)
        share = (place - below).reshape(-1, *[1] * (values.ndim - 1))
        return values[below] * (1 - share) + values[above] * share


@dataclass(frozen=True)
class PathSolver:
    """The arguments of R's `glmnet`. `classes` is 0 for regression."""

    classes: int
    alpha: float
    lambdas: tuple[float, ...] | None
    nlambda: int
    lambda_min_ratio: float | None
    standardize: bool
    intercept: bool
    penalty_factor: tuple[float, ...] | None
    thresh: float
    maxit: int

    def solve(self, x: Matrix, y: Matrix, weights: Matrix) -> Path:
        weights = weights / weights.sum()
        penalty = self._penalty(x.shape[1])
        used = np.flatnonzero((x != x[0]).any(axis=0) & np.isfinite(penalty))
        if not len(used):
            raise InputError(f"glmnet needs a column that varies; all are constant in these {len(x)} sample(s).")
        z, centre, scale = self._standardised(x.T[used], weights)
        if self.classes:
            family, response, null = self._classes(y, weights)
            offset, unit = 0.0, 1.0
        else:
            offset = weights @ y if self.intercept else 0.0
            family, z, response, unit = _gaussian(z, y - offset, weights, x.shape[1] < _GRAM_COLUMNS)
            null = np.zeros(1)
        free_intercept = bool(self.intercept and self.classes)
        settings = float(self.alpha), free_intercept, float(self.thresh), int(self.maxit)
        lambdas, step = self._sequence(x.shape, unit)
        problem = Problem(family, z, response, weights, penalty[used], *settings)
        intercepts, betas, converged = solve_path(problem, null, lambdas, step)
        if not converged:
            self._report_unfinished(len(betas))
        lambdas = lambdas[: len(betas)] * unit
        if step and len(lambdas) > 2:
            lambdas[0] = lambdas[1] / step
        betas *= unit / scale
        intercepts = intercepts + offset - betas @ centre
        if family == MULTINOMIAL:
            intercepts -= intercepts.mean(axis=1, keepdims=True)
        if len(used) == x.shape[1]:
            return Path(lambdas, intercepts, betas)
        coefficients = np.zeros((*intercepts.shape, x.shape[1]))
        coefficients[:, :, used] = betas
        return Path(lambdas, intercepts, coefficients)

    def _penalty(self, columns: int) -> Matrix:
        """Factors that sum to the number of columns. An infinite one excludes its column, and counts as 1."""
        if self.penalty_factor is None:
            return np.ones(columns)
        factors = np.maximum(self.penalty_factor, 0.0)
        if len(factors) != columns or not factors.any():
            raise InputError(f"penalty_factor needs {columns} values, one per column, not all 0; got {len(factors)}.")
        return factors * columns / np.where(np.isinf(factors), 1, factors).sum()

    def _standardised(self, columns: Matrix, weights: Matrix) -> tuple[Matrix, Matrix, Matrix]:
        z = np.ascontiguousarray(columns)
        centre = z @ weights
        z -= centre[:, None]
        scale = np.sqrt(np.square(z) @ weights) if self.standardize else np.ones(len(z))
        scale[scale == 0] = 1  # A column may vary only in rows without weight.
        if not self.intercept:
            z += centre[:, None]
        z *= (1 / scale)[:, None]
        return z, centre * bool(self.intercept), scale

    def _classes(self, y: Matrix, weights: Matrix) -> tuple[int, Matrix, Matrix]:
        """The family, the indicator responses and the intercepts of the model without columns."""
        indicators = (y == np.arange(self.classes)[:, None]).astype(float)
        shares = indicators @ weights
        if (fewest := int(indicators.sum(axis=1).min())) < 2 or not shares.all():
            raise InputError(
                f"glmnet needs two weighted rows of each class in every fit, inner folds included; one class has "
                f"{fewest}. Merge or drop that class, or give lam as a number."
            )
        null = np.log(shares) * bool(self.intercept)
        if self.classes == 2:
            return BINOMIAL, indicators[1:], np.diff(null)
        return MULTINOMIAL, indicators, null - null.mean()

    def _sequence(self, shape: tuple[int, ...], unit: float) -> tuple[Matrix, float]:
        """The given lambdas on the solver's scale, or room for automatic ones and the ratio between neighbours."""
        if self.lambdas is not None:
            return np.array(sorted(self.lambdas, reverse=True)) / unit, 0.0
        ratio = self.lambda_min_ratio or (0.01 if shape[0] < shape[1] else 1e-4)
        return np.zeros(self.nlambda), max(ratio, 1e-6) ** (1 / max(self.nlambda - 1, 1))

    def _report_unfinished(self, solved: int) -> None:
        text = f"glmnet's lambda number {solved + 1} did not converge in maxit={self.maxit} passes"
        if not solved:
            raise InputError(f"{text}. Raise maxit or lam.")
        warnings.warn(f"{text}; the path ends before it.", ConvergenceWarning, stacklevel=2)


def _gaussian(z: Matrix, y: Matrix, weights: Matrix, gram: bool) -> tuple[int, Matrix, Matrix, float]:
    """The family, columns and response as the solver takes them, and the unit that y was divided by."""
    root = np.sqrt(weights)
    unit = float(np.linalg.norm(y * root))
    if not unit or (y == y[0]).all():
        raise InputError(f"glmnet needs a y that varies; it is constant in these {len(y)} sample(s).")
    z, y = z * root, y * root / unit
    return (GRAM, z @ z.T, (z @ y)[None], unit) if gram else (GAUSSIAN, z, y[None], unit)
