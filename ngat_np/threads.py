"""How many threads the kernels use. `kernels/runtime/team.py` runs them."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

from threadpoolctl import threadpool_limits

from ngat_np.errors import InputError

MAX_THREADS = 8

_threads: ContextVar[int | None] = ContextVar("threads", default=None)
_blas_lock = threading.Lock()


def thread_count() -> int:
    """As many threads as `use_threads` was given, or else one a core, up to MAX_THREADS."""
    return _threads.get() or min(available_cores(), MAX_THREADS)


def available_cores() -> int:
    """How many cores this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def use_threads(count: int | None) -> Iterator[None]:
    """Run kernels on `count` threads (None: the usual number) and BLAS on one, then undo both."""
    if count is not None and count < 1:
        raise InputError(f"threads must be at least 1, not {count}")
    with ExitStack() as undo:
        undo.callback(_threads.reset, _threads.set(count or min(available_cores(), MAX_THREADS)))
        # BLAS has one setting for the process, and only the thread that changed it can restore
        # it. So the first to come does both, and trainings that overlap it leave BLAS alone.
        if _blas_lock.acquire(blocking=False):
            undo.callback(_blas_lock.release)
            undo.enter_context(threadpool_limits(1, "blas"))
        yield
