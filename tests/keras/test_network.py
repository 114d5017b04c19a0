import pickle
import subprocess
import sys
import warnings

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.preprocessing import scale

import bridge
from bridge import catalog, keras
from bridge.comparison.distribution import SEEDS_A_SIDE, Spread
from bridge.errors import InputError, SetupError
from tests.weka.by_hand import outputs

WINE, KIND = load_wine(return_X_y=True)
X = scale(WINE[:, 1:])[np.random.default_rng(0).permutation(178)][:128]
KIND, ALCOHOL = (values[np.random.default_rng(0).permutation(178)][:128] for values in (KIND, scale(WINE[:, 0])))
TASKS = [(keras.KerasClassifier, KIND % 2), (keras.KerasClassifier, KIND), (keras.KerasRegressor, ALCOHOL)]
BATCHES = [np.arange(96, 128), np.random.default_rng(1).permutation(128)[:45], np.array([100])]

PLAIN_KERAS = """
import keras, numpy as np
X = np.load("X.npy")
for i, (units, activation, loss) in enumerate(
    [(1, "sigmoid", "binary_crossentropy"), (3, "softmax", "sparse_categorical_crossentropy"), (1, None, "mse")]
):
    keras.utils.set_random_seed(5)
    hidden = [keras.layers.Dense(128, activation="relu") for _ in range(2)]
    model = keras.Sequential([keras.Input((12,)), *hidden, keras.layers.Dense(units, activation=activation)])
    model.compile("adam", loss)
    model.fit(X[:96], np.load(f"y{i}.npy")[:96], epochs=4, verbose=0)
    np.savez(f"expected{i}.npz", *[model.predict(X[rows], verbose=0) for rows in np.load("batches.npz").values()])
"""


def test_first_and_later_fits_equal_plain_keras_on_rows_in_any_order(tmp_path, capfd):
    np.save(tmp_path / "X.npy", X)
    np.savez(tmp_path / "batches.npz", *BATCHES)
    for i, (_, y) in enumerate(TASKS):
        np.save(tmp_path / f"y{i}.npy", y)
    environment = {"KERAS_BACKEND": "jax", "KERAS_HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-c", PLAIN_KERAS], cwd=tmp_path, env=environment, check=True, capture_output=True)
    for i, (kind, y) in [*enumerate(TASKS)] * 2:
        model = kind(epochs=4, random_state=5).fit(X[:96], y[:96])
        with np.load(tmp_path / f"expected{i}.npz") as saved:
            for rows, expected in zip(BATCHES, saved.values(), strict=True):
                ours = outputs(model, X[rows]).reshape(len(rows), -1)
                np.testing.assert_allclose(ours[:, -expected.shape[1] :], expected, rtol=0, atol=1e-12)
    assert capfd.readouterr() == ("", "")
    assert "jax" not in sys.modules


@pytest.mark.parametrize("translate", [clone, bridge.twin])
def test_one_run_serves_a_grid_of_epochs_and_each_model_pickles(translate):
    model = translate(keras.KerasClassifier(random_state=1))
    before = np.random.get_state()[1].copy()
    settings = [{"epochs": 3}, {"epochs": 1}, {"epochs": 2, "batch_size": 96}]
    for setting, fitted in zip(settings, model.fit_grid(X[:96], KIND[:96], settings), strict=True):
        alone = clone(model).set_params(**setting).fit(X[:96], KIND[:96])
        np.testing.assert_array_equal(pickle.loads(pickle.dumps(fitted)).predict_proba(X), alone.predict_proba(X))
    np.testing.assert_array_equal(np.random.get_state()[1], before)


@pytest.mark.parametrize(("kind", "y"), TASKS)
def test_the_twin_is_the_same_in_distribution_and_the_naive_port_is_not(kind, y):
    def runs(translate):
        models = (translate(kind(epochs=10, random_state=seed)) for seed in range(SEEDS_A_SIDE))
        return [outputs(model.fit(X[:96], y[:96]), X[96:]) for model in models]

    originals = runs(clone)
    assert Spread.of(originals, runs(bridge.twin)).alike
    with warnings.catch_warnings(action="ignore"):
        assert not Spread.of(originals, runs(catalog.default)).alike


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_recipe_is_the_last_step_before_the_twin():
    fitted = keras.KerasClassifier(epochs=3, random_state=0).fit(X[:96], KIND[:96])
    entry, names = catalog.entry_for(fitted), {"X": X[:96], "y": KIND[:96], "X_new": X[96:]}
    *_, plain, last = entry.steps(fitted, X[:96], KIND[:96])
    exec(entry.recipe(fitted), names)
    np.testing.assert_allclose(names["prediction"], plain.estimator.fit(X[:96], KIND[:96]).predict_proba(X[96:]))
    assert repr(last.estimator) == repr(bridge.twin(fitted))
    assert "Dense" in fitted.summary()
    assert "softmax" in fitted.call()


def test_a_missing_backend_names_the_extra(monkeypatch):
    keras._worker.stop()
    monkeypatch.setenv("KERAS_BACKEND", "absent_backend")
    with pytest.raises(SetupError, match=r"replibridge\[keras\]"):
        keras.KerasRegressor().fit(X, ALCOHOL)


@pytest.mark.parametrize("setting", [{"epochs": 0}, {"hidden_layers": 5}, {"learning_rate": -1}])
def test_bad_settings_are_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        keras.KerasRegressor(**setting).fit(X, ALCOHOL)
