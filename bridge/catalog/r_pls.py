"""Partial least squares: R's pls and spls, with caret's classifiers."""

from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, clone, is_classifier
from sklearn.cross_decomposition import PLSRegression
from sklearn.pipeline import make_pipeline

from bridge import native, r
from bridge.base import Matrix
from bridge.catalog.entry import Entry, Step
from bridge.catalog.porting import by_task, namesake, recipe_text

_TOLERANCE_REASON = "Both sides find the same components by different arithmetic, whose rounding grows with each."


class IndicatorClassifier(ClassifierMixin, BaseEstimator):
    """The usual port of PLS-DA: regress on class indicators, and read the predictions as probabilities."""

    def __init__(self, estimator: Any, use_softmax: bool = False) -> None:
        self.estimator = estimator
        self.use_softmax = use_softmax

    def fit(self, X: Any, y: Any) -> Self:
        self.classes_, codes = np.unique(np.asarray(y), return_inverse=True)
        self.estimator_ = clone(self.estimator).fit(X, np.eye(len(self.classes_))[codes])
        return self

    def predict(self, X: Any) -> Matrix:
        return self.classes_[self.estimator_.predict(X).argmax(axis=1)]

    def predict_proba(self, X: Any) -> Matrix:
        fitted = self.estimator_.predict(X)
        return softmax(fitted, axis=1) if self.use_softmax else fitted.clip(0) / fitted.clip(0).sum(1, keepdims=True)


def _is_sparse(original: Any) -> bool:
    return hasattr(original, "eta")


def _shape(original: Any) -> tuple[int, bool]:
    """The number of components, and whether R scales the columns."""
    return (int(original.K), original.scale_x) if _is_sparse(original) else (int(original.ncomp), original.scale)


def _default(original: Any) -> Any:
    model = PLSRegression(_shape(original)[0])
    return by_task(original, IndicatorClassifier(model), model)


def _steps(original: Any, X: Any, y: Any) -> list[Step]:
    count, scaled = _shape(original)
    model = PLSRegression(count, scale=False)
    if scaled:
        model = make_pipeline(native.Standardise(), model)
    text = "scale the columns but not y" if scaled else "centre without scaling"
    steps = [Step(text, by_task(original, IndicatorClassifier(model), model))]
    if is_classifier(original):
        steps.append(Step("softmax of the predicted indicators", IndicatorClassifier(model, use_softmax=True)))
    last = "keep only the columns that pass eta" if _is_sparse(original) else "iterate until converged"
    return [*steps, Step(last, namesake(original))]


def _recipe(original: Any) -> str | None:
    count, scaled = _shape(original)
    method = original.fit_method if _is_sparse(original) else original.method
    if method == "simpls" and len(getattr(original, "classes_", ())) > 2:
        return None
    lines = ["X, X_new = np.asarray(X, dtype=float), np.asarray(X_new, dtype=float)"]
    if _is_sparse(original):
        if original.columns_.levels:
            return None
        active = sorted(map(int, original.selected_))
        count = min(count, len(active))
        lines += [f"active = {active}  # scikit-learn cannot choose these", "X, X_new = X[:, active], X_new[:, active]"]
    if scaled:
        lines += ["sd = np.where(np.ptp(X, axis=0) > 0, X.std(axis=0, ddof=1), 1)", "X, X_new = X / sd, X_new / sd"]
    lines.append(f"model = PLSRegression({count}, scale=False, tol=1e-26, max_iter=5000)")
    imports = ["from sklearn.cross_decomposition import PLSRegression"]
    if is_classifier(original):
        imports.append("from scipy.special import softmax")
        lines.append("indicators = (np.asarray(y)[:, None] == np.unique(y)).astype(float)")
        lines.append("prediction = softmax(model.fit(X, indicators).predict(X_new), axis=1)")
    else:
        lines.append("prediction = model.fit(X, y).predict(X_new)")
    return recipe_text(imports, "\n".join(lines))


_SHARED: dict[str, Any] = {
    "twin": namesake,
    "default": _default,
    "tolerance": 1e-7,
    "tolerance_reason": _TOLERANCE_REASON,
    "steps": _steps,
    "recipe": _recipe,
}

ENTRIES = [
    Entry(
        name="pls",
        title="Partial least squares (pls, caret)",
        classifier=r.PlsClassifier(scale=True),
        regressor=r.PlsRegressor(scale=True),
        differences=(
            "R only centres unless scale is set, as it is when the model is run by name; scikit-learn scales X and y. "
            "caret's classifier takes the softmax of predicted class indicators, so its probabilities are not "
            "calibrated."
        ),
        **_SHARED,
    ),
    Entry(
        name="spls",
        title="Sparse partial least squares (spls, caret)",
        classifier=r.SplsClassifier(),
        regressor=r.SplsRegressor(),
        differences="scikit-learn has no sparse PLS. The fit equals ordinary PLS on the columns that it selected.",
        **_SHARED,
    ),
]
