"""From a table in memory to a Dataset. Files pass through here too, so both get the same guards."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from bridge.errors import InputError, listing
from bridge.tables.dataset import Dataset, counted
from bridge.tables.frames import columns_at, distinct_names, interleaved, is_number, numbers_at, with_columns
from bridge.tables.identifiers import identifier_columns, is_subject_name, own_group_where_missing
from bridge.tables.labels import is_below_limit
from bridge.tables.leaks import check_leaks
from bridge.tables.limits import check_size
from bridge.tables.outcome import DECLARED, positive_class, require_variation, typed_outcome
from bridge.tables.patterns import Names, as_list, find_column, find_columns

# Marks, in a DataFrame's attrs, the columns that the user has vouched for, so that `data.X` passes the guards again.
KEPT = "kept"
_MOST_CODES = 10


def as_dataset(
    X: Any,
    y: Any = None,
    *,
    groups: Any = None,
    positive: Any = None,
    task: str | None = None,
    blocks: Mapping[str, Names] | None = None,
    covariates: Names = None,
    keep: Names = (),
) -> Dataset:
    """Check a Dataset, DataFrame or array, and its outcome. `y` and `groups` are values, or the names of columns.

    Identifiers and running row numbers are left out, and a column that gives the outcome away is an error, unless
    `keep` names them. Rows without an outcome are left out.
    """
    if isinstance(X, Dataset):
        if all(value is None for value in (y, groups, positive, task, blocks, covariates)):
            return X
        return _revised(X, y, groups, positive, task, blocks, covariates, keep)
    table = _as_frame(X)
    kept = [*table.attrs.get(KEPT, "").splitlines(), *find_columns(keep, table.columns)]
    named = [find_column(value, table.columns) for value in (y, groups) if isinstance(value, str)]
    outcome, subjects = _per_sample(y, table, "outcome"), _per_sample(groups, table, "group")
    identifiers = [name for name in identifier_columns(table) if name not in kept and name not in named]
    notes = (
        [f"Not features, as they name, number or describe single samples: {listing(identifiers)}."]
        if identifiers
        else []
    )
    if subjects is None:
        subjects = _repeated_subjects(table, identifiers)
    if not table.index.is_unique:
        table = table.set_axis(distinct_names(map(str, table.index)))
    features = _typed(table.drop(columns=[*named, *identifiers]) if named or identifiers else table)
    rows = np.ones(len(table), dtype=bool) if outcome is None else outcome.notna().to_numpy()
    if not rows.all():
        features = features[rows]
        notes.append(without_outcome(table.index[~rows]))
    check_features(features)
    if outcome is not None:
        outcome = _outcome(outcome[rows].set_axis(features.index), getattr(y, "attrs", {}), task, positive)
        positive = outcome.attrs["positive"]
        notes += check_leaks(features, outcome, kept)
    if subjects is not None:
        subjects = _complete(subjects[rows].set_axis(features.index))
    features.attrs = {KEPT: "\n".join(kept)} if kept else {}
    named_blocks = {name: _among(names, table, features) for name, names in (blocks or {}).items()}
    named_blocks = {name: columns for name, columns in named_blocks.items() if columns}
    return Dataset(features, outcome, subjects, named_blocks, _among(covariates, table, features), positive, (*notes,))


def without_outcome(samples: pd.Index) -> str:
    return f"Left out {counted(len(samples), 'sample')} without an outcome: {listing(samples, 5)}."


def _outcome(values: pd.Series, earlier: Mapping[str, Any], task: str | None, positive: Any) -> pd.Series:
    """What an earlier reading decided, and left in the Series' attrs, holds for as long as it fits the values."""
    y = typed_outcome(values, task or (earlier.get("task") if values.dtype.kind == "f" else None))
    require_variation(y)
    if y.dtype.kind == "f":
        y.attrs = {"task": "regression", "positive": positive_class(y, positive)}
    else:
        if positive is None and earlier.get("positive") in y.cat.categories.tolist():
            positive = earlier["positive"]
        y.attrs = {"positive": positive_class(y, positive)} | {key: earlier[key] for key in {DECLARED} & earlier.keys()}
    return y


def _revised(
    data: Dataset, y: Any, groups: Any, positive: Any, task: str | None, blocks: Any, covariates: Names, keep: Names
) -> Dataset:
    same_outcome = y is None or (isinstance(y, str) and data.y is not None and y == data.y.name)
    revised = as_dataset(
        data.X,
        data.y if same_outcome else y,
        groups=data.groups if groups is None else groups,
        positive=positive,
        task=task or (data.task if same_outcome else None),
        blocks=data.blocks if blocks is None else blocks,
        covariates=data.covariates if covariates is None else covariates,
        keep=keep,
    )
    options = data.options if same_outcome else {**data.options, "fall": None, "cutoff": None, "classes": None}
    if revised.y is not None and options:
        options = {**options, "target": options.get("target") if same_outcome else revised.y.name}
    return replace(revised, notes=tuple(dict.fromkeys(data.notes + revised.notes)), options=options)


def _as_frame(X: Any) -> pd.DataFrame:
    if not isinstance(X, pd.DataFrame):
        values = X.toarray() if issparse(X) else X
        if np.ndim(values) != 2:
            raise InputError(
                f"X must be a table with a row for each sample; received {type(X).__name__} with {np.ndim(values)} "
                "dimensions. Files are opened with bridge.read."
            )
        X = pd.DataFrame(values).add_prefix("x")
    check_size(len(X), X.shape[1], "The table")
    return X.set_axis(pd.Index(distinct_names(map(str, X.columns.tolist())), dtype="str"), axis=1)


def _per_sample(values: Any, table: pd.DataFrame, role: str) -> pd.Series | None:
    """One value for each row. A Series that names the same samples in another order is matched by name."""
    if values is None:
        return None
    if isinstance(values, str):
        return table[find_column(values, table.columns)]
    if np.ndim(values) == 2 and np.shape(values)[1] == 1:
        values = pd.DataFrame(values).iloc[:, 0]
    if np.ndim(values) != 1 or len(values) != len(table):
        raise InputError(f"Each of the {len(table):,} samples needs one {role}; received shape {np.shape(values)}.")
    series = pd.Series(values)
    labelled = isinstance(values, pd.Series) and not isinstance(series.index, pd.RangeIndex)
    if labelled and series.index.is_unique and table.index.is_unique and series.index.isin(table.index).all():
        series = series.reindex(table.index)
    return series.rename(series.name if isinstance(series.name, str) else role)


def _repeated_subjects(table: pd.DataFrame, identifiers: list[str]) -> pd.Series | None:
    """A subject's samples must not be split between training and test, even if nobody named the groups."""
    repeated = [
        table[name] for name in identifiers if is_subject_name(name) and table[name].dropna().duplicated().any()
    ]
    return own_group_where_missing(min(repeated, key=pd.Series.nunique)) if repeated else None


def _complete(groups: pd.Series) -> pd.Series:
    if groups.isna().any():
        raise InputError(
            f"Every sample needs a group; {groups.name!r} is missing for {listing(groups.index[groups.isna()], 5)}. "
            "Fill it in, or name another column with --groups."
        )
    return groups


def _typed(table: pd.DataFrame) -> pd.DataFrame:
    """Numbers as one float64 block, and everything else as categories."""
    numeric = is_number(table)
    untyped = ~numeric
    untyped[~numeric] = [not isinstance(dtype, pd.CategoricalDtype) for dtype in table.dtypes.to_numpy()[~numeric]]
    changed = {str(column.name): _typed_column(column) for column in columns_at(table, untyped)}
    if changed:
        table = with_columns(table, changed)
        numeric = is_number(table)
    if not numeric.any() or (numeric.mean() < 0.5 and (table.dtypes[numeric] == np.float64).all()):
        return table.copy(deep=False)
    positions = np.flatnonzero(numeric)
    numbers = pd.DataFrame(numbers_at(table, positions), table.index, table.columns[numeric], copy=False)
    order = np.argsort(np.concatenate([positions, np.flatnonzero(~numeric)]))
    return numbers if numeric.all() else interleaved(numbers, table.loc[:, ~numeric], order)


def _typed_column(column: pd.Series) -> pd.Series:
    """Text that spells many different numbers is numbers; other text is categories."""
    if column.dtype.kind in "mMc":
        raise InputError(f"Features are numbers or categories; {column.name!r} is {column.dtype}. Convert or drop it.")
    numbers = pd.to_numeric(column, errors="coerce")
    words = column[numbers.isna() & column.notna()].astype("str")
    measured = numbers.nunique() > max(_MOST_CODES, words.nunique())
    if words.empty and (measured or pd.api.types.infer_dtype(column) != "string"):
        return numbers.astype(float)
    if measured or (numbers.notna().any() and any(map(is_below_limit, words.unique()))):
        raise InputError(
            f"Column {column.name!r} mixes numbers with text ({listing(words.unique(), 3)}); replace the text with "
            "numbers or NaN, or make the column categorical."
        )
    return column.astype("str").astype("category")


def check_features(features: pd.DataFrame) -> None:
    if features.empty:
        lacking = "features" if len(features) else "samples with an outcome"
        raise InputError(f"The table has no {lacking}; it needs a row for each sample and a column for each feature.")
    positions = np.flatnonzero(is_number(features))
    infinite = np.isinf(numbers_at(features, positions))
    if infinite.any():
        row, column = np.argwhere(infinite)[0]
        raise InputError(
            f"Values must be finite, but column {features.columns[positions[column]]!r} is infinite (inf) for sample "
            f"{str(features.index[row])!r}; correct or empty that cell, or leave the column out with --drop."
        )


def _among(names: Names, table: pd.DataFrame, features: pd.DataFrame) -> list[str]:
    wanted = as_list(names)
    if not set(wanted) <= set(table.columns.tolist()):
        wanted = find_columns(names, table.columns)
    present = set(features.columns.tolist())
    return [name for name in wanted if name in present]
