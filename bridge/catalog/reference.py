"""The catalog in words. `python -m bridge.catalog.reference > docs/models.md` renews the docs' page."""

import inspect
from typing import Any

import pandas as pd
from sklearn.multiclass import OneVsRestClassifier

from bridge.catalog.entry import Entry
from bridge.catalog.registry import entries
from bridge.catalog.translate import default, has_twin, twin

VERDICTS = {"exact": "same", "distribution": "same-in-distribution", "analogue": "different (an analogue)"}
INTRODUCTION = """\
# Model reference

`python -m bridge.catalog.reference` writes this page from the catalog. Each heading is a name for `--models`. A
tolerance is the largest held-out gap in probability, in decision value, or in standard deviations of the outcome.
"""


def overview() -> pd.DataFrame:
    return pd.DataFrame(
        {
            "name": entry.name,
            "method": entry.title,
            "tool": _originals(entry)[0].tool,
            "outcomes": ", ".join(
                ["classes"] * (entry.classifier is not None) + ["numbers"] * (entry.regressor is not None)
            ),
            "twin": VERDICTS[entry.match],
        }
        for entry in entries().values()
    )


def page() -> str:
    return "\n".join([INTRODUCTION, *map(_section, entries().values())])


def _section(entry: Entry) -> str:
    lines = [f"## {entry.name}", "", f"{entry.title}.", ""]
    for original in _originals(entry):
        lines += [f"`{_public_name(original)}({_parameters(original)})`", "", "```text", original.call(), "```", ""]
    sides = [original for original in _originals(entry) if has_twin(original)]
    facts = {
        "Run by name": "on standardised columns" * bool(entry.front),
        "Twin": ", ".join(dict.fromkeys(f"`{type(twin(original)).__name__}`" for original in sides)),
        "Naive port": ", ".join(dict.fromkeys(f"`{_innermost(default(original))}`" for original in sides)),
        "Verdict to expect": VERDICTS[entry.match],
        "Tolerance": f"{entry.tolerance:g}. {entry.tolerance_reason}",
        "Known differences": entry.differences,
    }
    return "\n".join([*lines, *(f"- **{label}:** {fact}" for label, fact in facts.items() if fact), ""])


def _originals(entry: Entry) -> list[Any]:
    return list({type(model): model for model in (entry.classifier, entry.regressor) if model is not None}.values())


def _innermost(model: Any) -> str:
    return type(model.estimator if isinstance(model, OneVsRestClassifier) else model).__name__


def _public_name(original: Any) -> str:
    return f"{type(original).__module__.split('.')[1]}.{type(original).__name__}"


def _parameters(original: Any) -> str:
    values = original.get_params(deep=False)
    return ", ".join(f"{name}={values[name]!r}" for name in inspect.signature(type(original)).parameters)


if __name__ == "__main__":
    print(page(), end="")
