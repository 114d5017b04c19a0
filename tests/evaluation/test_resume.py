import errno
import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from sklearn.naive_bayes import GaussianNB

import bridge
from bridge.errors import BridgeError, InputError, WorkerDied
from bridge.evaluation import Candidate, Execution, claim_folder, make_folds, run_candidates
from bridge.tables import as_dataset
from tests.evaluation.long_run import FITS_BEFORE_HOLD, FOLDS, run
from tests.evaluation.spies import SpyModel, assert_same_results, fits, table, wait_until


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return run(tmp_path_factory.mktemp("unbroken"), out=None)


@contextmanager
def held_run(folder, jobs):
    """A run in another process, stuck in the middle of a fit on every worker."""
    (folder / "hold").touch()
    command = [sys.executable, "-m", "tests.evaluation.long_run", str(folder), str(jobs)]
    process = psutil.Popen(command, cwd=Path(__file__).parents[2], start_new_session=True, stderr=subprocess.DEVNULL)
    try:
        wait_until(lambda: len(fits(folder / "log")) > FITS_BEFORE_HOLD and len(stored(folder)) >= 3)
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        (folder / "hold").unlink()


def stored(folder):
    return list((folder / "run").glob(".replibridge/work/*.pkl"))


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("stop", ["kill", "interrupt"])
def test_a_stopped_run_leaves_no_process_and_resumes(tmp_path, unbroken, stop):
    with held_run(tmp_path, jobs=2) as process:
        with pytest.raises(InputError, match="Another run is using"):
            run(tmp_path)
        children = process.children(recursive=True)
        assert len(children) >= 2
        process.kill() if stop == "kill" else os.killpg(process.pid, signal.SIGINT)
        process.wait(60)
        wait_until(lambda: all(map(is_gone, children)), 60)
    with pytest.raises(InputError, match="again to finish"):
        bridge.load(tmp_path / "run")
    finished, before = len(stored(tmp_path)), len(fits(tmp_path / "log"))
    assert_same_results(run(tmp_path), unbroken)
    assert len(fits(tmp_path / "log")) - before == FOLDS + 1 - finished


@pytest.mark.parametrize("room", [3, FOLDS + 3])
def test_a_run_resumes_after_the_disk_was_full(tmp_path, unbroken, monkeypatch, room):
    write, written = Path.write_bytes, []

    def fill_up(path, content):
        written.append(path)
        if len(written) < room:
            return write(path, content)
        write(path, content[: len(content) // 2])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fill_up)
        with pytest.raises(BridgeError, match=r"No space left on device.*finished work is kept"):
            run(tmp_path)
    assert_same_results(run(tmp_path), unbroken)
    assert len(fits(tmp_path / "log")) <= FOLDS + 2
    assert bridge.load(tmp_path / "run").predictions.equals(unbroken.predictions)


def test_a_damaged_piece_of_work_is_done_again(tmp_path, unbroken):
    run(tmp_path)
    damaged = stored(tmp_path)[0]
    damaged.write_bytes(damaged.read_bytes()[:50])
    assert_same_results(run(tmp_path), unbroken)
    assert len(fits(tmp_path / "log")) == FOLDS + 2


def test_another_run_and_the_users_files_are_never_overwritten(tmp_path):
    first = run(tmp_path)
    with pytest.raises(InputError, match="another run, which differs in 'folds'"):
        run(tmp_path, cv=3)
    assert bridge.load(tmp_path / "run").scores.equals(first.scores)
    before = sorted(tmp_path.iterdir())
    with pytest.raises(InputError, match="must be new or empty"):
        run(tmp_path, out=tmp_path)
    assert sorted(tmp_path.iterdir()) == before


def test_changed_data_settings_or_seed_reuse_nothing(tmp_path):
    log, data = str(tmp_path / "log"), as_dataset(*table())
    folds = make_folds(2, data)

    def new_fits(smoothing=1e-9, seed=0):
        before, line_up = len(fits(log)), [Candidate("spy", SpyModel(log, var_smoothing=smoothing))]
        run_candidates(line_up, data, folds, execution=Execution(1, folder=tmp_path / "run"), random_state=seed)
        return len(fits(log)) - before

    with claim_folder(tmp_path / "run", {"study": "spy"}):
        assert [new_fits(), new_fits()] == [3, 0]
        assert [new_fits(smoothing=1), new_fits(seed=1)] == [3, 3]
        data.X.iloc[0, 0] += 1
        assert new_fits() == 3


class Mortal(GaussianNB):
    """Its tool dies as many times as there are files in `deaths`."""

    def __init__(self, deaths=None):
        super().__init__()
        self.deaths = deaths

    def fit(self, X, y):
        for death in Path(self.deaths).glob("death*"):
            death.unlink()
            raise WorkerDied("R stopped")
        return super().fit(X, y)


@pytest.mark.parametrize(("deaths", "errors"), [(1, []), (2, ["R stopped"])])
def test_a_dead_tool_is_retried_once_and_its_death_is_not_stored(tmp_path, deaths, errors):
    for number in range(deaths):
        (tmp_path / f"death{number}").touch()
    first, second = (bridge.evaluate(Mortal(str(tmp_path)), *table(), n_jobs=1, out=tmp_path / "run") for _ in "12")
    assert first.messages["text"].tolist() == errors
    assert second.messages.empty
    assert len(second.predictions) == 60
