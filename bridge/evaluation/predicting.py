"""Applying a run's final models to new samples."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import nan
from typing import Any

import numpy as np
import pandas as pd

from bridge.errors import BridgeError, InputError, listing, unknown
from bridge.evaluation.answers import Answers, answer
from bridge.evaluation.intervals import POOLED_INFLATION, pooled_interval, subjects_behind
from bridge.evaluation.metrics import fold_metrics
from bridge.evaluation.new_samples import new_cohort
from bridge.evaluation.rows import Outcome
from bridge.evaluation.tabulating import answer_columns
from bridge.results import Result, load
from bridge.results.combining import stack
from bridge.results.folder import Location
from bridge.results.schema import KEYS, NESTED
from bridge.tables import Dataset

Keys = tuple[str, ...]
COLUMNS_THAT_IDENTIFY = 500  # with the sample's name; hashing costs a call for each


@dataclass(frozen=True, eq=False, repr=False)
class Predictions:
    """A row for each model and sample; `scores` is empty unless the outcome was there. `notes` are for the user."""

    predictions: pd.DataFrame
    scores: pd.DataFrame
    notes: list[str]

    def __repr__(self) -> str:
        table = repr(self.predictions) if self.scores.empty else self.scores.to_string(index=False, float_format="%.3f")
        return "\n".join([table, *self.notes])


def predict(
    run: Result | Location,
    *data: Any,
    model: str | None = None,
    toolchain: str | None = None,
    arm: str | None = None,
    outcome: str | None = None,
    blocks: str | None = None,
    **layout: Any,
) -> Predictions:
    """Apply the final models of a run, or of its folder, to files or to one table. Columns are matched by name.

    `model`, `toolchain`, `arm`, `outcome` and `blocks` pick among the models; by default all nested ones are used.
    `layout` is as for `read`, and `target` names the outcome's column if the new data call it something else.
    The models are pickles, so use only runs that you trust.
    """
    result = run if isinstance(run, Result) else load(run)
    chosen = _chosen(result, dict(zip(KEYS, (model, toolchain, arm, outcome, blocks), strict=True)))
    tables, scores, notes = [], [], []
    for name in dict.fromkeys(keys[KEYS.index("outcome")] for keys in chosen):
        trained, kind = result.inputs[name], Outcome(**result.provenance["outcomes"][name])
        everything = trained.X.columns.tolist()
        columns = {k: result.inputs[k].columns or everything for k in chosen if k[KEYS.index("outcome")] == name}
        features = list(dict.fromkeys(column for own in columns.values() for column in own))
        cohort = new_cohort(data, trained, features, dict(layout))
        notes += [*cohort.notes, *_overlap(cohort.X, trained.X[features])]
        for keys, own in columns.items():
            answers = _answers(result.models[keys], keys[0], cohort.X[own], kind)
            table = dict(zip(KEYS, keys, strict=True)) | {"sample": cohort.X.index.to_flat_index()}
            if cohort.y is not None:
                table["truth"] = cohort.y.to_numpy(dtype=object if kind.classes else float)
                scores += [(*keys, *row) for row in _scores(answers, cohort.y, kind, trained)]
            tables.append(pd.DataFrame(table | answer_columns([answers], kind)))
    scored = pd.DataFrame(scores, columns=[*KEYS, "metric", "estimate", "low", "high", "samples"])
    return Predictions(stack(tables), scored, list(dict.fromkeys(notes)))


def _chosen(result: Result, wanted: dict[str, str | None]) -> list[Keys]:
    if not result.models:
        raise InputError("The run holds no final model. Its messages say why, if the fits failed.")
    chosen = list(result.models)
    for position, (name, value) in enumerate(wanted.items()):
        present = list(dict.fromkeys(keys[position] for keys in chosen))
        value = NESTED if name == "arm" and value is None and NESTED in present else value
        if value is not None and value not in present:
            raise unknown(f"final model's {name}" if position else "final model", value, present)
        chosen = [keys for keys in chosen if value in (None, keys[position])]
    return chosen


def _answers(model: Any, name: str, X: pd.DataFrame, kind: Outcome) -> Answers:
    try:
        return answer(model, X, kind)
    except ValueError as error:
        if "NaN" in str(error) and len(gaps := X.columns[X.isna().any()]):
            raise InputError(
                f"{name!r} was trained without imputation, but the new data have missing or unseen values in "
                f"{listing(gaps)}. Fill them in, or evaluate again with preparation=Preparation()."
            ) from error
        raise BridgeError(f"{name!r} cannot predict these samples: {error}") from error


def _scores(answers: Answers, y: pd.Series, kind: Outcome, trained: Dataset) -> Iterator[tuple[Any, ...]]:
    """Intervals take the samples to be independent, so a run with groups gets none."""
    known = y.notna().to_numpy()
    scored = Answers(*(None if values is None else values[known] for values in vars(answers).values()))
    for metric, value in fold_metrics(*scored.arguments(np.asarray(y[known]), kind)).items():
        if np.isnan(value):
            continue
        subjects = known.sum()
        if kind.classes:
            sizes = np.array([(y == c).sum() for c in kind.classes])
            subjects = subjects_behind(metric, sizes, kind.classes.index(kind.positive) if len(sizes) == 2 else 0)
        limits = pooled_interval(metric, value, subjects * POOLED_INFLATION)[:2]
        yield metric, value, *(limits if trained.groups is None else (nan, nan)), int(known.sum())


def _overlap(X: pd.DataFrame, trained: pd.DataFrame) -> list[str]:
    new, old = (pd.util.hash_pandas_object(table.iloc[:, :COLUMNS_THAT_IDENTIFY]) for table in (X, trained))
    if count := new.isin(old).sum():
        return [f"{count:,} of these samples were in the training data, so their predictions are optimistic."]
    return []
