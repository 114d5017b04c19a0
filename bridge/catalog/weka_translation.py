"""What the entries for WEKA's models share."""

from typing import Any

import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline

from bridge.catalog.porting import arguments, recipe_text
from bridge.errors import InputError, listing
from bridge.weka.options import write_extra
from bridge.weka.words import GENERAL, options_in


def carried_over(original: Any, kind: Any, *, idle: tuple[str, ...] = (), **overrides: Any) -> Any:
    """A `kind` with the original's settings. One that it lacks must be at its default, or be `idle` here."""
    given, known = original.get_params(deep=False), kind().get_params(deep=False)
    extra = {flag for _, flag, _ in options_in(write_extra(given.pop("extra")))} - GENERAL
    changed = {name for name in given.keys() - known.keys() if given[name] != original.defaults()[name]}
    if lacking := sorted((changed | extra) - set(idle)):
        raise InputError(
            f"{type(original).__name__} has no twin with {listing(lacking)} set. "
            "Leave that out, or evaluate the original alone."
        )
    return kind(**{name: given[name] for name in given.keys() & known.keys()} | overrides)


def has_gaps(X: Any) -> bool:
    return bool(pd.DataFrame(X).isna().any(axis=None))


def imputing(*steps: Any) -> Pipeline:
    return make_pipeline(SimpleImputer(), *steps)


def pipeline_recipe(original: Any, steps: list[tuple[Any, dict[str, Any]]], method: str) -> str | None:
    """Lines that fit a pipeline of these classes and arguments. WEKA's coding of categories has no such lines."""
    if original.columns_.levels:
        return None
    steps = [(SimpleImputer, {}), *steps]
    imports = [f"from {kind.__module__.split('._')[0]} import {kind.__name__}" for kind, _ in steps]
    calls = "".join(f"    {kind.__name__}({arguments(settings)}),\n" for kind, settings in steps)
    body = f"model = make_pipeline(\n{calls}).fit(X, y)\nprediction = model.{method}(X_new)"
    return recipe_text([*imports, "from sklearn.pipeline import make_pipeline"], body)
