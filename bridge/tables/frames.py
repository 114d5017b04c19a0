"""Whole-table operations that stay fast with a million columns."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[Any]


def is_number(frame: pd.DataFrame) -> Array:
    """For each column, whether it holds numbers or booleans."""
    return np.array([dtype.kind in "fiub" for dtype in frame.dtypes.to_numpy()], dtype=bool)


def has_levels(values: pd.Series, levels: pd.Index) -> bool:
    """Whether the column is categorical with these levels in this order, so that its codes serve as they are."""
    own = getattr(values.dtype, "categories", None)
    return own is levels or (own is not None and own.equals(levels))


def columns_at(frame: pd.DataFrame, where: Array) -> list[pd.Series]:
    """Picking categorical columns first costs as much as visiting them, so that is done only to pass over many."""
    positions = np.flatnonzero(where) if where.dtype == bool else where
    if 2 * len(positions) < frame.shape[1]:
        return [column for _, column in frame.iloc[:, positions].items()] if len(positions) else []
    columns = [column for _, column in frame.items()]
    return [columns[j] for j in positions.tolist()]


def interleaved(first: pd.DataFrame, second: pd.DataFrame, order: Array) -> pd.DataFrame:
    """The columns of both in this order, in few steps, as each step costs pandas time for every categorical column."""
    joined = pd.concat([first, second], axis=1) if first.shape[1] else second
    return joined if (np.diff(order) == 1).all() else joined.take(order, axis=1)


def numbers_at(frame: pd.DataFrame, where: Array) -> Array:
    """The columns that a mask or positions choose, without a copy where that is the whole of a float table."""
    whole = np.array_equal(np.flatnonzero(where) if where.dtype == bool else where, np.arange(frame.shape[1]))
    return (frame if whole else frame.iloc[:, where]).to_numpy(dtype=float)


def with_columns(frame: pd.DataFrame, changed: Mapping[str, Any]) -> pd.DataFrame:
    """Replace columns in one step; assigning them one by one would copy a wide table each time."""
    if not changed:
        return frame
    new, kept = pd.DataFrame(changed, index=frame.index, copy=False), ~among(frame.columns, changed)
    order = np.argsort(np.concatenate([np.flatnonzero(kept), frame.columns.get_indexer(new.columns)]))
    return interleaved(frame.loc[:, kept], new, order)


def among(names: pd.Index, chosen: Iterable[str]) -> Array:
    """As `names.isin(chosen)`, which is slow for many chosen when Arrow holds the names."""
    wanted = set(chosen.tolist() if isinstance(chosen, pd.Index) else chosen)
    return np.array([name in wanted for name in names.tolist()], dtype=bool)


def distinct_names(names: Iterable[str]) -> list[str]:
    """Number the repeats of a name: a, a.1, a.2."""
    result = list(names)
    taken = set(result)
    if len(taken) == len(result):
        return result
    repeats: dict[str, int] = {}
    for position, name in enumerate(result):
        if name in repeats:
            while result[position] in taken:
                repeats[name] += 1
                result[position] = f"{name}.{repeats[name]}"
            taken.add(result[position])
        repeats.setdefault(name, 0)
    return result
