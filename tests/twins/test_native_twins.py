"""What the twins promise apart from R's numbers."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from bridge import native
from bridge.errors import InputError
from bridge.native import svm_machine
from bridge.native.r_random import RRandom
from tests.oracles import run_r
from tests.twins.tables import outputs, table


def test_the_generator_draws_what_r_draws(tmp_path):
    code = (
        "set.seed(42); cat(sample(10), sample(1e6, 3), sample(70000, 4, TRUE), sample(1), sprintf('%.17g', runif(3)))"
    )
    random = RRandom(42)
    draws = [random.sample(10), random.sample(10**6, 3), random.sample(70000, 4, replace=True), random.sample(1)]
    assert [*(np.concatenate(draws) + 1), *random.runif(3)] == [float(word) for word in run_r(code, tmp_path).split()]


@pytest.mark.parametrize(
    ("model", "grid", "name"),
    [
        (native.GlmnetRegressor(random_state=0), {"lam": ["min", "1se", 1.0], "alpha": [1, 0.5]}, "number"),
        (native.GlmnetClassifier(lambda_min_ratio=0.05), {"s": [0.1, 0.03, 0.001]}, "three"),
        (native.KsvmClassifier(random_state=0), {"C": [0.5, 4], "sigma": [None, 0.2]}, "three"),
        (native.KsvmRegressor(sigma=0.1), {"C": [0.5, 4], "epsilon": [0.1, 0.5]}, "number-factors"),
        (native.CvstKernelRidge(), {"lam": [0.1, 0.001], "sigma": [1, 5]}, "number"),
        (native.PlsClassifier(), {"ncomp": [1, 4, 2], "scale": [False, True]}, "three"),
        (native.SplsRegressor(), {"K": [1, 3], "eta": [0.3, 0.8]}, "number-wide"),
        (native.GbmClassifier(random_state=0), {"n_trees": [5, 20], "interaction_depth": [1, 2]}, "three"),
        (
            native.CaretClassifier("gbm", random_state=0),
            {"tune_grid": [{"n_trees": 10}, {"n_trees": 20}, {"interaction_depth": 2}, {"n_trees": [5, 9]}]},
            "two",
        ),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_grid_equals_its_single_fits(model, grid, name):
    X, y, X_new = table(name)
    settings = list(ParameterGrid(grid))
    for setting, shared in zip(settings, model.fit_grid(X, y, settings), strict=True):
        alone = clone(model).set_params(**setting).fit(X, y)
        for rows in (X_new, X_new[::-1]):
            np.testing.assert_allclose(outputs(shared, rows), outputs(alone, rows), atol=1e-9)
        np.testing.assert_array_equal(outputs(pickle.loads(pickle.dumps(shared)), X_new), outputs(shared, X_new))


def test_a_long_table_is_fitted_without_the_whole_kernel_matrix(monkeypatch):
    X, y, X_new = table("three")
    whole = native.KsvmClassifier(sigma=0.1, tol=1e-8).fit(X, y)
    monkeypatch.setattr(svm_machine, "_MOST_PRECOMPUTED", 10)
    cached = clone(whole).fit(X, y)
    assert cached.estimator_.kernel == "rbf"
    np.testing.assert_allclose(cached.decision_function(X_new), whole.decision_function(X_new), atol=1e-6)


@pytest.mark.parametrize("kernel", ["rbfdot", "laplacedot", "tanhdot"])
def test_kernel_ridge_exposes_scikit_learns_model(kernel):
    X, y, X_new = (np.asarray(part) for part in table("number"))
    model = native.CvstKernelRidge(kernel=kernel, offset=-1).fit(X, y)
    np.testing.assert_allclose(clone(model.estimator_).fit(X, y).predict(X_new), model.predict(X_new), rtol=1e-6)
    np.testing.assert_allclose(model.estimator_.predict(X_new), model.predict(X_new))


def test_maxnodes_limits_each_tree():
    X, y, _ = table("number")
    assert len(np.unique(native.RandomForestRegressor(1, maxnodes=4, random_state=0).fit(X, y).predict(X))) == 4


def test_tuning_mtry_moves_towards_the_one_useful_column():
    X = np.random.default_rng(0).normal(size=(120, 30))
    assert native.RandomForestRegressor(10, "tune", random_state=0).fit(X, X[:, 0]).tuned_["mtry"] > 10


def test_standardise_keeps_the_table_and_spares_constants_and_categories():
    X = pd.DataFrame({"a": [1, 2, np.nan, 6], "flat": 0.1, "kind": pd.Categorical(list("xyxy"))}, index=list("pqrs"))
    expected = X.assign(a=(X["a"] - X["a"].mean()) / X["a"].std(), flat=0.0)
    pd.testing.assert_frame_equal(native.Standardise().fit(X).transform(X.iloc[:, ::-1]), expected)


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (native.GlmnetClassifier(lam="best"), "'min', '1se'"),
        (native.GlmnetClassifier(alpha=2), "alpha mixes"),
        (native.GlmnetClassifier(nfolds=2), "at least 3 folds"),
        (native.GlmnetClassifier(type_measure="AUC"), "did you mean 'auc'"),
        (native.PlsClassifier(ncomp=11), "from 1 to 10"),
        (native.SplsClassifier(eta=1), "below 1"),
        (native.CvstSvmClassifier(nu=0.99), "infeasible"),
        (native.GbmClassifier(n_minobsinnode=40), "Lower n_minobsinnode"),
        (native.RandomForestClassifier(mtry="best"), "'tune'"),
        (native.CaretClassifier("glmnet", {"C": 1}), "tuning parameter"),
    ],
    ids=repr,
)
def test_bad_settings_are_refused(model, words):
    with pytest.raises(InputError, match=words):
        model.fit(*table("two")[:2])
