"""Help for kernels that would otherwise wait on memory."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic


def aligned(size: int, kind: type) -> np.ndarray:
    """Return an empty array that starts on a cache line, so that short rows do not straddle two."""
    size *= np.dtype(kind).itemsize
    room = np.empty(size + 64, np.uint8)
    return room[-room.ctypes.data % 64 :][:size].view(kind)


def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start loading ``array.flat[index]`` into the cache. An index out of range does no harm."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(array)(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(hint, [address, word(0), word(3), word(1)])  # A read, of data, kept close.
        return context.get_dummy_value()

    return numba.void(array, numba.int64), generate


prefetch: Any = intrinsic(_prefetch)
