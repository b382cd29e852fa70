"""Rows of 16 floats as single values in kernels, so that one instruction serves 16 problems.

Numba does not vectorise short loops over scattered rows. LLVM maps these to whatever vector
registers the processor has.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

from sociolect._base.arrays import Floats32

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):
    pass


_lanes = _Lanes("lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def lane_rows(rows: int, values: NDArray | None = None) -> Floats32:
    """A rows × LANES array on cache-line boundaries: the values, padded with zeros."""
    memory = np.zeros((rows + 1) * LANES, np.float32)
    start = -memory.ctypes.data // memory.itemsize % LANES
    aligned = memory[start : start + rows * LANES].reshape(rows, LANES)
    if values is not None:
        aligned[:, : values.shape[1]] = values
    return aligned


def _row_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    row = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [row])


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """`array[row]` of a C-ordered float32 array with LANES columns."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_row_address(context, builder, signature, arguments), align=4)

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
        first = builder.insert_element(_VECTOR(None), single, ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return _lanes(number), emit


@intrinsic
def multiply_add(_: Any, left: Any, right: Any, addend: Any) -> Any:
    """`left * right + addend`, lane by lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        product = builder.fmul(arguments[0], arguments[1], flags=["contract"])
        return builder.fadd(product, arguments[2], flags=["contract"])

    return _lanes(left, right, addend), emit
