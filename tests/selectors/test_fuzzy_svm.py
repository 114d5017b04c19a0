import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linprog
from sklearn.datasets import load_breast_cancer, load_iris, load_wine
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from bridge.errors import InputError
from bridge.native import FuzzySVM
from tests.selectors.tables import KINDS, awkward_table

pytestmark = pytest.mark.filterwarnings("error")


def tight_svc(C):
    return SVC(kernel="linear", C=C, tol=1e-10, decision_function_shape="ovo")


def assert_optimal(model, X, y):
    """A certificate that needs no other SVM: multipliers exist that meet the optimality conditions."""
    signs = np.where(y == model.classes_[1], 1.0, -1.0)
    margins = signs * model.decision_function(X)
    bounds = [(0, 0) if m > 1 + 1e-6 else (1, 1) if m < 1 - 1e-6 else (0, 1) for m in margins]
    spread = X.std(axis=0) + (X.std(axis=0) == 0)
    equations = np.vstack([((X - X.mean(axis=0)) / spread).T * signs, signs])
    assert linprog(0 * signs, A_eq=equations, b_eq=[*model.coef_[0] / spread / model.C, 0], bounds=bounds).status == 0


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer])
@pytest.mark.parametrize("C", [0.01, 1, 100])
def test_pairwise_values_equal_svc(load, C):
    X, y = load(return_X_y=True)
    # On this grid every inner product is exact in LIBSVM's single-precision cache.
    X = np.round(16 * scale(X[::2])) / 16
    model, reference = FuzzySVM(C).fit(X, y[::2]), tight_svc(C).fit(X, y[::2])
    values = model.pairwise_decision(X) if y.max() > 1 else model.decision_function(X)
    assert_allclose(values, reference.decision_function(X), atol=1e-7)
    assert_allclose(model.coef_, reference.coef_, atol=1e-7)


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("kind", ["genotypes", "copies", "binary"])
def test_degenerate_tables_equal_svc(kind, seed):
    X, y = awkward_table(kind, seed, classes=3)
    C = [0.01, 1, 100][seed % 3]
    assert_allclose(FuzzySVM(C).fit(X, y).pairwise_decision(X), tight_svc(C).fit(X, y).decision_function(X), atol=1e-6)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("kind", KINDS)
def test_solutions_are_optimal(kind, seed):
    X, y = awkward_table(kind, seed, classes=2)
    assert_optimal(FuzzySVM().fit(X, y), X, y)


def test_raw_measurements_and_wide_tables():
    X, y = load_breast_cancer(return_X_y=True)
    assert_optimal(FuzzySVM().fit(X, y), X, y)
    wide = np.random.default_rng(0).integers(-3, 4, size=(40, 500))
    assert_allclose(FuzzySVM().fit(wide, y[:40]).coef_, tight_svc(100).fit(wide, y[:40]).coef_, atol=1e-9)


def test_rounding_does_not_build_up_over_a_long_solve():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(5000, 20))
    y = X[:, 0] ** 2 + np.sin(2 * X[:, 1]) + X[:, 2] + rng.normal(size=5000) > 1
    assert_optimal(FuzzySVM().fit(X, y), X, y)


def test_an_intercept_that_is_not_unique_is_the_middle_one():
    X, y = np.array([[0.0], [1], [2], [7]]), [0, 0, 1, 1]
    assert_allclose(FuzzySVM(0.001).fit(X, y).intercept_, tight_svc(0.001).fit(X, y).intercept_)


def test_memberships_decide():
    X, y = load_iris(return_X_y=True)
    model = FuzzySVM().fit(X[:, :2], np.array(["a", "b", "c"])[y])
    ab, ac, bc = model.pairwise_decision(X[:, :2]).T
    expected = np.minimum(1, np.column_stack([np.minimum(ab, ac), np.minimum(-ab, bc), np.minimum(-ac, -bc)]))
    assert_allclose(model.decision_function(X[:, :2]), expected)
    assert_array_equal(model.predict(X[:, :2]), model.classes_[expected.argmax(axis=1)])


def test_a_tie_goes_to_the_first_class():
    y = pd.Series(pd.Categorical(list("bcabca"), categories=list("cba")))
    assert set(FuzzySVM().fit(np.ones((6, 1)), y).predict(np.ones((2, 1)))) == {"a"}


@pytest.mark.parametrize("C", [0, -1, np.inf, "big"])
def test_bad_cost_is_refused(C):
    with pytest.raises(InputError, match="C must"):
        FuzzySVM(C).fit([[0], [1]], [0, 1])
