"""Python's settings and tables as the plain values that R receives."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from bridge.base import Columns
from bridge.errors import InputError

# R takes most of these out of range without a word, and returns nonsense or crashes.
RULES = [
    (
        "a whole number of 1 or more",
        lambda value: value >= 1 and value == int(value),
        "K degree interaction_depth maxit maxnodes maxstep mtry n_minobsinnode n_trees ncomp nfolds nlambda "
        "nodesize ntree ntree_try number repeats tune_length",
    ),
    ("a number above 0", lambda value: value > 0, "C cost gamma shrinkage sigma thresh tol tolerance"),
    ("a number of 0 or more", lambda value: value >= 0, "epsilon fL lam s"),
    ("a number from 0 to 1", lambda value: 0 <= value <= 1, "alpha bag_fraction cutoff eta nu"),
]
RULE_FOR = {name: (rule, holds) for rule, holds, names in RULES for name in names.split()}
WORDS = {"lam": ("min", "1se"), "mtry": ("tune",), "sigma": ("automatic",)}
LONGEST_NAME = 2000  # R's symbols end at 10,000 bytes


def check_setting(name: str, value: Any) -> None:
    words = WORDS.get(name, ())
    if name not in RULE_FOR or value is None or (isinstance(value, str) and value in words):
        return
    rule, holds = RULE_FOR[name]
    if not (isinstance(value, Real) and np.isfinite(float(value)) and holds(value)):
        raise InputError(f"{name} must be {' or '.join([rule, *map(repr, words)])}; got {value!r}.")


def plain(name: str, value: Any) -> Any:
    """Numbers, text, and lists and dicts of them. Nothing else can reach R, so a value is never code."""
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, Mapping):
        return {str(key): plain(name, item) for key, item in value.items()}
    if isinstance(value, np.ndarray | pd.Series | pd.Index):
        return np.asarray(value, dtype=float) if value.ndim > 1 else plain(name, value.tolist())
    if isinstance(value, list | tuple | range):
        return [plain(name, item) for item in value]
    raise InputError(f"{name} must hold numbers, text, lists or dicts; got {type(value).__name__}.")


def seed_of(random_state: Any) -> int | None:
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    if random_state is None:
        return None
    if not isinstance(random_state, Integral) or not 0 <= int(random_state) < 2**32:
        raise InputError(f"random_state must be a whole number from 0 to 2**32 - 1, or None; got {random_state!r}.")
    return int(random_state) % 2**31  # R's integers are signed


def usable_names(names: list[str]) -> list[str]:
    """The names as they are, unless R cannot hold one or tell two apart."""
    distinct = set(names)
    text = "\n" + "\n".join(names)
    odd = "" in distinct or "\0" in text or "\n.." in text or max(map(len, names), default=0) > LONGEST_NAME
    if len(distinct) == len(names) and not odd:
        return names
    usable: dict[str, None] = {}
    for name in names:
        name = name.replace("\0", " ")[:LONGEST_NAME]
        name = f"X{name}" if not name or name.startswith("..") else name
        while name in usable:
            name += f".{len(usable)}"
        usable[name] = None
    return list(usable)


def factors_of(columns: Columns) -> list[dict[str, Any]]:
    return [
        {"position": j + 1, "levels": usable_names([str(level) for level in levels]), "ordered": j in columns.ordered}
        for j, levels in columns.levels.items()
    ]


def layout_of(columns: Columns, with_categories: bool) -> dict[str, Any]:
    """What turns a matrix of values into R's table."""
    layout: dict[str, Any] = {"factors": factors_of(columns) if with_categories else []}
    if columns.labels is not None:
        names = usable_names(columns.design_names if columns.levels and not with_categories else columns.names)
        layout["colnames"] = "\0".join([*names, ""]).encode(errors="replace")
    return layout
