"""The outcome as the user defined it: a column, some of its labels, a cut-off, or a fall between two columns."""

import operator
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bridge.errors import InputError, listing
from bridge.tables.dataset import counted
from bridge.tables.labels import label_key
from bridge.tables.options import Options
from bridge.tables.outcome import as_numbers, find_label, merge_classes
from bridge.tables.patterns import find_column
from bridge.tables.values import ColumnReader

_USUAL_FALL = 50
_FEW_LABELS = 10
_CUTOFF = re.compile(r"\s*([<>]=?)?\s*([-+]?\d*[.,]?\d+(e[-+]?\d+)?)\s*%?\s*")
_SIDES = {">=": (operator.ge, "<"), ">": (operator.gt, "<="), "<=": (operator.le, ">"), "<": (operator.lt, ">=")}


@dataclass(frozen=True)
class Outcome:
    """`values` are missing where unknown or `excluded`. `spent` columns are no features; `score` is what was cut."""

    values: pd.Series
    excluded: pd.Series
    spent: list[str]
    score: pd.Series | None
    positive: Any
    task: str | None


def derive_outcome(reader: ColumnReader, options: Options, notes: list[str], *, strict: bool = True) -> Outcome:
    """Unless `strict`, the labels to keep need not all occur."""
    names = [find_column(name, reader.cells.names) for name in options.outcome_columns]
    columns = [_column(reader, name, options) for name in names]
    values, score, positive, cutoff, task = columns[0], None, options.positive, options.cutoff, options.task
    if options.fall:
        values = _fall(as_numbers(columns[0]), as_numbers(columns[1]), options.target)
        cutoff = _USUAL_FALL if cutoff is None and task != "regression" else cutoff
        notes.append(f"The fall is from {names[0]!r} to {names[1]!r}, in percent; {names[1]!r} is not a feature.")
    if cutoff is not None:
        score = as_numbers(values)
        values = cut_in_two(score, cutoff, bool(options.fall), notes)
        positive, task = values.cat.categories[1] if positive is None else positive, task or "classification"
    excluded = pd.Series(False, values.index)
    if options.classes:
        excluded = values.notna() & ~values.isin(_wanted(options.classes, values, strict))
        if excluded.any():
            others = values[excluded].astype(str).str.removesuffix(".0").value_counts()
            counts = ", ".join(f"{label} ({count:,})" for label, count in others[:8].items())
            notes.append(f"Left out {counted(excluded.sum(), 'sample')} of other classes: {counts}.")
        values, task = values.mask(excluded), task or "classification"
    return Outcome(values, excluded, names[-1:], score, positive, task)


def whole_labels(values: pd.Series) -> pd.Series:
    """Files hold every number as a float, but a class is 1, not 1.0."""
    if isinstance(values.dtype, pd.CategoricalDtype) and values.cat.categories.dtype.kind == "f":
        return values.cat.rename_categories(int)
    return values


def _column(reader: ColumnReader, name: str, options: Options) -> pd.Series:
    j = reader.cells.names.get_loc(name)
    # Among labels, "None" and "10 mg" are labels; among the values of a score they are missing, and 10.
    few_words = np.isnan(reader.cells.numbers[:, j]).all() and len(set(reader.cells.codes[:, j])) <= _FEW_LABELS
    as_labels = name in options.categorical or (few_words and options.cutoff is None and not options.fall)
    column = pd.Series(reader.column(j, as_labels=bool(as_labels)), reader.samples, name=name)
    return merge_classes(column) if isinstance(column.dtype, pd.CategoricalDtype) else column


def _fall(before: pd.Series, after: pd.Series, name: str | None) -> pd.Series:
    if (before < 0).any():
        raise InputError(
            f"A percentage fall needs a baseline of 0 or more; {before.name!r} goes down to {before.min():g}."
        )
    # Rounded, so that a fall of exactly the cut-off is not lost to floating point.
    return (100 * (before - after) / before.where(before > 0)).round(9).rename(name or "response")


def cut_in_two(score: pd.Series, cutoff: float | str, fall: bool, notes: list[str]) -> pd.Series:
    """Two classes, the second being the side of the cut-off that was named."""
    match = _CUTOFF.fullmatch(str(cutoff))
    if match is None:
        raise InputError(f"--cutoff is a number, or a comparison such as '<=7' or '>20'; received {cutoff!r}.")
    side, value = match[1] or ">=", float(match[2].replace(",", "."))
    compare, opposite = _SIDES[side]
    labels = ["non-responder", "responder"] if fall else [f"{opposite}{value:.10g}", f"{side}{value:.10g}"]
    if fall:
        notes.append(f"A responder's fall is {side} {value:g}%.")
    codes = np.where(score.isna(), -1, compare(score, value))
    return pd.Series(pd.Categorical.from_codes(codes, labels), score.index, name=score.name)


def _wanted(classes: list[Any], values: pd.Series, strict: bool) -> list[Any]:
    levels = values.dropna().unique().tolist()
    if not levels:
        raise InputError(f"No sample has an outcome in {values.name!r}, so none is of class {listing(classes)}.")
    known = set(map(label_key, levels))
    asked = [part for label in classes for part in ([label] if label_key(label) in known else str(label).split(","))]
    return [find_label(label, levels) for label in asked if strict or label_key(label) in known]
