"""Verdicts on whether a model agrees with its original. A tolerance is never widened to reach one."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from math import isnan, nan
from typing import Any

import pandas as pd
from sklearn.base import clone

from bridge import catalog
from bridge.comparison import gaps
from bridge.comparison.distribution import SEEDS_A_SIDE, Spread, reseed
from bridge.comparison.draws import pinned
from bridge.comparison.stages import Stage, flattened, stages_of
from bridge.evaluation import Candidate, Execution, Fold, Folds, run_candidates
from bridge.results import Result
from bridge.results.schema import DEFAULT, KEYS, ORIGINAL, TABLES, TWIN
from bridge.tables import Dataset

SAME, IN_DISTRIBUTION, UNDETERMINED, DIFFERENT = "same", "same-in-distribution", "undetermined", "different"
# Checking a gap again costs as much as the fit did, so a long run checks only its worst folds.
MOST_FOLDS_REFITTED = 5


def judge(
    result: Result, execution: Execution | None = None, *, others: Iterable[str] = (TWIN, DEFAULT)
) -> pd.DataFrame:
    """The agreement table: each model of the `others` toolchains against the original of the same name."""
    quiet = replace(execution or Execution(), progress=False)
    present = set(result.summary[KEYS].itertuples(index=False, name=None))
    rows = []
    for keys in (keys for keys in result.inputs if isinstance(keys, tuple) and keys[1] == ORIGINAL):
        original = Original(result, keys, quiet)
        for other in ((keys[0], toolchain, *keys[2:]) for toolchain in others):
            if other in present:
                rows.append(dict(zip(KEYS, other, strict=True)) | original.against(other))
    return pd.DataFrame(rows, columns=TABLES["agreement"])


def folds_of(result: Result, arm: str, outcome: str) -> dict[tuple[int, int], Fold]:
    table = result.folds[(result.folds["arm"] == arm) & (result.folds["outcome"] == outcome)]
    rows = table["row"].to_numpy()
    sides = {key: rows[where] for key, where in table.groupby([*gaps.FOLD, "role"], observed=True).indices.items()}
    places = sorted({(int(repeat), int(fold)) for repeat, fold, _ in sides})
    return {place: Fold(*place, sides[*place, "train"], sides[*place, "test"]) for place in places}


@dataclass(eq=False)
class Original:
    """One original's rows in a Result, and the further fits that a verdict on it may need."""

    result: Result
    keys: gaps.Keys
    execution: Execution

    def __post_init__(self) -> None:
        self.candidate: Candidate = self.result.inputs[self.keys]
        self.data: Dataset = self.result.inputs[self.keys[3]]
        self.seed: int = self.result.provenance["seed"]
        originals = catalog.originals_in([self.candidate.upfront, self.candidate.estimator])
        self.entries = [catalog.entry_for(original) for original in originals]
        self.tolerance = self.entries[-1].tolerance
        self._stages: dict[tuple[int, int], list[Stage]] = {}

    def against(self, other: gaps.Keys) -> dict[str, Any]:
        gap, alike = gaps.gap_between(self.result, self.keys, other), gaps.tuned_alike(self.result, self.keys, other)
        in_folds = alike.drop((-1, -1), errors="ignore").reindex(
            gap.by_fold.index, fill_value=alike.get((-1, -1), True)
        )
        row = {
            "max_difference": gap.largest,
            "tolerance": self.tolerance,
            "label_agreement": gap.label_agreement,
            "feature_overlap": gaps.feature_overlap(self.result, self.keys, other),
            "tuned_alike": in_folds.mean() if len(alike) else nan,
            "difference_where_tuned_alike": gap.by_fold[in_folds].max() if len(alike) else nan,
            "tight_difference": nan,
        }
        row["verdict"], row["reason"] = self._verdict(other, gap, row)
        return row

    def _verdict(self, other: gaps.Keys, gap: gaps.Gap, row: dict[str, Any]) -> tuple[str, str]:
        if gap.by_fold.empty or gap.unmatched_folds:
            return DIFFERENT, self._failure(other, gap)
        if gap.largest <= self.tolerance:
            return SAME, "Held-out predictions agree within the tolerance."
        if isnan(gap.largest):
            verdict = SAME if gap.label_agreement == 1 else DIFFERENT
            return verdict, "The two give different kinds of score, so only their labels are compared."
        if other[1] == DEFAULT:
            return DIFFERENT, "Expected of a naive port; `--explain` shows where the gap comes from."
        if analogue := next((entry for entry in self.entries if entry.match == "analogue"), None):
            return DIFFERENT, f"Expected: this is only an analogue. {analogue.differences}"
        worst = gap.worst_folds(self.tolerance, MOST_FOLDS_REFITTED)
        if any(entry.match == "distribution" for entry in self.entries) and other in self.result.inputs:
            worst = [gap.by_fold.index[0]]
            spread = self._spread(other, worst[0])
            if spread and spread.alike:
                return IN_DISTRIBUTION, str(spread)
            finding = str(spread or "Runs with other seeds failed.")
        else:
            row["tight_difference"] = tight = self._tight_gap(other, worst)
            finding = "" if isnan(tight) else f"Refitted with tight stopping rules, they differ by {tight:.1g}."
            if tight <= self.tolerance:
                where = "the fold" if len(worst) == 1 else f"the {len(worst)} folds"
                return SAME, f"The tool's stopping rule explains the gap. {finding[:-1]} in {where} that differed most."
        if why := self._ask("undetermined", worst[0]):
            return UNDETERMINED, why
        if row["tuned_alike"] < 1:
            finding = f"{_tuning_words(row)} {finding}"
        why = self._ask("expected_gap", worst[0])
        return DIFFERENT, " ".join(filter(None, [f"Expected: {why}" if why else "Not expected.", finding]))

    def _failure(self, other: gaps.Keys, gap: gaps.Gap) -> str:
        for keys, side in ((self.keys, "The original"), (other, "This model")):
            messages = gaps.rows_of(self.result.messages, keys)
            if len(errors := messages[messages["level"] == "error"]):
                rest = "" if gap.by_fold.empty else f" The other folds differ by {gap.largest:.1g} at most."
                return f"{side} failed in {len(errors)} folds: {errors['text'].iloc[0].strip().splitlines()[0]}{rest}"
        return "The two were not tested on the same folds."

    def _tight_gap(self, other: gaps.Keys, places: list[tuple[int, int]]) -> float:
        """A model that is not the catalog's twin stays as it is, so a wrong mapping cannot pass."""
        if not any(entry.tighten for entry in self.entries) or other not in self.result.inputs:
            return nan
        original = _translated(self.candidate, lambda model: _tightened(model)[0], ORIGINAL)
        counterpart = self.result.inputs[other]
        if other[1] == TWIN:
            counterpart = _translated(self.candidate, lambda model: _tightened(model)[1], TWIN)
        rerun = self.rerun([original, counterpart], places)
        gap = gaps.gap_between(rerun, self.keys, other)
        return gap.largest if len(gap.by_fold) == len(places) else nan

    def _spread(self, other: gaps.Keys, place: tuple[int, int]) -> Spread | None:
        """Only the random steps get new seeds; what was tuned or drawn before them stays fixed."""
        fixed = pinned(flattened(self.stages(place)))

        def side(toolchain: str, seed: int) -> Any:
            if toolchain not in (ORIGINAL, TWIN):
                return reseed(clone(self.result.inputs[other].estimator), seed)
            return catalog.replace_originals(fixed, lambda model: _reseeded(model, toolchain, seed))

        toolchains = [ORIGINAL] * SEEDS_A_SIDE + [other[1]] * SEEDS_A_SIDE
        runs = [
            replace(self.candidate, model=str(seed), toolchain=toolchain, estimator=side(toolchain, seed))
            for seed, toolchain in enumerate(toolchains, 1)
        ]
        rerun = self.rerun(runs, [place])
        tables = [gaps.outputs(rerun, run.keys(self.keys[3])) for run in runs]
        if any(table.empty for table in tables):
            return None
        values = [table[tables[0].columns.intersection(tables[-1].columns)].to_numpy() for table in tables]
        return Spread.of(values[:SEEDS_A_SIDE], values[SEEDS_A_SIDE:])

    def _ask(self, question: str, place: tuple[int, int]) -> str | None:
        if not any(getattr(entry, question) for entry in self.entries):
            return None
        for stage in self.stages(place):
            hook = stage.is_original and getattr(catalog.entry_for(stage.fitted), question)
            if hook and (answer := hook(stage.fitted, stage.X, stage.y)):
                return answer
        return None

    def stages(self, place: tuple[int, int]) -> list[Stage]:
        """One fold's fit, taken apart. The last one asked for is kept."""
        if place not in self._stages:
            fold = self.folds[place]
            self._stages = {place: stages_of(self.candidate, self.data, fold, self.seed, self.execution.folder)}
        return self._stages[place]

    @cached_property
    def folds(self) -> dict[tuple[int, int], Fold]:
        return folds_of(self.result, self.candidate.arm, self.keys[3])

    def rerun(self, candidates: list[Candidate], places: list[tuple[int, int]]) -> Result:
        folds = Folds(tuple(self.folds[place] for place in places), "some folds of a run")
        line_up = [replace(candidate, folds=None, repeats=None) for candidate in candidates]
        return run_candidates(line_up, self.data, folds, execution=self.execution, random_state=self.seed, final=False)


def _translated(candidate: Candidate, counterpart: Any, toolchain: str) -> Candidate:
    estimator, upfront = catalog.replace_originals([candidate.estimator, candidate.upfront], counterpart)
    return replace(candidate, estimator=estimator, upfront=upfront, toolchain=toolchain)


def _tightened(original: Any) -> tuple[Any, Any]:
    tighten = catalog.entry_for(original).tighten
    return tighten(original) if tighten else (clone(original), catalog.twin(original))


def _reseeded(original: Any, toolchain: str, seed: int) -> Any:
    model = clone(original) if toolchain == ORIGINAL else catalog.twin(original)
    return reseed(model, seed) if catalog.entry_for(original).match == "distribution" else model


def _tuning_words(row: dict[str, Any]) -> str:
    words = f"They tuned to the same values in {row['tuned_alike']:.0%} of folds"
    rest = row["difference_where_tuned_alike"]
    return f"{words}." if isnan(rest) else f"{words}, and there differ by {rest:.1g} at most."
