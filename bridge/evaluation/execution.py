"""Running a queue of tasks: here, in worker processes or on a cluster."""

import multiprocessing
import threading
import time
import uuid
from collections.abc import Callable, Hashable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from typing import Any

from joblib import cpu_count

from bridge.errors import InputError, WorkerDied
from bridge.evaluation.cache import packed
from bridge.evaluation.progress import showing
from bridge.evaluation.scheduling import Queue
from bridge.evaluation.tasks import Bench, Plan, Record, Task
from bridge.evaluation.workers import CannotLoad, Cluster, Process, connect, load, serve
from bridge.results.folder import Location

SECONDS_TO_START_A_WORKER = 2.0
SECONDS_ALONE = 1.0
# This process has loaded its tools, so it works too. A long run is left to workers, whose crash it survives.
SECONDS_TO_HAND_OVER = 90.0

Collect = Callable[[Task, list[Record]], list[Task]]


@dataclass(frozen=True)
class Execution:
    """How a run is carried out; nothing here changes its result.

    `n_jobs` counts processes, and -1 means every core unless the run is too short to gain from them.
    `scheduler` is the address of a Dask scheduler. Finished work is stored in `folder`, and found there again.
    """

    n_jobs: int | None = -1
    scheduler: Any = None
    progress: bool = False
    folder: Location | None = None

    def __post_init__(self) -> None:
        if self.n_jobs is not None and (not isinstance(self.n_jobs, Integral) or self.n_jobs == 0):
            raise InputError(f"The number of jobs must be 1 or more, or -1 for every core; got {self.n_jobs!r}.")

    @property
    def processes(self) -> int:
        jobs = self.n_jobs or 1
        return jobs if jobs > 0 else max(1, cpu_count() + 1 + jobs)


def execute(plan: Plan, tasks: list[Task], collect: Collect, execution: Execution, own_code: list[str]) -> None:
    """`collect` takes each task's records as they arrive, and returns the tasks that were waiting for them."""
    if not tasks:
        return
    with nullcontext() if execution.scheduler is None else connect(execution.scheduler) as cluster:
        crew = _Crew(plan, Queue(tasks), collect, cluster.size() if cluster else execution.processes)
        with showing(crew.queue, lambda: crew.size) if execution.progress else nullcontext():
            try:
                if cluster:
                    crew.work_on(cluster)
                else:
                    crew.work_locally(Process.setting_now(own_code), may_stay_alone=(execution.n_jobs or 1) < 0)
            except BaseException as error:
                crew.abort(error)
                raise


class _Crew:
    """A thread for each worker takes tasks from the queue and waits for their records."""

    def __init__(self, plan: Plan, queue: Queue, collect: Collect, size: int) -> None:
        self.plan, self.queue, self.collect, self.size = plan, queue, collect, size
        self._run, self._parcel = uuid.uuid4().hex, b""
        self._workers: list[Any] = []
        self._called = threading.Event()

    def work_locally(self, setting: str, may_stay_alone: bool) -> None:
        parcel = packed(self.plan) if self.size > 1 and not multiprocessing.current_process().daemon else None
        if parcel is None:
            self.size = 1
            self._work(Bench(self.plan).run)
            return
        self._parcel = parcel
        if not may_stay_alone or Process.any_resting(setting):
            self._called.set()
        began = time.monotonic()
        for rank in range(1, self.size):
            self._spawn(self._help, setting, began, rank)
        if may_stay_alone:
            self._work(Bench(self.plan).run, until=lambda: (self.queue.seconds_left() or 0) > SECONDS_TO_HAND_OVER)
            self._called.set()
        self._spawn(self._help, setting, began, 0)
        self._wait()

    def work_on(self, cluster: Cluster) -> None:
        parcel = packed(replace(self.plan, folder=None))  # its workers may not see this machine's files
        if parcel is None:
            raise InputError("Models must be picklable to run on a cluster, and one of these is not.")
        self._parcel, self.size = parcel, 0
        self._workers.append(cluster)

        def grow() -> None:
            while self.size < cluster.size():
                self.size += 1
                self._spawn(self._work, lambda task, _: self._send(cluster, task, threads=1))

        self._wait(grow)

    def abort(self, error: BaseException) -> None:
        self.queue.stop(error)
        self._called.set()
        for worker in self._workers:
            worker.kill()

    def _worth_workers(self, began: float) -> bool:
        left = self.queue.seconds_left()
        return time.monotonic() - began > SECONDS_ALONE and (left is None or left > 2 * SECONDS_TO_START_A_WORKER)

    def _help(self, setting: str, began: float, rank: int) -> None:
        while not self._called.wait(0.1) and not self._worth_workers(began):
            pass
        with self.queue.changed:
            self.queue.changed.wait_for(lambda: self.queue.over or self.queue.total - self.queue.done > rank)
            if self.queue.over:
                return
            process = Process.hire(setting)
            self._workers.append(process)
        try:
            process.call(load, self._run, self._parcel)  # no task should wait for a worker that is still starting
        except CannotLoad:  # the models' code exists only in this process
            if rank == 0:
                self._work(Bench(self.plan).run)
        else:
            self._work(partial(self._send, process))

    def _work(self, run: Callable[[Task, int], Any], until: Callable[[], bool] = lambda: False) -> None:
        place: Hashable = None
        while not until() and (taken := self.queue.take(place, self.size)):
            records, seconds = run(*taken)
            task, place = taken[0], taken[0].place
            with self.queue.changed:
                if self.queue.error is None:
                    self.queue.finish(task, seconds, self.collect(task, records))

    def _send(self, worker: Process | Cluster, task: Task, threads: int) -> Any:
        try:
            done = worker.call(serve, self._run, None, task, threads)
            return done or worker.call(serve, self._run, self._parcel, task, threads)
        except WorkerDied as error:
            if len(task.members) == 1:
                return [Record.failure(error)], 0.0
        singly = [self._send(worker, replace(task, members=(i,)), threads) for i in task.members]
        return [records[0] for records, _ in singly], sum(seconds for _, seconds in singly)

    def _spawn(self, function: Callable[..., None], *arguments: Any) -> None:
        def guarded() -> None:
            try:
                function(*arguments)
            except BaseException as error:
                self.queue.stop(error)

        threading.Thread(target=guarded, daemon=True).start()

    def _wait(self, meanwhile: Callable[[], None] = lambda: None) -> None:
        while not self.queue.over:
            meanwhile()
            with self.queue.changed:
                self.queue.changed.wait_for(lambda: self.queue.over, timeout=1)
        if self.queue.error:
            raise self.queue.error
        with self.queue.changed:
            for worker in self._workers:
                if isinstance(worker, Process):
                    worker.rest()
