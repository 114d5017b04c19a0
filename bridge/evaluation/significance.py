"""Tests between models, and against chance."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations, pairwise
from math import nan, sqrt
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtrc, stdtr

from bridge.base import Matrix
from bridge.errors import InputError, unknown
from bridge.evaluation.intervals import ROUNDING, Correction
from bridge.evaluation.metrics import CLASSIFICATION, HEADLINE, METRICS, NAMES
from bridge.evaluation.paper_statistics import student_t
from bridge.evaluation.records import Record, records_of
from bridge.results.result import Result
from bridge.results.schema import KEYS, TABLES

CORRECTED, STUDENT, BINOMIAL, PERMUTATION = "corrected resampled t", "Student's t", "binomial", "permutation"
TEXTBOOK = "Nadeau-Bengio t"
REPEATS_IN_FULL = "the textbook correction, which counts every repeat's folds: P is too small on small cohorts"
PAPERS_KIND = "the papers' kind of test: it takes {} to be independent, so its spread is too narrow and P too small"
DIFFERENT_FOLDS = "A paired test needs scores from the same data and folds, and these differ. Evaluate them in one run."

Row = dict[str, Any]


def holm(p: Any) -> Matrix:
    """Holm's step-down adjustment. A missing P value stays missing, and is not counted."""
    values = np.asarray(p, dtype=float)
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    adjusted = np.full(len(values), nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(values[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted


def paired_t(differences: Matrix, correction: Correction, subjects: int) -> tuple[float, float]:
    """The statistic and two-sided P of a mean difference between two models' scores."""
    if len(differences) < 2:
        return nan, nan
    mean, spread = float(differences.mean()), float(differences.std(ddof=1))
    if np.abs(differences).max() < ROUNDING:
        return 0.0, 1.0
    # The same gap in every fold is no proof of certainty: take the error of a count of subjects instead.
    error = spread * sqrt(correction.factor) if spread > ROUNDING else sqrt(abs(mean) / subjects)
    return mean / error, float(2 * stdtr(correction.freedom, -abs(mean / error)))


def model_tests(records: list[Record], metrics: Sequence[str] | None = None) -> pd.DataFrame:
    """Every pair of models, each step from one set of blocks to the next, and accuracy against guessing."""
    rows: list[Row] = []
    for family in _grouped(records, "toolchain", "arm", "outcome"):
        names = _tested_metrics(family, metrics)
        rivals = [pair for group in _grouped(family, "blocks") for pair in combinations(group, 2)]
        steps = [(after, before) for group in _grouped(family, "model") for before, after in pairwise(group)]
        rows += _pair_tests(rivals, "model", names) + _pair_tests(steps, "blocks", names)
        rows += _adjusted([_against_guessing(record) for record in family if record.task == CLASSIFICATION])
    return pd.DataFrame(rows, columns=TABLES["tests"])


def compare_results(first: Result, second: Result, metrics: Sequence[str] | None = None) -> pd.DataFrame:
    """Test each model of one run against each of another, which must have used the same data and folds."""
    if any(first.provenance.get(name) != second.provenance.get(name) for name in ("data_hash", "folds_hash")):
        raise InputError(DIFFERENT_FOLDS)
    ours, theirs = records_of(first), records_of(second)
    rows: list[Row] = []
    for family in _grouped(ours + theirs, "arm", "outcome"):
        pairs = [(a, b) for a in family if a in ours for b in family if b in theirs]
        rows += _pair_tests(pairs, "model", _tested_metrics(family, metrics))
    return pd.DataFrame(rows, columns=TABLES["tests"])


def permutation_tests(result: Result, null_scores: pd.DataFrame) -> pd.DataFrame:
    """Each model against the best of all models on each permuted outcome: P = (b + 1) / (N + 1).

    `null_scores` is a table of scores with a further column, `permutation`.
    """
    rows = []
    total = null_scores["permutation"].nunique()
    means = null_scores.groupby(["metric", *KEYS, "permutation"], observed=True)["value"].mean().reset_index()
    for family in _grouped(records_of(result), "arm", "outcome"):
        (metric,), key = _tested_metrics(family), family[0].key
        sign = METRICS[metric].sign
        null = means[(means["metric"] == metric) & (means["arm"] == key["arm"]) & (means["outcome"] == key["outcome"])]
        best = (sign * null["value"]).groupby(null["permutation"]).max().dropna().to_numpy(dtype=float)
        note = f"against the best of {len(family)} model(s) in each of {total:,} permutations of the whole pipeline"
        if failed := total - len(best):
            note += f"; {failed:,} gave no score and count against the model"
        for record in family:
            observed = record.scores[metric].mean()
            as_good = total - np.count_nonzero(best < sign * observed - ROUNDING)
            p = (as_good + 1) / (total + 1)
            gain = observed - null.loc[(null[KEYS] == pd.Series(record.key)).all(axis=1), "value"].mean()
            rows.append([*record.key.values(), "chance", metric, PERMUTATION, gain, observed, p, p, note])
    return pd.DataFrame(rows, columns=TABLES["tests"])


def _grouped(records: list[Record], *names: str) -> list[list[Record]]:
    groups = defaultdict(list)
    for record in records:
        if len(record.scores):
            groups[tuple(record.key[name] for name in names)].append(record)
    return list(groups.values())


def _tested_metrics(family: list[Record], asked: Sequence[str] | None = None) -> list[str]:
    """By default the headline; but accuracy or RMSE if single folds, or some of the models, have no headline."""
    task = family[0].task
    if asked is not None:
        if wrong := [name for name in asked if name not in METRICS]:
            raise unknown("metric", wrong[0], METRICS)
        return [name for name in asked if name in NAMES[task]]
    usable = all(not record.pooled and record.scores[HEADLINE[task]].notna().any() for record in family)
    return [NAMES[task][0 if usable else 1]]


def _pair_tests(pairs: list[tuple[Record, Record]], differing: str, metrics: list[str]) -> list[Row]:
    """Each kind of test on each metric is adjusted over all the pairs."""
    kinds = defaultdict(list)
    for metric in metrics:
        scores = {record: record.scores[metric].to_dict() for record in {record for pair in pairs for record in pair}}
        for first, second in pairs:
            for row in _tests_of_pair(first, second, scores):
                if differing == "blocks":
                    row["note"] = "; ".join(filter(None, ["the gain over the blocks before", row["note"]]))
                kinds[metric, row["test"]].append(
                    {**first.key, "against": second.key[differing], "metric": metric, **row}
                )
    return [row for rows in kinds.values() for row in _adjusted(rows)]


def _tests_of_pair(first: Record, second: Record, scores: dict[Record, dict[Any, float]]) -> list[Row]:
    shared = [fold for fold in first.test_rows if fold in second.test_rows]
    if any(first.test_rows[fold] != second.test_rows[fold] for fold in shared):
        return [{"test": CORRECTED, "p": nan, "note": DIFFERENT_FOLDS}]
    a, b = (np.array([scores[record][fold] for fold in shared]) for record in (first, second))
    scored = ~np.isnan(a - b)
    a, b, folds = a[scored], b[scored], int(scored.sum())
    if folds < 2:
        return [{"test": CORRECTED, "p": nan, "note": "not tested: fewer than two folds were scored by both"}]
    notes = [f"on the {folds} folds that both scored"] if folds < max(len(first.scores), len(second.scores)) else []

    def row(test: str, found: tuple[float, float], *caveat: str) -> Row:
        numbers = {"difference": float((a - b).mean()), "statistic": found[0], "p": found[1]}
        return {"test": test, **numbers, "note": "; ".join([*notes, *caveat])}

    ours, textbook = Correction.resampled(folds, first.test_to_train), Correction.textbook(folds, first.test_to_train)
    if first.pooled:
        ours = textbook = Correction.pooled(min(folds, first.folds_per_repeat))
    rows = [row(CORRECTED, paired_t(a - b, ours, first.subjects))]
    if textbook != ours:
        rows.append(row(TEXTBOOK, paired_t(a - b, textbook, first.subjects), REPEATS_IN_FULL))
    return [*rows, row(STUDENT, student_t(a, b), PAPERS_KIND.format("folds"))]


def _against_guessing(record: Record) -> Row:
    """One-sided, against always guessing the largest class."""
    rate = record.class_sizes.max() / record.subjects
    return {
        **record.key,
        "against": "no-information rate",
        "metric": "accuracy",
        "test": BINOMIAL,
        "difference": record.correct / record.subjects - rate,
        "statistic": float(record.correct),
        "p": float(bdtrc(record.correct - 1, record.subjects, rate)),
        "note": f"{record.correct} of {record.subjects} subjects against a rate of {rate:.3f}; "
        + PAPERS_KIND.format("predictions"),
    }


def _adjusted(rows: list[Row]) -> list[Row]:
    return [{**row, "p_adjusted": p} for row, p in zip(rows, holm([row["p"] for row in rows]), strict=True)]
