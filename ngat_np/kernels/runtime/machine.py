"""The few machine instructions that `team.py` needs, and that numba has no words for."""

import sys
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.callconv import CPUCallConv

from ngat_np.kernels.runtime.compiler import intrinsic

give_way = types.ExternalFunction(
    "SwitchToThread" if sys.platform == "win32" else "sched_yield", types.intc()
)
_status_of = CPUCallConv._get_return_status  # private, so its loss should show on import
_INTEGER = ir.IntType(64)
_ENTRY = types.float64, (types.voidptr, types.int64, types.int64)  # result; arguments, start, stop


def _place(context: Any, builder: Any, signature: Any, board: Any, k: Any) -> Any:
    return builder.gep(context.make_array(signature.args[0])(context, builder, board).data, [k])


@intrinsic
def add(_: Any, board: Any, k: Any, amount: Any) -> Any:
    """board[k] += amount as one indivisible step. Returns the value before."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        place = _place(context, builder, signature, *args[:2])
        return builder.atomic_rmw("add", place, args[2], "seq_cst")

    return types.int64(board, types.intp, types.int64), generate


@intrinsic
def read(_: Any, board: Any, k: Any) -> Any:
    """board[k], afresh each time, and with it all that its writer had done before."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load_atomic(_place(context, builder, signature, *args), "seq_cst", 8)

    return types.int64(board, types.intp), generate


@intrinsic
def write(_: Any, board: Any, k: Any, value: Any) -> Any:
    """board[k] = value, for another thread to `read`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store_atomic(args[2], _place(context, builder, signature, *args[:2]), "seq_cst", 8)

    return types.void(board, types.intp, types.int64), generate


def address_of(task: Any) -> Any:
    """pack(args), which gives the addresses of an entry and of the arguments.

    entry(arguments, start, stop) calls task(start, stop, *args), and returns its number or 0.
    The arguments lie on the stack of the kernel that packed them.
    """

    @intrinsic
    def pack(typing: Any, args: Any) -> Any:
        function, given = typing.resolve_value_type(task), (types.int64, types.int64, *args)
        called = typing.resolve_function_type(function, given, {})

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            name = builder.module.get_unique_name("entry")
            entry = ir.Function(builder.module, context.call_conv.get_function_type(*_ENTRY), name)
            entry.linkage, inner = "internal", ir.IRBuilder(entry.append_basic_block())
            address, start, stop = context.call_conv.get_arguments(entry)
            packed = inner.load(inner.bitcast(address, values[0].type.as_pointer()))
            arguments = [start, stop, *cgutils.unpack_tuple(inner, packed)]
            result = context.get_function(function, called)(inner, arguments)
            if called.return_type == types.none:
                result = context.get_constant(types.float64, 0)
            else:
                result = context.cast(inner, result, called.return_type, types.float64)
            context.call_conv.return_value(inner, result)
            both = entry, cgutils.alloca_once_value(builder, values[0])
            numbers = [builder.ptrtoint(pointer, _INTEGER) for pointer in both]
            return context.make_tuple(builder, signature.return_type, numbers)

        return types.UniTuple(types.int64, 2)(args), generate

    return pack


@intrinsic
def call(_: Any, board: Any, task: Any, block: Any, result: Any, raises: Any) -> Any:
    """Call an entry on one block. Says whether it failed, or else `raises` its error.

    The first three numbers are places on the board: of the entry and its arguments, of the start
    and the stop, and of the float that receives the result.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def two(k: Any) -> list[Any]:
            first = _place(context, builder, signature, args[0], k)
            return [builder.load(builder.gep(first, [_INTEGER(step)])) for step in (0, 1)]

        (entry, arguments), convention = two(args[1]), context.call_conv
        entry = builder.inttoptr(entry, convention.get_function_type(*_ENTRY).as_pointer())
        values = [builder.inttoptr(arguments, cgutils.voidptr_t), *two(args[2])]
        slots = [cgutils.alloca_once(builder, kind.pointee) for kind in entry.type.pointee.args[:2]]
        status = _status_of(
            convention, builder, builder.call(entry, [*slots, *values]), builder.load(slots[1])
        )
        with builder.if_then(builder.and_(status.is_error, args[4]), likely=False):
            convention.return_status_propagate(builder, status)
        bits = builder.bitcast(builder.load(slots[0]), _INTEGER)
        builder.store(bits, _place(context, builder, signature, args[0], args[3]))
        return status.is_error

    return types.boolean(board, types.intp, types.intp, types.intp, types.boolean), generate
