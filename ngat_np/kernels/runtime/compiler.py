"""How a Python loop becomes machine code."""

import atexit
import gc
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from typing import Any

import numba
from numba import extending
from numba.core import event

from ngat_np.errors import InputWarning
from ngat_np.kernels.runtime.pipeline import Pipeline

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
OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": set(FASTMATH),
    "no_cfunc_wrapper": True,  # nothing calls them from C, and it saves time in compiling
    "_nrt": False,  # they make no arrays, so they need not count references to any
}


def kernel(function: Any, around: Any = None) -> Any:
    """Compile on first use and keep the result on disk.

    A function that was made `around` another takes its name, and is stale whenever that one is.
    """
    if around is not None:
        function.__qualname__ = f"{around.__module__}.{around.__name__}".replace(".", "_")
    compiled: Any = numba.njit(**OPTIONS, pipeline_class=Pipeline)(function)
    if KernelCache is not None:
        with suppress(RuntimeError):  # no folder for the cache can be written to
            compiled._cache = KernelCache(function, around or function)
    return compiled


def intrinsic(function: Callable[..., Any]) -> Any:
    """A helper that writes its machine instructions itself."""
    return extending.intrinsic(function)


@contextmanager
def on_first_compile(
    callback: Callable[[bool], None], around_each: Callable[[], Any] = nullcontext
) -> Iterator[None]:
    """Once a kernel has to be compiled, call `callback` with whether the cache will keep it.

    The compiler is in the context `around_each()` whenever it works, loading included. That can
    hold back Ctrl-C, which LLVM would swallow or turn into another error.
    """
    atexit.register(gc.freeze)  # or Python would go through all the compiler's objects as it exits
    pending, mine, contexts = [callback], threading.get_ident(), []

    class Announce(event.Listener):
        def on_start(self, started: Any) -> None:
            if pending:
                pending.pop()(getattr(started.data["dispatcher"]._cache, "can_save", False))

        def on_end(self, _: Any) -> None:
            pass

    class Surround(event.Listener):
        def on_start(self, _: Any) -> None:
            if threading.get_ident() == mine:
                contexts.append(ExitStack())
                contexts[-1].enter_context(around_each())
                if gc.isenabled():  # it would search the compiler's many objects again and again
                    gc.disable()
                    contexts[-1].callback(gc.enable)

        def on_end(self, _: Any) -> None:
            if threading.get_ident() == mine and contexts:
                contexts.pop().close()

    with (
        event.install_listener("numba:compile", Announce()),
        event.install_listener("numba:compiler_lock", Surround()),
    ):
        yield
