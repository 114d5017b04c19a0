"""Models that were trained in the Explorer or on WEKA's command line."""

import ast
import gzip
import uuid
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bridge.base import Columns, Matrix
from bridge.errors import InputError, ToolError
from bridge.weka.arff import LITERAL_CLASSES
from bridge.weka.commands import Classifier, Regressor
from bridge.weka.options import join
from bridge.weka.scheme import WORKER, Model


def load(path: str | PathLike[str]) -> Model:
    """The fitted estimator in a .model file. Like a pickle, such a file can run code: open only one that you trust."""
    try:
        data = Path(path).read_bytes()
        packed = {"key": uuid.uuid4().hex, "data": gzip.decompress(data) if Path(path).suffix == ".gz" else data}
        found = WORKER.call("describe", model=packed)
    except (OSError, ToolError) as error:
        raise InputError(
            f"{str(path)!r} cannot be opened as a WEKA model ({error}). Save it from WEKA again."
        ) from None
    outcome, classes = found["outcome"]
    pasted = (Regressor if classes is None else Classifier)(join(found["scheme"]))
    model = pasted.named() or pasted
    model.columns_ = _columns(found["attributes"])
    model.n_features_in_ = model.columns_.count
    if model.columns_.labels is not None:
        model.feature_names_in_ = model.columns_.labels.to_numpy(dtype=object)
    if classes is not None:
        labels = [ast.literal_eval(label) for label in classes] if found["relation"] == LITERAL_CLASSES else classes
        model._learn_classes(pd.Categorical(labels, categories=labels))
    model.model_, model._outcome_name = packed, outcome
    return model


class TextColumns(Columns):
    """WEKA's levels are text, but pandas reads a column of 1 and 2, or of TRUE and FALSE, as numbers or booleans."""

    def encode(self, X: Any, owner: str) -> Matrix:
        table = pd.DataFrame(self.align(X, owner)).copy()
        for j, levels in self.levels.items():
            spelling = {_value(level): level for level in levels}
            table.isetitem(j, np.array([spelling.get(cell, cell) for cell in table.iloc[:, j].tolist()], dtype=object))
        return super().encode(table.to_numpy() if not isinstance(X, pd.DataFrame) else table, owner)


def _columns(attributes: list[tuple[str, list[str] | None]]) -> Columns:
    names = [name for name, _ in attributes]
    levels = {j: pd.Index(values) for j, (_, values) in enumerate(attributes) if values is not None}
    from_array = names == Columns(len(names)).names
    return (TextColumns if levels else Columns)(len(names), None if from_array else pd.Index(names), levels)


def _value(level: str) -> Any:
    with suppress(ValueError):
        return float(level)
    return {"true": True, "false": False}.get(level.casefold(), level)
