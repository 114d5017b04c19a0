"""What the linear twins share."""

import numpy as np

from bridge.base import Columns, Matrix
from bridge.errors import InputError


def selection(coefficients: Matrix, columns: Columns) -> tuple[Matrix, Matrix]:
    """The user's columns that have a non-zero coefficient, largest first, and each one's largest coefficient."""
    table = np.atleast_2d(coefficients)[::-1]  # On a tie, the later class speaks.
    largest = table[np.abs(table).argmax(axis=0), np.arange(table.shape[1])]
    ranked = np.argsort(-np.abs(largest), kind="stable")[: np.count_nonzero(largest)]
    sources = columns.design_sources[ranked]
    first = np.sort(np.unique(sources, return_index=True)[1])
    return sources[first], largest[ranked[first]]


def check_components(name: str, count: int, x: Matrix) -> None:
    most = min(len(x) - 1, x.shape[1])
    if not 1 <= count <= most or count != int(count):
        raise InputError(
            f"{name} must be a whole number from 1 to {most} for {len(x)} sample(s) and {x.shape[1]} feature(s); "
            f"got {count!r}."
        )
