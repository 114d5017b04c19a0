"""Why an original and its naive port differ: the catalog's translation steps, applied one by one."""

from dataclasses import dataclass, replace
from math import nan
from typing import Any

import pandas as pd

from bridge import catalog
from bridge.catalog import Step
from bridge.comparison import gaps
from bridge.comparison.draws import pinned
from bridge.comparison.line_up import predictor_of
from bridge.comparison.original import Original
from bridge.comparison.stages import Stage, flattened
from bridge.errors import InputError
from bridge.evaluation import Candidate, Execution, Folds, Preparation, make_folds, run_candidates
from bridge.evaluation.estimators import candidate_for, task_of_models
from bridge.evaluation.pipelines import is_estimator, named_steps
from bridge.results import Result
from bridge.results.combining import stack
from bridge.results.schema import KEYS, TWIN
from bridge.tables import Dataset, as_dataset

NAIVE = "scikit-learn's nearest estimator, as a naive port would set it"
USE_TWIN = "use bridge.twin"


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """`steps` has the held-out `difference` from the original after each step, and the share of the first `removed`.

    `code` is plain scikit-learn that reads `X`, `y` and `X_new` and sets `prediction`; None if there is none.
    """

    steps: pd.DataFrame
    code: str | None

    def __repr__(self) -> str:
        lines = ["difference  removed  step"]
        for step, difference, removed in self.steps[["step", "difference", "removed"]].itertuples(index=False):
            lines.append(f"{difference:10.2g}  {'' if pd.isna(removed) else f'{removed:z.0%}':>7}  {step}")
        ending = f"In plain scikit-learn:\n\n{self.code}" if self.code else "No plain scikit-learn lines reproduce it."
        return "\n".join([*lines, "", ending])


def explain(model: Any, X: Any, y: Any = None, *, groups: Any = None, random_state: int = 0) -> Explanation:
    """Go from the naive port of an original, or of a catalog name, to its twin, testing on a fifth of the rows."""
    given = not isinstance(X, Dataset) and is_estimator(model)
    data = as_dataset(X, y, groups=groups, task=task_of_models({"model": model}) if given else None)
    model = predictor_of(model, data.task)
    catalog.twin(model)  # refuses what has none
    candidate = candidate_for("model", model, data, Preparation())
    fold = Folds((make_folds(5, data, random_state=random_state)[0],), "one fold of five")
    execution = Execution(n_jobs=1)
    result = run_candidates([candidate], data, fold, execution=execution, random_state=random_state, final=False)
    if result.predictions.empty:
        raise InputError(f"The original could not be fitted: {result.messages['text'].iloc[-1]}")
    return _explained(Original.all_in(result)[0])


def explanation_tables(result: Result, execution: Execution) -> dict[str, pd.DataFrame]:
    """For every original of a run that has a twin, its steps and its plain scikit-learn lines, on one fold."""
    steps, recipes = [], []
    twinned = set(result.agreement.dropna(subset="max_difference")["model"])
    for original in Original.all_in(result, execution):
        if original.candidate.model in twinned:
            found, labels = _explained(original), dict(zip(KEYS, original.keys, strict=True))
            steps.append(found.steps.assign(**labels)[[*KEYS, *found.steps]])
            recipes.append(labels | {"code": found.code})
    return {"explanation": stack(steps), "recipes": pd.DataFrame(recipes)} if steps else {}


def _explained(original: Original) -> Explanation:
    fold = original.folds[tuple(gaps.rows_of(original.result.predictions, original.keys)[gaps.FOLD].iloc[0])]
    stages = original.stages(fold)
    position = max(i for i, stage in enumerate(stages) if stage.is_original)
    stage, entry = stages[position], catalog.entry_for(stages[position].fitted)
    translation = entry.steps(stage.fitted, stage.X, stage.y) if entry.steps else []
    steps = [Step(NAIVE, entry.default(stage.fitted)), *(translation or [Step(USE_TWIN, entry.twin(stage.fitted))])]

    def port(number: int, estimator: Any) -> Candidate:
        pipeline = pinned(flattened(stages))
        pipeline.steps[position : position + 1] = [*_mending(stage, estimator), *named_steps(estimator, "port")]
        return replace(original.candidate, model=str(number), toolchain=TWIN, estimator=pipeline)

    ports = [port(number, step.estimator) for number, step in enumerate(steps)]
    rerun = original.rerun([original.candidate, *ports], [fold])
    found = pd.Series([gaps.gap_between(rerun, original.keys, port.keys(original.outcome)).largest for port in ports])
    removed = -found.diff() / found[0] if found[0] > entry.tolerance else nan
    table = pd.DataFrame({"step": [step.text for step in steps], "difference": found, "removed": removed})
    return Explanation(table, entry.recipe(stage.fitted) if entry.recipe else None)


def _mending(stage: Stage, port: Any) -> list[tuple[str, Preparation]]:
    """The original may have been given categories or missing values that the port cannot take."""
    mend = Preparation(max_missing=1).for_model(port)
    categories = bool(stage.fitted.columns_.levels) and not mend.keep_categories
    return [("mend", mend)] if categories or (pd.isna(stage.X).any(axis=None) and not mend.keep_missing) else []
