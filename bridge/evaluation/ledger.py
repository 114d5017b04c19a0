"""Which work a run needs, and which it has."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import Any

from bridge.evaluation.cache import Cache
from bridge.evaluation.fingerprint import chain, fingerprint
from bridge.evaluation.pipelines import AsArray, innermost_steps
from bridge.evaluation.preparation import Preparation
from bridge.evaluation.tasks import FINAL, FOLD, NULL, UPFRONT, Entrant, Plan, Record, Task
from bridge.results.schema import PUBLISHED

Slot = tuple[int, str, int]  # entrant, kind and number


class Ledger:
    """Hands out the tasks whose records are not stored yet, and stores records as they come."""

    def __init__(self, plan: Plan, permutations: int, final: bool) -> None:
        self.plan, self.permutations, self.final = plan, permutations, final
        self.records: dict[Slot, Record] = {}
        self._cache = Cache(plan.folder)
        self._families = [_family(entrant) for entrant in plan.entrants]

    def first_tasks(self) -> list[Task]:
        slots = [slot for i in range(len(self.plan.entrants)) for slot in self._wanted(i)]
        return self._tasks(sorted(slots, key=lambda slot: [UPFRONT, FOLD, FINAL, NULL].index(slot[1])))

    def collect(self, task: Task, records: list[Record]) -> list[Task]:
        for i, record in zip(task.members, records, strict=True):
            slot = i, task.kind, task.number
            self.records[slot] = record
            if not record.failed:  # its cause may be gone by the next run
                self._cache.store(self._key(slot), record)
        return self._tasks([slot for i in task.members for slot in self._wanted(i)]) if task.kind == UPFRONT else []

    def _wanted(self, i: int) -> Iterator[Slot]:
        entrant = self.plan.entrants[i]
        slots = [(i, FOLD, number) for number in range(len(entrant.folds))] + [(i, FINAL, 0)] * self.final
        if entrant.candidate.arm != PUBLISHED:
            slots += [(i, NULL, number) for number in range(self.permutations)]
        if entrant.candidate.upfront is not None:
            if not self._has((i, UPFRONT, 0)):
                slots = [(i, UPFRONT, 0)]
            elif (first := self.records[i, UPFRONT, 0]).failed:
                self.records |= dict.fromkeys(slots, Record(messages=first.messages[-1:]))
        return (slot for slot in slots if not self._has(slot))

    def _has(self, slot: Slot) -> bool:
        if slot not in self.records and self.plan.folder and (record := self._cache.get(self._key(slot))):
            self.records[slot] = record
        return slot in self.records

    def _key(self, slot: Slot) -> str:
        return chain(self.plan.entrants[slot[0]].key, f"{slot[1]} {slot[2]}")

    def _tasks(self, slots: list[Slot]) -> list[Task]:
        members: dict[tuple[Any, ...], list[int]] = defaultdict(list)
        for i, kind, number in slots:
            candidate = self.plan.entrants[i].candidate
            family = fingerprint(_first_step(candidate.upfront)) if kind == UPFRONT else self._families[i]
            members[kind, number, family, _place(self.plan.entrants[i], kind, number)].append(i)
        tasks = []
        for (kind, number, family, place), group in members.items():
            first = self.records.get((group[0], UPFRONT, 0))
            folds = len(self.plan.entrants[group[0]].folds) if kind == NULL else 1
            tasks.append(Task(kind, number, tuple(group), family, place, first.model if first else None, folds))
        return tasks


def _place(entrant: Entrant, kind: str, number: int) -> Hashable:
    return kind, number, entrant.candidate.arm if kind in (FOLD, NULL) else None


def _family(entrant: Entrant) -> str:
    """Entrants of one family may have more than their preparation in common, so one process fits them all."""
    candidate = entrant.candidate
    columns = None if candidate.columns is None else list(candidate.columns)
    return fingerprint(_first_step(candidate.estimator), columns, candidate.upfront)


def _first_step(estimator: Any) -> Any:
    return next((step for step in innermost_steps(estimator) if not isinstance(step, Preparation | AsArray)), None)
