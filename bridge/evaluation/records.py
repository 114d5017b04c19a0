"""A Result cut into one record per candidate, as the statistics need it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bridge.base import Matrix
from bridge.evaluation.metrics import CLASSIFICATION, NAMES, fold_metrics
from bridge.results.result import Result
from bridge.results.schema import DECISION, KEYS, NESTED, PROBABILITY

FOLD = ["repeat", "fold"]


@dataclass(eq=False)
class Record:
    """One model's held-out results in one toolchain, arm, outcome and set of blocks."""

    key: dict[str, Any]
    outcome: dict[str, Any]
    scores: pd.DataFrame  # a row per (repeat, fold), a column per metric
    predictions: pd.DataFrame
    messages: pd.DataFrame
    selections: pd.DataFrame
    test_to_train: float

    @property
    def task(self) -> str:
        return self.outcome["task"]

    @property
    def classes(self) -> list[Any]:
        return list(self.outcome["classes"])

    @property
    def positive(self) -> int:
        """The positive class's position."""
        label = self.outcome.get("positive")
        return len(self.classes) - 1 if label is None else self.classes.index(label)

    @cached_property
    def truth(self) -> Matrix:
        """Numbers, or positions in `classes`; so is `predicted`."""
        return self._values("truth")

    @cached_property
    def predicted(self) -> Matrix:
        return self._values("predicted")

    @cached_property
    def subject(self) -> Matrix:
        """For each prediction, its subject's number."""
        return pd.factorize(self.predictions["sample"])[0]

    @cached_property
    def fold(self) -> Matrix:
        """For each prediction, its fold's row in `scores`."""
        return self.scores.index.get_indexer(pd.MultiIndex.from_frame(self.predictions[FOLD]))

    @cached_property
    def subjects(self) -> int:
        return int(self.subject.max()) + 1

    @cached_property
    def folds_per_repeat(self) -> int:
        return int(np.bincount(self.scores.index.get_level_values("repeat")).max())

    @cached_property
    def correct(self) -> int:
        """How many subjects are classified rightly, each counting once however often it was predicted."""
        return round((np.bincount(self.subject, self.truth == self.predicted) / np.bincount(self.subject)).sum())

    @cached_property
    def class_sizes(self) -> Matrix:
        first_rows = np.unique(self.subject, return_index=True)[1]
        return np.bincount(self.truth[first_rows], minlength=len(self.classes))

    @cached_property
    def pooled(self) -> bool:
        """Whether most test folds are too small to score alone, as under leave-one-out."""
        small = np.bincount(self.fold) < 3
        if self.task == CLASSIFICATION:
            classes_met = np.unique(self.fold * len(self.classes) + self.truth) // len(self.classes)
            small = np.bincount(classes_met) < 2
        return bool(small.mean() > 0.5)

    @cached_property
    def pooled_scores(self) -> dict[str, float]:
        """Each metric on all the predictions of a repeat together, averaged over repeats."""
        arrays = [self.truth, self.predicted]
        classes: tuple[Any, ...] = ()
        if self.task == CLASSIFICATION:
            probabilities, decisions = self._by_class(PROBABILITY), self._by_class(DECISION)
            several = probabilities if np.isnan(decisions).all() else decisions
            score = self.predictions["score"].to_numpy(dtype=float) if len(self.classes) == 2 else several
            arrays += [score, probabilities]
            classes = (range(len(self.classes)), self.positive)
        repeats = [
            fold_metrics(self.task, *(array[rows] for array in arrays), *classes)
            for rows in self.predictions.groupby("repeat").indices.values()
        ]
        return pd.DataFrame(repeats).mean().to_dict()

    @cached_property
    def test_rows(self) -> dict[tuple[int, int], int]:
        """A fingerprint of each fold's test samples and their outcomes, whatever their order."""
        hashes = pd.util.hash_pandas_object(self.predictions[["sample", "truth"]], index=False).to_numpy()
        sums = np.zeros(len(self.scores), dtype=np.uint64)
        np.add.at(sums, self.fold, hashes)
        return dict(zip(self.scores.index, sums.tolist(), strict=True))

    def _by_class(self, prefix: str) -> Matrix:
        return self.predictions.reindex(columns=[f"{prefix}{label}" for label in self.classes]).to_numpy(dtype=float)

    def _values(self, column: str) -> Matrix:
        if self.task != CLASSIFICATION:
            return self.predictions[column].to_numpy(dtype=float)
        codes, labels = pd.factorize(self.predictions[column])
        # Labels become text when outcomes of several types share one column.
        positions = {name: j for j, label in enumerate(self.classes) for name in (str(label), label)}
        return np.array([positions[label] for label in labels], dtype=int)[codes]


def records_of(result: Result) -> list[Record]:
    """Every candidate, even one that never scored: the nested arm first, and otherwise in the run's order."""
    tables = (result.scores, result.predictions, result.messages, result.selections)
    scores, predictions, messages, selections = (_Parts(table) for table in tables)
    shares = _test_to_train(result.folds)
    records = []
    for values in dict.fromkeys([*scores.rows, *messages.rows]):
        key = dict(zip(KEYS, values, strict=True))
        outcome = result.provenance["outcomes"][key["outcome"]]
        by_fold = scores[values].pivot(index=FOLD, columns="metric", values="value")
        by_fold = by_fold.reindex(columns=NAMES[outcome["task"]]).astype(float)
        share = shares[key["arm"], key["outcome"]]
        records.append(Record(key, outcome, by_fold, predictions[values], messages[values], selections[values], share))
    return sorted(records, key=lambda record: record.key["arm"] != NESTED)


class _Parts:
    """A table's rows by candidate."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.table = table.drop(columns=KEYS)
        found = table.groupby(KEYS, sort=False, observed=True).indices
        self.rows = dict(sorted(found.items(), key=lambda item: item[1][0]))

    def __getitem__(self, key: tuple[Any, ...]) -> pd.DataFrame:
        return self.table.take(self.rows.get(key, []))


def _test_to_train(folds: pd.DataFrame) -> dict[tuple[Any, Any], float]:
    shares = (folds["role"] == "test").groupby([folds["arm"], folds["outcome"]], observed=True).mean()
    return (shares / (1 - shares)).to_dict()
