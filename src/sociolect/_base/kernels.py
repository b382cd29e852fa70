"""How this package compiles its hot loops."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import event
from numba.extending import intrinsic

from sociolect._base.kernel_cache import KernelCache
from sociolect._base.progress import log

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, keep the machine code on disk, and run without the interpreter lock."""
    compiled = numba.njit(nogil=True, error_model="numpy", fastmath={"contract"})(function)
    with suppress(RuntimeError, OSError):  # No folder is writable, so each run compiles.
        compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """A step of a kernel."""
    return cast(Function, numba.extending.register_jitable(_nrt=False)(function))


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]` into the cache, to hide the wait of a later random read."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        read, keep, as_data = (ir.IntType(32)(flag) for flag in (0, 3, 1))
        kind = ir.FunctionType(ir.VoidType(), [address.type, read.type, read.type, read.type])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, read, keep, as_data])
        return context.get_dummy_value()

    return numba.types.void(array, index), emit


@cache
def _announce_compilation() -> None:
    log.info("Compiling the text kernels. This happens once and takes some seconds.")


class _CompilationListener(event.Listener):
    def on_start(self, compilation: Any) -> None:
        if compilation.data["dispatcher"].py_func.__module__.startswith("sociolect."):
            _announce_compilation()

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _CompilationListener())
