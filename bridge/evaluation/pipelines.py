"""Looking into estimators: a pipeline as a flat list of steps, and back."""

import copy
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline


class AsArray(BaseEstimator):
    """Gives an array to a model whose user gave one."""

    def fit(self, X: Any, y: Any = None) -> Self:
        self.n_features_in_ = X.shape[1]
        return self

    def transform(self, X: Any) -> np.ndarray:
        return np.ascontiguousarray(X)


def is_pipeline(estimator: Any) -> bool:
    """A user's subclass may fit in its own way, so it counts as one step."""
    return isinstance(estimator, Pipeline) and type(estimator).__module__ in ("sklearn.pipeline", "imblearn.pipeline")


def is_sampler(step: Any) -> bool:
    return hasattr(step, "fit_resample")


def is_estimator(value: Any) -> bool:
    return hasattr(value, "get_params") and not isinstance(value, type)


def named_steps(estimator: Any, name: str = "model") -> list[tuple[str, Any]]:
    if is_pipeline(estimator):
        return [leaf for label, step in estimator.steps for leaf in named_steps(step, label)]
    return [] if _is_skipped(estimator) else [(name, estimator)]


def steps_of(estimator: Any) -> list[Any]:
    return [step for _, step in named_steps(estimator)]


def with_steps(estimator: Any, steps: Iterator[Any]) -> Any:
    """The same nesting and names around other steps."""
    if not is_pipeline(estimator):
        return estimator if _is_skipped(estimator) else next(steps)
    rebuilt = copy.copy(estimator)
    rebuilt.steps = [(name, with_steps(step, steps)) for name, step in estimator.steps]
    return rebuilt


def chosen_steps(fitted: Any, name: str = "model") -> list[tuple[str, Any]]:
    """The steps that predict: a tuner gives way to the model that it chose."""
    return [
        leaf
        for label, step in named_steps(fitted, name)
        for leaf in (chosen_steps(step.best_estimator_, label) if hasattr(step, "best_estimator_") else [(label, step)])
    ]


def innermost_steps(estimator: Any) -> list[Any]:
    """The steps of an unfitted estimator, where a tuner gives way to what it tunes."""
    return [
        leaf
        for step in steps_of(estimator)
        for leaf in (innermost_steps(step.estimator) if _is_tuner(step) else [step])
    ]


def parts_of(value: Any) -> Iterator[Any]:
    """Every estimator within, those in grids included, the outermost first."""
    if is_estimator(value):
        yield value
        value = value.get_params(deep=False)
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from parts_of(item)


def seeded(estimator: Any, seed: int) -> Any:
    """A clone in which every `random_state` left at None is `seed`."""
    fresh = clone(estimator)
    given = {id(part) for part in parts_of(estimator)}  # a frozen estimator is its own clone
    for part in parts_of(fresh):
        if id(part) not in given and part.get_params(deep=False).get("random_state", 0) is None:
            part.set_params(random_state=seed)
    return fresh


def _is_skipped(step: Any) -> bool:
    return step is None or isinstance(step, str)


def _is_tuner(step: Any) -> bool:
    return hasattr(step, "estimator") and any(
        hasattr(step, name) for name in ("grid", "param_grid", "param_distributions")
    )
