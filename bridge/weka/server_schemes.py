"""Runs beside the JVM: builds a scheme from its options, and refuses those that WEKA would misread or ignore."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from jpype import JClass, JException, JString
from words import GENERAL, is_number, options_in, partition


def new_scheme(kind: str, scheme: tuple[str, ...]) -> Any:
    return _prototype(kind, scheme).getObject()


def configuration(kind: str, scheme: tuple[str, ...]) -> list[str]:
    """The scheme as WEKA itself writes it."""
    built = new_scheme(kind, scheme)
    return [built.getClass().getName(), *_written(built)]


@lru_cache(maxsize=256)
def _prototype(kind: str, scheme: tuple[str, ...]) -> Any:
    return JClass("weka.core.SerializedObject")(_checked(kind, scheme))


def _checked(kind: str, scheme: Sequence[str]) -> Any:
    own, passed_on = partition(scheme[1:])
    if "--" not in scheme:
        _refuse_forgotten_dashes(scheme[0], own)
    built = _build(kind, scheme)
    for at, flag, value in options_in(own):
        if _is_ignored(kind, scheme, built, at + 1, value):
            raise ValueError(
                f"{scheme[0]} would ignore `{f'{flag} {value}'.strip()}`, which is out of range or has no effect "
                "with the other options. Correct it or leave it out."
            )
        if value.startswith("weka.") and " " in value:
            _checked("weka.core.OptionHandler", list(JClass("weka.core.Utils").splitOptions(value)))
    if passed_on and hasattr(built, "getClassifier"):
        _checked("weka.classifiers.Classifier", [built.getClassifier().getClass().getName(), *passed_on])
    return built


def _build(kind: str, scheme: Sequence[str]) -> Any:
    return JClass("weka.core.Utils").forName(JClass(kind), scheme[0], JString[:](scheme[1:]))


def _refuse_forgotten_dashes(name: str, own: Sequence[str]) -> None:
    """Without `--`, an option that was meant for the base learner goes to the outer scheme, or to neither."""
    if "-W" not in own or len(after := own[own.index("-W") + 1 :]) < 2:
        return
    try:
        base = _build("weka.classifiers.Classifier", after[:1])
    except JException:  # here -W names no base learner: it is a seed or a window
        return
    known = {option.synopsis().split()[0] for option in base.listOptions()} - GENERAL
    if misplaced := [flag for _, flag, _ in options_in(after) if flag in known]:
        raise ValueError(
            f"Options for the base learner follow `--`, but `{misplaced[0]}` comes after `-W {after[0]}` without it. "
            f"Write `-W {after[0]} -- {misplaced[0]} ...`, or move the option before -W if it is meant for {name}."
        )


def _is_ignored(kind: str, scheme: Sequence[str], built: Any, at: int, value: str) -> bool:
    """Whether the option at this position leaves no trace in the set-up that WEKA writes back."""
    written = _written(built)
    kept = [found for _, flag, found in options_in(partition(written)[0]) if flag == scheme[at]]
    if any(_same(value, found) for found in kept):
        return False
    before, after = scheme[:at], scheme[at + 1 + bool(value) :]
    trials = [[*before, *after]]
    if not kept and is_number(value):  # WEKA leaves out some defaults, so see whether another number shows
        trials.append([*before, scheme[at], "7" if float(value) != 7 else "11", *after])
    try:
        return all(_written(_build(kind, trial)) == written for trial in trials)
    except JException:
        return False


def _same(given: str, written: str) -> bool:
    if is_number(given) and is_number(written):
        return math.isclose(float(given), float(written), rel_tol=1e-6)  # some are held as 32-bit floats
    if given.startswith("weka."):
        given = given.split()[0]
    return given.replace(" ", "").casefold() in written.replace(" ", "").casefold()


def _written(built: Any) -> list[str]:
    return list(filter(None, built.getOptions())) if hasattr(built, "getOptions") else []
