"""Which task goes to which worker next."""

import threading
import time
from collections import defaultdict, deque
from collections.abc import Hashable, Iterable
from functools import partial
from statistics import fmean, median_low
from typing import Any

from bridge.evaluation.tasks import UPFRONT, Task

SECONDS_WORTH_MOVING = 0.5
TIMINGS_KEPT = 9
SECONDS_TO_START_TOOLS = 60.0  # at the most, as a first fit may install and compile them

Sort = tuple[Hashable, int]  # the work and its number of folds; tasks of one sort take about equally long


class Queue:
    """A worker stays with one place, to share its steps, unless a long task would otherwise be left for last."""

    def __init__(self, tasks: Iterable[Task]) -> None:
        self.changed = threading.Condition()
        self.done = self.total = 0
        self.error: BaseException | None = None
        self._by_place: dict[Hashable, dict[Task, None]] = {}
        self._by_sort: dict[Sort, dict[Task, None]] = {}
        self._running: dict[Task, float] = {}  # since when
        self._unstarted: dict[Hashable, None] = {}
        self._timings: dict[Hashable, deque[float]] = defaultdict(partial(deque, maxlen=TIMINGS_KEPT))
        self._per_fold: dict[Hashable, float] = {}
        self._add(tasks)

    @property
    def over(self) -> bool:
        return self.error is not None or self.done == self.total

    def take(self, place: Hashable, workers: int) -> tuple[Task, int] | None:
        """The next task for a worker that was last at `place`, and the threads it may use; None at the end."""
        with self.changed:
            self.changed.wait_for(lambda: self.over or self._by_place)
            if self.over:
                return None
            task = self._choose(place, workers)
            self._unstarted.pop(task.place, None)
            _remove(task, self._by_place, task.place)
            _remove(task, self._by_sort, _sort(task))
            self._running[task] = time.monotonic()
            return task, max(1, workers // (self.total - self.done))

    def finish(self, task: Task, seconds: float, following: Iterable[Task]) -> None:
        with self.changed:
            work, folds = _sort(task)
            self._timings[work].append(seconds / folds)
            self._per_fold[work] = median_low(self._timings[work])  # the first fit also starts its tools
            self.done += 1
            del self._running[task]
            self._add(following)
            if self.over or task.kind == UPFRONT:
                self.changed.notify_all()

    def stop(self, error: BaseException) -> None:
        with self.changed:
            self.error = self.error or error
            self.changed.notify_all()

    def forecast(self, workers: int) -> tuple[float, bool]:
        """The seconds left, and True. Until every sort is timed: the fewest seconds that can be left, and False."""
        with self.changed:
            now = time.monotonic()
            spent = [(_sort(task), now - began) for task, began in self._running.items()]
            waiting = {sort: 0 for sort, _ in spent} | {sort: len(tasks) for sort, tasks in self._by_sort.items()}
            # A first fit also starts its tools, so a sort with many tasks to come needs several timings.
            doubtful = {
                sort
                for sort, count in waiting.items()
                if len(self._timings[sort[0]]) <= min(count // 12, TIMINGS_KEPT // 2)
            }
            each = {sort: self._expected(sort) for sort in waiting}
            for sort in doubtful:
                seen = each[sort] or max((seconds for own, seconds in spent if own == sort), default=0)
                each[sort] = max(seen - SECONDS_TO_START_TOOLS, 0)
            unfinished = [max(each[sort] - seconds, 0) for sort, seconds in spent]
            work = sum(unfinished) + sum(count * each[sort] for sort, count in waiting.items())
            return max([work / workers, *unfinished]), not doubtful

    def longest_running(self) -> float:
        with self.changed:
            return time.monotonic() - min(self._running.values(), default=time.monotonic())

    def seconds_left(self) -> float | None:
        """One worker's time for the waiting tasks, guessing the average for an untimed sort. None before any timing."""
        with self.changed:
            if not self._per_fold:
                return None
            average = fmean(self._per_fold.values())
            waiting = sum(
                len(tasks) * (self._expected(sort) or average * sort[1]) for sort, tasks in self._by_sort.items()
            )
            return waiting + len(self._running) * average / 2

    def _add(self, tasks: Iterable[Task]) -> None:
        for task in tasks:
            self._by_place.setdefault(task.place, {})[task] = None
            self._by_sort.setdefault(_sort(task), {})[task] = None
            self._unstarted[task.place] = None
            self.total += 1

    def _expected(self, sort: Sort) -> float:
        work, folds = sort
        return folds * self._per_fold.get(work, 0.0)

    def _choose(self, place: Hashable, workers: int) -> Task:
        longest = max(self._by_sort, key=self._expected)
        seconds = self._expected(longest)
        if workers > 1 and seconds > SECONDS_WORTH_MOVING and 3 * workers * seconds > (self.seconds_left() or 0):
            tasks = self._by_sort[longest]
            return next((task for task in tasks if task.place == place), next(iter(tasks)))
        if place not in self._by_place:
            place = next(iter(self._unstarted or self._by_place))
        return max(self._by_place[place], key=lambda task: self._expected(_sort(task)))


def _remove(task: Task, index: dict[Any, dict[Task, None]], name: Hashable) -> None:
    del index[name][task]
    if not index[name]:
        del index[name]


def _sort(task: Task) -> Sort:
    return (task.family, task.kind == UPFRONT), task.folds
