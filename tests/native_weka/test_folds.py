import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.errors import InputError
from bridge.native import WekaFolds
from bridge.native.java_random import JavaRandom
from tests.native_weka.weka_cli import PREDICTIONS, mixed_table, printed_rows, write_arff
from tests.oracles import run_weka


def test_java_random_gives_javas_known_numbers():
    random = JavaRandom(42)
    assert [random.next_int(10) for _ in range(5)] == [0, 3, 8, 4, 0]
    random = JavaRandom(0)
    assert [*random.doubles(1), *random.doubles(0), *random.doubles(1)] == [0.730967787376657, 0.24053641567148587]


@pytest.mark.parametrize(("classes", "seed"), [(2, 1), (4, 7), (0, -3)])
def test_test_rows_are_the_command_lines(tmp_path, classes, seed):
    _, y = mixed_table(67, classes)
    path = write_arff(tmp_path / "rows.arff", pd.DataFrame({"row": np.arange(67)}), y)
    output = run_weka("weka.classifiers.rules.ZeroR", "-t", path, "-s", seed, "-classifications", PREDICTIONS + " -p 1")
    ours = np.concatenate([test for _, test in WekaFolds(seed=seed).split(y, y)])
    assert ours.tolist() == [int(row[-1]) for row in printed_rows(output)]


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 9)), min_size=1, max_size=40), st.integers(0, 99))
def test_groups_stay_whole_and_every_row_is_tested_once(rows, seed):
    y, groups = np.array([(0, 10), (1, 11), (0, 12), *rows]).T
    splits = list(WekaFolds(3, seed=seed).split(y, y, groups))
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(len(y)))
    for train, test in splits:
        assert sorted([*train, *test]) == list(range(len(y)))
        assert not set(groups[train]) & set(groups[test])


def test_a_few_whole_numbers_are_classes_and_many_are_not():
    def tested(y):
        return [test.tolist() for _, test in WekaFolds().split(np.zeros((60, 1)), y)]

    codes = np.arange(60) % 3
    assert tested(codes) == tested(codes * 1.0) == tested(codes.astype(str).tolist()) != tested(None)
    assert tested(np.arange(60)) == tested(None)


def test_more_folds_than_rows_are_refused():
    with pytest.raises(InputError, match="at least 10 rows"):
        list(WekaFolds().split(np.zeros((4, 1))))
