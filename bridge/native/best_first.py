"""WEKA's wrapper selection: a best-first search over subsets of columns, each judged by cross-validating a learner."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags

from bridge.base import Matrix, Selector, Training
from bridge.base.settings import check_between, check_count
from bridge.errors import unknown
from bridge.native.java_random import LEAST_SEED, JavaRandom
from bridge.native.subset_merit import MOST_REPEATS, HeldOut, Subset, SubsetMerits
from bridge.native.weka_folds import deal_folds
from bridge.native.weka_learner import Problem, Table, level_counts
from bridge.native.weka_measures import measure_named
from bridge.native.weka_naive_bayes import WekaNaiveBayes

_DIRECTIONS = ("forward", "backward", "bi-directional")
_LEAST_GAIN = 1e-5


class BestFirstWrapper(Selector):
    """WEKA's BestFirst with WrapperSubsetEval, around any classifier or regressor (by default `WekaNaiveBayes`).

    A subset is cross-validated in `folds` folds, from two to five times: again while the scores' standard deviation
    exceeds `threshold` times their mean, and only once if `threshold` is negative. The search stops after
    `search_termination` expansions in a row bring nothing better. The default measure is accuracy, or RMSE.

    `selected_` holds ascending positions, and is empty if no column beats predicting without any. `merit_` is that
    subset's score (negated for RMSE and MAE); as the best of many, it is optimistic. `merits_` has every subset tried,
    and `repeats_` the number of cross-validations that each took.
    """

    def __init__(
        self,
        estimator: Any = None,
        direction: str = "forward",
        search_termination: int = 5,
        folds: int = 5,
        threshold: float = 0.01,
        seed: int = 1,
        evaluation_measure: str = "default",
        n_jobs: int | None = None,
        use_groups: bool = True,
    ) -> None:
        self.estimator = estimator
        self.direction = direction
        self.search_termination = search_termination
        self.folds = folds
        self.threshold = threshold
        self.seed = seed
        self.evaluation_measure = evaluation_measure
        self.n_jobs = n_jobs
        self.use_groups = use_groups

    @property
    def takes_missing(self) -> bool:  # type: ignore[override]
        return getattr(self._learner, "takes_missing", False) or get_tags(self._learner).input_tags.allow_nan

    @property
    def takes_categories(self) -> bool:  # type: ignore[override]
        return getattr(self._learner, "takes_categories", False)

    @property
    def _learner(self) -> Any:
        return WekaNaiveBayes() if self.estimator is None else self.estimator

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan |= isinstance(self._learner, Pipeline)  # It may impute, but its tags never say so.
        return tags

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """The rows of a group stay in one fold. WEKA cannot do that, so as its twin this has `use_groups` off."""
        data = self._training(X, y, groups=groups if self.use_groups else None)
        # A categorical column is kept or dropped whole, even if the learner will code it as several.
        self._fit(replace(data, x=self.columns_.encode(X, type(self).__name__)))
        return self

    def _outcome(self, y: Any) -> Matrix:
        return self._learn_classes(y) if is_classifier(self._learner) else self._learn_numbers(y)

    def _fit(self, data: Training) -> None:
        check_count(self, "search_termination", 1)
        check_count(self, "folds", 2)
        check_count(self, "seed", LEAST_SEED)
        check_between(self, "threshold", -math.inf)
        if self.direction not in _DIRECTIONS:
            raise unknown("direction", self.direction, _DIRECTIONS)
        classify = is_classifier(self._learner)
        measure = measure_named(self.evaluation_measure, classify)
        labels, strata, classes = (self.levels_, data.y, len(self.levels_)) if classify else (None, None, 0)
        table = Table(np.ascontiguousarray(data.x), level_counts(self.columns_))
        problem = Problem(table, data.y, np.ones(len(data.y)), classes)
        held_out = HeldOut(self._learner, problem, self.columns_, labels, data.groups, measure.needs_probabilities)
        random = JavaRandom(self.seed)
        repeats = [deal_folds(len(data.y), self.folds, random, strata, data.groups) for _ in range(MOST_REPEATS)]

        threads = effective_n_jobs(self.n_jobs or 1)
        with ThreadPoolExecutor(threads) as pool:
            merits = SubsetMerits(held_out, repeats, measure, self.threshold, pool.map if threads > 1 else map)
            best = best_first(merits, self.n_features_in_, self.direction, self.search_termination)
        self.selected_ = np.array(best, dtype=int)
        self.merit_, self.merits_, self.repeats_ = merits.known[best], merits.known, merits.repeats_made


def best_first(
    merits: Callable[[Sequence[Subset]], list[float]], columns: int, direction: str, patience: int
) -> Subset:
    """Expand the most promising subset until `patience` expansions in a row fail to improve on the best."""
    best = tuple(range(columns)) if direction == "backward" else ()
    (best_merit,) = merits([best])
    promising, stale = [(best_merit, best)], 0
    while promising and stale < patience:
        _, parent = promising.pop(0)
        children = _neighbours(parent, columns, direction)
        stale += 1
        for merit, child in zip(merits(children), children, strict=True):
            promising.append((merit, child))
            if len(child) > len(parent):
                better = merit - best_merit > _LEAST_GAIN
            else:
                better = merit > best_merit or (merit == best_merit and len(child) < len(best))
            if better:
                best, best_merit, stale = child, merit, 0
        # As in WEKA, the list is no longer than the patience, and a subset that is reached again rejoins it.
        promising = sorted(promising, key=lambda entry: -entry[0])[:patience]
    return best


def _neighbours(subset: Subset, columns: int, direction: str) -> list[Subset]:
    neighbours: list[Subset] = []
    if direction != "backward":
        neighbours += [tuple(sorted((*subset, column))) for column in range(columns) if column not in subset]
    if direction != "forward":
        neighbours += [subset[:position] + subset[position + 1 :] for position in range(len(subset))]
    return neighbours
