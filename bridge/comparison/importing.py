"""Predictions that were made elsewhere, scored and judged like any others."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bridge.comparison import gaps
from bridge.comparison.original import Original, folds_of
from bridge.comparison.verdicts import agreement
from bridge.errors import InputError, listing
from bridge.evaluation.answers import Answers
from bridge.evaluation.metrics import fold_metrics
from bridge.evaluation.rows import Outcome
from bridge.evaluation.summary import summarise
from bridge.evaluation.tabulating import answer_columns
from bridge.results import Result
from bridge.results.combining import stack
from bridge.results.schema import ALL_BLOCKS, FOLD_KEYS, NESTED, PROBABILITY
from bridge.tables import Dataset
from bridge.tables.formats import open_tables
from bridge.tables.labels import label_key
from bridge.tables.options import Options

IMPORTED = "imported"


@dataclass(frozen=True, eq=False)
class Imported:
    """`table` has the user's columns, and `row`, each sample's position in the data."""

    table: pd.DataFrame
    samples: int

    def splits(self) -> list[tuple[np.ndarray, np.ndarray]]:
        first = self.table[self.table["model"] == self.table["model"].iloc[0]]
        tests = [np.sort(part["row"].to_numpy()) for _, part in first.groupby(gaps.FOLD)]
        return [(np.setdiff1d(np.arange(self.samples), test), test) for test in tests]


def read_predictions(source: Any, data: Dataset, model: str = IMPORTED) -> Imported:
    table = _file(Path(source)) if isinstance(source, str | PathLike) else pd.DataFrame(source)
    table = table.rename(columns=lambda name: name if str(name).startswith(PROBABILITY) else str(name).lower())
    table = table if "prediction" in table else table.rename(columns={"predicted": "prediction"})
    needed = ["sample", "fold", "prediction"]
    if lacking := [name for name in needed if name not in table or table[name].isna().any()]:
        raise InputError(f"Imported predictions need a {listing(needed)} in every row; they lack {listing(lacking)}.")
    rows = table["sample"].astype(str).map({str(sample): row for row, sample in enumerate(data.X.index)})
    if rows.isna().any():
        raise InputError(
            f"Imported predictions name samples that the data lack: {listing(table['sample'][rows.isna()].unique())}. "
            f"The data's are {listing(data.X.index, 3)}."
        )
    table = table.assign(row=rows.astype(int), model=table.get("model", model), repeat=table.get("repeat", 0))
    if (twice := table.duplicated(["model", "repeat", "row"])).any():
        raise InputError(
            f"A sample is predicted once in a repeat, but {listing(table['sample'][twice].unique(), 3)} occurs twice. "
            "Add a column `repeat` or `model`."
        )
    return Imported(table, len(data.X))


def import_predictions(result: Result, predictions: Any, model: str = IMPORTED) -> Result:
    """A copy of `result` that also holds a table, or file, of `sample`, `fold` and `prediction` on the same folds.

    A prediction is a number, a label, or the positive class's probability or decision value. The columns `repeat`,
    `model`, `score` and `probability_LABEL` are optional. The verdict is against the original named as the model is,
    or else against the nearest original.
    """
    outcome = next(iter(result.provenance["outcomes"]))
    data: Dataset = result.inputs[outcome]
    imported = predictions if isinstance(predictions, Imported) else read_predictions(predictions, data, model)
    result = replace(result, details=dict(result.details))
    for name, table in imported.table.groupby("model", sort=False):
        keys = (str(name), IMPORTED, NESTED, outcome, ALL_BLOCKS)
        if len(gaps.rows_of(result.predictions, keys)):
            raise InputError(f"The result already holds imported predictions named {name!r}. Give these another name.")
        _add_rows(result, keys, table, data)
        _add_verdict(result, keys)
    summarise(result)
    return result


def _add_rows(result: Result, keys: gaps.Keys, table: pd.DataFrame, data: Dataset) -> None:
    outcome, truth = Outcome(**result.provenance["outcomes"][keys[3]]), np.asarray(data.y)
    places = {(fold.repeat, frozenset(fold.test)): place for place, fold in folds_of(result, NESTED, keys[3]).items()}
    kind, predictions, scores = _kind(table["prediction"], outcome), [result.predictions], []
    for (repeat, fold), part in table.assign(repeat=pd.factorize(table["repeat"], sort=True)[0]).groupby(gaps.FOLD):
        if (place := places.get((repeat, frozenset(part["row"])))) is None:
            raise InputError(
                f"Imported predictions must use the result's folds, but fold {fold} holds other samples. "
                "Pass them to compare as `imported`, which then takes their folds."
            )
        labels, rows = dict(zip(FOLD_KEYS, (*keys, *place), strict=True)), part["row"].to_numpy()
        answers = _answers(part, kind, outcome)
        own = {"sample": data.X.index[rows], "truth": truth[rows], **answer_columns([answers], outcome)}
        predictions.append(pd.DataFrame(labels | own))
        metrics = fold_metrics(*answers.arguments(truth[rows], outcome))
        scores += [labels | {"metric": metric, "value": value} for metric, value in metrics.items()]
    result.predictions, result.scores = stack(predictions), stack([result.scores, pd.DataFrame(scores)])


def _kind(values: pd.Series, outcome: Outcome) -> str:
    known = {label_key(label) for label in outcome.classes or ()}
    if values.map(label_key).isin(known).all():
        return "label"
    numbers = pd.to_numeric(values, errors="coerce")
    if not np.isfinite(numbers).all() or len(known) > 2:
        wanted = f"one of {listing(outcome.classes)}" if outcome.classes else "a number"
        strange = values[~values.map(label_key).isin(known) & (~np.isfinite(numbers) | (len(known) > 2))]
        raise InputError(f"Each imported prediction must be {wanted}; got {listing(strange.unique(), 3)}.")
    return "probability" if known and numbers.between(0, 1).all() else "number"


def _answers(part: pd.DataFrame, kind: str, outcome: Outcome) -> Answers:
    values = part["prediction"].to_numpy(dtype=object if kind == "label" else float)
    if outcome.classes is None:
        return Answers(values, values)
    classes = np.array(outcome.classes, dtype=object)
    positive = classes == outcome.positive
    if kind != "label":
        predicted = np.where(values > (0.5 if kind == "probability" else 0), outcome.positive, classes[~positive][0])
        chances = np.where(positive, values[:, None], 1 - values[:, None]) if kind == "probability" else None
        return Answers(predicted, values, chances)
    by_key = {label_key(label): label for label in outcome.classes}
    predicted = np.array([by_key[label_key(value)] for value in values], dtype=object)
    chances = part.reindex(columns=[f"{PROBABILITY}{label}" for label in classes]).to_numpy(dtype=float)
    chances = None if np.isnan(chances).any() else chances
    score = (predicted[:, None] == classes).astype(float) if chances is None else chances
    if len(classes) == 2:
        score = part["score"].to_numpy(dtype=float) if "score" in part else score[:, positive][:, 0]
    return Answers(predicted, score, chances)


def _add_verdict(result: Result, keys: gaps.Keys) -> None:
    def distance(original: Original) -> tuple[bool, float, float]:
        gap = gaps.gap_between(result, original.keys, keys)
        return original.keys[0] != keys[0], np.nan_to_num(gap.largest, nan=np.inf), -gap.label_agreement

    if originals := [each for each in Original.all_in(result) if each.keys[2:] == keys[2:]]:
        nearest = min(originals, key=distance)
        row = agreement(nearest, keys)
        row["reason"] = f"Against the original {nearest.keys[0]}. {row['reason']}"
        result.agreement = stack([result.agreement, pd.DataFrame([row])])


def _file(path: Path) -> pd.DataFrame:
    cells = open_tables(path, Options.of({}), [])[0].cells
    words = cells.is_word.any(axis=0) | cells.names.str.lower().isin(["sample", "model"])
    columns = {name: cells.text(j) if words[j] else cells.numbers[:, j] for j, name in enumerate(cells.names)}
    return pd.DataFrame(columns).replace("", None).dropna(how="all")
