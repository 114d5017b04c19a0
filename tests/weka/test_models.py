"""What users do with a WEKA estimator besides predicting."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.datasets import load_diabetes
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV

from bridge import weka
from bridge.errors import InputError, ToolError, ToolWarning
from bridge.runtime import toolchain
from bridge.weka.scheme import WORKER
from tests.oracles import run_weka
from tests.weka.by_hand import PREDICTIONS, mixed, outputs, parse_predictions, write_arff

W = "weka.classifiers."


def awkward():
    """`mixed`, with names and labels that mean something to ARFF, CSV or a shell."""
    X, y = mixed()
    X.columns = ["class", "it's 50%", 'größe, "x"', "a\nb\\", "{?}", "$(touch owned) 名"]
    X["{?}"] = X["{?}"].cat.rename_categories(["?", "", " a,b "])
    return X, y.cat.rename_categories(["z'z", "?", "é\\"]).rename("class")


def test_names_and_labels_of_any_spelling_come_back(tmp_path):
    (X, y), (plain_X, plain_y) = awkward(), mixed()
    model = weka.J48().fit(X, y)
    expected = y.cat.categories[plain_y.cat.categories.get_indexer(weka.J48().fit(plain_X, plain_y).predict(plain_X))]
    assert model.predict(X.iloc[:, ::-1]).tolist() == expected.tolist()
    model.save(tmp_path / "tree.model.gz")
    loaded = weka.load(tmp_path / "tree.model.gz")
    assert list(loaded.feature_names_in_) == list(X)
    assert loaded.predict(X).tolist() == expected.tolist()


@pytest.mark.parametrize("labels", [[0, 1], [False, True], [2.0, -1.0], ["1", "0"]])
def test_labels_keep_their_type_through_a_file(labels, tmp_path):
    X, y = load_diabetes(return_X_y=True)
    model = weka.Logistic().fit(X, np.array(labels)[(y > 140).astype(int)])
    model.save(tmp_path / "saved.model")
    loaded = weka.load(tmp_path / "saved.model")
    assert [repr(label) for label in loaded.classes_.tolist()] == [repr(label) for label in sorted(labels)]
    np.testing.assert_array_equal(loaded.predict_proba(pd.DataFrame(X)), model.predict_proba(X))
    np.testing.assert_array_equal(loaded.coef_, model.coef_)


@pytest.mark.parametrize(("scheme", "classes"), [("trees.J48", 3), ("trees.M5P", 0)])
def test_a_model_from_the_command_line_loads(scheme, classes, tmp_path):
    X, y = mixed(classes)
    X["hue"], X["phenols"] = X["hue"].cat.rename_categories(["3", "1", "2"]), X["phenols"].fillna("low")
    X["phenols"] = X["phenols"].cat.rename_categories(["TRUE", "FALSE"])
    data = write_arff(tmp_path / "data.arff", pd.concat([X.iloc[:, :2], y, X.iloc[:, 2:]], axis=1))
    saving = ["-c", 3, "-d", tmp_path / "their.model", "-classifications", PREDICTIONS]
    expected = parse_predictions(run_weka(W + scheme, "-t", data, "-T", data, *saving), y)
    X.to_csv(tmp_path / "new.csv", index=False)
    model = weka.load(tmp_path / "their.model")
    for table in (X, pd.read_csv(tmp_path / "new.csv")):
        np.testing.assert_allclose(outputs(model, table), expected, rtol=0, atol=1e-12)
    assert model.call().startswith(W + scheme)


def test_weka_opens_a_saved_model(tmp_path):
    X, y = mixed()
    model = weka.RandomForest(5).fit(X, y)
    model.save(tmp_path / "our.model")
    data = write_arff(tmp_path / "data.arff", X.assign(kind=y))
    printed = run_weka(model.scheme, "-l", tmp_path / "our.model", "-T", data, "-classifications", PREDICTIONS)
    np.testing.assert_allclose(model.predict_proba(X), parse_predictions(printed, y), rtol=0, atol=1e-12)


def test_other_files_are_refused(tmp_path):
    (tmp_path / "text.model").write_text("@relation data")
    for name in ("text.model", "absent.model"):
        with pytest.raises(InputError, match=name):
            weka.load(tmp_path / name)


@pytest.mark.parametrize(
    ("model", "data"),
    [
        (weka.LogitBoost(weka.MultilayerPerceptron(training_time=5), 2), awkward()),
        (weka.SMO(kernel="RBFKernel -G 1", build_calibration_models=True), mixed(2)),
        (weka.Regressor("IBk -K 3"), mixed(0)),
    ],
)
def test_an_exported_fit_runs_without_python(model, data, tmp_path):
    (X, y), weights = data, np.linspace(0.5, 2, 90)
    script = model.export(tmp_path / "a folder", "fold 1", X[:90], y[:90], X[90:], sample_weight=weights)
    tools = {"JAVA": str(toolchain.java()), "WEKA_CLASSPATH": toolchain.weka_classpath(), "WEKA_HOME": str(tmp_path)}
    subprocess.run(["sh", script], env={**os.environ, **tools}, cwd=tmp_path, check=True, capture_output=True)
    theirs = parse_predictions(script.with_name("fold 1-predictions.csv").read_text("utf-8", "replace"), y)
    ours = outputs(model.fit(X[:90], y[:90], sample_weight=weights), X[90:])
    np.testing.assert_allclose(theirs, ours, rtol=0, atol=1e-15)


@pytest.mark.parametrize("classes", [2, 3])
def test_logistic_coefficients_give_its_probabilities(classes):
    X, y = mixed(classes)
    X = X.assign(constant=1.0).dropna()
    model = weka.Logistic(0.1).fit(X, y[X.index])
    design = pd.get_dummies(X, prefix_sep="=")[model.coefficients_.index[:-1]].to_numpy(float)
    link = design @ model.coef_.T + model.intercept_
    expected = softmax(link, axis=1) if classes > 2 else expit(np.hstack([-link, link]))
    np.testing.assert_allclose(model.predict_proba(X), expected, atol=1e-12)


def test_smo_has_margins_beside_its_votes():
    X, y = mixed(2)
    model = weka.SMO().fit(X, y)
    np.testing.assert_array_equal(model.predict_proba(X)[:, 1], model.decision_function(X) > 0)
    assert len(np.unique(model.decision_function(X))) > 100


def test_forest_importances_are_the_printed_ones():
    X, y = mixed()
    forest = weka.RandomForest(10, compute_attribute_importance=True).fit(X, y)
    lines = [line.split() for line in forest.summary().splitlines() if ")  " in line]
    assert {line[-1]: float(line[0]) for line in lines} == pytest.approx(
        dict(zip(X, forest.feature_importances_, strict=True)), abs=0.005
    )
    assert not hasattr(weka.RandomForest(2).fit(X, y), "feature_importances_")


def test_models_outlive_the_worker_and_share_it_between_threads(capfd):
    X, y = mixed()
    search = GridSearchCV(weka.J48(), {"min_num_obj": [2, 60]}, cv=weka.CrossValidation(3)).fit(X, y)
    assert search.best_params_ == {"min_num_obj": 2}
    expected, pickled = search.predict_proba(X), pickle.dumps(search)
    WORKER.stop()
    with ThreadPoolExecutor(4) as pool:
        rows = list(pool.map(lambda i: pickle.loads(pickled).predict_proba(X[i : i + 1]), range(20)))
    np.testing.assert_array_equal(np.vstack(rows), expected[:20])
    assert capfd.readouterr() == ("", "")


def test_wekas_complaints_arrive_as_warnings_and_errors():
    X, y = mixed()
    nothing_left = f'FilteredClassifier -F "weka.filters.unsupervised.attribute.Remove -R 1-6" -W {W}rules.OneR'
    with pytest.warns(ToolWarning, match="using ZeroR"):
        weka.Classifier(nothing_left).fit(X, y)
    model = weka.Classifier("J48").fit(X, y)
    with pytest.raises(ToolError, match="Cannot handle multi-valued nominal class"):
        model.set_params(command="LinearRegression").fit(X, y)
    with pytest.raises(NotFittedError):
        model.predict(X)


def test_what_weka_would_pass_over_in_silence_is_refused():
    X, y = mixed()
    with pytest.raises(ToolError, match="would ignore sample_weight"):
        weka.Classifier("OneR").fit(X, y, sample_weight=np.arange(len(y)))
    with pytest.raises(InputError, match=r"'hue' holds 'violet'"):
        weka.J48().fit(X, y).predict(X.assign(hue="violet"))
    ids = pd.DataFrame({"id": pd.Categorical(list("abc"))})
    with pytest.raises(ToolError, match="no prediction for 1 of 3 rows"):
        weka.Classifier("RandomTree -U").fit(ids[:2], ["x", "y"]).predict(ids)


OUT_OF_MEMORY = """
import numpy as np
from bridge import weka
X, y = np.random.default_rng(0).random((4000, 2000)), np.arange(4000) % 2
try:
    weka.NaiveBayes().fit(X, y)
except RuntimeError as error:
    print(error)
print(weka.J48().fit(y[:, None], y).score(y[:, None], y))
"""


def test_running_out_of_memory_names_the_setting_and_the_next_fit_works():
    environment = {**os.environ, "REPLIBRIDGE_JAVA_HEAP": "48m"}
    done = subprocess.run([sys.executable, "-c", OUT_OF_MEMORY], env=environment, capture_output=True, text=True)
    message, score = done.stdout.splitlines()
    assert "REPLIBRIDGE_JAVA_HEAP" in message
    assert (score, done.stderr) == ("1.0", "")
