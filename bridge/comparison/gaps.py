"""How far apart two models' held-out results are, from a Result's tables."""

from dataclasses import dataclass
from math import nan
from typing import Any

import numpy as np
import pandas as pd

from bridge.results import Result
from bridge.results.schema import DECISION, KEYS, PROBABILITY

Keys = tuple[Any, ...]
FOLD = ["repeat", "fold"]
# Tuned numbers that are computed, such as a lambda on glmnet's path, carry rounding.
TUNING_ROUNDING = 1e-6


@dataclass(frozen=True)
class Gap:
    by_fold: pd.Series  # the largest difference in each fold that both sides finished; NaN if only labels compare
    label_agreement: float
    unmatched_folds: int

    @property
    def largest(self) -> float:
        return float(self.by_fold.max())

    def worst_folds(self, beyond: float, most: int) -> list[tuple[int, int]]:
        return self.by_fold[~(self.by_fold <= beyond)].sort_values(ascending=False, kind="stable").index[:most].tolist()


def rows_of(table: pd.DataFrame, keys: Keys) -> pd.DataFrame:
    return table[np.logical_and.reduce([table[name] == value for name, value in zip(KEYS, keys, strict=True)])]


def outputs(result: Result, keys: Keys) -> pd.DataFrame:
    """The numbers that a model gave, by fold and sample. A numeric outcome is in units of its standard deviation."""
    table = rows_of(result.predictions, keys).set_index([*FOLD, "sample"])
    if _is_regression(result, keys):
        return table[["predicted"]].astype(float) / (table["truth"].astype(float).std(ddof=0) or 1)
    numbers = table[[name for name in table if name == "score" or name.startswith((PROBABILITY, DECISION))]]
    numbers = numbers.dropna(axis=1, how="all").astype(float)
    # An SVM's probabilities come from a random split, so only its decision values count.
    chances = [name for name in numbers if name.startswith(PROBABILITY)]
    others = numbers.drop(columns=chances)
    if any(name.startswith(DECISION) for name in others):
        return others.drop(columns="score", errors="ignore")
    scored_by_chance = "score" not in others or any(others["score"].equals(numbers[name]) for name in chances)
    return numbers if scored_by_chance else others


def gap_between(result: Result, first: Keys, second: Keys) -> Gap:
    ours, theirs = outputs(result, first), outputs(result, second)
    folds = [set(side.index.droplevel("sample")) for side in (ours, theirs)]
    ours, theirs = ours.align(theirs, join="inner")
    by_fold = (ours - theirs).abs().max(axis=1).groupby(level=FOLD).max()
    return Gap(by_fold, _label_agreement(result, first, second), len(folds[0] ^ folds[1]))


def feature_overlap(result: Result, first: Keys, second: Keys) -> float:
    """Shared features over all features that either side chose, averaged over folds; NaN unless both select."""
    ours, theirs = (rows_of(result.selections, keys).groupby(FOLD)["feature"].agg(set) for keys in (first, second))
    if ours.empty or theirs.empty:
        return nan
    pairs = [(ours.get(fold, set()), theirs.get(fold, set())) for fold in ours.index.union(theirs.index)]
    return float(np.mean([len(a & b) / len(a | b) for a, b in pairs]))


def tuned_alike(result: Result, first: Keys, second: Keys) -> pd.Series:
    """For each fold in which both sides tuned, whether they chose the same values."""
    both = rows_of(result.tuning, first).merge(rows_of(result.tuning, second), on=[*FOLD, "parameter"])
    ours, theirs = both["value_x"], both["value_y"]
    a, b = (pd.to_numeric(side, errors="coerce").astype(float) for side in (ours, theirs))
    alike = (ours.astype(str) == theirs.astype(str)) | np.isclose(a, b, rtol=TUNING_ROUNDING, atol=0)
    return alike.groupby([both["repeat"], both["fold"]]).all()


def _label_agreement(result: Result, first: Keys, second: Keys) -> float:
    if _is_regression(result, first):
        return nan
    both = rows_of(result.predictions, first).merge(rows_of(result.predictions, second), on=[*FOLD, "sample"])
    return float((both["predicted_x"].astype(str) == both["predicted_y"].astype(str)).mean())


def _is_regression(result: Result, keys: Keys) -> bool:
    return result.provenance["outcomes"][keys[KEYS.index("outcome")]]["task"] == "regression"
