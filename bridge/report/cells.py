"""Values and names as a reader sees them."""

from collections.abc import Iterable
from itertools import count
from typing import Any

import numpy as np
import pandas as pd


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple | np.ndarray):
        return ", ".join(map(as_text, value))
    if pd.isna(value):
        return ""
    if isinstance(value, float | np.floating):
        return f"{value:,.0f}" if 999.5 <= abs(float(value)) < 1e9 else f"{value:z.3g}"
    return str(value)


def in_words(names: Iterable[Any], most: int = 6) -> str:
    """Such as "a, b and c", each name once."""
    items = [str(name) for name in dict.fromkeys(names)]
    if len(items) > most + 1:
        items[most:] = [f"{len(items) - most:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def distinct(names: Iterable[str]) -> list[str]:
    """Numbered where they clash. Sheets, and files on some systems, do not tell upper case from lower."""
    taken: dict[str, str] = {}
    for name in names:
        numbered = (name + f"-{number}" * (number > 1) for number in count(1))
        free = next(option for option in numbered if option.casefold() not in taken)
        taken[free.casefold()] = free
    return list(taken.values())
