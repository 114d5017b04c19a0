"""Finds repeated vectors without comparing every pair. It needs NumPy alone, as pyHSICLasso's worker uses it too."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def first_of_each(vectors: NDArray[Any], tolerance: float) -> NDArray[Any]:
    """Positions of the rows that lie further than `tolerance` from every earlier row, and from its negative."""
    probe = np.random.default_rng(0).standard_normal(vectors.shape[1])
    shadows = np.abs(vectors @ (probe / np.linalg.norm(probe)))
    order = np.argsort(shadows)
    # Copies cast the same shadow, so only runs of close shadows need a look.
    close = np.diff(shadows[order]) <= tolerance
    runs = np.flatnonzero(np.diff(close, prepend=False, append=False)).reshape(-1, 2)
    kept = np.ones(len(vectors), dtype=bool)
    for start, stop in runs:
        rest = np.sort(order[start : stop + 1])
        while len(rest) > 1:
            first, rest = vectors[rest[0]], rest[1:]
            copies = (
                np.minimum(*(np.linalg.norm(vectors[rest] + side, axis=1) for side in (first, -first))) <= tolerance
            )
            kept[rest[copies]] = False
            rest = rest[~copies]
    return np.flatnonzero(kept)
