import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import KFold, RepeatedStratifiedKFold
from sklearn.naive_bayes import GaussianNB

import bridge
from bridge.errors import InputError
from bridge.evaluation import make_folds
from bridge.evaluation.permuting import permuted
from bridge.evaluation.rows import Rows
from bridge.tables import as_dataset
from tests.evaluation.spies import table

X, y = table(30)
DATA, GROUPED = as_dataset(X, y), as_dataset(X, y, groups=np.arange(30) // 3)


def listed(folds):
    return [(fold.repeat, fold.fold, fold.train.tolist(), fold.test.tolist()) for fold in folds]


def test_repeated_folds_are_scikit_learns():
    splitter = RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=4)
    folds = make_folds(3, DATA, repeats=2, random_state=4)
    assert listed(folds) == listed(make_folds(splitter, DATA))
    assert [(fold.repeat, fold.fold) for fold in folds] == [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2)]


@given(st.lists(st.integers(0, 7), min_size=30, max_size=30).filter(lambda g: len(set(g)) > 4), st.integers(2, 5))
def test_grouped_folds_test_every_row_once_and_split_no_group(groups, count):
    outcome = np.arange(30) * 0.37 % 1 if count % 2 else np.arange(30) % 2
    data, groups = as_dataset(X, outcome, groups=groups), np.array(groups)
    if data.classes and pd.Series(groups).groupby(outcome).nunique().min() < 2:
        return
    folds = make_folds(count, data)
    assert sorted(row for fold in folds for row in fold.test) == list(range(30))
    assert all(set(groups[fold.train]).isdisjoint(groups[fold.test]) for fold in folds)


def test_leave_one_out_leaves_out_a_whole_group():
    assert len(make_folds("loo", DATA)) == 30
    assert [fold.test.tolist() for fold in make_folds("loo", GROUPED)] == np.arange(30).reshape(10, 3).tolist()


def test_fold_labels_follow_their_sample_names():
    data = as_dataset(X.rename(index=str), y.to_numpy())
    labels = pd.Series(np.tile(["b", "a"], 15), data.X.index)
    assert make_folds(labels[::-1], data)[0].test.tolist() == list(range(1, 30, 2))


def test_the_order_of_training_rows_is_kept():
    train = np.random.default_rng(0).permutation(20)
    result = bridge.evaluate(GaussianNB(), DATA, cv=[(train, np.arange(20, 30))])
    assert result.folds.query("role == 'train'").sort_values("position")["row"].tolist() == train.tolist()


@pytest.mark.parametrize(
    ("cv", "data", "words"),
    [
        ([(range(20), range(19, 30))], DATA, "row '19' in both"),
        ([(range(20), range(20, 31))], DATA, "from 0 to 29"),
        ([(range(20), [-1])], DATA, "from 0 to 29"),
        ([(range(20), [])], DATA, "one or more"),
        (KFold(4), GROUPED, "splits '2'"),
        (np.arange(30) % 2, GROUPED, "group must stay"),
        ([0, 1], DATA, "each of the 30 rows"),
        (1, DATA, "at least 2"),
        (25, DATA, "fewer folds"),
        (11, GROUPED, "11 groups"),
        ("many", DATA, "number of folds"),
        (2.5, DATA, "number of folds"),
        (3, as_dataset(X, ["a"] + ["b"] * 29), "'a' has 1"),
    ],
)
def test_unsound_folds_are_refused(cv, data, words):
    with pytest.raises(InputError, match=words):
        make_folds(cv, data)


def null_of(data):
    rows = Rows.of(data.X, data.y, data.groups)
    folds = list(make_folds(2, data))
    return rows, folds, *permuted(rows, folds, seed=0, number=0)


def test_a_permutation_keeps_the_folds_stratified():
    rows, folds, null, null_folds = null_of(DATA)
    assert (null.truth != rows.truth).any()
    for fold, null_fold in zip(folds, null_folds, strict=True):
        assert null.truth[null_fold.train].tolist() == rows.truth[fold.train].tolist()


@pytest.mark.parametrize("varies", [False, True])
def test_subjects_are_permuted_whole(varies):
    groups = np.repeat(np.arange(12), [1, 2, 3, 4] * 3)
    rows, _, null, folds = null_of(as_dataset(X, np.arange(30) % 2 if varies else groups % 2, groups=groups))
    assert (null.truth != rows.truth).any()
    before, after = (sorted(pd.Series(each.truth).groupby(groups).mean()) for each in (rows, null))
    assert after == before
    assert sorted(row for fold in folds for row in fold.test) == list(range(30))
    assert all(set(groups[fold.train]).isdisjoint(groups[fold.test]) for fold in folds)


def test_permutations_tell_signal_from_noise():
    def p_value(X, y):
        tests = bridge.evaluate(GaussianNB(), X, y, cv=3, permutations=19, n_jobs=1).tests
        return tests.query("test == 'permutation'")["p"].item()

    signal, outcome = table(90)
    assert p_value(signal, outcome) == 1 / 20
    assert p_value(table(90, seed=1)[0], outcome) > 0.1
