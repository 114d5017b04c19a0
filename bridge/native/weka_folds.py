"""WEKA's cross-validation folds, with the training rows in WEKA's order."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import check_consistent_length, column_or_1d

from bridge.base import Matrix
from bridge.base.settings import check_count
from bridge.errors import InputError
from bridge.native.java_random import LEAST_SEED, JavaRandom
from bridge.tables.outcome import typed_outcome

Split = tuple[Matrix, Matrix]


class WekaFolds(BaseCrossValidator):
    """The folds of WEKA's Explorer and command line (`seed`), or of the Experimenter's runs `seed`, `seed` + 1, ...

    All three shuffle each training set in the same way, which matters to networks and forests. Folds are stratified
    when `y` holds classes: text, a categorical, or a few whole numbers. With `groups`, whole groups are dealt.
    """

    def __init__(self, n_splits: int = 10, n_repeats: int = 1, seed: int = 1) -> None:
        self.n_splits = n_splits
        self.n_repeats = n_repeats
        self.seed = seed

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        check_count(self, "n_splits", 2)
        check_count(self, "n_repeats", 1)
        check_count(self, "seed", LEAST_SEED)
        check_consistent_length(X, y, groups)
        strata = _strata(y)
        for repeat in range(self.n_repeats):
            yield from deal_folds(np.shape(X)[0], self.n_splits, JavaRandom(self.seed + repeat), strata, groups)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits * self.n_repeats


def deal_folds(rows: int, folds: int, random: JavaRandom, strata: Matrix | None, groups: Any = None) -> list[Split]:
    """One cross-validation, as (training rows, test rows). `strata` holds class codes, or None for numbers."""
    if groups is None:
        return _deal(rows, "rows", folds, random, strata)
    codes = pd.factorize(np.asarray(groups), use_na_sentinel=False)[0]
    members = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    usual_class = None if strata is None else np.array([np.bincount(strata[group]).argmax() for group in members])
    return [
        (np.concatenate([members[group] for group in train]), np.concatenate([members[group] for group in test]))
        for train, test in _deal(len(members), "groups", folds, random, usual_class)
    ]


def _deal(count: int, units: str, folds: int, random: JavaRandom, strata: Matrix | None) -> list[Split]:
    if folds > count:
        raise InputError(f"{folds} folds need at least {folds} {units}; got n_samples={count}. Use fewer folds.")
    order = random.permutation(count)
    if strata is None:
        tests = np.array_split(order, folds)
    else:
        gathered = _gather_classes(order.tolist(), strata.tolist())
        tests = [gathered[fold::folds] for fold in range(folds)]
    trains = (np.concatenate(tests[:fold] + tests[fold + 1 :]) for fold in range(folds))
    return [(train[random.permutation(len(train))], test) for train, test in zip(trains, tests, strict=True)]


def _gather_classes(order: list[int], strata: list[int]) -> Matrix:
    """Bring each class together by swaps. They reorder the classes still to come, so a sort would not match WEKA."""
    placed = 0
    while placed < len(order):
        wanted = strata[order[placed]]
        for position in range(placed, len(order)):
            if strata[order[position]] == wanted:
                order[placed], order[position] = order[position], order[placed]
                placed += 1
    return np.array(order)


def _strata(y: Any) -> Matrix | None:
    if y is None:
        return None
    task = getattr(y, "attrs", {}).get("task")
    outcome = typed_outcome(pd.Series(y if np.ndim(y) == 1 else column_or_1d(y), name="y"), task)
    return pd.factorize(outcome, use_na_sentinel=False)[0] if isinstance(outcome.dtype, pd.CategoricalDtype) else None
