"""The look that all figures share. Axes are placed by arithmetic, as Matplotlib's layout engines draw twice."""

import io
import textwrap
import threading
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import ceil
from typing import Any

import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path

from bridge.report.parts import QUICK, Chart
from bridge.report.run import OPTIMISTIC
from bridge.results.schema import DEFAULT, NESTED, ORIGINAL, PUBLISHED, TWIN

# Lengths are in inches. The width is that of two columns in a journal.
WIDTH, LEGEND, FOOT, EDGE, GAP, LINE = 7.2, 0.32, 0.62, 0.18, 0.22, 0.125
FONT_SIZE = 7.5
INK, FAINT, GUIDE = "#1c2127", "#e4e7ea", "#9aa1a9"
# Okabe and Ito's colours. Toolchains differ in their markers too, for print in grey.
TOOLCHAINS = {ORIGINAL: ("#0072B2", "o"), TWIN: ("#D55E00", "s"), DEFAULT: ("#8c8c8c", "^")}
OTHER_TOOLCHAIN = "#009E73", "D"
PALETTE = ("#332288", "#44AA99", "#DDCC77", "#AA4499", "#88CCEE", "#117733", "#CC6677", "#999933")  # Paul Tol's
_STYLE = {
    "font.size": FONT_SIZE,
    "font.sans-serif": ["DejaVu Sans", "Arial", "Helvetica"],
    "text.parse_math": False,
    "text.color": INK,
    "axes.titlesize": FONT_SIZE,
    "axes.titley": 1.0,
    "axes.titlepad": 4,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.5,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "replibridge",
}
_styling = threading.RLock()


@contextmanager
def styled() -> Iterator[None]:
    """Text stays text in an SVG file, so a glyph that Matplotlib's font lacks comes from the reader's fonts."""
    with _styling, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def figure_of(chart: Chart, quick: bool) -> Figure:
    with styled():
        figure = chart.draw()
        if quick:
            figure.text(0.01, 0.05 / figure.get_figheight(), QUICK, color="#8a5a00", weight="bold")
    return figure


def svg_of(chart: Chart, quick: bool) -> bytes:
    content = io.BytesIO()
    with styled():
        figure_of(chart, quick).savefig(content, format="svg", metadata={"Date": None, "Creator": None})
    return content.getvalue()


def fitted(name: Any, width: int = 44, lines: int = 2) -> str:
    """Wrapped, and if need be cut in the middle, as long names tend to differ at their ends."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(name))
    room = width * lines
    if len(text) > room:
        text = f"{text[: room // 2]}…{text[len(text) - (room - 1) // 2 :]}"
    wrapped = textwrap.wrap(text, width)
    return "\n".join(wrapped if len(wrapped) <= lines else [text[i : i + width] for i in range(0, len(text), width)])


def text_width(texts: Iterable[str]) -> float:
    lines, font = {line for text in texts for line in text.splitlines()}, FontProperties(size=FONT_SIZE)
    measured = (text_to_path.get_text_width_height_descent(line, font, False)[0] for line in lines)
    return max(measured, default=0) / 72


def text_lines(texts: Iterable[str]) -> int:
    return max((text.count("\n") + 1 for text in texts), default=1)


def add_axes(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    across, up = figure.get_size_inches()
    axes = figure.add_axes((left / across, bottom / up, width / across, height / up))
    axes.tick_params(labelsize=FONT_SIZE - 0.5, length=2, width=0.6, pad=2)
    axes.locator_params(nbins=max(round(width * 1.6), 3))
    axes.xaxis.set_label_coords(0.5, -0.22 / height)
    axes.yaxis.set_label_coords(-0.42 / width, 0.5)
    return axes


def row_panels(
    names: Sequence[Any], measures: Sequence[str], row_height: float = 0.0, above: float = LEGEND
) -> tuple[Figure, list[Axes]]:
    """Panels side by side, one for each measure, that share named rows. Row i is at y = i, from the top."""
    labels = [fitted(name) for name in names]
    left = text_width(labels) + EDGE
    height = max(len(labels) * max(row_height, text_lines(labels) * LINE + 0.05), 0.4)
    figure = Figure((WIDTH, above + height + FOOT))
    step, panels = (WIDTH - left + GAP - EDGE) / len(measures), []
    for j, measure in enumerate(measures):
        axes = add_axes(figure, left + j * step, FOOT, step - GAP, height)
        axes.set_yticks(range(len(labels) * (j == 0)), labels * (j == 0), parse_math=False)
        axes.set(ylim=(len(labels) - 0.5, -0.5), xlabel=fitted(measure, int(step * 15)))
        axes.tick_params(axis="y", length=0, pad=4)
        axes.spines["left"].set_visible(False)
        axes.hlines(np.arange(len(labels)) - 0.5, 0, 1, FAINT, lw=0.5, transform=axes.get_yaxis_transform(), zorder=0)
        panels.append(axes)
    return figure, panels


def square_panels(names: Sequence[Any], x: str, y: str, shares: bool = False) -> tuple[Figure, list[Axes]]:
    """A grid of titled panels. With `shares` both axes run from 0 to 1, and only the outer ones are numbered."""
    columns = 3 if len(names) in (1, 2, 3, 5, 6, 9) else 4
    gap, left = 0.2 if shares else 0.5, 0.68
    side = (WIDTH - left - EDGE + gap) / columns - gap
    left += max(columns - len(names), 0) * (side + gap) / 2
    titles = [fitted(name, int(side * 16.5), 3) for name in names]
    step, rows = side + text_lines(titles) * LINE + (0.16 if shares else 0.32), ceil(len(names) / columns)
    figure = Figure((WIDTH, LEGEND + rows * step + FOOT - 0.12))
    panels = []
    for i, title in enumerate(titles):
        row, column = divmod(i, columns)
        axes = add_axes(figure, left + column * (side + gap), FOOT + (rows - 1 - row) * step, side, side)
        lowest = i + columns >= len(names)
        axes.set(
            title=title,
            xlabel=fitted(x, int(side * 20), 1) * lowest,
            ylabel=fitted(y, int(side * 18), 1) * (column == 0),
        )
        if shares:
            ticks = [0, 0.5, 1]
            axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xticks=ticks * lowest, yticks=ticks * (column == 0))
        panels.append(axes)
    return figure, panels


def heat_map(table: pd.DataFrame, caption: str) -> Figure:
    """Percentages on a scale of blues, with the columns' names slanting above."""
    heads = [fitted(name, 40, 1) for name in table.columns]
    reach = text_width(heads) * 0.72
    figure, (axes,) = row_panels(table.index.tolist(), [""], 0.2, above=reach + 0.25)
    box = axes.get_position()
    room = box.width * WIDTH - reach
    axes.set_position((box.x0, box.y0, min(room, 0.6 * len(heads)) / WIDTH, box.height))
    shade(axes, table.to_numpy(dtype=float), 100, "{:.0f}")
    axes.set_xticks(range(len(heads)), heads, rotation=45, ha="left", rotation_mode="anchor", parse_math=False)
    axes.tick_params(axis="x", labeltop=True, labelbottom=False, length=0, pad=4)
    figure.text(box.x0, (FOOT - 0.2) / figure.get_figheight(), caption)
    return figure


def shade(axes: Axes, values: np.ndarray, highest: float, form: str) -> None:
    rows, columns = values.shape
    edges = np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5
    axes.pcolormesh(*edges, values, cmap="Blues", vmin=0, vmax=highest, edgecolors="white", linewidth=0.8)
    axes.set(xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5))
    axes.spines[:].set_visible(False)
    for i, j in np.argwhere(values > 0):
        colour = "white" if values[i, j] > 0.6 * highest else INK
        axes.text(j, i, form.format(values[i, j]), ha="center", va="center", color=colour, size=FONT_SIZE - 1)


def look(toolchain: str, arm: str = NESTED) -> dict[str, Any]:
    """A toolchain's colour and marker. The published arm's markers are hollow, and its lines dashed."""
    colour, marker = TOOLCHAINS.get(toolchain, OTHER_TOOLCHAIN)
    hollow = arm == PUBLISHED
    return {"color": colour, "marker": marker, "mfc": "white" if hollow else colour, "ls": ":" if hollow else "-"}


def series_look(number: int) -> dict[str, Any]:
    """For series that are not toolchains."""
    return {"color": PALETTE[number % len(PALETTE)], "marker": "osD^v"[number % 5], "ls": "-"}


def toolchain_legend(figure: Figure, series: Iterable[tuple[str, str]], **changes: Any) -> None:
    """`series` holds pairs of toolchain and arm."""
    looks = {
        toolchain + f", {OPTIMISTIC}" * (arm == PUBLISHED): look(toolchain, arm) | changes for toolchain, arm in series
    }
    legend(figure, looks)


def legend(figure: Figure, looks: Mapping[str, dict[str, Any]]) -> None:
    handles, names = [Line2D([], [], **style) for style in looks.values()], [fitted(name, 40, 1) for name in looks]
    fit_in_a_row = sum(text_width([name]) + 0.45 for name in names) < WIDTH
    columns = len(names) if fit_in_a_row else int(WIDTH / (text_width(names) + 0.45))
    _grow(figure, (ceil(len(names) / columns) - 1) * 0.16)
    figure.legend(handles, names, loc="upper center", ncols=columns, columnspacing=1.2, handletextpad=0.8)


def _grow(figure: Figure, extra: float) -> None:
    """Add room at the top."""
    before = figure.get_figheight()
    figure.set_figheight(before + extra)
    for axes in figure.axes:
        box, scale = axes.get_position(), before / (before + extra)
        axes.set_position((box.x0, box.y0 * scale, box.width, box.height * scale))


def dodge(position: Any, among: Any) -> Any:
    """How far from the middle of its row one of several series lies."""
    return (position - (among - 1) / 2) * 0.8 / among
