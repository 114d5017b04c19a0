"""Figures of held-out predictions, with a panel for each model."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bridge.base import Matrix
from bridge.comparison.importing import IMPORTED
from bridge.evaluation.metrics import CLASSIFICATION
from bridge.evaluation.records import FOLD, Record
from bridge.report import canvas
from bridge.report.parts import Chart, Part, Words
from bridge.report.run import Run
from bridge.results.schema import DECISION, DEFAULT, NESTED, ORIGINAL, PROBABILITY

MOST_POINTS = 250
SAMPLES_IN_A_BIN = 20
ROC_GRID = np.linspace(0, 1, 201)

Panels = dict[str, list[Record]]


def roc_curves(run: Run) -> Iterator[Chart]:
    for outcome, number, about in run.each_outcome():
        records = [each for each in run.records_on(outcome) if each.task == CLASSIFICATION and _outputs(each).size]
        if records:
            caption = "Curves are averaged over folds, or pooled where folds are too small, as under leave-one-out."
            caption += " Each class is set against the rest, and the classes averaged." * (len(records[0].classes) > 2)
            draw = partial(_curves, _panels(run, records), roc, "1 − specificity", "sensitivity", marker="")
            yield Chart(f"roc{number}", f"ROC curves{about}", draw, caption)


def calibration(run: Run) -> Iterator[Part]:
    for outcome, number, about in run.each_outcome():
        if not (records := run.records_on(outcome, NESTED)):
            continue
        if records[0].task != CLASSIFICATION:
            yield Chart(
                f"predicted-observed{number}",
                f"Predicted against observed, nested{about}",
                partial(_scatters, _panels(run, records), _observed_and_predicted, f"observed {outcome}", "predicted"),
                f"A point is a held-out prediction; at most {MOST_POINTS} are drawn for each toolchain.",
            )
        elif able := [record for record in records if _columns(record, PROBABILITY).size]:
            yield Chart(
                f"calibration{number}",
                f"Calibration, nested{about}",
                partial(_curves, _panels(run, able), reliability, "predicted probability", "observed share"),
                "Held-out probabilities, in bins of equal size. On the diagonal they can be taken at face value."
                + " Models that give no probabilities are left out." * (len(able) < len(records)),
            )
        else:
            yield Words(f"No model gave probabilities{about}, so there is no calibration to show.")


def twin_plots(run: Run) -> Iterator[Chart]:
    for outcome, number, about in run.each_outcome():
        records = [record for record in run.records_on(outcome, NESTED) if _outputs(record).size]
        originals = {run.label(each.key, "blocks"): each for each in records if each.key["toolchain"] == ORIGINAL}
        others = _panels(run, (record for record in records if record.key["toolchain"] != ORIGINAL))
        if len(originals) == 1:  # imported predictions need not share its name
            (only,) = originals.values()
            originals |= {name: only for name, own in others.items() if own[0].key["toolchain"] == IMPORTED}
        if panels := {name: own for name, own in others.items() if name in originals}:
            pairs = {record: originals[name] for name, own in panels.items() for record in own}
            yield Chart(
                f"original-twin{number}",
                f"Original against twin, nested{about}",
                partial(_scatters, panels, partial(_beside_original, pairs), "original", "other toolchain"),
                "Held-out predictions, probabilities or decision values. Toolchains that agree lie on the diagonal. "
                f"At most {MOST_POINTS} points are drawn for each, always with the one that is farthest off.",
            )


def roc(record: Record) -> tuple[Matrix, Matrix]:
    """Sensitivity, averaged at fixed specificities."""
    outputs = _outputs(record)
    codes = [record.positive] if outputs.shape[1] == 1 else range(outputs.shape[1])
    parts = record.predictions.groupby("repeat" if record.pooled else FOLD).indices.values()
    curves = []
    for rows in parts:
        for code, score in zip(codes, outputs[rows].T, strict=True):
            positive = record.truth[rows] == code
            if 0 < positive.sum() < len(rows):
                # A step ends at the last of each run of tied scores.
                order = np.argsort(-score)
                ends = np.append(np.flatnonzero(np.diff(score[order])), len(rows) - 1)
                false, true = (np.append(0, np.cumsum(hit[order])[ends] / hit.sum()) for hit in (~positive, positive))
                curves.append(np.interp(ROC_GRID, false, true))
    return np.append(0, ROC_GRID), np.append(0, np.mean(curves or [ROC_GRID * np.nan], axis=0))


def reliability(record: Record) -> tuple[Matrix, Matrix]:
    """The mean probability and the observed share in each bin. Equal probabilities share a bin."""
    chances = _columns(record, PROBABILITY)
    actual = record.truth[:, None] == np.arange(chances.shape[1])
    kept = record.positive if chances.shape[1] == 2 else slice(None)
    chances, actual = chances[:, kept].ravel(), actual[:, kept].ravel()
    bins = int(np.clip(record.subjects // SAMPLES_IN_A_BIN, 3, 10))
    members = np.ceil(pd.Series(chances).rank(pct=True).to_numpy() * bins)
    means = pd.DataFrame({"chance": chances, "actual": actual}).groupby(members).mean()
    return means["chance"].to_numpy(), means["actual"].to_numpy()


def _columns(record: Record, prefix: str) -> Matrix:
    """A column for each class, or no columns if the model does not give these."""
    values = record.predictions.reindex(columns=[f"{prefix}{label}" for label in record.classes]).to_numpy(dtype=float)
    return values if np.isfinite(values).any() else values[:, :0]


def _outputs(record: Record) -> Matrix:
    """The model's score as one column; with more than two classes, a column for each."""
    if record.task == CLASSIFICATION and len(record.classes) > 2:
        return decisions if (decisions := _columns(record, DECISION)).size else _columns(record, PROBABILITY)
    score = record.predictions[["score"]].to_numpy(dtype=float)
    return score if np.isfinite(score).any() else score[:, :0]


def _observed_and_predicted(record: Record) -> tuple[Matrix, Matrix]:
    return record.truth, record.predicted


def _beside_original(originals: dict[Record, Record], record: Record) -> tuple[Matrix, Matrix]:
    sides = originals[record], record
    rows = [side.predictions[[*FOLD, "sample"]].assign(at=np.arange(len(side.predictions))) for side in sides]
    both = rows[0].merge(rows[1], on=[*FOLD, "sample"])
    return _outputs(sides[0])[both["at_x"]].ravel(), _outputs(record)[both["at_y"]].ravel()


def _panels(run: Run, records: Iterable[Record]) -> Panels:
    """The naive port comes first in each, so that it is drawn underneath."""
    panels: Panels = {}
    for record in records:
        panels.setdefault(run.label(record.key, "blocks"), []).append(record)
    return {name: sorted(own, key=lambda each: each.key["toolchain"] != DEFAULT) for name, own in panels.items()}


def _curves(panels: Panels, curve: Callable[[Record], tuple[Matrix, Matrix]], x: str, y: str, **changes: Any) -> Figure:
    figure, grid = canvas.square_panels(list(panels), x, y, shares=True)
    for axes, records in zip(grid, panels.values(), strict=True):
        _diagonal(axes, 0, 1)
        twinned = any(record.key["toolchain"] != ORIGINAL for record in records)
        for record in records:
            look = canvas.look(record.key["toolchain"], record.key["arm"]) | changes
            if record.key["toolchain"] == ORIGINAL and twinned:  # broad and pale, to show under a twin that covers it
                look |= {"linewidth": 2.8, "alpha": 0.45}
            axes.plot(*curve(record), **look, markersize=2.8)
    canvas.toolchain_legend(figure, _series(panels), **changes)
    return figure


def _scatters(panels: Panels, points: Callable[[Record], tuple[Matrix, Matrix]], x: str, y: str) -> Figure:
    figure, grid = canvas.square_panels(list(panels), x, y)
    for axes, records in zip(grid, panels.values(), strict=True):
        for record in records:
            look: dict[str, Any] = canvas.look(record.key["toolchain"]) | {"ls": "none"}
            axes.plot(*_thinned(*points(record)), **look, markersize=2.2, markeredgewidth=0, alpha=0.65)
        if np.isfinite(corners := axes.dataLim.get_points()).all():
            _diagonal(axes, corners.min(), corners.max())
    canvas.toolchain_legend(figure, _series(panels), ls="none")
    return figure


def _thinned(x: Matrix, y: Matrix) -> tuple[Matrix, Matrix]:
    """Evenly spaced in order of distance from the diagonal, so the farthest point is among them."""
    order = np.argsort(np.abs(x - y))
    kept = order[np.linspace(0, len(x) - 1, min(len(x), MOST_POINTS)).round().astype(int)]
    return x[kept], y[kept]


def _diagonal(axes: Axes, low: float, high: float) -> None:
    axes.plot([low, high], [low, high], color=canvas.GUIDE, linewidth=0.6, linestyle="--", zorder=1)


def _series(panels: Panels) -> list[tuple[str, str]]:
    found = {(record.key["arm"], record.key["toolchain"]) for records in panels.values() for record in records}
    return [(toolchain, arm) for arm, toolchain in sorted(found)]
