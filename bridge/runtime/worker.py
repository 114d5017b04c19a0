"""A tool in a long-lived child process, started on first use."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import warnings
import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bridge.errors import ToolError, ToolWarning, WorkerDied
from bridge.runtime import wire

SOCKET_BUFFER = 4 << 20


@dataclass(frozen=True)
class Launch:
    python: Path
    environment: dict[str, str]
    import_paths: list[str] = field(default_factory=list)


class Worker:
    """`script` runs in the child, where its `start()` returns the handlers by name."""

    def __init__(self, name: str, script: Path, launch: Callable[[Path], Launch]) -> None:
        self.name, self._script, self._launch = name, script, launch
        self._lock = threading.RLock()
        self._child: _Child | None = None
        os.register_at_fork(after_in_child=self._disown)

    @property
    def pid(self) -> int | None:
        return self._child.process.pid if self._child else None

    def call(self, operation: str, /, **arguments: Any) -> Any:
        """Run one handler. The bytes of an argument named `model` are sent only if the child lacks them."""
        brief = {**arguments, "model": {**arguments["model"], "data": None}} if "model" in arguments else arguments
        with self._lock:
            status, value, notes = self._exchange((operation, brief))
            if status == "forgotten":
                status, value, notes = self._exchange((operation, arguments))
        for note in notes:
            warnings.warn(f"{self.name}: {note}", ToolWarning, stacklevel=2)
        if status == "failed":
            raise ToolError(f"{self.name}: {value}")
        return value

    def stop(self) -> None:
        with self._lock:
            child, self._child = self._child, None
            if child:
                child.close()

    def _exchange(self, request: Any) -> Any:
        was_running = self._child is not None
        child = self._child = self._child or _Child(self._script, self._launch)
        try:
            wire.send(child.channel, request)
            return wire.receive(child.channel)
        except (EOFError, ConnectionError) as error:
            ending = child.ending()
            self.stop()
            if was_running and isinstance(error, ConnectionError):  # it died idle, and never read the request
                return self._exchange(request)
            raise WorkerDied(f"{self.name} stopped during the call ({ending}). The next call starts it anew.") from None
        except BaseException:
            self.stop()  # or the next call would get this one's answer
            raise

    def _disown(self) -> None:
        """After a fork, the worker still belongs to the parent."""
        if self._child:
            self._child.close.detach()
            self._child.channel.close()
        self._lock, self._child = threading.RLock(), None


class _Child:
    def __init__(self, script: Path, launch: Callable[[Path], Launch]) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="replibridge-"))
        try:
            self.channel, self.process = self._start(script, launch(self.folder))
        except BaseException:
            shutil.rmtree(self.folder)
            raise
        self.close = weakref.finalize(self, _close, self.channel, self.process, self.folder)

    def _start(self, script: Path, launch: Launch) -> tuple[socket.socket, subprocess.Popen[bytes]]:
        ours, theirs = socket.socketpair()
        for end in (ours, theirs):
            end.setblocking(True)  # whatever the program's default timeout is
            end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SOCKET_BUFFER)
        arguments = map(str, (wire.__file__, theirs.fileno(), os.getpid(), self.folder, script))
        with theirs, (self.folder / "errors.log").open("ab") as log:
            return ours, subprocess.Popen(
                [launch.python, "-I", *arguments],
                env={**launch.environment, "WORKER_IMPORT_PATHS": os.pathsep.join(launch.import_paths)},
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C goes to the parent, which decides
            )

    def ending(self) -> str:
        """How the process ended, with its last words."""
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(2)
        code = self.process.returncode or 0
        cause = f"signal {signal.Signals(-code).name}" if code < 0 else f"exit code {code}"
        if code == -signal.SIGKILL:
            cause += ", which can mean that memory ran out"
        with suppress(OSError):
            if last_words := (self.folder / "errors.log").read_text("utf-8", "replace")[-300:].strip():
                cause += f": {last_words}"
        return cause


def _close(channel: socket.socket, process: subprocess.Popen[bytes], folder: Path) -> None:
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    channel.close()
    shutil.rmtree(folder, ignore_errors=True)
