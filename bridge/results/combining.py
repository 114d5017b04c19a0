"""Joining the tables and records of several runs."""

from typing import Any

import pandas as pd

from bridge.errors import InputError


def stack(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """One table under another. Empty ones are left out, as they would turn every column into objects."""
    filled = [table for table in tables if len(table)] or tables[:1]
    return pd.concat(filled, ignore_index=all(isinstance(table.index, pd.RangeIndex) for table in filled))


def merge_provenance(records: list[dict[str, Any]]) -> dict[str, Any]:
    """Dicts and lists are united and other values are the first run's; `parts` keeps each run's own record."""
    parts = [part for record in records for part in record.get("parts", [record])]
    data: dict[str, Any] = {}
    merged: dict[str, Any] = {}
    for part in parts:
        for outcome in part.get("outcomes", {}):
            if data.setdefault(outcome, part.get("data_hash")) != part.get("data_hash"):
                raise InputError(f"Results on the outcome {outcome!r} must share their data. Keep these two apart.")
    for record in records:
        merged = _merge(merged, record)
    return {**merged, "parts": parts}


def _merge(first: Any, second: Any) -> Any:
    if isinstance(first, dict) and isinstance(second, dict):
        return first | {name: _merge(first[name], value) if name in first else value for name, value in second.items()}
    if isinstance(first, list) and isinstance(second, list):
        return first + [item for item in second if item not in first]
    return first
