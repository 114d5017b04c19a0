"""Runs in the worker, under the toolchain's Python: carries values to and from r_scripts/worker.R.

Values are built through R's C interface as rpy2 exposes it. A Python object for each would cost more than a small fit.
"""

import resource
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import wire
from rpy2 import rinterface
from rpy2.rinterface_lib import _rinterface_capi, embedded, openrlib

R, ffi, TYPES = openrlib.rlib, openrlib.ffi, rinterface.RTYPES
STORAGE = {
    TYPES.REALSXP: (R.REAL, np.float64),
    TYPES.INTSXP: (R.INTEGER, np.int32),
    TYPES.LGLSXP: (R.LOGICAL, np.int32),
    TYPES.RAWSXP: (R.RAW, np.uint8),
}
LARGEST_STACK = 64 << 20
ROWS_AT_A_TIME = 256


def start() -> dict[str, Callable[..., Any]]:
    embedded.set_initoptions(("R", "--quiet", "--no-save", "--no-restore"))
    # Without rpy2's callbacks R prints to the null device, and quit() ends the process.
    rinterface.initr(interactive=False, _want_setcallbacks=False)
    # rpy2 turns R's stack check off, and deep recursion then crashes the process.
    stack = resource.getrlimit(resource.RLIMIT_STACK)[0]
    R.R_CStackLimit = int(0.9 * (stack if 0 < stack < LARGEST_STACK else LARGEST_STACK))
    return {"answer": answer}


def answer(scripts: str, operation: str, arguments: dict[str, Any], model: Any = None) -> dict[str, Any]:
    answer_in_r = _entry_point(scripts)
    if model is not None:
        arguments["model"] = wire.recall(model, lambda data: _call_base("unserialize", data))
    result = answer_in_r(operation, _held(_to_r(arguments)))
    reply = _from_r(result.__sexp__._cdata)
    for text in reply.pop("warnings"):
        wire.warn(" ".join(text.split()))
    if operation in ("fit", "load"):
        for fitted in reply.get("value", ()):
            fitted["model"] = wire.remember(fitted["model"], fitted.pop("bytes"))
    return reply


@cache
def _entry_point(scripts: str) -> Any:
    rinterface.baseenv["source"](f"{scripts}/worker.R", chdir=True)
    return rinterface.globalenv["answer"]


def _call_base(name: str, *arguments: Any) -> Any:
    return rinterface.baseenv[name](*(_held(_to_r(argument)) for argument in arguments))


def _held(pointer: Any) -> Any:
    """Safe from R's garbage collector for as long as Python holds it."""
    return rinterface.Sexp(_rinterface_capi.SexpCapsule(pointer))


def _to_r(value: Any) -> Any:
    """The result is unprotected: store or hold it before R allocates again."""
    if value is None:
        return R.R_NilValue
    if isinstance(value, rinterface.Sexp):
        return value.__sexp__._cdata
    if isinstance(value, np.ndarray):
        return _numbers(value)
    if isinstance(value, dict):
        return _named_list(value)
    items = value if isinstance(value, list | tuple) else [value]
    if items and all(isinstance(item, str) for item in items):
        return _filled(TYPES.STRSXP, R.SET_STRING_ELT, _string, items)
    if items and all(isinstance(item, int | float) for item in items):
        return _numbers(np.array(items))
    return _filled(TYPES.VECSXP, R.SET_VECTOR_ELT, _to_r, items)


def _string(text: str) -> Any:
    return R.Rf_mkCharCE(text.encode(errors="replace"), R.CE_UTF8)


def _filled(kind: int, put: Callable[..., Any], convert: Callable[[Any], Any], items: Any) -> Any:
    vector = R.Rf_protect(R.Rf_allocVector(kind, len(items)))
    try:
        for position, item in enumerate(items):
            put(vector, position, convert(item))
    finally:
        R.Rf_unprotect(1)
    return vector


def _with_attribute(vector: Any, name: bytes, value: Any) -> Any:
    R.Rf_protect(vector)
    R.Rf_setAttrib(vector, R.Rf_install(name), R.Rf_protect(_to_r(value)))
    R.Rf_unprotect(2)
    return vector


def _named_list(values: dict[str, Any]) -> Any:
    # A matrix's column names come as one block of bytes, which R splits far faster than Python could.
    if isinstance(values.get("colnames"), bytes):
        block = values.pop("colnames")
        names = _call_base("readBin", np.frombuffer(block, np.uint8), "character", block.count(0))
        values["values"] = _held(_with_attribute(_numbers(values["values"]), b"dimnames", [None, names]))
    vector = _filled(TYPES.VECSXP, R.SET_VECTOR_ELT, _to_r, list(values.values()))
    return _with_attribute(vector, b"names", list(values)) if values else vector


def _numbers(array: Any) -> Any:
    """Copies once, straight into R's memory. Bytes stay bytes and truth values logical; the rest are doubles."""
    kind = TYPES.LGLSXP if array.dtype == bool else TYPES.RAWSXP if array.dtype == np.uint8 else TYPES.REALSXP
    vector = R.Rf_allocVector(kind, array.size)
    target = _view(vector, kind).reshape(array.shape, order="F")
    step = max(len(array), 1) if array.flags.f_contiguous else ROWS_AT_A_TIME  # a transpose is fastest in blocks
    for row in range(0, len(array), step):
        target[row : row + step] = array[row : row + step]
    return _with_attribute(vector, b"dim", array.shape) if array.ndim > 1 else vector


def _view(vector: Any, kind: int) -> Any:
    address, dtype = STORAGE[kind]
    size = R.Rf_xlength(vector) * np.dtype(dtype).itemsize
    return np.frombuffer(ffi.buffer(address(vector), size), dtype) if size else np.empty(0, dtype)


def _from_r(value: Any) -> Any:
    """Vectors become arrays or lists of text. An environment, which is what a model is, stays in R."""
    kind = _rinterface_capi._TYPEOF(value)
    if kind == TYPES.VECSXP:
        items = [_from_r(R.VECTOR_ELT(value, i)) for i in range(R.Rf_xlength(value))]
        names = _from_r(R.Rf_getAttrib(value, R.Rf_install(b"names")))
        return items if names is None else dict(zip(names, items, strict=True))
    if kind == TYPES.STRSXP:
        strings = (R.STRING_ELT(value, i) for i in range(R.Rf_xlength(value)))
        return [
            None if text == R.R_NaString else ffi.string(R.R_CHAR(text)).decode(errors="replace") for text in strings
        ]
    if kind in STORAGE:
        shape = _from_r(R.Rf_getAttrib(value, R.Rf_install(b"dim")))
        array = _view(value, kind).astype(bool if kind == TYPES.LGLSXP else STORAGE[kind][1])
        return array if shape is None else array.reshape(shape, order="F")
    return _held(value) if kind == TYPES.ENVSXP else None
