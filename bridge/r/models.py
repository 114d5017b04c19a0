"""R estimators that predict: regressors and classifiers, saved for plain R or exported as a script."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from bridge.base import Classifier, Matrix, Regressor
from bridge.native.one_versus_one import class_margins
from bridge.r import session
from bridge.r.arguments import factors_of, usable_names
from bridge.r.base import REstimator
from bridge.r.notes import note_of


class RModel(REstimator):
    """An R estimator that predicts."""

    def save(self, path: str | Path) -> None:
        """Write an .rds file, which R opens with readRDS() and `r.load` opens here."""
        check_is_fitted(self)
        path, labels = Path(path).expanduser().absolute(), self.columns_.labels
        names = [f"V{j + 1}" for j in range(self.n_features_in_)] if labels is None else self.columns_.names
        columns = {"names": usable_names(names), "factors": factors_of(self.columns_)}
        note = None if self._fitted.conform else note_of(self)
        with TemporaryDirectory(dir=path.parent) as folder:  # a failure leaves an earlier file whole
            draft = Path(folder, "model.rds")
            arguments = {"columns": columns, "coded": not self.takes_categories, "note": note}
            self._fitted.ask("save", at=self._at, path=str(draft), **arguments)
            draft.replace(path)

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

    def _values(self, x: Matrix, kind: str) -> Matrix:
        check_is_fitted(self)
        return self._fitted.predict(x, kind, self._at)


class Resampling(RModel):
    """For tools that take case weights, and cross-validate inside their fit."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """With `groups`, the tool's own folds keep each group's rows together."""
        self._fit(self._training(X, y, sample_weight, groups))
        return self

    def fit_grid(self, X: Any, y: Any, settings: list[dict[str, Any]], groups: Any = None, **rest: Any) -> list[Self]:
        return super().fit_grid(X, y, settings, groups=groups, **rest)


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

    @property
    def score_method(self) -> str:
        """An SVM's probabilities are random, so it is scored by its margins."""
        return "decision_function" if self._gives("pairs") or not self._gives("prob") else "predict_proba"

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
        return self._by_class(values if self._gives("link") else class_margins(values, len(self.classes_)))

    @available_if(lambda self: self._gives("pairs"))
    def pairwise_decisions(self, X: Any) -> Matrix:
        """The SVM's own decision values: a column for each pair of `levels_`, positive for the later one."""
        return self._values(self._matrix(X), "pairs")
