"""A report as HTML that needs no script and no other file."""

import re
from base64 import b64encode
from collections.abc import Mapping
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from bridge.report.cells import as_text
from bridge.report.parts import QUICK

MOST_ROWS, MOST_COLUMNS = 120, 30
LONGEST_UNWRAPPED = 28
WITH_SPREAD = re.compile(r"(-?[\d.,e-]+) ([(\[±][-\d.,e%to )\]]+)")


def render(template: str, drawings: Mapping[str, bytes] | None = None, **values: Any) -> str:
    """`drawings` holds each chart's SVG, by name."""
    environment = Environment(
        loader=PackageLoader("bridge.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"columns_of": _columns, "QUICK": QUICK, "MOST_ROWS": MOST_ROWS}
    images = {name: b64encode(drawing).decode() for name, drawing in (drawings or {}).items()}
    return environment.get_template(template).render(images=images, **values)


def _columns(rows: pd.DataFrame) -> list[dict[str, Any]]:
    columns = []
    for title, column in rows.iloc[:MOST_ROWS, :MOST_COLUMNS].items():
        cells = _cells(column)
        style = "number" if column.dtype.kind in "iuf" else "prose" * (max(map(len, cells)) > LONGEST_UNWRAPPED)
        if not style and any(map(WITH_SPREAD.fullmatch, cells)):
            style, cells = "spread", [_one_break(cell) for cell in cells]
        columns.append({"title": _heading(str(title)), "cells": cells, "style": style})
    return columns


def _heading(name: str) -> str:
    return "P" if name == "p" else name.replace("_", " ") if name.isidentifier() else name


def _one_break(cell: str) -> str:
    """Where a table is short of room, an interval moves whole to under its estimate."""
    first, _, rest = cell.partition(" ")
    return f"{first} " + rest.replace(" ", "\N{NO-BREAK SPACE}")


def _cells(column: pd.Series) -> list[str]:
    """Shares and scores line up on three decimals, unless that would hide a small one."""
    if column.dtype.kind == "f":
        sizes = column[column != 0].abs().dropna()
        if len(sizes) and sizes.between(0.003, 9.99).all() and (sizes % 1).any():
            return ["" if pd.isna(value) else f"{value:.3f}" for value in column]
    return [as_text(value) for value in column.tolist()]
