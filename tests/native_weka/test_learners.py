"""Held-out predictions against WEKA's command line."""

import platform

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer

from bridge.native import LogitBoost, Perceptron, PerceptronRegressor, Stump, WekaNaiveBayes
from tests.native_weka.weka_cli import BAYES, BOOST, NETWORK, STUMP, held_out, mixed_table

TRAIN = 60
SLOW = Perceptron(learning_rate=0.01, momentum=0.01, training_time=60)
OVER_SLOW = f"-W {NETWORK} -- -L 0.01 -M 0.01 -N 60"


def assert_equals_weka(folder, model, command, X, y, train=TRAIN, weights=None):
    model.fit(X[:train], y[:train], sample_weight=weights)
    if hasattr(model, "predict_proba"):
        ours = pd.DataFrame(model.predict_proba(X[train:]), columns=model.classes_)[y.cat.categories]
    else:
        ours = model.predict(X[train:])
    np.testing.assert_allclose(ours, held_out(folder, command, X, y, train, weights), rtol=0, atol=1e-9)


@pytest.mark.parametrize(("classes", "weighted"), [(2, False), (3, True)])
@pytest.mark.parametrize(
    ("model", "command"),
    [
        (WekaNaiveBayes(), BAYES),
        (Stump(), STUMP),
        (Perceptron(), NETWORK),
        (LogitBoost(), BOOST),
        (LogitBoost(SLOW), f"{BOOST} {OVER_SLOW}"),
    ],
)
def test_classifiers(tmp_path, model, command, classes, weighted):
    weights = np.random.default_rng(1).uniform(0.2, 2, TRAIN) if weighted else None
    assert_equals_weka(tmp_path, model, command, *mixed_table(classes=classes), weights=weights)


@pytest.mark.parametrize(
    ("model", "command", "classes"),
    [
        (LogitBoost(num_iterations=25, shrinkage=0.3, z_max=2.2), f"{BOOST} -I 25 -H 0.3 -Z 2.2", 4),
        (LogitBoost(num_iterations=50, likelihood_threshold=0.02), f"{BOOST} -I 50 -L 0.02", 2),
        (LogitBoost(SLOW, use_estimated_priors=True), f"{BOOST} -use-estimated-priors {OVER_SLOW}", 3),
        (Perceptron(hidden_layers="0", seed=5), f"{NETWORK} -H 0 -S 5", 3),
        (Perceptron(hidden_layers="t, 8,o", decay=True), f"{NETWORK} -H t,8,o -D", 3),
        (Perceptron(hidden_layers=16, nominal_to_binary_filter=False), f"{NETWORK} -H 16 -B", 2),
        (Perceptron(0.01, normalize_attributes=False, training_time=20), f"{NETWORK} -L 0.01 -I -N 20", 2),
        (PerceptronRegressor(0.05), f"{NETWORK} -L 0.05", 0),
        (
            PerceptronRegressor(0.01, hidden_layers="i,3", normalize_numeric_class=False),
            f"{NETWORK} -L 0.01 -H i,3 -C",
            0,
        ),
        (PerceptronRegressor(1.0, hidden_layers="0"), f"{NETWORK} -L 1 -H 0", 0),  # Diverges, and restarts.
    ],
)
def test_options(tmp_path, model, command, classes):
    assert_equals_weka(tmp_path, model, command, *mixed_table(classes=classes, seed=2))


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="Java rounds exp differently elsewhere")
@pytest.mark.parametrize("classes", [2, 4])
def test_boosting_at_the_default_rate_where_one_wrong_bit_gives_another_model(tmp_path, classes):
    model = LogitBoost(Perceptron(training_time=300), num_iterations=3)
    assert_equals_weka(tmp_path, model, f"{BOOST} -I 3 -W {NETWORK} -- -N 300", *mixed_table(classes=classes))


@pytest.mark.parametrize(("model", "command"), [(WekaNaiveBayes(), BAYES), (Stump(), STUMP), (LogitBoost(), BOOST)])
def test_few_rows_where_many_columns_tie(tmp_path, model, command):
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    rows = X.sample(120, random_state=0).index
    y = y[rows].astype(pd.CategoricalDtype([1, 0]))
    assert_equals_weka(tmp_path, model, command, X.loc[rows].round(2), y, train=24)


@pytest.mark.parametrize(
    ("model", "command"),
    [(WekaNaiveBayes(), BAYES), (Stump(), STUMP), (LogitBoost(), BOOST), (LogitBoost(SLOW), f"{BOOST} {OVER_SLOW}")],
)
def test_columns_that_say_nothing_in_training(tmp_path, model, command):
    X, y = mixed_table(missing=0)
    X = X[["age", "marker"]].copy()
    X[:TRAIN] = 3.0, np.nan
    assert_equals_weka(tmp_path, model, command, X, y)


def test_naive_bayes_where_spreads_are_tiny_or_mere_rounding(tmp_path):
    X, y = mixed_table()
    X = X.assign(marker=X.marker * 1e-10, batch=X.batch + 1234567.891)
    assert_equals_weka(tmp_path, WekaNaiveBayes(), BAYES, X, y, weights=np.arange(TRAIN) % 4 / 2)


@pytest.mark.parametrize(("model", "command"), [(WekaNaiveBayes(), BAYES), (LogitBoost(SLOW), f"{BOOST} {OVER_SLOW}")])
def test_real_genotypes(tmp_path, shared, model, command):
    table = pd.read_csv(shared / "studies" / "snps.csv", index_col=0).sample(300, random_state=0)
    table = table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), "category"))
    assert_equals_weka(tmp_path, model, command, table.drop(columns="asthma"), table.asthma, train=200)
