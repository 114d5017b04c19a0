"""Each twin against its original. The twin is made before the original is fitted, so it draws for itself."""

import numpy as np
import pytest
from sklearn.base import clone

from bridge import catalog, r
from bridge.comparison.distribution import Spread
from bridge.errors import InputError
from tests.twins.tables import CLASSES, NUMBERS, gap, outputs, table

pytestmark = pytest.mark.filterwarnings("ignore")
ROWS = np.arange(130)
THREE_FOLDS = {"tr_control": {"method": "cv", "number": 3}, "tune_length": 2}


def agree(original, name, **per_row):
    data, entry = table(name), catalog.entry_for(original)
    original = clone(original)
    if "random_state" in original.get_params():
        original.set_params(random_state=7)
    twin = catalog.twin(original).fit(data.X, data.y, **per_row)
    original.fit(data.X, data.y, **per_row)
    if gap(original, twin, data) > entry.tolerance and entry.tighten:
        original, twin = (side.fit(data.X, data.y, **per_row) for side in entry.tighten(original))
    assert gap(original, twin, data) <= entry.tolerance
    return original, twin


def glmnet(name, **settings):
    return (r.GlmnetRegressor if name in NUMBERS else r.GlmnetClassifier)(**settings)


@pytest.mark.parametrize("name", CLASSES + NUMBERS)
@pytest.mark.parametrize("alpha", [1, 0.4, 0])
def test_cv_glmnet_draws_the_same_folds_and_chooses_the_same_lambda(name, alpha):
    original, twin = agree(glmnet(name, alpha=alpha, nfolds=4, lambda_min_ratio=0.01), name)
    np.testing.assert_array_equal(twin.foldid_, original.foldid_)
    np.testing.assert_array_equal(twin.selected_, original.selected_)
    for attribute in ("lambda_", "lambdas_", "cvm_", "cvsd_", "coef_", "intercept_", "weights_"):
        np.testing.assert_allclose(getattr(twin, attribute), getattr(original, attribute), rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize(
    ("name", "measure"),
    [("two", "class"), ("two", "auc"), ("two", "mse"), ("two-wide", "auc"), ("three", "class"), ("number", "mae")],
)
def test_cv_glmnet_measures(name, measure):
    weights = 1.0 + ROWS[: len(table(name).y)] % 3
    model = glmnet(name, lam="min", type_measure=measure, lambda_min_ratio=0.01)
    original, twin = agree(model, name, sample_weight=weights)
    np.testing.assert_allclose(twin.cvm_, original.cvm_, rtol=1e-7)


@pytest.mark.parametrize("name", ["two", "number"])
@pytest.mark.parametrize(
    "settings",
    [
        {"lam": 0.02, "alpha": 0.5},
        {"s": 0.03},
        {"s": 1e-3, "lambda_min_ratio": 0.1},
        {"lam": 0.02, "intercept": False},
        {"lam": 0.02, "standardize": False},
        {"s": 0.03, "penalty_factor": [0, 2, np.inf, *[1] * 7]},
        {"extra": {"lambda": [0.01, 0.1, 0.03]}},
        {"nfolds": 44, "nlambda": 5},
    ],
    ids=str,
)
def test_glmnet_settings(name, settings):
    agree(glmnet(name, **settings), name)


def test_cv_glmnet_keeps_groups_together():
    _, twin = agree(r.GlmnetRegressor(), "number", groups=ROWS % 40)
    np.testing.assert_array_equal(twin.foldid_[:40], twin.foldid_[40:80])


def test_glmnet_beyond_500_columns_screens_as_r_does():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(30, 520)), random.normal(size=30)
    X[:, 3] = 0.1
    original = r.GlmnetRegressor(s=0.05).fit(X, y)
    np.testing.assert_allclose(catalog.twin(original).fit(X, y).coef_, original.coef_, atol=1e-10)


CLASSIFIERS = [
    r.KsvmClassifier(),
    r.KsvmClassifier(kernel="polydot", degree=2, scale=0.1),
    r.KsvmClassifier(kernel="laplacedot", type="nu-svc", nu=0.3),
    r.E1071Classifier(),
    r.E1071Classifier(kernel="linear", cost=0.1),
    r.CvstSvmClassifier(sigma=0.01, nu=0.4),
    r.PlsClassifier(ncomp=3),
    r.PlsClassifier(ncomp=3, scale=True, method="simpls"),
    r.SplsClassifier(K=3),
    r.SplsClassifier(eta=0.8, select="simpls"),
    r.NaiveBayes(fL=1),
    r.GbmClassifier(n_trees=30, interaction_depth=3, n_minobsinnode=5),
]
REGRESSORS = [
    r.KsvmRegressor(),
    r.KsvmRegressor(kernel="vanilladot", C=0.1),
    r.CvstKernelRidge(sigma=0.05),
    r.CvstKernelRidge(kernel="polydot", extra={"degree": 2}),
    r.PlsRegressor(ncomp=4, scale=True),
    r.SplsRegressor(K=3, scale_y=True),
    r.LmRegressor(),
]


@pytest.mark.parametrize("name", CLASSES)
@pytest.mark.parametrize("original", CLASSIFIERS, ids=repr)
def test_classifiers(original, name):
    original, twin = agree(original, name)
    np.testing.assert_array_equal(twin.predict(table(name).X_new), original.predict(table(name).X_new))


@pytest.mark.parametrize("name", NUMBERS)
@pytest.mark.parametrize("original", REGRESSORS, ids=repr)
def test_regressors(original, name):
    agree(original, name)


@pytest.mark.parametrize("link", ["logit", "probit", "cloglog", "cauchit"])
def test_glm_with_weights(link):
    agree(r.GlmClassifier(link), "two-factors", sample_weight=ROWS % 3)


@pytest.mark.parametrize("original", [r.PlsRegressor(3, scale=True), r.SplsRegressor(3, scale_y=True)], ids=repr)
def test_several_responses(original):
    X, y, X_new = table("number-wide")
    responses, columns = np.column_stack([y, X["bmi"]]), X.columns.drop("bmi")
    twin, original = (side.fit(X[columns], responses) for side in (catalog.twin(original), clone(original)))
    np.testing.assert_allclose(twin.predict(X_new), original.predict(X_new), rtol=1e-7)
    np.testing.assert_allclose(twin.coef_, original.coef_, rtol=1e-6, atol=1e-9)


def test_svm_class_weights():
    agree(r.KsvmClassifier(class_weights={"z": 3, "a": 1}), "two")
    agree(r.E1071Classifier(class_weights={"m": 0.1, "z": 3, "a": 1}), "three")


def test_glm_leaves_out_the_columns_that_r_does():
    X, y, _ = table("two")
    X = X.iloc[:, :3].assign(total=X.iloc[:, 0] + X.iloc[:, 1], constant=2.0, last=X.iloc[:, 4])
    original = r.GlmClassifier().fit(X, y)
    np.testing.assert_allclose(catalog.twin(original).fit(X, y).coef_, original.coef_, rtol=1e-7)
    assert "rank 5" in catalog.entry_for(original).undetermined(original, X, y)


def test_only_separable_classes_leave_glm_undetermined():
    X, y, _ = table("two")
    X, undetermined = X.iloc[:, :2], catalog.entry_named("glm").undetermined
    assert undetermined(r.GlmClassifier().fit(X, y), X, y) is None
    split = X.iloc[:, 0] > 14
    assert "separable" in undetermined(r.GlmClassifier().fit(X, split), X, split)


def test_gbm_with_missing_values_and_weights():
    X, y, X_new = table("two-factors")
    X, X_new = (part.mask(np.random.default_rng(0).random(part.shape) < 0.2) for part in (X, X_new))
    original = r.GbmClassifier(n_trees=40, interaction_depth=3, n_minobsinnode=4, random_state=1)
    twin = catalog.twin(original).fit(X, y, 1 + ROWS % 2)
    original.fit(X, y, 1 + ROWS % 2)
    np.testing.assert_allclose(twin.predict_proba(X_new), original.predict_proba(X_new), atol=1e-12)
    np.testing.assert_allclose(twin.feature_importances_, original.feature_importances_)


@pytest.mark.parametrize("name", ["two", "three", "two-factors", "number", "number-factors"])
def test_forests_agree_in_distribution(name):
    X, y, X_new = table(name)
    kind = r.RandomForestRegressor if name in NUMBERS else r.RandomForestClassifier
    originals = [kind(200, random_state=seed).fit(X, y) for seed in range(8)]
    twins = [catalog.twin(original).fit(X, y) for original in originals]
    assert Spread.of(*([outputs(model, X_new) for model in side] for side in (originals, twins))).alike
    importances = [np.mean([model.feature_importances_ for model in side], axis=0) for side in (originals, twins)]
    np.testing.assert_allclose(*importances, atol=0.02 * importances[0].sum())


@pytest.mark.parametrize("name", ["two", "number"])
@pytest.mark.parametrize("tuning", [{}, THREE_FOLDS | {"pre_process": ["center", "scale"]}], ids=["one", "tuned"])
@pytest.mark.parametrize("method", ["svmLinear", "svmRadial", "glmnet", "gbm", "glm", "pls", "knn"])
def test_caret(method, tuning, name):
    original, twin = agree((r.CaretRegressor if name in NUMBERS else r.CaretClassifier)(method, **tuning), name)
    assert twin.tuned_ == pytest.approx(original.tuned_)


def test_caret_bootstraps_groups_and_partial_grids():
    agree(r.CaretClassifier("spls", {"K": [1, 3], "eta": [0.3, 0.7]}, {"number": 2}), "two")
    agree(r.CaretClassifier("gbm", tr_control={"number": 2}, tune_length=2), "three")
    agree(r.CaretRegressor("svmRadial", **THREE_FOLDS), "number", groups=ROWS // 2)


@pytest.mark.parametrize(
    ("original", "name"),
    [
        (r.FindCorrelation(0.6), "two"),
        (r.FindCorrelation(0.3), "two-wide"),
        (r.FindCorrelation(0.3, exact=True, method="spearman"), "two-wide"),
        (r.FindCorrelation(0.5), "two-factors"),
        (r.Rfe("lmFuncs", (2, 4), number=4, random_state=1), "number"),
        (r.Rfe("lrFuncs", (2, 4), method="repeatedcv", number=3, repeats=2, rerank=True, random_state=1), "two"),
        (r.Rfe(sizes=(2, 4), estimator=r.CaretClassifier("glmnet"), number=3, random_state=1), "three"),
        (r.Rfe(sizes=(2, 4), estimator=r.CaretClassifier("gbm"), number=3, random_state=1), "two-factors"),
    ],
    ids=repr,
)
def test_selectors(original, name):
    X, y, _ = table(name)
    np.testing.assert_array_equal(catalog.twin(original).fit(X, y).selected_, clone(original).fit(X, y).selected_)


def test_forest_elimination_finds_rs_importances():
    X, y, _ = table("three")
    original = r.Rfe(sizes=[10], method="cv", number=3, random_state=1).fit(X, y)
    twin = catalog.twin(original).fit(X, y)
    by_column = [model.weights_[model.selected_.argsort()] for model in (original, twin)]
    np.testing.assert_allclose(*by_column, atol=2)


@pytest.mark.parametrize(
    ("original", "drawn"),
    [(r.GlmnetRegressor(), "foldid"), (r.KsvmRegressor(), "sigma"), (r.RandomForestRegressor(20, "tune"), "mtry")],
    ids=repr,
)
def test_the_twin_of_a_fitted_model_keeps_what_it_drew(original, drawn):
    fitted = clone(original).fit(*table("number")[:2])
    np.testing.assert_array_equal(catalog.twin(fitted).get_params()[drawn], getattr(fitted, f"{drawn}_"))


@pytest.mark.parametrize(
    "original",
    [
        r.GlmnetRegressor(extra={"lower.limits": 0}),
        r.KsvmClassifier(kernel="besseldot"),
        r.NaiveBayes(usekernel=True),
        r.CaretClassifier("nnet"),
        r.CaretClassifier("glm", pre_process="pca"),
        r.Rfe("ldaFuncs"),
    ],
    ids=repr,
)
def test_a_setting_without_a_twin_is_refused(original):
    with pytest.raises(InputError, match="twin"):
        catalog.twin(original)
