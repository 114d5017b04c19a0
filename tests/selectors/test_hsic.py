import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyHSICLasso
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_breast_cancer, load_diabetes, load_wine
from threadpoolctl import threadpool_limits

from bridge import hsic, native
from bridge.catalog.hsic_lasso import ENTRIES, NEAR_TIE, weight_gap
from bridge.errors import InputError, ToolWarning
from bridge.native import hsic_factors

pytestmark = pytest.mark.filterwarnings("ignore:.*(exact divisor|use only)")
both = pytest.mark.parametrize("Lasso", [hsic.HSICLasso, native.HSICLasso], ids=["original", "native"])


def table(rows=80, columns=12, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns))
    return X, X[:, 3] ** 2 + np.sin(2 * X[:, 1]) + X[:, 2] + 0.2 * rng.normal(size=rows)


def by_hand(X, y, task, count, **options):
    model = pyHSICLasso.HSICLasso()
    model.input(X, y)
    with threadpool_limits(1):  # its float32 sums round differently on more threads
        getattr(model, task)(count, n_jobs=1, **options)
    return model


def assert_as_by_hand(model, reference):
    assert_array_equal(model.selected_, reference.get_index())
    assert_allclose(model.weights_, reference.get_index_score(), atol=1e-12 if hasattr(model, "tool") else 2e-5)


@both
@pytest.mark.parametrize("B", [0, 20, 7, 100])
@pytest.mark.parametrize(
    ("load", "task"),
    [(load_wine, "classification"), (load_breast_cancer, "classification"), (load_diabetes, "regression")],
)
def test_equals_pyhsiclasso_by_hand(Lasso, B, load, task):
    X, y = (part[:170] for part in load(return_X_y=True))
    model = Lasso(6, B=B).fit(X, y)
    assert model.task_ == task
    assert_as_by_hand(model, by_hand(X, y, task, 6, B=B))


@both
def test_colon_reference(Lasso, shared):
    colon = pd.read_csv(shared / "tables" / "colon_discrete.csv")
    model = Lasso(10, B=0, discrete_x=True).fit(colon.drop(columns="class"), colon["class"])
    assert model.selected_.tolist() == [764, 1422, 512, 248, 1581, 1670, 1771, 896, 779, 266]


@both
@pytest.mark.parametrize("B", [0, 20])
@pytest.mark.parametrize("kind", ["one", "several", "batch"])
def test_covariates(Lasso, B, kind, monkeypatch):
    monkeypatch.setattr(hsic_factors, "ENTRIES_PER_TILE", 2000)
    X, y = table()
    covariates = {"one": X[:, [2]], "several": X[:, 2:5] * [3, 1, 2] + 5, "batch": np.round(X[:, [2]])}[kind]
    kernel = "Delta" if kind == "batch" else "Gaussian"
    model = Lasso(4, B=B, covars_kernel=kernel).fit(X, y, covariates)
    assert_as_by_hand(model, by_hand(X, y, "regression", 4, B=B, covars=covariates, covars_kernel=kernel))
    assert weight_gap(model, Lasso(4, B=B).fit(X, y)) > 0.01


@both
@pytest.mark.parametrize("B", [0, 20])
def test_skewed_columns_with_outliers(Lasso, B):
    X, y = table(120)
    X = 1e5 * np.exp(2 * X)
    X[0, :6] *= 300
    assert_as_by_hand(Lasso(B=B).fit(X, y), by_hand(X, y, "regression", 5, B=B))


@both
@pytest.mark.parametrize("B", [0, 20])
def test_discrete_columns(Lasso, B):
    X, y = table()
    X = np.round(X).astype(int)
    reference = by_hand(X, y, "regression", 5, B=B, discrete_x=True)
    assert_as_by_hand(Lasso(B=B, discrete_x=True).fit(X, y), reference)
    assert_as_by_hand(Lasso(B=B).fit(pd.DataFrame(X).astype(str), y), reference)


@pytest.mark.parametrize("B", [0, 20])
def test_categories_among_numbers_have_no_order(B):
    X, y = table()
    frame = pd.DataFrame(X).add_prefix("m")
    frame.insert(1, "site", pd.qcut(y, 4, labels=list("bdac")).astype(str))
    original = hsic.HSICLasso(B=B).fit(frame, y)
    twin = native.HSICLasso(B=B).fit(frame.replace({"a": "z"}), y)
    assert original.selected_[0] == 1
    assert_array_equal(original.selected_, twin.selected_)
    assert "site" in original.transform(frame)


@both
def test_constant_copied_offset_and_tiny_columns(Lasso):
    X, y = table()
    expected = Lasso().fit(X, y).selected_ + 1
    X[:, 3] += 1e6
    X[:, 1] *= 1e-25
    messy = np.column_stack([np.full(80, 0.1), X, X[:, 2], -X[:, 2], 3.7 * X[:, 3] + 2])
    assert_array_equal(Lasso().fit(messy, y + 1e7).selected_, expected)


@both
def test_distinct_columns_with_equal_kernels(Lasso):
    X, y = table(25)
    twin_in_the_block = X[:, 2].round().clip(0, 1)
    X[:, 2] = twin_in_the_block
    unused = np.random.RandomState(0).permutation(25)[20:]
    extra = np.column_stack([twin_in_the_block, np.zeros(25)])
    extra[unused] = [[0.5, 1]] * 5
    y += 5 * X[:, 2]
    assert_array_equal(Lasso(12).fit(np.hstack([X, extra]), y).selected_, Lasso(12).fit(X, y).selected_)


@both
def test_few_rows_few_columns_and_nothing_to_select(Lasso):
    X, y = table(12)
    assert_as_by_hand(Lasso(3).fit(X, y), by_hand(X, y, "regression", 3, B=0))
    X, y = table()
    assert sorted(Lasso(10).fit(X[:, 1:4], y).selected_) == [0, 1, 2]
    assert Lasso(1).fit(X[:, [2]], y).selected_.tolist() == [0]
    assert not len(Lasso().fit(np.ones((80, 3)), y).selected_)
    assert Lasso().fit(X, y, covariates=y).weights_.sum() < 1e-5


@both
def test_task_follows_the_labels(Lasso):
    X, y = table()
    codes = np.digitize(y, [0, 1.5])
    expected = by_hand(X, codes, "classification", 5)
    for labels in (codes, codes.astype(float), np.array(["é", "b", "a"])[codes], pd.Categorical(codes + 0.5)):
        assert_as_by_hand(Lasso().fit(X, labels), expected)
    assert Lasso().fit(X, y > 0).task_ == "classification"
    assert_as_by_hand(Lasso(task="regression").fit(X, codes), by_hand(X, codes, "regression", 5))


@both
def test_refusals(Lasso):
    X, y = table()
    holed = np.where(np.arange(80) == 4, np.nan, y)
    for arguments, message in [
        ((np.column_stack([X, holed]), y), "missing values.*x12"),
        ((X, holed), "y has 1 missing"),
        ((X, np.ones(80)), "must vary"),
        ((X, y, holed), "Covariates cannot be missing"),
    ]:
        with pytest.raises(InputError, match=message):
            Lasso().fit(*arguments)
    for setting in ({"B": 1}, {"M": 0}, {"n_features": 0}, {"task": "ranking"}, {"covars_kernel": "linear"}):
        with pytest.raises(InputError):
            Lasso(**setting).fit(X, y)
    with pytest.raises(InputError, match="GB"):
        Lasso(B=200_000).fit(*table(400_000, 4))


@both
def test_grid_equals_asking_directly(Lasso):
    X, y = load_breast_cancer(return_X_y=True)
    settings = [{"n_features": k, "B": B} for B in (0, 20) for k in (9, 1, 4, 14, 40)]
    for setting, model in zip(settings, Lasso().fit_grid(X[:100], y[:100], settings), strict=True):
        direct = Lasso(**setting).fit(X[:100], y[:100])
        assert model.get_params() == direct.get_params()
        assert_array_equal(model.selected_, direct.selected_)
        assert_array_equal(model.weights_, direct.weights_)


@pytest.mark.parametrize("seed", range(12))
def test_whole_paths_agree_on_correlated_columns(seed):
    X, y = table(60, 25, seed)
    X = X[:, np.arange(25) % 5] + 0.3 * X
    settings = [{"n_features": k, "B": 20 * (seed % 2)} for k in range(1, 27)]
    originals, twins = (Lasso().fit_grid(X, y, settings) for Lasso in (hsic.HSICLasso, native.HSICLasso))
    for original, twin in zip(originals, twins, strict=True):
        assert_array_equal(original.selected_, twin.selected_)
        assert weight_gap(original, twin) < NEAR_TIE


@pytest.mark.parametrize(("Lasso", "B"), [(native.HSICLasso, 0), (native.HSICLasso, 20), (hsic.HSICLasso, 20)])
def test_jobs_change_nothing(Lasso, B):
    X, y = table(200, 100)
    assert_array_equal(Lasso(B=B).fit(X, y).weights_, Lasso(B=B, n_jobs=2).fit(X, y).weights_)


def test_dependence_matrix():
    X, y = table()
    reference = by_hand(X, y, "regression", 2, B=0)
    matrix = native.hsic_dependence(pd.DataFrame(X).assign(flat=1.0), pd.Series(y, name="score"))
    assert matrix.index[0] == "score"
    assert_allclose(matrix.iloc[1:-1, 1:-1], reference.X.T @ reference.X, atol=1e-6)
    assert_allclose(matrix.iloc[0, 1:], [*reference.Xty[:, 0], 0], atol=1e-6)


def test_original_in_threads():
    tables = [table(seed=seed) for seed in range(6)]
    with ThreadPoolExecutor(3) as pool:
        models = list(pool.map(lambda data: hsic.HSICLasso().fit(*data), tables))
    for model, data in zip(models, tables, strict=True):
        assert_as_by_hand(model, by_hand(*data, "regression", 5))


def test_original_leaves_the_callers_process_alone():
    script = """
import sys, numpy as np
from bridge import hsic
np.random.seed(7)
X = np.random.default_rng(0).normal(size=(40, 6))
hsic.HSICLasso(2).fit(X, X[:, 0])
assert np.random.random() == np.random.RandomState(7).random()
assert "matplotlib.pyplot" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_call_summary_and_warning():
    X, y = load_wine(return_X_y=True, as_frame=True)
    with pytest.warns(ToolWarning, match="exact divisor"):
        model = pickle.loads(pickle.dumps(hsic.HSICLasso(3).fit(X, y)))
    assert X.columns[model.selected_[0]] in model.summary().splitlines()[2]
    scope = {"pyHSICLasso": pyHSICLasso, "X": X.to_numpy(), "y": y.to_numpy()}
    with threadpool_limits(1):
        exec(model.call().replace("num_feat", "n_jobs=1, num_feat"), scope)
    assert_as_by_hand(model, scope["model"])


def test_catalog_entry_excuses_only_near_ties():
    (entry,) = ENTRIES
    X, y = table()
    original = hsic.HSICLasso(4).fit(X, y)
    assert_array_equal(entry.steps(original, X, y)[-1].estimator.fit(X, y).selected_, original.selected_)
    assert entry.default(original).fit(X, y).get_support().sum() == 4
    assert entry.expected_gap(original, X, y) is None
    original.selected_ = original.selected_[::-1]
    assert entry.expected_gap(original, X, y) is None
    original.weights_ = original.weights_[::-1]
    assert "near-tie" in entry.expected_gap(original, X, y)
