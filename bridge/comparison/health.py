"""Where each tool is, and whether it can fit a model."""

from collections.abc import Callable
from typing import Any

from sklearn.datasets import load_iris

from bridge import hsic, r, weka
from bridge.errors import BridgeError
from bridge.runtime import install, toolchain


def check_tools() -> dict[str, Any]:
    """For each tool its places and versions, and `ok`; or the `error` that stopped it."""
    return {
        "home": str(install.home()),
        "r": _check(r.GlmnetClassifier(lam=0.05), lambda: {"rscript": str(toolchain.rscript())}),
        "weka": _check(weka.J48(), lambda: {"java": str(toolchain.java()), "classpath": toolchain.weka_classpath()}),
        "hsic": _check(hsic.HSICLasso(n_features=2, B=0), dict),
    }


def _check(model: Any, places: Callable[[], dict[str, str]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    try:
        found |= places()
        model.fit(*load_iris(return_X_y=True))
        return found | {"versions": model.versions(), "fitted": model.call(), "ok": True}
    except BridgeError as error:
        return found | {"ok": False, "error": str(error)}
