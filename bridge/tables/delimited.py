"""CSV, TSV and whitespace tables."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.csv

from bridge.errors import InputError
from bridge.tables.cells import Cells
from bridge.tables.limits import check_size
from bridge.tables.numerals import CellParser, decimal_mark
from bridge.tables.options import Options
from bridge.tables.sheets import HEAD_ROWS, Row, filled, find_header, is_comment, parse_rows, sample_of

# In order of preference: rows with decimal commas split evenly at commas too.
_SEPARATORS = "\t;|, "
_NUMBER_OR_NOTHING = re.compile(r"[-+.\deE]*|NA")
_HEAD_CHARACTERS = 500_000


def read_delimited(text: bytes, source: str, options: Options, notes: list[str]) -> Cells:
    """`text` is UTF-8."""
    lines = _head_lines(text)
    separator = options.separator or max(_SEPARATORS, key=lambda candidate: _evenness(lines, candidate))
    reader = _rows(text, separator)
    head, ends = [], []
    for row in islice(reader, len(lines)):
        head.append(_trimmed(row, separator))
        ends.append(reader.line_num)
    at = find_header(head, source, options, notes)
    header, body = head[at], [row for row in head[at + 1 :] if len(filled(row[:50])) > 1]
    if body and all(len(row) == len(header) + 1 for row in body) and any(row[-1].strip() for row in body):
        header = ["", *header]  # R's write.table gives the row names no heading.
    check_size(text.count(b"\n") - ends[at], len(header) - 1, source)
    mark = options.decimal or decimal_mark(sample_of(body), separator, source)
    if mark == ",":
        notes.append(f"{source}: read with decimal commas.")
    # Arrow is several times faster, but takes only tables whose rows are all alike.
    if not any(separator + " " in line for line in lines[ends[at] :]):
        start = sum(len(line.encode()) for line in islice(_lines(text), ends[at]))
        content, quoted = pa.py_buffer(text)[start:], b'"' in text
        # It is faster still if it parses the numbers too, which fails on a word further down.
        for numeric in dict.fromkeys([_numeric_columns(body) if mark == "." else frozenset(), frozenset()]):
            with suppress(pa.ArrowInvalid):
                return _read_even(content, separator, quoted, CellParser(header, mark, options), options, numeric)
    rows = _checked_rows(text, separator, at + 1, len(header), source)
    return parse_rows(rows, CellParser(header, mark, options))


def _read_even(
    content: pa.Buffer, separator: str, quoted: bool, parser: CellParser, options: Options, numeric: frozenset[int]
) -> Cells:
    numeric = numeric.difference(parser.spelled)
    types = {str(j): pa.float64() if j in numeric else pa.string() for j in range(len(parser.names))}
    settings = (
        # Arrow pays for each column of each block, so wider tables get larger blocks.
        pyarrow.csv.ReadOptions(column_names=list(types), block_size=min(2**29, max(2**22, 5000 * len(types)))),
        pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=quoted),
        pyarrow.csv.ConvertOptions(
            column_types=types,
            null_values=[""] if options.not_missing else ["", "NA"],
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )
    if numeric:
        parser.add_typed(pyarrow.csv.read_csv(pa.BufferReader(content), *settings))
    else:
        for batch in pyarrow.csv.open_csv(pa.BufferReader(content), *settings):
            parser.add(batch.columns)
    return parser.cells()


def _numeric_columns(body: list[Row]) -> frozenset[int]:
    """The columns whose first cells are all plain numbers, if those are most of the table."""
    columns = list(zip(*body, strict=False))
    numeric = frozenset(j for j, cells in enumerate(columns) if all(map(_NUMBER_OR_NOTHING.fullmatch, cells)))
    return numeric if len(numeric) > 0.9 * len(columns) else frozenset()


def _checked_rows(text: bytes, separator: str, skip: int, width: int, source: str) -> Iterator[Row]:
    """A row with too few or too many values may have slipped sideways, so it is never guessed at."""
    reader = _rows(text, separator)
    for written in islice(reader, skip, None):
        row = _trimmed(written, separator)
        if len(row) == width or (len(row) > width and not filled(row[width:])):
            yield row
        elif is_comment(row) or (len(filled(row)) <= 1 and "\n" not in "".join(row)):
            yield [" ".join(filled(row))]
        else:
            raise InputError(
                f"Each row needs one value for each of the {width:,} column names, but line {reader.line_num:,} of "
                f"{source} has {len(row):,}; look there for a lost or extra {separator!r} or quotation mark."
            )


def _lines(text: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="")


def _rows(text: bytes, separator: str) -> Any:
    lines = (line.replace("\t", " ") for line in _lines(text)) if separator == " " else _lines(text)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _trimmed(row: Row, separator: str) -> Row:
    return row[:-1] if separator == " " and row[-1:] == [""] else row


def _head_lines(text: bytes) -> list[str]:
    """Enough lines to get past a title, but only a few if they are very long."""
    lines, size, long = [], 0, 0
    for line in islice(_lines(text), HEAD_ROWS):
        lines.append(line)
        size += len(line)
        long += len(line) > 1000
        if size > _HEAD_CHARACTERS and long >= 3:
            break
    return lines


def _evenness(lines: list[str], separator: str) -> float:
    """How many lines a separator splits into the same number of values.

    csv.Sniffer is not used: titles mislead it, it takes decimal commas for separators, and long lines stall it.
    """
    text = "".join(lines).encode()
    if separator.encode() not in text:
        return 0
    try:
        widths = Counter(len(_trimmed(row, separator)) for row in _rows(text, separator))
    except csv.Error:
        return 0
    widths.pop(1, None)
    # Names and titles hold spaces, so spaces must do clearly better.
    return max(widths.values(), default=0) * (0.7 if separator == " " else 1)
