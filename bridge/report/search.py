"""What a search over subsets found on all rows. Its accuracies chose the subsets, so they are optimistic."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from bridge.report import canvas
from bridge.report.parts import Chart, Part, Table
from bridge.report.run import Run, leading, where

MOST_FEATURES = 30
OPTIMISM = "From the search on all rows, as published, so optimistic."
ACCURACY = "accuracy, as published (optimistic)"


def on_all_rows(run: Run, name: str) -> pd.DataFrame:
    return leading(where(run.detail(name), fold=-1)).drop(columns=["repeat", "fold"], errors="ignore")


def search(run: Run) -> Iterator[Part]:
    for outcome, number, about in run.each_outcome():
        for name, (title, draw) in DRAWINGS.items():
            if len(rows := where(on_all_rows(run, name), outcome=outcome)):
                series = rows.assign(series=[run.label(row, "blocks") for row in rows.to_dict("records")])
                yield Chart(name.replace("_", "-") + number, title + about, partial(draw, series), OPTIMISM)
                yield Table(name + number, title + about, run.trimmed(rows), OPTIMISM, folded=True)
    yield Table("top_subsets", "The best subsets", run.trimmed(on_all_rows(run, "top_subsets")), OPTIMISM, folded=True)


def _looks(rows: pd.DataFrame) -> dict[str, dict[str, Any]]:
    return {name: canvas.series_look(k) for k, name in enumerate(rows["series"].unique())}


def _by_feature(rows: pd.DataFrame, value: str, panels: dict[str, pd.DataFrame]) -> Figure:
    names = rows.groupby("feature", sort=False)[value].mean().nlargest(MOST_FEATURES).index
    looks: dict[str, dict[str, Any]] = {name: look | {"ls": "none"} for name, look in _looks(rows).items()}
    figure, grid = canvas.row_panels(names.tolist(), list(panels))
    for axes, part in zip(grid, panels.values(), strict=True):
        for k, (name, look) in enumerate(looks.items()):
            values = where(part, series=name).groupby("feature")[value].first().reindex(names)
            axes.plot(values.to_numpy(), np.arange(len(names)) + canvas.dodge(k, len(looks)) / 2, **look)
    canvas.legend(figure, looks)
    return figure


def _single_features(rows: pd.DataFrame) -> Figure:
    return _by_feature(rows, "accuracy", {ACCURACY: rows})


def _subset_frequency(rows: pd.DataFrame) -> Figure:
    groups = rows.groupby("among", sort=False)
    figure = _by_feature(rows, "frequency", {f"share of the {among} (optimistic)": part for among, part in groups})
    for axes in figure.axes:
        axes.set_xlim(-0.03, 1.03)
    return figure


def _lines(rows: pd.DataFrame, x: str, y: str, x_name: str, y_name: str) -> Figure:
    figure, looks = Figure((canvas.WIDTH, 3.2)), _looks(rows)
    axes = canvas.add_axes(figure, 0.8, canvas.FOOT, canvas.WIDTH - 0.8 - canvas.EDGE, 2.25)
    for name, look in looks.items():
        axes.plot(*where(rows, series=name)[[x, y]].to_numpy(dtype=float).T, **look)
    axes.set(xlabel=x_name, ylabel=y_name)
    axes.locator_params(axis="x", integer=True)
    axes.locator_params(axis="y", nbins=5)
    canvas.legend(figure, looks)
    return figure


def _f_scores(rows: pd.DataFrame) -> Figure:
    ranked = rows.drop_duplicates("feature").head(MOST_FEATURES)
    figure, (axes,) = canvas.row_panels(ranked["feature"].tolist(), ["F score on all rows"], above=0.1)
    axes.barh(range(len(ranked)), ranked["f_score"].replace(np.inf, np.nan), 0.65, color=canvas.PALETTE[0])
    return figure


def _histogram(rows: pd.DataFrame) -> Figure:
    looks = _looks(rows)
    figure, grid = canvas.square_panels(list(looks), "accuracy (optimistic)", "subsets")
    reached = np.unique(rows["accuracy"])
    width = 0.9 * np.diff(reached).min(initial=0.05)
    for axes, (name, look) in zip(grid, looks.items(), strict=True):
        own = where(rows, series=name)
        axes.bar(own["accuracy"], own["subsets"], width, color=look["color"])
        axes.set_xlim(reached[0] - width, reached[-1] + width)
        axes.locator_params(axis="y", integer=True)
        axes.yaxis.set_major_formatter(lambda count, _: f"{count / 1000:g}k" if count >= 1000 else f"{count:g}")
    return figure


def _confusions(rows: pd.DataFrame) -> Figure:
    groups = rows.groupby(["series", "among"], sort=False)
    titles = [f"{series}, {among} (optimistic)" for (series, among), _ in groups]
    figure, grid = canvas.square_panels(titles, "predicted", "truth")
    for axes, (_, part) in zip(grid, groups, strict=True):
        counts = part.pivot_table("count", "truth", "predicted", sort=False)
        canvas.shade(axes, counts.to_numpy(dtype=float).round(1), counts.max().max(), "{:g}")
        names = [canvas.fitted(name, max(24 // len(counts), 3), 2) for name in counts.index]
        axes.set_xticks(range(len(names)), names, parse_math=False)
        axes.set_yticks(range(len(names)), names, rotation=90, va="center", parse_math=False)
        axes.tick_params(length=0)
    return figure


DRAWINGS: dict[str, tuple[str, Callable[[pd.DataFrame], Figure]]] = {
    "single_features": ("Accuracy of each feature alone", _single_features),
    "top_k": (
        "Accuracy of the top features by F score",
        partial(_lines, x="k", y="accuracy", x_name="top features kept", y_name=ACCURACY),
    ),
    "subset_histogram": ("Accuracy of all subsets", _histogram),
    "best_by_size": (
        "The best accuracy for each size of subset",
        partial(_lines, x="size", y="accuracy", x_name="features in the subset", y_name=ACCURACY),
    ),
    "subset_confusion": ("Confusion matrices of the best subsets", _confusions),
    "subset_frequency": ("How often each feature is in the best subsets", _subset_frequency),
}


def f_scores(run: Run) -> Iterator[Chart]:
    for outcome, number, about in run.each_outcome():
        if len(rows := where(on_all_rows(run, "top_k"), outcome=outcome)):
            caption = "The sum of squares between classes, over that within them."
            yield Chart(f"f-scores{number}", f"F scores{about}", partial(_f_scores, rows), caption)
