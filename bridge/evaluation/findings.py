"""What a fitted pipeline chose: its features under the user's names, its tuned values and its own tables."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from bridge.evaluation.answers import BaseRate, forward_once
from bridge.evaluation.pipelines import AsArray, chosen_steps, is_sampler, named_steps
from bridge.evaluation.rows import width

Names = tuple[np.ndarray, np.ndarray]  # the columns' labels, and the user's column behind each


@dataclass
class Findings:
    """`selection` maps feature to weight, best first. It is None where no step selects."""

    selection: dict[str, float] | None = None
    tuning: list[tuple[str, Any]] = field(default_factory=list)
    details: list[tuple[str, pd.DataFrame]] = field(default_factory=list)
    counts: list[tuple[str, int]] = field(default_factory=list)
    importances: dict[str, float] = field(default_factory=dict)


def examine(
    model: Any, X: Any, names: Names | None = None, *, predicts: bool = True, weigh: bool = False
) -> tuple[Findings, Any, Names]:
    """Take `X` through the fitted transformers, and return it and its names as the last step takes them."""
    steps = chosen_steps(model)
    found = Findings(tuning=_tuning(model))
    last = steps[-1][1]
    named = weigh or not predicts or any(_selects(step) for _, step in steps)  # naming a wide table takes time
    labels, origins = names or (X.columns.to_numpy(dtype=object) if named else np.empty(0),) * 2
    for position, (name, step) in enumerate(steps):
        found.details += getattr(step, "details_", {}).items()
        if selects := _selects(step):
            positions, weights = _ranking(step)
            found.selection = _by_origin(origins[positions], weights)
        if predicts and position == len(steps) - 1:
            break
        X = forward_once(step, X)
        if not isinstance(step, AsArray):
            found.counts.append((name, width(X)))
        if selects and width(X) == len(positions):
            labels, origins = labels[np.sort(positions)], origins[np.sort(positions)]
        elif named and not is_sampler(step):
            labels, origins = _renamed(name, step, X, labels, origins)
    if isinstance(last, BaseRate):
        found.selection = {}
    elif weigh and len(weights := _weights_of(last)) == len(origins):
        order = np.argsort(-np.abs(weights), kind="stable")
        found.importances = _by_origin(origins[order], weights[order])
    return found, X, (labels, origins)


def _selects(step: Any) -> bool:
    return hasattr(step, "selected_") or hasattr(step, "get_support")


def _ranking(step: Any) -> tuple[np.ndarray, np.ndarray]:
    """The selected positions, best first, and their weights."""
    if hasattr(step, "selected_"):
        positions = np.asarray(step.selected_, dtype=int)
        weights = np.ravel(getattr(step, "weights_", []))
        return positions, weights if len(weights) == len(positions) else np.full(len(positions), np.nan)
    support = step.get_support()
    positions = np.flatnonzero(support)
    weights = np.ravel(step.scores_) if hasattr(step, "scores_") else _weights_of(getattr(step, "estimator_", None))
    if len(weights) == len(support):
        weights = weights[positions]
    if len(weights) != len(positions):
        return positions, np.full(len(positions), np.nan)
    order = np.argsort(-weights if hasattr(step, "scores_") else -np.abs(weights), kind="stable")
    return positions[order], weights[order]


def _weights_of(model: Any) -> np.ndarray:
    """Importances, or else coefficients; with several classes, each feature's largest."""
    weights = getattr(model, "feature_importances_", None)
    table = np.atleast_2d(getattr(model, "coef_", []) if weights is None else weights)
    if table.dtype.kind not in "fiu":
        return np.empty(0)
    return table[np.abs(table).argmax(axis=0), np.arange(table.shape[1])].astype(float)


def _by_origin(origins: np.ndarray, weights: np.ndarray) -> dict[str, float]:
    """A category's columns count as one feature, with the rank and weight of the best."""
    merged: dict[str, float] = {}
    for origin, weight in zip(origins.tolist(), weights.tolist(), strict=True):
        merged.setdefault(origin, weight)
    return merged


def _renamed(name: str, step: Any, X: Any, labels: np.ndarray, origins: np.ndarray) -> Names:
    """The names of a step's output. A derived column stands for itself."""
    after = _labels_after(name, step, X, labels)
    if after is labels or np.array_equal(after, labels):
        return labels, origins
    known, sources = dict(zip(labels.tolist(), origins.tolist(), strict=True)), getattr(step, "sources_", {})
    return after, np.array([_origin(sources.get(label, label), known) for label in after.tolist()], dtype=object)


def _labels_after(name: str, step: Any, X: Any, labels: np.ndarray) -> np.ndarray:
    if isinstance(X, pd.DataFrame) and X.columns.inferred_type == "string":
        return X.columns.to_numpy(dtype=object)
    try:
        return np.asarray(step.get_feature_names_out(labels), dtype=object)
    except (AttributeError, ValueError):
        return labels if width(X) == len(labels) else np.array([f"{name}{j}" for j in range(width(X))], dtype=object)


def _origin(label: str, known: dict[str, str]) -> str:
    """Sees through the affixes of ColumnTransformer ("part__age") and OneHotEncoder ("sex_male")."""
    for stem in (label, label.partition("__")[2]):
        while stem:
            if stem in known:
                return known[stem]
            stem = stem.rpartition("_")[0]
    return label


def _tuning(model: Any) -> list[tuple[str, Any]]:
    """Named as a grid would name them. A name that is taken gains the step's name."""
    values: dict[str, Any] = {}
    for label, step in named_steps(model):
        own = {**getattr(step, "best_params_", {}), **getattr(step, "tuned_", {})}
        inner = _tuning(step.best_estimator_) if hasattr(step, "best_estimator_") else []
        for name, value in [*own.items(), *inner]:
            values[f"{label}__{name}" if name in values else name] = _simple(value)
    return list(values.items())


def _simple(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    return value if value is None or isinstance(value, bool | int | float | str) else " ".join(repr(value).split())
