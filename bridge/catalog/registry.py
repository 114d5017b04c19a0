"""Finds entries by name or by estimator. Any module here that defines `ENTRIES` is part of the catalog."""

import pkgutil
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import make_pipeline

from bridge.catalog.entry import Entry
from bridge.errors import InputError, listing, unknown

_OPEN_NAMES = {"weka.": ("weka", "command"), "caret:": ("caret", "method")}


@cache
def entries() -> dict[str, Entry]:
    modules = (
        import_module(f"bridge.catalog.{found.name}") for found in pkgutil.iter_modules([str(Path(__file__).parent)])
    )
    return {entry.name: entry for module in modules for entry in getattr(module, "ENTRIES", ())}


def entry_named(name: str) -> Entry:
    if name not in entries():
        raise unknown("model", name, entries())
    return entries()[name]


def entry_for(original: Any) -> Entry:
    for kind in type(original).__mro__:
        for entry in entries().values():
            if kind in (type(entry.classifier), type(entry.regressor)) and entry.covers(original):
                return entry.resolve(original) if entry.resolve else entry
    raise InputError(f"{type(original).__name__} has no entry in the catalog, so it has no twin.")


def prototype(name: str, task: str | None) -> BaseEstimator:
    """The original that a catalog name, a WEKA command or "caret:METHOD" stands for, in this task."""
    for start, (generic, parameter) in _OPEN_NAMES.items():
        if name.startswith(start):
            return prototype(generic, task).set_params(**{parameter: name.removeprefix("caret:")})
    named = entry_named(name)
    original = named.for_task(task)
    if original is None:
        able = [entry.name for entry in entries().values() if entry.for_task(task) is not None]
        raise InputError(f"{name!r} does no {task}, which this outcome needs; choose from {listing(able, 40)}.")
    return clone(make_pipeline(*named.front, original) if named.front else original)
