"""Any model through caret's train(). Some methods have a twin."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn import ensemble, neighbors
from sklearn.base import clone
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

from bridge import r
from bridge.catalog.entry import Entry, Step
from bridge.catalog.porting import by_task, namesake
from bridge.catalog.r_classical import no_unique_fit
from bridge.catalog.r_glmnet import at_lambda
from bridge.catalog.r_kernels import MOST_ITERATIONS, SVM_REASON, SVM_TOLERANCE, TIGHT, TIGHT_IF_LINEAR, unshrunk
from bridge.catalog.r_pls import IndicatorClassifier

_PLS = lambda **given: IndicatorClassifier(PLSRegression(**given)), PLSRegression
_LINEAR = {"kernel": "linear", "max_iter": MOST_ITERATIONS}
# For each method, the nearest classifier and regressor, and their names for caret's tuning parameters.
_PORTS: dict[str, tuple[Any, Any, dict[str, str]]] = {
    "svmLinear": (partial(SVC, **_LINEAR), partial(SVR, **_LINEAR), {"C": "C"}),
    "svmRadial": (SVC, SVR, {"C": "C", "sigma": "gamma"}),
    "gbm": (
        ensemble.GradientBoostingClassifier,
        ensemble.GradientBoostingRegressor,
        {
            "n_trees": "n_estimators",
            "interaction_depth": "max_depth",
            "shrinkage": "learning_rate",
            "n_minobsinnode": "min_samples_leaf",
        },
    ),
    "rf": (ensemble.RandomForestClassifier, ensemble.RandomForestRegressor, {"mtry": "max_features"}),
    "glm": (LogisticRegression, LinearRegression, {}),
    "lm": (LogisticRegression, LinearRegression, {}),
    "pls": (*_PLS, {"ncomp": "n_components"}),
    "spls": (*_PLS, {"K": "n_components"}),
    "knn": (neighbors.KNeighborsClassifier, neighbors.KNeighborsRegressor, {"k": "n_neighbors"}),
}
_COUNTS = {"n_trees", "interaction_depth", "n_minobsinnode", "mtry", "ncomp", "K", "k"}


def caret_twin(original: Any) -> Any:
    """A seeded gbm tunes again, because caret's seed for the last fit depends on the grid."""
    twin = namesake(original, absorbed=tuple(original.extra or ()), extra=original.extra)
    twin.untuned()
    if hasattr(original, "tuned_") and (original.method != "gbm" or original.random_state is None):
        twin.set_params(tune_grid=original.tuned_, tr_control=None, tune_length=None)
    return twin


def caret_port(original: Any, setting: dict[str, Any] | None) -> Any:
    """The nearest estimator, at the first value that `setting` gives each parameter."""
    given = {name.replace(".", "_"): np.ravel(values)[0].item() for name, values in (setting or {}).items()}
    if original.method == "glmnet":
        return at_lambda(original, given.get("lambda", 1.0), given.get("alpha", 0.5))
    classifier, regressor, names = _PORTS[original.method]
    settings = {names[name]: int(given[name]) if name in _COUNTS else given[name] for name in given.keys() & names}
    return by_task(original, classifier, regressor)(**settings)


def _default(original: Any) -> Any:
    caret_twin(original)  # refuses a method that has no counterpart
    model = caret_port(original, original.tune_grid)
    return make_pipeline(StandardScaler(), model) if original.pre_process else model


def _steps(original: Any, X: Any, y: Any) -> list[Step]:
    model = caret_port(original, original.tuned_)
    scaled = make_pipeline(StandardScaler(), model)
    steps = [Step("take the setting that caret chose", scaled if original.pre_process else model)]
    if not original.pre_process and original.method in ("svmLinear", "svmRadial", "glmnet"):
        steps.append(Step("standardise, as the method does unasked", scaled))
    return [*steps, Step(f"follow the rules of R's {original.method}", caret_twin(original))]


def _tighten(original: Any) -> tuple[Any, Any]:
    tight = {"extra": {**(original.extra or {}), "tol": TIGHT_IF_LINEAR if original.method == "svmLinear" else TIGHT}}
    return unshrunk(clone(original).set_params(**tight)), caret_twin(original).set_params(**tight)


def _undetermined(original: Any, X: Any, y: Any) -> str | None:
    return no_unique_fit(original, X, y) if original.method in ("glm", "lm") else None


def _gap(original: Any, X: Any, y: Any) -> str | None:
    if original.method.startswith("svm") and hasattr(original, "predict_proba"):
        return "kernlab fits an SVM's probabilities on random folds of its own; only decision values can agree."
    if original.method == "knn":
        return "R keeps neighbours that nearly tie with the k-th in the order that it meets them."
    return None


def _entry(name: str, title: str, method: str, covers: Callable[[str], bool], tuned: bool, **fields: Any) -> Entry:
    settings: dict[str, Any] = {"tr_control": {"method": "cv", "number": 5}} if tuned else {}
    return Entry(
        name=name,
        title=title,
        classifier=r.CaretClassifier(method, **settings),
        regressor=r.CaretRegressor(method, **settings),
        covers=lambda original: covers(str(original.method)),
        twin=caret_twin,
        default=_default,
        steps=_steps,
        undetermined=_undetermined,
        expected_gap=_gap,
        **fields,
    )


ENTRIES = [
    _entry(
        "caret",
        "Any caret method; by name, glmnet tuned by caret",
        "glmnet",
        lambda method: method != "rf" and not method.startswith("svm"),
        tuned=True,
        tolerance=1e-5,
        tolerance_reason="That of glmnet, the loosest of these methods.",
        differences=(
            "The methods with a twin are svmLinear, svmRadial, glmnet, gbm, rf, glm, lm, pls, spls and knn. With the "
            "same seed it draws caret's bootstraps or folds, and tunes over caret's grid. Of preProcess it has "
            "centring and scaling."
        ),
    ),
    _entry(
        "caret-svm",
        "Radial SVM tuned by caret",
        "svmRadial",
        lambda method: method.startswith("svm"),
        tuned=True,
        tolerance=SVM_TOLERANCE,
        tolerance_reason=SVM_REASON,
        tighten=_tighten,
        differences="svmLinear and svmRadial are kernlab's ksvm; see svm.",
    ),
    _entry(
        "caret-forest",
        "Random forest through caret",
        "rf",
        lambda method: method == "rf",
        tuned=False,
        match="distribution",
        tolerance_reason="The two draw different random numbers, so they are compared over several seeds.",
        differences="This is randomForest on treatment-coded columns; see random-forest.",
    ),
]
