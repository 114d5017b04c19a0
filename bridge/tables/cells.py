"""A table before anything is known of it: which way round it is, and what its columns hold."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from bridge.tables.frames import Array, among, columns_at, distinct_names, is_number, numbers_at

UNNAMED = "Unnamed: "
_MOST_NUMBERED_LEVELS = 10


@dataclass(frozen=True, eq=False)
class Cells:
    """Two matrices, so that turning, joining and filtering never loop over columns.

    `numbers` is NaN where a cell holds no number. `codes` points into `words`, and is 0 (the empty word) where a cell
    is empty or its number says it all. A cell such as 007 may have both. `levels` are those that the file declares.
    """

    names: pd.Index
    numbers: Array
    codes: Array
    words: Array
    levels: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> Self:
        """From a format that has types of its own. An index that names the rows becomes the first column."""
        if not isinstance(frame.index, pd.RangeIndex) or frame.index.name is not None:
            frame = frame.reset_index(names=[name or "" for name in frame.index.names], allow_duplicates=True)
        names = column_names([str(name) for name in frame.columns])
        numeric = is_number(frame)
        numbers, codes = np.full(frame.shape, np.nan, order="F"), np.zeros(frame.shape, np.int32, order="F")
        numbers[:, numeric] = numbers_at(frame, numeric)
        # Whole numbers too long for a float are identifiers, and need every digit.
        long = np.array([dtype.kind in "iu" for dtype in frame.dtypes], dtype=bool)
        long[long] = (np.abs(numbers[:, long]) >= 2**53).any(axis=0)
        spelled = np.flatnonzero(~numeric | long)
        words, levels = [""], {}
        for j, column in zip(spelled, columns_at(frame, spelled), strict=True):
            declared = isinstance(column.dtype, pd.CategoricalDtype)
            values = (column if declared else column.astype("str").astype("category")).array
            labels = [" ".join(str(level).split()) for level in values.categories]
            codes[:, j] = np.where(values.codes < 0, 0, values.codes.astype(int) + len(words))
            words += labels
            as_numbers = pd.to_numeric(labels, errors="coerce")
            # R makes a factor of measurements that have one word among them.
            if declared and not (np.isnan(as_numbers).any() and np.isfinite(as_numbers).sum() > _MOST_NUMBERED_LEVELS):
                levels[names[j]] = labels
            else:
                numbers[:, j] = np.append(as_numbers, np.nan)[values.codes]
        return cls(names, numbers, codes, np.array(words, dtype=object), levels)

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def is_word(self) -> Array:
        return (self.codes > 0) & np.isnan(self.numbers)

    @property
    def is_filled(self) -> Array:
        return (self.codes > 0) | ~np.isnan(self.numbers)

    def text(self, column: int) -> Array:
        """A column as it was written."""
        text = self.words[self.codes[:, column]]
        bare = (self.codes[:, column] == 0) & ~np.isnan(self.numbers[:, column])
        text[bare] = [number_text(value) for value in self.numbers[bare, column].tolist()]
        return text

    def rows(self, which: Array | slice) -> Self:
        if isinstance(which, np.ndarray) and which.dtype == bool and which.all():
            return self
        return replace(self, numbers=self.numbers[which], codes=self.codes[which])

    def columns(self, wanted: Array) -> Self:
        positions = np.flatnonzero(wanted)
        # A run of columns is a view, which saves copying a large table.
        run = len(positions) and positions[-1] - positions[0] + 1 == len(positions)
        which = slice(positions[0], positions[-1] + 1) if run else positions
        return replace(self, names=self.names[which], numbers=self.numbers[:, which], codes=self.codes[:, which])

    def without(self, names: list[str]) -> Self:
        return self.columns(~among(self.names, names))

    def with_text(self, column: int, text: Array) -> Self:
        numbers, codes = self.numbers.copy(), self.codes.copy()
        numbers[:, column], codes[:, column] = np.nan, np.arange(len(text)) + len(self.words)
        return replace(self, numbers=numbers, codes=codes, words=np.concatenate([self.words, text]))

    def turned(self, heading: str) -> "Cells":
        """Rows become columns: the first column gives the names, and the names become a first column."""
        samples = self.names[1:].to_numpy(dtype=object)
        numbers = np.vstack([np.full(len(samples), np.nan), self.numbers[:, 1:]]).T
        codes = np.vstack([np.arange(len(samples), dtype=np.int32) + len(self.words), self.codes[:, 1:]]).T
        return Cells(column_names([heading, *self.text(0)]), numbers, codes, np.concatenate([self.words, samples]))

    def beside(self, other: "Cells") -> "Cells":
        names = column_names(self.names.tolist() + other.names.tolist())
        renamed = dict(zip(other.names.tolist(), names[len(self.names) :].tolist(), strict=True))
        return Cells(
            names,
            np.hstack([self.numbers, other.numbers]),
            np.hstack([self.codes, np.where(other.codes > 0, other.codes + len(self.words), 0)]),
            np.concatenate([self.words, other.words]),
            self.levels | {renamed[name]: levels for name, levels in other.levels.items() if name in renamed},
        )


def column_names(header: list[str]) -> pd.Index:
    names = [" ".join(name.split()) or f"{UNNAMED}{j}" for j, name in enumerate(header)]
    return pd.Index(distinct_names(names), dtype="str")


def number_text(value: float) -> str:
    return repr(value).removesuffix(".0")
