"""The few machine instructions that numba has no words for."""

import sys
from typing import Any

from llvmlite import binding, ir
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


@intrinsic
def as_float(_: Any, bits: Any) -> Any:
    """The float that has this integer's 32 or 64 bits."""
    real = types.float32 if bits.bitwidth == 32 else types.float64
    return real(bits), lambda context, builder, _, args: builder.bitcast(
        args[0], context.get_value_type(real)
    )


@intrinsic
def is_float32(_: Any, x: Any) -> Any:
    """isinstance(x, np.float32), which numba is slow to compile."""
    return types.boolean(x), lambda *_: cgutils.bool_t(x == types.float32)


def linked(function: Any, signature: str) -> Any:
    """f(arguments), which calls this kernel with a tuple's items.

    An ordinary call would copy the kernel into its caller, to be compiled again there.
    """
    function.compile(signature)
    compiled, name = function.overloads[function.signatures[0]], f"ngat_np{function.__name__}"
    binding.add_symbol(name, compiled.library.get_pointer_to_function(compiled.fndesc.mangled_name))
    kinds = compiled.signature.return_type, compiled.signature.args

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        convention, items = context.call_conv, cgutils.unpack_tuple(builder, args[0])
        kind = convention.get_function_type(*kinds)
        callee = cgutils.get_or_insert_function(builder.module, kind, name)
        status, result = convention.call_function(builder, callee, *kinds, items)
        with builder.if_then(status.is_error, likely=False):
            convention.return_status_propagate(builder, status)
        return result

    return intrinsic(lambda _, arguments: (kinds[0](types.Tuple(kinds[1])), generate))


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
