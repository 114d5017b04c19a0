"""WEKA against the twins that the catalog gives."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline

import bridge
from bridge import catalog, native, weka
from bridge.comparison.distribution import SEED_SPACING, SEEDS_A_SIDE, Spread
from bridge.errors import InputError
from bridge.evaluation import Preparation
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


def forest_spread(kind, X, y, make_other=bridge.twin, **settings):
    train = len(y) // 2
    seeds = range(0, SEEDS_A_SIDE * SEED_SPACING, SEED_SPACING)
    originals, others = (
        [outputs(side(kind(40, seed=seed, **settings)).fit(X[:train], y[:train]), X[train:]) for seed in seeds]
        for side in (clone, make_other)
    )
    return Spread.of(originals, others)


def banded_diabetes(gaps):
    """Two columns become categories of six levels, and the numeric ones get gaps."""
    X, y = load_diabetes(return_X_y=True, as_frame=True)
    bands = {name: pd.qcut(X[name], 6, labels=list("fbdace")) for name in ("bmi", "bp")}
    return X.mask(np.random.default_rng(0).random(X.shape) < gaps).assign(**bands), y


@pytest.mark.parametrize("settings", [{}, {"max_depth": 2, "num_features": 1}, {"bag_size_percent": 20}], ids=str)
@pytest.mark.parametrize("kind", [weka.RandomForest, weka.RandomForestRegressor])
def test_forests_are_the_same_in_distribution_with_categories_and_gaps_too(kind, settings):
    for X, y in (load_diabetes(return_X_y=True), banded_diabetes(gaps=0.2)):
        assert forest_spread(kind, X, y > 140 if kind is weka.RandomForest else y, **settings).alike


def test_a_forest_that_fills_gaps_and_codes_levels_is_told_apart():
    X, y = banded_diabetes(gaps=0.2)

    def port(original):
        return make_pipeline(Preparation(), RandomForestClassifier(40, random_state=original.seed))

    assert not forest_spread(weka.RandomForest, X, y > 140, port).alike


def test_forests_of_three_classes_share_out_gaps_in_categories():
    assert forest_spread(weka.RandomForest, *mixed(3, rows=178)).alike


def test_the_forests_importances_are_wekas_mean_gains():
    X, y = banded_diabetes(gaps=0.1)
    original = weka.RandomForest(200, compute_attribute_importance=True).fit(X, y > 140)
    twin = bridge.twin(original).fit(X, y > 140)
    np.testing.assert_allclose(twin.feature_importances_, original.feature_importances_, rtol=0.15)


def test_wekas_regression_tree_recounts_the_rows_after_a_gap_in_a_category():
    X, y = pd.DataFrame({"g": [None] + ["a"] * 10 + ["b"] * 10}), np.repeat([5.0, 0, 10], [1, 10, 10])
    gap_first, gap_last = (weka.Regressor("RandomTree").fit(X[::step], y[::step]).predict(X[1:2]) for step in (1, -1))
    assert gap_first > 10 * gap_last
    forest = weka.RandomForestRegressor(5).fit(X, y)
    assert "twice" in catalog.entry_for(forest).expected_gap(forest, X, y)


def test_smo_is_undetermined_only_where_no_row_lies_on_the_margin():
    undetermined, X, y = catalog.entry_for(weka.SMO()).undetermined, np.arange(4.0)[:, None], [0, 0, 1, 1]
    assert "intercept" in undetermined(weka.SMO(0.01).fit(X, y), X, y)
    assert undetermined(weka.SMO(100).fit(X, y), X, y) is None


def test_the_wrapper_and_its_twin_agree_when_there_are_groups():
    X, y = mixed()
    result = bridge.compare(["best-first"], X, y, groups=np.arange(len(y)) // 3, cv=3, n_jobs=1)
    assert result.agreement.query("toolchain == 'sklearn'")["verdict"].tolist() == ["same"]


@pytest.mark.parametrize("learner", [None, weka.LogitBoost(num_iterations=2)])
def test_the_wrappers_twin_selects_the_same(learner):
    original = weka.BestFirstWrapper(learner).fit(*mixed())
    twin = bridge.twin(original).fit(*mixed())
    assert (twin.selected_.tolist(), twin.merit_) == (original.selected_.tolist(), pytest.approx(original.merit_))


@pytest.mark.parametrize("original", [weka.Logistic(0.5), weka.SMO(tolerance_parameter=1e-8)])
def test_recipes_reproduce_the_twin(original):
    X, y = mixed(2)
    X = X.select_dtypes(float)
    names = {"X": X[:90].to_numpy(), "y": y[:90].to_numpy(), "X_new": X[90:].to_numpy()}
    exec(catalog.entry_for(original).recipe(clone(original).fit(names["X"], names["y"])), names)
    expected = scores(bridge.twin(original).fit(names["X"], names["y"]), names["X_new"])
    np.testing.assert_allclose(names["prediction"], expected, atol=1e-5)


def test_the_forests_recipe_is_the_same_in_distribution():
    X, y = load_diabetes(return_X_y=True)

    def from_recipe(original):
        names = {"X": X[:20], "y": y[:20] > 140, "X_new": X[:1]}
        exec(catalog.entry_for(original).recipe(original.fit(names["X"], names["y"])), names)
        return names["model"]

    assert forest_spread(weka.RandomForest, X, y > 140, from_recipe).alike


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
