"""Runs in the worker, under the toolchain's Python: carries values to and from r_scripts/worker.R."""

import resource
from collections.abc import Callable
from typing import Any

import numpy as np
import wire
from rpy2 import rinterface as ri
from rpy2.rinterface_lib import _rinterface_capi, embedded, openrlib

LARGEST_STACK = 64 << 20
BLOCK = 256


def start() -> dict[str, Callable[..., Any]]:
    stack = resource.getrlimit(resource.RLIMIT_STACK)[0]
    embedded.set_initoptions(("R", "--quiet", "--no-save", "--no-restore"))
    # Without rpy2's callbacks R prints to the null device, and quit() ends the process.
    ri.initr(interactive=False, _want_setcallbacks=False)
    # rpy2 turns R's stack check off, and deep recursion then crashes the process.
    openrlib.rlib.R_CStackLimit = int(0.9 * (stack if 0 < stack < LARGEST_STACK else LARGEST_STACK))
    return {"answer": answer}


def answer(scripts: str, operation: str, arguments: dict[str, Any], model: Any = None) -> dict[str, Any]:
    if "answer" not in ri.globalenv:
        ri.baseenv["source"](f"{scripts}/worker.R", chdir=True)
    if model is not None:
        arguments = {**arguments, "model": wire.recall(model, lambda data: ri.baseenv["unserialize"](_raw(data)))}
    reply = _from_r(ri.globalenv["answer"](operation, _to_r(arguments)))
    for text in reply.pop("warnings"):
        wire.warn(" ".join(text.split()))
    if operation in ("fit", "load"):
        for fitted in reply.get("value", ()):
            fitted["model"] = wire.remember(fitted["model"], fitted.pop("bytes"))
    return reply


def _to_r(value: Any) -> Any:
    if value is None:
        return ri.NULL
    if isinstance(value, ri.Sexp):
        return value
    if isinstance(value, np.ndarray):
        return ri.BoolSexpVector(value.tolist()) if value.dtype == bool else _doubles(value)
    if isinstance(value, dict):
        return _named_list(value)
    items = value if isinstance(value, list | tuple) else [value]
    for kind, vector in ((bool, ri.BoolSexpVector), (int | float, ri.FloatSexpVector), (str, ri.StrSexpVector)):
        if items and all(isinstance(item, kind) for item in items):
            return vector(items)
    return ri.ListSexpVector([_to_r(item) for item in items])


def _named_list(values: dict[str, Any]) -> Any:
    # A matrix's column names come as one block of bytes, since rpy2 takes microseconds over each string.
    names = values.pop("colnames") if isinstance(values.get("colnames"), bytes) else None
    converted = {key: _to_r(item) for key, item in values.items()}
    if names is not None:
        strings = ri.baseenv["readBin"](_raw(names), "character", names.count(0))
        converted["values"].do_slot_assign("dimnames", ri.ListSexpVector([ri.NULL, strings]))
    result = ri.ListSexpVector(list(converted.values()))
    if converted:
        result.names = ri.StrSexpVector(list(converted))
    return result


def _doubles(array: Any) -> Any:
    """Copies once, straight into R's memory."""
    vector = _allocate(ri.FloatSexpVector, ri.RTYPES.REALSXP, array.size)
    if array.size:
        target = np.asarray(vector.memoryview()).reshape(array.shape, order="F")
        # Rows become columns fastest a block at a time.
        step = len(array) if array.flags.f_contiguous else BLOCK
        for row in range(0, len(array), step):
            target[row : row + step] = array[row : row + step]
    if array.ndim > 1:
        vector.do_slot_assign("dim", ri.IntSexpVector(array.shape))
    return vector


def _raw(data: Any) -> Any:
    return ri.ByteSexpVector.from_memoryview(memoryview(data))


def _allocate(kind: Any, code: int, length: int) -> Any:
    return kind(_rinterface_capi.SexpCapsule(openrlib.rlib.Rf_allocVector(code, length)))


def _from_r(value: Any) -> Any:
    """Vectors become arrays or lists of text. An environment, which is what a model is, stays in R.

    The arrays are views of R's memory, which stays as it is until the reply has been sent.
    """
    if isinstance(value, ri.NULLType):
        return None
    if isinstance(value, ri.ListSexpVector):
        items = [_from_r(item) for item in value]
        return items if isinstance(value.names, ri.NULLType) else dict(zip(value.names, items, strict=True))
    if isinstance(value, ri.StrSexpVector):
        return [None if item is ri.NA_Character else item for item in value]
    if isinstance(value, ri.BoolSexpVector):
        return np.array([item is True for item in value])
    if isinstance(value, ri.FloatSexpVector | ri.IntSexpVector | ri.ByteSexpVector):
        return np.asarray(value) if len(value) else np.empty(0)
    return value if isinstance(value, ri.SexpEnvironment) else None
