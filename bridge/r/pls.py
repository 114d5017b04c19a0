"""Partial least squares, plain and sparse."""

from typing import Any, Self

from bridge.base import Training
from bridge.native.linear import check_components
from bridge.r.arguments import check_setting
from bridge.r.attributes import Linear, Sparse, fact
from bridge.r.models import MultiRegressor, RClassifier


class _Components(Linear):
    _count: str

    def _fit_together(self, data: Training, models: list[Self]) -> None:
        for model in models:
            check_setting(self._count, getattr(model, self._count))
            check_components(self._count, getattr(model, self._count) or 0, data.x)
        super()._fit_together(data, models)


class _Pls(_Components):
    _script, _count = "pls", "ncomp"
    _path_argument = "ncomp"

    x_loadings_ = fact("x_loadings")
    x_scores_ = fact("x_scores")

    def __init__(
        self, ncomp: int = 2, scale: bool = False, method: str = "kernelpls", extra: dict[str, Any] | None = None
    ) -> None:
        self.ncomp = ncomp
        self.scale = scale
        self.method = method
        self.extra = extra


class PlsClassifier(_Pls, RClassifier):
    """caret's plsda. Its probabilities are a softmax of the fitted class indicators, and are not calibrated."""

    _packages = ("caret", "pls")


class PlsRegressor(_Pls, MultiRegressor):
    """pls's plsr, for one response or several."""

    _packages = ("pls",)


class _Spls(_Components, Sparse):
    _script, _count = "spls", "K"
    _renamed = {"fit_method": "fit"}


class SplsClassifier(_Spls, RClassifier):
    """caret's splsda. As in R, `coef_` applies to the scaled columns."""

    _packages = ("caret", "spls", "pls")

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
        extra: dict[str, Any] | None = None,
    ) -> None:
        self.K = K
        self.eta = eta
        self.kappa = kappa
        self.select = select
        self.fit_method = fit_method
        self.scale_x = scale_x
        self.eps = eps
        self.maxstep = maxstep
        self.extra = extra


class SplsRegressor(_Spls, MultiRegressor):
    """spls's spls, for one response or several. As in R, `coef_` applies to the scaled columns."""

    _packages = ("spls", "pls")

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
        extra: dict[str, Any] | None = None,
    ) -> None:
        self.K = K
        self.eta = eta
        self.kappa = kappa
        self.select = select
        self.fit_method = fit_method
        self.scale_x = scale_x
        self.scale_y = scale_y
        self.eps = eps
        self.maxstep = maxstep
        self.extra = extra
