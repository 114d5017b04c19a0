"""Reads options from the words of a command. The worker uses this too, so it imports nothing of the package."""

from collections.abc import Iterator, Sequence

# Every classifier has these. They leave the model as it is, and the Explorer writes them after -W.
GENERAL = {"-output-debug-info", "-do-not-check-capabilities", "-num-decimal-places", "-batch-size"}


def partition(options: Sequence[str]) -> tuple[list[str], list[str]]:
    """A scheme's own options, and those that it passes on to its base learner."""
    at = options.index("--") if "--" in options else len(options)
    return list(options[:at]), list(options[at + 1 :])


def options_in(words: Sequence[str]) -> Iterator[tuple[int, str, str]]:
    """Each flag's position, the flag, and its value ("" for a switch)."""
    for at, (word, following) in enumerate(zip(words, [*words[1:], ""], strict=False)):
        if _is_flag(word):
            yield at, word, "" if _is_flag(following) else following


def _is_flag(word: str) -> bool:
    return word.startswith("-") and not is_number(word)


def is_number(word: str) -> bool:
    try:
        float(word)
    except ValueError:
        return False
    return True
