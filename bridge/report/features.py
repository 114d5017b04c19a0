"""Which features were chosen, how often, and how they relate."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from bridge.report import canvas
from bridge.report.parts import Chart, Part, Table
from bridge.report.run import OPTIMISTIC, Run, leading, where
from bridge.report.selectors import Selector, frequency_by_method, selectors
from bridge.results.schema import KEYS, NESTED, PUBLISHED

MOST_FEATURES, MOST_METHODS, MOST_CONNECTIONS = 25, 12, 60
CONNECTION = re.compile(r"(.+?)--(.+)")


def selection(run: Run) -> Iterator[Part]:
    for outcome, number, about in run.each_outcome():
        nested, published = (selectors(run, outcome, arm) for arm in (NESTED, PUBLISHED))
        if nested:
            yield from _frequencies(run, frequency_by_method(nested), outcome, number, about)
        for arm, found in {NESTED: nested, PUBLISHED: published}.items():
            yield from _connections(found, arm, number, about)
    yield Table(
        "stability",
        "Stability of the selections, nested",
        run.trimmed(where(run.detail("stability"), arm=NESTED)),
        "Nogueira's measure is 1 if every fold selects the same features, and about 0 if they select at random.",
    )
    yield Table(
        "final_selections",
        "Features chosen on all rows, for the final models",
        run.trimmed(_listed(leading(run.detail("final_selections")))),
        "Best first. The scores above do not come from these fits, except in the published arm.",
        folded=True,
    )
    yield from _dependence(run)
    yield from _top_predictors(run)


def _frequencies(run: Run, shares: pd.DataFrame, outcome: str, number: str, about: str) -> Iterator[Part]:
    shown = shares.iloc[:MOST_FEATURES, :MOST_METHODS]
    yield Chart(
        f"selection-frequency{number}",
        f"How often each feature was selected, nested{about}",
        partial(canvas.heat_map if shown.shape[1] > 1 else _bars, 100 * shown, "% of training folds"),
        f"Features ever selected: {len(shares):,}."
        + f" The table has all {shares.shape[1]} methods." * (shares.shape[1] > MOST_METHODS)
        + f" The {len(shown)} most often chosen are shown." * (len(shown) < len(shares)),
    )
    table, caption = shares.rename_axis("feature").reset_index(allow_duplicates=True), "The share of training folds."
    associations = where(run.detail("associations"), outcome=outcome)
    if len(associations) and {"feature", "coefficient", "p"} <= set(associations):
        # A categorical feature has a coefficient for each level, under a name of its own, so none is set here.
        by_feature = associations.drop_duplicates("feature").set_index("feature").reindex(shares.index)
        titles = {"coefficient": "adjusted coefficient", "coefficient_per_sd": "per SD", "p": "P, after selection"}
        table = table.assign(**{titles[name]: by_feature[name].to_numpy() for name in titles if name in by_feature})
        caption += " Coefficients and P values were computed on all rows after selection, so they are optimistic."
    title = f"Selection frequency by method{about}"
    yield Table(f"selection_by_method{number}", title, table, caption, folded=associations.empty)


def _bars(shares: pd.DataFrame, measure: str) -> Figure:
    figure, (axes,) = canvas.row_panels(shares.index.tolist(), [f"{measure}, {shares.columns[0]}"], above=0.1)
    axes.barh(range(len(shares)), shares.iloc[:, 0], 0.65, color=canvas.PALETTE[0])
    axes.set_xlim(0, 100)
    return figure


def _listed(chosen: pd.DataFrame) -> pd.DataFrame:
    if chosen.empty:
        return chosen
    return chosen.groupby(KEYS, sort=False)["feature"].agg(count="size", features=list).reset_index()


def _dependence(run: Run) -> Iterator[Chart]:
    for outcome, number, about in run.each_outcome():
        if len(rows := where(run.detail("hsic_dependence"), outcome=outcome)):
            yield Chart(
                f"hsic-dependence{number}",
                f"Dependence between the outcome, covariates and selected features{about}",
                partial(_triangle, rows),
                "Computed on all rows, after selection. 0 is independence; a variable with itself gives 100. "
                f"Of more than {MOST_FEATURES} variables, those that the outcome depends on most are shown.",
            )


def _triangle(rows: pd.DataFrame) -> Figure:
    """Columns go by the rows' numbers, which leaves room for long names."""
    names = rows["first"].unique()
    matrix = rows.pivot_table("value", "first", "second").reindex(index=names, columns=names)
    kept = np.flatnonzero(matrix.iloc[0].fillna(0).rank(method="first", ascending=False) <= MOST_FEATURES)
    below = matrix.iloc[kept, kept].where(np.tri(len(kept), k=-1, dtype=bool)).to_numpy()[:, :-1]
    labels = [f"{name} [{number}]" for number, name in enumerate(names[kept], 1)]
    figure, (axes,) = canvas.row_panels(labels, ["normalised HSIC × 100, with the variable of this number"], 0.2, 0.1)
    canvas.shade(axes, below, np.nanmax(below, initial=1), "{:.0f}")
    axes.set_xticks(range(len(kept) - 1), [f"{number}" for number in range(1, len(kept))])
    return figure


def _top_predictors(run: Run) -> Iterator[Part]:
    for outcome, number, about in run.each_outcome():
        shares = leading(where(run.detail("top_predictor_blocks"), outcome=outcome))
        if len(shares):
            fullest = shares["blocks"].iloc[-1]
            counts = where(shares, blocks=fullest).pivot_table("predictors", "model", "block", fill_value=0, sort=False)
            title = f"How many of the top predictors come from each block{about}"
            yield Chart(f"predictor-blocks{number}", title, partial(_stacked, counts), f"Final models on {fullest}.")
            top = leading(where(run.detail("top_predictors"), outcome=outcome, blocks=fullest))
            ranks = top.pivot_table("feature", "rank", "model", aggfunc="first", sort=False).sort_index().reset_index()
            yield Table(f"predictors_by_rank{number}", f"Top predictors{about}", ranks, f"Final models on {fullest}.")


def _stacked(counts: pd.DataFrame) -> Figure:
    figure, (axes,) = canvas.row_panels(counts.index.tolist(), ["top predictors"], 0.24)
    starts, looks = counts.cumsum(axis=1) - counts, {}
    for k, block in enumerate(counts):
        looks[str(block)] = {"color": canvas.PALETTE[k % len(canvas.PALETTE)], "linewidth": 6}
        axes.barh(range(len(counts)), counts[block], 0.65, starts[block], color=looks[str(block)]["color"], ec="white")
    axes.locator_params(axis="x", integer=True)
    canvas.legend(figure, looks)
    return figure


def _connections(found: list[Selector], arm: str, number: str, about: str) -> Iterator[Chart]:
    """Of the best method that selected any."""
    for selector in found:
        pairs = [(CONNECTION.fullmatch(str(name)), share) for name, share in selector.frequency.items()]
        if links := [(pair[1], pair[2], share) for pair, share in pairs if pair]:
            caption = (
                f"{min(len(links), MOST_CONNECTIONS)} of the {len(links):,} connections chosen for {selector.name}"
            )
            caption += "; a broader line was chosen in more folds." if arm == NESTED else ", once, on all rows."
            title = f"Selected connections, {NESTED if arm == NESTED else OPTIMISTIC}{about}"
            yield Chart(f"connections-{arm}{number}", title, partial(_circle, links[:MOST_CONNECTIONS], arm), caption)
            return


def _circle(links: list[tuple[str, str, float]], arm: str) -> Figure:
    ends = {name for link in links for name in link[:2]}
    names = sorted(ends, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(9), name))
    angles = np.pi / 2 - 2 * np.pi * np.arange(len(names)) / len(names)
    places = dict(zip(names, np.column_stack([np.cos(angles), np.sin(angles)]), strict=True))
    labels = [canvas.fitted(name, 24, 1) for name in names]
    margin, diameter = canvas.text_width(labels) + 0.35, 3.8
    figure = Figure((canvas.WIDTH, diameter + 2 * margin + canvas.LEGEND))
    axes = canvas.add_axes(figure, (canvas.WIDTH - diameter) / 2, margin, diameter, diameter)
    axes.set(xlim=(-1.03, 1.03), ylim=(-1.03, 1.03))
    axes.set_axis_off()

    def line(share: float) -> dict[str, object]:
        return {"color": canvas.PALETTE[0], "linewidth": 0.3 + 1.7 * share, "alpha": 0.25 + 0.55 * share}

    for first, second, share in links:
        bend = (places[first] + places[second]) / 4
        path = Path([places[first], bend, places[second]], [Path.MOVETO, Path.CURVE3, Path.CURVE3])
        axes.add_artist(PathPatch(path, fill=False, **line(share)))
    axes.plot(*np.transpose(list(places.values())), "o", color=canvas.INK)
    for label, (x, y), angle in zip(labels, places.values(), np.degrees(angles), strict=True):
        turn, side = (angle, "left") if x > -1e-9 else (angle + 180, "right")
        axes.text(1.04 * x, 1.04 * y, label, rotation=turn, rotation_mode="anchor", ha=side, va="center")
    widths = {f"{share:.0%} of folds": line(share) for share in (0.25, 0.5, 1)}
    canvas.legend(figure, widths if arm == NESTED else {OPTIMISTIC: line(1)})
    return figure
