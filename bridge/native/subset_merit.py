"""WEKA's WrapperSubsetEval: a subset's merit is a learner's score in up to five cross-validations."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from bridge.base import Columns, Matrix
from bridge.native.weka_folds import Split
from bridge.native.weka_learner import Learner, Problem, Table, batches, indicator_counts
from bridge.native.weka_measures import Measure

MOST_REPEATS = 5
Subset = tuple[int, ...]
Fit = tuple[Subset, Split]


@dataclass(frozen=True)
class HeldOut:
    """Fits an estimator on some columns of a fold's training rows, and gives its outputs for the fold's test rows."""

    estimator: Any
    problem: Problem
    columns: Columns
    labels: Matrix | None
    groups: Matrix | None
    probabilities: bool

    def batches(self, fits: Sequence[Fit]) -> list[list[int]]:
        """Which fits to make in one call. The native learners are quicker on several of one width."""
        if not isinstance(self.estimator, Learner):
            return [[position] for position in range(len(fits))]
        widths = indicator_counts(self.problem.table.levels).tolist()
        return batches(sum(widths[column] for column in subset) for subset, _ in fits)

    def __call__(self, fits: Sequence[Fit]) -> list[Matrix]:
        if not fits[0][0]:
            return [self._baseline(fit) for fit in fits]
        if not isinstance(self.estimator, Learner):
            return [self._through_public_methods(fit) for fit in fits]
        models = self.estimator.train([self._part(subset, train) for subset, (train, _) in fits])
        return [model(self._cells(subset, test)) for model, (subset, (_, test)) in zip(models, fits, strict=True)]

    def _cells(self, subset: Subset, rows: Matrix) -> Matrix:
        return self.problem.table.x.take(subset, axis=1).take(rows, axis=0)

    def _part(self, subset: Subset, rows: Matrix) -> Problem:
        whole = self.problem
        table = Table(self._cells(subset, rows), whole.table.levels.take(subset))
        return Problem(table, whole.y[rows], whole.weights[rows], whole.classes)

    def _baseline(self, fit: Fit) -> Matrix:
        _, (train, test) = fit
        return np.tile(self._part((), train).baseline(), (len(test), 1))

    def _through_public_methods(self, fit: Fit) -> Matrix:
        subset, (train, test) = fit
        y = self.problem.y[train]
        if self.labels is not None:
            if np.ptp(y) == 0:  # Most estimators refuse a single class.
                return self._baseline(fit)
            y = pd.Series(pd.Categorical.from_codes(y, self._label_index))
        grouped = self.groups is not None and has_fit_parameter(self.estimator, "groups")
        extra = {"groups": np.asarray(self.groups)[train]} if grouped else {}
        model = clone(self.estimator).fit(self._table(subset, train), y, **extra)
        rows = self._table(subset, test)
        if self.labels is None:
            return np.reshape(model.predict(rows), (-1, 1))
        outputs = np.zeros((len(test), self.problem.classes))
        if self.probabilities and hasattr(model, "predict_proba"):
            outputs[:, self._label_index.get_indexer(model.classes_)] = model.predict_proba(rows)
        else:
            outputs[np.arange(len(test)), self._label_index.get_indexer(model.predict(rows))] = 1
        return outputs

    @cached_property
    def _label_index(self) -> pd.Index:
        return pd.Index(self.labels)

    def _table(self, subset: Subset, rows: Matrix) -> Any:
        """The cells as the user gave them. Text is categorical, so that every fold knows every level, as in WEKA."""
        cells, columns = self._cells(subset, rows), self.columns
        if columns.labels is None and not columns.levels:
            return cells
        table = pd.DataFrame(cells, columns=None if columns.labels is None else columns.labels.take(subset))
        for position, column in enumerate(subset):
            if column in columns.levels:
                codes = np.nan_to_num(cells[:, position], nan=-1).astype(int)
                ordered = column in columns.ordered
                table.isetitem(position, pd.Categorical.from_codes(codes, columns.levels[column], ordered=ordered))
        return table


class SubsetMerits:
    """Scores subsets on the same folds, and remembers each in `known`. `spread` is `map`, or a pool's."""

    def __init__(
        self,
        held_out: HeldOut,
        repeats: list[list[Split]],
        measure: Measure,
        threshold: float,
        spread: Callable[..., Iterable[list[Matrix]]],
    ) -> None:
        self.held_out, self.repeats, self.measure = held_out, repeats, measure
        self.threshold, self.spread = threshold, spread
        self.known: dict[Subset, float] = {}
        self.repeats_made: dict[Subset, int] = {}

    def __call__(self, subsets: Sequence[Subset]) -> list[float]:
        scores: dict[Subset, list[float]] = {subset: [] for subset in subsets if subset not in self.known}
        wanted = [(subset, repeat) for subset in scores for repeat in range(1 if self.threshold < 0 else 2)]
        while wanted:
            for (subset, _), score in zip(wanted, self._cross_validate(wanted), strict=True):
                scores[subset].append(score)
            wanted = [(subset, len(values)) for subset, values in scores.items() if self._unsettled(values)]
        self.known |= {subset: self.measure.merit(float(np.mean(values))) for subset, values in scores.items()}
        self.repeats_made |= {subset: len(values) for subset, values in scores.items()}
        return [self.known[subset] for subset in subsets]

    def _unsettled(self, scores: list[float]) -> bool:
        if self.threshold < 0 or len(scores) == MOST_REPEATS:
            return False
        with np.errstate(divide="ignore", invalid="ignore"):
            return bool(np.std(scores) / np.mean(scores) > self.threshold)

    def _cross_validate(self, wanted: list[tuple[Subset, int]]) -> list[float]:
        """The score of each subset in the given repeat, on its folds' pooled predictions."""
        fits = [(subset, split) for subset, repeat in wanted for split in self.repeats[repeat]]
        folds = len(self.repeats[0])
        plan = self.held_out.batches(fits)
        done = self.spread(self.held_out, ([fits[position] for position in batch] for batch in plan))
        scores, outputs = [0.0] * len(wanted), []
        # A run's folds have one width, so they arrive one after another.
        for position, output in zip(chain.from_iterable(plan), chain.from_iterable(done), strict=True):
            outputs.append(output)
            if len(outputs) == folds:
                run = position // folds
                rows = np.concatenate([test for _, test in self.repeats[wanted[run][1]]])
                scores[run] = self.measure.score(self.held_out.problem.y[rows], np.concatenate(outputs))
                outputs = []
        return scores
