"""Call R and WEKA from Python, and compare them with scikit-learn.

Names load on first use, so that `import bridge` stays instant.
"""

from importlib import import_module
from typing import Any

_MODULES = ("errors", "evaluation", "hsic", "keras", "native", "r", "studies", "testing", "weka")
_HOMES = {
    "Dataset": "tables",
    "Result": "results",
    "Tuned": "evaluation",
    "compare": "comparison",
    "evaluate": "evaluation",
    "explain": "comparison",
    "export": "comparison",
    "import_predictions": "comparison",
    "load": "results",
    "predict": "evaluation",
    "read": "tables",
    "study": "studies",
    "twin": "catalog",
}
__all__ = [*_MODULES, *_HOMES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"bridge.{name}")
    if name in _HOMES:
        return getattr(import_module(f"bridge.{_HOMES[name]}"), name)
    if name == "__version__":
        return import_module("importlib.metadata").version("replibridge")
    raise AttributeError(f"module 'bridge' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
