"""Tables of scores and tests, as a manuscript sets them out."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import pandas as pd

from bridge.evaluation.metrics import METRICS
from bridge.evaluation.significance import CORRECTED, STUDENT, TEXTBOOK
from bridge.report.run import Run, metric_name, where
from bridge.results.schema import KEYS, NESTED, ORIGINAL, PUBLISHED, TWIN

Row = Mapping[Any, Any]
MAIN_METRICS = ("auc", "accuracy", "correlation", "rmse")
P_COLUMNS = {CORRECTED: "corrected P", TEXTBOOK: "Nadeau-Bengio P", STUDENT: "Student's P (too small)"}


def with_interval(row: Row) -> str:
    if pd.isna(row["estimate"]):
        return "failed"
    return number(row["estimate"]) + ("" if pd.isna(row["low"]) else f" ({interval(row)})")


def with_sd(row: Row) -> str:
    return number(row["estimate"]) + ("" if pd.isna(row["sd"]) else f" ± {number(row['sd'])}")


def interval(row: Row) -> str:
    return f"{number(row['low'], 2)} to {number(row['high'], 2)}"


def number(value: float, decimals: int = 3) -> str:
    """An RMSE has the outcome's units, which may be tiny."""
    return f"{value:.{decimals}g}" if 1e-12 < abs(value) < 0.01 else f"{value:.{decimals}f}"


def trouble(row: Row) -> str:
    """What a summary row's note says of failures, non-convergence and empty selections."""
    notes = str(row["note"]).split("; ")
    return "; ".join(note for note in notes if " folds " in note or "on all rows" in note)


def by_metric(rows: pd.DataFrame, cell: Callable[[Row], str] = with_interval) -> pd.DataFrame:
    """Rows of the summary, with a column for each metric."""
    lines: dict[Any, dict[str, str]] = {}
    for row in rows.to_dict("records"):
        keys = {key: row[key] for key in KEYS}
        lines.setdefault(tuple(keys.values()), keys)[metric_name(row["metric"])] = cell(row)
    return pd.DataFrame(lines.values(), columns=None if lines else KEYS)


def performance(run: Run, arm: str, metrics: Collection[str] = MAIN_METRICS) -> pd.DataFrame:
    rows = where(run.result.summary, arm=arm)
    return by_metric(rows[rows["metric"].isin(metrics)])


def with_troubles(run: Run, table: pd.DataFrame) -> pd.DataFrame:
    firsts = run.result.summary.drop_duplicates(KEYS).to_dict("records")
    found = {tuple(row[key] for key in KEYS): trouble(row) for row in firsts}
    troubles = [found[keys] for keys in table[KEYS].itertuples(index=False, name=None)]
    return table.assign(problems=troubles) if any(troubles) else table


def gaps(run: Run) -> pd.DataFrame:
    """The published arm's summary, with the `nested` estimate of the same toolchain, or failing that the twin's."""
    summary = run.result.summary
    estimates = summary.set_index([*KEYS, "metric"])["estimate"].to_dict()
    rows = where(summary[summary["metric"].isin(MAIN_METRICS)], arm=PUBLISHED)
    nested = [
        estimates.get((model, toolchain, NESTED, *rest), estimates.get((model, TWIN, NESTED, *rest)))
        for model, toolchain, _, *rest in rows[[*KEYS, "metric"]].itertuples(index=False, name=None)
    ]
    return rows.assign(nested=pd.Series(nested, rows.index, dtype=float))


def beside_nested(run: Run) -> pd.DataFrame:
    def cell(row: Row) -> str:
        if pd.isna(row["estimate"]):
            return "failed"
        gap = f" (nested {number(row['nested'])}, gap {row['estimate'] - row['nested']:+.3f})"
        return number(row["estimate"]) + gap * pd.notna(row["nested"])

    return by_metric(gaps(run), cell)


def best_first(rows: pd.DataFrame, metric: str) -> pd.DataFrame:
    scored = where(rows, metric=metric).dropna(subset="estimate")
    return scored.sort_values("estimate", ascending=METRICS[metric].sign < 0, kind="stable")


def paired_tests(run: Run, between_blocks: bool) -> pd.DataFrame:
    """A row for each pair, with the tests side by side, from the toolchain that ran the most models."""
    tests = run.result.tests
    tests = tests[
        tests["test"].isin(P_COLUMNS) & (tests["note"].astype(str).str.contains("gain over") == between_blocks)
    ]
    lines: dict[Any, dict[str, Any]] = {}
    for _, family in tests.groupby(["arm", "outcome"], sort=False):
        sizes = where(family, test=CORRECTED)["toolchain"].value_counts()
        _, _, fullest = max((size, name == ORIGINAL, name) for name, size in sizes.items())
        for row in where(family, toolchain=fullest).to_dict("records"):
            keys = {key: row[key] for key in [*KEYS, "against"]} | {"metric": metric_name(row["metric"])}
            line = lines.setdefault(tuple(keys.values()), keys | {"difference": row["difference"]})
            line[P_COLUMNS[row["test"]]] = row["p"]
            if row["test"] == CORRECTED:
                line["after Holm's adjustment"] = row["p_adjusted"]
    return pd.DataFrame(lines.values())
