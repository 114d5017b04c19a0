"""Spellings: of missing values, and of labels that are one and the same."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from bridge.tables.frames import Array, has_levels

_MISSING = re.compile(r"|na|n/a|n\.a\.?|nan|nat|<na>|null|missing|\?|\.|[-–—_=]+|#n/a|#[a-z/0]+[!?]|\\n")
# These could be labels, so they are missing only among numbers.
_NO_NUMBER = re.compile(r"none|nil|unknown|unk|not (available|applicable|measured|done|recorded)|n\.?m\.?|\*+")
_BELOW_LIMIT = re.compile(
    r"[<≤].*|n[./ ]?[dqf]\.?|b?l?lo[dq]|b[dq]l|blq|not (detected|found|quantified)|undetect\w+|undetermined"
    r"|below .*|traces?"
)
_GENOTYPE = re.compile(r"([ACGTID])[/|: _]?([ACGTID])", re.IGNORECASE)
_NO_CALL = re.compile(r"([0N?.])[/|: _]?\1|no ?call|nc", re.IGNORECASE)


def is_missing(word: str) -> bool:
    return bool(_MISSING.fullmatch(word.casefold()))


def is_below_limit(word: str) -> bool:
    return bool(_BELOW_LIMIT.fullmatch(word.casefold()))


def stands_for_no_number(word: str) -> bool:
    return is_missing(word) or is_below_limit(word) or bool(_NO_NUMBER.fullmatch(word.casefold()))


def label_key(label: Any) -> str:
    """What two spellings of one label share."""
    text = "".join(unicodedata.normalize("NFKC", str(label)).split()).casefold().removesuffix(".")
    return re.sub(r"^(-?\d+)\.0+$", r"\1", text)


@lru_cache(maxsize=4096)
def level_keys(levels: tuple[Any, ...]) -> list[str | None]:
    """As `label_key`, for the levels of a feature: GA is AG, and a failed genotype call has no key."""
    texts = [str(level) for level in levels]
    calls = [_GENOTYPE.fullmatch(text) for text in texts]
    if any(text[:1].isupper() and text[1:] == text[0].lower() for text in texts if text):
        return ["".join(sorted(text)) for text in texts]  # In AA, Aa and aa, the case is the allele.
    if any(calls) and all(call or _NO_CALL.fullmatch(text) for call, text in zip(calls, texts, strict=True)):
        return ["".join(sorted((call[1] + call[2]).casefold())) if call else None for call in calls]
    return [label_key(text) for text in texts]


def codes_among(values: pd.Series, levels: pd.Index) -> Array:
    """Each value's position, or -1. A new cohort may spell a level its own way: GA for AG, male for Male, 1.0 for 1."""
    if has_levels(values, levels):
        return values.array.codes.astype(int)
    found, distinct = pd.factorize(values)
    known, written = levels.tolist(), distinct.tolist()
    keys = level_keys((*known, *written))
    by_key: dict[str | None, int] = {key: code for code, key in enumerate(keys[: len(known)]) if key is not None}
    exact = {level: code for code, level in enumerate(known)}
    codes = [exact.get(value, by_key.get(key, -1)) for value, key in zip(written, keys[len(known) :], strict=True)]
    return np.array([*codes, -1])[found]


def merge_levels(values: pd.Categorical, keys: Sequence[str | None]) -> pd.Categorical:
    """Make one level, under its commonest spelling, of those that share a key. Levels without one become missing."""
    if None not in keys and len(set(keys)) == len(keys):
        return values
    counts = np.bincount(values.codes.astype(int) + 1, minlength=len(keys) + 1)[1:]
    commonest = {keys[i]: i for i in np.argsort(-counts, kind="stable")[::-1] if keys[i] is not None}
    kept = sorted(commonest.values())
    new_code = {keys[i]: code for code, i in enumerate(kept)}
    recoded = np.array([*(new_code.get(key, -1) for key in keys), -1])[values.codes]
    return pd.Categorical.from_codes(recoded, values.categories[kept], ordered=values.ordered)
