"""Tables of scores and tests, as a manuscript sets them out."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import pandas as pd

from bridge.evaluation.metrics import METRICS
from bridge.evaluation.significance import CORRECTED, STUDENT, TEXTBOOK
from bridge.report.cells import as_text
from bridge.report.run import Run, metric_name, where
from bridge.results.schema import KEYS, NESTED, ORIGINAL, PUBLISHED, TWIN

Row = Mapping[Any, Any]
MAIN_METRICS = ("auc", "accuracy", "correlation", "rmse")
NESTED_TITLE = "Held-out performance, nested, with 95% intervals"
PUBLISHED_TITLE = "As published: optimistic, as test rows helped to select"
GAP = "The gap is what selecting features before cross-validation adds. Report the nested figures."
P_COLUMNS = {CORRECTED: "corrected P", TEXTBOOK: "Nadeau-Bengio P", STUDENT: "Student's P (the papers')"}


def with_interval(row: Row) -> str:
    if pd.isna(row["estimate"]):
        return "failed"
    return number(row) + ("" if pd.isna(row["low"]) else f" ({interval(row)})")


def with_sd(row: Row) -> str:
    return f"{number(row)} ± {number(row, 'sd')}"


def interval(row: Row) -> str:
    return f"{number(row, 'low', 2)} to {number(row, 'high', 2)}"


def number(row: Row, column: str = "estimate", decimals: int = 3) -> str:
    """An RMSE has the outcome's units, which may be tiny or huge."""
    return as_text(row[column]) if row["metric"] == "rmse" else f"{row[column]:z.{decimals}f}"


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


def performance(summary: pd.DataFrame, metrics: Collection[str] = MAIN_METRICS) -> pd.DataFrame:
    return by_metric(where(summary[summary["metric"].isin(metrics)], arm=NESTED))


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
    found = [
        estimates.get((model, toolchain, NESTED, *rest), estimates.get((model, TWIN, NESTED, *rest)))
        for model, toolchain, _, *rest in rows[[*KEYS, "metric"]].itertuples(index=False, name=None)
    ]
    nested = pd.Series(found, rows.index, dtype=float)
    # Rounded first, so that the three printed numbers add up.
    return rows.assign(nested=nested, gap=rows["estimate"].astype(float).round(3) - nested.round(3))


def beside_nested(run: Run) -> pd.DataFrame:
    def cell(row: Row) -> str:
        return with_interval({**row, "low": None}) + f" (gap {row['gap']:+.3f})" * bool(pd.notna(row["gap"]))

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
            line = lines.setdefault(tuple(keys.values()), keys | {"difference": round(row["difference"], 9)})
            line[P_COLUMNS[row["test"]]] = row["p"]
            if row["test"] == CORRECTED:
                line["after Holm's adjustment"] = row["p_adjusted"]
    return pd.DataFrame(lines.values())
