"""The outcome: classes or numbers, which labels count, and which one is positive."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from bridge.errors import InputError, listing, unknown

TASKS = ("classification", "regression")
MOST_NUMBERED_CLASSES = 5
MOST_CLASSES = 100

_ABSENT = re.compile(
    r"^(no|non|not|un(?=affected|treated|exposed|infected))|^(n|0|false|hc|he|nc|cn|td|nr|wt)$"
    r"|control|ctrl|healthy|normal|negative|^neg|benign|absent|alive|placebo|wild|sham|^reference|^< "
)
_PRESENT = re.compile(r"^(yes|y|1|true)$|case|disease|patient|positive|^pos|cancer|tumou?r|malignant|affected|dead")


def typed_outcome(y: pd.Series, task: str | None) -> pd.Series:
    """Categorical for classes, without unused levels; float for numbers. `y` has no missing values."""
    if task is not None and task not in TASKS:
        raise unknown("task", task, TASKS)
    y = y.infer_objects()
    if y.dtype.kind == "f" and np.isinf(y).any():
        raise InputError(f"The outcome {y.name!r} must be finite; it is infinite for {listing(y.index[np.isinf(y)])}.")
    if (task or _likely_task(y)) == "regression":
        return _numbers(y)
    y = y.astype("category").cat.remove_unused_categories()
    levels = y.cat.categories
    if levels.dtype.kind == "f" and (levels % 1 != 0).any():
        y = y.cat.rename_categories(str)
    if len(levels) > MOST_CLASSES or (task is None and len(y) >= 10 and len(levels) > len(y) / 2):
        raise InputError(
            f"The outcome {y.name!r} has {len(levels):,} different labels in {len(y):,} samples ({listing(levels, 3)}), "
            "too many for classes; name another column with --target."
        )
    return y


def require_variation(y: pd.Series) -> None:
    if y.nunique() < 2:
        what = "one class" if isinstance(y.dtype, pd.CategoricalDtype) else "one value"
        raise InputError(
            f"The outcome {y.name!r} needs at least two classes or values; it has only {what}, {listing(y[:1])}."
        )


def positive_class(y: pd.Series, wanted: Any) -> Any:
    """The label asked for; else, of two, the one that reads as a case; None for several classes or for numbers."""
    if not isinstance(y.dtype, pd.CategoricalDtype):
        if wanted is not None:
            raise InputError(f"--positive names a class, but {y.name!r} is a number; make classes with --cutoff.")
        return None
    levels = y.cat.categories.tolist()
    if wanted is not None:
        return find_label(wanted, levels)
    return max(reversed(levels), key=_case_likeness) if len(levels) == 2 else None


def find_label(wanted: Any, levels: Sequence[Any]) -> Any:
    """The level that a user means, whatever the case, spacing or type that they wrote it in."""
    if wanted in levels:
        return levels[levels.index(wanted)]
    for level in levels:
        if label_key(level) == label_key(wanted):
            return level
    raise unknown("class", wanted, levels)


def label_key(label: Any) -> str:
    """What two spellings of one label share."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", "".join(str(label).split()).casefold())


def _case_likeness(label: Any) -> int:
    text = str(label).strip().casefold()
    return -1 if _ABSENT.search(text) else int(bool(_PRESENT.search(text)))


def _likely_task(y: pd.Series) -> str:
    if y.dtype.kind not in "fiu":
        return "classification"
    count = y.nunique()
    few = count <= 2 or count <= min(MOST_NUMBERED_CLASSES, len(y) / 2) or count <= min(10, len(y) / 15)
    return "classification" if few and (y % 1 == 0).all() else "regression"


def _numbers(y: pd.Series) -> pd.Series:
    numbers = pd.to_numeric(y.astype(object), errors="coerce").astype(float)
    if numbers.isna().any():
        raise InputError(f"A numeric outcome needs numbers; {y.name!r} holds {listing(y[numbers.isna()].unique(), 3)}.")
    return numbers
