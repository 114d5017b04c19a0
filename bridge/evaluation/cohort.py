"""Tables that describe the subjects and single features. They use all rows, and never feed a model."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import nan
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from bridge.base import Columns, Matrix
from bridge.errors import InputError, listing
from bridge.evaluation.association import positions_of, regress_each
from bridge.evaluation.fisher import TooLarge, fisher
from bridge.evaluation.paper_statistics import chi_square, expected_counts
from bridge.evaluation.univariate import Moments, class_moments, f_scores, mann_whitney, t_between
from bridge.tables.outcome import positive_class, require_variation, typed_outcome

NORMALITY_LEVEL = 0.05
SMALL_EXPECTED_COUNT = 5
_MOST_FOR_SHAPIRO = 5000

Row = dict[str, Any]
Test = tuple[str, float, float]
UNTESTED = ("", nan, nan)


class _Cohort:
    """`y` holds numbers, or positions in `classes`."""

    def __init__(self, X: Any, y: Any) -> None:
        self.columns = Columns.learn(X)
        self.x, outcome = self.columns.encode(X, "The table"), pd.Series(y)
        if len(outcome) != len(self.x) or outcome.isna().any():
            raise InputError(f"y needs a value for each of the {len(self.x):,} rows; it has {outcome.count():,}.")
        outcome = typed_outcome(outcome, "regression" if _is_read_as_number(y) else None)
        require_variation(outcome)
        self.positive = positive_class(outcome, getattr(y, "attrs", {}).get("positive"))
        self.classes = [] if outcome.dtype.kind == "f" else outcome.cat.categories.tolist()
        self.y = outcome.cat.codes.to_numpy(dtype=int) if self.classes else outcome.to_numpy()


def _is_read_as_number(y: Any) -> bool:
    """A Dataset's outcome has been typed already, and its few distinct numbers must not become classes."""
    return isinstance(y, pd.Series) and "positive" in y.attrs and y.dtype.kind == "f"


def cohort_table(X: Any, y: Any) -> pd.DataFrame:
    """Each variable by outcome group, with its test; for a numeric outcome, each one's relation to it.

    Numbers that look normal in every group (Shapiro-Wilk) get mean (SD) and Student's t-test or ANOVA; others get
    median [quartiles] and Mann-Whitney or Kruskal-Wallis. Categories and 0/1 columns get count (%) and chi-square,
    or Fisher's test if an expected count is under 5.
    """
    cohort = _Cohort(X, y)
    groups = {f"all (n = {len(cohort.y):,})": np.ones(len(cohort.y), dtype=bool)}
    for code, label in enumerate(cohort.classes):
        groups[f"{label} (n = {np.count_nonzero(cohort.y == code):,})"] = cohort.y == code
    rows: list[Row] = []
    lines: list[Row]
    for j, name in enumerate(cohort.columns.names):
        values, levels = cohort.x[:, j], cohort.columns.levels.get(j)
        present = ~np.isnan(values)
        if levels is None and np.isin(values[present], (0, 1)).all():
            levels = pd.Index([0, 1])
        parts = {heading: values[members & present] for heading, members in groups.items()}
        pair = values[present], cohort.y[present]
        if not present.any():
            lines, test = [{"level": "", "shown": ""}], UNTESTED
        elif levels is None:
            lines, test = _numbers(parts, *pair, cohort)
        else:
            lines, test = list(_levels(parts, levels)), _category_test(*pair, cohort)
        lines[0].update(zip(("test", "statistic", "p"), test, strict=True), missing=np.count_nonzero(~present))
        rows += [{"variable": name, **line} for line in lines]
    table = pd.DataFrame(rows, columns=["variable", "level", "shown", *groups, "missing", "test", "statistic", "p"])
    return table.fillna(dict.fromkeys([*groups, "test"], "")).astype({"missing": "Int64"})


def group_means(X: Any, y: Any) -> pd.DataFrame:
    """Each feature's mean and SD by class, with Student's t (positive class minus the other), or ANOVA's F."""
    cohort = _Cohort(X, y)
    if not cohort.classes:
        raise InputError("Group means need classes, but the outcome is a number. Give a cut-off to make classes.")
    moments = class_moments(cohort.columns.design(cohort.x), cohort.y)
    table: dict[str, Any] = {"feature": cohort.columns.design_names}
    for label, mean, sd, count in zip(cohort.classes, *moments, strict=True):
        table[f"mean_{label}"], table[f"sd_{label}"] = mean, np.where(count > 1, sd, nan)
    table["test"], table["statistic"], table["p"] = _mean_test(moments, cohort)
    return pd.DataFrame(table)


def adjusted_association(X: Any, y: Any, covariates: Sequence[str] = ()) -> pd.DataFrame:
    """Each other column's coefficient and P in a regression of `y` on it and the `covariates`, columns of `X`.

    For two classes the regression is logistic, and the coefficient is the log odds ratio of the positive class.
    """
    cohort = _Cohort(X, y)
    if len(cohort.classes) > 2:
        raise InputError(
            f"Adjusted associations need a number or two classes; the outcome has {listing(cohort.classes)}. Keep two."
        )
    outcome = cohort.y == cohort.classes.index(cohort.positive) if cohort.classes else cohort.y
    adjusting = positions_of(covariates, cohort.columns, strict=True)
    table = regress_each(cohort.columns.design(cohort.x), cohort.columns, outcome, adjusting, bool(cohort.classes))
    return table.reset_index(drop=True)


def _numbers(parts: dict[str, Matrix], values: Matrix, y: Matrix, cohort: _Cohort) -> tuple[list[Row], Test]:
    samples = list(parts.values())[1:]
    normal = all(_looks_normal(sample) for sample in samples or [values])
    line = {heading: _describe(part, normal) for heading, part in parts.items()}
    lines = [{"level": "", "shown": "mean (SD)" if normal else "median [quartiles]", **line}]
    if np.ptp(values) == 0 or np.ptp(y) == 0 or len(values) < 3:
        return lines, UNTESTED
    if not samples:
        name, correlate = ("Pearson", stats.pearsonr) if normal else ("Spearman", stats.spearmanr)
        found = correlate(values, y)
        return lines, (f"{name} correlation", found.statistic, found.pvalue)
    if normal:
        name, statistic, p = _mean_test(class_moments(values[:, None], y), cohort)
    elif len(samples) == 2:
        first = cohort.classes.index(cohort.positive)
        name, (statistic, p) = "Mann-Whitney", mann_whitney(samples[first][:, None], samples[1 - first][:, None])
    else:
        found = stats.kruskal(*filter(len, samples))
        return lines, ("Kruskal-Wallis", found.statistic, found.pvalue)
    return lines, (name, statistic[0], p[0])


def _looks_normal(sample: Matrix) -> bool:
    sample = sample[:: len(sample) // _MOST_FOR_SHAPIRO + 1]
    return len(sample) >= 3 and np.ptp(sample) > 0 and stats.shapiro(sample / np.ptp(sample)).pvalue >= NORMALITY_LEVEL


def _describe(values: Matrix, normal: bool) -> str:
    if normal:
        return f"{_short(values.mean())} ({_short(values.std(ddof=1))})"
    return "{} [{}, {}]".format(*map(_short, np.quantile(values, [0.5, 0.25, 0.75]))) if len(values) else ""


def _short(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def _mean_test(moments: Moments, cohort: _Cohort) -> tuple[str, Matrix, Matrix]:
    if len(cohort.classes) == 2:
        first = cohort.classes.index(cohort.positive)
        return ("Student's t", *t_between(moments, first, 1 - first))
    return _anova(moments)


def _anova(moments: Moments) -> tuple[str, Matrix, Matrix]:
    groups = np.count_nonzero(moments.size, axis=0)
    between, within = groups - 1, moments.size.sum(axis=0) - groups
    f = f_scores(moments) * within / np.maximum(between, 1)
    return "ANOVA", f, stats.f.sf(f, between, within)


def _levels(parts: dict[str, Matrix], levels: pd.Index) -> Iterator[Row]:
    counts = {heading: np.bincount(part.astype(int), minlength=len(levels)) for heading, part in parts.items()}
    for code, level in enumerate(levels):
        cells = {name: f"{n[code]:,} ({n[code] / n.sum():.1%})" for name, n in counts.items() if n.any()}
        yield {"level": str(level), "shown": "count (%)", **cells}


def _category_test(codes: Matrix, y: Matrix, cohort: _Cohort) -> Test:
    if np.ptp(codes) == 0 or np.ptp(y) == 0:
        return UNTESTED
    if not cohort.classes:
        name, f, p = _anova(class_moments(y[:, None], np.unique(codes, return_inverse=True)[1]))
        return name, f[0], p[0]
    counts, name = stats.contingency.crosstab(codes, y).count, "chi-square"
    if expected_counts(counts).min() < SMALL_EXPECTED_COUNT:
        with suppress(TooLarge):
            return "Fisher", nan, fisher(counts)
        name += " (approximate: small counts, in a table too large for Fisher's test)"
    return (name, *chi_square(counts))
