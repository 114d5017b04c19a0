"""Twins of pls::plsr and caret::plsda."""

import warnings
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.cross_decomposition import PLSRegression
from sklearn.utils import Tags

from bridge.base import Matrix, Probabilities, Regressor, Training
from bridge.errors import unknown
from bridge.native.linear import check_components
from bridge.native.shared_grid import SharedGrid
from bridge.native.standardise import moments

_METHODS = ("kernelpls", "widekernelpls", "oscorespls", "simpls")


def components(z: Matrix, y: Matrix, count: int, method: str) -> tuple[Matrix, Matrix, PLSRegression | None]:
    """Projections and y loadings of centred data, a column per component; and scikit-learn's model, if it has one."""
    if method not in _METHODS:
        raise unknown("PLS method with a twin", method, _METHODS)
    projections, loadings = _simpls(z, y, count)
    # scikit-learn divides by zero once nothing of y is left for z to explain.
    count = int(loadings.any(axis=0).sum())
    if method == "simpls" or not count:
        return projections, loadings, None
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "y residual is constant")
        model = PLSRegression(count, scale=False, tol=1e-26, max_iter=5000).fit(z, y)
    return model.x_rotations_, model.y_loadings_, model


def _simpls(z: Matrix, y: Matrix, count: int) -> tuple[Matrix, Matrix]:
    """De Jong (1993): deflate z'y rather than z. With one response it equals the other methods."""
    covariance = z.T @ y
    projections, loadings = np.zeros((z.shape[1], count)), np.zeros((y.shape[1], count))
    basis, floor = np.zeros((count, z.shape[1])), 1e-13 * np.linalg.norm(covariance)
    for a in range(count):
        if np.linalg.norm(covariance) <= floor:
            break
        mixture = np.linalg.eigh(covariance.T @ covariance)[1][:, -1] if y.shape[1] > 1 else np.ones(1)
        direction = covariance @ mixture
        score = z @ direction
        length = np.linalg.norm(score)
        projections[:, a], loadings[:, a] = direction / length, score @ y / length
        axis = score @ z
        axis -= basis @ axis @ basis
        basis[a] = axis / np.linalg.norm(axis)
        covariance -= np.outer(basis[a], basis[a] @ covariance)
    return projections, loadings


class Projection(SharedGrid):
    """A linear map from centred, perhaps scaled, columns to the outcome or its class indicators."""

    _slopes: Matrix

    def _centred(self, data: Training, models: list[Self], scale: bool) -> tuple[Matrix, Matrix]:
        centre, deviation = moments(data.x)
        deviation = np.where((deviation > 0) & bool(scale), deviation, 1)
        y = np.eye(len(self.classes_))[data.y] if isinstance(self, Probabilities) else data.y
        unit = moments(y)[1] if getattr(self, "scale_y", False) else np.ones(y.shape[1])
        for model in models:
            model._centre, model._deviation, model._means, model._unit = centre, deviation, y.mean(axis=0), unit
        return (data.x - centre) / deviation, (y - y.mean(axis=0)) / np.where(unit > 0, unit, 1)

    def _fitted(self, x: Matrix) -> Matrix:
        return (x - self._centre) @ (self._slopes / self._deviation[:, None]) * self._unit + self._means

    @property
    def _intercepts(self) -> Matrix:
        return self._fitted(np.zeros((1, len(self._centre))))[0]


class ProjectionRegressor(Regressor, Projection):
    """Takes several responses too, as the columns of y."""

    def _outcome(self, y: Any) -> Matrix:
        table = np.asarray(y)
        self._responses = slice(None) if table.ndim == 2 else 0
        return np.column_stack([self._learn_numbers(column) for column in np.atleast_2d(table.T)])

    @property
    def coef_(self) -> Matrix:
        """As in R, for the scaled columns if they are scaled."""
        return self._slopes.T[self._responses]

    @property
    def intercept_(self) -> Any:
        return self._intercepts[self._responses]

    def _predict(self, x: Matrix) -> Matrix:
        return self._fitted(x)[:, self._responses]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


class ProjectionClassifier(Probabilities, Projection):
    @property
    def coef_(self) -> Matrix:
        """One row for each class's indicator."""
        return self._by_class(self._slopes.T, axis=0)

    @property
    def intercept_(self) -> Matrix:
        return self._by_class(self._intercepts)

    def _predict_proba(self, x: Matrix) -> Matrix:
        return softmax(self._fitted(x), axis=1)


class _Pls(Projection):
    _swept = ("ncomp",)

    def __init__(self, ncomp: int = 2, scale: bool = False, method: str = "kernelpls") -> None:
        self.ncomp = ncomp
        self.scale = scale
        self.method = method

    def _fit_together(self, data: Training, models: list[Self]) -> None:
        for model in models:
            check_components("ncomp", model.ncomp, data.x)
        z, y = self._centred(data, models, self.scale)
        projections, loadings, inner = components(z, y, int(max(model.ncomp for model in models)), self.method)
        for model in models:
            model._slopes = projections[:, : int(model.ncomp)] @ loadings[:, : int(model.ncomp)].T
            model.estimator_ = inner if inner is not None and inner.n_components == model.ncomp else None


class PlsRegressor(ProjectionRegressor, _Pls):
    """PLSRegression, held in `estimator_`, without its scaling."""


class PlsClassifier(ProjectionClassifier, _Pls):
    """PLSRegression on class indicators, whose softmax gives uncalibrated probabilities."""
