"""Python objects kept with a Result. Unpickling can run code, so each stays packed until it is asked for."""

import json
import pickle
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

from bridge.errors import InputError


class Pickles(Mapping[Any, Any]):
    """Keys are text or tuples. A tuple's first part will do if no other has it. Each look-up is a fresh copy."""

    def __init__(self, packed: Mapping[Any, bytes | Path] | None = None) -> None:
        self.packed = dict(packed or {})

    @classmethod
    def at(cls, folder: Path) -> Self:
        index = folder / "index.json"
        keys = json.loads(index.read_bytes()) if index.exists() else []
        return cls({tuple(key) if isinstance(key, list) else key: folder / f"{i}.pkl" for i, key in enumerate(keys)})

    def write(self, folder: Path) -> None:
        folder.mkdir()
        for i, key in enumerate(self):
            (folder / f"{i}.pkl").write_bytes(self._content(key))
        (folder / "index.json").write_text(json.dumps(list(self), indent=1))

    def __getitem__(self, key: Any) -> Any:
        if key not in self and len(alike := [full for full in self if full[:1] == (key,)]) == 1:
            key = alike[0]
        try:
            return pickle.loads(self._content(key))
        except (OSError, EOFError, ImportError, AttributeError, pickle.UnpicklingError) as error:
            raise InputError(
                f"The saved object {key} cannot be opened: {error}. "
                "Use the run's whole folder, and the packages that its provenance.json lists."
            ) from error

    def __contains__(self, key: object) -> bool:
        return key in self.packed

    def __iter__(self) -> Iterator[Any]:
        return iter(self.packed)

    def __len__(self) -> int:
        return len(self.packed)

    def __repr__(self) -> str:
        return f"Pickles({list(self)})"

    def _content(self, key: Any) -> bytes:
        packed = self.packed[key]
        return packed.read_bytes() if isinstance(packed, Path) else packed
