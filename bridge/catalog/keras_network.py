"""The dense network in Keras, and scikit-learn's MLP."""

from typing import Any

from sklearn.neural_network import MLPClassifier, MLPRegressor

from bridge import keras, native
from bridge.catalog.entry import Entry, Step
from bridge.catalog.porting import arguments, by_task, recipe_text
from bridge.native.dense_network import KERAS_ADAM


def _twin(original: Any) -> Any:
    return by_task(original, native.NetworkClassifier, native.NetworkRegressor)(**original.get_params())


def _class(original: Any) -> Any:
    return by_task(original, MLPClassifier, MLPRegressor)


def _settings(original: Any) -> dict[str, Any]:
    return {
        "hidden_layer_sizes": original.hidden_layers,
        "max_iter": original.epochs,
        "learning_rate_init": original.learning_rate,
        "random_state": original.random_state,
    }


def _as_keras(original: Any) -> dict[str, Any]:
    return {"batch_size": original.batch_size, "n_iter_no_change": original.epochs, **KERAS_ADAM}


def _steps(original: Any, X: Any, y: Any) -> list[Step]:
    network, settings = _class(original), _settings(original)
    return [
        Step(f"batches of {original.batch_size} rows", network(**settings, batch_size=original.batch_size)),
        Step("no penalty and no early stop", network(**settings, **_as_keras(original))),
        Step("start biases at 0; the rest of the gap is the random numbers", _twin(original)),
    ]


def _recipe(original: Any) -> str:
    name, method = _class(original).__name__, by_task(original, "predict_proba", "predict")
    body = f"model = {name}({arguments(_settings(original) | _as_keras(original))}).fit(X, y)"
    return recipe_text([f"from sklearn.neural_network import {name}"], f"{body}\nprediction = model.{method}(X_new)")


ENTRIES = [
    Entry(
        name="keras",
        title="A dense network in Keras",
        front=(native.Standardise(),),
        classifier=keras.KerasClassifier(),
        regressor=keras.KerasRegressor(),
        twin=_twin,
        default=lambda original: _class(original)(**_settings(original)),
        match="distribution",
        tolerance_reason="Starting weights and shuffles differ, so the verdict rests on several seeds a side.",
        differences="The MLP's defaults add a penalty, use batches of 200 rows and stop early.",
        steps=_steps,
        recipe=_recipe,
    )
]
