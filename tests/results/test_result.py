import json
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.svm import SVC

import bridge
from bridge import Result
from bridge.errors import InputError
from bridge.evaluation import claim_folder
from bridge.results.schema import TABLES
from tests.evaluation.spies import assert_same_results, table

X, y = table()
X.index = [f"é{i}" for i in range(len(X))]


def classes(**options):
    model = bridge.Tuned(SVC(), {"C": [1, 0.5], "kernel": ["linear"], "class_weight": [None]}, cv=2)
    return bridge.evaluate({"svm/rbf": model}, X, y.to_numpy(), **{"cv": 3, "n_jobs": 1, **options})


@pytest.fixture
def result():
    return classes()


def test_a_result_comes_back_as_it_was_saved(result, tmp_path):
    result.details["../hsic: a/b"] = pd.DataFrame(np.eye(2), ["=1+1", "b"], ["=1+1", "b"])
    loaded = bridge.load(result.save(tmp_path / "deep" / "run"))
    assert_same_results(loaded, result)
    assert loaded.provenance == result.provenance
    assert set(map(type, loaded.tuning["value"])) >= {str, type(None)}
    assert {path.stem for path in (tmp_path / "deep" / "run").glob("*.parquet")} == set(TABLES)


def test_models_and_inputs_travel_with_the_result(result, tmp_path):
    moved = bridge.load(bridge.load(result.save(tmp_path / "first")).save(tmp_path / "second"))
    (key,) = moved.models
    assert moved.models[key].decision_function(X).tolist() == result.models["svm/rbf"].decision_function(X).tolist()
    assert moved.inputs[key].estimator.random_state == 0
    assert moved.inputs["outcome"].X.equals(X)


def test_loading_unpickles_nothing(result, tmp_path, monkeypatch):
    result.save(tmp_path)
    monkeypatch.delattr(pickle, "loads")
    loaded = bridge.load(tmp_path)
    assert len(loaded.models) == 1
    assert next(iter(loaded.models)) in loaded.models
    assert "auc" in repr(loaded)


def test_saving_replaces_only_its_own_run(result, tmp_path):
    run = result.save(tmp_path / "run")
    (run / "report.html").write_text("report")
    result.save(run)
    bridge.load(run).save(run)
    with pytest.raises(InputError, match="another run"):
        classes(random_state=1).save(run)
    with pytest.raises(InputError, match="is a file"):
        result.save(run / "report.html")
    with pytest.raises(InputError, match="new or empty"):
        result.save(tmp_path)
    assert (run / "report.html").read_text() == "report"
    assert_same_results(bridge.load(run), result)


def test_a_claimed_folder_takes_any_number_of_saves(result, tmp_path):
    with claim_folder(tmp_path, {"study": "one"}):
        classes(random_state=1).save(tmp_path)
        result.save(tmp_path)
    assert_same_results(bridge.load(tmp_path), result)


def test_a_failed_save_leaves_the_last_one_whole(result, tmp_path):
    result.save(tmp_path)
    changed = bridge.load(tmp_path)
    changed.scores, changed.details["twice"] = changed.scores[:1], pd.DataFrame([[1, 2]], columns=["a", "a"])
    with pytest.raises(ValueError, match="Duplicate"):
        changed.save(tmp_path)
    assert_same_results(bridge.load(tmp_path), result)


def test_unreadable_folders_are_explained(result, tmp_path):
    with pytest.raises(InputError, match="no finished run"):
        bridge.load(tmp_path)
    result.save(tmp_path)
    (tmp_path / "scores.parquet").write_text("cut short")
    with pytest.raises(InputError, match="damaged"):
        bridge.load(tmp_path)
    (tmp_path / "provenance.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(InputError, match=r"format 99.*Upgrade"):
        bridge.load(tmp_path)


def test_runs_on_other_outcomes_combine(result, tmp_path):
    numbers = bridge.evaluate(Ridge(), X, "f0", cv=3, n_jobs=1)
    both = bridge.load(Result.combine([result, numbers]).save(tmp_path))
    assert both.predictions["truth"].tolist() == [*result.predictions["truth"], *numbers.predictions["truth"]]
    assert list(both.provenance["outcomes"]) == ["outcome", "f0"]
    assert len(both.models) == 2


def test_runs_that_clash_do_not_combine(result):
    with pytest.raises(InputError, match="different models"):
        Result.combine([result, result])
    with pytest.raises(InputError, match="share their folds"):
        Result.combine([result, bridge.evaluate(SVC(), X, y.to_numpy(), cv=3, random_state=1)])
    with pytest.raises(InputError, match="share their data"):
        Result.combine([result, bridge.evaluate(SVC(), X * 2, y.to_numpy(), cv=3)])
