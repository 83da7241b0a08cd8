"""Share blocks of rows among threads: `for_blocks(task, bounds, *args)`.

A thread that goes back to Python between tasks has to wait for the GIL, falls asleep, and takes as
long to wake as a layer of Cora takes to compute. So the helpers wait in compiled code, and watch a
board on which the caller posts the address of a task. Blocks are taken like tickets. Nobody waits
for a helper that has not turned up: on a busy machine, the caller does it all.
"""

import ctypes
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import pairwise
from queue import SimpleQueue
from typing import Any

import numpy as np

from ngat_np.arrays import Array
from ngat_np.kernels.runtime.blocks import MAX_BLOCKS
from ngat_np.kernels.runtime.compiler import kernel
from ngat_np.kernels.runtime.machine import (
    add,
    address_of,
    as_float,
    call,
    give_way,
    linked,
    read,
    write,
)
from ngat_np.kernels.runtime.parts import part
from ngat_np.threads import thread_count

PATIENCE = 4000  # looks that a helper takes for the next task before it sleeps: about 2 ms
# The board is an array of integers. It ends with the blocks' bounds, and their results as floats.
LEFT, FRONT, BACK, FINISHED, FAILED, TASK, ARGUMENTS, INVITED, AWAKE, BOUNDS = range(10)
RESULTS = BOUNDS + MAX_BLOCKS + 1
SIZE = RESULTS + MAX_BLOCKS


def for_blocks(task: Any, bounds: Array, *args: Any) -> Any:
    """Call task(start, stop, *args) for each block, and add up what it returns in their order.

    The task is a `part`, or else a Python function, which should soon release the GIL.
    """
    launch = _launcher(task) if hasattr(task, "py_func") else _in_python(task)
    invited, team = min(thread_count(), len(bounds) - 1) - 1, _team()  # helpers, beside the caller
    if invited < 1 or not team.lock.acquire(blocking=False):  # another training may have them
        return launch(np.empty(SIZE, np.int64), bounds, 0, *args)
    try:
        if team.board[AWAKE] < invited:
            team.wake(invited)
        return launch(team.board, bounds, invited, *args)
    finally:
        team.lock.release()


@part
def block_number(bounds: Array, start: int, stop: int) -> int:
    """For a task that keeps a partial sum for each block.

    Two empty blocks would share a number, but `even_blocks` never makes two.
    """
    block = 0
    while bounds[block] != start or bounds[block + 1] != stop:
        block += 1
    return block


@part
def _take_block(board: Array, end: int) -> bool:
    """Do one block if there is one left.

    The caller starts at the front and the helpers at the back, so that a core meets the same rows
    in each layer and has them cached.
    """
    if read(board, LEFT) <= 0 or add(board, LEFT, -1) <= 0:
        return False
    block = add(board, end, 1 if end == FRONT else -1)
    if call(board, TASK, BOUNDS + block, RESULTS + block, False):
        write(board, FAILED, block)
    add(board, FINISHED, 1)
    return True


@kernel
def _share(board: Array, bounds: Array, invited: int, task: int, arguments: int) -> float:
    """Post a task, take part in it, and add up its results."""
    count = len(bounds) - 1
    for k in range(count + 1):
        board[BOUNDS + k] = bounds[k]
    board[FRONT], board[BACK], board[FINISHED], board[FAILED] = 0, count - 1, 0, -1
    board[TASK], board[ARGUMENTS], board[INVITED] = task, arguments, invited
    write(board, LEFT, count)  # last, since this is what the helpers watch
    while _take_block(board, np.int64(FRONT)):
        pass
    looks = 0
    while read(board, FINISHED) < count:
        looks += 1
        if looks > 100_000:  # longer than a small graph's block takes
            give_way()
    if board[FAILED] >= 0:  # once more, to raise its error in this thread
        call(board, TASK, BOUNDS + board[FAILED], RESULTS + board[FAILED], True)
    total = 0.0
    for block in range(count):
        total += as_float(board[RESULTS + block])
    return total


@kernel
def _serve(board: Array, number: int) -> None:
    """A helper's work, until none has come for a while."""
    looks = 0
    while looks < PATIENCE:
        if number < read(board, INVITED) and _take_block(board, np.int64(BACK)):
            looks = 0
        else:
            looks += 1
            give_way()


@cache
def _linked_share() -> Any:
    return linked(_share, "float64(int64[::1], int64[::1], int64, int64, int64)")


@cache
def _launcher(task: Any) -> Any:
    """A kernel that shares this task with its arguments."""
    pack, share = address_of(task), _linked_share()

    def launch(board: Array, bounds: Array, invited: int, *args: Any) -> float:
        return share((board, bounds, invited) + pack(args))  # noqa: RUF005

    return kernel(launch, around=task.py_func)


_ENTRY = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_void_p] * 3, ctypes.c_int64, ctypes.c_int64)


def _in_python(task: Callable[..., Any]) -> Callable[..., Any]:
    """The same for a Python function, which ctypes gives an address."""

    def launch(board: Array, bounds: Array, invited: int, *args: Any) -> Any:
        blocks = [(start, stop) for start, stop in pairwise(bounds.tolist()) if start < stop]
        results: dict[tuple[int, int], Any] = {}
        settings: Any = np.geterr()

        def entry(_result: int, _error: int, _arguments: int, start: int, stop: int) -> int:
            try:
                with np.errstate(**settings):
                    results[start, stop] = task(start, stop, *args) if start < stop else None
            except BaseException as error:  # raised again below, in the caller's thread
                results[start, stop] = error
            return 0

        if invited:
            callback = _ENTRY(entry)
            _share(board, bounds, invited, ctypes.cast(callback, ctypes.c_void_p).value, 0)
            # Only Ctrl-C can end `entry` before its `try`.
            found = [results.get(block, KeyboardInterrupt()) for block in blocks]
        else:
            found = [task(*block, *args) for block in blocks or [(0, 0)]]
        if error := next((x for x in found if isinstance(x, BaseException)), None):
            raise error
        return None if found[0] is None else sum(found[1:], found[0])

    return launch


class Team:
    """A process's helpers. They sleep once no work has come for a while."""

    def __init__(self) -> None:
        self.board, self.lock = np.zeros(SIZE, np.int64), threading.Lock()
        self.threads: list[threading.Thread] = []
        self._calls: SimpleQueue[int] = SimpleQueue()
        self._asleep: set[int] = set()
        self._waking = threading.Lock()

    def wake(self, count: int) -> None:
        """Have the helpers 0 to count - 1 come to the board as soon as they can."""
        if not self.threads:  # compile here, so that no helper is in the compiler at the exit
            _serve(np.zeros(SIZE, np.int64), 0)
        while len(self.threads) < count:
            self._asleep.add(len(self.threads))
            self.threads.append(threading.Thread(target=self._help, name="ngat_np", daemon=True))
            self.threads[-1].start()
        if sys.platform == "linux":  # in a virtual machine, it would wake them on our busy core
            others = os.sched_getaffinity(0) - {_libc().sched_getcpu()}
            for thread in self.threads:
                with suppress(OSError):  # there may be no other core
                    os.sched_setaffinity(thread.native_id or 0, others)
        self.board[AWAKE] = count
        with self._waking:
            for number in range(count):
                self._call(number)

    def _call(self, number: int) -> None:
        if number in self._asleep:
            self._asleep.remove(number)
            self._calls.put(number)

    def _help(self) -> None:
        while True:
            _serve(self.board, number := self._calls.get())
            self._asleep.add(number)
            self.board[AWAKE] = 0
            # A caller that counts on this one may not have posted yet, if it has to compile first.
            while self.lock.locked() and number in self._asleep and self.board[LEFT] <= 0:
                time.sleep(0.001)
            if self.board[LEFT] > 0:  # work came just as this one was dozing off
                with self._waking:
                    self._call(number)


@cache
def _team() -> Team:
    return Team()


if hasattr(os, "register_at_fork"):  # threads do not survive a fork, so a child gets new ones
    os.register_at_fork(after_in_child=_team.cache_clear)


@cache
def _libc() -> Any:
    return ctypes.PyDLL(None)
