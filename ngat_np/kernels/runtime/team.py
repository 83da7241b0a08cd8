"""Threads that run one kernel together, and take its blocks of rows like tickets.

Going back to Python between blocks means waiting for the GIL, and a thread that waits falls
asleep. Waking it takes as long as a layer of Cora does, so these threads meet in compiled code.
Nobody waits for a thread that has not turned up: on a busy machine, the caller does it all.
"""

import sys
import time
from typing import Any, NamedTuple

import numpy as np
from numba import types

from ngat_np.arrays import Array
from ngat_np.kernels.runtime.compiler import inline, intrinsic, kernel
from ngat_np.kernels.runtime.threads import helpers, thread_count

BLOCK_SIZE = 128  # in a block, whatever the thread count, so that sums are always rounded alike
PATIENCE = 1000  # looks that a helper takes for the next kernel before it sleeps: under 1 ms
TAKEN, FRONT, BACK, FINISHED = range(4)

_give_way = types.ExternalFunction(
    "SwitchToThread" if sys.platform == "win32" else "sched_yield", types.intc()
)


class Team(NamedTuple):
    counters: Array  # (2, 4) four counters for each of two rounds
    newest_task: Array  # (1,) the number of the newest task that is ready for the helpers
    task: int
    n_rows: int
    is_helper: bool


def together(function: Any, n_rows: int, *args: Any) -> None:
    """Call function(team, *args) on every thread. Returns when all blocks are finished."""
    pool, counters = helpers(), np.zeros((2, 4), np.int64)
    shared, errors = (counters, pool.newest_task, next(pool.tasks), n_rows), []

    def take_part(is_helper: bool) -> None:
        start, cpu = time.perf_counter(), time.thread_time()
        try:
            function(Team(*shared, is_helper), *args)
        except BaseException as error:  # raised again below, in the caller's thread
            errors.append(error)
            counters[:, [TAKEN, FINISHED]] = n_rows  # or the others would wait for ever
        end = time.perf_counter()
        lost = end - start - (time.thread_time() - cpu)
        # A thread that loses its core holds up the rest, so on a busy machine work alone a while.
        # Windows counts processor time too coarsely to tell.
        if lost > max(1e-3, (end - start) / 4) and sys.platform != "win32":
            if start < pool.wary_until:  # once is a hiccup, which idle machines have too
                pool.resting_until = end + min(30 * lost, 1)
            pool.wary_until = max(end, pool.resting_until) + 0.02

    count = min(thread_count(), n_rows // (4 * BLOCK_SIZE)) - 1
    # The caller compiles alone, so that no thread is left in the compiler when the program ends.
    if count > 0 and function.overloads and time.perf_counter() > pool.resting_until:
        pool.start(lambda: take_part(True), count)
        take_part(False)
        if errors:
            raise errors[0]
    else:
        function(Team(*shared, False), *args)


@intrinsic
def _add(_: Any, counters: Any, k: Any, amount: Any) -> Any:
    """counters[k] += amount as one indivisible step. Returns the value before."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        return builder.atomic_rmw("add", builder.gep(data, [args[1]]), args[2], "seq_cst")

    return types.int64(counters, types.intp, types.int64), generate


@inline
def next_block(team: Team, turn: int, finished: int) -> tuple[int, int]:
    """Hand in `finished` rows, and get (start, stop) of the next block of this round.

    When none is left, wait for the other threads' blocks, then return an empty one.
    """
    counters, n_blocks = team.counters[turn], (team.n_rows + BLOCK_SIZE - 1) // BLOCK_SIZE
    _add(counters, FINISHED, finished)
    ticket = _add(counters, TAKEN, 1)
    if ticket == turn == 0:
        team.newest_task[0] = team.task  # only now is the GIL free for helpers to fetch it
    if ticket < n_blocks:
        # From opposite ends, so that a core meets the same rows in each layer and has them cached.
        block = (
            n_blocks - 1 - _add(counters, BACK, 1) if team.is_helper else _add(counters, FRONT, 1)
        )
        return block * BLOCK_SIZE, min((block + 1) * BLOCK_SIZE, team.n_rows)
    looks = 0
    while _add(counters, FINISHED, 0) < team.n_rows:
        looks += 1
        if looks > 20_000:  # longer than a block takes
            _give_way()
    return 0, 0


@kernel
def stay_awake(team: Team) -> None:
    """Keep a helper awake for a moment, since the next layer is usually about to begin."""
    for _ in range(PATIENCE if team.is_helper else 0):
        if _add(team.newest_task, 0, 0) > team.task:
            break
        _give_way()
