from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_diabetes, load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import bridge
from bridge import catalog, r, weka
from bridge.comparison.distribution import SEEDS_A_SIDE, Spread
from bridge.errors import InputError
from bridge.testing import assert_agree

X, y = (part[::3] for part in load_breast_cancer(return_X_y=True, as_frame=True))


def verdicts(result, toolchain="sklearn"):
    rows = result.agreement[result.agreement["toolchain"] == toolchain]
    return dict(zip(rows["model"], rows["verdict"], strict=True))


def compare(models, X=X, y=y, **options):
    return bridge.compare(models, X, y, cv=3, n_jobs=1, **options)


def test_twins_agree_and_naive_ports_do_not(tmp_path):
    exact = ["lasso", "svm", "cvst-svm", "pls", "spls", "weka-naive-bayes", "logitboost", "hsic-lasso", "knn"]
    result = compare([*exact, r.RandomForestClassifier(ntree=100, mtry="tune"), weka.J48()])
    expected = {"random-forest": "same-in-distribution", "j48": "different"}
    assert verdicts(result) == dict.fromkeys(exact, "same") | expected
    assert verdicts(result, "sklearn-default")["lasso"] == "different"
    assert "analogue" in result.agreement.query("model == 'j48'")["reason"].iloc[0]
    mtry = result.tuning.query("parameter == 'mtry'").pivot(index="fold", columns="toolchain", values="value")
    assert list(mtry["original"]) == list(mtry["sklearn"])
    pd.testing.assert_frame_equal(bridge.load(result.save(tmp_path / "run")).agreement, result.agreement)


def test_a_naive_port_of_a_random_method_is_judged_by_its_spread_too():
    numbers, target = load_diabetes(return_X_y=True)
    apart = r.RandomForestClassifier(ntree=100, nodesize=40)  # scikit-learn takes that for the size of a leaf
    result = compare({"alike": r.RandomForestClassifier(ntree=100), "apart": apart}, numbers, target > 140)
    assert verdicts(result, "sklearn-default") == {"alike": "same-in-distribution", "apart": "different"}


def test_a_large_cost_on_overlapping_classes_is_settled_by_a_tight_refit():
    generator = np.random.default_rng(0)
    table = np.column_stack([generator.normal(size=(190, 3)), generator.random((190, 6)) < 0.2])
    outcome = table[:, 0] + table[:, 4] + 2 * generator.normal(size=190) > 1
    result = compare(["fuzzy-svm", r.KsvmClassifier(kernel="vanilladot", C=100)], table, outcome)
    assert set(verdicts(result).values()) == {"same"}
    assert result.agreement["tight_difference"].notna().any()


def test_a_numeric_outcome_and_several_classes():
    numbers = compare(["elastic-net", "kernel-ridge", "svm", "pls", "spls"], *load_diabetes(return_X_y=True))
    classes = compare(["lasso", "svm", "fuzzy-svm"], *load_wine(return_X_y=True))
    assert set(verdicts(numbers).values()) == set(verdicts(classes).values()) == {"same"}
    assert classes.agreement["max_difference"].notna().all()


def test_separable_classes_leave_logistic_regression_without_one_answer():
    found = compare(["weka-logistic"]).agreement.iloc[0]
    assert found["verdict"] == "undetermined"


def test_a_wrong_mapping_in_the_catalog_is_caught(monkeypatch):
    entry = catalog.entry_named("pls")
    wrong = replace(entry, twin=lambda original: entry.twin(original).set_params(ncomp=3), tighten=None)
    monkeypatch.setitem(catalog.entries(), "pls", wrong)
    assert verdicts(compare(["pls"])) == {"pls": "different"}


def test_a_failing_original_is_reported_and_others_go_on():
    result = compare({"broken": r.KsvmClassifier(C=-1), "pls": "pls"})
    assert verdicts(result) == {"broken": "different", "pls": "same"}
    assert "failed in 3 folds" in result.agreement["reason"].iloc[0]


def test_unknown_and_unsuitable_names_list_the_valid_ones():
    with pytest.raises(InputError, match="did you mean 'lasso'"):
        compare(["laso"])
    with pytest.raises(InputError, match="does no classification"):
        compare(["kernel-ridge"])


@pytest.mark.parametrize(
    "model",
    [
        r.GlmnetClassifier(),
        r.KsvmClassifier(),
        r.RandomForestClassifier(ntree=100),
        make_pipeline(StandardScaler(), r.KsvmClassifier()),
    ],
    ids=repr,
)
def test_a_fitted_model_agrees_with_its_twin(model):
    model.fit(X, y)
    assert_agree(model, bridge.twin(model), X, y)


@pytest.mark.parametrize(
    ("model", "change"),
    [
        (r.GlmnetClassifier(lam=0.05), {"lam": 0.051}),
        (r.KsvmClassifier(sigma=0.03), {"C": 1.1}),
        (r.RandomForestClassifier(ntree=100), {"mtry": 30}),
        (r.RandomForestClassifier(ntree=100), {"ntree": 10}),
    ],
    ids=str,
)
def test_a_changed_parameter_is_caught(model, change):
    with pytest.raises(AssertionError, match="different"):
        assert_agree(model, bridge.twin(model).set_params(**change), X, y)


def test_a_users_own_port_passes_only_with_the_right_mapping():
    def port(C):
        return make_pipeline(StandardScaler(), LogisticRegression(C=C, solver="newton-cg"))

    assert_agree(r.GlmnetClassifier(alpha=0, lam=0.05), port(1 / (len(y) * 0.05)), X, y)
    with pytest.raises(AssertionError, match="different"):
        assert_agree(r.GlmnetClassifier(alpha=0, lam=0.05), port(1 / 0.05), X, y)


def test_the_rule_for_random_methods_passes_r_against_r():
    train = np.arange(len(y)) % 3 > 0
    forests = (r.RandomForestClassifier(ntree=100, random_state=seed).fit(X[train], y[train]) for seed in range(40))
    runs, generator = np.array([forest.predict_proba(X[~train]) for forest in forests]), np.random.default_rng(0)
    draws = (np.split(generator.permutation(runs)[: 2 * SEEDS_A_SIDE], 2) for _ in range(500))
    assert np.mean([Spread.of(list(first), list(second)).alike for first, second in draws]) > 0.98


def test_explain_closes_the_gap_and_its_lines_reproduce_r():
    X, y = load_diabetes(return_X_y=True, scaled=False)
    model = r.GlmnetRegressor(alpha=0.5, lam=2.0)
    found = bridge.explain(model, X, y)
    assert found.steps["difference"].iloc[0] > 0.05
    assert found.steps["difference"].iloc[-1] < 1e-5
    assert found.steps["removed"].sum() == pytest.approx(1, abs=1e-3)
    names = {"X": X[:350], "y": y[:350], "X_new": X[350:]}
    exec(found.code, names)
    tight = model.set_params(thresh=1e-16).fit(X[:350], y[:350])
    np.testing.assert_allclose(names["prediction"], tight.predict(X[350:]), atol=1e-4 * y.std())


def test_runs_that_no_seed_changes_are_alike_only_if_they_are_equal():
    steady = [np.linspace(0.1, 0.9, 9)] * SEEDS_A_SIDE
    assert Spread.of(steady, [run + 2e-16 for run in steady]).alike
    assert not Spread.of(steady, [run + 1e-6 for run in steady]).alike
