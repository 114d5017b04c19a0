"""New samples, in the form of a run's training data."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bridge.errors import InputError, listing
from bridge.tables import Dataset, read_cohort
from bridge.tables.assembly import check_features
from bridge.tables.cells import Cells
from bridge.tables.derivation import derive_outcome
from bridge.tables.frames import columns_at, is_number, with_columns
from bridge.tables.labels import codes_among
from bridge.tables.options import Options
from bridge.tables.outcome import as_numbers
from bridge.tables.values import ColumnReader


def new_cohort(sources: tuple[Any, ...], trained: Dataset, features: list[str], layout: dict[str, Any]) -> Dataset:
    """Every sample in some files or one table, with `features` typed as in training, and the outcome where known."""
    known: Any = trained.y
    options = trained.options or {"target": known.name, "task": trained.task}
    options = options | {"target": layout.pop("target")} if "target" in layout else options
    if all(isinstance(source, str | Path) for source in sources):
        cohort = read_cohort(*sources, options=options, features=features, **layout)
    elif len(sources) == 1 and not layout:
        cohort = _from_memory(sources[0], trained, options)
    else:
        raise InputError("predict takes files with options for reading them, or one table and at most its target.")
    if len(absent := pd.Index(features).difference(cohort.X.columns, sort=False)):
        raise InputError(
            f"The new data need every column that the model was trained on, but lack {len(absent):,}: "
            f"{listing(absent, 20)}. Add them, or rename the columns that hold them."
        )
    notes = list(cohort.notes)
    X = _typed_like(cohort.X[features], trained.X[features], notes)
    check_features(X)
    y = None if cohort.y is None else _outcome_like(cohort.y, known, notes)
    return Dataset(X, y, notes=tuple(notes))


def _from_memory(table: Any, trained: Dataset, options: dict[str, Any]) -> Dataset:
    if isinstance(table, Dataset):
        return replace(table, notes=())
    if not isinstance(table, pd.DataFrame):
        names = trained.X.columns
        if np.shape(table)[1:] != (len(names),) or not names.equals(pd.RangeIndex(len(names)).map("x{}".format)):
            raise InputError(
                f"An array needs a run that was given one, and its {len(names):,} columns; got shape "
                f"{np.shape(table)}. Give a DataFrame, whose columns are matched by name."
            )
        table = pd.DataFrame(table, columns=names)
    table, chosen = table.rename(columns=str), Options.of(options)
    if table.columns.has_duplicates:
        raise InputError(f"Columns need distinct names; {listing(table.columns[table.columns.duplicated()])} repeats.")
    if not set(chosen.outcome_columns) <= set(table.columns):
        return Dataset(table)
    cells = Cells.from_frame(table[chosen.outcome_columns].reset_index(drop=True))
    outcome = derive_outcome(ColumnReader(cells, pd.RangeIndex(len(table))), chosen, notes=[], strict=False)
    return Dataset(table, outcome.values.set_axis(table.index))


def _typed_like(X: pd.DataFrame, trained: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    numeric, changed = is_number(trained), dict[str, Any]()
    for column in columns_at(X, numeric & ~is_number(X)):
        changed[str(column.name)] = numbers = pd.to_numeric(column.astype(object), errors="coerce").astype(float)
        if len(words := column[numbers.isna() & column.notna()].unique()):
            raise InputError(f"Column {column.name!r} held numbers in training, but holds {listing(words, 3)} here.")
    for column, dtype in zip(columns_at(X, ~numeric), trained.dtypes[~numeric], strict=True):
        changed[str(column.name)], unseen = _levels_like(column, dtype)
        if unseen:
            notes.append(f"Column {column.name!r} holds {listing(unseen, 3)}, unseen in training and taken as missing.")
    table = with_columns(X, changed) if changed else X
    whole = table.columns[numeric & (table.dtypes != np.float64).to_numpy()]
    return table.astype(dict.fromkeys(whole, float)) if len(whole) else table  # astype splits a table into columns


def _outcome_like(y: pd.Series, trained: pd.Series, notes: list[str]) -> pd.Series | None:
    if isinstance(trained.dtype, pd.CategoricalDtype):
        labels, unseen = _levels_like(y, trained.dtype)
        y = pd.Series(labels, y.index, name=y.name)
        if unseen:
            notes.append(f"Not scored: samples with the outcome {listing(unseen, 3)}, which is no class of the run.")
    else:
        y = as_numbers(y)
    return y if y.notna().any() else None


def _levels_like(values: pd.Series, dtype: pd.CategoricalDtype) -> tuple[pd.Categorical, list[Any]]:
    """The training levels, however they are spelled here, and the values that match none."""
    codes = codes_among(values, dtype.categories)
    lost = (codes < 0) & ~values.array.isna()
    unseen = values[lost].unique().tolist() if lost.any() else []
    return pd.Categorical.from_codes(codes, dtype=dtype, validate=False), unseen
