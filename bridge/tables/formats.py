"""Opening files: each gives one table, or one for each sheet that was asked for."""

import csv
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import arff
import charset_normalizer
import numpy as np
import pandas as pd
import pyarrow.parquet
from pandas.io.common import get_handle
from python_calamine import CalamineSheet, CalamineWorkbook

from bridge.errors import InputError, listing, unknown
from bridge.tables.cells import Cells, number_text
from bridge.tables.delimited import read_delimited
from bridge.tables.limits import MOST_BYTES, check_bytes, check_size
from bridge.tables.numerals import CellParser, decimal_mark
from bridge.tables.options import Options
from bridge.tables.sheets import HEAD_ROWS, Row, find_header, parse_rows, sample_of

_COMPRESSIONS = (".gz", ".bz2", ".xz", ".zip")
# The ARFF library has no dates; as text they are recognised later.
_ARFF_DATE = re.compile(r"""^(\s*@attribute\s+('.*?'|".*?"|\S+)\s+)date\b.*$""", re.IGNORECASE | re.MULTILINE)
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]


@dataclass(frozen=True)
class Table:
    """`block` names the table's features, and `source` names it in messages."""

    block: str
    source: str
    cells: Cells


def open_tables(path: Path, options: Options, notes: list[str]) -> list[Table]:
    if not path.is_file():
        what = "is a folder" if path.is_dir() else "does not exist"
        raise InputError(f"A table must be a file; {str(path)!r} {what}.")
    if not path.stat().st_size:
        raise InputError(f"{path.name} is empty; it needs a row of column names and a row for each sample.")
    check_bytes(path.stat().st_size, path.name)
    plain = Path(path.stem) if path.suffix.lower() in _COMPRESSIONS else path
    kind, opener = _FORMATS.get(plain.suffix.lower(), ("a text table", _open_text))
    with _blaming(path, kind):
        parts = opener(path, options, notes)
    if len(parts) == 1:
        return [Table(plain.stem, path.name, *parts.values())]
    return [Table(name, f"{path.name} ({name})", cells) for name, cells in parts.items()]


@contextmanager
def _blaming(path: Path, kind: str) -> Iterator[None]:
    """Each library has its own errors for a damaged or misnamed file."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except csv.Error:
        raise InputError(f"{path.name} has a value that never ends; look for a lone quotation mark.") from None
    except Exception as error:
        reason = " ".join(str(error).split())[:150].rstrip(".") or type(error).__name__
        raise InputError(
            f"{path.name} could not be read as {kind} ({reason}); save it again as CSV or .xlsx."
        ) from error


def _as_utf8(path: Path, options: Options) -> bytes:
    with get_handle(path, "rb", compression="infer", is_text=False) as opened:
        pieces, size = [], 0
        while size <= MOST_BYTES and (piece := opened.handle.read(max(2**24, path.stat().st_size))):
            pieces.append(piece)
            size += len(piece)
    check_bytes(size, path.name)
    encodings = [options.encoding] if options.encoding else _ENCODINGS
    match = charset_normalizer.from_bytes(b"".join(pieces), cp_isolation=encodings, threshold=10).best()
    if match is not None:
        # Most files are UTF-8 already, and recoding a large one would double the time to read it.
        text = bytes(match.raw) if match.encoding in ("ascii", "utf_8") and not match.bom else str(match).encode()
        if b"\0" not in text[:1000]:
            return text
    raise InputError(f"{path.name} is not text in {listing(encodings)}; name its --encoding, or save it as UTF-8.")


def _open_text(path: Path, options: Options, notes: list[str]) -> dict[str, Cells]:
    return {"": read_delimited(_as_utf8(path, options), path.name, options, notes)}


def _open_parquet(path: Path, options: Options, notes: list[str]) -> dict[str, Cells]:
    metadata = pyarrow.parquet.read_metadata(path)
    check_size(metadata.num_rows, metadata.num_columns, path.name)
    return {"": Cells.from_frame(pd.read_parquet(path))}


def _open_arff(path: Path, options: Options, notes: list[str]) -> dict[str, Cells]:
    content = arff.loads(_ARFF_DATE.sub(r"\1string", "\n".join(_as_utf8(path, options).decode().splitlines())))
    values = np.array(content["data"], dtype=object).reshape(-1, len(content["attributes"]))
    columns = {
        name: pd.Categorical(column, kind)
        if isinstance(kind, list)
        else column
        if kind == "STRING"
        else column.astype(float)
        for (name, kind), column in zip(content["attributes"], values.T, strict=True)
    }
    return {"": Cells.from_frame(pd.DataFrame(columns))}


def _open_r(path: Path, options: Options, notes: list[str]) -> dict[str, Cells]:
    import rdata  # Slow to import.

    # Left alone, dates would arrive as plain numbers.
    classes: Any = rdata.conversion.DEFAULT_CLASS_MAP | {
        "Date": lambda days, _: pd.to_datetime(days, unit="D"),
        "POSIXct": lambda seconds, _: pd.to_datetime(seconds, unit="s"),
    }
    with warnings.catch_warnings(action="ignore"):
        content = rdata.read_rds(path, constructor_dict=classes, default_encoding="utf_8")
    frames = dict(_r_tables(path.stem, content))
    if not frames:
        raise InputError(f"{path.name} holds no data frame or matrix; save one with saveRDS or write.csv.")
    chosen = _choose(
        {name: (f.size, [*f.columns, *f.index[:HEAD_ROWS]]) for name, f in frames.items()}, path, options, notes
    )
    return {name: Cells.from_frame(frames[name]) for name in chosen}


def _r_tables(name: str, content: Any) -> Iterator[tuple[str, pd.DataFrame]]:
    if isinstance(content, dict):
        for key, value in content.items():
            yield from _r_tables(str(key), value)
    elif isinstance(content, pd.DataFrame):
        yield name, content
    elif getattr(content, "ndim", 0) == 2:
        yield name, content.to_pandas() if hasattr(content, "to_pandas") else pd.DataFrame(content).add_prefix("x")


def _open_workbook(path: Path, options: Options, notes: list[str]) -> dict[str, Cells]:
    merges = path.suffix.lower() != ".ods"
    with CalamineWorkbook.from_path(path) as book:
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=merges) for name in book.sheet_names}
    outlines = {}
    for name, sheet in sheets.items():
        check_size(sheet.height, sheet.width, path.name)
        outlines[name] = sheet.height * sheet.width, [cell for row in sheet.to_python(nrows=10) for cell in row]
    chosen = _choose(outlines, path, options, notes)
    return {name: _read_sheet(_sheet_rows(sheets[name], merges), path, options, notes) for name in chosen}


def _sheet_rows(sheet: CalamineSheet, merges: bool) -> list[list[Any]]:
    """A label that is merged down several rows belongs to each."""
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if merges else []:
        for row in rows[top + 1 : bottom + 1] if left == right < len(rows[0]) else []:
            row[left] = rows[top][left]
    return rows


def _read_sheet(rows: list[list[Any]], path: Path, options: Options, notes: list[str]) -> Cells:
    head = [_as_text(row, ".") for row in rows[:HEAD_ROWS]]
    at = find_header(head, path.name, options, notes)
    # Only numbers that were typed as text can be ambiguous.
    typed = [[cell for cell in row if isinstance(cell, str)] for row in rows[at + 1 :]]
    mark = options.decimal or decimal_mark(sample_of(typed), "", path.name)
    return parse_rows((_as_text(row, mark) for row in rows[at + 1 :]), CellParser(head[at], mark, options))


def _as_text(row: list[Any], mark: str) -> Row:
    return [number_text(cell).replace(".", mark) if isinstance(cell, float) else str(cell) for cell in row]


def _choose(outlines: dict[str, tuple[int, list[Any]]], path: Path, options: Options, notes: list[str]) -> list[str]:
    """The sheets asked for; else the largest that mentions the outcome. An outline is a size and the first cells."""
    if asked := [name for name in map(str, options.sheet) if name in outlines]:
        return asked
    if options.sheet and len(outlines) > 1:
        raise unknown(f"sheet or object in {path.name}", options.sheet[0], outlines)
    wanted = {str(name).casefold() for name in options.outcome_columns}

    def merit(name: str) -> tuple[bool, int]:
        size, cells = outlines[name]
        return any(str(cell).strip().casefold() in wanted for cell in cells), size

    best = max(outlines, key=merit)
    if others := [name for name, (size, _) in outlines.items() if size and name != best]:
        notes.append(f"{path.name}: read {best!r}, not {listing(others)}; --sheet chooses.")
    return [best]


_FORMATS = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), ("a workbook", _open_workbook)),
    **dict.fromkeys((".rds", ".rda", ".rdata"), ("an R file", _open_r)),
    **dict.fromkeys((".parquet", ".pq"), ("Parquet", _open_parquet)),
    ".arff": ("ARFF", _open_arff),
}
