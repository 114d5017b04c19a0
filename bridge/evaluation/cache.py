"""The one cache: in memory, to share steps between models, and on disk, to resume."""

import pickle
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import cloudpickle

from bridge.evaluation.fingerprint import Fingerprinter
from bridge.results.folder import write_whole, writing

MEMORY_LIMIT = 250e6
SMALL = 20_000  # bytes, for what cannot be measured cheaply
SECONDS_WORTH_STORING = 2.0


class Cache:
    """`seed` and `threads` are the run's, for the fits made through this cache. `keys` makes their keys."""

    def __init__(self, folder: Path | None = None, seed: int | None = None) -> None:
        self.folder, self.seed, self.threads = folder, seed, 1
        self.keys = Fingerprinter()
        self._recent: OrderedDict[str, tuple[Any, int]] = OrderedDict()
        self._size = 0

    def recall(self, key: str) -> Any:
        """From memory alone."""
        if key not in self._recent:
            return None
        self._recent.move_to_end(key)
        return self._recent[key][0]

    def get(self, key: str) -> Any:
        if key in self._recent or self.folder is None:
            return self.recall(key)
        try:
            return pickle.loads((self.folder / f"{key}.pkl").read_bytes())
        except (FileNotFoundError, EOFError, pickle.UnpicklingError):  # a power cut can leave half a file
            return None

    def remember(self, key: str, value: Any, size: int) -> None:
        """Keep in memory, at the cost of what was used longest ago."""
        self._size += size - self._recent.pop(key, (None, 0))[1]
        self._recent[key] = value, size
        while self._size > MEMORY_LIMIT and len(self._recent) > 1:
            self._size -= self._recent.popitem(last=False)[1][1]

    def once(self, key: str, build: Callable[[], Any]) -> Any:
        """Something small that many fits need, such as a grid's list of steps."""
        if key not in self._recent:
            self.remember(key, build(), SMALL)
        return self.get(key)

    def forget(self) -> None:
        self._recent.clear()
        self._size = 0

    def store(self, key: str, value: Any) -> None:
        """Keep on disk, if the run has a folder."""
        if self.folder is not None and (content := packed(value)) is not None:
            with writing(self.folder):
                self.folder.mkdir(parents=True, exist_ok=True)
                write_whole(self.folder / f"{key}.pkl", content)


def packed(value: Any) -> bytes | None:
    """The pickle, or None for an object that has none, such as one that holds a lock."""
    try:
        return cloudpickle.dumps(value)
    except (TypeError, ValueError, NotImplementedError, pickle.PicklingError):
        return None


_current: ContextVar[Cache | None] = ContextVar("cache", default=None)


def current_cache() -> Cache:
    return _current.get() or Cache()


@contextmanager
def caching(cache: Cache | None = None) -> Iterator[None]:
    """Fit through `cache`; by default the one in use, or outside a run a new one that ends with the block."""
    token = _current.set(cache or current_cache())
    try:
        yield
    finally:
        _current.reset(token)
