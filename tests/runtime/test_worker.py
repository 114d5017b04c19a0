import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import pytest

from bridge.errors import ToolError, WorkerDied
from bridge.runtime import toolchain
from bridge.runtime.worker import Worker

SCRIPT = Path(__file__).with_name("child.py")
FOREVER = "repeat {}"


@pytest.fixture(scope="module")
def worker():
    worker = Worker("R", SCRIPT, toolchain.r_launch)
    yield worker
    worker.stop()


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def once_busy(marker, action):
    threading.Thread(target=lambda: (wait_until(marker.exists), action()), daemon=True).start()


@pytest.mark.parametrize(
    "array",
    [np.arange(6.0).reshape(2, 3), np.arange(6).reshape(2, 3).T, np.eye(4)[::2], np.empty((0, 3)), np.ones(3_000_000)],
)
def test_arrays_travel_whole(worker, array):
    np.testing.assert_array_equal(worker.call("echo", value={"a": [array]})["a"][0], array, strict=True)


def test_threads_each_get_their_own_answer(worker):
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda i: worker.call("echo", value=i, pause=0.001), range(160))) == list(range(160))


def test_a_forked_child_starts_its_own_worker_and_leaves_the_parents(worker):
    worker.call("echo", value=0)
    pid, context = worker.pid, multiprocessing.get_context("fork")
    answers = context.SimpleQueue()
    child = context.Process(
        target=lambda: answers.put(([worker.call("echo", value=-i) for i in range(99)], worker.pid))
    )
    child.start()
    assert [worker.call("echo", value=i) for i in range(99)] == list(range(99))
    theirs, their_pid = answers.get()
    child.join()
    assert theirs == [-i for i in range(99)]
    assert their_pid != pid == worker.pid


def test_an_error_keeps_the_worker(worker):
    worker.call("echo", value=0)
    pid = worker.pid
    with pytest.raises(ToolError, match="on purpose"):
        worker.call("evaluate", code="stop('on purpose')")
    assert worker.call("evaluate", code="1 + 1") == 2
    assert worker.pid == pid


def test_ctrl_c_ends_a_busy_call_and_the_next_gets_its_own_answer(worker, tmp_path):
    worker.call("echo", value=0)
    pid, main = worker.pid, threading.get_ident()
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    once_busy(tmp_path / "busy", lambda: signal.pthread_kill(main, signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        worker.call("evaluate", code=FOREVER, signal=str(tmp_path / "busy"))
    signal.signal(signal.SIGINT, previous)
    assert gone(pid)
    assert worker.call("echo", value="next") == "next"


def test_a_worker_killed_mid_call_is_reported_and_replaced(worker, tmp_path):
    folder, model = worker.call("folder"), worker.call("store", text="kept")
    once_busy(tmp_path / "busy", lambda: os.kill(worker.pid, signal.SIGKILL))
    with pytest.raises(WorkerDied, match="SIGKILL"):
        worker.call("evaluate", code=FOREVER, signal=str(tmp_path / "busy"))
    assert not Path(folder).exists()
    assert worker.call("fetch", model=model) == "kept"


def test_a_worker_killed_while_idle_is_replaced_unnoticed(worker):
    worker.call("echo", value=0)
    os.kill(worker.pid, signal.SIGKILL)
    assert worker.call("echo", value=1) == 1


def test_a_busy_worker_ends_with_its_killed_parent(tmp_path):
    program = f"""
from bridge.runtime import toolchain, worker
r = worker.Worker("R", {str(SCRIPT)!r}, toolchain.r_launch)
print(r.call("folder"), r.pid, flush=True)
r.call("evaluate", code={FOREVER!r}, signal={str(tmp_path / "busy")!r})
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, text=True) as parent:
        folder, pid = parent.stdout.readline().split()
        wait_until((tmp_path / "busy").exists)
        parent.kill()
    wait_until(lambda: gone(int(pid)))
    assert not Path(folder).exists()


def test_the_users_r_and_python_settings_do_not_reach_the_worker(tmp_path, monkeypatch):
    (tmp_path / ".Rprofile").write_text("leaked <- TRUE\n")
    (tmp_path / "numpy.py").write_text("raise SystemExit")
    for name in ("HOME", "R_HOME", "R_LIBS", "R_LIBS_USER", "PYTHONPATH"):
        monkeypatch.setenv("REPLIBRIDGE_HOME", str(toolchain.install.home()))
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    fresh = Worker("R", SCRIPT, toolchain.r_launch)
    assert fresh.call("evaluate", code="exists('leaked') + length(.libPaths())") == 1
    fresh.stop()
