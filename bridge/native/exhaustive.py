"""Feature selection by cross-validating every subset of the columns."""

import math
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from rich.console import Console
from rich.progress import Progress
from scipy.special import gammaln, logsumexp
from sklearn.base import is_regressor
from sklearn.model_selection import check_cv
from sklearn.utils import get_tags

from bridge.base import Matrix, Selector, Training
from bridge.base.settings import check_count
from bridge.errors import InputError
from bridge.native.nearest_neighbours import NearestNeighbours
from bridge.native.subset_predictors import Predictor, Trial, predictor_for
from bridge.native.subset_reports import SubsetReports
from bridge.native.subsets import Subsets, SubsetScores

MOST_SUBSETS_COMPILED = 2**25
MOST_SUBSETS_FITTED = 2**20


class ExhaustiveSearch(SubsetReports, Selector):
    """Selects the subset of columns with the best cross-validated accuracy, pooled over folds.

    estimator: any classifier; by default `NearestNeighbours()`. That one, Euclidean `KNeighborsClassifier` and
        `FuzzySVM` run in compiled code, also behind a scaler in a pipeline.
    cv: a number of stratified folds, a splitter, or a list of (train, test).
    min_features, max_features: the sizes to search.
    max_subsets: a larger search is refused. By default 2**25 in compiled code, and 2**20 otherwise.
    progress: show a bar, if there is a terminal.

    After `fit`, `selected_` holds the best subset (of equals, the smallest) and `best_score_` its accuracy. That is
    the best of many tries, so it is optimistic: for an honest figure, cross-validate the search as a whole.
    """

    def __init__(
        self,
        estimator: Any = None,
        cv: Any = 5,
        n_jobs: int | None = None,
        min_features: int = 1,
        max_features: int | None = None,
        max_subsets: int | None = None,
        progress: bool = False,
    ) -> None:
        self.estimator = estimator
        self.cv = cv
        self.n_jobs = n_jobs
        self.min_features = min_features
        self.max_features = max_features
        self.max_subsets = max_subsets
        self.progress = progress

    @property
    def takes_missing(self) -> bool:  # type: ignore[override]
        # A pipeline's tags do not say whether it imputes, so it is left to refuse for itself.
        return hasattr(self._model, "steps") or get_tags(self._model).input_tags.allow_nan

    @property
    def _model(self) -> Any:
        return NearestNeighbours() if self.estimator is None else self.estimator

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        if is_regressor(self._model):
            raise InputError(f"ExhaustiveSearch scores accuracy, so it needs a classifier; got {self._model!r}.")
        data = self._training(X, y, groups=groups)
        labels = y if isinstance(y, pd.Series) else self.classes_[data.y]
        predictor = predictor_for(self._model, self._trial(data, labels), X, labels)
        subsets = Subsets(self.n_features_in_, self._sizes(predictor))
        predictions = len(predictor.truth)
        correct = np.empty(len(subsets), dtype=np.min_scalar_type(predictions))
        for places, counts in self._search(predictor, subsets):
            correct[places] = counts
        self._predictor, self._scores = predictor, SubsetScores(subsets, correct, predictions)
        (best,) = subsets.at(np.array([correct.argmax()]))
        self.selected_, self.best_score_ = best[best >= 0], float(correct.max() / predictions)
        return self

    def _outcome(self, y: Any) -> Matrix:
        return self._learn_classes(np.asarray(y))

    def _trial(self, data: Training, labels: Any) -> Trial:
        rows = np.arange(len(data.y))
        splits = check_cv(self.cv, labels, classifier=True).split(data.x, labels, data.groups)
        folds = [(rows[train], rows[test]) for train, test in splits if len(test)]
        if not folds or any(len(np.unique(data.y[train])) < 2 for train, _ in folds):
            raise InputError("cv must give folds that each train on two classes or more. Use stratified folds.")
        # A category with one level codes to no column at all; its codes, all 0, stand in.
        sources = self.columns_.design_sources
        lone = np.setdiff1d(np.arange(self.n_features_in_), sources)
        places = np.searchsorted(sources, lone)
        design = np.insert(self.columns_.design(data.x), places, data.x[:, lone], axis=1)
        return Trial(design, np.insert(sources, places, lone), data.y, folds)

    def _sizes(self, predictor: Predictor) -> range:
        columns = self.n_features_in_
        check_count(self, "min_features", 1)
        for name, least in (("max_features", self.min_features), ("max_subsets", 1)):
            if getattr(self, name) is not None:
                check_count(self, name, least)
        if self.min_features > columns:
            raise InputError(f"min_features={self.min_features} exceeds the {columns} feature(s) of X. Lower it.")
        sizes = range(self.min_features, min(self.max_features or columns, columns) + 1)
        default = MOST_SUBSETS_COMPILED if predictor.compiled else MOST_SUBSETS_FITTED
        _refuse_if_large(columns, sizes, self.max_subsets or default)
        return sizes

    def _search(self, predictor: Predictor, subsets: Subsets) -> Iterator[tuple[Matrix, Matrix]]:
        jobs = (self.n_jobs or 1) if len(subsets) > predictor.batch_length else 1
        parallel = Parallel(jobs, prefer="threads" if predictor.compiled else "processes", return_as="generator")
        console = Console(stderr=True)
        with Progress(console=console, transient=True, disable=not (self.progress and console.is_terminal)) as bar:
            task = bar.add_task(f"Searching {len(subsets):,} subsets", total=len(subsets))
            batches = subsets.batches(predictor.batch_length)
            for places, counts in parallel(delayed(predictor.count_correct)(*batch) for batch in batches):
                bar.advance(task, len(places))
                yield places, counts


def _refuse_if_large(columns: int, sizes: range, limit: int) -> None:
    """The count can run to thousands of digits, so its logarithm comes first."""
    each = np.array(sizes)
    digits = logsumexp(gammaln(columns + 1) - gammaln(each + 1) - gammaln(columns - each + 1)) / math.log(10)
    count = sum(math.comb(columns, size) for size in sizes) if digits < 21 else None
    if count is not None and count <= limit:
        return
    total, fitting = 0, 0
    for size in sizes:
        if (total := total + math.comb(columns, size)) > limit:
            break
        fitting = size
    shown = f"about 10^{digits:.0f}" if count is None else f"{count:,}"
    narrower = f"set max_features={fitting}, " if fitting else ""
    raise InputError(
        f"Searching {columns:,} columns means {shown} subsets, over the limit of {limit:,}; "
        f"{narrower}filter the columns down to {(limit + 1).bit_length() - 1} first, or raise max_subsets."
    )
