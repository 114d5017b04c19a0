"""Figures of scores, with a row for each model."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bridge.evaluation.metrics import NAMES
from bridge.evaluation.records import Record
from bridge.report import canvas
from bridge.report.parts import Chart
from bridge.report.run import Run, leading, metric_name, where
from bridge.report.scores import trouble
from bridge.results.schema import NESTED

SERIES_HEIGHT = 0.085
WILD_ERROR = 5  # times the smallest
PROBLEMS = "† Some fits failed, did not converge or selected no feature; see the table."


def estimates(run: Run) -> Iterator[Chart]:
    for outcome, number, about in run.each_outcome():
        if run.records_on(outcome):
            yield Chart(
                f"performance{number}",
                f"Held-out performance with 95% intervals{about}",
                partial(_estimates, run, outcome),
                "A dashed line marks what guessing gives." + f" {PROBLEMS}" * bool(_troubled(run, outcome)),
            )


def boxes(run: Run) -> Iterator[Chart]:
    for outcome, number, about in run.each_outcome():
        metric = run.headline(outcome)
        nested = run.records_on(outcome, NESTED)
        if records := [each for each in nested if not each.pooled and each.scores[metric].count() > 1]:
            yield Chart(
                f"box-plots{number}",
                f"Each fold's {metric_name(metric)} by model, nested{about}",
                partial(_boxes, run, records, metric),
                "Boxes show the median and the quartiles, and whiskers the range.",
            )


def by_block(run: Run) -> Iterator[Chart]:
    for outcome, number, about in run.each_outcome():
        rows = leading(where(run.result.summary, outcome=outcome, arm=NESTED).dropna(subset="estimate"))
        if rows["blocks"].nunique() > 1:
            yield Chart(
                f"blocks{number}",
                f"Performance by set of feature blocks, nested{about}",
                partial(_by_block, rows),
                "Lines are 95% intervals. Each model is shown in its original toolchain, if that ran.",
            )


def _troubled(run: Run, outcome: str) -> set[str]:
    rows = where(run.result.summary, outcome=outcome).to_dict("records")
    return {run.label(row, "blocks") for row in rows if trouble(row)}


def _estimates(run: Run, outcome: str) -> Figure:
    rows, headline = where(run.result.summary, outcome=outcome), run.headline(outcome)
    scored = set(rows.dropna(subset="estimate")["metric"])
    metrics = [name for name in dict.fromkeys([headline, *NAMES[run.outcomes[outcome]["task"]][:2]]) if name in scored]
    rows = rows[rows["metric"].isin(metrics)]
    places, names = pd.factorize(pd.Series([run.label(row, "blocks") for row in rows.to_dict("records")]))
    rows = rows.assign(place=places).sort_values(["arm", "toolchain"], kind="stable")
    in_row = rows.groupby(["place", "metric"])["model"]
    sizes = in_row.transform("size")
    series = rows.assign(place=rows["place"] + canvas.dodge(in_row.cumcount(), sizes) * sizes / sizes.max()).groupby(
        ["arm", "toolchain"]
    )
    troubled = _troubled(run, outcome)
    labels = [name + " †" * (name in troubled) for name in names]
    figure, panels = canvas.row_panels(labels, list(map(metric_name, metrics)), SERIES_HEIGHT * sizes.max() + 0.06)
    for axes, metric in zip(panels, metrics, strict=True):
        _mark_guessing(axes, run.guessing(outcome, metric))
        for (arm, toolchain), own in series:
            _intervals(axes, where(own, metric=metric), 0, canvas.look(toolchain, arm))
        if metric == "rmse":
            _cut_off_wild_errors(axes, where(rows, metric=metric))
    canvas.toolchain_legend(figure, [(toolchain, arm) for arm, toolchain in series.groups])
    return figure


def _cut_off_wild_errors(axes: Axes, rows: pd.DataFrame) -> None:
    """Regression on more columns than rows can err so widely that every other model would shrink to a dot."""
    wild = rows["estimate"] > WILD_ERROR * rows["estimate"].min()
    if not wild.any() or not (edge := 1.15 * rows.loc[~wild, ["estimate", "high"]].max(axis=None)) > 0:
        return
    axes.set_xlim(0, edge)
    for place, estimate in rows[wild & (rows["estimate"] > edge)].groupby("place")["estimate"].min().items():
        axes.text(edge, place, f"{estimate:,.3g} →", ha="right", va="center", size="small", backgroundcolor="white")


def _by_block(rows: pd.DataFrame) -> Figure:
    wanted = ["auc", "accuracy", "sensitivity", "specificity", "correlation", "rmse"]
    metrics = [name for name in wanted if name in set(rows["metric"])]
    places, names = pd.factorize(rows["model"])
    series = rows.assign(place=places).groupby("blocks", sort=False)
    figure, panels = canvas.row_panels(list(names), list(map(metric_name, metrics)), SERIES_HEIGHT * len(series) + 0.08)
    looks = {}
    for k, (blocks, own) in enumerate(series):
        looks[str(blocks)] = canvas.series_look(k)
        for axes, metric in zip(panels, metrics, strict=True):
            _intervals(axes, where(own, metric=metric), canvas.dodge(k, len(series)), looks[str(blocks)])
    canvas.legend(figure, looks)
    return figure


def _intervals(axes: Axes, rows: pd.DataFrame, offset: float, look: dict[str, Any]) -> None:
    y, estimate, low, high = rows[["place", "estimate", "low", "high"]].to_numpy(dtype=float).T
    _spans(axes, y + offset, low, high, color=look["color"], ls=look["ls"])
    axes.plot(estimate, y + offset, **look)[0].set_linestyle("none")


def _spans(axes: Axes, y: np.ndarray, low: np.ndarray, high: np.ndarray, **style: Any) -> None:
    """Level lines, drawn as one that NaN breaks."""
    ends = np.column_stack([low, high, np.full(len(y), np.nan)])
    axes.plot(ends.ravel(), np.repeat(y, 3), linewidth=0.9, **style)


def _mark_guessing(axes: Axes, value: float | None) -> None:
    if value is not None:
        axes.axvline(value, color=canvas.GUIDE, linestyle="--", linewidth=0.7)


def _boxes(run: Run, records: list[Record], metric: str) -> Figure:
    places, names = pd.factorize(pd.Series([run.label(record.key, "blocks") for record in records]))
    sides, toolchains = pd.factorize(pd.Series([record.key["toolchain"] for record in records]), sort=True)
    quartiles = np.array([np.nanquantile(record.scores[metric], np.linspace(0, 1, 5)) for record in records])
    figure, (axes,) = canvas.row_panels(list(names), [metric_name(metric)], 0.1 * len(toolchains) + 0.08)
    _mark_guessing(axes, run.guessing(records[0].key["outcome"], metric))
    for k, toolchain in enumerate(toolchains):
        y, colour = places[sides == k] + canvas.dodge(k, len(toolchains)), canvas.look(toolchain)["color"]
        lowest, low, median, high, highest = quartiles[sides == k].T
        _spans(axes, y, lowest, highest, color=colour)
        axes.hlines(y, low, high, colour, linewidth=5.5, zorder=3)
        axes.plot(median, y, "|", color=canvas.INK, markersize=6.5, markeredgewidth=1.2, zorder=4)
    canvas.toolchain_legend(figure, [(toolchain, NESTED) for toolchain in toolchains], marker="", linewidth=5)
    return figure
