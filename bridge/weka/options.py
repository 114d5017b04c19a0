"""WEKA's command lines as lists of words, and parameters as options. Nothing here needs Java."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any
from zipfile import ZipFile

import numpy as np

from bridge.errors import InputError, unknown

Extra = dict[str, Any] | None

CONFIGS = files("bridge.weka_configs")
WORD = re.compile(r""""((?:[^"\\]|\\.)*)"|'([^']*)'|(\S+)""", re.DOTALL)
ESCAPES = {"\\": "\\", '"': '"', "'": "'", "%": "%", "t": "\t", "n": "\n", "r": "\r"}
# What surrounds a scheme in a shell command, or in the Explorer's output.
PREAMBLE = re.compile(r"\s*(Scheme:|\S*java(\.exe)?\s.*?(weka\.Run\s|(?=weka\.classifiers\.)))", re.DOTALL)


@dataclass(frozen=True)
class Choice:
    """An option with named values. WEKA takes their position, counted from 0, or else the name itself."""

    flag: str
    names: tuple[str, ...]
    by_position: bool = True

    def write(self, parameter: str, value: Any) -> str:
        if value not in self.names:
            raise unknown(parameter, value, self.names)
        return str(self.names.index(value)) if self.by_position else value.upper()

    def read(self, word: str) -> str:
        return self.names[int(word)] if self.by_position else word.lower()


def write_option(option: str | Choice, parameter: str, value: Any, default: Any) -> list[str]:
    """A switch is written when it is off its default, which for some means False."""
    if isinstance(option, Choice):
        return [option.flag, option.write(parameter, value)]
    if not isinstance(default, bool):
        return [option, ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)]
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{parameter} is True or False; got {value!r}.")
    return [] if value == default else [option]


def write_extra(extra: Extra) -> list[str]:
    if not isinstance(extra, dict | None):
        raise InputError(f"extra is a dict of WEKA's options, such as {{'-batch-size': 50}}; got {extra!r}.")
    words = []
    for name, value in (extra or {}).items():
        if value is not False and value is not None:
            words += ["-" + name.lstrip("-").replace("_", "-"), *([] if value is True else [str(value)])]
    return words


def split(command: str) -> list[str]:
    """The words of a command. Double quotes nest as in WEKA; single quotes and line ends work as in a shell."""
    words = []
    for match in WORD.finditer(re.sub(r"\\\r?\n", " ", command)):
        nested, literal, bare = match.groups()
        if bare and bare[0] in "\"'":
            raise InputError(f"A quote is opened and never closed at {bare} in the command {command!r}. Close it.")
        words.append(bare or literal or re.sub(r"\\(.)", lambda found: ESCAPES.get(found[1], found[0]), nested or ""))
    return words


def join(words: Iterable[str]) -> str:
    return " ".join(word if re.fullmatch(r"""[^\s"'\\]+""", word) else quote(word, '"') for word in words)


def quote(text: str, mark: str = "'") -> str:
    escaped = text.replace("\\", "\\\\").replace(mark, "\\" + mark).replace("\n", "\\n").replace("\r", "\\r")
    return mark + escaped + mark


def config_names() -> list[str]:
    return sorted(path.name.removesuffix(".conf") for path in CONFIGS.iterdir() if path.name.endswith(".conf"))


def read_command(command: Any) -> list[str]:
    """The scheme in a pasted command line, or in the file of that name in weka_configs/."""
    if not isinstance(command, str) or not command.strip():
        raise InputError(f"command is a WEKA command line, such as 'weka.classifiers.trees.J48 -M 5'; got {command!r}.")
    name = command.removeprefix("weka_configs/").removesuffix(".conf")
    if re.fullmatch(r"[a-z][\w-]*", name) or command.endswith(".conf"):  # class names have a capital or a dot
        if name not in config_names():
            raise unknown("WEKA set-up", name, config_names())
        command = (CONFIGS / f"{name}.conf").read_text("utf-8")
    preamble = PREAMBLE.match(command)
    scheme, *options = split(command[preamble.end() if preamble else 0 :]) or [""]
    return [full_name(scheme), *options]


def full_name(name: str) -> str:
    """The class that a name such as J48 or trees.J48 stands for."""
    if name.startswith("weka."):
        return name
    matches = [full for full in _classes() if full.endswith("." + name.lstrip("."))]
    if len(matches) != 1:
        raise unknown("WEKA classifier", name, matches or [full.rsplit(".", 1)[1] for full in _classes()], most=12)
    return matches[0]


@cache
def _classes() -> list[str]:
    with ZipFile(str(files("weka") / "lib" / "weka.jar")) as jar:
        paths = [
            path
            for path in jar.namelist()
            if re.fullmatch(r"weka/classifiers/(?!evaluation|xml)[a-z]+/\w+\.class", path)
        ]
    return [path.removesuffix(".class").replace("/", ".") for path in paths]
