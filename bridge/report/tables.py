"""The tables behind the answer: the papers' statistics, the verdicts, the warnings, and whatever a study adds."""

from collections.abc import Iterator

import pandas as pd

from bridge.evaluation.metrics import METRICS
from bridge.evaluation.records import FOLD
from bridge.evaluation.significance import BINOMIAL, PERMUTATION
from bridge.report import scores
from bridge.report.cells import as_text, in_words
from bridge.report.parts import Code, Part, Table, Words
from bridge.report.run import Run, leading, where
from bridge.results.schema import KEYS

LONGEST_OPEN = 30
LONGEST_MESSAGE = 600
AFTER_SELECTION = "Computed on all rows after selection, so optimistic."
TOO_NARROW = "The paper's statistic, and too narrow: cross-validated predictions are not independent."
TITLES = {
    "feature_counts": ("Features given to each model", "Over folds."),
    "dropped_features": ("Categorical features that the wrapper dropped", "Each against the outcome, on all rows."),
    "group_means": ("Group means, SDs and tests of the selected features", AFTER_SELECTION),
    "associations": ("Adjusted associations of the selected features", AFTER_SELECTION),
    "hsic_dependence": ("Normalised HSIC, times 100", AFTER_SELECTION),
    "top_predictors": ("Top predictors of every final model, with their weights", ""),
    "top_predictor_blocks": ("Top predictors from each block", ""),
}


def cohort(run: Run) -> Iterator[Table]:
    """Outcomes have different groups, so each gets a table of its own."""
    for outcome, number, about in run.each_outcome():
        rows = where(run.detail("cohort"), outcome=outcome).drop(columns="outcome", errors="ignore")
        filled = [name for name in rows if rows[name].map(as_text).any()]
        filled.sort(key=lambda name: name in ("missing", "test", "statistic", "p"))
        yield Table(f"cohort{number}", f"The cohort{about}", rows[filled], "P values are not adjusted.")


def statistics(run: Run) -> Iterator[Table]:
    summary, tests = run.result.summary, run.result.tests
    spread = summary[summary["metric"].isin(METRICS)].dropna(subset="sd")
    for outcome, number, about in run.each_outcome():
        rows = scores.by_metric(where(spread, outcome=outcome), scores.with_sd).drop(columns="outcome")
        caption = "An SD describes the folds, and is no interval."
        if run.outcomes[outcome]["classes"]:
            caption += " Weighted rates average the classes by size, as WEKA does."
        yield _table(run, f"mean_sd{number}", f"Mean ± SD over folds{about}", rows, caption)
    pooled = scores.by_metric(summary[summary["metric"].astype(str).str.startswith("pooled_")])
    pooled = pooled.rename(columns={"pooled auc": "pooled AUC"})
    caption = f"Accuracy has the exact binomial 95% interval. {TOO_NARROW}"
    yield _table(run, "pooled", "Scores pooled over folds, as in the paper", pooled, caption)
    caption = (
        "The corrected resampled t-test is the one to report. Student's test is the papers' statistic: it takes "
        "folds to be independent, so its spread is too narrow, and it ignores that they are paired."
    )
    for name, title, blocks in [
        ("block_gains", "The gain of each set of blocks over the one before", True),
        ("model_tests", "Tests between models", False),
    ]:
        yield _table(run, name, title, scores.paired_tests(run, between_blocks=blocks), caption)
    if run.study:
        binomial = leading(where(tests, test=BINOMIAL))[[*KEYS, "statistic", "difference", "p"]]
        binomial = binomial.rename(columns={"statistic": "correct", "difference": "accuracy over the rate"})
        caption = f"One-sided binomial test, each subject counted once. {TOO_NARROW} It is no test against chance."
        yield _table(run, "binomial_tests", "Accuracy against the no-information rate", binomial, caption, True)
    caption = "Each subject counts once, shared between cells if repeats disagree about it."
    yield _table(run, "confusion", "Confusion matrices", _confusion(leading(run.detail("confusion"))), caption, True)
    if len(run.result.selections) and len(counts := run.detail("step_counts")):
        counts = counts[counts["model"].isin(run.result.selections["model"].unique())]
        counts = counts.groupby([*KEYS, "step"], sort=False)["features"].agg(mean="mean", fewest="min", most="max")
        yield _table(run, "step_counts", "Features left after each step", leading(counts.reset_index()), "Over folds.")
    yield _table(run, "tuned", "Values chosen by tuning", _tuned(run.result.tuning), "With the number of folds.", True)


def chance(run: Run) -> Table:
    rows = where(run.result.tests, test=PERMUTATION)
    table = rows[[*KEYS, "metric", "statistic", "difference", "p"]]
    table = table.rename(columns={"statistic": "observed", "difference": "over its mean on permuted outcomes"})
    caption = "Each model is set against the best of all models on each permuted outcome."
    return _table(run, "chance", "Permutation tests against chance", table, caption)


def agreement(run: Run) -> Iterator[Part]:
    rows = run.result.agreement.dropna(axis=1, how="all")
    if rows.empty:
        return
    rows = rows.rename(columns={"max_difference": "largest difference", "tight_difference": "refitted tightly"})
    verdicts = rows.filter([*KEYS, "verdict", "largest difference", "tolerance", "reason"])
    caption = "The largest difference in any held-out prediction; for a numeric outcome, in its standard deviations."
    yield Table("verdicts", "Agreement with the original", run.trimmed(verdicts), caption)
    yield _table(
        run,
        "agreement_measures",
        "Further measures of agreement",
        rows.drop(columns=["tolerance", "verdict", "reason"], errors="ignore"),
        "Label agreement is a share of predictions, and feature overlap a share of the features that either side "
        "chose. Tuned alike is the share of folds in which both chose the same settings.",
        folded=True,
    )


def explanation(run: Run) -> Iterator[Part]:
    steps = run.detail("explanation").drop(columns="toolchain", errors="ignore")
    if len(steps):
        steps["removed"] = steps["removed"].map("{:z.0%}".format, na_action="ignore")
    caption = "The held-out difference from the original after each step, and the share of the first that it removed."
    yield Table("explanation", "From the naive port to the original", run.trimmed(steps), caption)
    for recipe in run.detail("recipes").to_dict("records"):
        if code := as_text(recipe["code"]):
            yield Code(f"{run.label(recipe, 'outcome', 'blocks')} in plain scikit-learn", code)


def messages(run: Run) -> Iterator[Part]:
    """Messages that differ only in their numbers count as one."""
    rows = run.result.messages
    if rows.empty:
        yield Words("The tools gave no warnings and no errors.")
        return
    rows = rows.assign(kind=rows["text"].str.replace(r"-?\d[\d.]*(e[-+]?\d+)?", "#", regex=True))
    lines = [
        (
            level,
            len(same.drop_duplicates([*KEYS, *FOLD])),
            in_words(run.label(row, "toolchain") for row in same.drop_duplicates(KEYS).to_dict("records")),
            same["text"].iloc[0][:LONGEST_MESSAGE],
        )
        for (level, _), same in rows.groupby(["level", "kind"], sort=False)
    ]
    lines.sort(key=lambda line: (line[0] != "error", -line[1]))
    table = pd.DataFrame(lines, columns=["level", "fits", "models", "message"])
    caption = "Messages that differ only in their numbers are counted together, and the first is shown."
    yield Table("warnings", "The tools' warnings and errors", table, caption)


def detail(run: Run, name: str) -> Table:
    """Any of a Result's `details`, as it stands."""
    rows = run.detail(name)
    title, caption = TITLES.get(name, (name.replace("_", " ").capitalize(), ""))
    if rows.index.names != [None] or rows.index.dtype.kind != "i":
        rows = rows.reset_index(allow_duplicates=True)
    return _table(run, name, title, rows.drop(columns="note", errors="ignore") if caption else rows, caption)


def _table(run: Run, name: str, title: str, rows: pd.DataFrame, caption: str, folded: bool = False) -> Table:
    return Table(name, title, run.trimmed(rows), caption, folded or len(rows) > LONGEST_OPEN)


def _confusion(cells: pd.DataFrame) -> pd.DataFrame:
    if cells.empty:
        return cells
    wide = cells.pivot_table("count", [*KEYS, "truth"], "predicted", sort=False)
    return wide.round(1).add_prefix("predicted ").reset_index()


def _tuned(tuning: pd.DataFrame) -> pd.DataFrame:
    lines = []
    for keys, values in tuning.groupby([*KEYS, "parameter"], sort=False)["value"]:
        counts = values.map(as_text).value_counts()
        lines.append((*keys, in_words((f"{value} ({count})" for value, count in counts.items()), 4)))
    return pd.DataFrame(lines, columns=[*KEYS, "parameter", "values"])
