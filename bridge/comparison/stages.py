"""One fold's fit taken apart: each step that predicts, with the data that reached it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from imblearn.pipeline import Pipeline
from sklearn.base import clone

from bridge.evaluation import Candidate, Fold
from bridge.evaluation.answers import forward
from bridge.evaluation.cache import Cache, caching
from bridge.evaluation.fitting import Step, fit_pipeline, noting
from bridge.evaluation.pipelines import chosen_steps, is_sampler
from bridge.evaluation.rows import Rows, take
from bridge.results.folder import Location, work_folder
from bridge.tables import Dataset


@dataclass(frozen=True, eq=False)
class Stage:
    fitted: Any
    X: Any
    y: Any
    groups: Any
    X_test: Any

    @property
    def is_original(self) -> bool:
        return hasattr(self.fitted, "tool")


def stages_of(
    candidate: Candidate, data: Dataset, fold: Fold, seed: int, folder: Location | None = None
) -> list[Stage]:
    """Fit a seeded candidate again on one fold. Slow fits that a run stored in `folder` are found there."""
    rows = Rows.of(data.X, data.y, data.groups).with_columns(candidate.columns)
    stored: Path | None = None if folder is None else work_folder(folder)
    with caching(Cache(stored, seed)), noting():
        if candidate.upfront is not None:
            rows = fit_pipeline(candidate.upfront, Step.all_of(candidate.upfront, feeds=True), rows)[1]
        training = rows.take(fold.train)
        model = fit_pipeline(candidate.estimator, Step.all_of(candidate.estimator), training)[0]
        *transformers, last = (step for _, step in chosen_steps(model))
        X, y, groups, X_test = training.X, training.y, training.groups, take(rows.X, fold.test)
        stages = []
        for step in transformers:
            stages.append(Stage(step, X, y, groups, X_test))
            if is_sampler(step):
                (X, y), groups = clone(step).fit_resample(X, y), None
            else:
                X, X_test = forward(step, X), forward(step, X_test)
    return [*stages, Stage(last, X, y, groups, X_test)]


def flattened(stages: list[Stage]) -> Pipeline:
    """The fitted steps in a row, with every tuner replaced by its choice."""
    return Pipeline([(f"step{position}", stage.fitted) for position, stage in enumerate(stages)])
