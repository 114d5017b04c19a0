"""Checks on estimators' numeric parameters."""

import math
from numbers import Integral, Real

from bridge.errors import InputError


def check_count(owner: object, name: str, least: int) -> None:
    value = getattr(owner, name)
    if not isinstance(value, Integral) or value < least:
        raise InputError(f"{type(owner).__name__}'s {name} must be a whole number of {least} or more; got {value!r}.")


def check_between(owner: object, name: str, low: float, high: float = math.inf, *, low_allowed: bool = False) -> None:
    value = getattr(owner, name)
    if not isinstance(value, Real) or not (low < float(value) <= high or (low_allowed and value == low)):
        rule = f"{'at least' if low_allowed else 'above'} {low}" + (f" and at most {high}" if high < math.inf else "")
        raise InputError(f"{type(owner).__name__}'s {name} must be a number {rule}; got {value!r}.")
