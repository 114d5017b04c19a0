"""The one R worker of this process."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from bridge.errors import InputError, SetupError, ToolError
from bridge.runtime import toolchain
from bridge.runtime.worker import Launch, Worker

SCRIPTS = toolchain.R_SCRIPTS
# R copies a table several times in a fit. Reusing freed memory, and collecting garbage less often, halves that cost.
MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(256 << 20), "R_VSIZE": "256M", "R_NSIZE": "1500k"}


def _launch(folder: Path) -> Launch:
    launch = toolchain.r_launch(folder)
    return replace(launch, environment={**launch.environment, **MEMORY})


worker = Worker("R", Path(__file__).with_name("server.py"), _launch)


def ask(operation: str, model: dict[str, Any] | None = None, **arguments: Any) -> Any:
    """Run one of the operations in r_scripts/worker.R."""
    held = {} if model is None else {"model": model}
    reply = worker.call("answer", scripts=str(SCRIPTS), operation=operation, arguments=arguments, **held)
    if "refusal" in reply:
        raise InputError(reply["refusal"][0])
    if "absent" in reply:
        worker.stop()  # added packages come in a new installation, which only a new worker sees
        package = reply["absent"][0]
        own = os.environ.get("REPLIBRIDGE_R")
        remedy = f'install.packages("{package}") in your R' if own else f"`replibridge setup --add {package}`"
        raise SetupError(f"The R package {package!r} is not installed. Run {remedy}.")
    if "error" in reply:
        raise ToolError(f"R: {' '.join(reply['error'][0].split())}")
    return reply["value"]


@cache
def versions(packages: tuple[str, ...]) -> dict[str, str]:
    return dict(zip(("R", *packages), ask("versions", packages=packages), strict=True))
