"""One suite for every estimator, found by looking: scikit-learn's checks, and ours."""

import inspect
import pickle
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor
from sklearn.utils.estimator_checks import check_estimator
from sklearn.utils.validation import has_fit_parameter

import bridge
from bridge import catalog
from bridge.errors import InputError
from tests.expected_failures import expected_failures, quick_settings

pytestmark = pytest.mark.filterwarnings("ignore::bridge.errors.ToolWarning")
AWKWARD_NAMES = ["größe (cm)", "1,2-diol", "a'b\"c", "%in% {x}", "y"]
AWKWARD_LABELS = ["no, 'never'", "sí ≥ 1"]


def discover():
    for module in ("r", "weka", "hsic", "keras", "native"):
        for name in dir(getattr(bridge, module)):
            kind = getattr(getattr(bridge, module), name)
            ours = inspect.isclass(kind) and kind.__module__.startswith(f"bridge.{module}")
            if ours and issubclass(kind, BaseEstimator) and not name.startswith("_"):
                yield f"{module}.{name}", kind


KINDS = dict(discover())


@pytest.fixture(params=KINDS)
def name(request):
    return request.param


@pytest.fixture
def model(name):
    model = KINDS[name](**quick_settings(name))
    return model.set_params(random_state=0) if "random_state" in model.get_params(deep=False) else model


def table_for(model):
    generator = np.random.default_rng(0)
    X = pd.DataFrame(generator.normal(size=(80, 5)), columns=AWKWARD_NAMES)
    signal = 2 * X.iloc[:, 0] - X.iloc[:, 1] + generator.normal(size=80)
    return X, signal if is_regressor(model) else pd.Series(np.array(AWKWARD_LABELS)[(signal > 0) * 1])


def answers(model, X):
    method = next(m for m in ("predict_proba", "decision_function", "predict", "transform") if hasattr(model, m))
    return np.asarray(getattr(model, method)(X))


def test_discovery_finds_every_tool():
    assert {"r.GlmnetClassifier", "weka.J48", "hsic.HSICLasso", "keras.KerasClassifier", "native.FuzzySVM"} <= set(
        KINDS
    )


def test_scikit_learns_checks(name, model):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        found = check_estimator(model, expected_failed_checks=expected_failures(name), on_fail=None)
    assert {each["check_name"]: str(each["exception"])[:300] for each in found if each["status"] == "failed"} == {}


def test_names_and_labels_of_any_spelling_survive_pickling_and_threads(model, capfd):
    X, y = table_for(model)
    expected = answers(model.fit(X, y), X)
    if is_classifier(model):
        assert list(model.classes_) == AWKWARD_LABELS
        assert (model.predict(X) == y).mean() > 0.5
    copy = pickle.loads(pickle.dumps(model))
    with ThreadPoolExecutor(3) as pool:
        for found in pool.map(lambda _: answers(copy, X), range(3)):
            np.testing.assert_array_equal(found, expected)
    assert capfd.readouterr() == ("", "")


def test_columns_are_matched_by_name(model):
    X, y = table_for(model)
    model.fit(X, y)
    np.testing.assert_allclose(answers(model, X.iloc[:, ::-1].assign(other=1)), answers(model, X), rtol=1e-12)
    with pytest.raises(InputError, match="1,2-diol"):
        answers(model, X.drop(columns="1,2-diol"))


def test_the_order_of_levels_does_not_swap_the_classes(model):
    X, y = table_for(model)
    if is_classifier(model):
        scores = answers(model.fit(X, pd.Series(pd.Categorical(y, AWKWARD_LABELS[::-1]))), X)
        scores = scores[:, 1] if scores.ndim == 2 else scores
        assert scores[y == AWKWARD_LABELS[1]].mean() > scores[y == AWKWARD_LABELS[0]].mean()
    else:
        assert not hasattr(model, "predict_proba")


def test_missing_values_are_taken_or_refused_as_declared(model):
    X, y = table_for(model)
    X.iloc[::7, 1] = np.nan
    if model.__sklearn_tags__().input_tags.allow_nan:
        assert len(answers(model.fit(X, y), X)) == len(X)
    else:
        with pytest.raises(InputError, match="1,2-diol"):
            model.fit(X, y)


def test_an_unseen_category_is_named(model):
    X, y = table_for(model)
    X["site"] = np.resize(["Zürich", "Oslo", "Lima"], len(X))
    model.fit(X, y)
    if hasattr(model, "predict"):
        with pytest.raises(InputError, match=r"site.*Pune"):
            model.predict(X.assign(site="Pune"))
    else:
        assert len(model.transform(X)) == len(X)


@pytest.mark.parametrize("name", [name for name, kind in KINDS.items() if has_fit_parameter(kind, "sample_weight")])
def test_weights_reach_the_tool(model):
    X, y = table_for(model)
    weights = np.where(X.iloc[:, 2] * X.iloc[:, 0] > 0, 9.0, 1.0)
    weighted = clone(model).fit(X, y, sample_weight=weights)
    assert not np.array_equal(answers(weighted, X), answers(model.fit(X, y), X))


@pytest.mark.parametrize("name", [name for name, kind in KINDS.items() if hasattr(kind, "tool")])
def test_an_original_describes_itself_and_is_in_the_catalog(model):
    assert model.call().strip()
    assert model.fit(*table_for(model)).summary().strip()
    assert all(model.versions().values())
    assert catalog.entry_for(model).name in catalog.entries()
