import os
import sys
import threading
import types

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest, mutual_info_classif
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import bridge
from bridge.evaluation import Candidate, Execution, execution, make_folds, progress, run_candidates
from bridge.evaluation.scheduling import Queue
from bridge.evaluation.tasks import FOLD, Task
from bridge.tables import as_dataset
from tests.evaluation.spies import Deadly, Fragile, SpyModel, assert_same_results, fits, table, wait_until


def test_results_are_identical_for_one_and_two_jobs():
    models = {
        "forest": RandomForestClassifier(5, n_jobs=-1),
        "global generator": make_pipeline(SelectKBest(mutual_info_classif, k=2), GaussianNB()),
        "noisy": make_pipeline(FunctionTransformer(lambda X: X + np.random.normal(size=X.shape)), GaussianNB()),
        "hasty": bridge.Tuned(LogisticRegression(max_iter=1), {"C": [1, 2]}, cv=2),
        "fragile": Fragile(),
    }
    state = np.random.get_state()[1].copy()
    one, two = (bridge.evaluate(models, *table(), cv=3, permutations=1, n_jobs=jobs) for jobs in (1, 2))
    assert_same_results(one, two)
    assert one.provenance == two.provenance
    assert set(one.messages["level"]) == {"warning", "error"}
    assert (np.random.get_state()[1] == state).all()


def test_workers_stay_warm_and_a_tiny_run_starts_none(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # workers from another folder are not reused
    monkeypatch.setattr(execution, "SECONDS_ALONE", 600)

    def processes(name, n_jobs):
        bridge.evaluate(SpyModel(str(tmp_path / name)), *table(), n_jobs=n_jobs)
        return {fit["pid"] for fit in fits(tmp_path / name)}

    assert processes("tiny", -1) == {os.getpid()}
    used = processes("first", 2) | processes("second", 2) | processes("third", 2)
    assert os.getpid() not in used
    assert len(used) <= 2


def test_a_run_that_proves_long_takes_every_core(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(execution, "cpu_count", lambda: 2)
    monkeypatch.setattr(execution, "SECONDS_TO_START_A_WORKER", 0)
    log, hold = tmp_path / "log", tmp_path / "hold"
    hold.touch()
    release = threading.Thread(target=lambda: (wait_until(lambda: len(fits(log)) > 2), hold.unlink()))
    release.start()
    result = bridge.evaluate(SpyModel(str(log), limit=1), *table())
    release.join()
    assert result.messages.empty
    assert len({fit["pid"] for fit in fits(log)}) > 1


def test_a_fit_that_kills_its_process_fails_alone():
    data, line_up = as_dataset(*table()), [Candidate("deadly", Deadly()), Candidate("sound", GaussianNB())]
    one_fold = make_folds([(range(40), range(40, 60))], data)
    result = run_candidates(line_up, data, one_fold, execution=Execution(2), final=False)
    assert set(result.predictions["model"]) == {"sound"}
    assert result.messages["text"].str.contains("ended its process twice").tolist() == [True]


def test_models_that_workers_cannot_import_run_here(monkeypatch):
    module = types.ModuleType("only_here")
    monkeypatch.setitem(sys.modules, "only_here", module)
    module.Local = type("Local", (GaussianNB,), {"__module__": "only_here"})
    assert len(bridge.evaluate(module.Local(), *table(), n_jobs=2).predictions) == 60


def test_a_log_gets_a_forecast_in_plain_lines(capsys, monkeypatch):
    monkeypatch.setattr(progress, "SECONDS_BEFORE_FORECAST", 0)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    queue, seen = Queue(Task(FOLD, number, (0,), "model", number) for number in range(11)), []
    with progress.showing(queue, lambda: 2):
        queue.finish(queue.take(None, 2)[0], 60, [])
        wait_until(lambda: seen.append(capsys.readouterr()) or seen[-1].err)
    assert seen[-1] == ("", "Forecast: about 5 min left on 2 cores; 1 of 11 tasks done.\n")


def test_one_slow_model_is_not_taken_for_the_measure_of_the_untimed_ones():
    slow, quick = ([Task(FOLD, n, (0,), family, n) for n in range(count)] for family, count in (("a", 3), ("b", 1000)))
    queue = Queue([*slow, *quick])
    queue.finish(queue.take(None, 1)[0], 600, [])
    assert queue.forecast(1) == (2 * 600, False)
    for _ in range(8):
        task = queue.take(None, 1)[0]
        queue.finish(task, 600 if task.family == "a" else 1, [])
    assert queue.forecast(2) == ((1000 - 6) / 2, True)


def test_a_forecast_is_not_settled_while_the_only_task_of_its_sort_runs():
    queue = Queue([Task(FOLD, 0, (0,), "search", 0), Task(FOLD, 0, (1,), "fit", 0)])
    queue.take(None, 2)
    queue.finish(queue.take(None, 2)[0], 1, [])
    assert queue.forecast(2) == (0, False)


@pytest.mark.parametrize("folds", [3, 5, 6, 25])
def test_two_workers_end_together(folds):
    seconds = {"quick": 1, "middling": 4, "slow": 9, "slowest": 10}
    queue = Queue(Task(FOLD, number, (0,), family, number) for number in range(folds) for family in seconds)
    free, last = [0, 0], [None, None]
    for _ in range(queue.total):
        worker = int(np.argmin(free))
        if task := last[worker]:
            queue.finish(task, seconds[task.family], [])
        last[worker] = queue.take(task and task.place, 2)[0]
        free[worker] += seconds[last[worker].family]
    assert sum(free) / max(free) > 1.8
