"""Models without tuning: R's glm and lm, and klaR's naive Bayes."""

from typing import Any

import numpy as np
from scipy.optimize import linprog
from sklearn.base import is_classifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bridge import r
from bridge.base import Columns
from bridge.catalog.entry import Entry, Step
from bridge.catalog.porting import by_task, namesake, recipe_text, tightened

_UNPENALISED = "C=np.inf, solver='newton-cg', tol=1e-12"


def no_unique_fit(original: Any, X: Any, y: Any) -> str | None:
    """Why an unpenalised linear model has no single best fit to these data, if it has none."""
    columns = Columns.learn(X)
    x = columns.design(columns.encode(X, "glm"))
    design = np.column_stack([np.ones(len(x)), StandardScaler().fit_transform(x)])
    if (rank := np.linalg.matrix_rank(design)) < design.shape[1]:
        return f"The {design.shape[1]} coefficients are not determined: the training rows have rank {rank}."
    if is_classifier(original):
        signed = design * np.where(np.asarray(y) == original.classes_[1], 1, -1)[:, None]
        # The classes are separable if some direction puts no row on the wrong side, and any on the right one.
        widest = linprog(-signed.sum(axis=0), A_ub=-signed, b_ub=np.zeros(len(x)), bounds=(-1, 1))
        if widest.success and -widest.fun > 1e-6:
            return "The classes are separable, in whole or in part, so the likelihood has no maximum."
    return None


def _tighten(original: Any) -> tuple[Any, Any]:
    return tightened(namesake, **by_task(original, {"epsilon": 1e-12, "maxit": 100}, {}))(original)


def _glm_steps(original: Any, X: Any, y: Any) -> list[Step]:
    last = Step("leave out columns that earlier ones determine", namesake(original))
    if not is_classifier(original):
        return [Step("standardise, for the solver's sake", make_pipeline(StandardScaler(), LinearRegression())), last]
    converged = make_pipeline(StandardScaler(), LogisticRegression(C=np.inf, solver="newton-cg", tol=1e-10))
    return [
        Step("no penalty", LogisticRegression(C=np.inf)),
        Step("iterate until converged", converged),
        Step(f"{last.text}, and stop where R stops", last.estimator),
    ]


def _glm_recipe(original: Any) -> str | None:
    if getattr(original, "link", "logit") != "logit":
        return None
    name = by_task(original, "LogisticRegression", "LinearRegression")
    aliased = np.flatnonzero(np.isnan(np.ravel(original.coef_))).tolist()
    lines = [f"X, X_new = np.delete(X, {aliased}, axis=1), np.delete(X_new, {aliased}, axis=1)  # NA in R"] * bool(
        aliased
    )
    lines += [
        "scaler = StandardScaler().fit(X)",
        f"model = {name}({by_task(original, _UNPENALISED, '')}).fit(scaler.transform(X), y)",
        f"prediction = model.{by_task(original, 'predict_proba', 'predict')}(scaler.transform(X_new))",
    ]
    imports = [f"from sklearn.linear_model import {name}", "from sklearn.preprocessing import StandardScaler"]
    return recipe_text(imports, "\n".join(lines))


def _bayes_steps(original: Any, X: Any, y: Any) -> list[Step]:
    last = "variances with n-1, and counts for categories" if original.columns_.levels else "variances with n-1"
    return [
        Step("no variance smoothing", GaussianNB(priors=original.prior, var_smoothing=0)),
        Step(last, namesake(original)),
    ]


def _bayes_recipe(original: Any) -> str | None:
    if original.columns_.levels or original.prior is not None:
        return None
    body = """
        model = GaussianNB(var_smoothing=0).fit(X, y)
        model.var_ *= (model.class_count_ / (model.class_count_ - 1))[:, np.newaxis]
        prediction = model.predict_proba(X_new)  # klaR differs where a density underflows to 0
    """
    return recipe_text(["from sklearn.naive_bayes import GaussianNB"], body)


ENTRIES = [
    Entry(
        name="glm",
        title="Logistic or linear regression (glm, lm)",
        classifier=r.GlmClassifier(),
        regressor=r.LmRegressor(),
        twin=namesake,
        default=lambda original: by_task(original, LogisticRegression(), LinearRegression()),
        tolerance=1e-6,
        tolerance_reason="Both sides take the same steps; nearly dependent columns magnify rounding.",
        tighten=_tighten,
        undetermined=no_unique_fit,
        differences=(
            "LogisticRegression is penalised by default, and glm is not. Of dependent columns R keeps the earliest, "
            "where scikit-learn spreads the effect over all. Separable classes have no best fit at all."
        ),
        steps=_glm_steps,
        recipe=_glm_recipe,
    ),
    Entry(
        name="naive-bayes",
        title="Naive Bayes (klaR)",
        classifier=r.NaiveBayes(),
        twin=namesake,
        default=lambda original: GaussianNB(priors=original.prior),
        tolerance=1e-8,
        tolerance_reason="Both sides add the same log densities; rounding grows with the number of columns.",
        differences=(
            "klaR's variances divide by n-1 and are not smoothed. Categories are counted, not taken as normal. A "
            "density of exactly 0 becomes the threshold. usekernel has no twin."
        ),
        steps=_bayes_steps,
        recipe=_bayes_recipe,
    ),
]
