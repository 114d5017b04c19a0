"""The caret methods that have a twin: their estimators, default grids, order of simplicity and importances."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bridge.base import Matrix
from bridge.native.forest import RandomForestClassifier, RandomForestRegressor
from bridge.native.gbm import GbmClassifier, GbmRegressor
from bridge.native.glm import GlmClassifier, LmRegressor
from bridge.native.glmnet import GlmnetClassifier, GlmnetRegressor
from bridge.native.knn import KnnClassifier, KnnRegressor
from bridge.native.pls import PlsClassifier, PlsRegressor
from bridge.native.r_random import RRandom
from bridge.native.sparse_pls import SplsClassifier, SplsRegressor
from bridge.native.standardise import moments
from bridge.native.svm import KsvmClassifier, KsvmRegressor, automatic_sigma


@dataclass(frozen=True)
class GridRequest:
    x: Matrix
    y: Matrix
    classifies: bool
    length: int
    random: RRandom

    @property
    def counts(self) -> Matrix:
        return np.arange(1, self.length + 1)


@dataclass(frozen=True)
class Method:
    """`names` maps caret's tuning parameters to the estimator's, in caret's order of sorting; "-" sorts downwards."""

    classifier: Callable[..., Any] | None
    regressor: Callable[..., Any]
    names: dict[str, str] = field(default_factory=dict)
    grid: Callable[[GridRequest], dict[str, Any]] = lambda request: {}
    fixed: dict[str, Any] = field(default_factory=dict)
    importance: Callable[[Any], Matrix] | None = None

    @property
    def parameters(self) -> list[str]:
        return [name.lstrip("-") for name in self.names]

    def simplicity(self, setting: dict[str, Any]) -> list[float]:
        return [-setting[name[1:]] if name[0] == "-" else setting[name] for name in self.names]

    def translated(self, setting: dict[str, Any]) -> dict[str, Any]:
        return {own: setting[name.lstrip("-")] for name, own in self.names.items() if own}


class _PathClassifier(GlmnetClassifier):
    _extends_path = False


class _PathRegressor(GlmnetRegressor):
    _extends_path = False


def _glmnet_grid(request: GridRequest) -> dict[str, Any]:
    path = _PathClassifier if request.classifies else _PathRegressor
    lambdas = path(alpha=0.5, nlambda=request.length + 2, s=0).fit(request.x, request.y).lambdas_
    return {"alpha": np.linspace(0.1, 1, request.length), "lambda": lambdas[1:-1]}


def _radial_grid(request: GridRequest) -> dict[str, Any]:
    deviation = moments(request.x)[1]
    z = request.x / deviation if deviation.all() else request.x
    return {"sigma": automatic_sigma(z, request.random), "C": 2.0 ** (request.counts - 3)}


def _forest_grid(request: GridRequest) -> dict[str, Any]:
    columns = request.x.shape[1]
    if request.length == 1:
        return {"mtry": math.isqrt(columns) if request.classifies else max(columns // 3, 1)}
    spacing = np.linspace if columns < 500 else np.geomspace
    return {"mtry": np.unique(spacing(2, columns, min(request.length, columns)).astype(int))}


def _gbm_grid(request: GridRequest) -> dict[str, Any]:
    counts = request.counts
    return {"n.trees": 50 * counts, "interaction.depth": counts, "shrinkage": 0.1, "n.minobsinnode": 10}


def _spls_grid(request: GridRequest) -> dict[str, Any]:
    most = min(len(request.x) - 1, request.x.shape[1])
    return {"K": np.arange(1, most + 1), "eta": np.linspace(0.1, 0.9, request.length), "kappa": 0.5}


def _wald(model: Any) -> Matrix:
    return np.nan_to_num(model.wald_)


METHODS = {
    "svmLinear": Method(KsvmClassifier, KsvmRegressor, {"C": "C"}, lambda _: {"C": 1}, {"kernel": "vanilladot"}),
    "svmRadial": Method(KsvmClassifier, KsvmRegressor, {"C": "C", "-sigma": "sigma"}, _radial_grid),
    "glmnet": Method(
        _PathClassifier,
        _PathRegressor,
        {"-lambda": "s", "alpha": "alpha"},
        _glmnet_grid,
        importance=lambda model: np.abs(np.atleast_2d(model.coef_)).mean(axis=0),
    ),
    "gbm": Method(
        GbmClassifier,
        GbmRegressor,
        {name: name.replace(".", "_") for name in ("n.trees", "interaction.depth", "shrinkage", "n.minobsinnode")},
        _gbm_grid,
        importance=lambda model: model.influence_,
    ),
    "rf": Method(
        RandomForestClassifier,
        RandomForestRegressor,
        {"mtry": "mtry"},
        _forest_grid,
        importance=lambda model: model.feature_importances_,
    ),
    "glm": Method(GlmClassifier, LmRegressor, {"parameter": ""}, lambda _: {"parameter": "none"}, importance=_wald),
    "lm": Method(None, LmRegressor, {"intercept": ""}, lambda _: {"intercept": True}, importance=_wald),
    "pls": Method(
        PlsClassifier,
        PlsRegressor,
        {"ncomp": "ncomp"},
        lambda request: {"ncomp": request.counts[: max(request.x.shape[1] - 1, 1)]},
    ),
    "spls": Method(SplsClassifier, SplsRegressor, {"-eta": "eta", "K": "K", "kappa": "kappa"}, _spls_grid),
    "knn": Method(KnnClassifier, KnnRegressor, {"-k": "k"}, lambda request: {"k": 2 * request.counts + 3}),
}
