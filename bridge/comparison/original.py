"""One original's rows in a Result, and further fits of it."""

from dataclasses import dataclass, replace
from functools import cached_property

from bridge import catalog
from bridge.comparison import gaps
from bridge.comparison.stages import Stage, stages_of
from bridge.evaluation import Candidate, Execution, Fold, Folds, run_candidates
from bridge.results import Result
from bridge.results.schema import ORIGINAL
from bridge.tables import Dataset


def folds_of(result: Result, arm: str, outcome: str) -> dict[tuple[int, int], Fold]:
    table = result.folds[(result.folds["arm"] == arm) & (result.folds["outcome"] == outcome)]
    rows = table["row"].to_numpy()
    sides = {key: rows[where] for key, where in table.groupby([*gaps.FOLD, "role"], observed=True).indices.items()}
    places = sorted({(int(repeat), int(fold)) for repeat, fold, _ in sides})
    return {place: Fold(*place, sides[*place, "train"], sides[*place, "test"]) for place in places}


@dataclass(eq=False)
class Original:
    result: Result
    keys: gaps.Keys
    execution: Execution

    @classmethod
    def all_in(cls, result: Result, execution: Execution | None = None) -> list["Original"]:
        quiet = replace(execution or Execution(n_jobs=1), progress=False)
        return [cls(result, keys, quiet) for keys in result.inputs if isinstance(keys, tuple) and keys[1] == ORIGINAL]

    @property
    def outcome(self) -> str:
        return self.keys[3]

    @cached_property
    def candidate(self) -> Candidate:
        return self.result.inputs[self.keys]

    @cached_property
    def data(self) -> Dataset:
        return self.result.inputs[self.outcome]

    @cached_property
    def entries(self) -> list[catalog.Entry]:
        originals = catalog.originals_in([self.candidate.upfront, self.candidate.estimator])
        return [catalog.entry_for(original) for original in originals]

    @cached_property
    def folds(self) -> dict[tuple[int, int], Fold]:
        return folds_of(self.result, self.candidate.arm, self.outcome)

    def stages(self, fold: Fold) -> list[Stage]:
        return stages_of(self.candidate, self.data, fold, self.result.provenance["seed"], self.execution.folder)

    def rerun(self, candidates: list[Candidate], folds: list[Fold]) -> Result:
        line_up = [replace(candidate, folds=None, repeats=None) for candidate in candidates]
        some, seed = Folds(tuple(folds), "some folds of a run"), self.result.provenance["seed"]
        return run_candidates(line_up, self.data, some, execution=self.execution, random_state=seed, final=False)
