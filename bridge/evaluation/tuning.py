"""The one tuner."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone, is_regressor
from sklearn.exceptions import FitFailedWarning
from sklearn.model_selection import ParameterGrid
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from bridge.errors import InputError
from bridge.evaluation.answers import BaseRate, answer, forward
from bridge.evaluation.cache import caching, current_cache
from bridge.evaluation.fitting import ACCIDENTS, Note, Step, fit_pipeline, fit_step, fit_together, noting, replay
from bridge.evaluation.folds import inner_splits
from bridge.evaluation.metrics import HEADLINE, criterion
from bridge.evaluation.pipelines import steps_of
from bridge.evaluation.rows import Outcome, Rows, take, width

FROM_SCORES = ("auc", "brier")  # the other metrics need labels only
MOST_NOTES = 5
WHILE_TUNING = "While tuning: "


def _chosen_has(method: str) -> Callable[[Any], bool]:
    return lambda self: hasattr(getattr(self, "best_estimator_", self.estimator), method)


class Tuned(MetaEstimatorMixin, BaseEstimator):
    """Choose the setting in `grid` with the best mean score in an inner cross-validation, then fit it on all rows.

    `grid` is as GridSearchCV's, and ties go to its earliest setting. `scoring` names a metric; the default is "auc"
    for classes and "correlation" for numbers. Folds are shuffled if there is a `random_state`. Steps that settings
    have in common are fitted once per fold, and a step with `fit_grid` serves all its settings in one call.
    `cv_results_` has each setting's score, larger being better, or the reason that it failed.
    """

    def __init__(
        self, estimator: Any, grid: Any, cv: Any = 5, scoring: str | None = None, random_state: Any = None
    ) -> None:
        self.estimator = estimator
        self.grid = grid
        self.cv = cv
        self.scoring = scoring
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        if y is None:
            raise InputError("Tuned requires y to be passed, but the target y is None.")
        with caching():
            return self.fit_rows(Rows.of(X, y, groups))

    def fit_rows(self, rows: Rows) -> Self:
        """`fit`, for data that already have a key."""
        classify = not is_regressor(self.estimator)
        if classify:
            check_classification_targets(rows.truth)
        outcome = Outcome.of(rows.y, classify)
        scoring = self.scoring or HEADLINE[outcome.task]
        cache = current_cache()
        settings, models, paths = cache.once(cache.keys.key(("line-up", self.estimator, self.grid)), self._line_up)
        search = _Search(paths, outcome, scoring, criterion(scoring))
        if len(settings) > 1:
            for train, test in inner_splits(self.cv, rows.X, rows.y, rows.groups, classify, self.random_state):
                search.add_fold(rows, train, test)
        means = search.means()
        self.best_index_ = search.best(means)
        self.best_params_, self.best_score_ = settings[self.best_index_], means[self.best_index_]
        errors = [str(search.errors[i]) if i in search.errors else None for i in range(len(settings))]
        self.cv_results_ = {"params": settings, "mean_test_score": means, "error": errors}
        search.report(settings)
        self.best_estimator_ = fit_pipeline(models[self.best_index_], paths[self.best_index_], rows)[0]
        self.n_features_in_ = width(rows.X)
        if isinstance(rows.X, pd.DataFrame):
            self.feature_names_in_ = rows.X.columns.to_numpy(dtype=object)
        return self

    def predict(self, X: Any) -> Any:
        return self._chosen().predict(X)

    @available_if(_chosen_has("predict_proba"))
    def predict_proba(self, X: Any) -> Any:
        return self._chosen().predict_proba(X)

    @available_if(_chosen_has("decision_function"))
    def decision_function(self, X: Any) -> Any:
        return self._chosen().decision_function(X)

    def score(self, X: Any, y: Any) -> float:
        """The chosen model's own score, as any scikit-learn model gives: accuracy, or R squared."""
        return self._chosen().score(X, y)

    @property
    def classes_(self) -> Any:
        return self._chosen().classes_

    @property
    def takes_missing(self) -> bool:
        return all(getattr(step, "takes_missing", False) for step in steps_of(self.estimator))

    @property
    def takes_categories(self) -> bool:
        return all(getattr(step, "takes_categories", False) for step in steps_of(self.estimator))

    def _chosen(self) -> Any:
        check_is_fitted(self, "best_estimator_")
        return self.best_estimator_

    def _line_up(self) -> tuple[list[dict[str, Any]], list[Any], list[list[Step]]]:
        try:
            settings = list(ParameterGrid(self.grid))
            models = [clone(self.estimator).set_params(**clone(setting, safe=False)) for setting in settings]
        except (TypeError, ValueError) as error:
            raise InputError(f"The grid must map the estimator's parameters to lists of values: {error}") from error
        if not settings:
            raise InputError("The grid needs at least one setting; it is empty.")
        return settings, models, [Step.all_of(model) for model in models]

    def __sklearn_tags__(self) -> Tags:
        return get_tags(self.estimator)


@dataclass
class _Search:
    """Scores every path of steps on one inner fold after another, walking the paths as a tree."""

    paths: list[list[Step]]
    outcome: Outcome
    scoring: str
    measure: Callable[..., float]
    scores: dict[int, list[float]] = field(default_factory=lambda: defaultdict(list))
    errors: dict[int, Exception] = field(default_factory=dict)
    notes: dict[Note, None] = field(default_factory=dict)

    def add_fold(self, rows: Rows, train: np.ndarray, test: np.ndarray) -> None:
        alive = [i for i in range(len(self.paths)) if i not in self.errors]
        training, truth, wants_scores = rows.take(train), rows.truth[test], self.scoring in FROM_SCORES
        with noting() as notes:
            for members, model, X in self._models(alive, 0, training, take(rows.X, test), training.y):
                try:
                    answers = answer(model, X, self.outcome, labels=not wants_scores, scores=wants_scores)
                except Exception as error:
                    self._fail(members, error)
                    continue
                score = self.measure(*answers.arguments(truth, self.outcome))
                for i in members:
                    self.scores[i].append(score)
        self.notes |= dict.fromkeys(notes)

    def _models(self, alive: list[int], depth: int, rows: Rows, X: Any, y: Any) -> Iterator[tuple[list[int], Any, Any]]:
        """Each fitted model below this point, with the paths that end in it and the test rows as it takes them."""
        if width(rows.X) == 0:
            yield from (([i], BaseRate(self.paths[i][-1].estimator).fit(None, y), X) for i in alive)
            return
        branches = defaultdict(list)
        for i in alive:
            branches[self.paths[i][depth].key].append(i)
        steps = [self.paths[members[0]][depth] for members in branches.values()]
        served = fit_together(steps, rows) if len(steps) > 1 else {}
        for step, members in zip(steps, branches.values(), strict=True):
            try:
                fitted = served.pop(step.key, None) or fit_step(step, rows, keep=step.feeds)
                onward = forward(fitted.estimator, X) if step.feeds else X
            except Exception as error:
                self._fail(members, error)
                continue
            self.notes |= dict.fromkeys(fitted.notes)
            if fitted.output is None:
                yield members, fitted.estimator, X
            else:
                yield from self._models(members, depth + 1, fitted.output, onward, y)

    def _fail(self, members: list[int], error: Exception) -> None:
        if isinstance(error, ACCIDENTS):
            raise error
        self.errors |= dict.fromkeys(members, error)

    def means(self) -> np.ndarray:
        """Over the folds where the metric is defined. A setting that failed in any fold has none."""
        defined = [[s for s in self.scores[i] if s == s and i not in self.errors] for i in range(len(self.paths))]
        return np.array([np.mean(scores) if scores else np.nan for scores in defined])

    def best(self, means: np.ndarray) -> int:
        if len(self.errors) == len(self.paths):
            raise self.errors[0]
        if len(self.paths) > 1 and np.isnan(means).all():
            raise InputError(
                f"Tuning needs a score, but {self.scoring!r} is undefined in every inner fold. "
                "Use fewer inner folds, or another scoring."
            )
        return int(np.nan_to_num(means, nan=-np.inf).argmax())

    def report(self, settings: list[dict[str, Any]]) -> None:
        notes = list(self.notes)[:MOST_NOTES]
        replay([(kind, WHILE_TUNING + text.removeprefix(WHILE_TUNING)) for kind, text in notes])
        if self.errors:
            i, error = next(iter(self.errors.items()))
            text = f"{len(self.errors)} of {len(settings)} settings failed and were passed over; {settings[i]}: {error}"
            warnings.warn(WHILE_TUNING + text, FitFailedWarning, stacklevel=1)
