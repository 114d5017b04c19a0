"""Any model that caret's train() knows."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from bridge.base import Matrix
from bridge.r import session
from bridge.r.models import RClassifier, Resampling, RRegressor

# caret's SVM methods that come from LiblineaR, which gives it no decision values.
WITHOUT_MARGINS = ("svmLinear3", "svmLinearWeights2")


@cache
def _packages_of(method: str) -> list[str]:
    return session.ask("method_packages", method=method) or []


class _Caret(Resampling):
    """One fit at the setting in `tune_grid`, or at caret's default one.

    caret tunes for itself when given `tr_control` (trainControl's arguments), a `tune_length` above 1,
    or lists of values in `tune_grid`.
    """

    _script, _packages = "caret", ("caret",)
    _renamed = {
        "tune_grid": "tuneGrid",
        "tr_control": "trControl",
        "tune_length": "tuneLength",
        "pre_process": "preProcess",
        "class_probs": "classProbs",
    }
    method: str

    def versions(self) -> dict[str, str]:
        """The method's own packages are among them."""
        return dict(session.versions((*self._packages, *_packages_of(self.method))))

    @property
    def tuned_(self) -> dict[str, Any]:
        """The setting that was fitted."""
        return {name: np.asarray(value).item() for name, value in self._fact("tuned").items()}

    @property
    def results_(self) -> pd.DataFrame:
        """The resampled score of each setting; empty unless caret tuned."""
        return pd.DataFrame(self._fact("results"))

    @property
    def feature_importances_(self) -> Matrix:
        """caret's unscaled varImp, for methods with their own measure. A category's levels are summed."""
        values = self._fitted.ask("importances") if self.__sklearn_is_fitted__() else None
        if values is None:
            raise AttributeError(f"There are no importances: {self.method!r} has none, or is not fitted.")
        return np.bincount(self.columns_.design_sources, values, self.n_features_in_)


class CaretClassifier(_Caret, RClassifier):
    """A caret classifier by name. SVM methods give decision values, and probabilities only with `class_probs`."""

    def __init__(
        self,
        method: str = "rf",
        tune_grid: dict[str, Any] | None = None,
        tr_control: dict[str, Any] | None = None,
        tune_length: int | None = None,
        metric: str | None = None,
        pre_process: Any = None,
        class_probs: bool | None = None,
        random_state: Any = None,
        extra: dict[str, Any] | None = None,
    ) -> None:
        self.method = method
        self.tune_grid = tune_grid
        self.tr_control = tr_control
        self.tune_length = tune_length
        self.metric = metric
        self.pre_process = pre_process
        self.class_probs = class_probs
        self.random_state = random_state
        self.extra = extra

    def _planned_outputs(self) -> list[str]:
        if not str(self.method).startswith("svm"):
            return ["prob"]
        asked = self.class_probs or (self.tr_control or {}).get("classProbs") or self.metric in ("ROC", "logLoss")
        return [] if self.method in WITHOUT_MARGINS else ["pairs", "prob"] if asked else ["pairs"]


class CaretRegressor(_Caret, RRegressor):
    """A caret regressor by name."""

    def __init__(
        self,
        method: str = "rf",
        tune_grid: dict[str, Any] | None = None,
        tr_control: dict[str, Any] | None = None,
        tune_length: int | None = None,
        metric: str | None = None,
        pre_process: Any = None,
        random_state: Any = None,
        extra: dict[str, Any] | None = None,
    ) -> None:
        self.method = method
        self.tune_grid = tune_grid
        self.tr_control = tr_control
        self.tune_length = tune_length
        self.metric = metric
        self.pre_process = pre_process
        self.random_state = random_state
        self.extra = extra
