"""The units of work, and how one is carried out in whichever process gets it."""

import random
import sys
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from joblib import parallel_config
from sklearn import config_context
from sklearn.pipeline import Pipeline
from threadpoolctl import ThreadpoolController

from bridge.errors import BridgeError, InputError, SetupError, WorkerDied
from bridge.evaluation.answers import Answers, answer
from bridge.evaluation.cache import SMALL, Cache, caching, packed
from bridge.evaluation.candidates import Candidate
from bridge.evaluation.findings import Findings, Names, examine
from bridge.evaluation.fingerprint import chain
from bridge.evaluation.fitting import Step, fit_pipeline, noting, reseed
from bridge.evaluation.folds import Fold
from bridge.evaluation.metrics import fold_metrics
from bridge.evaluation.permuting import permuted
from bridge.evaluation.pipelines import chosen_steps
from bridge.evaluation.rows import Outcome, Rows, copied
from bridge.results.folder import CannotWrite

UPFRONT, FOLD, FINAL, NULL = "upfront", "fold", "final", "null"
EMPTY_SELECTION = "No feature was chosen (an empty selection), so the model predicts the training base rate."
FIRST_ROW = np.arange(1)  # enough to follow the columns' names through a fitted pipeline

# Warnings, global generators and thread limits belong to the whole process, so its tasks take turns.
_turn = threading.RLock()


@dataclass(frozen=True, eq=False)
class Entrant:
    """A candidate made ready: seeded, with its folds, and with the key of everything that its results rest on."""

    candidate: Candidate
    folds: list[Fold]
    key: str


@dataclass(frozen=True, eq=False)
class Plan:
    """What every task of a run needs. A worker gets it once."""

    entrants: list[Entrant]
    rows: Rows
    outcome: Outcome
    seed: int
    folder: Path | None
    sklearn_config: dict[str, Any]


@dataclass
class Record:
    """What came of one entrant in one task. `model` is an Upfront, or the pickle of a final model."""

    answers: Answers | None = None
    scores: list[dict[str, float]] = field(default_factory=list)
    findings: Findings | None = None
    messages: list[tuple[str, str]] = field(default_factory=list)
    model: Any = None

    @classmethod
    def failure(cls, error: BaseException) -> "Record":
        return cls(messages=[("error", str(error) if isinstance(error, BridgeError) else _described(error))])

    @property
    def failed(self) -> bool:
        return any(level == "error" for level, _ in self.messages)


@dataclass(frozen=True, eq=False)
class Upfront:
    transformer: Any
    output: Rows
    names: Names


@dataclass(frozen=True, eq=False)
class Task:
    """Entrants that begin with the same step, on the same data. `number` counts folds, or permutations."""

    kind: str
    number: int
    members: tuple[int, ...]
    family: str
    place: Hashable  # tasks of one place have the same training rows, so they can share steps
    upfront: Upfront | None = None
    folds: int = 1


class Bench:
    """Carries out a plan's tasks, and keeps its cache for as long as they are of one place."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self._cache = plan, Cache(plan.folder, plan.seed)
        self._place: Hashable = None
        self._steps: dict[Entrant, list[Step]] = {}

    def run(self, task: Task, threads: int) -> tuple[list[Record], float]:
        work = {UPFRONT: self._upfront, FOLD: self._fold, FINAL: self._final, NULL: self._null}[task.kind]
        with _isolated(self.plan.sklearn_config):
            began = time.monotonic()
            if task.place != self._place:
                self._cache.forget()
            self._place, self._cache.threads = task.place, threads
            with caching(self._cache):
                return work(task, [self.plan.entrants[i] for i in task.members]), time.monotonic() - began

    def _upfront(self, task: Task, entrants: list[Entrant]) -> list[Record]:
        return [_attempt(partial(self._fit_upfront, entrant.candidate)) for entrant in entrants]

    def _fold(self, task: Task, entrants: list[Entrant]) -> list[Record]:
        return self._test_all(task, entrants, self._rows(task, entrants[0]), entrants[0].folds[task.number])

    def _final(self, task: Task, entrants: list[Entrant]) -> list[Record]:
        rows = self._rows(task, entrants[0])
        return [_attempt(partial(self._fit_final, entrant, rows, task.upfront)) for entrant in entrants]

    def _null(self, task: Task, entrants: list[Entrant]) -> list[Record]:
        longest = max((entrant.folds for entrant in entrants), key=len)
        rows, folds = permuted(self._rows(task, entrants[0]), longest, self.plan.seed, task.number)
        records = {entrant: Record() for entrant in entrants}
        for position, fold in enumerate(folds):
            self._cache.forget()
            present = [entrant for entrant in entrants if position < len(entrant.folds)]
            for entrant, tested in zip(present, self._test_all(task, present, rows, fold), strict=True):
                records[entrant].scores += tested.scores or [{}]
                records[entrant].messages += [message for message in tested.messages if message[0] == "error"]
        return list(records.values())

    def _test_all(self, task: Task, entrants: list[Entrant], rows: Rows, fold: Fold) -> list[Record]:
        train, test = (self._taken(rows, part) for part in (fold.train, fold.test))
        return [_attempt(partial(self._test, entrant, train, test, task)) for entrant in entrants]

    def _rows(self, task: Task, entrant: Entrant) -> Rows:
        return task.upfront.output if task.upfront else self.plan.rows.with_columns(entrant.candidate.columns)

    def _taken(self, rows: Rows, positions: np.ndarray) -> Rows:
        """The tasks of one place take the same rows."""
        key = chain(chain(rows.key, positions), "rows")
        if (taken := self._cache.recall(key)) is None:
            taken = rows.take(positions)
            self._cache.remember(key, taken, SMALL + 8 * int(np.size(taken.X)))
        return taken

    def _fit_upfront(self, candidate: Candidate) -> Record:
        rows = self.plan.rows.with_columns(candidate.columns)
        transformer, output = fit_pipeline(candidate.upfront, Step.all_of(candidate.upfront, feeds=True), rows)
        if len(output.y) != len(rows.y):
            raise InputError("An upfront step must keep every row, so it cannot be a sampler.")
        findings, _, names = examine(transformer, self._taken(rows, FIRST_ROW).X, predicts=False)
        return Record(findings=findings, model=Upfront(transformer, output, names))

    def _fit(self, entrant: Entrant, rows: Rows) -> Any:
        if entrant not in self._steps:
            self._steps[entrant] = Step.all_of(entrant.candidate.estimator)
        return fit_pipeline(entrant.candidate.estimator, self._steps[entrant], rows)[0]

    def _test(self, entrant: Entrant, train: Rows, test: Rows, task: Task) -> Record:
        model = self._fit(entrant, train)
        reseed()
        X, findings = test.X, None
        if task.kind == FOLD:
            findings, X, _ = examine(model, X, task.upfront.names if task.upfront else None)
            model = chosen_steps(model)[-1][1]
        answers = answer(model, copied(X), self.plan.outcome)
        return Record(answers, [fold_metrics(*answers.arguments(test.truth, self.plan.outcome))], findings)

    def _fit_final(self, entrant: Entrant, rows: Rows, upfront: Upfront | None) -> Record:
        model = self._fit(entrant, rows)
        findings = examine(model, self._taken(rows, FIRST_ROW).X, upfront.names if upfront else None, weigh=True)[0]
        if upfront:
            model = Pipeline([("upfront", upfront.transformer), ("model", model)])
        if (content := packed(model)) is None:
            raise BridgeError("The final model cannot be saved, as it cannot be pickled.")
        return Record(findings=findings, model=content)


def _attempt(work: Callable[[], Record]) -> Record:
    """Warnings and failures go on the record. A tool that died gets a second chance."""
    for _ in range(2):
        with noting() as notes:
            try:
                record = work()
            except (CannotWrite, SetupError):
                raise
            except Exception as error:
                record = Record.failure(error)
                if isinstance(error, WorkerDied):
                    continue
        break
    texts = dict.fromkeys(text for kind, text in notes if not issubclass(kind, ResourceWarning | DeprecationWarning))
    record.messages[:0] = [("warning", text) for text in texts]
    if record.findings and record.findings.selection == {}:
        record.messages.append(("warning", EMPTY_SELECTION))
    return record


def _described(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".strip()


@contextmanager
def _isolated(sklearn_config: dict[str, Any]) -> Iterator[None]:
    """The same conditions in every process: one thread, and the caller's scikit-learn settings."""
    with _turn, _thread_pools(len(sys.modules)).limit(limits=1), config_context(**sklearn_config):
        states = np.random.get_state(), random.getstate()
        try:
            with parallel_config(backend="sequential"):
                yield
        finally:
            np.random.set_state(states[0])
            random.setstate(states[1])


@lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> ThreadpoolController:
    """Finding the pools is slow, and only an import can add one."""
    return ThreadpoolController()
