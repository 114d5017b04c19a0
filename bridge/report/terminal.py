"""A Result in the terminal."""

import sys
from collections.abc import Iterable
from typing import Any

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bridge.comparison import Explanation
from bridge.results import Result
from bridge.results.schema import KEYS, NESTED, PUBLISHED, TWIN

SHOWN = {"auc": "AUC", "accuracy": "accuracy", "correlation": "correlation", "rmse": "RMSE"}
COLOURS = {"same": "green", "same-in-distribution": "green", "undetermined": "yellow", "different": "red"}
WIDTH_OF_A_PIPE = 160


def print_table(table: pd.DataFrame, title: str | None = None, wraps: str | None = None) -> None:
    """Only the column named in `wraps` is folded to fit."""
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in table:
        drawn.add_column(Text(str(name)), no_wrap=name != wraps, overflow="fold")
    for row in table.itertuples(index=False):
        drawn.add_row(*(Text(_cell(value), style=COLOURS.get(str(value), "")) for value in row))
    if title:
        _console().print(Text(f"\n{title}", style="bold"))
    _console().print(drawn)


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        _console().print(Text(line), soft_wrap=True)


def print_result(result: Result) -> None:
    summary, study = result.summary, result.provenance.get("study", {})
    keys = [key for key in KEYS if key in ("model", "toolchain") or (key != "arm" and summary[key].nunique() > 1)]
    quick = " (QUICK RUN: fewer repeats and smaller grids)" if study.get("quick") else ""
    print_table(_performance(summary, NESTED, keys), f"Held-out performance, nested, with 95% intervals{quick}")
    if (summary["arm"] == PUBLISHED).any():
        print_table(_beside_nested(summary, keys), f"As published: optimistic, as test rows helped to select{quick}")
        print_lines(["The gap is what selecting features before cross-validation adds. Report the nested figures."])
    print_lines(["", *_troubles(summary), *_chance(result), *study.get("notes", [])])
    if len(result.agreement):
        _print_agreement(result.agreement, [*keys, *["arm"] * (summary["arm"].nunique() > 1)])
    for _, recipe in result.details.get("recipes", pd.DataFrame()).iterrows():
        steps = result.details["explanation"].merge(recipe[KEYS].to_frame().T)
        code = recipe["code"] if isinstance(recipe["code"], str) else None
        print_lines(["", f"From the naive port of {recipe['model']} to the original:", repr(Explanation(steps, code))])


def _performance(summary: pd.DataFrame, arm: str, keys: list[str]) -> pd.DataFrame:
    rows = summary[(summary["arm"] == arm) & summary["metric"].isin(SHOWN)]
    cells: dict[Any, dict[str, str]] = {}
    for row in rows.to_dict("records"):
        interval = "" if pd.isna(row["low"]) else f" ({row['low']:.2f} to {row['high']:.2f})"
        text = "failed" if pd.isna(row["estimate"]) else f"{row['estimate']:.3f}{interval}"
        cells.setdefault(tuple(row[key] for key in keys), {})[SHOWN[row["metric"]]] = text
    return pd.DataFrame([dict(zip(keys, labels, strict=True)) | values for labels, values in cells.items()])


def _beside_nested(summary: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """A published row is set against the same toolchain's nested row, or failing that the twin's."""
    estimates = summary[summary["metric"].isin(["auc", "accuracy"])].set_index([*KEYS, "metric"])["estimate"].to_dict()
    rows: dict[Any, dict[str, Any]] = {}
    for (model, toolchain, arm, *rest, metric), value in estimates.items():
        if arm == PUBLISHED:
            found = (estimates.get((model, side, NESTED, *rest, metric)) for side in (toolchain, TWIN))
            nested = next((estimate for estimate in found if estimate is not None), None)
            labels = dict(zip(KEYS, (model, toolchain, arm, *rest), strict=True))
            row = rows.setdefault((model, toolchain, *rest), {key: labels[key] for key in keys})
            row[SHOWN[metric]] = f"{value:.3f}" + ("" if nested is None else f" (gap {value - nested:+.3f})")
    return pd.DataFrame(rows.values())


def _troubles(summary: pd.DataFrame) -> list[str]:
    lines = []
    for row in summary.drop_duplicates(KEYS).to_dict("records"):
        notes = [note for note in str(row["note"] or "").split("; ") if " folds " in note or "on all rows" in note]
        if notes:
            where = ", ".join(str(row[key]) for key in KEYS[1:] if summary[key].nunique() > 1)
            lines.append(f"{row['model']}{f' ({where})' if where else ''}: {'; '.join(notes)}.")
    return lines


def _chance(result: Result) -> list[str]:
    tests = result.tests[result.tests["test"] == "permutation"]
    if tests.empty:
        return ["Whether any model beats chance was not tested; --permutations 99 tests it."]
    return [f"{row.model} ({row.toolchain}) against chance: P = {row.p:.3g}" for row in tests.itertuples()]


def _print_agreement(agreement: pd.DataFrame, keys: list[str]) -> None:
    table = agreement[[*keys, "max_difference", "tolerance", "verdict"]].rename(
        columns={"max_difference": "difference"}
    )
    print_table(table, "Agreement with the original")
    by_reason = agreement[agreement["max_difference"].isna() | (agreement["max_difference"] > agreement["tolerance"])]
    lines = [""]
    for reason, rows in by_reason.groupby("reason", sort=False):
        names = ", ".join(dict.fromkeys(rows["model"]))
        lines.append(f"{names} ({', '.join(dict.fromkeys(rows['toolchain']))}): {reason}")
    print_lines(lines)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return "" if pd.isna(value) else f"{value:.2g}"
    return str(value)


def _console() -> Console:
    return Console(width=None if sys.stdout.isatty() else WIDTH_OF_A_PIPE, highlight=False)
