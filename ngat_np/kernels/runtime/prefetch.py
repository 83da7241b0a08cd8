"""Ask for a row ahead of its use. Main memory answers many such requests at a time."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from ngat_np.kernels.runtime.compiler import intrinsic
from ngat_np.kernels.runtime.memory import CACHE_LINE


@intrinsic
def fetch(_: Any, rows: Any, i: Any) -> Any:
    """Start loading all of rows[i]. An i that is out of bounds does no harm."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data, number = context.make_array(rows)(context, builder, args[0]).data, cgutils.int32_t
        start = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [start.type, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for offset in range(0, rows.dtype.size, CACHE_LINE):
            builder.call(function, [builder.gep(start, [number(offset)]), *map(number, (0, 3, 1))])

    return types.void(rows, types.intp), generate
