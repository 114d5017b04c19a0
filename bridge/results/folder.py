"""A run's folder belongs to one run, and to one process at a time."""

import json
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from bridge.errors import BridgeError, FolderTaken, InputError, listing

Location = str | PathLike[str]

PRIVATE = ".replibridge"  # holds the lock, the run's identity and its stored work
_IGNORED = {PRIVATE, ".DS_Store"}
_held: dict[tuple[int, Path], dict[str, str]] = {}


@contextmanager
def hold(location: Location, identity: dict[str, str]) -> Iterator[Path]:
    """Lock a folder that is new, empty, or already this run's."""
    folder = Path(location).expanduser().resolve()
    if folder.exists() and not folder.is_dir():
        raise InputError(f"The output must be a folder, but {str(location)!r} is a file. Choose another name.")
    _refuse_others(folder, identity)  # before the lock, which would leave a file behind
    lock = FileLock(folder / PRIVATE / "lock")
    try:
        with writing(folder):
            (folder / PRIVATE).mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                raise InputError(f"Another run is using {str(folder)!r}. Wait, or choose another folder.") from None
            _refuse_others(folder, identity)
            write_whole(folder / PRIVATE / "identity.json", json.dumps(identity).encode())
        _held[threading.get_ident(), folder] = identity
        try:
            yield folder
        finally:
            del _held[threading.get_ident(), folder]
    finally:
        lock.release()


def held_identity(location: Location) -> dict[str, str] | None:
    """The identity under which the caller holds this folder, if it does."""
    return _held.get((threading.get_ident(), Path(location).expanduser().resolve()))


def stored_identity(folder: Path) -> Any:
    path = folder / PRIVATE / "identity.json"
    return json.loads(path.read_bytes()) if path.exists() else None


def work_folder(folder: Location) -> Path:
    return Path(folder).expanduser().resolve() / PRIVATE / "work"


def write_whole(path: Path, content: bytes) -> None:
    """Readers see all of the file or none of it."""
    draft = path.with_name(f"{uuid.uuid4().hex}.draft")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


class CannotWrite(BridgeError, OSError):
    """The run's folder takes no more files."""


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CannotWrite(
            f"Cannot write to {str(folder)!r}: {error.strerror or error}. "
            "Put that right and run the same command again; finished work is kept."
        ) from error


def _refuse_others(folder: Path, identity: dict[str, str]) -> None:
    stored = stored_identity(folder)
    if stored == identity or not folder.exists():
        return
    files = sorted(path.name for path in folder.iterdir() if path.name not in _IGNORED)
    if stored is None and files:
        raise FolderTaken(
            f"The output folder must be new or empty, but {str(folder)!r} holds {listing(files, 3)}. "
            "Choose another folder."
        )
    if files or any(work_folder(folder).glob("*.pkl")):
        changed = [name for name in identity if name in (stored or {}) and stored[name] != identity[name]]
        difference = f", which differs in {listing(changed)}" if changed else ""
        raise FolderTaken(f"{str(folder)!r} holds another run{difference}. Choose another folder, or delete that one.")
