"""Errors and warnings. The command line shows a `BridgeError` as one sentence, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class BridgeError(Exception):
    """Something that the user can put right; the message names the cause and the remedy."""


class InputError(BridgeError, ValueError):
    """The data, a file or a setting cannot be used."""


class FolderTaken(InputError):
    """The output folder belongs to another run, or holds other files."""


class SetupError(BridgeError, RuntimeError):
    """A tool is not installed and could not be installed."""


class ToolError(BridgeError, RuntimeError):
    """R, WEKA or another original tool reported an error."""


class WorkerDied(ToolError):
    """The tool's process ended during a call. The next call starts a new one."""


class ToolWarning(UserWarning):
    """A warning from R, WEKA or another original tool."""


def listing(items: Iterable[object], most: int = 8) -> str:
    """Quote the first few items for a message, and count the rest."""
    names = [repr(str(item)) for item in items]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def unknown(kind: str, name: object, valid: Iterable[object], most: int = 40) -> InputError:
    """The error for a name that is not among the valid ones, with the nearest as a suggestion."""
    choices = [str(item) for item in valid]
    folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(str(name).casefold(), folded, n=1)
    hint = f"did you mean {folded[nearest[0]]!r}? Choose" if nearest else "choose"
    return InputError(f"There is no {kind} named {str(name)!r}; {hint} from {listing(choices, most)}.")
