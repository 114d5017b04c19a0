import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import load_iris
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline

from bridge import weka
from bridge.errors import InputError
from bridge.native import BestFirstWrapper, LogitBoost, Perceptron, PerceptronRegressor, WekaNaiveBayes
from tests.native_weka.weka_cli import BAYES, BOOST, NETWORK, mixed_table, wrapper_search

BOOSTED = LogitBoost(Perceptron(0.05, training_time=10), num_iterations=3)


def assert_searches_as_weka(folder, wrapper, X, y, learner, search="", options=""):
    chosen, merits = wrapper_search(folder, X, y, learner, search, options)
    wrapper.fit(X, y)
    start = tuple(range(X.shape[1])) if wrapper.direction == "backward" else ()
    assert wrapper.merits_ == pytest.approx({start: wrapper.merits_[start], **merits}, rel=0, abs=1e-9)
    assert tuple(wrapper.selected_) == chosen
    assert wrapper.merit_ == wrapper.merits_[chosen]


@pytest.mark.parametrize(
    ("settings", "search", "options"),
    [
        ({}, "", ""),
        ({"direction": "backward", "threshold": 0.08}, "-D 0", "-T 0.08"),
        ({"direction": "bi-directional", "folds": 3, "seed": 4}, "-D 2", "-F 3 -R 4"),
        ({"search_termination": 1, "threshold": -1}, "-N 1", "-T -1"),
        *[({"evaluation_measure": name}, "", f"-E {name}") for name in ("rmse", "mae", "auc", "auprc")],
    ],
)
def test_search_with_naive_bayes(tmp_path, settings, search, options):
    X, y = mixed_table(73, 3)
    # A constant changes only the last bit of a probability, which is enough to reorder tied rows.
    assert_searches_as_weka(tmp_path, BestFirstWrapper(**settings), X.drop(columns="batch"), y, BAYES, search, options)


@pytest.mark.parametrize(
    ("estimator", "learner", "classes"),
    [
        (LogitBoost(), BOOST, 2),
        (BOOSTED, f"{BOOST} -I 3 -W {NETWORK} -- -L 0.05 -N 10", 3),
        (weka.J48(), "weka.classifiers.trees.J48", 2),
    ],
)
def test_search_with_other_classifiers(tmp_path, estimator, learner, classes):
    wrapper = BestFirstWrapper(estimator, search_termination=2, folds=3)
    assert_searches_as_weka(tmp_path, wrapper, *mixed_table(73, classes), learner, "-N 2", "-F 3")


@pytest.mark.parametrize("measure", ["default", "mae", "corr-coeff"])
def test_search_for_a_number(tmp_path, measure):
    wrapper = BestFirstWrapper(PerceptronRegressor(0.05, training_time=20), evaluation_measure=measure)
    assert_searches_as_weka(tmp_path, wrapper, *mixed_table(73, 0), f"{NETWORK} -L 0.05 -N 20", "", f"-E {measure}")


def test_search_with_a_scikit_learn_regressor(tmp_path):
    X, y = mixed_table(73, 0, missing=0)
    learner = "weka.classifiers.functions.LinearRegression -S 1 -C -R 0"
    assert_searches_as_weka(tmp_path, BestFirstWrapper(LinearRegression()), X[["age", "dose", "marker"]], y, learner)


def test_a_class_that_a_training_fold_lacks(tmp_path):
    X, y = mixed_table(40)
    y = y.cat.add_categories("rare")
    y[3] = "rare"
    assert_searches_as_weka(tmp_path, BestFirstWrapper(), X, y, BAYES)


def test_nothing_is_selected_when_nothing_helps():
    X, y = pd.DataFrame({"a": np.ones(30), "b": 2.0}), np.arange(30) % 3 > 0
    wrapper = BestFirstWrapper().fit(X, y)
    assert wrapper.merit_ == pytest.approx(2 / 3)
    assert wrapper.transform(X).shape == (30, 0)


def test_any_number_of_jobs_gives_the_same_merits():
    X, y = mixed_table()
    alone, shared = (BestFirstWrapper(BOOSTED, evaluation_measure="rmse", n_jobs=jobs).fit(X, y) for jobs in (1, 3))
    assert alone.merits_ == shared.merits_


def test_the_shortcut_for_native_learners_changes_nothing():
    X, y = mixed_table()
    X["snp"] = X.snp.astype("str")
    direct, public = (
        BestFirstWrapper(learner, search_termination=1, evaluation_measure="rmse").fit(X, y)
        for learner in (WekaNaiveBayes(), make_pipeline(WekaNaiveBayes()))
    )
    assert direct.merits_ == pytest.approx(public.merits_)


def test_the_learner_sees_intact_columns_whole_groups_and_no_fit_twice():
    X, y = mixed_table(missing=0)
    X["sex"] = X.sex.cat.as_ordered()
    seen = []

    class Witness(ClassifierMixin, BaseEstimator):
        def fit(self, part, labels, groups):
            assert part.dtypes.equals(X.dtypes[part.columns])
            assert set(np.unique(groups, return_counts=True)[1]) == {3}
            seen.append((*part.columns, *groups))
            return self

        def predict(self, part):
            return np.full(len(part), "a")

    BestFirstWrapper(Witness(), direction="bi-directional").fit(X, y, groups=np.arange(len(y)) // 3)
    assert len(set(seen)) == len(seen) > 0


def test_arrays_with_a_scikit_learn_classifier():
    X, y = load_iris(return_X_y=True)
    wrapper = BestFirstWrapper(LogisticRegression(max_iter=500), search_termination=1, threshold=-1).fit(X, y)
    assert wrapper.merit_ > 0.94
    np.testing.assert_array_equal(wrapper.transform(X), X[:, wrapper.selected_])


@pytest.mark.parametrize(
    "setting", [{"direction": "up"}, {"folds": 1}, {"search_termination": 0}, {"evaluation_measure": "corr-coeff"}]
)
def test_bad_settings_are_refused_by_name(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        BestFirstWrapper(**setting).fit(*mixed_table())
