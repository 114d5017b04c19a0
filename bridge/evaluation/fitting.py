"""Fitting a pipeline step by step through the cache."""

import random
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone

from bridge.errors import SetupError, WorkerDied
from bridge.evaluation.answers import BaseRate
from bridge.evaluation.cache import SECONDS_WORTH_STORING, SMALL, caching, current_cache
from bridge.evaluation.fingerprint import chain
from bridge.evaluation.grouping import names_groups, route_groups
from bridge.evaluation.pipelines import is_sampler, steps_of, with_steps
from bridge.evaluation.rows import Rows, copied, width

# These say nothing about the model, so no result may rest on them.
ACCIDENTS = (WorkerDied, SetupError, MemoryError, OSError)

Note = tuple[type[Warning], str]


@dataclass(frozen=True, eq=False)
class Step:
    """An unfitted step with its key. A step `feeds` the next one, unless it is the model at the end."""

    estimator: Any
    key: str
    feeds: bool

    @classmethod
    def all_of(cls, estimator: Any, *, feeds: bool = False) -> list[Self]:
        steps = steps_of(estimator)
        flags, keys = [True] * (len(steps) - 1) + [feeds], current_cache().keys
        return [cls(step, keys.key((step, flag)), flag) for step, flag in zip(steps, flags, strict=True)]


@dataclass(frozen=True, eq=False)
class Fitted:
    estimator: Any
    output: Rows | None
    notes: list[Note]


def fit_shared(estimator: Any, X: Any, y: Any, groups: Any = None) -> Any:
    """A fitted clone. Within a run it may be shared with other models, so do not change it."""
    with caching():
        return fit_pipeline(estimator, Step.all_of(estimator), Rows.of(X, y, groups))[0]


def fit_pipeline(estimator: Any, steps: list[Step], rows: Rows) -> tuple[Any, Rows]:
    """The fitted pipeline, and the rows that came out of its last transformer."""
    start, done = rows, []
    for step in steps:
        if width(rows.X) == 0:
            done.append("passthrough" if step.feeds else BaseRate(step.estimator).fit(None, start.y))
            continue
        fitted = fit_step(step, rows)
        replay(fitted.notes)
        done.append(fitted.estimator)
        rows = fitted.output or rows
    return with_steps(estimator, iter(done)), rows


def fit_step(step: Step, rows: Rows, *, keep: bool = True) -> Fitted:
    cache, key = current_cache(), chain(rows.key, step.key)
    fitted = cache.get(key)
    if fitted is None:
        began = time.monotonic()
        try:
            with noting() as notes:
                estimator, output = _fit(step, rows, key)
        except Exception:
            replay(notes)  # a tool's warning is often the only clue to its error
            raise
        fitted = Fitted(estimator, output, notes)
        if time.monotonic() - began > SECONDS_WORTH_STORING:
            cache.store(key, fitted)
    if keep:
        cache.remember(key, fitted, _size(fitted, rows))
    return fitted


def fit_together(steps: list[Step], rows: Rows) -> dict[str, Fitted]:
    """Those of `steps` that one call to `fit_grid` can serve, by their keys. The caller fits the rest singly."""
    cache, kind = current_cache(), type(steps[0].estimator)
    grouped = rows.groups is not None and names_groups(kind)
    if not hasattr(kind, "fit_grid") or (grouped and not names_groups(kind, "fit_grid")):
        return {}
    steps = [step for step in steps if type(step.estimator) is kind and not cache.get(chain(rows.key, step.key))]
    if len(steps) < 2:
        return {}
    settings = cache.once(chain("settings", "".join(step.key for step in steps)), lambda: _settings(steps))
    first, arguments = _fresh(steps[0]), {"groups": rows.groups} if grouped else {}
    served = {}
    try:
        with noting() as notes:
            estimators = first.fit_grid(copied(rows.X), rows.y_for(first), list(map(dict, settings)), **arguments)
            for step, estimator in zip(steps, estimators, strict=True):
                key, output = chain(rows.key, step.key), None
                if step.feeds:
                    output = replace(rows, X=estimator.transform(copied(rows.X)), key=key)
                served[step.key] = Fitted(estimator, output, notes)
    except ACCIDENTS:
        raise
    except Exception:
        return {}  # single fits will show which settings are at fault
    for step in steps:
        if step.feeds:
            cache.remember(chain(rows.key, step.key), served[step.key], _size(served[step.key], rows))
    return served


@contextmanager
def noting() -> Iterator[list[Note]]:
    """Collect warnings, so that they can be kept with the fit and raised for every model that shares it."""
    notes: list[Note] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            yield notes
        finally:
            notes.extend(dict.fromkeys((warning.category, str(warning.message)) for warning in caught))


def replay(notes: list[Note]) -> None:
    for category, text in notes:
        warnings.warn_explicit(text, category if category.__init__ is Warning.__init__ else UserWarning, __file__, 0)


def reseed() -> None:
    """Code that draws from the global generators must not depend on what its process ran before."""
    if (seed := current_cache().seed) is not None:
        np.random.seed(seed)
        random.seed(seed)


def _fresh(step: Step) -> Any:
    reseed()
    estimator, cache = clone(step.estimator), current_cache()
    if cache.seed is not None and hasattr(estimator, "n_jobs"):  # in a run, the engine shares out the cores
        if type(estimator).__module__.startswith("bridge.native."):
            estimator.n_jobs = cache.threads
        elif estimator.n_jobs is not None:
            estimator.n_jobs = 1
    return estimator


def _fit(step: Step, rows: Rows, key: str) -> tuple[Any, Rows | None]:
    estimator = _fresh(step)
    if hasattr(estimator, "fit_rows") and not step.feeds:
        return estimator.fit_rows(rows), None
    X, y = copied(rows.X), rows.y_for(estimator)
    if step.feeds and is_sampler(estimator):
        X, y = estimator.fit_resample(X, y)
        return estimator, _resampled(estimator, rows, X, y, key)
    arguments = route_groups(estimator, rows)
    if not step.feeds:
        estimator.fit(X, y, **arguments)
        return estimator, None
    if hasattr(estimator, "fit_transform"):
        return estimator, replace(rows, X=estimator.fit_transform(X, y, **arguments), key=key)
    return estimator, replace(rows, X=estimator.fit(X, y, **arguments).transform(X), key=key)


def _resampled(sampler: Any, rows: Rows, X: Any, y: Any, key: str) -> Rows:
    if isinstance(rows.y, pd.Series):
        index = X.index if isinstance(X, pd.DataFrame) else None
        y = pd.Series(np.asarray(y), index, dtype=rows.y.dtype, name=rows.y.name)
        y.attrs = rows.y.attrs
    if rows.groups is None:
        return Rows(X, y, None, key)
    if hasattr(sampler, "sample_indices_"):
        return Rows(X, y, rows.groups[sampler.sample_indices_], key)
    if not np.array_equal(np.asarray(y)[: len(rows.y)], rows.truth):
        warnings.warn(f"Groups are unknown after {type(sampler).__name__}, so later steps ignore them.", stacklevel=1)
        return Rows(X, y, None, key)
    codes = pd.factorize(rows.groups)[0]  # synthetic rows follow the real ones, and belong to no one
    return Rows(X, y, np.concatenate([codes, len(codes) + np.arange(len(y) - len(codes))]), key)


def _settings(steps: list[Step]) -> list[dict[str, Any]]:
    """Each step's values of the parameters in which the steps differ."""
    key, parameters = current_cache().keys.key, [step.estimator.get_params(deep=False) for step in steps]
    varied = [name for name in parameters[0] if len({key(own[name]) for own in parameters}) > 1]
    return [{name: clone(own[name], safe=False) for name in varied} for own in parameters]


def _size(fitted: Fitted, rows: Rows) -> int:
    """A transformer is counted by its output, and a model as a copy of its data."""
    return SMALL + 8 * int(np.size((fitted.output or rows).X))
