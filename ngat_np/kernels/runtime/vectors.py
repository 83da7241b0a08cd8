"""`Vector`: d numbers that a kernel handles as one value, in the processor's vector registers.

    total = zeros(z)                      # a Vector as wide as those of z
    total += weight * load(z, j)          # + - * / work between Vectors, and with a number
    store(out, i, total)
    dot(load(z, i), load(z, j))           # a number
    scale_heads(a, x), dot_heads(x, y, a) # the same, for M heads that lie side by side

That is all there is to know to read the kernels. The rest of this file teaches it to numba.
A loop over the d entries would do the same, but it keeps its sums in memory and tests its
bounds at every edge. The price is that each width d is compiled separately.
"""

import math
import operator
from collections.abc import Callable, Iterable
from functools import cache, partial, reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.core.typing import Signature
from numba.extending import lower_builtin, models, register_model, type_callable

from ngat_np.arrays import Array
from ngat_np.kernels.runtime.compiler import FASTMATH, intrinsic
from ngat_np.kernels.runtime.parts import part

LOOK_AHEAD = 16  # edges; about as long as main memory takes to answer
_INT = ir.IntType(32)


def as_vectors(x: Array) -> Array:
    """A flat view of contiguous x (..., d) whose items are whole rows, so that d is in its type."""
    return np.frombuffer(x, _vector_dtype(x.dtype, x.shape[-1]))


def as_rows(x: Array) -> Array:
    """The same for x (R, ...), with all that belongs to one of its R rows in one item."""
    return np.frombuffer(x, _vector_dtype(x.dtype, *x.shape[1:]))


def as_tiles(x: Array) -> Array:
    """The same with each row cut into equal tiles. Most widths d then share one kernel."""
    return np.frombuffer(x, _vector_dtype(x.dtype, tile_width(x.dtype, x.shape[-1])))


@cache
def tile_width(dtype: np.dtype, d: int) -> int:
    """The largest divisor of d of which four Vectors fit in the registers; 0 if it is too small."""
    widest = (256 if "+avx512f" in get_host_cpu_features() else 64) // dtype.itemsize
    width = max(width for width in range(1, widest + 1) if d % width == 0)
    return width if width == d or 2 * width >= widest else 0


@cache
def _vector_dtype(dtype: np.dtype, *shape: int) -> np.dtype:
    return np.dtype([("row", dtype, (math.prod(shape),))])


@part
def pick(numbers: Any, k: int) -> Any:
    """numbers[k], or k itself without them."""
    if numbers is None:
        return np.uint64(k)
    return np.uint64(numbers[k])


class Vector(types.Type):
    def __init__(self, number: Any, width: int) -> None:
        self.number, self.width = number, width
        # In registers it is padded to a power of 2, or LLVM would take it apart number by number.
        self.lanes = 1 << (width - 1).bit_length()
        super().__init__(f"Vector({number}, {width})")

    @classmethod
    def of(cls, rows: Any) -> "Vector":
        """The type of one item of `as_vectors(x)`."""
        field = rows.dtype.typeof("row")
        return cls(field.dtype, field.shape[0])


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, row: Vector) -> None:
        number = manager.lookup(row.number).get_value_type()
        super().__init__(manager, row, ir.VectorType(number, row.lanes))


def _pick_lanes(builder: Any, x: Any, lanes: Iterable[int], count: int = 0) -> Any:
    """These entries of x, and then zeros up to `count`."""
    lanes = list(lanes)
    lanes += [x.type.count] * (count - len(lanes))
    return builder.shuffle_vector(x, x.type(None), ir.VectorType(_INT, len(lanes))(lanes))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Where row args[1] of args[0] starts."""
    rows, row = signature.args[0], Vector.of(signature.args[0])
    data = context.make_array(rows)(context, builder, args[0]).data
    vector = ir.VectorType(context.get_value_type(row.number), row.width)
    return builder.bitcast(builder.gep(data, [args[1]]), vector.as_pointer())


@intrinsic
def load(_: Any, rows: Any, i: Any) -> Any:
    """rows[i]."""
    row = Vector.of(rows)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        stored = builder.load(_address(context, builder, signature, args), align=1)
        return _pick_lanes(builder, stored, range(row.width), row.lanes)

    return row(rows, types.intp), generate


@intrinsic
def store(_: Any, rows: Any, i: Any, row: Any) -> Any:
    """rows[i] = row."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        value = _pick_lanes(builder, args[2], range(row.width))
        builder.store(value, _address(context, builder, signature, args), align=4)

    return types.void(rows, types.intp, Vector.of(rows)), generate


@part
def add_to(rows: Array, i: int, row: Any) -> None:
    """rows[i] += row."""
    store(rows, i, load(rows, i) + row)


@intrinsic
def zeros(_: Any, rows: Any) -> Any:
    """A Vector of zeros, as wide as these rows."""
    row = Vector.of(rows)
    return row(rows), lambda context, *_: context.get_value_type(row)(None)


def _sum(builder: Any, row: Vector, x: Any) -> Any:
    x = _pick_lanes(builder, x, range(row.width), row.lanes)  # the padding may hold anything
    name, number = f"llvm.vector.reduce.fadd.v{row.lanes}f{row.number.bitwidth}", x.type.element
    kind = ir.FunctionType(number, [number, x.type])
    function = cgutils.get_or_insert_function(builder.module, kind, name)
    return builder.call(function, [number(0), x], fastmath=FASTMATH)


@intrinsic
def sum_of(_: Any, row: Any) -> Any:
    """The sum of a Vector's entries."""
    return row.number(row), lambda _, builder, __, args: _sum(builder, row, args[0])


@intrinsic
def dot(_: Any, a: Any, b: Any) -> Any:
    """a · b."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _sum(builder, a, builder.fmul(*args, flags=FASTMATH))

    return a.number(a, a), generate


@intrinsic
def scale_heads(_: Any, weights: Any, row: Any) -> Any:
    """Each of the M heads of `row` times its entry of `weights`, a Vector of M numbers."""
    heads = [k * weights.width // row.width for k in range(row.width)]

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        repeated = _pick_lanes(builder, args[0], heads, row.lanes)
        return builder.fmul(repeated, args[1], flags=FASTMATH)

    return row(weights, row), generate


@intrinsic
def dot_heads(_: Any, a: Any, b: Any, rows: Any) -> Any:
    """a · b in each of M heads, as a Vector of M numbers like those of `rows`."""
    result = Vector.of(rows)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        x, d = builder.fmul(*args[:2], flags=FASTMATH), a.width // result.width
        if result.width == 1:
            empty = context.get_value_type(result)(None)
            return builder.insert_element(empty, _sum(builder, a, x), _INT(0))
        while d > 1:  # cut each head into as few equal pieces as there can be, and add them
            piece = d // next(count for count in range(2, d + 1) if d % count == 0)
            lanes = [m * d + k for m in range(result.width) for k in range(piece)]
            pieces = [
                _pick_lanes(builder, x, np.add(lanes, at).tolist()) for at in range(0, d, piece)
            ]
            x, d = reduce(partial(builder.fadd, flags=FASTMATH), pieces), piece
        return _pick_lanes(builder, x, range(result.width), result.lanes)

    return result(a, b, rows), generate


@intrinsic
def cast(_: Any, row: Any, number: Any) -> Any:
    """The Vector in the type of this number: float32 or float64."""
    result = Vector(number, row.width)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        convert = builder.fpext if number.bitwidth > row.number.bitwidth else builder.fptrunc
        return convert(args[0], context.get_value_type(result))

    return result(row, number), generate


@intrinsic
def fetch_ahead(_: Any, rows: Any, sources: Any, e: Any) -> Any:
    """Start loading rows[sources[e + LOOK_AHEAD]], since neighbours are scattered in memory."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        edges, number = context.make_array(sources)(context, builder, args[1]), args[2].type
        ahead, last = builder.add(args[2], number(LOOK_AHEAD)), builder.sub(edges.nitems, number(1))
        edge = builder.select(builder.icmp_unsigned("<", ahead, last), ahead, last)
        source = builder.load(builder.gep(edges.data, [edge]))
        row = context.cast(builder, source, sources.dtype, types.intp)
        data = context.make_array(rows)(context, builder, args[0]).data
        start = builder.bitcast(builder.gep(data, [row]), cgutils.voidptr_t)
        size = context.get_abi_sizeof(context.get_data_type(rows.dtype))
        kind = ir.FunctionType(ir.VoidType(), [start.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for offset in range(0, min(size, 256), 64):  # cache line by cache line
            builder.call(function, [builder.gep(start, [_INT(offset)]), _INT(0), _INT(3), _INT(1)])

    return types.void(rows, sources, types.intp), generate


def _entrywise(instruction: Callable[..., Any], *spellings: Any) -> Any:
    """A function of two Vectors, or of a Vector and a number, which stands for each entry."""

    def result(a: Any, b: Any) -> Vector | None:
        row = a if isinstance(a, Vector) else b
        fits = all(x == row or isinstance(x, types.Number) for x in (a, b))
        return row if fits and isinstance(row, Vector) else None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        row = signature.return_type

        def widen(x: Any, kind: Any) -> Any:
            if kind == row:
                return x
            x = context.cast(builder, x, kind, row.number)
            first = builder.insert_element(context.get_value_type(row)(None), x, _INT(0))
            return builder.shuffle_vector(first, first, ir.VectorType(_INT, row.lanes)(None))

        return instruction(builder, *map(widen, args, signature.args))

    for spelling in spellings:
        type_callable(spelling)(lambda _: result)
        for kinds in (Vector, Vector), (Vector, types.Number), (types.Number, Vector):
            lower_builtin(spelling, *kinds)(generate)
    return intrinsic(lambda _, a, b: (Signature(result(a, b), (a, b), None), generate))


_entrywise(lambda code, a, b: code.fadd(a, b, flags=FASTMATH), operator.add, operator.iadd)
_entrywise(lambda code, a, b: code.fsub(a, b, flags=FASTMATH), operator.sub)
_entrywise(lambda code, a, b: code.fmul(a, b, flags=FASTMATH), operator.mul)
_entrywise(lambda code, a, b: code.fdiv(a, b, flags=FASTMATH), operator.truediv)
greater = _entrywise(lambda code, a, b: code.uitofp(code.fcmp_ordered(">", a, b), a.type))
equal = _entrywise(lambda code, a, b: code.uitofp(code.fcmp_ordered("==", a, b), a.type))
maximum = _entrywise(  # a NaN on either side wins, as in NumPy
    lambda code, a, b: code.select(
        code.or_(code.fcmp_ordered(">", a, b), code.fcmp_unordered("uno", a, a)), a, b
    )
)
