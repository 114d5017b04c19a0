"""caret's feature selectors."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils import Tags

from bridge.base import Matrix, Selector, Training
from bridge.errors import InputError
from bridge.r.base import REstimator
from bridge.r.caret import CaretClassifier, CaretRegressor

MOST_CORRELATED_COLUMNS = 15_000  # caret holds about five copies of the matrix: 9 GB here


class FindCorrelation(REstimator, Selector):
    """caret's findCorrelation: drops columns until no pair is correlated beyond `cutoff`.

    Categorical and constant columns have no correlation, and are kept.
    """

    _script, _packages = "find_correlation", ("caret",)

    def __init__(
        self,
        cutoff: float = 0.9,
        exact: bool | None = None,
        method: str = "pearson",
        extra: dict[str, Any] | None = None,
    ) -> None:
        self.cutoff = cutoff
        self.exact = exact
        self.method = method
        self.extra = extra

    def fit(self, X: Any, y: Any = None) -> Self:
        self._fit(self._training(X, y))
        return self

    def _training(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Training:
        """Correlations need no outcome, so a blank one stands in."""
        return super()._training(X, np.zeros(np.shape(X if hasattr(X, "shape") else np.asarray(X))[:1]))

    def _outcome(self, y: Any) -> Matrix:
        return y

    def _fit_together(self, data: Training, models: list[Self]) -> None:
        if self.n_features_in_ > MOST_CORRELATED_COLUMNS:
            raise InputError(
                f"FindCorrelation takes at most {MOST_CORRELATED_COLUMNS:,} columns; got {self.n_features_in_:,}. "
                "Filter them first."
            )
        super()._fit_together(data, models)
        for model in models:
            model.dropped_ = model._fact("dropped").astype(int)
            model.selected_ = np.setdiff1d(np.arange(self.n_features_in_), model.dropped_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = False
        return tags


class Rfe(REstimator, Selector):
    """caret's recursive feature elimination. It ranks by `functions`, or by a caret `estimator` at its settings.

    Without `task` or `estimator`, labels and up to ten distinct integers count as classes.
    """

    _script, _packages = "rfe", ("caret",)

    def __init__(
        self,
        functions: str = "rfFuncs",
        sizes: Any = (4, 8, 16),
        estimator: CaretClassifier | CaretRegressor | None = None,
        method: str = "boot",
        number: int | None = None,
        repeats: int | None = None,
        rerank: bool = False,
        metric: str | None = None,
        task: str | None = None,
        random_state: Any = None,
        extra: dict[str, Any] | None = None,
    ) -> None:
        self.functions = functions
        self.sizes = sizes
        self.estimator = estimator
        self.method = method
        self.number = number
        self.repeats = repeats
        self.rerank = rerank
        self.metric = metric
        self.task = task
        self.random_state = random_state
        self.extra = extra

    @property
    def takes_categories(self) -> bool:  # type: ignore[override]
        return self.estimator is None and self.functions == "rfFuncs"

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """With `groups`, the resamples are folds that keep each group's rows together."""
        self._fit(self._training(X, y, groups=groups))
        return self

    def fit_grid(self, X: Any, y: Any, settings: list[dict[str, Any]], **fit_params: Any) -> list[Self]:
        """Settings may reach into `estimator`, so each gets a copy of its own."""
        return [clone(self).set_params(**setting).fit(X, y, **fit_params) for setting in settings]

    def _fit(self, data: Training) -> None:
        if data.x.shape[1] < 2:
            raise InputError("Rfe needs at least two columns to choose among; X has 1 feature(s).")
        super()._fit(data)
        positions = self._fact("selected").astype(int)
        columns = positions if self.takes_categories else self.columns_.design_sources[positions]
        first = np.sort(np.unique(columns, return_index=True)[1])
        self.selected_, self.weights_ = columns[first], self._fact("weights")[first]
        self.results_ = pd.DataFrame(self._fact("results"))

    @classmethod
    def _setting_names(cls) -> list[str]:
        return [name for name in super()._setting_names() if name not in ("estimator", "task")]

    def _arguments(self) -> dict[str, Any]:
        if self.estimator is None:
            return super()._arguments()
        if not isinstance(self.estimator, CaretClassifier | CaretRegressor):
            raise InputError(f"estimator must be a CaretClassifier or CaretRegressor; got {self.estimator!r}.")
        job = self.estimator._job()
        return {**super()._arguments(), "learner": {"args": job["args"], "extra": job["extra"]}}

    def _outcome(self, y: Any) -> Matrix:
        from bridge.native.rfe import holds_classes  # here, as that module loads Numba

        self.__dict__.pop("levels_", None)
        return self._learn_classes(y) if holds_classes(y, self.task, self.estimator) else self._learn_numbers(y)
