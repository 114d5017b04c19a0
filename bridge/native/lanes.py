"""Eight doubles as one Numba value, which LLVM keeps in the widest vector registers that the processor has.

The perceptron's loops are too short for automatic vectorising, and Numba's `exp` works on one number at a time.
Numba's cache does not see edits to this file: touch the kernels that use it.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from bridge.base import Matrix

LANES = 8
SATURATED = 45.0
_DOUBLES = ir.VectorType(ir.DoubleType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(64), LANES)
_FUSE = ("contract",)


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


_lanes = LanesType()


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _DOUBLES)


def aligned_zeros(*shape: int) -> Matrix:
    """Starts on a cache line, so that no load or store of lanes straddles two."""
    size = math.prod(shape)
    spare = np.zeros(size + LANES)
    start = -(spare.ctypes.data // spare.itemsize) % LANES
    return spare[start : start + size].reshape(shape)


def _shuffled(builder: Any, vector: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), LANES)(picks))


def _widened(builder: Any, value: Any) -> Any:
    if value.type == _DOUBLES:
        return value
    return _shuffled(builder, builder.insert_element(_DOUBLES(None), value, ir.IntType(32)(0)), [0] * LANES)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, arguments[0])
    index = zip(cgutils.unpack_tuple(builder, arguments[1]), index_type, strict=True)
    positions = [context.cast(builder, value, kind, types.intp) for value, kind in index]
    return builder.bitcast(
        cgutils.get_item_pointer(context, builder, array_type, array, positions), _DOUBLES.as_pointer()
    )


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """`array[index]` and the seven values after it, without a bounds check."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=8)

    return _lanes(array, index), generate


@intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)
        return context.get_dummy_value()

    return types.none(array, index, _lanes), generate


@intrinsic
def filled(typing: Any, number: Any) -> Any:
    return _lanes(types.float64), lambda context, builder, signature, arguments: _widened(builder, arguments[0])


@intrinsic
def total(typing: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (sums,) = arguments
        for distance in (4, 2, 1):
            sums = builder.fadd(sums, _shuffled(builder, sums, [lane ^ distance for lane in range(LANES)]))
        return builder.extract_element(sums, ir.IntType(32)(0))

    return types.float64(_lanes), generate


@intrinsic
def _if_less(typing: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, b, if_true, if_false = (_widened(builder, value) for value in arguments)
        return builder.select(builder.fcmp_ordered("<", a, b), if_true, if_false)

    return _lanes(left, right, then, otherwise), generate


@intrinsic
def _low_bits_as_exponent(typing: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(builder.shl(builder.bitcast(arguments[0], _INTEGERS), _INTEGERS([52] * LANES)), _DOUBLES)

    return _lanes(_lanes), generate


def _define(operators: list[Callable[..., Any]], instruction: str) -> None:
    """Arithmetic between lanes, or lanes and a float. A product and a sum may be fused, but nothing is reordered."""

    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*(_widened(builder, value) for value in arguments), flags=_FUSE)

        return _lanes(left, right), generate

    for function in operators:

        @overload(function)
        def _(left, right):  # type: ignore[no-untyped-def]  # Numba wants the lambda's signature, unannotated.
            if _lanes in (left, right) and {left, right} <= {_lanes, types.float64}:
                return lambda left, right: apply(left, right)
            return None


_define([operator.add, operator.iadd], "fadd")
_define([operator.sub], "fsub")
_define([operator.mul], "fmul")
_define([operator.truediv], "fdiv")

_LOG2_E = 1 / math.log(2)
_LN2_HEAD, _LN2_TAIL = 0.6931471803691238, 1.9082149292705877e-10
# Adding this rounds to a whole number, and leaves that number plus the exponent's bias in the low bits.
_ROUNDER = 1.5 * 2**52 + 1023


@njit(nogil=True, cache=True, forceinline=True)
def sigmoid(value: Any) -> Any:
    """The logistic function to about two units in the last place; exactly 0 or 1 beyond 45, as in WEKA.

    exp(-value) = 2^k exp(r), and exp(r) = (even + odd) / (even - odd) is the [6/6] Padé approximant, whose division
    merges with the logistic function's own.
    """
    capped = _if_less(SATURATED, value, SATURATED, value)
    rounded = _ROUNDER - capped * _LOG2_E
    minus_k = _ROUNDER - rounded
    r = (minus_k * _LN2_HEAD - capped) + minus_k * _LN2_TAIL
    square = r * r
    even = 1.0 + square * (5 / 44 + square * (1 / 792 + square * (1 / 665280)))
    odd = r * (1 / 2 + square * (1 / 66 + square * (1 / 15840)))
    below = even - odd
    return _if_less(value, -SATURATED, 0.0, below / (below + _low_bits_as_exponent(rounded) * (even + odd)))
