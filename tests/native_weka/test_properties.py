"""Degenerate tables: few rows, ties, duplicates, constants, and columns that are always missing."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.tree import DecisionTreeRegressor

from bridge.errors import InputError
from bridge.native import LogitBoost, Perceptron, PerceptronRegressor, Stump, WekaNaiveBayes
from bridge.native.weka_learner import Problem, Table
from bridge.native.weka_sort import successive_orders
from tests.native_weka.weka_cli import mixed_table

LEVELS = np.array([0, 3, 0])
cells = arrays(float, st.tuples(st.integers(3, 14), st.just(3)), elements=st.sampled_from([0.0, 1.0, 2.0, np.nan]))
seeds = st.integers(0, 999)


def regression(x, seed):
    random = np.random.default_rng(seed)
    return Problem(Table(x, LEVELS), random.integers(-2, 3, len(x)).astype(float), random.uniform(0.1, 2, len(x)))


@pytest.mark.parametrize(
    "model",
    [WekaNaiveBayes(), Stump(), Perceptron(training_time=5), LogitBoost(), LogitBoost(Perceptron(training_time=5))],
)
@given(x=cells, classes=st.integers(2, 3))
def test_probabilities_are_proper_and_equal_for_equal_rows(model, x, classes):
    X = pd.DataFrame(x).astype({1: pd.CategoricalDtype([0.0, 1.0, 2.0])})
    once, again = np.split(model.fit(X, np.arange(len(x)) % classes).predict_proba(pd.concat([X, X])), 2)
    np.testing.assert_array_equal(once, again)
    np.testing.assert_allclose(once.sum(axis=1), 1)
    assert (once >= 0).all()


@given(st.lists(cells, min_size=3, max_size=11), seeds, st.booleans(), st.sampled_from([0.0, 0.2, 0.9]))
def test_networks_trained_together_equal_those_trained_alone(tables, seed, decay, momentum):
    learner = PerceptronRegressor(1.0, momentum, training_time=300, decay=decay)  # Some diverge, and restart.
    problems = [regression(x, seed + position) for position, x in enumerate(tables)]
    for problem, together in zip(problems, learner.train(problems), strict=True):
        (alone,) = learner.train([problem])
        np.testing.assert_array_equal(together(problem.table.x), alone(problem.table.x))


@given(cells, seeds)
def test_no_split_has_less_error_than_the_stumps(x, seed):
    problem = regression(x, seed)
    y, weights = problem.y, problem.weights

    def error(left, column):
        branch = np.where(np.isnan(column), 2, left)
        means = pd.Series(y * weights).groupby(branch).transform("sum") / np.bincount(branch, weights)[branch]
        return weights @ (y - means) ** 2

    errors = [error(x[:, 1] == level, x[:, 1]) for level in range(3)]
    errors += [error(column <= cut, column) for column in x.T[::2] for cut in np.unique(column[column >= 0])[:-1]]
    (stump,) = Stump().train([problem])
    assert weights @ (y - stump(x)[:, 0]) ** 2 == pytest.approx(min(errors), abs=1e-9)


@given(cells)
def test_numeric_columns_end_up_sorted(x):
    orders = successive_orders(x, LEVELS)
    assert (np.sort(orders) == np.arange(len(x))).all()
    for column in (0, 2):
        np.testing.assert_array_equal(x[orders[column + 1], column], np.sort(x[:, column]))


def test_separable_classes_survive_any_number_of_rounds():
    X, y = np.arange(6.0)[:, None], [0, 0, 0, 1, 1, 1]
    np.testing.assert_allclose(LogitBoost(num_iterations=1000).fit(X, y).predict_proba(X)[:, 1], y, atol=1e-9)


def test_divergence_without_reset_is_an_error():
    with pytest.raises(InputError, match="diverged"):
        PerceptronRegressor(1.0, hidden_layers="0", reset=False).fit(*mixed_table(classes=0))


@pytest.mark.parametrize(
    ("model", "mentioned"),
    [
        (Perceptron(learning_rate=0), "learning_rate"),
        (Perceptron(momentum=1.5), "momentum"),
        (Perceptron(hidden_layers="4,0"), "hidden_layers"),
        (LogitBoost(Perceptron(training_time=0.5)), "training_time"),
        (LogitBoost(z_max=-1), "z_max"),
        (LogitBoost(DecisionTreeRegressor()), "DecisionTreeRegressor"),
    ],
)
def test_bad_settings_are_refused_by_name(model, mentioned):
    with pytest.raises(InputError, match=mentioned):
        model.fit(*mixed_table())
