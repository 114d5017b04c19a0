"""The twin of caret's recursive feature elimination."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier

from bridge.base import Matrix, Selector, Training
from bridge.errors import InputError, unknown
from bridge.native.caret_methods import METHODS
from bridge.native.caret_resampling import RESAMPLING, first_best, merit, resamples
from bridge.native.forest import RandomForestClassifier, RandomForestRegressor
from bridge.native.glm import GlmClassifier, LmRegressor
from bridge.native.r_random import RRandom

_MOST_INTEGER_CLASSES = 10
_IMPORTANCES = {
    "rfFuncs": lambda model: model.permutation_importances_.mean(axis=0),
    "lmFuncs": lambda model: np.abs(np.nan_to_num(model.coef_)),
    "lrFuncs": lambda model: np.nan_to_num(model.wald_),
}


class Rfe(Selector):
    """Ranks the columns in each resample, keeps the size that predicts best, and fills it by mean importance.

    The parameters are those of `bridge.r.Rfe`; `estimator` is a `CaretClassifier` or `CaretRegressor` of this module.
    """

    def __init__(
        self,
        functions: str = "rfFuncs",
        sizes: Any = (4, 8, 16),
        estimator: Any = None,
        method: str = "boot",
        number: int | None = None,
        repeats: int | None = None,
        rerank: bool = False,
        metric: str | None = None,
        task: str | None = None,
        ntree: int = 500,
        random_state: Any = None,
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
        self.ntree = ntree
        self.random_state = random_state

    @property
    def takes_categories(self) -> bool:  # type: ignore[override]
        return self.estimator is None and self.functions == "rfFuncs"

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        self._fit(self._training(X, y, groups=groups))
        return self

    def check_settings(self) -> None:
        """Refuses whatever has no twin."""
        ranking = [name for name, method in METHODS.items() if method.importance]
        if self.estimator is not None and self.estimator.method not in ranking:
            raise unknown("caret method whose importances have a twin", self.estimator.method, ranking)
        if self.estimator is None and self.functions not in _IMPORTANCES:
            raise unknown("set of functions with a twin", self.functions, _IMPORTANCES)
        if self.method not in RESAMPLING:
            raise unknown("resampling method with a twin", self.method, RESAMPLING)
        if np.min(self.sizes) < 1:
            raise InputError(f"sizes counts columns, so each must be at least 1; got {self.sizes!r}.")

    def _outcome(self, y: Any) -> Matrix:
        self.__dict__.pop("levels_", None)
        return self._learn_classes(y) if holds_classes(y, self.task, self.estimator) else self._learn_numbers(y)

    def _fit(self, data: Training) -> None:
        self.check_settings()
        width, random, labels = data.x.shape[1], RRandom(self.random_state), getattr(self, "levels_", None)
        sizes = sorted({width, *(int(size) for size in np.ravel(self.sizes) if size < width)}, reverse=True)
        splits = resamples(data, labels, self.method, self.number, self.repeats, random)
        # caret tries its summary function on random rows first.
        trial = min(len(data.y), 10)
        for _ in range(2):
            random.sample(len(data.y), trial)
        random.runif(0 if labels is None else trial * len(labels))
        totals, counts, merits = np.zeros(width), np.zeros(width), np.empty((len(splits), len(sizes)))
        for i, (rows, held) in enumerate(splits):
            kept, importance = np.arange(width), np.zeros(width)
            for k, size in enumerate(sizes):
                kept, ranks = kept[:size], self.rerank or not k
                model = self._learner(random, ranks).fit(self._table(data.x[rows], kept), data.y[rows])
                # caret does not reseed, so each gbm draws on from where the last one stopped.
                random = getattr(getattr(model, "estimator_", None), "generator_", random)
                if ranks:
                    own = self.estimator is not None
                    importance[kept] = model.feature_importances_ if own else _IMPORTANCES[self.functions](model)
                merits[i, k] = merit(self.metric, model, self._table(data.x[held], kept), data.y[held])
                totals[kept] += importance[kept]
                counts[kept] += 1
                kept = kept[np.argsort(-importance[kept], kind="stable")]
        size = sizes[::-1][first_best(merits[:, ::-1])]
        names = self.columns_.names if self.takes_categories else self.columns_.design_names
        positions = np.lexsort((np.array(names), -totals / counts))[:size]
        columns = positions if self.takes_categories else self.columns_.design_sources[positions]
        first = np.sort(np.unique(columns, return_index=True)[1])
        self.selected_, self.weights_ = columns[first], (totals / counts)[positions[first]]

    def _learner(self, random: RRandom, ranks: bool) -> Any:
        if self.estimator is not None:
            seed = random if self.estimator.method == "gbm" else random.next_seed()
            return clone(self.estimator).set_params(random_state=seed)
        if self.functions == "rfFuncs":
            forest = RandomForestClassifier if hasattr(self, "levels_") else RandomForestRegressor
            return forest(self.ntree, importance=ranks, random_state=random.next_seed())
        return LmRegressor() if self.functions == "lmFuncs" else GlmClassifier()

    def _table(self, x: Matrix, kept: Matrix) -> Any:
        """The kept columns, with categories restored for a forest."""
        if not self.takes_categories or not self.columns_.levels:
            return x[:, kept]
        table = pd.DataFrame(x[:, kept], columns=kept)
        for j in self.columns_.levels.keys() & set(kept.tolist()):
            levels = range(len(self.columns_.levels[j]))
            table[j] = pd.Categorical.from_codes(x[:, j].astype(int), levels, j in self.columns_.ordered)
        return table


def holds_classes(y: Any, task: str | None, estimator: Any) -> bool:
    """Without a task or an estimator to say so, labels and up to ten distinct integers count as classes."""
    if task not in (None, "classification", "regression"):
        raise unknown("task", task, ("classification", "regression"))
    if task or estimator is not None:
        return task == "classification" or (estimator is not None and is_classifier(estimator))
    values = np.asarray(y)
    if values.dtype.kind not in "fiu" or isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        return True
    return bool((values % 1 == 0).all()) and len(np.unique(values)) <= _MOST_INTEGER_CLASSES
