"""Tables as one Excel workbook."""

import io
import re
from collections.abc import Iterable
from math import isfinite
from typing import Any

import pandas as pd
from xlsxwriter import Workbook

from bridge.report.cells import as_text, distinct
from bridge.report.parts import QUICK, Table

MOST_ROWS, MOST_COLUMNS = 2000, 100
LONGEST_SHEET_NAME = 27  # Excel takes 31 characters, and a clash adds a number
WIDEST_COLUMN = 60


def workbook(tables: Iterable[Table], quick: bool) -> bytes:
    """A sheet of contents, then a sheet for each table, with its headings in the first row."""
    tables = list(tables)
    wanted = [re.sub(r"[^\w-]+", "_", table.name)[:LONGEST_SHEET_NAME] or "table" for table in tables]
    names = distinct(["contents", *wanted])
    contents = pd.DataFrame(
        [(name, table.title, _note(table)) for name, table in zip(names[1:], tables, strict=True)],
        columns=["sheet", "table", "note"],
    )
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        heading = book.add_format({"bold": True, "bottom": 1})
        for name, rows in zip(names, [contents, *(table.rows for table in tables)], strict=True):
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            columns = [(title, column.tolist()) for title, column in rows.iloc[:MOST_ROWS, :MOST_COLUMNS].items()]
            if quick:
                columns.insert(0, (QUICK, ["quick run"] * min(len(rows), MOST_ROWS)))
            for j, (title, values) in enumerate(columns):
                _write(sheet, 0, j, str(title), heading)
                for i, value in enumerate(values, 1):
                    _write(sheet, i, j, value)
                widest = max(len(as_text(value)) for value in [title, *values[:50]])
                sheet.set_column(j, j, min(max(widest, 9) + 2, WIDEST_COLUMN))
    return content.getvalue()


def _note(table: Table) -> str:
    rows, columns = table.rows.shape
    if rows <= MOST_ROWS and columns <= MOST_COLUMNS:
        return table.caption
    return (
        f"Cut from {rows:,} rows and {columns:,} columns to at most {MOST_ROWS:,} and {MOST_COLUMNS}; "
        f"the saved run's Parquet files hold them all. {table.caption}"
    )


def _write(sheet: Any, row: int, column: int, value: Any, style: Any = None) -> None:
    """Never `sheet.write`, which makes formulas and links out of text."""
    if isinstance(value, int | float) and not isinstance(value, bool) and isfinite(value):
        sheet.write_number(row, column, value)
    elif text := as_text(value):
        # XlsxWriter passes text between these tags on as XML.
        sheet.write_string(row, column, text + " " * text.endswith("</r>"), style)
