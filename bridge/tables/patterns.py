"""Columns named by a user, one by one or by pattern."""

from collections.abc import Iterable
from fnmatch import filter as matching
from typing import Any

import pandas as pd

from bridge.errors import unknown

Names = str | Iterable[Any] | None


def find_column(name: Any, columns: pd.Index) -> str:
    """The column of that name; case and outer spaces count only where they tell two columns apart."""
    if str(name) in columns:
        return str(name)
    alike = columns[columns.str.casefold() == str(name).strip().casefold()]
    if len(alike) != 1:
        raise unknown("column", name, columns, most=12)
    return alike[0]


def find_columns(names: Names, columns: pd.Index, *, required: bool = True) -> list[str]:
    """Each item is a name, a pattern with * or ?, a range `first:last`, or several of these with commas between."""
    found: list[str] = []
    for name in map(str, as_list(names)):
        matches = _expand(name, columns)
        if not matches and "," in name:
            matches = find_columns([part.strip() for part in name.split(",") if part], columns, required=required)
        found += matches or ([find_column(name, columns)] if required else [])
    return list(dict.fromkeys(found))


def as_list(values: Any) -> list[Any]:
    if values is None:
        return []
    if isinstance(values, pd.Index):
        return values.tolist()
    return list(values) if pd.api.types.is_list_like(values) else [values]


def _expand(name: str, columns: pd.Index) -> list[str]:
    if name in columns:
        return [name]
    first, _, last = name.partition(":")
    if first in columns and last in columns:
        return columns[columns.get_loc(first) : columns.get_loc(last) + 1].tolist()
    if "*" in name or "?" in name:
        return matching(columns.tolist(), name)
    alike = columns[columns.str.casefold() == name.strip().casefold()]
    return alike.tolist() if len(alike) == 1 else []
