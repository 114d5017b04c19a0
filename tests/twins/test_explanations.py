"""Translation steps lead from the naive port to the twin, and recipes reproduce the original."""

import numpy as np
import pytest
from sklearn.base import clone, is_classifier

from bridge import catalog, r
from tests.twins.tables import gap, outputs, table

pytestmark = pytest.mark.filterwarnings("ignore")
TIGHT = {"thresh": 1e-16, "maxit": 10**7}
# Each original, its table, and whether plain scikit-learn can reproduce it.
CASES = [
    (r.GlmnetRegressor(**TIGHT, random_state=0), "number", True),
    (r.GlmnetRegressor(0.5, 2.0, **TIGHT), "number-wide", True),
    (r.GlmnetRegressor(0, 20.0, **TIGHT), "number", True),
    (r.GlmnetClassifier(1, 0.03, **TIGHT), "two", True),
    (r.GlmnetClassifier(0.5, 0.03, **TIGHT), "three", True),
    (r.GlmnetClassifier(0, 0.1, **TIGHT), "two-wide", True),
    (r.KsvmClassifier(random_state=0), "three", True),
    (r.KsvmRegressor(random_state=0), "number", True),
    (r.E1071Classifier(), "two", True),
    (r.CvstSvmClassifier(0.001, 0.5), "two", True),
    (r.CvstKernelRidge(5), "number", True),
    (r.PlsClassifier(3), "three", True),
    (r.PlsRegressor(3, scale=True), "number-wide", True),
    (r.SplsClassifier(), "two-wide", True),
    (r.SplsRegressor(), "number", True),
    (r.NaiveBayes(), "three", True),
    (r.GlmClassifier(epsilon=1e-12), "two", True),
    (r.LmRegressor(), "number-wide", True),
    (r.GbmClassifier(20, 2, random_state=0), "two", False),
    (r.CaretRegressor("svmRadial", random_state=0), "number", False),
    (r.CaretClassifier("glmnet"), "two", False),
]


def run(recipe, data):
    scope = data._asdict()
    exec(recipe, scope)
    return scope["prediction"]


@pytest.mark.parametrize(("original", "name", "has_recipe"), CASES, ids=repr)
def test_steps_and_recipe(original, name, has_recipe):
    data, entry = table(name), catalog.entry_for(original)
    original = clone(original).fit(data.X, data.y)
    ports = [entry.default(original), *(step.estimator for step in entry.steps(original, data.X, data.y))]
    gaps = [gap(original, port.fit(data.X, data.y), data) for port in ports]
    assert gaps[-1] <= entry.tolerance
    assert type(ports[-1]) is type(catalog.twin(original))
    if has_recipe:
        unit = 1 if is_classifier(original) else np.std(data.y)
        prediction = run(entry.recipe(original), data)
        np.testing.assert_allclose(prediction, outputs(original, data.X_new), atol=entry.tolerance * unit, rtol=0)


def test_the_glmnet_steps_reach_the_original_before_the_twin_is_used():
    data = table("number")
    original = r.GlmnetRegressor(0.5, 2.0, **TIGHT).fit(data.X, data.y)
    steps = catalog.entry_for(original).steps(original, data.X, data.y)
    assert [step.text for step in steps[:2]] == ["standardise with 1/n", "ridge part divided by sd(y)"]
    gaps = [gap(original, step.estimator.fit(data.X, data.y), data) for step in steps]
    assert gaps[0] > 0.1 and gaps[-2] < 1e-4


def test_the_forest_recipe_is_as_near_as_another_seed():
    data = table("two")
    original, other = (r.RandomForestClassifier(200, random_state=seed).fit(data.X, data.y) for seed in (1, 2))
    target, prediction = outputs(original, data.X_new), run(catalog.entry_for(original).recipe(original), data)
    assert np.std(prediction - target) < 2 * np.std(outputs(other, data.X_new) - target)
