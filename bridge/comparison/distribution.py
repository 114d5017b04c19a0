"""Whether two random methods draw their predictions from the same distribution."""

from dataclasses import dataclass
from itertools import combinations, product
from typing import Any

import numpy as np

from bridge.evaluation.pipelines import parts_of

SEEDS_A_SIDE = 6
MOST_GAP = 1.25
MOST_SPREAD = 1.5


@dataclass(frozen=True)
class Spread:
    """Mean RMS gaps between runs: within each side, and across."""

    originals: float
    twins: float
    across: float

    @classmethod
    def of(cls, originals: list[np.ndarray], twins: list[np.ndarray]) -> "Spread":
        pairs = combinations(originals, 2), combinations(twins, 2), product(originals, twins)
        return cls(*(float(np.mean([np.sqrt(np.mean((a - b) ** 2)) for a, b in side])) for side in pairs))

    @property
    def alike(self) -> bool:
        spreads_alike = self.originals / MOST_SPREAD <= self.twins <= self.originals * MOST_SPREAD
        return spreads_alike and self.across <= MOST_GAP * self.originals

    def __str__(self) -> str:
        return (
            f"Over {SEEDS_A_SIDE} seeds a side on one fold, the RMS gap is {self.across:.2g} across toolchains, "
            f"{self.originals:.2g} between runs of the original and {self.twins:.2g} between runs of this model."
        )


def reseed(model: Any, seed: int) -> Any:
    """Set the seed of an unfitted model and of all its parts, under scikit-learn's name or WEKA's."""
    for part in parts_of(model):
        part.set_params(**{name: seed for name in ("random_state", "seed") if name in part.get_params(deep=False)})
    return model
