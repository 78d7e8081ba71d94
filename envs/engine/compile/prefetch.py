"""Asking the CPU for memory ahead of its use, since a big batch waits on little else."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

CACHE_LINE = 64
FOR_WRITING, KEEP_NEAR, DATA = 1, 3, 1


def prefetch(array: Any, row: int) -> None:
    """Start loading a row of a contiguous array. A row past its end is harmless."""


def prefetch_byte(array: Any, row: int, byte: int) -> None:
    """The same for the cache line that holds one byte of the row."""


@intrinsic
def _prefetch_line(typing: Any, array: Any, offset: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        address = builder.gep(builder.bitcast(data, pointer), [arguments[1]])
        hints = [number(hint) for hint in (FOR_WRITING, KEEP_NEAR, DATA)]
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind), [address, *hints]
        )

    return types.void(array, types.int64), generate


@overload(prefetch, strict=False, jit_options={"forceinline": True})
def _compiled_prefetch(array: Any, row: Any) -> Callable[[Any, int], None]:
    def prefetch_lines(array: Any, row: int) -> None:
        size = array.strides[0]
        for offset in range(row * size, (row + 1) * size, CACHE_LINE):
            _prefetch_line(array, offset)  # type: ignore[call-arg]

    return prefetch_lines


@overload(prefetch_byte, strict=False, jit_options={"forceinline": True})
def _compiled_prefetch_byte(array: Any, row: Any, byte: Any) -> Callable[..., None]:
    return lambda array, row, byte: _prefetch_line(array, row * array.strides[0] + byte)  # type: ignore[call-arg]
