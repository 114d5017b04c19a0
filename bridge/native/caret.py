"""Twins of caret's train(), for the methods in `caret_methods`."""

from functools import cache
from itertools import product
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils.metaestimators import available_if

from bridge.base import Classifier, Matrix, Regressor, Training
from bridge.errors import InputError, listing, unknown
from bridge.native.caret_methods import METHODS, GridRequest, Method
from bridge.native.caret_resampling import RESAMPLING, first_best, merit, rehearse, resamples
from bridge.native.r_random import RRandom
from bridge.native.shared_grid import SharedGrid

Setting = dict[str, Any]
_CONTROLS = {"method", "number", "repeats", "classProbs", "returnData", "savePredictions", "allowParallel"}


class _Caret(SharedGrid):
    """`estimator_` is the method's own twin, and `extra` holds further arguments for it."""

    _swept = ("tune_grid",)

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

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        self._fit(self._training(X, y, sample_weight, groups))
        return self

    def untuned(self) -> Any:
        """The method's estimator before any setting is applied. Refuses whatever has no twin."""
        method, control = self._method, self.tr_control or {}
        kind = method.classifier if isinstance(self, Classifier) else method.regressor
        if kind is None:
            raise InputError(f"caret's {self.method!r} does no classification. Use 'glm'.")
        estimator = kind(**method.fixed)
        extra = {name.replace(".", "_"): value for name, value in (self.extra or {}).items() if name != "verbose"}
        lacking = [
            *control.keys() - _CONTROLS,
            *{control.get("method", "none")} - {"none", *RESAMPLING},
            *self._steps - {"center", "scale"},
            *(extra.keys() - estimator.get_params().keys() if extra else ()),
            *["intercept"] * (False in np.ravel((self.tune_grid or {}).get("intercept", True))),
        ]
        if lacking:
            raise InputError(f"caret has no twin with {listing(lacking)}. Leave that out, or evaluate it alone.")
        return estimator.set_params(**extra)

    @property
    def feature_importances_(self) -> Matrix:
        """caret's unscaled varImp. A category's levels are summed."""
        if self._method.importance is None:
            raise AttributeError(f"{self.method!r} has no importances of its own.")
        values = self._method.importance(self.estimator_)
        return np.bincount(self.columns_.design_sources, values, self.n_features_in_)

    @property
    def _method(self) -> Method:
        if self.method not in METHODS:
            raise unknown("caret method with a twin", self.method, METHODS)
        return METHODS[self.method]

    @property
    def _steps(self) -> set[str]:
        return set() if self.pre_process is None else set(np.ravel(self.pre_process))

    def _fit_together(self, data: Training, models: list[Self]) -> None:
        """The generator is used in caret's order: for the resamples, the default grid, a rehearsal, and the fits."""
        random, control = RRandom(self.random_state), self.tr_control or {}
        resampling = RRandom(random.next_seed())
        scaling = self._scaling(data.x)
        ready = Training((data.x - scaling[0]) / scaling[1], self._coded(data.y), data.weights)
        plan = control.get("method", "boot"), control.get("number"), control.get("repeats")
        labels, drawing = getattr(self, "levels_", None), resampling if data.groups is None else random
        splits = cache(lambda: resamples(data, labels, *plan, drawing))

        @cache
        def defaults(length: int) -> Setting:
            return self._method.grid(GridRequest(ready.x, ready.y, isinstance(self, Classifier), length, random))

        settings = []
        for model in models:
            several = (self.tune_length or 1) > 1 or any(np.size(v) > 1 for v in (model.tune_grid or {}).values())
            if plan[0] != "none" and (control or several):
                model.tuned_, seed = self._search(data, splits(), model._grid(defaults, True), RRandom(random))
                settings.append(self._translated(model.tuned_, seed))
            elif several:
                raise InputError("Without resampling caret fits one setting; give tr_control a method.")
            else:
                model.tuned_ = model._grid(defaults, False)[0]
                settings.append(self._translated(model.tuned_, None))
        rehearse(data, labels, random)
        for setting in settings:
            if setting.get("random_state", 0) is None:
                setting["random_state"] = random if self.method == "gbm" else self.random_state
        for model, fitted in zip(models, self._fit_settings(ready, settings), strict=True):
            model.estimator_, model._centre, model._deviation = fitted, *scaling

    def _grid(self, defaults: Any, resampled: bool) -> list[Setting]:
        """All settings, the simplest first."""
        names = {name.replace(".", "_"): name for name in self._method.parameters}
        given = {}
        for name, values in (self.tune_grid or {}).items():
            if name.replace(".", "_") not in names:
                raise unknown(f"tuning parameter of {self.method}", name, names.values())
            given[names[name.replace(".", "_")]] = values
        if not given and resampled:
            given = defaults(self.tune_length or 3)
        elif len(given) < len(names):
            given = {name: np.ravel(values)[0] for name, values in defaults(1).items()} | given
        axes = [np.ravel(values).tolist() for values in given.values()]
        return sorted((dict(zip(given, row, strict=True)) for row in product(*axes)), key=self._method.simplicity)

    def _search(
        self, data: Training, splits: list[tuple[Matrix, Matrix]], grid: list[Setting], random: RRandom
    ) -> tuple[Setting, int]:
        """The best setting, and the seed of the final fit."""
        # caret seeds each fit, and gbm's settings that differ only in their number of trees share one.
        fits = [[s.get(name) for name in ("shrinkage", "interaction.depth", "n.minobsinnode")] for s in grid]
        distinct = sorted({tuple(fit) for fit in fits})
        seeds = (random.sample(10**6, len(splits) * len(distinct) + 1) + 1).tolist()
        if len(grid) == 1:
            return grid[0], seeds[-1]
        y, merits = self._coded(data.y), np.empty((len(splits), len(grid)))
        for i, (rows, held) in enumerate(splits):
            centre, deviation = self._scaling(data.x[rows])
            z, own = (data.x - centre) / deviation, seeds[i * len(distinct) :]
            part = Training(z[rows], y[rows], None if data.weights is None else data.weights[rows])
            settings = [self._translated(s, own[distinct.index(tuple(fit))]) for s, fit in zip(grid, fits, strict=True)]
            try:
                merits[i] = [
                    merit(self.metric, model, z[held], y[held]) for model in self._fit_settings(part, settings)
                ]
            except InputError:
                if i == len(splits) - 1 and np.isnan(merits[:i]).all():
                    raise
                merits[i] = np.nan  # caret, too, averages over the resamples that could be fitted.
        return grid[first_best(merits)], seeds[-1]

    def _translated(self, setting: Setting, random_state: Any) -> Setting:
        seeded = {"random_state": random_state} if self.method in ("gbm", "rf") else {}
        return self._method.translated(setting) | seeded

    def _fit_settings(self, data: Training, settings: list[Setting]) -> list[Any]:
        estimator = self.untuned()
        weights = {} if data.weights is None else {"sample_weight": data.weights}
        if weights and self.method not in ("glmnet", "gbm", "glm", "lm"):
            raise InputError(f"caret's method {self.method!r} would ignore sample_weight. Leave it out.")
        if isinstance(estimator, SharedGrid):
            return estimator.fit_grid(data.x, data.y, settings, **weights)
        return [clone(estimator).set_params(**setting).fit(data.x, data.y, **weights) for setting in settings]

    def _scaling(self, x: Matrix) -> tuple[Any, Any]:
        """In extended precision as in R, for a row on a tree's threshold goes the way that rounding sends it."""
        if not self._steps:
            return 0.0, 1.0
        long = x.astype(np.longdouble)
        centre = (long.mean(axis=0) + (long - long.mean(axis=0)).mean(axis=0)).astype(float)
        deviation = np.sqrt((np.square(long - centre).sum(axis=0) / max(len(x) - 1, 1)).astype(float))
        return centre * ("center" in self._steps), np.where((deviation > 0) & ("scale" in self._steps), deviation, 1)

    def _coded(self, y: Matrix) -> Matrix:
        return y

    def _ready(self, x: Matrix) -> Matrix:
        return (x - self._centre) / self._deviation


class CaretRegressor(Regressor, _Caret):
    """caret's svmLinear, svmRadial, glmnet, gbm, rf, glm, lm, pls, spls and knn, with caret's own tuning."""

    def _predict(self, x: Matrix) -> Matrix:
        return self.estimator_.predict(self._ready(x))


class CaretClassifier(Classifier, _Caret):
    """caret's svmLinear, svmRadial, glmnet, gbm, rf, glm, pls, spls and knn, with caret's own tuning."""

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
        super().__init__(method, tune_grid, tr_control, tune_length, metric, pre_process, random_state, extra)
        self.class_probs = class_probs

    def untuned(self) -> Any:
        estimator = super().untuned()
        return estimator.set_params(prob_model=True) if self._is_svm() and self._gives_probabilities() else estimator

    @property
    def score_method(self) -> str:
        return "decision_function" if self._is_svm() else "predict_proba"

    def _is_svm(self) -> bool:
        return str(self.method).startswith("svm")

    def _gives_probabilities(self) -> bool:
        asked = self.class_probs or (self.tr_control or {}).get("classProbs") or self.metric == "ROC"
        return bool(asked) or not self._is_svm()

    def _coded(self, y: Matrix) -> Matrix:
        """caret has gbm model the first of two classes. Swapping twice restores the codes."""
        return 1 - y if self.method == "gbm" and len(self.classes_) == 2 else y

    def _predict(self, x: Matrix) -> Matrix:
        return self._coded(self.estimator_.predict(self._ready(x)))

    @available_if(_gives_probabilities)
    def predict_proba(self, X: Any) -> Matrix:
        x = self._ready(self._matrix(X))
        return self._by_class(self.estimator_.predict_proba(x)[:, self._coded(np.arange(len(self.classes_)))])

    @available_if(_is_svm)
    def decision_function(self, X: Any) -> Matrix:
        x = self._ready(self._matrix(X))
        return self._by_class(self.estimator_.decision_function(x))
