"""What a saved model notes of its Python side, which R has no place for: parameters, and labels' own types."""

import json
from typing import Any

import pandas as pd

from bridge.base import Columns
from bridge.r.arguments import plain


def note_of(model: Any) -> str:
    columns = model.columns_
    parameters = {**model.get_params(deep=False), "random_state": model._fitted.seed}
    note = {
        "estimator": type(model).__name__,
        "parameters": {name: plain(name, parameters[name]) for name in model.get_params(deep=False)},
        "count": columns.count,
        "labels": None if columns.labels is None else columns.labels.tolist(),
        "levels": [[j, levels.tolist()] for j, levels in columns.levels.items()],
        "ordered": sorted(columns.ordered),
        "classes": model.levels_.tolist() if hasattr(model, "levels_") else None,
        "several": getattr(model, "_several", False),
    }
    return json.dumps(note, default=lambda value: value.tolist() if hasattr(value, "tolist") else str(value))


def read_note(text: str) -> tuple[dict[str, Any], Columns]:
    note = json.loads(text)
    names = note["labels"]
    labels = names and pd.Index([tuple(name) if isinstance(name, list) else name for name in names])
    levels = {j: pd.Index(values) for j, values in note["levels"]}
    return note, Columns(note["count"], labels, levels, frozenset(note["ordered"]))
