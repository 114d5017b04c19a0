import os
import pickle
import pty
import signal
import subprocess
import sys
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import GroupKFold, LeaveOneOut, ShuffleSplit, StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bridge.errors import InputError
from bridge.native import ExhaustiveSearch, FuzzySVM, NearestNeighbours
from bridge.native.subsets import Subsets
from tests.selectors.tables import KINDS, awkward_table

pytestmark = pytest.mark.filterwarnings("error")


def members(mask):
    return [j for j in range(mask.bit_length()) if mask >> j & 1]


def slow_score(estimator, X, y, folds):
    hits = [clone(estimator).fit(X[train], y[train]).predict(X[test]) == y[test] for train, test in folds]
    return np.concatenate(hits).mean()


def assert_as_the_slow_way(estimator, X, y, cv, groups=None, oracle=None):
    search = ExhaustiveSearch(estimator, cv).fit(X, y, groups)
    folds = list((StratifiedKFold(cv) if isinstance(cv, int) else cv).split(X, y, groups))
    masks = range(1, 2 ** X.shape[1])
    expected = {mask: slow_score(oracle or estimator, X[:, members(mask)], y, folds) for mask in masks}
    assert_array_equal(search.scores_[1:], list(expected.values()))
    best = min(masks, key=lambda mask: (-expected[mask], mask.bit_count(), members(mask)))
    assert (search.selected_.tolist(), search.best_score_) == (members(best), expected[best])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("model", [NearestNeighbours, FuzzySVM])
def test_fast_ways_equal_the_slow_way_on_awkward_tables(model, kind, seed):
    X, y = awkward_table(kind, seed, classes=2 + seed % 3)
    estimator = model([4, 1, 7, 2][seed]) if model is NearestNeighbours else model([100, 100, 1, 0.01][seed])
    assert_as_the_slow_way(estimator, X, y, ShuffleSplit(3, test_size=0.3, random_state=0) if seed % 2 else 3)


@pytest.mark.parametrize(
    "estimator",
    [
        KNeighborsClassifier(4),
        KNeighborsClassifier(3, p=1),
        KNeighborsClassifier(weights="distance"),
        make_pipeline(StandardScaler(), KNeighborsClassifier()),
        make_pipeline(StandardScaler(), FuzzySVM()),
        GaussianNB(),
    ],
)
def test_scikit_learn_estimators(estimator):
    X, y = load_wine(return_X_y=True)
    X = X[:, 2:5] + np.random.default_rng(0).normal(scale=0.01, size=(178, 3))
    assert_as_the_slow_way(estimator, X, np.array(["z", "é", "a"])[y], 5)


def test_scikit_learns_neighbours_get_our_tie_rules():
    assert_as_the_slow_way(KNeighborsClassifier(4), *awkward_table("genotypes", 0), 3, oracle=NearestNeighbours(4))


def test_tie_rules():
    X = np.array([[1.0], [-1], [1], [-1]])
    assert NearestNeighbours(1).fit(X, list("baaa")).predict([[0]]) == "b"
    assert NearestNeighbours(2).fit(X, list("babb")).predict([[0]]) == "a"
    assert_allclose(NearestNeighbours(3).fit(X, list("bbaa")).predict_proba([[0]]), [[1 / 3, 2 / 3]])


@pytest.mark.parametrize("estimator", [NearestNeighbours(), FuzzySVM()])
def test_groups_leave_one_out_and_a_class_absent_from_a_fold(estimator):
    X, y = awkward_table("normal", 1, columns=3)
    assert_as_the_slow_way(estimator, X, y, GroupKFold(3), groups=y)
    assert_as_the_slow_way(estimator, X, y, LeaveOneOut())


@pytest.mark.parametrize("estimator", [NearestNeighbours(), FuzzySVM()])
def test_a_categorical_column_is_one_feature(estimator):
    X, y = awkward_table("genotypes", 2, columns=3)
    frame = pd.DataFrame({"a": X[:, 0], "snp": pd.Categorical(X[:, 1]), "site": "one", "b": X[:, 2]})
    search = ExhaustiveSearch(estimator, 3).fit(frame, y)
    for mask in set(range(1, 16)) - {4}:
        assert search.scores_[mask] == np.mean(cross_val_predict(estimator, frame.iloc[:, members(mask)], y, cv=3) == y)


def test_missing_values_need_a_pipeline_that_imputes():
    X, y = awkward_table("normal", 0, columns=2)
    X[3, 1] = np.nan
    assert_as_the_slow_way(make_pipeline(SimpleImputer(), GaussianNB()), X, y, 3)
    for estimator in (None, make_pipeline(StandardScaler(), FuzzySVM())):
        with pytest.raises(InputError, match="missing values"):
            ExhaustiveSearch(estimator).fit(X, y)


@pytest.mark.parametrize(
    ("columns", "sizes"), [(7, range(1, 8)), (9, range(3, 6)), (70, range(69, 71)), (1, range(1, 2))]
)
def test_places_count_by_size_then_dictionary_order(columns, sizes):
    subsets = Subsets(columns, sizes)
    expected = [[*one] + [-1] * (sizes[-1] - size) for size in sizes for one in combinations(range(columns), size)]
    assert subsets.at(np.arange(len(subsets))).tolist() == expected
    visited = {
        place: row for rows, places in subsets.batches(10) for row, place in zip(rows.tolist(), places, strict=True)
    }
    assert visited == dict(enumerate(expected))
    assert [subsets.place(sum(1 << j for j in row if j >= 0)) for row in expected] == list(range(len(expected)))


@pytest.mark.parametrize("estimator", [NearestNeighbours(), FuzzySVM()])
def test_a_size_range_on_many_columns(estimator):
    X, y = awkward_table("normal", 3, columns=90)
    search = ExhaustiveSearch(estimator, min_features=2, max_features=2).fit(X, y)
    folds = list(StratifiedKFold(5).split(X, y))
    assert search.scores_[1 << 88 | 1 << 3] == slow_score(estimator, X[:, [3, 88]], y, folds)
    assert np.isnan(search.scores_[[1, 7]]).all()
    assert search.single_features().accuracy[80] == slow_score(estimator, X[:, [80]], y, folds)


@pytest.mark.parametrize(("estimator", "columns"), [(None, 14), (FuzzySVM(), 13), (GaussianNB(), 3)])
def test_jobs_change_nothing(estimator, columns):
    X, y = awkward_table("genotypes", 5, columns=columns)
    one, two = (ExhaustiveSearch(estimator, 3, n_jobs).fit(X, y) for n_jobs in (1, 2))
    assert len(pickle.dumps(one)) < 2**columns + 20_000
    assert_array_equal(one.scores_, two.scores_)


def test_reports():
    X, y = awkward_table("normal", 4)
    frame = pd.DataFrame(X, columns=list("abcde"))
    search = pickle.loads(pickle.dumps(ExhaustiveSearch().fit(frame, y)))
    scores = search.scores_
    ranked = sorted(range(1, 32), key=lambda mask: (-scores[mask], mask.bit_count(), members(mask)))
    names = [frame.columns[members(mask)].tolist() for mask in ranked]
    assert search.top_subsets().features.tolist() == names
    assert search.transform(frame).columns.tolist() == sorted(names[0])
    assert_array_equal(search.single_features().accuracy, scores[[1, 2, 4, 8, 16]])
    assert_array_equal(search.histogram().T, np.unique(scores[1:], return_counts=True))
    assert search.best_by_size().features.tolist() == [next(n for n in names if len(n) == k) for k in range(1, 6)]
    tables = [confusion_matrix(y, cross_val_predict(NearestNeighbours(), frame[best], y)) for best in names[:4]]
    assert_array_equal(search.confusion(), tables[0])
    assert_allclose(search.confusion(top=4), np.mean(tables, axis=0))
    above = [mask for mask in ranked if scores[mask] >= scores[ranked[9]]]
    frequency = search.feature_frequency(threshold=scores[ranked[9]]).frequency
    assert_allclose(frequency, [np.mean([mask >> j & 1 for mask in above]) for j in range(5)])
    assert search.top_subsets(threshold=1).empty
    assert search.confusion(threshold=1).isna().all(axis=None)


@pytest.mark.parametrize(
    ("settings", "columns", "message"),
    [
        ({}, 40, "1,099,511,627,775 subsets.*max_features=7, filter the columns down to 25"),
        ({}, 20_000, r"about 10\^6021 subsets.*max_features=1"),
        ({"estimator": GaussianNB()}, 21, "2,097,151 subsets"),
        ({"max_subsets": 30}, 5, "31 subsets"),
        ({"min_features": 6}, 5, "min_features"),
        ({"min_features": 3, "max_features": 2}, 5, "max_features"),
        ({"estimator": NearestNeighbours(100)}, 5, "Lower k"),
        ({"estimator": LinearRegression()}, 5, "classifier"),
    ],
)
def test_refusals(settings, columns, message):
    with pytest.raises(InputError, match=message):
        ExhaustiveSearch(**settings).fit(*awkward_table("normal", 0, columns=columns))


def test_progress_shows_on_a_terminal_and_ctrl_c_stops_the_search():
    script = """
import signal, numpy as np
from bridge.native import ExhaustiveSearch
signal.signal(signal.SIGINT, signal.default_int_handler)
X = np.random.default_rng(0).normal(size=(300, 25))
ExhaustiveSearch(n_jobs=2, progress=True).fit(X, np.arange(300) % 2)
"""
    screen, terminal = pty.openpty()
    with subprocess.Popen([sys.executable, "-c", script], stderr=terminal, env=os.environ | {"TERM": "xterm"}) as child:
        os.close(terminal)
        try:
            shown = b""
            while shown.count(b"33,554,431 subsets") < 3:
                shown += os.read(screen, 4096)
            child.send_signal(signal.SIGINT)
            assert child.wait(60) == -signal.SIGINT
        finally:
            child.kill()
            os.close(screen)
