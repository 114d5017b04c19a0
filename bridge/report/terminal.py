"""A Result in the terminal."""

import sys
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bridge.comparison import Explanation
from bridge.comparison.verdicts import SAME
from bridge.evaluation.metrics import REGRESSION, fold_metrics
from bridge.report import scores
from bridge.report.answer import chance
from bridge.report.parts import QUICK
from bridge.report.run import Run
from bridge.results import Result
from bridge.results.schema import KEYS, ORIGINAL

COLOURS = {"same": "green", "same-in-distribution": "green", "undetermined": "yellow", "different": "red"}
WIDEST = 400


def print_table(table: pd.DataFrame, title: str | None = None, wraps: str | None = None) -> None:
    """Only the column named in `wraps` is folded to fit."""
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in table:
        drawn.add_column(Text(str(name)), no_wrap=name != wraps, overflow="fold")
    for row in table.itertuples(index=False):
        drawn.add_row(*(Text(_cell(value), style=COLOURS.get(str(value), "")) for value in row))
    if title:
        _console().print(Text(f"\n{title}", style="bold"))
    _console(fits=wraps is not None).print(drawn)


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        _console().print(Text(line), soft_wrap=True)


def print_result(result: Result) -> None:
    run = Run(result)
    quick = f" ({QUICK})" * run.quick
    print_table(run.trimmed(scores.performance(result.summary).drop(columns="arm")), scores.NESTED_TITLE + quick)
    if len(published := scores.beside_nested(run)):
        print_table(run.trimmed(published.drop(columns="arm")), scores.PUBLISHED_TITLE + quick)
        print_lines([scores.GAP])
    said = chance(run)
    print_lines(["", *_troubles(run), f"{said.lead} {said.text}", *run.study.get("notes", [])])
    if len(result.agreement):
        _print_agreement(result.agreement, [key for key in KEYS if key in ("model", "toolchain", *run.varying)])
    for _, recipe in result.details.get("recipes", pd.DataFrame()).iterrows():
        steps = result.details["explanation"].merge(recipe[KEYS].to_frame().T)
        code = recipe["code"] if isinstance(recipe["code"], str) else None
        print_lines(["", f"From the naive port of {recipe['model']} to the original:", repr(Explanation(steps, code))])


def print_as_explorer(result: Result) -> None:
    """The originals' predictions pooled over folds, as the WEKA Explorer gives them."""
    confusion = result.details["confusion"]
    if confusion.empty:
        for model, rows in result.predictions.query("toolchain == @ORIGINAL").groupby("model", sort=False):
            pooled = fold_metrics(REGRESSION, rows["truth"], rows["predicted"])
            mae = (rows["predicted"] - rows["truth"]).abs().mean()
            figures = f"correlation {pooled['correlation']:.4f}, MAE {mae:.4f}, RMSE {pooled['rmse']:.4f}"
            print_lines(["", f"{model}, pooled: {figures}"])
    for model, cells in confusion[confusion["toolchain"] == ORIGINAL].groupby("model", sort=False):
        table = cells.pivot_table("count", "truth", "predicted", sort=False)
        title = f"{model}: {np.trace(table):g} of {table.sum(axis=None):g} correct; columns are predictions"
        print_table(table.map("{:g}".format).reset_index(), title)


def _troubles(run: Run) -> list[str]:
    rows = run.result.summary.drop_duplicates(KEYS).to_dict("records")
    return [f"{run.label(row, *KEYS[1:])}: {trouble}." for row in rows if (trouble := scores.trouble(row))]


def _print_agreement(agreement: pd.DataFrame, keys: list[str]) -> None:
    table = agreement[[*keys, "max_difference", "tolerance", "verdict"]].rename(
        columns={"max_difference": "difference"}
    )
    print_table(table, "Agreement with the original")
    plain = (agreement["verdict"] == SAME) & (agreement["max_difference"] <= agreement["tolerance"])
    by_reason = agreement[~plain | (agreement["label_agreement"] < 1)]
    lines = [""]
    for reason, rows in by_reason.groupby("reason", sort=False):
        names = ", ".join(dict.fromkeys(rows["model"]))
        lines.append(f"{names} ({', '.join(dict.fromkeys(rows['toolchain']))}): {reason}")
    print_lines(lines)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return "" if pd.isna(value) else f"{value:.2g}"
    return str(value)


def _console(fits: bool = False) -> Console:
    """A table of numbers is never squeezed to fit, as that would cut them short."""
    return Console(width=None if fits and sys.stdout.isatty() else WIDEST, highlight=False)
