"""Eight doubles as one Numba value, which LLVM keeps in the widest vector registers that the processor has.

The perceptron's loops are too short for automatic vectorising, and Numba's `exp` works on one number at a time.
Numba's cache does not see edits to this file: touch the kernels that use it.
"""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from bridge.base import Matrix

LANES = 8
# Untyped, because callers do not pass the first parameter of the decorated function.
_intrinsic: Callable[..., Any] = intrinsic
_INDEX = ir.IntType(32)
_DOUBLES = ir.VectorType(ir.DoubleType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(64), LANES)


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


def _shuffled(builder: Any, left: Any, right: Any, picks: Sequence[int]) -> Any:
    return builder.shuffle_vector(left, right, ir.VectorType(_INDEX, len(picks))(list(picks)))


def _widened(builder: Any, value: Any) -> Any:
    if value.type == _DOUBLES:
        return value
    vector = builder.insert_element(_DOUBLES(None), value, _INDEX(0))
    return _shuffled(builder, vector, vector, [0] * LANES)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, arguments[0])
    index = zip(cgutils.unpack_tuple(builder, arguments[1]), index_type, strict=True)
    positions = [context.cast(builder, value, kind, types.intp) for value, kind in index]
    return builder.bitcast(
        cgutils.get_item_pointer(context, builder, array_type, array, positions), _DOUBLES.as_pointer()
    )


@_intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """`array[index]` and the seven values after it, without a bounds check."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=8)

    return _lanes(array, index), generate


@_intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)
        return context.get_dummy_value()

    return types.none(array, index, _lanes), generate


@_intrinsic
def filled(typing: Any, number: Any) -> Any:
    return _lanes(types.float64), lambda context, builder, signature, arguments: _widened(builder, arguments[0])


@_intrinsic
def first_lane(typing: Any, value: Any) -> Any:
    return types.float64(_lanes), lambda context, builder, signature, arguments: builder.extract_element(
        arguments[0], _INDEX(0)
    )


@_intrinsic
def if_less(typing: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, b, if_true, if_false = (_widened(builder, value) for value in arguments)
        return builder.select(builder.fcmp_ordered("<", a, b), if_true, if_false)

    return _lanes(left, right, then, otherwise), generate


@_intrinsic
def power_table_entry(typing: Any, table: Any, carrier: Any) -> Any:
    """Where `carrier`'s low bits hold 64 m + j: `table[j, 0]` times 2^m, and `table[j, 1]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(table)(context, builder, arguments[0]).data
        pairs = builder.bitcast(data, ir.VectorType(ir.DoubleType(), 2).as_pointer())
        bits = builder.bitcast(arguments[1], _INTEGERS)
        rows = builder.and_(bits, _INTEGERS([63] * LANES))
        # Loading pairs and joining them is quicker than two gathers.
        parts = [
            builder.load(builder.gep(pairs, [builder.extract_element(rows, _INDEX(lane))]), align=8)
            for lane in range(LANES)
        ]
        while len(parts) > 2:
            parts = [
                _shuffled(builder, a, b, range(2 * a.type.count)) for a, b in zip(parts[::2], parts[1::2], strict=True)
            ]
        heads, tails = (_shuffled(builder, parts[0], parts[1], range(column, 2 * LANES, 2)) for column in (0, 1))
        exponents = builder.shl(builder.xor(bits, rows), _INTEGERS([52 - 6] * LANES))
        scaled = builder.bitcast(builder.add(builder.bitcast(heads, _INTEGERS), exponents), _DOUBLES)
        return context.make_tuple(builder, signature.return_type, [scaled, tails])

    return types.UniTuple(_lanes, 2)(table, _lanes), generate


def _define(operators: list[Callable[..., Any]], instruction: str) -> None:
    """Arithmetic between lanes, or lanes and a float. Nothing is fused or reordered, as in Java."""

    @_intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*(_widened(builder, value) for value in arguments))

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
