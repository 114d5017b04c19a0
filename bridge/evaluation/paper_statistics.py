"""The classical tests that the papers print. On cross-validated results they claim more than they should."""

from math import nan
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc, stdtr

from bridge.base import Matrix
from bridge.errors import InputError
from bridge.evaluation.fisher import fisher
from bridge.evaluation.intervals import exact_interval
from bridge.evaluation.metrics import CLASSIFICATION
from bridge.evaluation.records import records_of
from bridge.results.result import Result
from bridge.results.schema import TABLES

__all__ = ["binomial_interval", "chi_square", "fisher", "pooled_summary", "student_t", "student_t_from_summary"]


class Significance(NamedTuple):
    """A statistic and its two-sided P value; arrays of them if the inputs were arrays."""

    statistic: Any
    p: Any


def student_t(first: Any, second: Any) -> Significance:
    """Two samples with a pooled variance, as R's `t.test(var.equal = TRUE)`. Missing values are left out."""
    a, b = (values[~np.isnan(values)] for values in (np.asarray(first, dtype=float), np.asarray(second, dtype=float)))
    if min(len(a), len(b)) < 2:
        raise InputError(f"Student's t-test needs two values or more in each sample; they have {len(a)} and {len(b)}.")
    return student_t_from_summary(a.mean(), a.std(ddof=1), len(a), b.mean(), b.std(ddof=1), len(b))


def student_t_from_summary(mean1: Any, sd1: Any, n1: Any, mean2: Any, sd2: Any, n2: Any) -> Significance:
    """The same from printed means, SDs and sizes. It is undefined if both samples hold one and the same value."""
    freedom = np.add(n1, n2) - 2
    with np.errstate(divide="ignore", invalid="ignore"):
        variance = ((n1 - 1) * np.square(sd1) + (n2 - 1) * np.square(sd2)) / freedom
        t = (mean1 - mean2) / np.sqrt(variance * (freedom + 2) / (n1 * n2))
    return Significance(t, 2 * stdtr(freedom, -np.abs(t)))


def binomial_interval(successes: int, trials: int) -> tuple[float, float]:
    """The exact 95% interval for a proportion, as R's `binom.test`."""
    if not 0 <= successes <= trials or trials < 1:
        raise InputError(f"Successes must be a count from 0 to the number of trials; got {successes} of {trials}.")
    return exact_interval(successes, trials)


def expected_counts(counts: Matrix) -> Matrix:
    """What independence predicts for a table, or for each of a stack of them."""
    total = counts.sum(axis=(-2, -1), keepdims=True)
    return counts.sum(axis=-1, keepdims=True) * counts.sum(axis=-2, keepdims=True) / np.maximum(total, 1)


def chi_square(table: Any) -> Significance:
    """Pearson's test without continuity correction, for a table or a stack. Empty rows and columns are left out."""
    counts = np.asarray(table, dtype=float)
    if counts.ndim < 2 or not (counts >= 0).all():
        raise InputError(f"The chi-square test needs a table of counts, with none negative or missing; got {table}.")
    expected = expected_counts(counts)
    statistic = ((counts - expected) ** 2 / np.where(expected > 0, expected, 1)).sum(axis=(-2, -1))
    rows, columns = (np.maximum(counts.any(axis=axis).sum(axis=-1) - 1, 0) for axis in (-1, -2))
    return Significance(statistic, chdtrc(np.where(rows * columns > 0, rows * columns, nan), statistic))


def pooled_summary(result: Result) -> pd.DataFrame:
    """Summary rows from all held-out predictions taken together, with the exact binomial interval for accuracy."""
    rows = []
    note = "the paper's statistic, and too narrow: cross-validated predictions are not independent"
    for record in records_of(result):
        if record.task != CLASSIFICATION or record.scores.empty:
            continue
        for metric in ("accuracy", "sensitivity", "specificity", "auc"):
            estimate, low, high, method = record.pooled_scores[metric], nan, nan, "pooled over folds, as in the paper"
            if metric == "accuracy":
                low, high = exact_interval(estimate * record.subjects, record.subjects)
                method += "; exact binomial 95% interval"
            key = record.key.values()
            rows.append([*key, f"pooled_{metric}", estimate, low, high, method, nan, len(record.scores), note])
    return pd.DataFrame(rows, columns=TABLES["summary"]).dropna(subset="estimate", ignore_index=True)
