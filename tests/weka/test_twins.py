"""WEKA against the twins that the catalog gives."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, load_diabetes

import bridge
from bridge import catalog, native, weka
from bridge.comparison.distribution import SEEDS_A_SIDE, Spread
from bridge.errors import InputError
from bridge.weka.options import config_names
from tests.weka.by_hand import mixed, outputs, read_arff

NETWORK = weka.MultilayerPerceptron(learning_rate=0.05, training_time=20)


def scores(model, X):
    return model.decision_function(X) if hasattr(model, "decision_function") else outputs(model, X)


def gap(original, X, y, **fitting):
    """The largest held-out difference from the twin, with tight stopping rules where there are any."""
    entry, train = catalog.entry_for(original), len(y) * 3 // 4
    pair = entry.tighten(original) if entry.tighten else (clone(original), bridge.twin(original))
    first, second = (scores(model.fit(X[:train], y[:train], **fitting), X[train:]) for model in pair)
    return np.abs(first - second).max() / entry.tolerance


def wide():
    X, y = load_breast_cancer(return_X_y=True)
    return X[::20], y[::20]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "original",
    [
        weka.NaiveBayes(),
        weka.DecisionStump(),
        weka.SMO(),
        weka.SMO(3, "RBFKernel -G 0.2", "standardize"),
        weka.SMO(0.1, "PolyKernel -E 2 -L"),
        weka.Classifier("smo"),
        weka.Classifier("SMO -M -C 0.1"),
        weka.MultilayerPerceptron(training_time=20, hidden_layers=(3, 2)),
        weka.LogitBoost(),
        weka.LogitBoost(NETWORK, 3),
        weka.Classifier("LogitBoost -I 2 -W weka.classifiers.functions.MultilayerPerceptron -- -N 5"),
    ],
    ids=lambda original: original.call().removeprefix("weka.classifiers.")[:45],
)
def test_twins_agree_on_categories_and_gaps(original, classes):
    assert gap(original, *mixed(classes)) <= 1


@pytest.mark.parametrize("original", [weka.NaiveBayes(), weka.SMO(), weka.Logistic(1.0), weka.LogitBoost(), NETWORK])
def test_twins_agree_with_weights_and_with_more_columns_than_rows(original):
    assert gap(original, *mixed(2), sample_weight=np.random.default_rng(0).uniform(0.2, 3, 90)) <= 1
    assert gap(original, *wide()) <= 1


def test_the_regressing_perceptron_and_overlapping_logistic_classes_agree():
    assert gap(weka.MultilayerPerceptronRegressor(training_time=20), *mixed(0)) <= 1
    X, y = load_diabetes(return_X_y=True)
    assert gap(weka.Logistic(), X, y > 140) <= 1
    assert gap(weka.Logistic(), X, np.digitize(y, [100, 200])) <= 1


@pytest.mark.parametrize("name", ["diabetes", "vote", "labor"])
@pytest.mark.parametrize("original", [weka.SMO(), weka.Logistic(1.0), weka.NaiveBayes(), weka.LogitBoost()])
def test_twins_agree_on_wekas_own_files(original, name, shared):
    assert gap(original, *read_arff(shared / "arff" / f"{name}.arff")) <= 1


def test_logistic_regression_is_undetermined_only_where_classes_separate():
    undetermined = catalog.entry_for(weka.Logistic()).undetermined
    X, y = load_diabetes(return_X_y=True)
    assert undetermined(weka.Logistic().fit(*wide()), *wide())
    assert undetermined(weka.Logistic(1.0).fit(*wide()), *wide()) is None
    assert undetermined(weka.Logistic().fit(X, y > 140), X, y > 140) is None


@pytest.mark.parametrize("kind", [weka.RandomForest, weka.RandomForestRegressor])
def test_forests_are_the_same_in_distribution(kind):
    X, y = load_diabetes(return_X_y=True)
    y = y > 140 if kind is weka.RandomForest else y
    originals, twins = (
        [outputs(side(kind(40, seed=seed)).fit(X[:200], y[:200]), X[200:]) for seed in range(SEEDS_A_SIDE)]
        for side in (clone, bridge.twin)
    )
    assert Spread.of(originals, twins).alike


@pytest.mark.parametrize("learner", [None, weka.LogitBoost(num_iterations=2)])
def test_the_wrappers_twin_selects_the_same(learner):
    original = weka.BestFirstWrapper(learner).fit(*mixed())
    twin = bridge.twin(original).fit(*mixed())
    assert (twin.selected_.tolist(), twin.merit_) == (original.selected_.tolist(), pytest.approx(original.merit_))


@pytest.mark.parametrize("original", [weka.Logistic(0.5), weka.SMO(tolerance_parameter=1e-8), weka.RandomForest(10)])
def test_recipes_reproduce_the_twin(original):
    X, y = mixed(2)
    X = X.select_dtypes(float)
    names = {"X": X[:90].to_numpy(), "y": y[:90].to_numpy(), "X_new": X[90:].to_numpy()}
    exec(catalog.entry_for(original).recipe(clone(original).fit(names["X"], names["y"])), names)
    expected = scores(bridge.twin(original).fit(names["X"], names["y"]), names["X_new"])
    np.testing.assert_allclose(names["prediction"], expected, atol=1e-5)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("name", ["weka-logistic", "smo", "weka-naive-bayes", "logitboost", "perceptron", "weka"])
def test_explaining_ends_far_nearer_than_it_starts(name):
    X, y = load_diabetes(return_X_y=True, scaled=False)
    differences = bridge.explain(name, X[:150], y[:150] > 140).steps["difference"]
    assert differences.notna().all()
    assert differences.iloc[-1] < differences.iloc[0] / 50


def test_verdicts_through_compare():
    X, y = load_diabetes(return_X_y=True, as_frame=True)
    models = ["j48", "smo", "best-first", weka.Classifier("RandomForest -I 30"), weka.LogitBoost(weka.Regressor("M5P"))]
    agreement = bridge.compare(models, X[:150], pd.Series(y[:150] > 140, name="high"), cv=2, n_jobs=1).agreement
    twins = agreement[agreement["toolchain"] == "sklearn"]
    assert twins["verdict"].tolist() == ["different", "same", "same", "same-in-distribution", "different"]
    assert twins["reason"].iloc[[0, -1]].str.startswith("Expected").all()


@pytest.mark.parametrize("name", config_names())
def test_every_set_up_has_a_twin(name):
    assert catalog.has_twin(weka.Classifier(name))


def test_the_papers_set_up_reaches_its_twin():
    twin = bridge.twin(weka.Classifier("logitboost-perceptron"))
    assert isinstance(twin.estimator, native.Perceptron)
    assert (twin.estimator.learning_rate, twin.estimator.momentum, twin.num_iterations) == (0.001, 0.01, 10)


@pytest.mark.parametrize(
    "original",
    [
        weka.Classifier("IBk -K 3"),
        weka.Classifier("RandomForest -M 5"),
        weka.NaiveBayes(use_kernel_estimator=True),
        weka.SMO(kernel="Puk"),
    ],
)
def test_what_has_no_twin_is_not_given_another_model(original):
    with pytest.raises(InputError, match="twin"):
        bridge.twin(original)
