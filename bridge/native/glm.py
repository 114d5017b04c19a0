"""Twins of R's lm and glm. scikit-learn's solvers treat dependent columns and separable classes otherwise."""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dgels, dgeqrf, dtrtri
from scipy.special import expit, logit, ndtr, ndtri
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags

from bridge.base import Margins, Matrix, Probabilities, Regressor, Training, Weighted
from bridge.errors import InputError, unknown

_EPSILON = np.finfo(float).eps
_WORKSPACE = 64  # LAPACK's blocked QR needs this many values per column.


class _Link(NamedTuple):
    forward: Callable[[Matrix], Matrix]
    inverse: Callable[[Matrix], Matrix]
    slope: Callable[[Matrix], Matrix]


def _saturated(eta: Matrix) -> Matrix:
    """R's logit link treats log-odds beyond 30 as certain."""
    return np.where(np.abs(eta) > 30, np.copysign(np.inf, eta), eta)


_LINKS = {
    "logit": _Link(
        logit, lambda eta: expit(_saturated(eta)), lambda eta: expit(_saturated(eta)) * expit(-_saturated(eta))
    ),
    "probit": _Link(ndtri, ndtr, lambda eta: np.exp(-(eta**2) / 2) / np.sqrt(2 * np.pi)),
    "cloglog": _Link(
        lambda mu: np.log(-np.log1p(-mu)),
        lambda eta: -np.expm1(-np.exp(np.minimum(eta, 700))),
        lambda eta: np.exp(eta - np.exp(np.minimum(eta, 700))),
    ),
    "cauchit": _Link(
        lambda mu: np.tan(np.pi * (mu - 0.5)),
        lambda eta: 0.5 + np.arctan(eta) / np.pi,
        lambda eta: 1 / (np.pi * (1 + eta**2)),
    ),
}


def independent_columns(design: Matrix, tolerance: float) -> Matrix:
    """R's rule: a column is aliased if the earlier ones leave less than the share `tolerance` of its length."""
    front = design[:, : len(design)]
    floor = tolerance * np.linalg.norm(design, axis=0)
    remainders = np.abs(dgeqrf(front, lwork=_WORKSPACE * front.shape[1])[0].diagonal())
    if (remainders > floor[: len(remainders)]).all():
        return np.arange(len(remainders))
    basis = np.empty(front.shape[::-1])
    kept: list[int] = []
    for j, column in enumerate(design.T):
        for _ in range(2):  # One projection leaves too much rounding error.
            column = column - basis[: len(kept)] @ column @ basis[: len(kept)]
        if (length := np.linalg.norm(column)) > floor[j]:
            basis[len(kept)] = column / length
            kept.append(j)
            if len(kept) == len(basis):
                break
    return np.array(kept)


def _least_squares(design: Matrix, y: Matrix, root: Matrix) -> tuple[Matrix, Matrix]:
    """The solution, and a square matrix whose upper triangle is the weighted design's R factor."""
    width = design.shape[1]
    factor, solution, _ = dgels(design * root[:, None], y * root, lwork=_WORKSPACE * (width + 1), overwrite_a=True)
    return solution[:width], factor[:width]


class _Linear(Weighted):
    def _prepare(self, data: Training, tolerance: float) -> tuple[Matrix, Matrix, Matrix, Matrix]:
        """The usable columns' positions, and the design, outcome and weights of the rows that count."""
        weights = np.ones(len(data.y)) if data.weights is None else data.weights
        counted = weights > 0
        design = np.column_stack([np.ones(len(data.y)), data.x])[counted]
        kept = independent_columns(design * np.sqrt(weights[counted, None]), tolerance)
        return kept, np.asfortranarray(design[:, kept]), data.y[counted], weights[counted]

    def _keep(self, data: Training, kept: Matrix, solution: Matrix, factor: Matrix, noise: float = 1) -> None:
        """`wald_` holds each coefficient's size in standard errors: R's absolute t or z value."""
        self._coefficients, errors = np.full((2, data.x.shape[1] + 1), np.nan)
        self._coefficients[kept] = solution
        errors[kept] = noise * np.linalg.norm(np.triu(dtrtri(factor)[0]), axis=1)
        with np.errstate(divide="ignore", invalid="ignore"):
            self.wald_ = np.abs(self._coefficients / errors)[1:]

    def _link(self, x: Matrix) -> Matrix:
        return x @ np.nan_to_num(self._coefficients[1:]) + self._coefficients[0]


class LmRegressor(Regressor, _Linear):
    """Least squares. A column that earlier ones determine is left out, and its `coef_` is NaN."""

    def _fit(self, data: Training) -> None:
        kept, design, y, weights = self._prepare(data, 1e-7)
        solution, factor = _least_squares(design, y, np.sqrt(weights))
        noise = np.sqrt(weights @ (y - design @ solution) ** 2 / max(len(y) - len(kept), 1))
        self._keep(data, kept, solution, factor, noise)
        self.intercept_, self.coef_ = self._coefficients[0], self._coefficients[1:]

    def _predict(self, x: Matrix) -> Matrix:
        return self._link(x)


class GlmClassifier(Probabilities, Margins, _Linear):
    """Unpenalised binary regression by reweighted least squares, from R's start and with its stopping rule."""

    def __init__(self, link: str = "logit", epsilon: float = 1e-8, maxit: int = 25) -> None:
        self.link = link
        self.epsilon = epsilon
        self.maxit = maxit

    def _fit(self, data: Training) -> None:
        if len(self.classes_) > 2:
            raise InputError(
                f"Only binary classification is supported by glm; y has {len(self.classes_)} classes. Use glmnet."
            )
        if self.link not in _LINKS:
            raise unknown("link with a twin", self.link, _LINKS)
        if self.maxit < 1:
            raise InputError(f"maxit must be at least 1; got {self.maxit!r}.")
        kept, design, y, weights = self._prepare(data, min(1e-7, self.epsilon / 1000))
        eta = _LINKS[self.link].forward((weights * y + 0.5) / (weights + 1))
        mu = self._mean(eta)
        deviance = _deviance(y, mu, weights)
        for _ in range(self.maxit):
            slope = np.maximum(_LINKS[self.link].slope(eta), _EPSILON)
            root = slope * np.sqrt(weights / (mu * (1 - mu)))
            solution, factor = _least_squares(design, eta + (y - mu) / slope, root)
            eta = design @ solution
            mu = self._mean(eta)
            previous, deviance = deviance, _deviance(y, mu, weights)
            if abs(deviance - previous) < self.epsilon * (deviance + 0.1):
                break
        else:
            warnings.warn(f"glm did not converge in {self.maxit} iterations.", ConvergenceWarning, stacklevel=2)
        self._keep(data, kept, solution, factor)
        coefficients = self._by_class(self._coefficients)
        self.intercept_, self.coef_ = coefficients[:1], coefficients[None, 1:]

    def _mean(self, eta: Matrix) -> Matrix:
        return np.minimum(np.maximum(_LINKS[self.link].inverse(eta), _EPSILON), 1 - _EPSILON)

    def _decision_function(self, x: Matrix) -> Matrix:
        return self._link(x)

    def _predict_proba(self, x: Matrix) -> Matrix:
        second = self._mean(self._link(x))
        return np.column_stack([1 - second, second])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _deviance(y: Matrix, mu: Matrix, weights: Matrix) -> float:
    return -2 * weights @ np.log(np.where(y, mu, 1 - mu))
