"""Java's `Math.exp` to the last bit, as HotSpot computes it on x86-64, and WEKA's sigmoid on top of it.

At WEKA's default learning rate a boosted perceptron is chaotic: one differently rounded bit grows into another model.
So the kernels follow WEKA's arithmetic exactly, and a more accurate `exp` would be a wrong one.

The method is table-driven: exp(x) = 2^m 2^(j/64) exp(r), with a polynomial of degree 6 for the small remainder r.
"""

import math
from decimal import Decimal, localcontext
from typing import Any

import numpy as np
from numba import njit

from bridge.native.lanes import filled, first_lane, if_less, power_table_entry

SATURATED = 45.0
_STEPS = 64
_STEPS_PER_UNIT = _STEPS / math.log(2)
_STEP_HEAD, _STEP_TAIL = map(float.fromhex, ("0x1.62e42fefa0000p-7", "0x1.cf79abc9e3b3ap-46"))
_C2, _C3, _C4, _C5, _C6 = map(
    float.fromhex,
    (
        "0x1.ffffffffffffep-2",
        "0x1.5555555548ba1p-3",
        "0x1.55555555b9e25p-5",
        "0x1.11115c090cf0fp-7",
        "0x1.6c15ce3289860p-10",
    ),
)
# Adding this rounds to a whole number, and leaves that number in the low bits.
_ROUNDER = 1.5 * 2**52
_NEAR_UNDERFLOW = -700.0


def _power(step: int) -> tuple[float, float]:
    """2^(step/64) rounded down, and the relative amount that this lost."""
    with localcontext(prec=50):
        exact = Decimal(2) ** (Decimal(step) / _STEPS)
        head = float(exact) if Decimal(float(exact)) <= exact else math.nextafter(float(exact), 0)
        return head, float(exact / Decimal(head) - 1)


_POWERS = np.array([_power(step) for step in range(_STEPS)])


@njit(nogil=True, cache=True, forceinline=True)
def _exp(x: Any) -> Any:
    """For lanes whose results neither overflow nor underflow."""
    rounded = x * _STEPS_PER_UNIT + _ROUNDER
    steps = rounded - _ROUNDER
    power, lost = power_table_entry(_POWERS, rounded)
    r = x - steps * _STEP_HEAD - steps * _STEP_TAIL
    square = r * r
    cube = r * square
    excess = r + lost + cube * square * (_C5 + _C6 * r) + cube * (_C3 + _C4 * r) + square * _C2
    return excess * power + power


@njit(nogil=True, cache=True)
def exp_of_negative(x: float) -> float:
    return first_lane(_exp(filled(x))) if x > _NEAR_UNDERFLOW else math.exp(x)


@njit(nogil=True, cache=True, forceinline=True)
def sigmoid(x: Any) -> Any:
    """The logistic function of lanes; exactly 0 or 1 beyond 45."""
    return if_less(x, -SATURATED, 0.0, 1.0 / (1.0 + _exp(if_less(SATURATED, x, SATURATED, x) * -1.0)))
