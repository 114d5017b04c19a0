"""Lasso, elastic net and ridge: R's glmnet."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.linear_model import (
    ElasticNet,
    ElasticNetCV,
    Lasso,
    LassoCV,
    LogisticRegression,
    LogisticRegressionCV,
    Ridge,
    RidgeCV,
)
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bridge import r
from bridge.catalog.entry import Entry, Step
from bridge.catalog.porting import arguments, namesake, recipe_text, tightened

_TIGHT = {"tol": 1e-8, "max_iter": 100_000}


def _twin(original: Any) -> Any:
    foldid = getattr(original, "foldid_", None)
    lambdas = (original.extra or {}).get("lambda")
    return namesake(
        original, absorbed=("lambda",), lambdas=lambdas, foldid=original.foldid if foldid is None else foldid
    )


def _default(original: Any) -> Any:
    lam, mix = original.lam if original.s is None else original.s, original.alpha
    if not isinstance(lam, str):
        return at_lambda(original, lam)
    if is_classifier(original):
        solver = {"solver": "liblinear" if mix == 1 else "saga", "random_state": 0} if mix else {}
        port = LogisticRegressionCV(l1_ratios=(mix,), scoring="accuracy", use_legacy_attributes=False, **solver)
        return OneVsRestClassifier(port) if mix == 1 else port  # liblinear is ten times quicker, but takes two classes
    return RidgeCV() if mix == 0 else LassoCV() if mix == 1 else ElasticNetCV(l1_ratio=mix)


def at_lambda(original: Any, lam: float, mix: float | None = None) -> Any:
    """The nearest estimator, with `lam` under the obvious name."""
    mix = original.alpha if mix is None else mix
    if is_classifier(original):
        solver = {"solver": "saga", "random_state": 0} if mix else {}
        return LogisticRegression(C=1 / lam if lam else np.inf, l1_ratio=mix, **solver)
    return Ridge(alpha=lam) if mix == 0 else Lasso(alpha=lam) if mix == 1 else ElasticNet(alpha=lam, l1_ratio=mix)


def _steps(original: Any, X: Any, y: Any) -> list[Step]:
    lam, mix = original.lambda_, original.alpha
    front = [StandardScaler()] if original.standardize else []
    steps = []

    def add(text: str, lam: float, mix: float, **settings: Any) -> None:
        model = at_lambda(original, lam, mix).set_params(fit_intercept=original.intercept, **settings)
        steps.append(Step(text, make_pipeline(*front, model)))

    if original.s is None and isinstance(original.lam, str):
        steps.append(Step(f"take cv.glmnet's lambda.{original.lam}", at_lambda(original, lam)))
    if original.standardize:
        add("standardise with 1/n", lam, mix)
    if is_classifier(original) or mix == 0:
        lam *= len(y)
        add("lambda times n", lam, mix)
    if not is_classifier(original) and mix < 1 and lam:
        total = lam * mix + lam * (1 - mix) / np.std(np.asarray(y, dtype=float))
        lam, mix = total, lam * mix / total
        add("ridge part divided by sd(y)", lam, mix)
    add("iterate until converged", lam, mix, tol=1e-6, max_iter=5000)
    return [*steps, Step("follow glmnet's path, and stop where it stops", _twin(original))]


def _recipe(original: Any) -> str | None:
    if original.penalty_factor is not None or not original.intercept or not original.lambda_:
        return None
    if is_classifier(original):
        name, output = "LogisticRegression", "predict_proba"
        solver = "saga" if original.alpha else "newton-cg"
        build = (
            f"model = LogisticRegression(C=1 / (len(y) * lam), l1_ratio=mix, solver={solver!r}, {arguments(_TIGHT)})"
        )
    elif original.alpha == 0:
        name, output, build = "Ridge", "predict", "model = Ridge(alpha=len(y) * lam / np.std(y))"
    else:
        name, output = "ElasticNet", "predict"
        build = (
            "total = lam * mix + lam * (1 - mix) / np.std(y)  # glmnet divides the ridge part by sd(y)\n"
            f"model = ElasticNet(alpha=total, l1_ratio=lam * mix / total, {arguments(_TIGHT)})"
        )
    lines = [
        f"lam, mix = {float(original.lambda_)!r}, {float(original.alpha)!r}  # glmnet's lambda and alpha",
        f"scaler = StandardScaler({'' if original.standardize else 'with_std=False'}).fit(X)",
        build,
        f"prediction = model.fit(scaler.transform(X), y).{output}(scaler.transform(X_new))",
    ]
    imports = [f"from sklearn.linear_model import {name}", "from sklearn.preprocessing import StandardScaler"]
    return recipe_text(imports, "\n".join(lines))


def _entry(name: str, title: str, alpha: float, covers: Callable[[Any], bool]) -> Entry:
    return Entry(
        name=name,
        title=f"{title} (glmnet)",
        classifier=r.GlmnetClassifier(alpha=alpha),
        regressor=r.GlmnetRegressor(alpha=alpha),
        covers=covers,
        twin=_twin,
        default=_default,
        tolerance=1e-5,
        tolerance_reason=(
            "The twin takes glmnet's own steps, so the two usually agree to 1e-10. Rounding can move the pass at which "
            "one stops; at thresh=1e-14 that leaves under 1e-5."
        ),
        tighten=tightened(_twin, thresh=1e-14, maxit=10**7),
        differences=(
            "glmnet's lambda is scikit-learn's alpha, and its alpha is l1_ratio. It standardises with 1/n inside every "
            "fit, averages the loss where LogisticRegression and Ridge sum it, and divides a regression's ridge part "
            "by sd(y). cv.glmnet takes the largest lambda within one standard error of the best; scikit-learn takes "
            "the best. glmnet's default threshold stops about 1e-3 short of the optimum that plain scikit-learn finds."
        ),
        steps=_steps,
        recipe=_recipe,
    )


ENTRIES = [
    _entry("lasso", "Lasso", 1, lambda original: original.alpha == 1),
    _entry("elastic-net", "Elastic net", 0.5, lambda original: original.alpha not in (0, 1)),
    _entry("ridge", "Ridge", 0, lambda original: original.alpha == 0),
]
