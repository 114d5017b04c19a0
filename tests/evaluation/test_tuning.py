import numpy as np
import pytest
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from sklearn.base import clone
from sklearn.datasets import load_diabetes
from sklearn.exceptions import FitFailedWarning
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import bridge
from bridge.errors import InputError, WorkerDied
from bridge.evaluation import Tuned
from tests.evaluation.spies import SpyModel, fits, note, table


def shuffled(count):
    return StratifiedKFold(count, shuffle=True, random_state=0)


def test_two_levels_equal_a_naive_nested_loop():
    X, y = table(72)

    def nested(tuner):
        inner = tuner(SVC(), {"C": [0.1, 10], "gamma": [0.01, 1]})
        steps = make_pipeline(StandardScaler(), SMOTE(random_state=0), SelectKBest(), inner)
        return tuner(steps, {"selectkbest__k": [1, 3]})

    ours = nested(lambda model, grid: Tuned(model, grid, cv=2))
    naive = nested(lambda model, grid: GridSearchCV(model, grid, cv=shuffled(2), scoring="roc_auc"))
    result = bridge.evaluate(ours, X, y, cv=3, positive="control", n_jobs=1)
    for number, (train, test) in enumerate(shuffled(3).split(X, y)):
        expected = clone(naive).fit(X.iloc[train], y[train])
        rows, chosen = (part[part["fold"] == number] for part in (result.predictions, result.tuning))
        np.testing.assert_allclose(rows["score"], expected.decision_function(X.iloc[test]), rtol=1e-10)
        best = expected.best_params_ | expected.best_estimator_[-1].best_params_
        assert dict(chosen[["parameter", "value"]].to_numpy()) == best


def test_regression_equals_a_grid_search():
    X, y = load_diabetes(return_X_y=True)
    grid = [{"alpha": [0.001, 0.1, 10]}, {"fit_intercept": [False]}]
    ours = Tuned(Ridge(), grid, scoring="rmse").fit(X, y)
    theirs = GridSearchCV(Ridge(), grid, cv=KFold(5), scoring="neg_root_mean_squared_error").fit(X, y)
    np.testing.assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])
    np.testing.assert_allclose(ours.predict(X), theirs.predict(X))


class Ranker(SelectKBest):
    def __init__(self, log=None, k=1):
        super().__init__(k=k)
        self.log = log

    def fit_grid(self, X, y, settings):
        note(self.log, "grid", X)
        return [clone(self).set_params(**setting).fit(X, y) for setting in settings]


def test_one_call_serves_a_steps_whole_grid(tmp_path):
    (X, y), log = table(), str(tmp_path / "log")
    grid = {"ranker__k": [1, 2, 4], "svc__C": [0.1, 1]}
    model = make_pipeline(Ranker(log), SVC())
    ours, theirs = Tuned(model, grid, cv=3).fit(X, y), GridSearchCV(model, grid, cv=3, scoring="roc_auc").fit(X, y)
    assert len(fits(log, "grid")) == 3
    np.testing.assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])


def test_a_grid_can_swap_and_skip_steps():
    X, y = table()
    grid = {"selectkbest": ["passthrough", SelectKBest(k=2)], "svc": [GaussianNB(), LogisticRegression()]}
    model = make_pipeline(SelectKBest(), SVC())
    ours = Tuned(model, grid, scoring="accuracy").fit(X, y)
    theirs = GridSearchCV(model, grid).fit(X, y)
    np.testing.assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X))


def test_ties_go_to_the_earliest_setting():
    assert Tuned(SVC(), {"degree": [5, 2, 3]}).fit(*table()).best_params_ == {"degree": 5}


def test_inner_folds_shrink_to_the_smallest_class(tmp_path):
    log = str(tmp_path / "log")
    Tuned(SpyModel(log), {"var_smoothing": [0.1, 1]}, cv=10).fit(table()[0], np.arange(60) < 3)
    assert len(fits(log)) == 3 * 2 + 1


def test_a_failing_setting_is_recorded_and_passed_over():
    with pytest.warns(FitFailedWarning, match="1 of 2 settings failed"):
        tuned = Tuned(SVC(), {"C": [-1, 1]}).fit(*table())
    assert tuned.best_params_ == {"C": 1}
    assert "'C' parameter" in tuned.cv_results_["error"][0]
    with pytest.raises(ValueError, match="'C' parameter"):
        Tuned(SVC(), {"C": [-1, -2]}).fit(*table())


def test_a_dead_tool_is_not_taken_for_a_bad_setting():
    class Dying(SVC):
        def fit(self, X, y):
            if self.C == 2:
                raise WorkerDied("R stopped")
            return super().fit(X, y)

    with pytest.raises(WorkerDied):
        Tuned(Dying(), {"C": [1, 2]}).fit(*table())


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"grid": {"cost": [1]}}, "cost"),
        ({"grid": {"C": 1}}, "lists of values"),
        ({"grid": {"C": [1, 2]}, "scoring": "roc_auc"}, "auc"),
        ({"grid": {"C": [1, 2]}, "cv": "loo"}, "undefined in every inner fold"),
    ],
)
def test_bad_settings_are_named(options, words):
    with pytest.raises(InputError, match=words):
        Tuned(SVC(), **options).fit(*table(20))


def test_it_is_an_ordinary_estimator_to_scikit_learn():
    X, y = table()
    tuned = Tuned(LogisticRegression(), {"C": [0.5]})
    expected = cross_val_predict(LogisticRegression(C=0.5), X, y, method="predict_proba")
    np.testing.assert_allclose(cross_val_predict(tuned, X, y, method="predict_proba"), expected)
    assert not hasattr(Tuned(SVC(), {}), "predict_proba")
