import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_diabetes, load_iris
from sklearn.decomposition import PCA
from sklearn.feature_selection import RFE, SelectFromModel, SelectKBest, f_classif
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC

import bridge
from bridge.errors import InputError
from bridge.evaluation import Candidate, Execution, make_folds, run_candidates
from bridge.tables import as_dataset
from tests.evaluation.spies import Fragile, table

FOLDS = StratifiedKFold(3, shuffle=True, random_state=1)


def run(models, X, y, **options):
    return bridge.evaluate(models, X, y, **{"cv": FOLDS, "n_jobs": 1, **options})


def by_sample(result, model=None):
    rows = result.predictions
    return (rows if model is None else rows[rows["model"] == model]).sort_values("sample")


def test_predictions_equal_cross_val_predict():
    X, y = table()
    model = make_pipeline(StandardScaler(), SelectKBest(k=3), LogisticRegression())
    result = run(model, X, y)
    rows, expected = by_sample(result), cross_val_predict(model, X, y, cv=FOLDS, method="predict_proba")
    np.testing.assert_allclose(rows[["probability_case", "probability_control"]], expected, rtol=1e-12)
    assert rows["score"].equals(rows["probability_case"])
    assert rows["predicted"].tolist() == cross_val_predict(model, X, y, cv=FOLDS).tolist()
    aucs = [roc_auc_score(y[test] == "case", expected[test, 0]) for _, test in FOLDS.split(X, y)]
    assert result.summary.iloc[0][["metric", "estimate"]].tolist() == ["auc", pytest.approx(np.mean(aucs))]


def test_arrays_stay_arrays_with_every_column():
    X, y = load_diabetes(return_X_y=True)
    X = np.column_stack([np.arange(len(X)), X])
    model = make_pipeline(FunctionTransformer(lambda values: values[:, 1:4]), Ridge())
    expected = cross_val_predict(model, X, y, cv=KFold(3))
    np.testing.assert_allclose(by_sample(run(model, X, y, cv=KFold(3)))["predicted"], expected, rtol=1e-12)


@pytest.mark.parametrize(("positive", "sign"), [("control", 1), ("case", -1)])
def test_an_svm_is_scored_by_its_decision_value_towards_the_positive_class(positive, sign):
    X, y = table()
    expected = cross_val_predict(SVC(), X, y, cv=FOLDS, method="decision_function")
    np.testing.assert_allclose(by_sample(run(SVC(), X, y, positive=positive))["score"], sign * expected)


def test_a_model_can_name_its_score():
    class ByMargin(LogisticRegression):
        score_method = "decision_function"

    rows = run(ByMargin(), *table()).predictions
    np.testing.assert_allclose(1 / (1 + np.exp(-rows["score"])), rows["probability_case"])


def test_a_class_absent_from_training_gets_no_probability():
    X, y = load_iris(return_X_y=True)
    result = run([GaussianNB(), SVC(decision_function_shape="ovo")], X, y, cv=[(np.arange(50, 140), np.arange(0, 50))])
    rows = by_sample(result, "GaussianNB")
    assert (rows["probability_0"] == 0).all()
    np.testing.assert_allclose(rows["probability_1"] + rows["probability_2"], 1)
    assert result.messages.empty


def test_a_categorical_outcome_keeps_its_labels_whatever_its_order():
    X, y = table()
    ordered = y.astype(pd.CategoricalDtype(["control", "case"]))
    columns = ["truth", "predicted", "score", "probability_case"]
    pd.testing.assert_frame_equal(*(run(GaussianNB(), X, each).predictions[columns] for each in (y, ordered)))


def messy():
    X, y = table()
    X.loc[[3, 17], "f2"] = np.nan
    X.insert(0, "flat", 1.0)
    X["site"] = np.where((y == "case") ^ (np.arange(len(y)) % 10 == 0), "north", np.tile(["east", "west"], 30))
    return X, y


def test_preparation_is_added_and_selections_keep_the_users_names():
    model = make_pipeline(StandardScaler(), SelectKBest(k=5), RFE(LogisticRegression(), n_features_to_select=2), SVC())
    result = run(model, *messy())
    assert result.messages.empty
    assert result.selections.query("rank == 1")["feature"].tolist() == ["site"] * 3
    assert set(result.selections["feature"]) == {"site", "f0"}
    counts = result.details["step_counts"].query("fold == 0")
    assert counts["features"].tolist() == [9, 9, 5, 2]


def test_a_pipeline_that_prepares_its_own_data_is_left_alone():
    X, y = messy()
    columns = make_column_transformer((OneHotEncoder(), ["site"]), (SimpleImputer(), ["f0", "f2"]))
    model = make_pipeline(columns, SelectKBest(k=1), LogisticRegression())
    result = run(model, X, y)
    expected = cross_val_predict(model, X, y, cv=FOLDS, method="predict_proba")[:, 0]
    np.testing.assert_allclose(by_sample(result)["score"], expected)
    assert set(result.selections["feature"]) == {"site"}


def test_selections_are_ranked_by_the_selectors_scores():
    X, y = table()
    chosen = run(make_pipeline(SelectKBest(k=3), GaussianNB()), X, y).selections.query("fold == 0")
    train, _ = next(FOLDS.split(X, y))
    expected = pd.Series(f_classif(X.iloc[train], y[train])[0], X.columns).nlargest(3)
    assert chosen["feature"].tolist() == expected.index.tolist()
    assert chosen["rank"].tolist() == [1, 2, 3]
    np.testing.assert_allclose(chosen["weight"], expected)


def test_components_are_not_passed_off_as_columns():
    chosen = run(make_pipeline(PCA(), SelectKBest(k=1), GaussianNB()), *table()).selections
    assert chosen["feature"].str.startswith("pca").all()


def test_what_a_step_tunes_and_reports_is_kept_by_fold():
    class Telling(GaussianNB):
        tool = "R"

        def fit(self, X, y):
            self.tuned_, self.details_ = {"rows": len(X)}, {"sizes": pd.DataFrame({"rows": [len(X)]})}
            return super().fit(X, y)

    result = run({"own": Telling(), "search": GridSearchCV(SVC(), {"kernel": ["linear"]}, cv=2)}, *table())
    assert result.tuning[["parameter", "value"]].to_numpy().tolist() == [["rows", 40]] * 3 + [["kernel", "linear"]] * 3
    assert result.details["sizes"][["fold", "rows"]].to_numpy().tolist() == [[0, 40], [1, 40], [2, 40]]
    assert dict(result.summary[["model", "toolchain"]].to_numpy()) == {"own": "original", "search": "sklearn"}


def test_failures_and_warnings_stay_with_their_fold_and_model():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        result = run({"fragile": Fragile(), "hasty": LogisticRegression(max_iter=1), "sound": GaussianNB()}, *table())
    notes = result.summary.groupby("model")["note"].first()
    assert notes["fragile"] == "1 of 3 folds failed (ValueError: row 0 is missing)"
    assert notes["hasty"] == "3 of 3 folds did not converge"
    assert notes["sound"] == ""
    assert "row 0 is missing" in repr(result)


def test_the_warning_before_a_failure_is_kept():
    class Doomed(GaussianNB):
        def fit(self, X, y):
            warnings.warn("the path ended early", stacklevel=1)
            raise ValueError("replacement has length zero")

    messages = run({"doomed": Doomed(), "sound": GaussianNB()}, *table()).messages.query("fold == 0")
    assert messages["text"].tolist() == ["the path ended early", "ValueError: replacement has length zero"]


@pytest.mark.parametrize("model", [LogisticRegression(), SVC()])
def test_an_empty_selection_predicts_the_base_rate(model):
    X, y = table()
    nothing = SelectFromModel(LogisticRegression(), threshold=np.inf)
    result = run(make_pipeline(nothing, StandardScaler(), model), X, y)
    train, _ = next(FOLDS.split(X, y))
    rate, rows = (y[train] == "case").mean(), result.predictions.query("fold == 0")
    np.testing.assert_allclose(rows["score"], 2 * rate - 1 if isinstance(model, SVC) else rate)
    assert result.summary.iloc[0]["estimate"] == 0.5
    assert "3 of 3 folds selected no feature" in result.summary.iloc[0]["note"]
    assert set(next(iter(result.models.values())).predict(X)) == {y.mode()[0]}


def test_a_step_that_works_in_place_spoils_nothing():
    X, y = table()
    before, shared = X.copy(), StandardScaler()
    spoiler = make_pipeline(shared, FunctionTransformer(lambda values: np.multiply(values, 0, out=values)), SVC())
    together = run({"spoiler": spoiler, "other": make_pipeline(shared, SVC())}, X, y)
    alone = run({"other": make_pipeline(shared, SVC())}, X, y)
    assert by_sample(together, "other")["score"].tolist() == by_sample(alone)["score"].tolist()
    assert X.equals(before)


def test_the_published_arm_selects_once_and_flatters_noise():
    generator = np.random.default_rng(0)
    data = as_dataset(pd.DataFrame(generator.normal(size=(40, 2000))).add_prefix("m"), np.tile(["a", "b"], 20))
    model = make_pipeline(SelectKBest(k=10), GaussianNB())
    line_up = [
        Candidate("nb", model, arm="published", upfront=SelectKBest(k=10), folds=make_folds("loo", data)),
        Candidate("nb", model),
        Candidate("nb", model, blocks="some", columns=data.X.columns[:50], repeats=1),
    ]
    result = run_candidates(line_up, data, make_folds(4, data, repeats=2), execution=Execution(1))
    accuracy = result.summary.query("metric == 'accuracy'")
    assert accuracy[["arm", "folds"]].to_numpy().tolist() == [["nested", 8], ["nested", 4], ["published", 40]]
    assert accuracy["estimate"].iloc[0] < 0.7 < 0.8 < accuracy["estimate"].iloc[2]
    chosen = result.selections.query("arm == 'published'")
    once = set(chosen.query("fold == -1")["feature"])
    assert len(once) == 10
    assert set(chosen["feature"]) == once
    assert len(result.models["nb", "sklearn", "published", "outcome", "all"].predict(data.X)) == 40


@pytest.mark.parametrize(
    ("models", "options", "words"),
    [
        ("lasso", {}, "bridge.compare"),
        (LogisticRegression, {}, "must be a scikit-learn estimator"),
        (StandardScaler(), {}, "fit and predict"),
        ([], {}, "at least one model"),
        ([SVC(), Ridge()], {}, "model for regression"),
        (SVC(), {"n_jobs": 0}, "number of jobs"),
        (SVC(), {"random_state": -1}, "seed"),
        (SVC(), {"permutations": 1.5}, "whole number"),
    ],
)
def test_bad_arguments_are_named(models, options, words):
    with pytest.raises(InputError, match=words):
        run(models, *table(), **options)


def test_only_the_published_arm_may_see_test_rows():
    with pytest.raises(InputError, match="published"):
        Candidate("leaky", SVC(), upfront=SelectKBest())
