"""The outcome: classes or numbers, which labels count, and which one is positive."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from bridge.errors import InputError, listing, unknown
from bridge.tables.labels import label_key, merge_levels

TASKS = ("classification", "regression")
MOST_NUMBERED_CLASSES = 5
MOST_CLASSES = 100
DECLARED = "declared"  # in an outcome's attrs: the classes in its ARFF header, with or without rows

_ABSENT = re.compile(
    r"^(no|not|never)(\b|_)|^non|^un(affected|treated|exposed|infected)|^(n|0|-|false|hc|he|nc|cn|ctl|con|td|nr|wt|low)$"
    r"|(?<![a-z])(controls?|healthy|normal|neg)(?![a-z])|ctrl|negative|benign|absent|alive|placebo|wild|sham|^reference"
)
_PRESENT = re.compile(
    r"^(yes|y|true|pos)$|\+$|case|disease|patient|positive|cancer|tumou?r|malignant|affected|dead|died"
)


def typed_outcome(y: pd.Series, task: str | None) -> pd.Series:
    """Categorical for classes, without unused levels; float for numbers. `y` has no missing values."""
    if task is not None and task not in TASKS:
        raise unknown("task", task, TASKS)
    y = y.infer_objects()
    if y.dtype.kind == "f" and np.isinf(y).any():
        raise InputError(f"The outcome {y.name!r} must be finite; it is infinite for {listing(y.index[np.isinf(y)])}.")
    if (task or _likely_task(y)) == "regression":
        return as_numbers(y)
    y = merge_classes(y.astype("category")).cat.remove_unused_categories()
    levels = y.cat.categories
    if levels.dtype.kind == "f" and (levels % 1 != 0).any():
        y = y.cat.rename_categories(str)
    if len(levels) > MOST_CLASSES or (task is None and len(y) >= 10 and len(levels) > len(y) / 2):
        raise InputError(
            f"The outcome {y.name!r} has {len(levels):,} different labels in {len(y):,} samples "
            f"({listing(levels, 3)}), too many for classes; name another column with --target."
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
    if len(levels) != 2:
        return None
    # Of "active" and "inactive", the plain word is the case, unless the words themselves say otherwise.
    return max(reversed(levels), key=lambda level: (_case_likeness(level), not _negates_another(level, levels)))


def find_label(wanted: Any, levels: Sequence[Any]) -> Any:
    """The level that a user means, whatever the case, spacing or type that they wrote it in."""
    if wanted in levels:
        return levels[levels.index(wanted)]
    for level in levels:
        if label_key(level) == label_key(wanted):
            return level
    raise unknown("class", wanted, [str(level).removesuffix(".0") for level in levels])


def merge_classes(y: pd.Series) -> pd.Series:
    """Labels that differ only in case or spacing are one class."""
    return pd.Series(merge_levels(y.array, [label_key(level) for level in y.cat.categories]), y.index, name=y.name)


def _case_likeness(label: Any) -> int:
    text = str(label).strip().casefold()
    return -1 if _ABSENT.search(text) else int(bool(_PRESENT.search(text)))


def _negates_another(label: Any, levels: list[Any]) -> bool:
    return label_key(label) in {prefix + label_key(level) for prefix in ("in", "un") for level in levels}


def _likely_task(y: pd.Series) -> str:
    if y.dtype.kind not in "fiu":
        return "classification"
    count = y.nunique()
    few = count <= 2 or count <= min(MOST_NUMBERED_CLASSES, len(y) / 2) or count <= min(10, len(y) / 15)
    return "classification" if few and (y % 1 == 0).all() else "regression"


def as_numbers(y: pd.Series) -> pd.Series:
    numbers = pd.to_numeric(y.astype(object), errors="coerce").astype(float)
    if len(words := y[numbers.isna() & y.notna()].unique()):
        raise InputError(f"A numeric outcome needs numbers; {y.name!r} holds {listing(words, 3)}.")
    return numbers
