"""The messages between a worker and its parent, and the worker's main loop.

The worker may run under another Python with another NumPy, so this file imports nothing of the package, and
arrays travel as dtype, shape and bytes.
"""

import io
import os
import pickle
import runpy
import shutil
import socket
import struct
import sys
import threading
import time
import uuid
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, NoReturn

if __name__ == "__main__":
    sys.path += filter(None, os.environ["WORKER_IMPORT_PATHS"].split(os.pathsep))

import numpy as np

LENGTH = struct.Struct("<Q")
MODELS_KEPT = 32
MODEL_BYTES_KEPT = 200e6

_warnings: list[str] = []
_models: OrderedDict[str, tuple[Any, int]] = OrderedDict()


class Forgotten(Exception):
    """The worker no longer holds this model, and needs its bytes."""


def send(channel: socket.socket, message: Any) -> None:
    arrays = []

    class Pickler(pickle.Pickler):
        def persistent_id(self, value: Any) -> Any:
            if isinstance(value, np.generic):
                return (value.item(),)
            if not isinstance(value, np.ndarray):
                return None
            if value.dtype.kind not in "fiub":
                return (value.tolist(),)
            order: Any = "F" if value.flags.f_contiguous else "C"
            arrays.append(value.ravel(order))
            return value.dtype.str, value.shape, order

    head = io.BytesIO()
    Pickler(head, protocol=5).dump(message)
    channel.sendall(LENGTH.pack(head.tell()) + head.getvalue())
    for array in arrays:
        if array.size:
            channel.sendall(array.data)


def receive(channel: socket.socket) -> Any:
    def read(count: int) -> Any:
        buffer = np.empty(count, dtype=np.uint8)
        view = buffer.data
        while view:
            received = channel.recv_into(view, 0, socket.MSG_WAITALL)
            if not received:
                raise EOFError
            view = view[received:]
        return buffer

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, description: Any) -> Any:
            if len(description) == 1:
                return description[0]
            dtype, shape, order = description
            return read(np.dtype(dtype).itemsize * int(np.prod(shape))).view(dtype).reshape(shape, order=order)

    return Unpickler(io.BytesIO(read(*LENGTH.unpack(read(LENGTH.size))))).load()


def warn(text: str) -> None:
    """Have the parent raise this warning when the call returns."""
    _warnings.append(text)


def remember(model: Any, data: bytes, key: str | None = None) -> dict[str, Any]:
    """Keep a model unpacked for a while. The estimator stores what this returns."""
    key = key or uuid.uuid4().hex
    _models[key] = model, len(data)
    while len(_models) > MODELS_KEPT or (len(_models) > 1 and sum(n for _, n in _models.values()) > MODEL_BYTES_KEPT):
        _models.popitem(last=False)
    return {"key": key, "data": data}


def recall(packed: dict[str, Any], unpack: Callable[[bytes], Any]) -> Any:
    key = packed["key"]
    if key not in _models:
        if packed["data"] is None:
            raise Forgotten
        remember(unpack(packed["data"]), packed["data"], key)
    _models.move_to_end(key)
    return _models[key][0]


def _serve(channel: socket.socket, script: str) -> None:
    handlers = None
    while True:
        operation, arguments = receive(channel)
        _warnings.clear()
        try:
            handlers = handlers or runpy.run_path(script)["start"]()
            reply = "done", handlers[operation](**arguments)
        except Forgotten:
            reply = "forgotten", None
        except Exception as error:
            reply = "failed", str(error).strip() or type(error).__name__
        send(channel, (*reply, list(dict.fromkeys(_warnings))))
        del arguments, reply


def _leave(folder: str) -> NoReturn:
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


def _watch(parent: int, folder: str) -> NoReturn:
    """A busy worker never sees the channel close, so it watches the parent's id."""
    while os.getppid() == parent:
        time.sleep(0.2)
    _leave(folder)


def _main(descriptor: str, parent: str, folder: str, script: str) -> None:
    sys.modules["wire"] = sys.modules["__main__"]
    threading.Thread(target=_watch, args=(int(parent), folder), daemon=True).start()
    channel = socket.socket(fileno=int(descriptor))
    channel.set_inheritable(False)
    try:
        _serve(channel, script)
    except (EOFError, ConnectionError):
        _leave(folder)


if __name__ == "__main__":
    _main(*sys.argv[1:])
