"""Cross-validated predictions for batches of subsets: two fast ways, and one for any classifier."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler
from sklearn.utils import _safe_indexing

from bridge.base import Matrix
from bridge.errors import InputError
from bridge.native import fuzzy_svm
from bridge.native.nearest_neighbours import LANES, NearestNeighbours, vote_by_subset
from bridge.native.svm_solver import solve_by_subset

# These treat each column alone, so a fold can be scaled once for all subsets.
COLUMN_SCALERS = (StandardScaler, MinMaxScaler, MaxAbsScaler, RobustScaler)
# A batch should take a fraction of a second, since Ctrl-C waits for it.
WORK_PER_BATCH = 30_000_000
LONGEST_BATCH = 4096


@dataclass(frozen=True)
class Trial:
    """What every subset is tried on. Column j of X is the columns of `design` where `sources` is j."""

    design: Matrix
    sources: Matrix
    codes: Matrix
    folds: list[tuple[Matrix, Matrix]]

    @property
    def truth(self) -> Matrix:
        return self.codes[np.concatenate([test for _, test in self.folds])]

    def scaled(self, scaler: Any) -> "Trial":
        """Each fold gets its own copy of the rows, scaled by its training rows."""
        rows = len(self.codes)
        copies = [clone(scaler).fit(self.design[train]).transform(self.design.copy()) for train, _ in self.folds]
        folds = [(train + rows * fold, test + rows * fold) for fold, (train, test) in enumerate(self.folds)]
        return replace(self, design=np.vstack(copies), codes=np.tile(self.codes, len(folds)), folds=folds)


class Predictor:
    """`predict(subsets)` gives class codes by subset and test row, the folds end to end."""

    compiled = True
    batch_length = 1

    def __init__(self, trial: Trial) -> None:
        self.trial, self.truth = trial, trial.truth

    def predict(self, subsets: Matrix) -> Matrix:
        raise NotImplementedError

    def count_correct(self, subsets: Matrix, places: Matrix) -> tuple[Matrix, Matrix]:
        return places, np.count_nonzero(self.predict(subsets) == self.truth, axis=1)


def predictor_for(estimator: Any, trial: Trial, X: Any, y: Any) -> Predictor:
    """Subclasses may predict differently, so only the exact types take a fast way."""
    model, scaler = estimator, None
    if type(model) is Pipeline and len(model) == 2 and type(model[0]) in COLUMN_SCALERS:
        scaler, model = model[0], model[1]
    k = _neighbours_asked(model)
    if k is None and type(model) is not fuzzy_svm.FuzzySVM:
        return AnyClassifier(trial, estimator, X, y)
    # One real fit lets the estimator itself refuse bad settings, too few rows or missing values.
    train = min((train for train, _ in trial.folds), key=len)
    clone(estimator).fit(trial.design[train, :1], trial.codes[train]).predict(trial.design[:1, :1])
    if np.isnan(trial.design).any():
        raise InputError(f"{type(model).__name__} cannot take missing values (NaN). Impute them first.")
    trial = trial if scaler is None else trial.scaled(scaler)
    return Machines(trial, fuzzy_svm.checked_cost(model)) if k is None else Neighbours(trial, k)


def _neighbours_asked(model: Any) -> int | None:
    if type(model) is NearestNeighbours:
        return model.k
    if type(model) is KNeighborsClassifier and model.weights in ("uniform", None) and not model.metric_params:
        euclidean = model.metric in ("euclidean", "l2") or (model.metric == "minkowski" and model.p == 2)
        return model.n_neighbors if euclidean else None
    return None


class AnyClassifier(Predictor):
    """A fit for each subset and fold. Pipelines and models that take categories get the user's own columns."""

    compiled = False

    def __init__(self, trial: Trial, estimator: Any, X: Any, y: Any) -> None:
        super().__init__(trial)
        self._estimator, self._y = clone(estimator), y
        self._classes = pd.Index(np.unique(np.asarray(y)))
        own_columns = isinstance(X, pd.DataFrame) and getattr(
            estimator, "takes_categories", hasattr(estimator, "steps")
        )
        self._frame = X.copy() if own_columns else None

    def predict(self, subsets: Matrix) -> Matrix:
        return np.array([self._cross_validate(subset[subset >= 0]) for subset in subsets])

    def _cross_validate(self, columns: Matrix) -> Matrix:
        trial = self.trial
        x = trial.design[:, np.isin(trial.sources, columns)] if self._frame is None else self._frame.iloc[:, columns]
        predicted = [
            clone(self._estimator)
            .fit(_safe_indexing(x, train), _safe_indexing(self._y, train))
            .predict(_safe_indexing(x, test))
            for train, test in trial.folds
        ]
        return self._classes.get_indexer(np.concatenate(predicted))


class Compiled(Predictor):
    def __init__(self, trial: Trial, work_per_subset: int) -> None:
        super().__init__(trial)
        self.batch_length = int(np.clip(WORK_PER_BATCH // work_per_subset, 1, LONGEST_BATCH))
        self._values = np.array(trial.design.T, order="C")
        # Each column's rows in `_values`, padded with -1; the padding of a subset picks the last, empty entry.
        widths = np.bincount(trial.sources)
        self._spans = np.full((len(widths) + 1, widths.max()), -1)
        self._spans[:-1][np.arange(widths.max()) < widths[:, None]] = np.arange(len(trial.sources))

    def _in_design(self, subsets: Matrix) -> Matrix:
        if self._spans.shape[1] == 1:
            return subsets
        spread = self._spans[subsets].reshape(len(subsets), -1)
        packed = np.take_along_axis(spread, np.argsort(spread < 0, axis=1, kind="stable"), axis=1)
        return np.ascontiguousarray(packed[:, : (spread >= 0).sum(axis=1).max()])


class Neighbours(Compiled):
    def __init__(self, trial: Trial, k: int) -> None:
        longest = max(len(train) for train, _ in trial.folds)
        super().__init__(trial, len(trial.truth) * longest)
        self._k = int(k)
        self._train = np.zeros((longest, len(trial.folds)), dtype=np.uint32)
        self._labels = np.full(self._train.shape, -1)
        for fold, (train, _) in enumerate(trial.folds):
            self._train[: len(train), fold], self._labels[: len(train), fold] = train, trial.codes[train]
        self._test = np.concatenate([test for _, test in trial.folds])
        self._fold = np.repeat(np.arange(len(trial.folds)), [len(test) for _, test in trial.folds])

    def predict(self, subsets: Matrix) -> Matrix:
        subsets = self._in_design(subsets)
        parts = []
        for start in range(0, len(self._test), LANES):
            # Repeating lanes up to a multiple of 16 spares the vectorised loops their slow remainders.
            lanes = np.arange(start, min(start + LANES, len(self._test)))
            lanes = np.resize(lanes, -(-len(lanes) // 16) * 16)
            train, labels = (table.take(self._fold[lanes], axis=1) for table in (self._train, self._labels))
            parts.append(vote_by_subset(self._values, train, labels, self._test[lanes], self._k, subsets))
        return np.hstack(parts)[:, : len(self._test)]


class Machines(Compiled):
    def __init__(self, trial: Trial, C: float) -> None:
        super().__init__(trial, sum(len(train) ** 2 for train, _ in trial.folds))
        self._C = C
        self._pairs = [list(fuzzy_svm.pairs(trial.codes[train])) for train, _ in trial.folds]

    def predict(self, subsets: Matrix) -> Matrix:
        subsets = self._in_design(subsets)
        parts = []
        for (train, test), pairs in zip(self.trial.folds, self._pairs, strict=True):
            decisions = {}
            for first, second, rows, signs in pairs:
                decisions[first, second], error = solve_by_subset(
                    self._values, train[rows], signs, self._C, subsets, test
                )
                fuzzy_svm.warn_if_rough(error)
            parts.append(fuzzy_svm.winners(fuzzy_svm.memberships(decisions, self.trial.codes.max() + 1)))
        return np.hstack(parts)
