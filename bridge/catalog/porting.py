"""What entries share in writing twins, naive ports and recipes."""

from collections.abc import Callable
from textwrap import dedent
from typing import Any

from sklearn.base import BaseEstimator, clone, is_classifier

from bridge import native
from bridge.errors import InputError, listing

# Arguments that change what R prints or stores, and no prediction.
_HARMLESS = {"cache", "cachesize", "do_trace", "keep_data", "keep_inbag", "proximity", "trace", "trace_it", "verbose"}


def namesake(original: Any, *, absorbed: tuple[str, ...] = (), **overrides: Any) -> Any:
    """The estimator of the same name in `bridge.native`, with the original's settings.

    A setting that it lacks must be at its default, or be one that the caller has `absorbed`.
    """
    home = next(kind for kind in type(original).__mro__ if kind.__name__ in native.__all__)
    twin = getattr(native, home.__name__)()
    known, usual = twin.get_params(deep=False), home().get_params(deep=False)
    given = original.get_params(deep=False)
    extra = {name.replace(".", "_"): value for name, value in (given.pop("extra") or {}).items()}
    changed = [name for name in given.keys() - known.keys() - {"random_state"} if given[name] != usual[name]]
    if lacking := sorted(
        {*changed, *extra.keys() - known.keys()} - _HARMLESS - {name.replace(".", "_") for name in absorbed}
    ):
        raise InputError(
            f"{home.__name__} has no twin with {listing(lacking)} set. Leave that out, or evaluate the original alone."
        )
    settings = {name: value for name, value in {**given, **extra}.items() if name in known}
    return clone(twin.set_params(**{**settings, **overrides}))


def tightened(twin: Callable[[Any], Any], **settings: Any) -> Callable[[Any], tuple[BaseEstimator, BaseEstimator]]:
    """Both sides with the given stopping rule, and with what a fitted original drew."""

    def tighten(original: Any) -> tuple[BaseEstimator, BaseEstimator]:
        tight = twin(original).set_params(**settings)
        drawn = {name: value for name, value in tight.get_params().items() if name in ("sigma", "foldid")}
        return clone(original).set_params(**settings, **drawn), tight

    return tighten


def arguments(settings: dict[str, Any]) -> str:
    """Keyword arguments as source code."""
    plain = {name: value.item() if hasattr(value, "item") else value for name, value in settings.items()}
    return ", ".join(f"{name}={value!r}" for name, value in plain.items())


def recipe_text(imports: list[str], body: str) -> str:
    return "\n".join(["import numpy as np", *sorted(imports), "", dedent(body).strip(), ""])


def by_task(original: Any, classifier: Any, regressor: Any) -> Any:
    return classifier if is_classifier(original) else regressor
