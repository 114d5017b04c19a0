"""Short keys for data, estimators and code, equal from one process to the next."""

import sys
import sysconfig
import types
import uuid
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xxhash

# They change how a fit runs, never what it finds.
IDLE_PARAMETERS = frozenset({"n_jobs", "verbose", "pre_dispatch", "memory"})
_CLASS_BOOKKEEPING = frozenset({"__dict__", "__weakref__", "__doc__", "__slotnames__", "__annotations__", "_abc_impl"})
_SCALARS = (type(None), bool, int, float, complex, str)


def fingerprint(*values: Any) -> str:
    return Fingerprinter().key(values)


def chain(key: str, link: str | np.ndarray) -> str:
    """The key of what comes of applying a step, or taking rows, without hashing the data again."""
    return xxhash.xxh3_128_hexdigest(key.encode() + (link.encode() if isinstance(link, str) else link.tobytes()))


class Fingerprinter:
    """Also notes the versions of the libraries and tools that it met, and the user's own code."""

    def __init__(self) -> None:
        self.versions: dict[str, str] = {}
        self.own_code: list[Any] = []
        self._open: list[int] = []

    def key(self, value: Any) -> str:
        digest = xxhash.xxh3_128()
        for piece in self._pieces(value):
            digest.update(piece.encode(errors="surrogatepass") + b"\0" if isinstance(piece, str) else piece)
        return digest.hexdigest()

    def _pieces(self, value: Any) -> Iterator[Any]:
        if type(value) in _SCALARS or isinstance(value, np.generic):
            yield repr(value)
        elif id(value) in self._open:
            yield f"cycle {self._open.index(id(value))}"
        else:
            self._open.append(id(value))
            yield f"({type(value).__name__}"
            for part in self._parts(value):
                yield from [part] if isinstance(part, bytes | memoryview) else self._pieces(part)
            yield ")"
            self._open.pop()

    def _parts(self, value: Any) -> Any:
        if isinstance(value, bytes):
            return [len(value), value]
        if type(value) in (list, tuple):
            return value
        if type(value) is dict:
            return value.items()
        if isinstance(value, set | frozenset):
            return sorted(map(self.key, value))
        if isinstance(value, np.ndarray | pd.DataFrame | pd.Series | pd.Index):
            return _data_parts(value)
        if isinstance(value, type | types.FunctionType | types.ModuleType):
            return self._code_parts(value)
        if isinstance(value, types.CodeType):
            return [value.co_code, value.co_consts, value.co_names]
        if isinstance(value, property):
            return [value.fget]
        if hasattr(value, "py_func") or isinstance(value, staticmethod | classmethod) or hasattr(value, "cache_info"):
            return [value.__wrapped__]
        if hasattr(value, "get_params"):
            return self._estimator_parts(value)
        try:
            reduced = value.__reduce_ex__(4)
        except Exception:
            return [uuid.uuid4().hex]  # what cannot be looked into is never taken for unchanged
        if isinstance(reduced, str):
            return [reduced]
        return [list(part) if isinstance(part, Iterator) else part for part in reduced]

    def _estimator_parts(self, estimator: Any) -> list[Any]:
        tools = estimator.versions() if hasattr(estimator, "tool") and hasattr(estimator, "versions") else {}
        self.versions |= tools
        parameters = {k: v for k, v in estimator.get_params(deep=False).items() if k not in IDLE_PARAMETERS}
        # A command may name a file, so the call says what the parameters cannot.
        call = call_of(estimator) if "command" in parameters else None
        frozen = vars(estimator.estimator) if type(estimator).__name__ == "FrozenEstimator" else None
        return [type(estimator), parameters, tools, call, frozen, getattr(estimator, "_sklearn_output_config", None)]

    def _code_parts(self, code: Any) -> list[Any]:
        is_module = isinstance(code, types.ModuleType)
        module = code.__name__ if is_module else code.__module__ or ""
        name = [module, getattr(code, "__qualname__", "")]
        captured = [cell.cell_contents for cell in getattr(code, "__closure__", None) or () if cell != types.CellType()]
        if (library := _library(module.partition(".")[0])) is not None:
            self.versions |= library
            return [*name, library, captured if "<locals>" in name[1] else None]
        self.own_code.append(code)
        if is_module:
            return [*name, Path(code.__file__).read_bytes() if getattr(code, "__file__", None) else None]
        if isinstance(code, type):
            return [*name, code.__bases__, {k: v for k, v in sorted(vars(code).items()) if _defines_class(k, v)}]
        used = {name: code.__globals__.get(name) for name in _names(code.__code__)}
        return [*name, code.__code__, code.__defaults__, code.__kwdefaults__, captured, used]


def call_of(estimator: Any) -> str | None:
    """An original's call, unless its parameters are wrong, which its fit will report."""
    try:
        return estimator.call()
    except Exception:
        return None


def _defines_class(name: str, value: Any) -> bool:
    made_by_sklearn = type(value).__name__ == "RequestMethod"
    return not (name in _CLASS_BOOKKEEPING or made_by_sklearn or isinstance(value, types.MemberDescriptorType))


def _names(code: types.CodeType) -> list[str]:
    inner = [name for constant in code.co_consts if isinstance(constant, types.CodeType) for name in _names(constant)]
    return [*code.co_names, *inner]


@cache
def _library(package: str) -> dict[str, str] | None:
    """An installed package's version, by its name; None for the user's own code."""
    if package == "bridge":
        return {"replibridge": version("replibridge")}
    if package in sys.stdlib_module_names:
        return {}
    module = sys.modules.get(package)
    path = Path(getattr(module, "__file__", None) or ".")
    installed = {"site-packages", "dist-packages"} & {*path.parts} or path.is_relative_to(sysconfig.get_path("purelib"))
    if package == "__main__" or not installed or not hasattr(module, "__version__"):
        return None
    return {{"sklearn": "scikit-learn", "imblearn": "imbalanced-learn"}.get(package, package): str(module.__version__)}


def _data_parts(data: Any) -> list[Any]:
    if isinstance(data, pd.DataFrame):
        floats = (data.dtypes == np.float64).to_numpy()
        others = [data.iloc[:, j] for j in np.flatnonzero(~floats)]
        return [data.columns, data.index, floats, data.loc[:, floats].to_numpy(), others]
    if isinstance(data.dtype, pd.CategoricalDtype):
        values = pd.Categorical(data)
        return [values.categories, values.ordered, values.codes]
    array = np.asarray(data)
    content = repr(array.tolist()) if array.dtype.hasobject else array.tobytes()
    return [array.dtype.str, array.shape, content]
