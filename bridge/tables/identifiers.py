"""Columns that name or number the samples instead of measuring them."""

import re

import numpy as np
import pandas as pd

from bridge.tables.frames import Array, columns_at, is_number, numbers_at

_WHO = "sample|subject|patient|participant|individual|person|donor|specimen|animal|mouse|volunteer"
_NUMBER = "id|ids|identifier|name|names|no|nr|num|number|code|barcode"
# Names that say "identifier" whatever the values are, and names that do so if the values hardly repeat.
_CERTAIN = re.compile(
    rf"(?i:(({_WHO})[\W_]*({_NUMBER})\.?|(case|study|record|row|lab|pat|subj)[\W_]*id|id|iid|eid|mrn|u?subjid|ptid)"
    r"(\.\d+)?)"
)
_COUNTER = re.compile(r"(?i)idx|index|row[\W_]*(names?|number|id|no)?|obs|n[or]\.?|num|number|#|x|\.{3}1|unnamed: \d+")
_LIKELY = re.compile(
    rf"(?i:({_WHO})s?|{_NUMBER}|fid|accession|idx|index|row[\W_]*(names?|number)?|obs|no\.|#|unnamed: 0"
    r"|.*[\W_]id|id[\W_].*)|.*[a-z]I[Dd]"
)
_SUBJECT = re.compile(rf"(?i:({_WHO}|case|subj|pat)[\W_]*({_NUMBER})?\.?|id|iid|pid|u?subjid|ptid|mrn)")
_ANY = re.compile("|".join(names.pattern for names in (_CERTAIN, _LIKELY, _SUBJECT)))
_FEWEST_ROWS = 8


def is_identifier_name(name: object) -> bool:
    return bool(_ANY.fullmatch(str(name)))


def is_subject_name(name: object) -> bool:
    return bool(_SUBJECT.fullmatch(str(name)))


def is_row_counter_name(name: object) -> bool:
    return bool(_COUNTER.fullmatch(str(name)))


def own_group_where_missing(subjects: pd.Series) -> pd.Series:
    if subjects.notna().all():
        return subjects
    return subjects.astype("str").where(subjects.notna(), [f"row {i + 1}" for i in range(len(subjects))])


def identifier_columns(frame: pd.DataFrame) -> list[str]:
    """Running row numbers, columns named as identifiers, dates, and text that differs in nearly every row."""
    numeric = is_number(frame)
    named = np.array([is_identifier_name(name) for name in frame.columns.tolist()], dtype=bool)
    found = np.zeros(frame.shape[1], dtype=bool)
    found[numeric] = counts_rows(numbers_at(frame, numeric))
    dtypes = frame.dtypes.to_numpy()[~numeric]
    varied = ~numeric
    varied[~numeric] = [not isinstance(d, pd.CategoricalDtype) or len(d.categories) >= _FEWEST_ROWS for d in dtypes]
    doubtful = np.flatnonzero((named | varied) & ~found)
    found[doubtful] = [identifies(column) for column in columns_at(frame, doubtful)]
    return frame.columns[found].tolist()


def identifies(column: pd.Series) -> bool:
    values = column.dropna()
    numeric = values.dtype.kind in "fiub"
    if values.dtype.kind == "M":
        return True
    if not numeric and values.dtype != "category" and _are_measurements(values):
        return False
    if values.empty or (numeric and (values.astype(float) % 1 != 0).any()):
        return False
    distinct = values.nunique()
    if _CERTAIN.fullmatch(str(column.name)) or is_subject_name(column.name):
        return distinct > min(2, len(values) - 1) and (distinct > 10 or distinct >= len(values) / 10)
    if is_identifier_name(column.name):
        return distinct >= (0.95 if numeric else 0.5) * len(values) and distinct > min(2, len(values) - 1)
    return len(values) >= _FEWEST_ROWS and distinct > min(0.9 * len(values), max(20, len(column) / 2))


def _are_measurements(text: pd.Series) -> bool:
    """Numbers that are stored as text, perhaps beside a <LOD, differ in every row too."""
    return not is_identifier_name(text.name) and pd.to_numeric(text.iloc[:100], errors="coerce").notna().mean() > 0.5


def counts_rows(numbers: Array) -> Array:
    """Which columns number the rows: up or down by one, shuffled, or rising with a few rows taken out."""
    found = np.zeros(numbers.shape[1], dtype=bool)
    rows = len(numbers)
    if rows < _FEWEST_ROWS:
        return found
    head = np.sort(numbers[:32], axis=0)
    with np.errstate(invalid="ignore"):
        positions = np.flatnonzero((head == np.floor(head)).all(axis=0) & (np.diff(head, axis=0) > 0).all(axis=0))
        x = numbers[:, positions]
        steps = np.diff(x, axis=0)
        counting = (steps == 1).all(axis=0) | (steps == -1).all(axis=0)
        if rows >= 20:
            counting |= (steps >= 1).all(axis=0) & ((steps == 1).mean(axis=0) > 0.5)
            counting |= (np.diff(np.sort(x, axis=0), axis=0) == 1).all(axis=0) & (x.min(axis=0) <= 1)
    found[positions] = counting
    return found
