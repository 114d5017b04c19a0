"""Outer and inner folds."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn import model_selection

from bridge.errors import InputError, listing
from bridge.evaluation.fingerprint import fingerprint
from bridge.tables import Dataset

Split = tuple[np.ndarray, np.ndarray]
ROWS_FOR_A_CORRELATION = 3


@dataclass(frozen=True, eq=False)
class Fold:
    """Row positions; the training rows are in the order that the model gets them."""

    repeat: int
    fold: int
    train: np.ndarray
    test: np.ndarray


@dataclass(frozen=True, eq=False)
class Folds:
    folds: tuple[Fold, ...]
    description: str

    def __iter__(self) -> Iterator[Fold]:
        return iter(self.folds)

    def __len__(self) -> int:
        return len(self.folds)

    def __getitem__(self, position: int) -> Fold:
        return self.folds[position]

    @cached_property
    def key(self) -> str:
        return fingerprint([(fold.repeat, fold.fold, fold.train, fold.test) for fold in self])


def make_folds(cv: Any, data: Dataset, *, repeats: int = 1, random_state: int = 0) -> Folds:
    """`cv` is a number of folds, "loo", a splitter, a list of (train, test), or one fold label per row."""
    require_count("repeats", repeats, 1)
    if data.y is None:
        raise InputError("Cross-validation needs an outcome, and the data have none. Name the target column.")
    groups = None if data.groups is None else np.asarray(data.groups)
    classify = data.task == "classification"
    if isinstance(cv, Integral):
        count = int(cv)
        _require_enough(count, data.y, groups, classify)
        generator = np.random.RandomState(random_state)  # as RepeatedStratifiedKFold, so the folds equal its own
        splits = [split for _ in range(repeats) for split in _k_fold(count, data.y, groups, classify, generator)]
        words = [f"{repeats} repeats of" * (repeats > 1), "stratified" * classify, f"{count}-fold cross-validation"]
        description = " ".join(filter(None, words)) + ", with each group kept whole" * (groups is not None)
    elif repeats > 1:
        raise InputError(
            f"repeats={repeats} needs cv to be a number of folds; other folds would only repeat as they are."
        )
    elif isinstance(cv, Folds):
        _checked([(fold.train, fold.test) for fold in cv], len(data.y), groups)
        return cv
    else:
        splits, description = _given(cv, data.X, data.y, groups)
    return Folds(tuple(_numbered(_checked(splits, len(data.y), groups))), description)


def inner_splits(cv: Any, X: Any, y: Any, groups: Any, classify: bool, random_state: Any) -> list[Split]:
    """The folds of a tuning loop. A number of folds shrinks to what the smallest class allows."""
    if not isinstance(cv, Integral):
        return _checked(_given(cv, X, y, groups)[0], len(y), groups)
    require_count("cv", cv, 2)
    most = _units(y, groups, classify).min()
    if not classify:
        most = min(most, len(y) // ROWS_FOR_A_CORRELATION)
    if groups is not None and len(pd.unique(groups)) < 2:
        raise InputError("Tuning needs at least 2 groups among the training rows, but they hold 1. Use more folds.")
    return _k_fold(max(2, min(int(cv), int(most))), y, groups, classify, random_state)


def require_count(name: str, value: Any, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}; got {value!r}.")


def _units(y: Any, groups: Any, classify: bool) -> pd.Series:
    """How many rows, or groups, each class has."""
    labels = pd.Series(np.ravel(y) if classify else np.zeros(len(y)))
    return labels.value_counts() if groups is None else pd.Series(groups).groupby(labels).nunique()


def _require_enough(count: int, y: Any, groups: Any, classify: bool) -> None:
    require_count("cv", count, 2)
    units, unit = _units(y, groups, classify), "rows" if groups is None else "groups"
    if classify and units.min() < 2:
        raise InputError(
            f"Cross-validation needs at least 2 {unit} in each class, but {listing(units.index[units < 2])} has 1. "
            "Merge that class with another, or leave it out."
        )
    if count > units.min():
        where = f" in each class, but {listing([units.idxmin()])} has" if classify else ", but there are"
        raise InputError(f"{count} folds need {count} {unit}{where} {units.min()}. Use fewer folds, or 'loo'.")


def _k_fold(count: int, y: Any, groups: Any, classify: bool, random_state: Any) -> list[Split]:
    labels = np.ravel(y)
    options = {"n_splits": count, "shuffle": random_state is not None, "random_state": random_state}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")  # the summary notes undefined scores
        if groups is None:
            plain = model_selection.StratifiedKFold if classify else model_selection.KFold
            return list(plain(**options).split(labels, labels))
        codes = pd.factorize(groups)[0]
        if classify and pd.Series(labels).value_counts().max() >= count:
            splits = list(model_selection.StratifiedGroupKFold(**options).split(labels, labels, codes))
            if all(len(test) for _, test in splits):
                return splits
        return list(model_selection.GroupKFold(**options).split(labels, labels, codes))


def _given(cv: Any, X: Any, y: Any, groups: Any) -> tuple[list[Any], str]:
    if isinstance(cv, str) and cv.lower() == "loo":
        if groups is None:
            return _by_label(np.arange(len(y))), "leave-one-out cross-validation"
        return _by_label(groups), "leave-one-group-out cross-validation"
    if isinstance(cv, str) or not (hasattr(cv, "split") or np.iterable(cv)):
        raise InputError(
            f"cv must be a number of folds, 'loo', a splitter, (train, test) pairs or a label for each row; got {cv!r}."
        )
    if hasattr(cv, "split"):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The groups parameter is ignored")  # a split group is refused below
            try:
                return list(cv.split(X, y, groups)), f"the folds of {type(cv).__name__}"
            except ValueError as error:
                raise InputError(f"{type(cv).__name__} cannot split these data: {error}") from error
    named = isinstance(cv, pd.Series) and not isinstance(cv.index, pd.RangeIndex) and cv.index.is_unique
    if named and isinstance(y, pd.Series) and y.index.isin(cv.index).all():
        cv = cv.loc[y.index]
    items = list(cv)
    if items and all(np.iterable(item) and not isinstance(item, str) for item in items):
        return items, "the folds given"
    if len(items) != len(y) or pd.isna(items).any():
        raise InputError(f"cv needs a fold label for each of the {len(y)} rows; it has {pd.notna(items).sum()}.")
    return _by_label(items), "the folds given"


def _by_label(labels: Any) -> list[Split]:
    codes, names = pd.factorize(pd.Series(labels), sort=True)
    return [(np.flatnonzero(codes != k), np.flatnonzero(codes == k)) for k in range(len(names))]


def _checked(splits: list[Any], rows: int, groups: Any) -> list[Split]:
    if not splits or any(len(split) != 2 for split in splits):
        raise InputError("cv must give at least one fold, each as a pair of training rows and test rows.")
    checked = [(_positions(train, rows), _positions(test, rows)) for train, test in splits]
    codes, names = pd.factorize(np.arange(rows) if groups is None else groups)
    for number, (train, test) in enumerate(checked):
        if len(both := np.intersect1d(train, test)):
            raise InputError(f"Test rows must stay out of training, but fold {number} has row {listing(both)} in both.")
        if len(np.unique(test)) < len(test):
            raise InputError(f"A fold tests each row once, but fold {number} repeats a test row.")
        if groups is not None and len(both := np.intersect1d(codes[train], codes[test])):
            raise InputError(
                f"A group must stay on one side of a fold, but fold {number} splits {listing(names[both], 3)}. "
                "Give cv as a number, or use a splitter that takes groups."
            )
    return checked


def _positions(given: Any, rows: int) -> np.ndarray:
    positions = np.asarray(given)
    if positions.dtype == bool and positions.shape == (rows,):
        positions = np.flatnonzero(positions)
    valid = positions.ndim == 1 and positions.size and positions.dtype.kind in "iu"
    if not valid or positions.min() < 0 or positions.max() >= rows:
        raise InputError(
            f"Each side of a fold needs one or more row positions from 0 to {rows - 1}; "
            f"got [{listing(positions.ravel(), 4)}]."
        )
    return positions.astype(np.int64)


def _numbered(splits: list[Split]) -> Iterator[Fold]:
    """A new repeat begins when a row is tested again."""
    repeat, fold, tested = 0, 0, set[int]()
    for train, test in splits:
        if not tested.isdisjoint(test.tolist()):
            repeat, fold, tested = repeat + 1, 0, set()
        yield Fold(repeat, fold, train, test)
        fold += 1
        tested.update(test.tolist())
