"""A worker script with a real R inside, and handlers that misbehave on request."""

import os
import time
from pathlib import Path

import wire


def start():
    import rpy2.rinterface as r

    r.initr()

    def evaluate(code, signal=None):
        if signal:
            Path(signal).touch()
        return r.evalr(code)[0]

    def echo(value, pause=0):
        time.sleep(pause)
        return value

    return {
        "evaluate": evaluate,
        "echo": echo,
        "folder": os.getcwd,
        "store": lambda text: wire.remember(text, text.encode()),
        "fetch": lambda model: wire.recall(model, bytes.decode),
    }
