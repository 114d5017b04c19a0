"""Where tasks run: joblib's processes, which stay warm between runs, or a Dask cluster."""

import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor, process_executor

from bridge.errors import InputError, SetupError, WorkerDied
from bridge.evaluation.fingerprint import fingerprint
from bridge.evaluation.tasks import Bench, Task

IDLE_SECONDS = 300
CONNECT_SECONDS = 10
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)

_benches: dict[str, Bench] = {}  # in a worker: the runs that it serves
_resting: list["Process"] = []
os.register_at_fork(after_in_child=_resting.clear)


class CannotLoad(InputError):
    """A worker lacks code that the plan refers to."""


def load(run: str, plan: bytes) -> None:
    for old in list(_benches)[:-1]:
        _benches.pop(old, None)
    try:
        _benches[run] = Bench(pickle.loads(plan))
    except (ImportError, AttributeError) as error:
        raise CannotLoad(f"A worker cannot load the models ({error}). Install the same code on every worker.") from None


def serve(run: str, plan: bytes | None, task: Task, threads: int) -> Any:
    """The worker's side. None asks for the plan."""
    if plan is not None and run not in _benches:
        load(run, plan)
    bench = _benches.get(run)
    return bench and bench.run(task, threads)


class Process:
    """One worker process. It has a pool to itself, so that its death costs no other worker's task."""

    def __init__(self, setting: str) -> None:
        self.setting, self._killed = setting, False
        self._pool = self._new_pool()

    @staticmethod
    def setting_now(own_code: list[str]) -> str:
        """A worker that imported the user's code, or read a setting, before it changed must not be used again."""
        variables = {name: value for name, value in os.environ.items() if name.startswith("REPLIBRIDGE_")}
        return fingerprint(sys.path, str(Path.cwd()), variables, set(own_code))

    @classmethod
    def hire(cls, setting: str) -> "Process":
        while _resting:
            process = _resting.pop()
            if process.setting == setting:
                return process
            process.kill()
        return cls(setting)

    @staticmethod
    def any_resting(setting: str) -> bool:
        return any(process.setting == setting for process in _resting)

    def rest(self) -> None:
        _resting.append(self)

    def call(self, function: Any, *arguments: Any) -> Any:
        for _ in range(2):
            try:
                return self._pool.submit(function, *arguments).result()
            except BrokenProcessPool:
                if self._killed:
                    raise
                self._pool = self._new_pool()
        raise WorkerDied("The fit ended its process twice, which can mean that memory ran out. Try fewer jobs.")

    def kill(self) -> None:
        """Not the pool's own way, which would also kill R and Java before they have cleared their folders."""
        self._killed = True
        for pid in list(self._pool._processes or ()):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self._pool.shutdown()

    @staticmethod
    def _new_pool() -> Any:
        return ProcessPoolExecutor(
            1, timeout=IDLE_SECONDS, initializer=_begin, initargs=(os.getpid(),), env=_ONE_THREAD
        )


def _begin(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    # loky takes a worker's cache for a leak, and would restart it, with its R and Java, after 300 MB.
    process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


class Cluster:
    """Dask's workers. Dask itself runs a task again if its worker is lost."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._futures: set[Any] = set()

    def size(self) -> int:
        return max(1, len(self._client.nthreads()))

    def call(self, function: Any, *arguments: Any) -> Any:
        from distributed import KilledWorker

        future = self._client.submit(function, *arguments, pure=False)
        self._futures.add(future)
        try:
            return future.result()
        except KilledWorker:
            raise WorkerDied("The fit ended every Dask worker that tried it; memory may have run out.") from None
        finally:
            self._futures.discard(future)

    def kill(self) -> None:
        self._client.cancel(list(self._futures))


@contextmanager
def connect(scheduler: Any) -> Iterator[Cluster]:
    """`scheduler` is an address, a Dask cluster or a Dask client."""
    try:
        import dask
        from distributed import Client
    except ImportError:
        raise SetupError("A scheduler needs Dask. Install it with: pip install 'replibridge[cluster]'") from None
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "100GB"}):  # the plan is sent only once
        if isinstance(scheduler, Client):
            yield Cluster(scheduler)
            return
        try:
            client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(
                f"No Dask scheduler answers at {scheduler!r}. Start one with 'dask scheduler' and give its address."
            ) from error
        with client:
            yield Cluster(client)
