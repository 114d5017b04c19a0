"""What every R estimator shares. A model's class declares its script and parameters, and little else."""

import json
from itertools import chain
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from bridge.base import Classifier, Training
from bridge.errors import InputError
from bridge.native.shared_grid import SharedGrid
from bridge.r import session
from bridge.r.arguments import check_setting, layout_of, plain, seed_of, usable_names
from bridge.r.fitted import Fitted


class REstimator(SharedGrid):
    """`_script` names a file in r_scripts/. Parameters reach it with dots for underscores, unless `_renamed`."""

    tool = "R"
    _script: ClassVar[str]
    _packages: ClassVar[tuple[str, ...]]
    _renamed: ClassVar[dict[str, str]] = {}
    _path_argument: ClassVar[str | None] = None  # the R argument whose every value one fit can serve
    extra: dict[str, Any] | None
    _fitted: Fitted
    _fitted_at: Any

    def call(self) -> str:
        """The R call, where x and y stand for the training data."""
        if self.__sklearn_is_fitted__():
            seed, at, text = self._fitted.seed, self._at, self._fitted.ask("call")
        else:
            job = self._job()
            seed, at = job["seed"], self._point(job)
            text = session.ask("planned_call", script=self._script, job=job, classifies=isinstance(self, Classifier))
        start = "" if seed is None else f"set.seed({seed}); "
        return start + text[0] + ("" if at is None else f"  # predict with {self._path_argument} = {json.dumps(at)}")

    def summary(self) -> str:
        """The tool's own printout."""
        check_is_fitted(self)
        return self._fitted.ask("summary", at=self._at)[0]

    def versions(self) -> dict[str, str]:
        return dict(session.versions(self._packages))

    @property
    def _swept(self) -> tuple[str, ...]:  # type: ignore[override]
        """Any grid goes to R in one trip."""
        return tuple(self.get_params(deep=False))

    def _training(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Training:
        if sample_weight is not None and not has_fit_parameter(self, "sample_weight"):
            raise InputError(f"{type(self).__name__} has no case weights in R. Leave sample_weight out.")
        for name in ("_fitted", "takes_categories"):  # a loaded model has its own way of reading columns
            self.__dict__.pop(name, None)
        data = super()._training(X, y, sample_weight, groups)
        if len(data.x) < 2:
            raise InputError(f"{type(self).__name__} needs at least two rows; X has 1 sample.")
        if data.weights is not None and isinstance(self, Classifier) and not np.bincount(data.y, data.weights).all():
            raise InputError(
                "Every class needs a row with weight; sample_weight gives one class none. Leave its rows out."
            )
        return data

    def _fit_together(self, data: Training, models: list[Self]) -> None:
        """Models that differ only in their point on a path share one fit."""
        sharing: dict[str, tuple[dict[str, Any], dict[Any, list[Self]]]] = {}
        for model in models:
            job = model._job()
            model._fitted_at = job["args"].pop(self._path_argument, None)
            key = json.dumps([job, type(model._fitted_at) is str, model._fitted_at is None], default=np.ndarray.tolist)
            sharing.setdefault(key, (job, {}))[1].setdefault(model._fitted_at, []).append(model)
        for job, by_point in sharing.values():
            if None not in by_point:
                job["args"][self._path_argument] = list(by_point)
        layout, jobs = self._layout(), [job for job, _ in sharing.values()]
        replies = session.ask("fit", script=self._script, data=self._r_data(data, layout), jobs=jobs)
        for (job, by_point), reply in zip(sharing.values(), replies, strict=True):
            fitted = Fitted(reply["model"], reply["outputs"], layout, job["seed"], list(by_point))
            for model in chain.from_iterable(by_point.values()):
                model._fitted = fitted

    @property
    def _at(self) -> Any:
        """The point on the path. A loaded model cannot be refitted, so it follows its parameters."""
        return self._point(self._job()) if self._fitted.loaded else self._fitted_at

    def _arguments(self) -> dict[str, Any]:
        """The parameters under their R names. None leaves the choice to R."""
        settings = {name: getattr(self, name) for name in self._setting_names()}
        for name, value in settings.items():
            check_setting(name, value)
        return {self._r_name(name): plain(name, value) for name, value in settings.items() if value is not None}

    def _job(self) -> dict[str, Any]:
        extra = plain("extra", self.extra or {})
        if not isinstance(extra, dict):
            raise InputError(f"extra must be a dict of the R function's arguments; got {self.extra!r}.")
        for name in self._setting_names() if extra else ():
            if self._r_name(name) in {key.replace("_", ".") for key in extra} and self._r_name(name) != "lambda":
                raise InputError(f"{name} is a parameter of {type(self).__name__}. Set it there, not in extra.")
        return {"args": self._arguments(), "extra": extra, "seed": seed_of(getattr(self, "random_state", None))}

    def _point(self, job: dict[str, Any]) -> Any:
        return job["args"].get(self._path_argument)

    @classmethod
    def _setting_names(cls) -> list[str]:
        code = cls.__init__.__code__
        return [name for name in code.co_varnames[1 : code.co_argcount] if name not in ("extra", "random_state")]

    @classmethod
    def _r_name(cls, name: str) -> str:
        return cls._renamed.get(name, name.replace("_", "."))

    def _layout(self) -> dict[str, Any]:
        return {**layout_of(self.columns_, self.takes_categories), "missing": self.takes_missing}

    def _r_data(self, data: Training, layout: dict[str, Any]) -> dict[str, Any]:
        groups = None if data.groups is None else np.unique(data.groups.astype(str), return_inverse=True)[1]
        classes = usable_names([str(level) for level in self.levels_]) if hasattr(self, "levels_") else None
        x = {"values": data.x, **layout}
        return {"x": x, "y": data.y, "classes": classes, "weights": data.weights, "groups": groups}

    def _fact(self, name: str) -> Any:
        """Something that the script's `describe_model` reports. R is asked on first use."""
        check_is_fitted(self)
        value = self._fitted.facts(self._at).get(name)
        if value is None:
            raise AttributeError(f"This {type(self).__name__} has no {name}_.")
        return value

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted" in vars(self)
