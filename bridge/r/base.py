"""What every R estimator shares. A model's class declares its script and parameters, and little else."""

import json
import shutil
from copy import copy
from itertools import combinations
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from bridge.base import Classifier, Estimator, Matrix, Regressor, Training
from bridge.errors import InputError
from bridge.r import session
from bridge.r.arguments import check_setting, factors_of, layout_of, plain, seed_of, usable_names
from bridge.r.fitted import Fitted


class REstimator(Estimator):
    """`_script` names a file in r_scripts/. Parameters reach it with dots for underscores, unless `_renamed`."""

    tool = "R"
    _script: ClassVar[str]
    _packages: ClassVar[tuple[str, ...]]
    _renamed: ClassVar[dict[str, str]] = {}
    _path_argument: ClassVar[str | None] = None  # the R argument whose every value one fit can serve
    extra: dict[str, Any] | None
    _fitted: Fitted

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

    def fit_grid(self, X: Any, y: Any, settings: list[dict[str, Any]], **fit_params: Any) -> list[Self]:
        """One fitted estimator per setting. The data travel once, and points on one path share their fit."""
        checked = clone(self)
        data = checked._training(X, y, **fit_params)
        members = [copy(checked).set_params(**setting) for setting in settings]
        if any(member.takes_categories != checked.takes_categories for member in members):
            return [clone(member).fit(X, y, **fit_params) for member in members]
        checked._fit_members(members, data)
        return members

    def _fit(self, data: Training) -> None:
        self._fit_members([self], data)

    def _fit_members(self, members: list[Self], data: Training) -> None:
        vars(self).pop("_fitted", None)
        sharing: dict[str, tuple[dict[str, Any], list[Self]]] = {}
        for member in members:
            job = member._job()
            member._at = member._point(job)
            if member._at is not None:
                job["args"][self._path_argument] = type(member._at) is str
            sharing.setdefault(json.dumps(job, default=np.ndarray.tolist), (job, []))[1].append(member)
        points = [list(dict.fromkeys(member._at for member in group)) for _, group in sharing.values()]
        jobs = [job for job, _ in sharing.values()]
        for job, at in zip(jobs, points, strict=True):
            if at != [None]:
                job["args"][self._path_argument] = at
        layout = self._layout()
        replies = session.ask("fit", script=self._script, data=self._r_data(data, layout), jobs=jobs)
        for (job, group), at, reply in zip(sharing.values(), points, replies, strict=True):
            fitted = Fitted(reply["model"], reply["outputs"], layout, job["seed"], at)
            for member in group:
                member._fitted = fitted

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


class RModel(REstimator):
    """An R estimator that predicts."""

    def save(self, path: str | Path) -> None:
        """Write an .rds file, which R opens with readRDS() and `r.load` opens here."""
        check_is_fitted(self)
        columns = {"names": self._saved_names(), "factors": factors_of(self.columns_)}
        with replacing(Path(path)) as draft:
            arguments = {"columns": columns, "coded": not self.takes_categories, "note": self._note()}
            self._fitted.ask("save", at=self._at, path=str(draft), **arguments)

    def export(self, folder: str | Path, name: str, X: Any, y: Any, X_test: Any, **fit_params: Any) -> Path:
        """Write NAME.R and its data. Under plain Rscript it fits on X and writes NAME-predictions.csv for X_test."""
        model, folder = clone(self), Path(folder).absolute()
        data = model._r_data(model._training(X, y, **fit_params), model._layout())
        job = model._job()
        test = {**data["x"], "values": model._matrix(X_test)}
        classes = None if data["classes"] is None else [data["classes"][level] for level in model._level_of_class]
        shutil.copytree(session.SCRIPTS, folder / "r_scripts", ignore=shutil.ignore_patterns("__*"), dirs_exist_ok=True)
        arguments = {"job": job, "at": model._point(job), "data": data, "test": test, "classes": classes}
        session.ask("export", folder=str(folder), name=name, script=self._script, **arguments)
        return folder / f"{name}.R"

    def _matrix(self, X: Any) -> Matrix:
        conform = self._fitted.conform if self.__sklearn_is_fitted__() else None
        return super()._matrix(conform(X) if conform else X)

    def _training(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Training:
        for name in ("_fitted", "takes_categories"):  # a loaded model has its own way of reading columns
            vars(self).pop(name, None)
        return super()._training(X, y, sample_weight, groups)

    def _values(self, x: Matrix, kind: str) -> Matrix:
        check_is_fitted(self)
        return self._fitted.predict(x, kind, self._at)


class RRegressor(RModel, Regressor):
    def _predict(self, x: Matrix) -> Matrix:
        return self._values(x, "response")[:, 0]


class MultiRegressor(RRegressor):
    """A regressor that also takes several responses, as the columns of y."""

    def _outcome(self, y: Any) -> Matrix:
        table = np.asarray(y)
        self._several = table.ndim == 2
        return np.column_stack([*map(self._learn_numbers, table.T)]) if self._several else self._learn_numbers(table)

    def _predict(self, x: Matrix) -> Matrix:
        return self._values(x, "response") if self._several else super()._predict(x)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


class RClassifier(RModel, Classifier):
    def _planned_outputs(self) -> list[str]:
        """What a fit will be able to give: probabilities ("prob"), log odds ("link"), pairwise margins ("pairs")."""
        return ["prob"]

    def _gives(self, *kinds: str) -> bool:
        outputs = self._fitted.outputs if self.__sklearn_is_fitted__() else self._planned_outputs()
        return any(kind in outputs for kind in kinds)

    def _predict(self, x: Matrix) -> Matrix:
        return self._values(x, "class")[:, 0] - 1

    @available_if(lambda self: self._gives("prob"))
    def predict_proba(self, X: Any) -> Matrix:
        return self._by_class(self._values(self._matrix(X), "prob"))

    @available_if(lambda self: self._gives("link", "pairs"))
    def decision_function(self, X: Any) -> Matrix:
        """For two classes, positive favours `classes_[1]`. For more, there is one column per class."""
        values = self._values(self._matrix(X), "link" if self._gives("link") else "pairs")
        if values.shape[1] == 1:
            return self._by_class(values[:, 0])
        return self._by_class(values if self._gives("link") else _one_per_class(values, len(self.classes_)))

    @available_if(lambda self: self._gives("pairs"))
    def pairwise_decisions(self, X: Any) -> Matrix:
        """The SVM's own decision values: a column for each pair of `levels_`, positive for the later one."""
        return self._values(self._matrix(X), "pairs")


def _one_per_class(pairs: Matrix, count: int) -> Matrix:
    """As scikit-learn's SVC: each class's votes, plus its summed margins squashed to under a third of a vote."""
    earlier, later = np.eye(count)[np.array(list(combinations(range(count), 2))).T]
    votes = (pairs > 0) @ later + (pairs <= 0) @ earlier
    margins = pairs @ (later - earlier)
    return votes + margins / (3 * (np.abs(margins) + 1))
