"""`part`: a function that kernels call, and that becomes machine code only inside them.

numba would optimise each function and make machine code of it, and then do both again in every
caller. That took most of the time of compiling.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from numba import types
from numba.core import compiler, registry
from numba.core.typing import templates
from numba.extending import lower_builtin

from ngat_np.kernels.runtime.compiler import OPTIONS
from ngat_np.kernels.runtime.pipeline import Pipeline, Unfinished

_TARGET = registry.cpu_target


@cache
def _translated(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    context = _TARGET.target_context
    flags: Any = compiler.Flags()
    _TARGET.options.parse_as_flags(flags, OPTIONS | {"forceinline": True})
    flags.no_compile = flags.no_cpython_wrapper = True
    library = Unfinished(context.codegen(), function.__name__)
    return compiler.compile_extra(
        _TARGET.typing_context, context, function, arguments, None, flags, {}, library, Pipeline
    )


def part(function: Any) -> Any:
    """Let kernels, other parts and `for_blocks` call this function."""

    class Typing(templates.AbstractTemplate):
        key = function

        def generic(self, arguments: Any, _: Any) -> Any:
            return _translated(function, tuple(map(types.unliteral, arguments))).signature

    @lower_builtin(function, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        translated = _translated(function, signature.args)
        context.add_linking_libs([translated.library])
        return context.call_internal(builder, translated.fndesc, signature, arguments)

    templates.infer_global(function, types.Function(Typing))
    function.py_func = function  # as a kernel has; `for_blocks` knows a part by it
    return function


@part
def least(a: Any, b: Any) -> Any:
    """min(a, b), which numba is slow to compile."""
    return a if a < b else b


@part
def greatest(a: Any, b: Any) -> Any:
    """max(a, b), likewise."""
    return a if a > b else b
