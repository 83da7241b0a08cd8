"""How many threads there are, and how rows are cut into blocks for them. `team.py` runs those."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import lru_cache

import numpy as np
from threadpoolctl import threadpool_limits

from ngat_np.arrays import Array
from ngat_np.errors import InputError

BLOCK_WORK = 24_000  # array entries that are worth handing to another thread
IN_PYTHON = 16  # a block that needs the GIL has to be this many times larger
MAX_BLOCKS, MAX_THREADS = 16, 8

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
    """Run kernels on `count` threads (None: every core) and BLAS on one, then undo both."""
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


def even_blocks(n_rows: int, work_per_row: float, most: int = MAX_BLOCKS) -> Array:
    """Bounds of equal blocks of rows.

    They depend on the data and never on the thread count, so sums are always rounded alike.
    """
    return _bounds(n_rows, min(most, int(n_rows * work_per_row) // BLOCK_WORK, n_rows))


@lru_cache(1024)
def _bounds(n_rows: int, most: int) -> Array:
    count = 1 << max(most.bit_length() - 1, 0)  # a power of 2, as the number of cores tends to be
    return n_rows * np.arange(count + 1, dtype=np.int64) // count


def edge_blocks(indptr: Array, work_per_edge: float, most: int = MAX_BLOCKS) -> Array:
    """Bounds of blocks of CSR rows with equally many entries, so that a hub is a whole block."""
    cuts = even_blocks(int(indptr[-1]), work_per_edge, most)
    bounds = indptr.searchsorted(cuts.astype(indptr.dtype)).astype(np.int64, copy=False)
    bounds[-1] = len(indptr) - 1
    return bounds
