"""The one R worker of this process."""

from functools import cache
from pathlib import Path
from typing import Any

from bridge.errors import InputError, SetupError, ToolError
from bridge.runtime import toolchain
from bridge.runtime.worker import Worker

SCRIPTS = toolchain.R_SCRIPTS
worker = Worker("R", Path(__file__).with_name("server.py"), toolchain.r_launch)


def ask(operation: str, model: dict[str, Any] | None = None, **arguments: Any) -> Any:
    """Run one of the operations in r_scripts/worker.R."""
    held = {} if model is None else {"model": model}
    reply = worker.call("answer", scripts=str(SCRIPTS), operation=operation, arguments=arguments, **held)
    if "refusal" in reply:
        raise InputError(reply["refusal"][0])
    if "absent" in reply:
        worker.stop()  # added packages come in a new installation, which only a new worker sees
        package = reply["absent"][0]
        raise SetupError(f"The R package {package!r} is not installed. Run `replibridge setup --add {package}`.")
    if "error" in reply:
        raise ToolError(f"R: {' '.join(reply['error'][0].split())}")
    return reply["value"]


@cache
def versions(packages: tuple[str, ...]) -> dict[str, str]:
    return dict(zip(("R", *packages), ask("versions", packages=packages), strict=True))
