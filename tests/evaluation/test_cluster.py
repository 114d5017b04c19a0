"""A real Dask cluster on loopback, running R and WEKA."""

import os
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from distributed import LocalCluster
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import bridge
from bridge import r, weka
from bridge.errors import InputError
from bridge.evaluation import workers
from bridge.r import session
from tests.evaluation.spies import SpyModel, assert_same_results, fits, table, wait_until


def kill_r_in_its_next_call(X, token):
    """Only the process that removes `token` does so. R is frozen first, so it cannot answer before it dies."""
    with suppress(FileNotFoundError):
        Path(token).unlink()
        r.GlmClassifier().fit(*table())
        os.kill(session.worker.pid, signal.SIGSTOP)
        threading.Timer(1, os.kill, (session.worker.pid, signal.SIGKILL)).start()
    return X


def test_a_cluster_gives_the_same_result_though_dask_and_r_workers_die(tmp_path):
    log, hold, token = tmp_path / "log", tmp_path / "hold", tmp_path / "kill-r"
    killer = FunctionTransformer(kill_r_in_its_next_call, kw_args={"token": str(token)})
    models = {
        "lasso": make_pipeline(killer, bridge.Tuned(r.GlmnetClassifier(), {"lam": [0.01, 0.1]}, cv=2)),
        "j48": make_pipeline(SelectKBest(k=3), weka.J48()),
        "forest": RandomForestClassifier(5),
        "spy": SpyModel(str(log), limit=2),
    }
    alone = bridge.evaluate(models, *table(), cv=4, n_jobs=1)
    log.unlink()
    hold.touch()
    token.touch()
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": str(tmp_path)}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, ThreadPoolExecutor() as threads:
        address, out = cluster.scheduler_address, tmp_path / "run"
        running = threads.submit(bridge.evaluate, models, *table(), cv=4, scheduler=address, out=out)
        try:
            wait_until(lambda: len(fits(log)) > 2 or running.done())
            victim = fits(log)[-1]["pid"]
            assert victim in {nanny.pid for nanny in cluster.workers.values()}
            os.kill(victim, signal.SIGKILL)
        finally:
            hold.unlink()
        spread = running.result(300)
    assert not token.exists()
    assert len(fits(log)) > 4 + 1
    assert "error" not in set(spread.messages["level"])
    assert_same_results(spread, alone)
    assert len(bridge.predict(out, table(seed=1)[0]).predictions) == 4 * 60


def test_an_absent_scheduler_is_explained(monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            bridge.evaluate(RandomForestClassifier(), *table(), scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")
