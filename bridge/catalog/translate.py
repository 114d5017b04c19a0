"""Swaps the originals in an estimator, however deep in pipelines and tuners, for their counterparts."""

from collections.abc import Callable
from typing import Any

from sklearn.base import BaseEstimator, clone

from bridge.catalog.registry import entry_for
from bridge.errors import InputError


def twin(model: Any) -> BaseEstimator:
    """The unfitted scikit-learn estimator that computes the same model, with neither R nor Java.

    Given a fitted model, it keeps what the tool drew at random, such as cv.glmnet's folds.
    """
    return _translate(model, lambda original: entry_for(original).twin(original))


def default(model: Any) -> BaseEstimator:
    """The naive port: the nearest scikit-learn estimator, given the same numbers and otherwise left alone."""
    return _translate(model, lambda original: entry_for(original).default(original))


def has_twin(model: Any) -> bool:
    """Most caret methods and WEKA commands have none."""
    try:
        twin(model)
    except InputError:
        return False
    return True


def originals_in(model: Any) -> list[Any]:
    """The outermost estimators that a published tool fits, in pipeline order."""
    found: list[Any] = []
    replace_originals(model, found.append)
    return found


def replace_originals(value: Any, replace: Callable[[Any], Any]) -> Any:
    """An unfitted copy in which `replace(original)` stands for each original."""
    if type(value) in (list, tuple):
        return type(value)(replace_originals(item, replace) for item in value)
    if type(value) is dict:
        return {key: replace_originals(item, replace) for key, item in value.items()}
    if not isinstance(value, BaseEstimator):
        return value
    if hasattr(type(value), "tool"):
        return replace(value)
    copy = clone(value)
    vars(copy).update(replace_originals(value.get_params(deep=False), replace))
    return copy


def _translate(model: Any, counterpart: Callable[[Any], BaseEstimator]) -> BaseEstimator:
    if not isinstance(model, BaseEstimator) or not originals_in(model):
        raise InputError(
            "Only an estimator from bridge.r, bridge.weka, bridge.hsic or bridge.keras, or a pipeline that holds one, "
            f"has a twin; got {type(model).__name__}."
        )
    return replace_originals(model, counterpart)
