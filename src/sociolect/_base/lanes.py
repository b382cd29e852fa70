"""Rows of 16 floats as single values in kernels, so that one instruction serves 16 problems.

Numba does not vectorise short loops over scattered rows. LLVM maps these to whatever vector
registers the processor has.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model
from numpy.typing import DTypeLike, NDArray

LANES = 16
_CACHE_LINE = 64
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):
    pass


_lanes = _Lanes("lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def lane_rows(rows: int, values: NDArray | None = None, dtype: DTypeLike = np.float32) -> NDArray:
    """A rows × LANES array on cache-line boundaries: the values, padded with zeros."""
    memory = np.zeros(rows * LANES + _CACHE_LINE, dtype)
    start = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
    aligned = memory[start : start + rows * LANES].reshape(rows, LANES)
    if values is not None:
        aligned[:, : values.shape[1]] = values
    return aligned


def _row_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    row = context.cast(builder, arguments[1], signature.args[1], types.intp)
    vector = ir.VectorType(context.get_data_type(signature.args[0].dtype), LANES)
    return builder.gep(builder.bitcast(data, vector.as_pointer()), [row])


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """`array[row]` of a C-ordered float32 or int8 array with LANES columns."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        found = builder.load(_row_address(context, builder, signature, arguments), align=1)
        return found if array.dtype == types.float32 else builder.sitofp(found, _VECTOR)

    return _lanes(array, row), emit


@intrinsic
def store(_: Any, array: Any, row: Any, value: Any) -> Any:
    """`array[row] = value`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _row_address(context, builder, signature, arguments), align=4)
        return context.get_dummy_value()

    return types.void(array, row, value), emit


@intrinsic
def splat(_: Any, number: Any) -> Any:
    """The number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        single = context.cast(builder, arguments[0], signature.args[0], types.float32)
        return _in_every_lane(builder, single)

    return _lanes(number), emit


@intrinsic
def without_bits(_: Any, value: Any, bits: Any) -> Any:
    """Each lane's float with these bits of it cleared."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kept = builder.not_(context.cast(builder, arguments[1], signature.args[1], types.uint32))
        mask = _in_every_lane(builder, kept)
        return builder.bitcast(
            builder.and_(builder.bitcast(arguments[0], mask.type), mask), _VECTOR
        )

    return _lanes(value, bits), emit


def _in_every_lane(builder: Any, single: Any) -> Any:
    first = builder.insert_element(
        ir.VectorType(single.type, LANES)(None), single, ir.IntType(32)(0)
    )
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


@intrinsic
def add(_: Any, left: Any, right: Any) -> Any:
    return _lanes(left, right), lambda _, builder, __, arguments: builder.fadd(*arguments)


@intrinsic
def multiply(_: Any, left: Any, right: Any) -> Any:
    return _lanes(left, right), lambda _, builder, __, arguments: builder.fmul(*arguments)


@intrinsic
def divide(_: Any, left: Any, right: Any) -> Any:
    return _lanes(left, right), lambda _, builder, __, arguments: builder.fdiv(*arguments)


@intrinsic
def multiply_add(_: Any, left: Any, right: Any, addend: Any) -> Any:
    """`left * right + addend`, lane by lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        product = builder.fmul(arguments[0], arguments[1], flags=["contract"])
        return builder.fadd(product, arguments[2], flags=["contract"])

    return _lanes(left, right, addend), emit
