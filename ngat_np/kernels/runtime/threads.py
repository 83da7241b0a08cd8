"""Share blocks of rows among threads.

The kernels release the GIL, so plain Python threads run them side by side. Those soon sleep when
idle, whereas OpenMP's and BLAS's pools spin, and collapse when they have to share a core.
"""

import ctypes
import itertools
import os
import sys
import threading
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from queue import SimpleQueue
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ngat_np.errors import InputError

BLOCK_WORK = 400_000  # array entries that are worth waking a thread for
MAX_BLOCKS = 8

_threads: ContextVar[int | None] = ContextVar("threads", default=None)
_blas_lock = threading.Lock()


def thread_count() -> int:
    """As many threads as `use_threads` was given, or else one a core, up to MAX_BLOCKS."""
    return _threads.get() or min(available_cores(), MAX_BLOCKS)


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
        undo.callback(_threads.reset, _threads.set(count))
        # BLAS has one setting for the process, and only the thread that changed it can restore
        # it. So the first to come does both, and trainings that overlap it leave BLAS alone.
        if _blas_lock.acquire(blocking=False):
            undo.callback(_blas_lock.release)
            undo.enter_context(threadpool_limits(1, "blas"))
        yield


def even_blocks(n_rows: int, work_per_row: int) -> list[int]:
    """Bounds of equal blocks of rows.

    They depend on the data and never on the thread count, so sums are always rounded alike.
    """
    count = 1
    while 2 * count <= min(MAX_BLOCKS, n_rows * work_per_row // BLOCK_WORK):
        count *= 2
    return [n_rows * block // count for block in range(count + 1)]


def edge_blocks(indptr: Any, work_per_edge: int) -> list[int]:
    """Bounds of blocks of CSR rows with equally many entries, so that a hub is a whole block."""
    cuts = even_blocks(int(indptr[-1]), work_per_edge)[1:-1]
    return [0, *(bisect_left(indptr, cut) for cut in cuts), len(indptr) - 1]


def for_blocks(task: Callable[..., Any], bounds: list[int], *args: Any) -> list[Any]:
    """Call task(start, stop, *args) for each block, and return the results in order."""
    blocks = list(itertools.pairwise(bounds))
    count = min(len(blocks), thread_count() if len(blocks) > 1 else 1)
    if count == 1:
        return [task(*block, *args) for block in blocks]
    waiting, errors = deque(enumerate(blocks)), np.geterr()
    done: SimpleQueue[tuple[int, Any]] = SimpleQueue()

    def work(take: Callable[[], Any]) -> None:
        with suppress(IndexError), np.errstate(**errors):  # type: ignore[arg-type]
            while True:
                number, block = take()
                try:
                    done.put((number, task(*block, *args)))
                except BaseException as error:  # raised again below, in the caller's thread
                    done.put((number, error))

    pool = helpers()
    pool.start(lambda: work(waiting.pop), count - 1)
    pool.newest_task[0] = next(pool.tasks)
    work(waiting.popleft)  # from opposite ends, so that a core keeps meeting the same rows
    results = dict(done.get() for _ in blocks)
    for result in results.values():
        if isinstance(result, BaseException):
            raise result
    return [results[number] for number in range(len(blocks))]


class Helpers:
    """Threads that sleep until there is work. `team.py` uses the task numbers and the times."""

    def __init__(self) -> None:
        self.newest_task, self.tasks = np.zeros(1, np.int64), itertools.count(1)
        self.resting_until = self.wary_until = 0.0
        self._queue: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._avoided = -1

    def start(self, work: Callable[[], None], count: int) -> None:
        """Have `count` helpers call `work` as soon as they can."""
        while len(self._threads) < count:
            thread = threading.Thread(target=self._serve, name="ngat_np", daemon=True)
            thread.start()
            self._threads.append(thread)
            self._avoided = -1
        if count > 0:
            self._avoid_callers_core()
        for _ in range(count):
            self._queue.put(work)

    def _serve(self) -> None:
        while True:
            self._queue.get()()

    def _avoid_callers_core(self) -> None:
        """In a virtual machine, Linux tends to wake a thread on its waker's busy core."""
        if sys.platform == "linux" and (core := _libc().sched_getcpu()) != self._avoided:
            self._avoided = core
            for thread in self._threads:
                with suppress(OSError):  # there may be no other core
                    os.sched_setaffinity(thread.native_id or 0, os.sched_getaffinity(0) - {core})


def helpers() -> Helpers:
    """This process's helpers. Threads do not survive a fork, so a child gets new ones."""
    return _helpers_of(os.getpid())


@cache
def _helpers_of(process: int) -> Helpers:
    return Helpers()


@cache
def _libc() -> Any:
    return ctypes.PyDLL(None)
