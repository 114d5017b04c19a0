"""Whether two random methods draw their predictions from the same distribution."""

from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import Any

import numpy as np
from sklearn.base import clone

from bridge import catalog
from bridge.comparison import gaps
from bridge.comparison.draws import pinned
from bridge.comparison.original import Original
from bridge.comparison.stages import flattened
from bridge.evaluation import Fold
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
        spreads_alike = self.originals / MOST_SPREAD <= self.others <= self.originals * MOST_SPREAD
        return spreads_alike and self.across <= MOST_GAP * self.originals

    def __str__(self) -> str:
        return (
            f"Over {SEEDS_A_SIDE} seeds a side on one fold, the RMS gap is {self.across:.2g} across toolchains, "
            f"{self.originals:.2g} between runs of the original and {self.others:.2g} between runs of this model."
        )


def spread_between(original: Original, other: gaps.Keys) -> Spread | None:
    """Only the random steps get new seeds; what was tuned or drawn stays fixed. None if a run fails."""
    fold = _wide_fold(list(original.folds.values()))
    fixed = pinned(flattened(original.stages(fold)))

    def side(toolchain: str, seed: int) -> Any:
        if toolchain not in (ORIGINAL, TWIN):
            return _reseed(clone(original.result.inputs[other].estimator), seed)
        return catalog.replace_originals(fixed, lambda model: _counterpart(model, toolchain, seed))

    toolchains = [ORIGINAL] * SEEDS_A_SIDE + [other[1]] * SEEDS_A_SIDE
    runs = [
        replace(
            original.candidate, model=str(seed), toolchain=toolchain, estimator=side(toolchain, seed * SEED_SPACING)
        )
        for seed, toolchain in enumerate(toolchains, 1)
    ]
    rerun = original.rerun(runs, [fold])
    tables = [gaps.outputs(rerun, run.keys(original.outcome)) for run in runs]
    if any(table.empty for table in tables):
        return None
    values = [table[tables[0].columns.intersection(tables[-1].columns)].to_numpy() for table in tables]
    return Spread.of(values[:SEEDS_A_SIDE], values[SEEDS_A_SIDE:])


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
