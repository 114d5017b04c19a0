"""Rows of text, from a text file or a workbook: finding the header, and reading what is below it."""

from collections.abc import Iterable, Sequence
from itertools import islice, zip_longest

import pyarrow as pa

from bridge.errors import InputError
from bridge.tables.cells import Cells
from bridge.tables.numerals import CellParser, readings
from bridge.tables.options import Options

Row = list[str]
HEAD_ROWS = 100


def find_header(head: Sequence[Row], source: str, options: Options, notes: list[str]) -> int:
    """The position of the row of names, below any title, comments or headings over groups of columns."""
    if options.header_row is not None:
        if options.header_row > len(head):
            raise InputError(f"--header-row {options.header_row} is past the first {len(head)} rows of {source}.")
        return options.header_row - 1
    counts = [0 if is_comment(row) else len(filled(row)) for row in head]
    if not any(counts):
        raise InputError(f"{source} is empty; it needs a row of column names and a row for each sample.")
    rows = [i for i, count in enumerate(counts) if count > max(counts) / 2]
    # Go past rows that only describe the table, if a better row of names stands over the first numbers.
    header = rows[0]
    for i in rows[1:10]:
        if _names_columns(head[i], head[i + 1 : i + 4]) and not _could_be_header(head[header], head[i]):
            header = i
    if above := [filled(row)[0] for row in head[:header] if filled(row)]:
        notes.append(f"{source}: the names are in row {header + 1}; left out what is above, {above[0][:40]!r}.")
    return header


def filled(row: Row) -> Row:
    return list(filter(str.strip, row))


def is_comment(row: Row) -> bool:
    return bool(row) and (row[0] == "#" or row[0].startswith(("# ", "##"))) and len(filled(row)) < 4


def sample_of(rows: Sequence[Row], most: int = 1000) -> Row:
    """Some cells from all over, to tell the decimal mark from."""
    step = max(1, sum(map(len, rows)) // 50_000)
    cells = [cell for i, row in enumerate(rows) for cell in row[i % step :: step] if "." in cell or "," in cell]
    return cells[:: max(1, len(cells) // most)]


def parse_rows(rows: Iterable[Row], parser: CellParser) -> Cells:
    """Rows as wide as the header, or narrower."""
    width, rest = len(parser.names), iter(rows)
    while batch := list(islice(rest, max(200, 1_000_000 // width))):
        columns = islice(zip_longest([""] * width, *batch, fillvalue=""), width)
        parser.add([pa.array([cell or None for cell in column[1:]], pa.string()) for column in columns])
    return parser.cells()


def _names_columns(row: Row, below: Sequence[Row]) -> bool:
    if any(map(readings, row[:200])) or len(set(filled(row))) < len(filled(row)):
        return False
    return any(readings(cell) for lower in below for cell in lower[:200])


def _could_be_header(row: Row, lower: Row) -> bool:
    """Whether a row names, mostly without repeats, every column of a lower row but perhaps the identifiers."""
    names = filled(row)
    named = all(name.strip() for name, cell in zip_longest(row[1:], lower[1:], fillvalue="") if cell.strip())
    return named and len(set(names)) > max(1, len(names) * 0.6)
