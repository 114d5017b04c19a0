"""Where a tool would silently do something else than the user meant."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from scipy.stats import norm
from sklearn.base import clone

from bridge import r
from bridge.errors import InputError, ToolError, ToolWarning
from tests.r.tables import AMOUNT, GAPPY, MIXED, NUMBERS, THREE, TWO, WEIGHTS, WIDE, assert_equal, numbers_from

CLASSIFIERS = [
    r.GlmnetClassifier(lam=0.02),
    r.KsvmClassifier(sigma=0.1),
    r.E1071Classifier(),
    r.PlsClassifier(scale=True),
    r.SplsClassifier(),
    r.RandomForestClassifier(ntree=25, random_state=0),
    r.NaiveBayes(),
    r.GbmClassifier(random_state=0),
    r.GlmClassifier(),
    r.CaretClassifier("glmnet"),
    r.CaretClassifier("svmLinear"),
]


def scores(model, X):
    values = getattr(model, model.score_method)(X)
    return values if values.ndim == 1 else values[:, 1] - 0.5


@pytest.mark.parametrize("model", CLASSIFIERS, ids=repr)
def test_any_labels_and_names_come_back_with_the_right_positive_class(model):
    ill = TWO == "yes"
    X = MIXED.set_axis(["y", "", "..1", "a`b\n", "naïve 1", "x", "if"], axis=1)
    backwards = pd.Series(pd.Categorical(np.where(ill, "ü 2", "NA"), ["ü 2", "unused", "NA"]))
    for y in (ill.astype(int), backwards, np.where(ill, "a", "")):
        fitted = clone(model).fit(X, y)
        predicted = fitted.predict(X.iloc[:, ::-1])
        assert (predicted == y).mean() > 0.7
        assert list(predicted) == list(fitted.classes_[(scores(fitted, X) > 0).astype(int)])


@pytest.mark.parametrize("model", [r.KsvmClassifier(), r.E1071Classifier(), r.GlmClassifier()], ids=repr)
def test_rows_with_gaps_are_refused_not_dropped(model):
    with pytest.raises(InputError, match="missing values"):
        clone(model).fit(GAPPY, TWO)
    with pytest.raises(InputError, match="missing values"):
        clone(model).fit(MIXED, TWO).predict(GAPPY)


@pytest.mark.parametrize("X", [NUMBERS, MIXED], ids=["matrix", "formula"])
@pytest.mark.parametrize(
    "model",
    [r.KsvmRegressor(sigma=0.1), r.E1071Classifier(gamma=0.1), r.CaretClassifier("svmRadial", {"sigma": 0.1, "C": 1})],
    ids=repr,
)
def test_a_constant_column_leaves_the_others_scaled(model, X):
    y = AMOUNT if isinstance(model, r.KsvmRegressor) else TWO
    padded = X.assign(flat=3.0)
    expected = numbers_from(clone(model).fit(X, y), X)
    np.testing.assert_allclose(numbers_from(clone(model).fit(padded, y), padded), expected, atol=5e-3)


def test_naive_bayes_has_posteriors_where_klar_underflows():
    X = WIDE.to_numpy() * 1000
    logs = [
        np.log((label == TWO).mean()) + norm(rows.mean(0), rows.std(0, ddof=1)).logpdf(X[:5]).sum(1)
        for label, rows in (("no", X[TWO == "no"]), ("yes", X[TWO == "yes"]))
    ]
    assert np.exp(logs).max() == 0
    assert_equal(r.NaiveBayes().fit(X, TWO).predict_proba(X[:5]), softmax(logs, axis=0).T)


@pytest.mark.filterwarnings("ignore::bridge.errors.ToolWarning")
@pytest.mark.parametrize("column", ["v0", "site"])
@pytest.mark.parametrize("model", [CLASSIFIERS[i] for i in (0, 1, 2, 5, 6, 7, 8)], ids=repr)
def test_a_single_column_is_enough(model, column):
    y = MIXED.v0 > 0 if column == "v0" else MIXED.site == "east"
    assert clone(model).fit(MIXED[[column]], y).score(MIXED[[column]], y) > 0.9


def test_glmnet_on_one_column_has_one_coefficient():
    model = r.GlmnetRegressor(lam=0, thresh=1e-14).fit(NUMBERS[["v0"]], AMOUNT)
    np.testing.assert_allclose([*model.coef_, model.intercept_], np.polyfit(NUMBERS.v0, AMOUNT, 1))


def test_glmnet_keeps_groups_whole_and_reports_its_draws():
    groups = np.repeat(list("abcdefghijklmnopqrst"), 5)
    model = r.GlmnetRegressor(lam="min", nfolds=4, random_state=0).fit(MIXED, AMOUNT, groups=groups)
    assert set(model.foldid_) == {1, 2, 3, 4}
    assert (pd.Series(model.foldid_).groupby(groups).nunique() == 1).all()
    assert model.tuned_ == {"lam": model.lambdas_[model.cvm_.argmin()]}
    assert {"v0", "v1", "site"} <= set(MIXED.columns[model.selected_])
    assert list(np.abs(model.weights_)) == sorted(np.abs(model.weights_), reverse=True)


@pytest.mark.parametrize("model", [r.GlmnetClassifier(lam=0.01), r.GlmClassifier()], ids=repr)
def test_coefficients_favour_the_second_class_whatever_the_levels_order(model):
    model = clone(model).fit(NUMBERS, pd.Series(pd.Categorical(TWO, ["yes", "no"])))
    assert model.coef_[0, 0] > 0
    assert_equal(NUMBERS @ model.coef_[0] + model.intercept_, model.decision_function(NUMBERS))


@pytest.mark.parametrize("model", [r.RandomForestClassifier(ntree=2), r.CaretClassifier(extra={"ntree": 2})], ids=repr)
def test_tied_votes_go_to_the_first_class(model):
    model = clone(model).fit(WIDE[:60], TWO[:60])
    tied = model.predict_proba(WIDE)[:, 0] == 0.5
    assert tied.sum() > 10
    assert set(model.predict(WIDE)[tied]) == {"no"}


def test_tunerf_survives_flawless_forests_and_few_columns():
    X = np.add.outer((TWO == "yes") * 10.0, np.arange(9))
    assert r.RandomForestClassifier(ntree=10, mtry="tune").fit(X, TWO).score(X, TWO) == 1
    assert r.RandomForestRegressor(ntree=10, mtry="tune").fit(NUMBERS.iloc[:, :2], AMOUNT).tuned_["mtry"] in (1, 2)


def test_spls_predicts_in_the_units_of_y():
    expected = r.SplsRegressor().fit(NUMBERS, AMOUNT).predict(NUMBERS)
    assert_equal(r.SplsRegressor(scale_y=True).fit(NUMBERS, AMOUNT).predict(NUMBERS), expected)


def test_find_correlation_keeps_what_has_no_correlation():
    assert r.FindCorrelation().fit_transform(MIXED.assign(flat=1.0)).shape[1] == 8
    assert r.FindCorrelation().fit_transform(MIXED.assign(flat=1.0, twice=MIXED.v0 * 2)).shape[1] == 8


@pytest.mark.parametrize("method", ["gbm", "glmnet"])
def test_rfe_ranks_by_any_caret_method_and_keeps_groups_whole(method):
    selector = r.Rfe(sizes=[2], estimator=r.CaretClassifier(method), number=3, metric="ROC", random_state=0)
    assert {0, 1} <= set(selector.fit(MIXED, TWO, groups=np.arange(100) // 2).selected_)
    assert "index = group_resamples" in selector.call()


def test_caret_completes_a_setting_and_tunes_over_lists():
    tuned = r.CaretClassifier("svmRadial", {"C": 2}).fit(NUMBERS, TWO).tuned_
    assert tuned["C"] == 2 and tuned["sigma"] > 0
    model = r.CaretRegressor("knn", {"k": [1, 9]}, {"method": "cv", "number": 3}).fit(NUMBERS, AMOUNT)
    assert model.tuned_["k"] == model.results_.k[model.results_.RMSE.idxmin()]


def test_no_seed_means_a_new_draw_even_after_a_seeded_fit():
    def drawn_after_a_seed():
        r.KsvmClassifier(random_state=0).fit(NUMBERS, TWO)
        return r.KsvmClassifier().fit(NUMBERS, TWO).sigma_

    assert drawn_after_a_seed() != drawn_after_a_seed()


REFUSED = [
    (r.GlmnetClassifier(extra={"lamda": 1}), "does not read 'lamda'"),
    (r.GlmnetClassifier(lam=0.1, extra={"grouped": False}), "does not read 'grouped'"),
    (r.GlmnetClassifier(extra={"alpha": 0}), "alpha is a parameter"),
    (r.GlmnetClassifier(lam=0.1, s=0.2), "Set only one"),
    (r.GlmnetClassifier(lam="best"), "'min' or '1se'"),
    (r.GlmnetClassifier(foldid=[1, 2, 3]), "100 rows"),
    (r.GlmnetClassifier(extra={"control": {"thres": 1}}), "does not read 'thres'"),
    (r.PlsClassifier(extra={"n_components": 1}), "does not read 'n_components'"),
    (r.KsvmClassifier(extra={"gamma": 1}), "does not read 'gamma'"),
    (r.KsvmClassifier(type="eps-svr"), "C-svc"),
    (r.KsvmClassifier(C=-1), "above 0"),
    (r.KsvmClassifier(extra={"cache": print}), "numbers, text"),
    (r.E1071Classifier(extra={"C": 1}), "does not read 'C'"),
    (r.CvstSvmClassifier(kernel="system"), "rbfdot"),
    (r.RandomForestClassifier(extra={"n_estimators": 5}), "does not read"),
    (r.RandomForestClassifier(extra={"classwt": {"maybe": 1}}), "'no', 'yes'"),
    (r.SplsClassifier(select="pls"), "pls2"),
    (r.GbmClassifier(n_minobsinnode=30), "Lower `n_minobsinnode`"),
    (r.CaretClassifier("svmradial"), "svmRadial"),
    (r.CaretClassifier("rf", extra={"ntrees": 5}), "does not read 'ntrees'"),
    (r.CaretClassifier("knn", {"K": 3}), "tuned by 'k'"),
    (r.CaretClassifier("knn", tr_control={"selectionFunction": "quit"}), "oneSE"),
]


@pytest.mark.parametrize(("model", "complaint"), REFUSED, ids=lambda value: repr(value)[:60])
def test_a_setting_that_the_tool_would_ignore_or_mangle_is_refused(model, complaint):
    with pytest.raises(InputError, match=complaint):
        model.fit(NUMBERS, TWO)


def test_data_that_the_tool_would_mishandle_is_refused():
    with pytest.raises(InputError, match="Only binary"):
        r.GlmClassifier().fit(NUMBERS, THREE)
    with pytest.raises(InputError, match="all are constant"):
        r.RandomForestClassifier().fit(np.ones((100, 2)), TWO)
    with pytest.raises(InputError, match="'flat' is constant"):
        r.PlsRegressor(scale=True).fit(NUMBERS.assign(flat=1.0), AMOUNT)
    with pytest.raises(InputError, match="would ignore sample_weight"):
        r.CaretClassifier("knn").fit(NUMBERS, TWO, sample_weight=WEIGHTS)


def test_call_needs_no_fit():
    assert "class.weights" in r.E1071Classifier(class_weights={"yes": 2, "no": 1}).call()


def test_text_in_extra_stays_text():
    with pytest.raises(ToolError, match="should be one of"):
        r.GlmnetClassifier(lam=0.1, extra={"type_logistic": 'Newton"); quit("no'}).fit(NUMBERS, TWO)


def test_rs_warnings_reach_python_and_nothing_is_printed(capfd):
    with pytest.warns(ToolWarning, match="converge"):
        r.GlmClassifier(maxit=1).fit(NUMBERS, TWO)
    with warnings.catch_warnings(action="error"):
        r.CaretClassifier("gbm").fit(NUMBERS, TWO).predict(NUMBERS)
    assert capfd.readouterr() == ("", "")


GRIDS = [
    (
        r.GlmnetClassifier(random_state=0),
        THREE,
        [{"s": 0.1}, {"s": 0.01}, {"s": 1e-7}, {"lam": "min"}, {}, {"lam": 0.1}],
    ),
    (r.GlmnetClassifier(), TWO, [{"s": 0.1}, {"s": 0.01}, {"s": 0.01, "alpha": 0.5}]),
    (r.PlsClassifier(), THREE, [{"ncomp": 3}, {"ncomp": 1}, {"ncomp": 2, "scale": True}]),
    (r.PlsRegressor(), np.c_[AMOUNT, WEIGHTS], [{"ncomp": 1}, {"ncomp": 4}]),
    (r.KsvmRegressor(random_state=0), AMOUNT, [{"C": 1}, {"C": 4}, {"sigma": 0.5}]),
]


@pytest.mark.parametrize(("model", "y", "settings"), GRIDS, ids=lambda value: type(value).__name__)
def test_a_grid_equals_its_single_fits(model, y, settings):
    for member, setting in zip(model.fit_grid(NUMBERS, y, settings), settings, strict=True):
        alone = clone(model).set_params(**setting).fit(NUMBERS, y)
        for X in (NUMBERS[:7], NUMBERS[7:14]):
            assert_equal(numbers_from(member, X), numbers_from(alone, X))
            assert list(np.ravel(member.predict(X))) == pytest.approx(list(np.ravel(alone.predict(X))))
        assert_equal(numbers_from(pickle.loads(pickle.dumps(member)), NUMBERS), numbers_from(alone, NUMBERS))
        assert_equal(getattr(member, "coef_", 0), getattr(alone, "coef_", 0))


@pytest.mark.parametrize(
    "model", [r.CvstSvmClassifier(), r.KsvmClassifier(type="nu-svc"), r.E1071Classifier(type="nu-classification")]
)
def test_a_nu_too_large_for_the_smallest_class_is_named_with_its_limit(model):
    y = np.where(np.arange(100) < 5, "rare", "common")
    X = np.random.default_rng(0).normal(size=(100, 3))
    with pytest.raises(InputError, match=r"at most 0\.1, as 'rare' has 5 rows"):
        model.fit(X, y)
    assert len(clone(model).set_params(nu=0.09).fit(X, y).predict(X)) == 100
