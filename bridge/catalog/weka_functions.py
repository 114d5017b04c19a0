"""WEKA's Logistic, SMO and naive Bayes."""

from itertools import combinations
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.feature_selection import VarianceThreshold
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC

from bridge import native, weka
from bridge.catalog.entry import Entry, Step
from bridge.catalog.r_classical import no_unique_fit
from bridge.catalog.weka_translation import carried_over, imputing, pipeline_recipe
from bridge.native.weka_filters import Binarised
from bridge.native.weka_logistic import solver_settings
from bridge.native.weka_smo import svc_kernel

# Above this, the ridge and no longer the stopping rule decides a fit that the data leave open.
NEGLIGIBLE_RIDGE = 1e-4
FILTERS = "fill gaps with the mean or mode, and give each level of a category its own column"


def _logistic_twin(original: Any) -> Any:
    return carried_over(original, native.WekaLogistic, idle=("use_conjugate_gradient_descent", "max_its"))


def _logistic_default(original: Any) -> LogisticRegression:
    usual = original.ridge == original.defaults()["ridge"] or not original.ridge
    return LogisticRegression() if usual else LogisticRegression(C=1 / original.ridge)


def _logistic_steps(original: Any, X: Any, y: Any) -> list[Step]:
    scaling = [] if original.do_not_standardize_attributes else [StandardScaler()]
    settings = solver_settings(original.ridge)
    return [
        Step("standardise", imputing(*scaling, _logistic_default(original))),
        Step("C = 1 / (2 ridge)", imputing(*scaling, LogisticRegression(C=settings["C"]))),
        Step("iterate until converged", imputing(*scaling, LogisticRegression(**settings))),
        Step(f"standardise with 1/(n-1), {FILTERS}", _logistic_twin(original)),
    ]


def _logistic_recipe(original: Any) -> str | None:
    if original.do_not_standardize_attributes:
        return pipeline_recipe(original, [(LogisticRegression, solver_settings(original.ridge))], "predict_proba")
    text = pipeline_recipe(original, [(StandardScaler, {}), (LogisticRegression, solver_settings(1))], "predict_proba")
    # StandardScaler divides by n and WEKA by n - 1, which rescales the penalty.
    penalty = f"C=(1 - 1 / len(X)) / (2 * {original.ridge})" if original.ridge else "C=np.inf"
    return text and text.replace("C=0.5", penalty)


def _logistic_undetermined(original: Any, X: Any, y: Any) -> str | None:
    return _left_open(original, X, y) if original.ridge <= NEGLIGIBLE_RIDGE else None


def _left_open(original: Any, X: Any, y: Any) -> str | None:
    """Why the data alone, without the ridge, do not fix the fit."""
    columns, (other, this, *_) = original.columns_, original.classes_
    x = columns.encode(X, "Logistic")
    design = columns.design(Binarised.learn(columns, x, np.ones(len(x))).filled(x))
    design = design[:, np.ptp(design, axis=0) > 0]
    each_class = (np.where(np.asarray(y) == label, this, other) for label in original.classes_)
    return next(filter(None, (no_unique_fit(original, design, labels) for labels in each_class)), None)


def _logistic_gap(original: Any, X: Any, y: Any) -> str | None:
    if original.max_its != -1:
        return f"WEKA stops after max_its={original.max_its} iterations; the twin goes on until it has converged."
    if len(original.classes_) > 2 and original.ridge > original.defaults()["ridge"]:
        return "With more than two classes WEKA penalises K - 1 vectors of coefficients, and scikit-learn K."
    if original.ridge < 1 and _left_open(original, X, y):
        return "Only a small ridge fixes this fit, and WEKA's optimiser stops short on so flat a surface."
    return None


def _smo_twin(original: Any) -> Any:
    svc_kernel(original.kernel)  # refuses a kernel that SVC lacks
    idle = ("epsilon", "random_seed", *([] if original.build_calibration_models else ["num_folds"]))
    return carried_over(original, native.WekaSMO, idle=idle)


def _smo_tightened(original: Any) -> tuple[Any, Any]:
    tight = clone(original).set_params(tolerance_parameter=1e-8, epsilon=1e-16)
    return tight, _smo_twin(tight)


def _smo_undetermined(original: Any, X: Any, y: Any) -> str | None:
    """The intercept is fixed by the support vectors whose weight is below the cost."""
    machine = _smo_tightened(original)[1].fit(X, y).estimator_
    owners, weights = np.repeat(machine.classes_, machine.n_support_), np.abs(machine.dual_coef_)
    free = (weights > 0) & (weights < original.c)
    for first, second in combinations(machine.classes_, 2):
        if not (free[second - 1, owners == first].any() or free[first, owners == second].any()):
            return "No training row lies on the margin between two of the classes, so many intercepts fit them equally."
    return None


def _smo_scaling(original: Any) -> list[Any]:
    # WEKA keeps a constant column at 0 in new rows too.
    choices = {"normalize": [VarianceThreshold, MinMaxScaler], "standardize": [StandardScaler], "none": []}
    return choices[original.filter_type]


def _smo_steps(original: Any, X: Any, y: Any) -> list[Step]:
    machine = SVC(C=original.c, **svc_kernel(original.kernel))
    return [
        Step("use WEKA's kernel, by default a linear one", imputing(machine)),
        Step(f"scale as WEKA does ({original.filter_type})", imputing(*(k() for k in _smo_scaling(original)), machine)),
        Step(FILTERS, _smo_twin(original)),
    ]


def _smo_recipe(original: Any) -> str | None:
    if original.filter_type == "standardize":  # StandardScaler cannot divide by n - 1
        return None
    machine = SVC, {"C": original.c, "tol": original.tolerance_parameter, **svc_kernel(original.kernel)}
    return pipeline_recipe(original, [*((kind, {}) for kind in _smo_scaling(original)), machine], "decision_function")


def _bayes_twin(original: Any) -> Any:
    return carried_over(original, native.WekaNaiveBayes)


def _bayes_steps(original: Any, X: Any, y: Any) -> list[Step]:
    counts = np.unique(y, return_counts=True)[1] + 1
    return [
        Step("add one to each class's count", GaussianNB(priors=counts / counts.sum())),
        Step("round numbers to WEKA's grid, count categories and skip gaps", _bayes_twin(original)),
    ]


ENTRIES = [
    Entry(
        name="weka-logistic",
        title="WEKA's logistic regression",
        classifier=weka.Logistic(),
        twin=_logistic_twin,
        default=_logistic_default,
        tolerance=1e-4,
        tolerance_reason="WEKA's stopping rule cannot be tightened, and its own two optimisers differ by up to 3e-5.",
        differences=(
            "On separable classes the default ridge is too small to fix the answer. With more than two classes the "
            "penalties differ, which shows once the ridge is raised."
        ),
        undetermined=_logistic_undetermined,
        expected_gap=_logistic_gap,
        steps=_logistic_steps,
        recipe=_logistic_recipe,
    ),
    Entry(
        name="smo",
        title="WEKA's support vector machine",
        classifier=weka.SMO(),
        twin=_smo_twin,
        default=lambda original: SVC(C=original.c),
        tolerance=1e-4,
        tolerance_reason="libsvm keeps kernel values in 32 bits, which moves a converged decision value by about 1e-5.",
        differences="The two solvers stop at different points within the default tolerance of 0.001.",
        tighten=_smo_tightened,
        undetermined=_smo_undetermined,
        steps=_smo_steps,
        recipe=_smo_recipe,
    ),
    Entry(
        name="weka-naive-bayes",
        title="WEKA's naive Bayes",
        classifier=weka.NaiveBayes(),
        twin=_bayes_twin,
        default=lambda original: GaussianNB(),
        differences="WEKA rounds numeric columns to a grid, so GaussianNB is furthest off on 0/1 and count columns.",
        steps=_bayes_steps,
    ),
]
