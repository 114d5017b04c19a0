"""Whether two random methods draw their predictions from the same distribution."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from bridge import catalog
from bridge.comparison import gaps
from bridge.comparison.draws import pinned
from bridge.comparison.original import Original
from bridge.comparison.stages import flattened
from bridge.evaluation import Fold
from bridge.evaluation.intervals import ROUNDING
from bridge.evaluation.pipelines import parts_of
from bridge.results.schema import ORIGINAL, TWIN
from bridge.weka.commands import as_named

SEEDS_A_SIDE = 6
SEED_SPACING = 100_003  # Java's generator gives neighbouring seeds alike first draws
MOST_GAP = 1.25
MOST_SPREAD = 1.5
ENOUGH_TEST_ROWS = 40


@dataclass(frozen=True)
class Spread:
    """Mean RMS gaps between runs: within each side, and across."""

    originals: float
    others: float
    across: float

    @classmethod
    def of(cls, originals: list[np.ndarray], others: list[np.ndarray]) -> "Spread":
        pairs = combinations(originals, 2), combinations(others, 2), product(originals, others)
        return cls(*(float(np.mean([np.sqrt(np.mean((a - b) ** 2)) for a, b in side])) for side in pairs))

    @property
    def alike(self) -> bool:
        if self.across < ROUNDING:  # no seed changed either side, as when each chose the same features
            return True
        spreads_alike = self.originals / MOST_SPREAD <= self.others <= self.originals * MOST_SPREAD
        return spreads_alike and self.across <= MOST_GAP * self.originals

    def __str__(self) -> str:
        return (
            f"Over {SEEDS_A_SIDE} seeds a side on one fold, the RMS gap is {self.across:.2g} across toolchains, "
            f"{self.originals:.2g} between runs of the original and {self.others:.2g} between runs of this model."
        )


class Reseeding:
    """Runs an original and its counterparts with new seeds on one fold. What was tuned or drawn stays fixed."""

    def __init__(self, original: Original) -> None:
        self.original = original

    def spread(self, other: gaps.Keys) -> Spread | None:
        """None if a run fails."""
        tables = self._originals + self._runs(other, first_seed=SEEDS_A_SIDE + 1)
        if any(table.empty for table in tables):
            return None
        values = [table[tables[0].columns.intersection(tables[-1].columns)].to_numpy() for table in tables]
        return Spread.of(values[:SEEDS_A_SIDE], values[SEEDS_A_SIDE:])

    @cached_property
    def _fold(self) -> Fold:
        return _wide_fold(list(self.original.folds.values()))

    @cached_property
    def _fixed(self) -> Any:
        return pinned(flattened(self.original.stages(self._fold)))

    @cached_property
    def _originals(self) -> list[pd.DataFrame]:
        return self._runs(self.original.keys, first_seed=1)

    def _runs(self, keys: gaps.Keys, first_seed: int) -> list[pd.DataFrame]:
        runs = [
            replace(self.original.candidate, model=str(n), estimator=self._side(keys, n * SEED_SPACING))
            for n in range(first_seed, first_seed + SEEDS_A_SIDE)
        ]
        rerun = self.original.rerun(runs, [self._fold])
        return [gaps.outputs(rerun, run.keys(self.original.outcome)) for run in runs]

    def _side(self, keys: gaps.Keys, seed: int) -> Any:
        if keys[1] not in (ORIGINAL, TWIN):
            return _reseed(clone(self.original.result.inputs[keys].estimator), seed)
        return catalog.replace_originals(self._fixed, lambda model: _counterpart(model, keys[1], seed))


def _wide_fold(folds: list[Fold]) -> Fold:
    """A few test rows say little about a spread, so small folds, such as leave-one-out's, are merged."""
    first = folds[0]
    wanted = min(ENOUGH_TEST_ROWS, (len(first.train) + len(first.test)) // 4)
    siblings = [fold for fold in folds if fold.repeat == first.repeat]
    needed = max(wanted // len(first.test), 1)
    test = np.concatenate([fold.test for fold in siblings[:: max(len(siblings) // needed, 1)][:needed]])
    return replace(first, train=first.train[~np.isin(first.train, test)], test=test)


def _counterpart(original: Any, toolchain: str, seed: int) -> Any:
    model = clone(as_named(original)) if toolchain == ORIGINAL else catalog.twin(original)
    return _reseed(model, seed) if catalog.entry_for(original).match == "distribution" else model


def _reseed(model: Any, seed: int) -> Any:
    """Under scikit-learn's name for a seed, or WEKA's."""
    for part in parts_of(model):
        part.set_params(**{name: seed for name in ("random_state", "seed") if name in part.get_params(deep=False)})
    return model
