"""What all of WEKA's estimators share: parameters become options, and the worker does the rest."""

import gzip
import inspect
from functools import cache, lru_cache
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from bridge.base import Estimator, Matrix, Probabilities, Regressor, Training, Weighted
from bridge.errors import InputError, ToolError, WorkerDied
from bridge.runtime import toolchain
from bridge.runtime.worker import Worker
from bridge.weka import arff
from bridge.weka.exporting import write_fit
from bridge.weka.options import Choice, Extra, join, write_extra, write_option

WORKER = Worker("WEKA", Path(__file__).with_name("server.py"), toolchain.java_launch)


class Scheme(Estimator):
    """A subclass names its Java class in `scheme`, and maps each parameter to WEKA's flag in `options`."""

    tool = "WEKA"
    takes_missing = True
    takes_categories = True
    scheme: ClassVar[str]
    options: ClassVar[dict[str, str | Choice]] = {}
    # Options that WEKA refuses beside a switch, even at their defaults.
    exclusive: ClassVar[dict[str, str]] = {}
    # What the Explorer writes for the settings that have no parameter here, when they are left alone.
    idle_options: ClassVar[set[tuple[str, str]]] = set()
    extra: Extra = None

    def call(self) -> str:
        """The command line, in the form that the Explorer's "Enter configuration" takes."""
        return join(self.words())

    def words(self) -> list[str]:
        """The command line as a list: the class, then its options."""
        return [self.scheme, *self._written(self.options), *write_extra(self.extra)]

    def versions(self) -> dict[str, str]:
        return dict(_versions())

    @classmethod
    @cache
    def defaults(cls) -> dict[str, Any]:
        return {name: parameter.default for name, parameter in inspect.signature(cls).parameters.items()}

    def _written(self, options: dict[str, str | Choice]) -> list[str]:
        words = []
        for name, option in options.items():
            value, default = getattr(self, name), self.defaults()[name]
            if not (name in self.exclusive and getattr(self, self.exclusive[name]) and value == default):
                words += write_option(option, name, value, default)
        return words

    def _training(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Training:
        name = getattr(y, "name", None)
        self._outcome_name = "class" if name is None else str(name)
        return super()._training(X, y, sample_weight, groups)

    def _header(self) -> str:
        return arff.header(self.columns_, self._outcome_name, getattr(self, "levels_", None))


class Model(Scheme, Weighted):
    """A classifier or regressor. `model_` holds the fitted model, so the worker may forget it."""

    def summary(self) -> str:
        """The model as WEKA prints it."""
        return self._detail("text")

    def save(self, path: str | PathLike[str]) -> None:
        """Write a .model file that the Explorer and WEKA's option -l open."""
        check_is_fitted(self, "model_")
        data = self.model_["data"]
        Path(path).write_bytes(gzip.compress(data) if Path(path).suffix == ".gz" else data)

    def export(
        self, folder: str | PathLike[str], name: str, X: Any, y: Any, X_test: Any, *, sample_weight: Any = None
    ) -> Path:
        """Write ARFF files and NAME.sh, which fits in plain WEKA and writes NAME-predictions.csv for `X_test`."""
        return write_fit(clone(self), folder, name, X, y, X_test, sample_weight)

    def _fit(self, data: Training) -> None:
        self.__dict__.pop("model_", None)  # a failed refit must not leave the old model under the new columns
        scheme = checked("weka.classifiers.Classifier", tuple(self.words()))
        self.model_ = WORKER.call("fit", scheme=scheme, header=self._header(), x=data.x, y=data.y, weights=data.weights)

    def _ask(self, operation: str, **arguments: Any) -> Any:
        if "model_" not in vars(self):
            check_is_fitted(self, "model_")
        return WORKER.call(operation, model=self.model_, **arguments)

    def _detail(self, name: str) -> Any:
        return self._ask("detail", name=name)

    def _refuse_unanswered(self, unanswered: Matrix) -> None:
        if unanswered.any():
            raise ToolError(
                f"WEKA gave no prediction for {unanswered.sum()} of {len(unanswered)} rows, the first at position "
                f"{unanswered.argmax()}. Look for extreme values there, or change the options of {self.call()}."
            )


class ClassModel(Model, Probabilities):
    @property
    def counts_empty_classes(self) -> bool:  # type: ignore[override]
        """To SMO and Logistic such a class makes no difference, and their twins could not hold it."""
        return self.words()[0].rpartition(".")[2] not in ("SMO", "Logistic")

    def _predict_proba(self, x: Matrix) -> Matrix:
        probabilities = self._ask("predict", x=x)
        self._refuse_unanswered(~(probabilities.sum(axis=1) > 0))
        return probabilities


class NumberModel(Model, Regressor):
    def _predict(self, x: Matrix) -> Matrix:
        predictions = self._ask("predict", x=x)[:, 0]
        self._refuse_unanswered(np.isnan(predictions))
        return predictions


def base_learner(estimator: Any, flag: str) -> list[str]:
    """The options that hand another WEKA estimator to a scheme."""
    if not isinstance(estimator, Model):
        raise InputError(
            f"estimator must be one of bridge.weka's models, such as weka.MultilayerPerceptron(); got {estimator!r}."
        )
    name, *options = estimator.words()
    return [flag, name, *(["--", *options] if options else [])]


@lru_cache(maxsize=256)
def checked(kind: str, scheme: tuple[str, ...]) -> tuple[str, ...]:
    """`scheme`, once WEKA has shown that it understands and uses every option."""
    try:
        WORKER.call("configuration", kind=kind, scheme=scheme)
    except WorkerDied:
        raise
    except ToolError as error:
        raise InputError(f"The command `{join(scheme)}` cannot be used. {' '.join(str(error).split())}") from None
    return scheme


@cache
def _versions() -> dict[str, str]:
    return {**WORKER.call("versions"), "python-weka-wrapper3": version("python-weka-wrapper3")}
