"""From a run's folds to its summary: estimates, intervals, tests, and what went wrong beside them."""

from collections.abc import Iterator, Sequence
from math import nan
from typing import Any

import numpy as np
import pandas as pd

from bridge.evaluation.intervals import CHANCE, pooled_interval, resampled_interval, subjects_behind
from bridge.evaluation.metrics import CLASSIFICATION, HEADLINE
from bridge.evaluation.records import FOLD, Record, records_of
from bridge.evaluation.significance import PERMUTATION, model_tests, permutation_tests
from bridge.evaluation.stability import selection_tables
from bridge.results.result import Result
from bridge.results.schema import KEYS, PUBLISHED, TABLES

__all__ = ["permutation_tests", "summarise"]

CONFUSION = [*KEYS, "truth", "predicted", "count"]
RESAMPLED = "mean over folds; corrected resampled 95% interval"
REPEATED = ", counting the folds of one repeat"
WIDENED = ", widened to what this many subjects can support"
POOLED = "pooled over folds too small to score alone; 95% interval widened because their predictions are dependent"
OPTIMISTIC = "optimistic: test rows took part in a learned step, as in the paper"


def summarise(result: Result, tested: Sequence[str] | None = None) -> None:
    """Fill the result's summary, its tests, and its tables of confusion, selection frequency and stability.

    `tested` names the metrics on which models are compared; by default, the headline. Permutation tests are kept.
    """
    records = records_of(result)
    rows = [{**record.key, **row} for record in records for row in _summary_rows(record)]
    result.summary = pd.DataFrame(rows, columns=TABLES["summary"])
    tests, permuted = model_tests(records, tested), result.tests[result.tests["test"] == PERMUTATION]
    result.tests = pd.concat([part for part in (tests, permuted) if len(part)] or [tests], ignore_index=True)
    result.details["confusion"] = pd.DataFrame([row for each in records for row in _confusion(each)], columns=CONFUSION)
    result.details.update(selection_tables(records, result.details.get("candidates")))


def _summary_rows(record: Record) -> Iterator[dict[str, Any]]:
    notes = _notes(record)
    if record.scores.empty:
        nothing = dict.fromkeys(("estimate", "low", "high", "sd"), nan)
        yield {**nothing, "metric": HEADLINE[record.task], "method": "not scored", "folds": 0, "note": "; ".join(notes)}
        return
    for metric in record.scores:
        if row := (_pooled if record.pooled else _by_fold)(record, metric):
            yield {**row, "metric": metric, "note": "; ".join(filter(None, [*notes, row["note"]]))}


def _subjects(record: Record, metric: str) -> int:
    if record.task != CLASSIFICATION:
        return record.subjects
    return subjects_behind(metric, record.class_sizes, record.positive)


def _by_fold(record: Record, metric: str) -> dict[str, Any] | None:
    scores = record.scores[metric].to_numpy()
    scores, folds = scores[~np.isnan(scores)], len(scores)
    if not len(scores):
        return None
    low, high, widened = resampled_interval(metric, scores, record.test_to_train, _subjects(record, metric))
    several = len(scores) > 1
    return {
        "estimate": scores.mean(),
        "low": low,
        "high": high,
        "method": RESAMPLED + REPEATED * (folds > record.folds_per_repeat) + WIDENED * widened
        if several
        else "one fold, so no interval",
        "sd": scores.std(ddof=1) if several else nan,
        "folds": len(scores),
        "note": f"undefined in {folds - len(scores)} of {folds} folds" if len(scores) < folds else "",
    }


def _pooled(record: Record, metric: str) -> dict[str, Any] | None:
    estimate = record.pooled_scores[metric]
    if np.isnan(estimate):
        return None
    # Where a fold is a group of rows, the groups are what is independent.
    independent = _subjects(record, metric) * min(record.folds_per_repeat / record.subjects, 1)
    low, high, _ = pooled_interval(metric, estimate, independent)
    return {
        "estimate": estimate,
        "low": low,
        "high": high,
        "method": POOLED,
        "sd": nan,
        "folds": len(record.scores),
        "note": "pooling biases this measure downward; repeated K-fold does not" if metric in CHANCE else "",
    }


def _notes(record: Record) -> list[str]:
    notes = [OPTIMISTIC] if record.key["arm"] == PUBLISHED else []
    messages = record.messages
    if messages.empty:
        return notes
    in_folds = messages["fold"].to_numpy() >= 0
    folds = len({*record.scores.index, *messages.loc[in_folds, FOLD].itertuples(index=False, name=None)})
    failed = (messages["level"] == "error").to_numpy()
    troubles = {
        "failed": failed,
        "did not converge": messages["text"].str.contains("converge", case=False).to_numpy() & ~failed,
        "selected no feature": messages["text"].str.contains("empty selection", case=False).to_numpy(),
    }
    for what, found in troubles.items():
        if count := len(messages.loc[found & in_folds, FOLD].drop_duplicates()):
            notes.append(f"{count} of {folds} folds {what}")
        elif found.any():
            notes.append(f"the fit on all rows {what}")
        if what == "failed" and found.any():
            first_line = messages["text"].to_numpy()[found][0].strip().partition("\n")[0]
            notes[-1] += f" ({first_line[:200]})"
    return notes


def _confusion(record: Record) -> Iterator[list[Any]]:
    """Each subject counts once, shared between cells if repeats disagree about it."""
    if record.task != CLASSIFICATION or record.scores.empty:
        return
    classes, share = record.classes, 1 / np.bincount(record.subject)[record.subject]
    counts = np.bincount(record.truth * len(classes) + record.predicted, share, len(classes) ** 2).round(9)
    for cell, count in enumerate(counts):
        truth, predicted = divmod(cell, len(classes))
        yield [*record.key.values(), str(classes[truth]), str(classes[predicted]), count]
