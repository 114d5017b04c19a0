"""Getting groups into the inner loops of other libraries' estimators."""

import inspect
import warnings
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import is_regressor
from sklearn.utils.multiclass import type_of_target

from bridge.errors import InputError
from bridge.evaluation.folds import inner_splits
from bridge.evaluation.pipelines import is_estimator, parts_of
from bridge.evaluation.rows import Rows

# These hand all their rows, in order, to the estimators inside them.
_PASS_ALL_ROWS = {
    *("Pipeline", "ColumnTransformer", "FeatureUnion", "SelectFromModel", "RFE"),
    *("TransformedTargetRegressor", "OneVsRestClassifier", "VotingClassifier", "VotingRegressor"),
}
# These pass their fit arguments on, cut down to the rows in use.
_PASS_ARGUMENTS = {"GridSearchCV", "RandomizedSearchCV", "SelectFromModel", "RFE"}
_DEFAULT_FOLDS = 5


def names_groups(kind: type, method: str = "fit") -> bool:
    """scikit-learn's own estimators do not count, as they ignore groups unless their `cv` asks for them."""
    takes = inspect.signature(getattr(kind, method)).parameters if hasattr(kind, method) else {}
    if method == "fit_grid" and any(parameter.kind is parameter.VAR_KEYWORD for parameter in takes.values()):
        return names_groups(kind)
    return "groups" in takes and not kind.__module__.startswith("sklearn.")


def route_groups(step: Any, rows: Rows) -> dict[str, Any]:
    """Give the unfitted `step` folds that keep groups whole, and return what its `fit` needs besides."""
    if rows.groups is None:
        return {}
    if names_groups(type(step)):
        return {"groups": rows.groups}
    reached = _set_folds(step, rows)
    arguments = {}
    if type(step).__name__ in _PASS_ARGUMENTS:
        inside = {f"{name}__groups": part for name, part in getattr(step.estimator, "steps", [])}
        for name, part in (inside or {"groups": step.estimator}).items():
            if is_estimator(part) and names_groups(type(part)):
                arguments[name] = rows.groups
                reached += parts_of(part)
    for part in parts_of(step):
        if not any(part is other for other in reached) and (_has_folds(part) or names_groups(type(part))):
            warnings.warn(
                f"Groups do not reach the inner folds of {type(part).__name__} inside {type(step).__name__}, so its "
                "tuning may split a group. The outer folds do not. Nest it in bridge.Tuned instead.",
                stacklevel=1,
            )
    return arguments


def _has_folds(estimator: Any) -> bool:
    cv = estimator.get_params(deep=False).get("cv", "none")
    takes_splits = "cv_object" in getattr(estimator, "_parameter_constraints", {}).get("cv", ["cv_object"])
    return takes_splits and (cv is None or isinstance(cv, Integral) or hasattr(cv, "get_n_splits"))


def _set_folds(estimator: Any, rows: Rows) -> list[Any]:
    if _has_folds(estimator):
        estimator.set_params(cv=_grouped_splits(estimator, rows))
        return [estimator]
    if type(estimator).__name__ not in _PASS_ALL_ROWS:
        return []
    inside = list(parts_of(estimator))[1:]
    deeper = {id(part) for child in inside for part in list(parts_of(child))[1:]}
    return [part for child in inside if id(child) not in deeper for part in _set_folds(child, rows)]


def _grouped_splits(estimator: Any, rows: Rows) -> list[tuple[np.ndarray, np.ndarray]]:
    cv: Any = estimator.cv or _DEFAULT_FOLDS
    classify = not is_regressor(estimator) and type_of_target(rows.truth) in ("binary", "multiclass")
    classify = classify and rows.y.dtype.kind != "f"
    try:
        return inner_splits(cv, rows.X, rows.y, rows.groups, classify, None)
    except InputError:  # the splitter pays no heed to groups
        return inner_splits(cv.get_n_splits(rows.X, rows.y), rows.X, rows.y, rows.groups, classify, None)
