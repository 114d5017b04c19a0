"""From the records of a run to the tables of a Result."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from bridge.evaluation.answers import Answers
from bridge.evaluation.findings import Findings
from bridge.evaluation.ledger import Ledger
from bridge.evaluation.rows import Outcome
from bridge.evaluation.tasks import FINAL, FOLD, NULL, UPFRONT, Plan
from bridge.results import Result
from bridge.results.combining import stack
from bridge.results.pickles import Pickles
from bridge.results.schema import DECISION, FOLD_KEYS, KEYS, PROBABILITY, TABLES

ALL_ROWS = -1, -1  # the repeat and fold of a fit on all rows
_DETAILS = {
    "step_counts": [*FOLD_KEYS, "step", "features"],
    "candidates": [*KEYS, "features"],
    "final_selections": [*KEYS, "feature", "rank", "weight"],
    "final_tuning": [*KEYS, "parameter", "value"],
    "final_importances": [*KEYS, "feature", "rank", "weight"],
}


def tabulate(ledger: Ledger) -> Result:
    plan, lines = ledger.plan, defaultdict[str, list[tuple[Any, ...]]](list)
    own_tables, answered, models = defaultdict[str, list[pd.DataFrame]](list), [], {}

    def add_findings(keys: tuple[Any, ...], findings: Findings) -> None:
        lines["selections"] += _ranked(keys, findings.selection)
        lines["tuning"] += [(*keys, *pair) for pair in findings.tuning]
        lines["step_counts"] += [(*keys, *pair) for pair in findings.counts]
        for name, table in findings.details:
            own_tables[name].append(_keyed(table, keys))

    for i, entrant in enumerate(plan.entrants):
        candidate = entrant.candidate
        keys = candidate.keys(plan.rows.y.name)
        lines["candidates"].append(
            (*keys, len(plan.rows.X.columns if candidate.columns is None else candidate.columns))
        )
        if (record := ledger.records.get((i, UPFRONT, 0))) and record.findings:
            add_findings((*keys, *ALL_ROWS), record.findings)
            lines["messages"] += [(*keys, *ALL_ROWS, *message) for message in record.messages]
        for number, fold in enumerate(entrant.folds):
            record, fold_keys = ledger.records[i, FOLD, number], (*keys, fold.repeat, fold.fold)
            lines["messages"] += [(*fold_keys, *message) for message in record.messages]
            if record.answers and record.findings:
                answered.append((fold_keys, fold.test, record.answers))
                lines["scores"] += [(*fold_keys, *pair) for pair in record.scores[0].items()]
                add_findings(fold_keys, record.findings)
        if record := ledger.records.get((i, FINAL, 0)):
            lines["messages"] += [(*keys, *ALL_ROWS, *message) for message in record.messages]
            if record.findings:
                models[keys] = record.model
                lines["final_selections"] += _ranked(keys, record.findings.selection)
                lines["final_importances"] += _ranked(keys, record.findings.importances)
                lines["final_tuning"] += [(*keys, *pair) for pair in record.findings.tuning]
    tables: dict[str, Any] = {
        name: _table(lines[name], TABLES[name]) for name in ("scores", "selections", "tuning", "messages")
    }
    details = {name: _table(lines[name], columns) for name, columns in _DETAILS.items()}
    details |= {name: stack(parts) for name, parts in own_tables.items()}
    predictions = _predictions(answered, plan)
    return Result(predictions, folds=_folds(plan), details=details, models=Pickles(models), **tables)


def null_scores(ledger: Ledger) -> pd.DataFrame:
    lines = [
        (*entrant.candidate.keys(ledger.plan.rows.y.name), fold.repeat, fold.fold, *pair, number)
        for i, entrant in enumerate(ledger.plan.entrants)
        for number in range(ledger.permutations)
        if (record := ledger.records.get((i, NULL, number)))
        for fold, scores in zip(entrant.folds, record.scores, strict=False)  # none, if the worker died
        for pair in scores.items()
    ]
    return _table(lines, [*TABLES["scores"], "permutation"])


def answer_columns(answers: list[Answers], outcome: Outcome) -> dict[str, Any]:
    """`predicted`, `score` and the probabilities, of one set of rows after another."""
    predicted = np.concatenate([part.predicted for part in answers])
    if outcome.classes is None:
        return {"predicted": predicted, "score": predicted}
    classes = pd.Index(outcome.classes)
    blanks = [np.full((len(part.predicted), len(classes)), np.nan) for part in answers]
    pairs = list(zip(answers, blanks, strict=True))
    chances = np.vstack([blank if part.probabilities is None else part.probabilities for part, blank in pairs])
    if len(classes) > 2 and outcome.positive is not None:
        scores = [part.score[:, outcome.classes.index(outcome.positive)] for part in answers]
    else:
        scores = [part.score if part.score.ndim == 1 else blank[:, 0] for part, blank in pairs]
    margins = np.vstack([part.score if _has_margins(part) else blank for part, blank in pairs])
    decisions = {} if np.isnan(margins).all() else dict(zip(outcome.classes, margins.T, strict=True))
    codes = {label: code for code, label in enumerate(outcome.classes)}
    return {
        "predicted": classes.take([codes[label] for label in predicted.tolist()]),
        "score": np.concatenate(scores),
        **{f"{PROBABILITY}{label}": chances[:, j] for j, label in enumerate(outcome.classes)},
        **{f"{DECISION}{label}": values for label, values in decisions.items()},
    }


def _has_margins(answers: Answers) -> bool:
    return answers.score.ndim == 2 and not np.array_equal(answers.score, answers.probabilities)


def _predictions(answered: list[tuple[tuple[Any, ...], np.ndarray, Answers]], plan: Plan) -> pd.DataFrame:
    if not answered:
        return _table([], TABLES["predictions"])
    keys, tests, answers = map(list, zip(*answered, strict=True))
    table = _table(keys, FOLD_KEYS).take(np.repeat(np.arange(len(keys)), [len(test) for test in tests]))
    rows = np.concatenate(tests)
    own = {"sample": plan.rows.y.index.to_flat_index()[rows], "truth": plan.rows.truth[rows]}
    return pd.concat([table.reset_index(drop=True), pd.DataFrame(own | answer_columns(answers, plan.outcome))], axis=1)


def _folds(plan: Plan) -> pd.DataFrame:
    by_arm = {e.candidate.arm: e.folds for e in sorted(plan.entrants, key=lambda entrant: len(entrant.folds))}
    sides = [
        ((arm, plan.rows.y.name, fold.repeat, fold.fold, role), getattr(fold, role))
        for arm in sorted(by_arm)
        for fold in by_arm[arm]
        for role in ("train", "test")
    ]
    sizes, rows = [len(side) for _, side in sides], np.concatenate([side for _, side in sides])
    table = _table([keys for keys, _ in sides], TABLES["folds"][:5]).take(np.repeat(np.arange(len(sides)), sizes))
    positions = np.concatenate([np.arange(size) for size in sizes])
    samples = plan.rows.y.index.to_flat_index()[rows]
    return table.reset_index(drop=True).assign(position=positions, row=rows, sample=samples)


def _ranked(keys: tuple[Any, ...], weights: dict[str, float] | None) -> list[tuple[Any, ...]]:
    return [(*keys, feature, rank, weight) for rank, (feature, weight) in enumerate((weights or {}).items(), 1)]


def _keyed(table: pd.DataFrame, keys: tuple[Any, ...]) -> pd.DataFrame:
    """A step's table behind the fold's keys. An index of labels becomes a column."""
    table = table.reset_index(drop=table.index.names == [None] and table.index.dtype.kind == "i")
    front = pd.DataFrame(dict(zip(FOLD_KEYS, keys, strict=True)), index=table.index)
    return pd.concat([front, table.rename(columns=lambda name: f"{name}_" if name in FOLD_KEYS else str(name))], axis=1)


def _table(lines: list[Any], columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame(lines, columns=columns)
