"""Short keys for data, estimators and code, equal from one process to the next."""

import sys
import types
import uuid
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from importlib.metadata import packages_distributions, version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xxhash

from bridge.tables.frames import columns_at, numbers_at

# They change how a fit runs, never what it finds.
IDLE_PARAMETERS = frozenset({"n_jobs", "verbose", "pre_dispatch"})
_CLASS_BOOKKEEPING = frozenset(
    {"__dict__", "__weakref__", "__doc__", "__slotnames__", "__annotations__", "__firstlineno__", "_abc_impl"}
)
_INSTALL_FOLDERS = frozenset({"site-packages", "dist-packages"})
_DISTRIBUTIONS = {"sklearn": "scikit-learn", "imblearn": "imbalanced-learn"}
_SCALARS = (type(None), bool, int, float, complex, str)


def fingerprint(*values: Any) -> str:
    return Fingerprinter().key(values)


def chain(key: str, link: str | np.ndarray) -> str:
    """The key of what comes of applying a step, or taking rows, without hashing the data again."""
    return xxhash.xxh3_128_hexdigest(key.encode() + (link.encode() if isinstance(link, str) else link.tobytes()))


class Fingerprinter:
    """Reads each class and function once. It notes the versions of what it met, and the keys of the user's code."""

    def __init__(self) -> None:
        self.versions: dict[str, str] = {}
        self.own_code: dict[Any, str] = {}
        self._open: set[int] = set()
        self._visited: set[Any] | None = None  # while inside the user's code: the parts of it read so far

    def key(self, value: Any) -> str:
        digest = xxhash.xxh3_128()
        for piece in self._pieces(value):
            digest.update(piece.encode(errors="surrogatepass") + b"\0" if isinstance(piece, str) else piece)
        return digest.hexdigest()

    def _pieces(self, value: Any) -> Iterator[Any]:
        if type(value) in _SCALARS or isinstance(value, np.generic):
            yield repr(value)
        elif id(value) in self._open:
            yield "cycle"
        else:
            self._open.add(id(value))
            yield f"({type(value).__name__}"
            for part in self._parts(value):
                yield from [part] if isinstance(part, bytes) else self._pieces(part)
            yield ")"
            self._open.remove(id(value))

    def _parts(self, value: Any) -> Any:
        if isinstance(value, bytes):
            return [len(value), value]
        if type(value) in (list, tuple):
            return value
        if type(value) in (dict, types.MappingProxyType):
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
        if isinstance(value, cached_property):
            return [value.func]
        if hasattr(value, "py_func") or isinstance(value, staticmethod | classmethod) or hasattr(value, "cache_info"):
            return [value.__wrapped__]
        if hasattr(value, "rvs") and hasattr(value, "dist"):  # a SciPy distribution holds the global generator
            return [value.dist.name, value.args, value.kwds]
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
        learned = {name: value for name, value in vars(estimator).items() if name.endswith("_")}
        return [type(estimator), parameters, tools, call, learned, getattr(estimator, "_sklearn_output_config", None)]

    def _code_parts(self, code: Any) -> list[Any]:
        module = code.__name__ if isinstance(code, types.ModuleType) else code.__module__ or ""
        name = getattr(code, "__qualname__", "")
        if (library := _library(module.partition(".")[0])) is not None:
            self.versions |= library
            return [module, name, *library.values(), _captured(code) if "<locals>" in name else None]
        if self._visited is not None:
            first = code not in self._visited
            self._visited.add(code)
            return [module, name, _definition(code) if first else None]
        if code not in self.own_code:
            self._visited = {code}
            self.own_code[code] = self.key(_definition(code))
            self._visited = None
        return [module, name, self.own_code[code]]


def _definition(code: Any) -> list[Any]:
    """A class's members, or a function's instructions with every value that they name."""
    if isinstance(code, types.ModuleType):
        return []
    if isinstance(code, type):
        return [code.__bases__, {k: v for k, v in sorted(vars(code).items()) if _defines_class(k, v)}]
    names = _names(code.__code__)
    used, captured = [code.__globals__.get(name) for name in names], _captured(code)
    modules = [value for value in used + captured if isinstance(value, types.ModuleType)]
    own = [module for module in modules if _library(module.__name__.partition(".")[0]) is None]
    members = [vars(module).get(name) for module in own for name in names]
    return [code.__code__, code.__defaults__, code.__kwdefaults__, captured, used, members]


def _captured(function: Any) -> list[Any]:
    values = []
    for cell in getattr(function, "__closure__", None) or ():
        with suppress(ValueError):  # a variable that is not set yet
            values.append(cell.cell_contents)
    return values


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
    module: Any = sys.modules.get(package)
    if package == "__main__" or _INSTALL_FOLDERS.isdisjoint(Path(getattr(module, "__file__", None) or ".").parts):
        return None
    if hasattr(module, "__version__"):
        return {_DISTRIBUTIONS.get(package, package): str(module.__version__)}
    return {name: version(name) for name in packages_distributions().get(package, [])}


def _data_parts(data: Any) -> list[Any]:
    if isinstance(data, pd.DataFrame):
        floats = np.array([dtype.kind == "f" and dtype == np.float64 for dtype in data.dtypes.tolist()], dtype=bool)
        return [data.columns, data.index, floats, numbers_at(data, floats), *_column_keys(columns_at(data, ~floats))]
    if isinstance(data.dtype, pd.CategoricalDtype):
        values = pd.Categorical(data)
        return [values.categories, values.ordered, values.codes]
    array = np.asarray(data)
    content = repr(array.tolist()) if array.dtype.hasobject else array.tobytes()
    return [array.dtype.str, array.shape, content]


def _column_keys(columns: list[pd.Series]) -> Iterator[Any]:
    """Thousands of genotype columns share a few sets of levels, and each set is read once."""
    levels: dict[int, str] = {}
    for column in columns:
        dtype = column.dtype
        if not isinstance(dtype, pd.CategoricalDtype):
            yield column
            continue
        if id(dtype) not in levels:
            levels[id(dtype)] = fingerprint(dtype.categories, dtype.ordered)
        yield chain(levels[id(dtype)], column.array.codes)
