"""How a Python loop becomes machine code."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numba
from numba import extending
from numba.core import event

from ngat_np.kernels.runtime.cache import KernelCache

# Sums may be reordered, which lets them use vector instructions. NaN still spreads.
FASTMATH = ("reassoc", "contract", "nsz")
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": set(FASTMATH),
    "no_cfunc_wrapper": True,  # nothing calls them from C, and it saves time in compiling
}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use and keep the result on disk."""
    compiled: Any = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder for the cache can be written to
        compiled._cache = KernelCache(function)
    return compiled


def inline(function: Callable[..., Any]) -> Any:
    """A helper that is pasted into the kernels that call it."""
    return numba.njit(inline="always", **_OPTIONS)(function)


def intrinsic(function: Callable[..., Any]) -> Any:
    """A helper that writes its machine instructions itself."""
    return extending.intrinsic(function)


@contextmanager
def on_first_compile(callback: Callable[[], None]) -> Iterator[None]:
    """Call `callback` once if a kernel is not in the cache and has to be compiled."""
    pending = [callback]

    class Listener(event.Listener):
        def on_start(self, _: Any) -> None:
            if pending:
                pending.pop()()

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
