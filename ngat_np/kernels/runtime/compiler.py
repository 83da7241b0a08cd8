"""How a Python loop becomes machine code."""

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

import numba
from numba import extending
from numba.core import event

from ngat_np.errors import InputWarning

try:
    from ngat_np.kernels.runtime.cache import KernelCache
except (ImportError, AttributeError) as error:  # it is built on private parts of numba
    KernelCache = None  # type: ignore[assignment, misc]
    warnings.warn(
        f"the cache of kernels does not work with numba {numba.__version__} ({error}), so they "
        "are compiled anew in every run",
        InputWarning,
        stacklevel=1,
    )

# Sums may be reordered, which lets them use vector instructions. NaN still spreads.
FASTMATH = ("reassoc", "contract", "nsz")
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": set(FASTMATH),
    "no_cfunc_wrapper": True,  # nothing calls them from C, and it saves time in compiling
}


def kernel(function: Any, around: Any = None) -> Any:
    """Compile on first use and keep the result on disk.

    A function that was made `around` another takes its name, and is stale whenever that one is.
    """
    if around is not None:
        function.__qualname__ = f"{around.__module__}.{around.__name__}".replace(".", "_")
    compiled: Any = numba.njit(**_OPTIONS)(function)
    if KernelCache is not None:
        with suppress(RuntimeError):  # no folder for the cache can be written to
            compiled._cache = KernelCache(function, around or function)
    return compiled


def part(function: Any) -> Any:
    """A kernel that only other kernels and `for_blocks` call, which makes it quicker to compile."""
    function.py_func = function  # as a kernel has
    # A call would go to another copy in the run that compiles, and that one rounds differently.
    return extending.register_jitable(**_OPTIONS, forceinline=True)(function)


def intrinsic(function: Callable[..., Any]) -> Any:
    """A helper that writes its machine instructions itself."""
    return extending.intrinsic(function)


@contextmanager
def on_first_compile(
    callback: Callable[[], None], around_each: Callable[[], Any] = nullcontext
) -> Iterator[None]:
    """Call `callback` once if a kernel is not in the cache and has to be compiled.

    The compiler is in the context `around_each()` whenever it works, loading included. That can
    hold back Ctrl-C, which LLVM would swallow or turn into another error.
    """
    pending, mine, contexts = [callback], threading.get_ident(), []

    class Announce(event.Listener):
        def on_start(self, _: Any) -> None:
            if pending:
                pending.pop()()

        def on_end(self, _: Any) -> None:
            pass

    class Surround(event.Listener):
        def on_start(self, _: Any) -> None:
            if threading.get_ident() == mine:
                contexts.append(around_each())
                contexts[-1].__enter__()

        def on_end(self, _: Any) -> None:
            if threading.get_ident() == mine and contexts:
                contexts.pop().__exit__(None, None, None)

    with (
        event.install_listener("numba:compile", Announce()),
        event.install_listener("numba:compiler_lock", Surround()),
    ):
        yield
