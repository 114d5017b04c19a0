"""Kernel methods: kernlab's ksvm, e1071's svm, and CVST's kernel ridge and SVM."""

from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.compose import TransformedTargetRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC, SVR, NuSVC, NuSVR

from bridge import native, r
from bridge.catalog.entry import Entry, Step
from bridge.catalog.porting import arguments, by_task, namesake, recipe_text, tightened
from bridge.native.kernels import Kernel, e1071_kernel, kernlab_kernel

SVM_TOLERANCE = 2e-3
SVM_REASON = "Each solver stops once its optimality conditions hold to 1e-3, in units of the decision value."
# Stopping rules for a tight refit. A linear machine takes a hundred times as long for the last two digits.
TIGHT, TIGHT_IF_LINEAR = 1e-7, 1e-5
MOST_ITERATIONS = 100_000  # On unscaled columns, libsvm's linear and polynomial machines can run for hours.


def _kernlab_twin(original: Any) -> Any:
    twin = namesake(original, sigma=getattr(original, "sigma_", original.sigma))
    _kernel(original)  # refuses a kernel that scikit-learn lacks
    return twin


def _kernel(original: Any) -> Kernel:
    """Its gamma is None where the tool has yet to choose it."""
    if isinstance(original, r.E1071Classifier):
        gamma: Any = getattr(original, "gamma_", original.gamma)
        return e1071_kernel(original.kernel, gamma, original.degree, original.coef0)
    settings = namesake(original).get_params()
    sigma = getattr(original, "sigma_", original.sigma)
    return kernlab_kernel(original.kernel, sigma, settings["degree"], settings["scale"], settings["offset"])


def _machine(original: Any, kernel: Kernel) -> tuple[type, dict[str, Any]]:
    """scikit-learn's class for the original, and the arguments that have obvious names there."""
    given = original.get_params()
    settings = {name: value for name, value in kernel.for_sklearn().items() if value is not None}
    cost = {"C": given.get("C", given.get("cost"))}
    if isinstance(original, r.CvstSvmClassifier) or str(given.get("type")).startswith("nu"):
        return by_task(
            original, (NuSVC, {**settings, "nu": original.nu}), (NuSVR, {**settings, **cost, "nu": original.nu})
        )
    if is_classifier(original):
        weights = {"class_weight": original.class_weights} if original.class_weights else {}
        return SVC, {**settings, **cost, **weights}
    return SVR, {**settings, **cost, "epsilon": original.epsilon}


def _port(original: Any, kernel: Kernel) -> Any:
    kind, settings = _machine(original, kernel)
    return kind(**settings, max_iter=MOST_ITERATIONS)


def _svm_default(original: Any) -> Any:
    return _port(original, _kernel(clone(original)))


def _scales(original: Any) -> bool:
    return bool(original.scale if isinstance(original, r.E1071Classifier) else getattr(original, "scaled", False))


def _svm_steps(original: Any, X: Any, y: Any) -> list[Step]:
    e1071 = isinstance(original, r.E1071Classifier)
    model, steps = _port(original, _kernel(original)), []
    if _scales(original):
        steps.append(Step("standardise with 1/(n-1)", make_pipeline(native.Standardise(), _svm_default(original))))
        model = make_pipeline(native.Standardise(), model)
    if _kernel(original) != _kernel(clone(original)):
        steps.append(Step("gamma is 1 over the number of columns" if e1071 else "take ksvm's automatic sigma", model))
    if _scales(original) and not is_classifier(original):
        steps.append(Step("standardise y too", TransformedTargetRegressor(model, transformer=native.Standardise())))
    last = "code categories as R does, and leave them unscaled" if original.columns_.levels else "use the twin"
    return [*steps, Step(last, namesake(original) if e1071 else _kernlab_twin(original))]


def _svm_recipe(original: Any) -> str | None:
    kernel = _kernel(original)
    if original.columns_.levels or kernel.kernel == "laplace":
        return None
    kind, settings = _machine(original, kernel)
    lines = ["X, X_new = np.asarray(X, dtype=float), np.asarray(X_new, dtype=float)"]
    if _scales(original):
        lines += [
            "varies = np.ptp(X, axis=0) > 0",
            "mean, sd = np.where(varies, X.mean(axis=0), 0), np.where(varies, X.std(axis=0, ddof=1), 1)",
            "X, X_new = (X - mean) / sd, (X_new - mean) / sd",
        ]
    lines.append(f"model = {kind.__name__}({arguments(settings)})")
    if is_classifier(original):
        lines.append("prediction = model.fit(X, y).decision_function(X_new)")
    elif _scales(original):
        lines.append("y_mean, y_sd = np.mean(y), np.std(y, ddof=1)")
        lines.append("prediction = model.fit(X, (y - y_mean) / y_sd).predict(X_new) * y_sd + y_mean")
    else:
        lines.append("prediction = model.fit(X, y).predict(X_new)")
    return recipe_text([f"from sklearn.svm import {kind.__name__}"], "\n".join(lines))


def _svm_gap(original: Any, X: Any, y: Any) -> str | None:
    if getattr(original, "prob_model", False) or getattr(original, "probability", False):
        return "R fits an SVM's probabilities on random folds of its own; only decision values can agree."
    if _kernel(original).kernel == "sigmoid":
        return "The sigmoid kernel is not positive definite, so solvers can end at different local optima."
    return None


def unshrunk(original: Any) -> Any:
    """With shrinking on, a tight tolerance and a large cost, kernlab can return a model far from the optimum."""
    return original.set_params(extra={**(original.extra or {}), "shrinking": False})


def _tight(original: Any) -> float:
    return TIGHT_IF_LINEAR if _kernel(original).kernel == "linear" else TIGHT


def _e1071_tighten(original: Any) -> tuple[Any, Any]:
    return tightened(namesake, tolerance=_tight(original))(original)


def _kernlab_tighten(original: Any) -> tuple[Any, Any]:
    tight, twin = tightened(_kernlab_twin, tol=_tight(original))(original)
    return unshrunk(tight), twin


def _cvst_tighten(original: Any) -> tuple[Any, Any]:
    return _kernlab_tighten(r.KsvmClassifier(**namesake(original).get_params(), type="nu-svc", scaled=False))


def _ridge_default(original: Any) -> KernelRidge:
    return KernelRidge(alpha=original.lam, **_kernel(original).for_kernel_ridge())


def _ridge_steps(original: Any, X: Any, y: Any) -> list[Step]:
    mapped = _ridge_default(original).set_params(alpha=len(y) * original.lam)
    return [Step("lambda times n", mapped), Step("use the twin", namesake(original))]


def _ridge_recipe(original: Any) -> str | None:
    kernel = _kernel(original)
    if kernel.kernel == "laplace":
        return None
    model = f"KernelRidge(alpha=len(y) * {float(original.lam)!r}, {arguments(kernel.for_sklearn())})"
    body = f"model = {model}\nprediction = model.fit(X, y).predict(X_new)"
    return recipe_text(["from sklearn.kernel_ridge import KernelRidge"], body)


def _per_column(X: Any) -> Any:
    return X / np.sqrt(X.shape[1])


# CVST scales nothing, so by name it runs on z-scores whose squared distances are means over the columns.
_PER_COLUMN = native.Standardise(), FunctionTransformer(_per_column, feature_names_out="one-to-one")
_SVM: dict[str, Any] = {
    "default": _svm_default,
    "tolerance": SVM_TOLERANCE,
    "tolerance_reason": SVM_REASON,
    "expected_gap": _svm_gap,
    "steps": _svm_steps,
    "recipe": _svm_recipe,
}

ENTRIES = [
    Entry(
        name="svm",
        title="Support vector machine (kernlab)",
        classifier=r.KsvmClassifier(),
        regressor=r.KsvmRegressor(),
        twin=_kernlab_twin,
        tighten=_kernlab_tighten,
        differences=(
            "ksvm standardises numeric columns with 1/(n-1), and y too in regression. Its sigma is scikit-learn's "
            "gamma, and by default comes from the distances of random pairs of rows. Probabilities are fitted on "
            "random folds, so decision values are compared."
        ),
        **_SVM,
    ),
    Entry(
        name="e1071-svm",
        title="Support vector machine (e1071)",
        classifier=r.E1071Classifier(),
        twin=namesake,
        tighten=_e1071_tighten,
        differences=(
            "e1071 standardises numeric columns with 1/(n-1), and its gamma is scikit-learn's 'auto', not 'scale'. "
            "Probabilities are fitted on random folds, so decision values are compared."
        ),
        **_SVM,
    ),
    Entry(
        name="cvst-svm",
        title="Nu support vector machine (CVST)",
        front=_PER_COLUMN,
        classifier=r.CvstSvmClassifier(),
        twin=_kernlab_twin,
        tighten=_cvst_tighten,
        differences=(
            "CVST's SVM is kernlab's nu machine on unscaled columns; by name it runs on standardised ones divided by "
            "the root of their number. CVST hides the stopping rule, so a tight refit calls ksvm itself."
        ),
        **_SVM,
    ),
    Entry(
        name="kernel-ridge",
        title="Kernel ridge regression (CVST)",
        front=_PER_COLUMN,
        regressor=r.CvstKernelRidge(sigma=0.1, lam=0.001),
        twin=_kernlab_twin,
        default=_ridge_default,
        tolerance=1e-7,
        tolerance_reason="Both sides solve one linear system; a small lambda magnifies rounding.",
        differences=(
            "CVST multiplies lambda by the number of training rows. It has no intercept and scales nothing, so by "
            "name it runs on standardised columns divided by the root of their number."
        ),
        steps=_ridge_steps,
        recipe=_ridge_recipe,
    ),
]
