"""Cells of text become numbers, exactly, however the numbers were written."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bridge.errors import InputError
from bridge.tables.cells import Cells, column_names
from bridge.tables.frames import Array
from bridge.tables.identifiers import is_identifier_name
from bridge.tables.options import Options

# Identifiers such as 007 or 1E5 stand in the first columns, or under a telling name; their spelling is kept.
_SPELLED_COLUMNS = 4
# Small enough that one word sends few cells the slow way.
_CELLS_AT_ONCE = 16_384
_OTHER_MARK = {".": ",", ",": "."}
_PLAIN = r"^[+-]?(\d+[{0}]?\d*|[{0}]\d+)([eE][+-]?\d+)?$"
_WRITTEN = {
    mark: re.compile(
        rf"[+-]?((\d*|[1-9]\d{{0,2}}([{other} '’]\d{{3}})+)([{mark}]\d*)?(e[+-]?\d+)?|inf|infinity)", re.IGNORECASE
    )
    for mark, other in _OTHER_MARK.items()
}


def readings(text: str) -> dict[str, float]:
    """The value of a cell under each decimal mark that can read it: 1,234 has two."""
    if text[:1].isalpha() and text[0] not in "iI":
        return {}
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-").replace("∞", "inf").strip()
    values = {}
    for mark, pattern in _WRITTEN.items():
        if pattern.fullmatch(text):
            with suppress(ValueError):
                values[mark] = float(re.sub(f"[{_OTHER_MARK[mark]} '’]", "", text).replace(",", "."))
    return values


def decimal_mark(sample: Iterable[str], separator: str, source: str) -> str:
    """The mark that most of the cells that can be read only one way use."""
    votes, doubtful = dict.fromkeys(".,", 0), {}
    for text in sample:
        values = readings(text) if "," in text or "." in text else {}
        if len(values) == 1:
            votes[next(iter(values))] += 1
        elif len(set(values.values())) == 2:
            doubtful["," if "," in text else "."] = text
    if any(votes.values()) or not doubtful:
        return max(votes, key=votes.__getitem__)
    customary = "," if separator == ";" else "."
    if unusual := doubtful.get(_OTHER_MARK[customary]):
        low, high = sorted(readings(unusual).values(), key=abs)
        raise InputError(
            f"In {source}, {unusual!r} could be {low:g} or {high:g}; say --decimal point or --decimal comma."
        )
    return customary


class CellParser:
    """Collects a table's cells, some rows at a time."""

    def __init__(self, header: Sequence[str], mark: str, options: Options) -> None:
        self.names = column_names([unicodedata.normalize("NFC", name) for name in header])
        self.mark = mark
        self.named = {str(name).casefold() for name in (options.id, options.groups) if name}
        self.spelled = [
            j
            for j, name in enumerate(self.names.tolist())
            if j < _SPELLED_COLUMNS or is_identifier_name(name) or name.casefold() in self.named
        ]
        self.vocabulary = {"": 0}
        self.parts: list[tuple[Array, Array]] = []

    def add(self, columns: Sequence[pa.Array]) -> None:
        self.parts.append(self._parsed(dict(enumerate(columns))))

    def add_typed(self, table: pa.Table) -> None:
        """As `add`, where some columns are numbers already."""
        numbers, codes = np.empty(table.shape[::-1]), np.zeros(table.shape[::-1], np.int32)
        texts = {}
        for j, column in enumerate(table.columns):
            if column.type == pa.string():
                texts[j] = column.combine_chunks()
            else:
                numbers[j] = column.to_numpy()
        numbers[list(texts)], codes[list(texts)] = self._parsed(texts)
        self.parts.append((numbers, codes))

    def _parsed(self, columns: dict[int, pa.Array]) -> tuple[Array, Array]:
        """Numbers and word codes, a row for each of these columns of text."""
        flat, spelled = pa.concat_arrays(columns.values()), set(self.spelled)
        numbers: Array = np.empty(len(flat))
        codes: Array = np.zeros(len(flat), np.int32)
        for start in range(0, len(flat), _CELLS_AT_ONCE):
            part = slice(start, start + _CELLS_AT_ONCE)
            try:
                self._cast(flat[part][:64])  # Arrow words an error for every cell, so words are best met early.
                numbers[part] = self._cast(flat[part])
            except pa.ArrowInvalid:
                numbers[part], codes[part] = self._sort_out(flat[part], spell_numbers=False)
        numbers, codes = numbers.reshape(len(columns), -1), codes.reshape(len(columns), -1)
        for i, j in ((i, j) for i, j in enumerate(columns) if j in spelled):
            if j == 0 or not (np.floor(numbers[i]) < numbers[i]).any() or self.names[j].casefold() in self.named:
                codes[i] = self._sort_out(columns[j], spell_numbers=True)[1]
        return numbers, codes

    def cells(self) -> Cells:
        parts = [part for part, _ in self.parts] or [np.empty((len(self.names), 0))]
        numbers = parts[0] if len(parts) == 1 else np.hstack(parts)
        codes, start = np.zeros(numbers.shape, np.int32), 0
        for _, part in self.parts:
            # Zeros that are never written take no memory, and most columns have no words.
            worded = part.any(axis=1)
            codes[worded, start : start + part.shape[1]] = part[worded]
            start += part.shape[1]
        return Cells(self.names, numbers.T, codes.T, np.array(list(self.vocabulary), dtype=object))

    def _cast(self, cells: pa.Array) -> Array:
        if self.mark == ",":
            # A point may group thousands, so it is made to fail here and is read cell by cell.
            cells = pc.replace_substring(pc.replace_substring(cells, ".", "?"), ",", ".")
        return cells.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)

    def _sort_out(self, cells: pa.Array, spell_numbers: bool) -> tuple[Array, Array]:
        """Numbers and word codes for cells of any kind, reading each distinct text once."""
        encoded = pc.utf8_trim_whitespace(cells.fill_null("")).dictionary_encode()
        distinct = encoded.dictionary
        plain = pc.match_substring_regex(distinct, _PLAIN.format(self.mark))
        numbers = self._cast(pc.if_else(plain, distinct, None))
        codes = np.zeros(len(distinct), np.int32)
        others = np.flatnonzero(np.isnan(numbers) | spell_numbers)
        for position, text in zip(others, distinct.take(others).to_pylist(), strict=True):
            word = unicodedata.normalize("NFC", " ".join(text.split()))
            if np.isnan(numbers[position]):
                numbers[position] = self._value(word)
            if spell_numbers or np.isnan(numbers[position]):
                codes[position] = self.vocabulary.setdefault(word, len(self.vocabulary))
        indices = encoded.indices.to_numpy()
        return numbers[indices], codes[indices]

    def _value(self, word: str) -> float:
        values = readings(word)
        return values.get(self.mark, next(iter(values.values()), np.nan))
