"""What each column holds: numbers, categories, or something that is no feature."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd

from bridge.errors import InputError, listing
from bridge.tables.cells import Cells, number_text
from bridge.tables.frames import Array, among, interleaved
from bridge.tables.labels import is_below_limit, is_missing, level_keys, merge_levels, stands_for_no_number
from bridge.tables.numerals import readings
from bridge.tables.options import Options

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){{1,2}}|\d\d?\.?[- ]?{_MONTH}[- ]?\d{{2,4}}"
    rf"|{_MONTH} \d\d?,? \d{{4}})([ T]\d.*)?|\d\d?:\d\d(:\d\d)?( ?[ap]m)?",
    re.IGNORECASE,
)
# Spreadsheets store a date as a number of days, so only the heading tells.
_DATE_HEADING = r"(?:^|[ _.])(?:date|dob)$|^date[ _.]"
_DATES = "hold dates or times"
_WITH_UNIT = re.compile(r"([-+]?[\d.,]+)( ?%| ?[mµμnk]?g(/\w+)?| ?[cm]m| [^\W\d]\S*)")
_MOST_CODES = 6


def blank_missing(cells: Cells, options: Options) -> Cells:
    """Empty the cells that say "missing", in the usual ways and in the user's."""
    extra = {part.strip() for value in options.missing for part in [str(value), *str(value).split(",")]}
    blank = np.array([(is_missing(w) or w in extra) and w not in options.not_missing for w in cells.words.tolist()])
    if "+" in cells.words:
        signs = (cells.words == "+")[cells.codes].any(axis=0)
        gone = blank[cells.codes] & ~((cells.words == "-")[cells.codes] & signs)
        cells = replace(cells, codes=np.where(gone, 0, cells.codes))
    elif blank[1:].any():
        cells = replace(cells, codes=np.where(blank[cells.codes], 0, cells.codes))
    sentinels = [value for text in extra if (value := readings(text).get(".")) is not None]
    return blank_cells(cells, np.isin(cells.numbers, sentinels)) if sentinels else cells


def blank_cells(cells: Cells, where: Array) -> Cells:
    return replace(cells, numbers=np.where(where, np.nan, cells.numbers), codes=np.where(where, 0, cells.codes))


class ColumnReader:
    """Gives the columns of a table their types, and remembers what the user should be told of it."""

    def __init__(self, cells: Cells, samples: pd.Index) -> None:
        self.cells, self.samples = cells, samples
        self.remarks: dict[str, list[str]] = defaultdict(list)

    def features(self, categorical: Collection[str], keep: Collection[str]) -> pd.DataFrame:
        cells = self.cells
        worded = cells.is_word.any(axis=0) | among(cells.names, [*categorical, *cells.levels])
        empty = ~worded & np.isnan(cells.numbers).all(axis=0) & ~among(cells.names, keep)
        self.remarks["Left out, as they are empty"] += cells.names[empty].tolist()
        dated = ~worded & ~empty & cells.names.str.contains(_DATE_HEADING, case=False) & ~among(cells.names, keep)
        self.remarks[f"Left out, as they {_DATES}"] += cells.names[dated].tolist()
        typed = dict(self._worded_columns(np.flatnonzero(worded), categorical, keep))
        plain = cells.columns(~worded & ~empty & ~dated)
        frame = pd.DataFrame(plain.numbers, self.samples, plain.names, copy=False)
        if not typed:
            return frame
        order = np.argsort(cells.names.get_indexer(plain.names.append(pd.Index(list(typed), dtype="str"))))
        return interleaved(frame, pd.DataFrame(typed, self.samples, copy=False), order)

    def column(self, j: int, as_labels: bool = False) -> Array | pd.Categorical:
        """Floats or categories. Text among numbers is either understood or refused."""
        name, numbers = self.cells.names[j], self.cells.numbers[:, j]
        codes = self.cells.codes[:, j]
        is_number = ~np.isnan(numbers)
        words = self.cells.words[np.unique(codes[~is_number & (codes > 0)])].tolist()
        if as_labels or name in self.cells.levels:
            return self._labels(j) if words or name in self.cells.levels else _numbered_labels(numbers)
        strays = [word for word in words if not stands_for_no_number(word)]
        # Bands such as "<5" and "<10", with no number beside them, are labels.
        if not strays and (is_number.any() or len(words) < 2):
            if any(map(is_below_limit, words)):
                self.remarks["Values below detection, such as <LOD or n.d., are read as missing in"].append(name)
            elif words:
                self.remarks["Words that stand for no value are read as missing in"].append(name)
            return numbers
        if measured := _without_unit(strays):
            self.remarks["Read as numbers, without the unit after them"].append(name)
            return np.where(is_number, numbers, [measured.get(word, np.nan) for word in self.cells.words[codes]])
        if is_number.any():
            self._check_mixture(j, strays)
        return self._labels(j)

    def notes(self) -> list[str]:
        return [f"{remark}: {listing(names, 5)}." for remark, names in self.remarks.items() if names]

    def _worded_columns(
        self, positions: Array, categorical: Collection[str], keep: Collection[str]
    ) -> Iterator[tuple[str, Array | pd.Categorical]]:
        """Thousands of genotype columns hold the same few words. Words that needed no remark once need none again."""
        cells, names = self.cells, self.cells.names.tolist()
        unremarkable: dict[bytes, tuple[pd.CategoricalDtype, Array]] = {}
        for j in positions.tolist():
            name, codes = names[j], cells.codes[:, j]
            words = np.unique(codes)
            only_words = name not in categorical and name not in cells.levels and np.isnan(cells.numbers[:, j]).all()
            if only_words and words.tobytes() in unremarkable:
                dtype, recoded = unremarkable[words.tobytes()]
                yield name, pd.Categorical.from_codes(recoded[words.searchsorted(codes)], dtype=dtype, validate=False)
                continue
            column = self.column(j, as_labels=name in categorical)
            if not isinstance(column, pd.Categorical):
                yield name, column
                continue
            labels = self._merged(name, column)
            reason = _unusable(labels)
            if reason and name not in keep and name not in cells.levels:
                self.remarks[f"Left out, as they {reason}"].append(name)
                continue
            if only_words and labels is column and not reason:
                unremarkable[words.tobytes()] = labels.dtype, labels.codes[np.unique(codes, return_index=True)[1]]
            yield name, labels

    def _check_mixture(self, j: int, strays: list[str]) -> None:
        """A few whole numbers among labels are labels too, as in stages 1, 2, 3a. Measurements are not."""
        name, numbers = self.cells.names[j], self.cells.numbers[:, j]
        distinct = np.unique(numbers[~np.isnan(numbers)])
        like_codes = len(distinct) <= min(_MOST_CODES, len(numbers) / 2) and (distinct == np.floor(distinct)).all()
        if not like_codes and len(distinct) > len(strays):
            sample = self.samples[np.argmax(self.cells.text(j) == strays[0])]
            raise InputError(
                f"Column {name!r} holds numbers, but {strays[0]!r} for sample {str(sample)!r}; correct that cell, read "
                f'it as missing with --missing "{strays[0]}", or use --categorical "{name}" or --drop "{name}".'
            )
        if len(distinct) >= len(strays):
            self.remarks["Read as categories, as they mix whole numbers with text"].append(name)

    def _labels(self, j: int) -> pd.Categorical:
        codes, found = pd.factorize(self.cells.text(j))
        declared = self.cells.levels.get(self.cells.names[j])
        levels = sorted(found) if declared is None else [w for w in declared if w in found or not is_missing(w)]
        position = {level: i for i, level in enumerate(dict.fromkeys(filter(None, levels)))}
        recoded = np.array([position.get(word, -1) for word in found], dtype=int)[codes]
        return pd.Categorical.from_codes(recoded, dtype=_categories(tuple(position)), validate=False)

    def _merged(self, name: str, column: pd.Categorical) -> pd.Categorical:
        merged = merge_levels(column, level_keys(tuple(column.categories.tolist())))
        if merged is not column:
            self.remarks["Spellings of one level, such as GA and AG or Male and male, are merged in"].append(name)
        return merged


@lru_cache(maxsize=256)
def _categories(levels: tuple[str, ...]) -> pd.CategoricalDtype:
    """Thousands of genotype columns share a few sets of levels."""
    return pd.CategoricalDtype(pd.Index(levels, dtype="str"))


def _numbered_labels(numbers: Array) -> pd.Categorical:
    labels = pd.Categorical(numbers)
    whole = (labels.categories % 1 == 0).all()
    return labels.rename_categories(int if whole else lambda value: number_text(float(value)))


def _without_unit(words: list[str]) -> dict[str, float]:
    """The value of each word, if all are plainly numbers with one and the same unit."""
    values, units = {}, set()
    for word in words:
        match = _WITH_UNIT.fullmatch(word)
        if not match or not (found := readings(match[1])) or ("," in word and len(set(found.values())) > 1):
            return {}
        values[word] = next(iter(found.values()))
        units.add(match[2].strip())
    return values if len(units) == 1 else {}


def _unusable(column: pd.Categorical) -> str | None:
    levels = column.categories.tolist()
    if len(levels) < 2:
        return "are the same for every sample"
    if sum(bool(_DATE.fullmatch(str(level))) for level in levels[:50]) > 0.8 * len(levels[:50]):
        return _DATES
    return None
