"""Twins of spls::spls and caret::splsda: sparse partial least squares (Chun and Keles 2010)."""

from typing import Self

import numpy as np

from bridge.base import Matrix, Training
from bridge.errors import InputError, unknown
from bridge.native.linear import check_components, selection
from bridge.native.pls import Projection, ProjectionClassifier, ProjectionRegressor, components


class _Spls(Projection):
    _swept = ("K",)

    def __init__(
        self,
        K: int = 2,
        eta: float = 0.5,
        kappa: float = 0.5,
        select: str = "pls2",
        fit_method: str = "simpls",
        scale_x: bool = True,
        eps: float = 1e-4,
        maxstep: int = 100,
    ) -> None:
        self.K = K
        self.eta = eta
        self.kappa = kappa
        self.select = select
        self.fit_method = fit_method
        self.scale_x = scale_x
        self.eps = eps
        self.maxstep = maxstep

    def _fit_together(self, data: Training, models: list[Self]) -> None:
        for model in models:
            check_components("K", model.K, data.x)
        if not 0 <= self.eta < 1:
            raise InputError(f"eta must be at least 0 and below 1; got {self.eta!r}.")
        if self.select not in ("pls2", "simpls"):
            raise unknown("select", self.select, ("pls2", "simpls"))
        z, y = self._centred(data, models, self.scale_x)
        if not self._one_direction(y) and self.kappa != 0.5:
            raise InputError(f"With several responses, only kappa=0.5 has a twin; got {self.kappa!r}.")
        steps = self._steps(z, y, int(max(model.K for model in models)))
        for model in models:
            model._slopes = steps[int(model.K) - 1]
            model.selected_, model.weights_ = selection(model._slopes.T, self.columns_)

    def _steps(self, z: Matrix, y: Matrix, count: int) -> list[Matrix]:
        """The coefficients after each step, which admits more columns and refits PLS on all that were admitted."""
        active, covariance, steps = np.zeros(z.shape[1], dtype=bool), z.T @ y, []
        for step in range(1, count + 1):
            active |= self._direction(covariance) != 0
            chosen, slopes = z[:, active], np.zeros_like(covariance)
            projections, loadings, _ = components(chosen, y, min(step, chosen.shape[1]), self.fit_method)
            slopes[active] = projections @ loadings.T
            steps.append(slopes)
            if self.select == "pls2":
                covariance = z.T @ (y - chosen @ slopes[active])
            else:
                covariance = z.T @ y
                covariance[active] -= projections @ np.linalg.lstsq(projections, covariance[active])[0]
        return steps

    def _one_direction(self, responses: Matrix) -> bool:
        """Two classes' indicators mirror each other, so they point the way that one response would."""
        return responses.shape[1] <= (2 if isinstance(self, ProjectionClassifier) else 1)

    def _direction(self, covariance: Matrix) -> Matrix:
        if self._one_direction(covariance):
            return self._thresholded(covariance[:, 0])
        covariance = covariance / (np.median(np.abs(covariance)) or 1.0)
        direction = np.full(len(covariance), 10.0)
        for _ in range(self.maxstep):
            surrogate = covariance @ (direction @ covariance)
            surrogate /= np.linalg.norm(surrogate) or 1.0
            previous, direction = direction, self._thresholded(covariance @ (surrogate @ covariance))
            if np.abs(direction - previous).max() <= self.eps:
                break
        return direction

    def _thresholded(self, values: Matrix) -> Matrix:
        sizes = np.abs(values)
        return np.sign(values) * np.maximum(sizes - self.eta * sizes.max(), 0)


class SplsRegressor(ProjectionRegressor, _Spls):
    """Sparse PLS with the parameters of `bridge.r.SplsRegressor`."""

    def __init__(
        self,
        K: int = 2,
        eta: float = 0.5,
        kappa: float = 0.5,
        select: str = "pls2",
        fit_method: str = "simpls",
        scale_x: bool = True,
        scale_y: bool = False,
        eps: float = 1e-4,
        maxstep: int = 100,
    ) -> None:
        super().__init__(K, eta, kappa, select, fit_method, scale_x, eps, maxstep)
        self.scale_y = scale_y


class SplsClassifier(ProjectionClassifier, _Spls):
    """Sparse PLS on class indicators, whose softmax gives uncalibrated probabilities."""
