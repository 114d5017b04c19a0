"""Each adapter against WEKA's command line, and against the numbers that WEKA's documentation prints."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import cross_val_predict

import bridge
from bridge import weka
from tests.oracles import run_weka
from tests.weka.by_hand import (
    PREDICTIONS,
    mixed,
    outputs,
    parse_predictions,
    predictions_by_hand,
    read_arff,
    run,
    write_arff,
)

W = "weka.classifiers."
RBF = f"{W}functions.supportVector.RBFKernel -G 0.5"
BAGGING = f"{W}meta.Bagging -P 80 -I 5 -W {W}trees.REPTree -- -M 3"
BOOSTED = weka.LogitBoost(weka.MultilayerPerceptron(learning_rate=0.01, momentum=0.01, training_time=20), 3)
CASES = [
    (weka.J48(), f"{W}trees.J48", 3),
    (weka.J48(unpruned=True, use_laplace=True, collapse_tree=False), f"{W}trees.J48 -U -A -O", 2),
    (weka.J48(0.1, 4, binary_splits=True), f"{W}trees.J48 -C 0.1 -M 4 -B", 3),
    (weka.NaiveBayes(), f"{W}bayes.NaiveBayes", 3),
    (weka.Logistic(ridge=0.1), f"{W}functions.Logistic -R 0.1", 3),
    (weka.SMO(), f"{W}functions.SMO", 2),
    (weka.SMO(2, "RBFKernel -G 0.5", build_calibration_models=True), f'{W}functions.SMO -C 2 -M -K "{RBF}"', 3),
    (weka.RandomForest(20, seed=3, extra={"-M": 2}), f"{W}trees.RandomForest -I 20 -S 3 -M 2", 3),
    (weka.RandomForestRegressor(10), f"{W}trees.RandomForest -I 10", 0),
    (weka.MultilayerPerceptron(0.1, 0.3, 30), f"{W}functions.MultilayerPerceptron -L 0.1 -M 0.3 -N 30", 3),
    (weka.MultilayerPerceptronRegressor(hidden_layers=(3, 2)), f"{W}functions.MultilayerPerceptron -H 3,2", 0),
    (weka.LogitBoost(), f"{W}meta.LogitBoost", 3),
    (BOOSTED, f"{W}meta.LogitBoost -I 3 -W {W}functions.MultilayerPerceptron -- -L 0.01 -M 0.01 -N 20", 2),
    (weka.LogitBoost(weka.Regressor("REPTree -L 2")), f"{W}meta.LogitBoost -W {W}trees.REPTree -- -L 2", 2),
    (weka.Classifier(BAGGING), BAGGING, 3),
    (weka.Regressor("LinearRegression -S 1"), f"{W}functions.LinearRegression -S 1", 0),
]


@pytest.mark.parametrize(("model", "command", "classes"), CASES, ids=[case[1][len(W) :][:40] for case in CASES])
def test_predictions_equal_the_command_lines(model, command, classes, tmp_path):
    X, y = mixed(classes)
    expected = predictions_by_hand(command, X, y, 90, tmp_path)
    np.testing.assert_allclose(outputs(clone(model).fit(X[:90], y[:90]), X[90:]), expected, rtol=0, atol=1e-12)


def test_weights_and_the_printed_call_reach_weka(tmp_path):
    X, y = mixed()
    weights = np.random.default_rng(0).uniform(0.2, 3, 90)
    model = weka.SMO(build_calibration_models=True).fit(X[:90], y[:90], sample_weight=weights)
    expected = predictions_by_hand(model.call(), X, y, 90, tmp_path, weights)
    np.testing.assert_allclose(model.predict_proba(X[90:]), expected, rtol=0, atol=1e-12)


def test_the_summary_and_the_tree_are_wekas_printout(tmp_path):
    X, y = mixed()
    printed = run(f"{W}trees.J48", "-no-cv", "-t", write_arff(tmp_path / "data.arff", X.assign(kind=y)))
    model = weka.J48().fit(X, y)
    assert model.summary() in printed
    assert f"------\n\n{model.tree_}\n\nNumber of Leaves  : \t{model.n_leaves_}\n" in printed
    assert model.graph().startswith("digraph")


@pytest.mark.parametrize(
    ("learner", "base", "classes"),
    [(None, f"{W}bayes.NaiveBayes", 3), (weka.Regressor("LinearRegression"), f"{W}functions.LinearRegression", 0)],
)
def test_the_wrapper_selects_as_on_the_command_line(learner, base, classes, tmp_path):
    X, y = mixed(classes)
    data = write_arff(tmp_path / "data.arff", X.assign(outcome=y))
    search = "weka.attributeSelection.BestFirst"
    printed = run_weka("weka.attributeSelection.WrapperSubsetEval", "-i", data, "-s", search, "-B", base)
    wrapper = weka.BestFirstWrapper(learner).fit(X, y)
    assert ",".join(map(str, wrapper.selected_ + 1)) == re.search(r"Selected attributes: ([\d,]+)", printed)[1]
    assert abs(wrapper.merit_) == pytest.approx(float(re.search(r"subset found: +(\S+)", printed)[1]), abs=5e-4)
    assert list(wrapper.transform(X)) == list(X.columns[wrapper.selected_])
    assert "Best first" in wrapper.summary()
    assert run(wrapper.call(), "-i", data).split("Selected")[-1] == printed.split("Selected")[-1]


@pytest.mark.parametrize("classes", [3, 0])
def test_a_pasted_configuration_gives_wekas_own_cross_validation(classes, tmp_path):
    X, y = mixed(classes, rows=103)
    command = f"{W}functions.MultilayerPerceptron -L 0.3 -M 0.2 -N 10 -V 0 -S 0 -E 20 -H a"  # depends on row order
    data = write_arff(tmp_path / "data.arff", X.assign(outcome=y))
    expected = parse_predictions(run(command, "-t", data, "-x", 10, "-s", 7, "-classifications", PREDICTIONS), y)
    model = (weka.Classifier if classes else weka.Regressor)(command)
    folds = weka.CrossValidation(seed=7).split(X, y)
    ours = [outputs(model.fit(X.iloc[train], y.iloc[train]), X.iloc[test]) for train, test in folds]
    np.testing.assert_allclose(np.concatenate(ours), expected, rtol=0, atol=1e-12)


def test_repeats_are_the_experimenters_runs(tmp_path):
    X, y = mixed(rows=53)
    data, results = write_arff(tmp_path / "data.arff", X.assign(kind=y)), tmp_path / "results.csv"
    producer = ["-P", "weka.experiment.CrossValidationResultProducer", "--", "-X", 5]
    scheme = ["-W", "weka.experiment.ClassifierSplitEvaluator", "--", "-W", f"{W}trees.RandomForest", "--", "-I", 5]
    listener = f"weka.experiment.CSVResultListener -O {results}"
    run_weka("weka.experiment.Experiment", "-r", "-L", 1, "-U", 3, "-T", data, "-D", listener, *producer, *scheme)
    errors = [
        weka.RandomForest(5).fit(X.iloc[train], y.iloc[train]).predict_proba(X.iloc[test])
        - pd.get_dummies(y.iloc[test]).sort_index(axis=1, key=lambda labels: labels.astype(str)).to_numpy()
        for train, test in weka.CrossValidation(5, 3).split(X, y)
    ]
    expected = pd.read_csv(results, quotechar="'")["Mean_absolute_error"]
    np.testing.assert_allclose([np.abs(fold).mean() for fold in errors], expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    ("model", "name", "confusion"),
    [
        (weka.J48(), "weather.numeric", [[7, 2], [3, 2]]),
        (weka.J48(), "iris", [[49, 1, 0], [0, 47, 3], [0, 2, 48]]),
        (weka.NaiveBayes(), "iris", [[50, 0, 0], [0, 48, 2], [0, 4, 46]]),
    ],
)
def test_published_confusion_matrices(model, name, confusion, shared):
    X, y = read_arff(shared / "arff" / f"{name}.arff")
    predicted = cross_val_predict(model, X, y, cv=weka.CrossValidation())
    assert confusion_matrix(y, predicted, labels=y.cat.categories).tolist() == confusion


def test_the_primers_tree(shared):
    tree = weka.J48().fit(*read_arff(shared / "arff" / "weather.numeric.arff"))
    assert (tree.n_leaves_, tree.tree_size_) == (5, 8)
    assert tree.tree_.startswith("outlook = sunny\n|   humidity <= 75: yes (2.0)")


@pytest.mark.parametrize(
    "command",
    [
        "trees.J48 -C 0.25 -M 1",
        "trees.RandomForest -I 5",
        "bayes.NaiveBayes",
        "functions.MultilayerPerceptron -N 10",
        "functions.SMO",
        "meta.LogitBoost -I 3",
    ],
)
def test_the_explorers_predictions_with_an_empty_class_a_lone_row_and_constant_columns(command, tmp_path):
    X, y = mixed()
    y = y.cat.set_categories(["c", "none", "a", "b", "lone"]).mask(y.index == 7, "lone")
    X = X.assign(flat=1.5, site=pd.Categorical(["x"] * len(y), ["x", "z"]))
    path = write_arff(tmp_path / "glass.arff", X.assign(kind=y))
    printed = run(W + command, "-t", path, "-x", 10, "-classifications", PREDICTIONS)
    expected = [line.split(",")[2].partition(":")[2] for line in printed.splitlines() if line[:1].isdigit()]
    data = bridge.read(path, target="kind")
    result = bridge.compare([W + command], data, cv=weka.CrossValidation(), n_jobs=1)
    assert result.predictions.query("toolchain == 'original'")["predicted"].tolist() == expected
    if "J48" not in command:
        assert result.agreement.query("toolchain == 'sklearn'")["verdict"].iloc[0].startswith("same")
