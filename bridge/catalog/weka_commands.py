"""A pasted WEKA command, which takes its twin from the class with named parameters that it maps onto."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from bridge import native, weka
from bridge.catalog.entry import Entry
from bridge.catalog.registry import entry_for
from bridge.errors import InputError, listing
from bridge.weka.commands import CLASSIFIERS


def _no_twin(original: Any) -> Any:
    raise InputError(
        f"`{original.call()}` has no scikit-learn twin; of WEKA's classes only "
        f"{listing(kind.__name__ for kind in CLASSIFIERS)} have one. Use bridge.evaluate to run it alone."
    )


def _named(original: Any) -> Any:
    """With the original's fitted state, if it has any."""
    named = original.named()
    vars(named).update({name: value for name, value in vars(original).items() if name != "command"})
    return named


def _through_named(hook: Callable[..., Any]) -> Callable[..., Any]:
    return lambda original, *data: hook(_named(original), *data)


def _votes_only(twin: Any) -> Any:
    """A pasted SMO has no decision values, so neither has its twin."""
    return native.WekaSMOVotes(**twin.get_params()) if isinstance(twin, native.WekaSMO) else twin


def _resolve(original: Any) -> Entry:
    if (named := original.named()) is None:
        return PASTED
    entry = entry_for(named)
    names = ("twin", "default", "undetermined", "expected_gap", "steps", "recipe")
    hooks: dict[str, Any] = {name: _through_named(getattr(entry, name)) for name in names if getattr(entry, name)}
    hooks["twin"] = lambda original: _votes_only(entry.twin(_named(original)))
    if isinstance(named, weka.SMO):  # these speak of decision values
        hooks |= {"steps": None, "recipe": None}
    if tighten := entry.tighten:

        def tightened(original: Any) -> tuple[Any, Any]:
            tight, twin = tighten(_named(original))
            return type(original)(tight.call()), _votes_only(twin)

        hooks["tighten"] = tightened
    return replace(entry, **hooks)


PASTED = Entry(
    name="weka",
    title="Any WEKA classifier or regressor, from its command line",
    classifier=weka.Classifier(),
    regressor=weka.Regressor(),
    twin=_no_twin,
    default=_no_twin,
    resolve=_resolve,
    differences="A command for one of the classes on this page has that class's twin and tolerance; others have none.",
)
ENTRIES = [PASTED]
