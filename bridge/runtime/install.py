"""Where the tools live, and installing them there on first use."""

import hashlib
import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from bridge.errors import SetupError


def home() -> Path:
    return Path(os.environ.get("REPLIBRIDGE_HOME") or user_cache_path("replibridge")).expanduser().absolute()


def prefix_for(name: str, specs: list[str]) -> Path:
    """Each set of packages has its own folder, so a running tool is never changed under its user."""
    return home() / f"{name.lower()}-{_digest(*specs)}"


def ensure(name: str, specs: list[str], megabytes: int) -> Path:
    """The prefix that holds these conda packages, installed now if it is absent."""
    prefix = prefix_for(name, specs)
    usable = _without_spaces(prefix)
    if prefix.exists():
        return usable
    try:
        home().mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SetupError(
            f"Cannot create {home()} ({error.strerror}). Set REPLIBRIDGE_HOME to a folder of yours."
        ) from None
    channel = os.environ.get("REPLIBRIDGE_CHANNEL") or "conda-forge"
    print(f"Installing {name} into {home()}. This happens once, and downloads up to {megabytes} MB.", file=sys.stderr)
    order = {"prefix": str(prefix), "final": str(usable), "specs": specs, "channel": channel}
    builder = [sys.executable, "-P", str(Path(__file__).with_name("conda.py")), json.dumps(order)]
    done = subprocess.run(builder, stdout=subprocess.PIPE, text=True)
    if not prefix.exists():
        cause = done.stdout.strip() or "the installer was stopped. Run `replibridge setup` to try again."
        raise SetupError(f"{name} could not be installed: {cause}")
    return usable


def _without_spaces(prefix: Path) -> Path:
    """R's start-up script breaks on a space in its path, so such a prefix is reached through a link."""
    if " " not in str(prefix):
        return prefix
    # The link's path is written into the prefix, so it cannot follow TMPDIR.
    links = Path("/tmp") / f"replibridge-{os.getuid()}"
    links.mkdir(mode=0o700, exist_ok=True)
    if links.lstat().st_uid != os.getuid():
        raise SetupError(f"{links} belongs to someone else. Set REPLIBRIDGE_HOME to a folder without spaces.")
    link = links / _digest(str(prefix))
    with suppress(FileExistsError):
        link.symlink_to(prefix)
    return link


def _digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:10]
