"""An error in one block reaches the caller, and the helpers go on working."""

import threading

import numpy as np
import pytest

from ngat_np.kernels.runtime import team, threads
from ngat_np.kernels.runtime.compiler import kernel


def a_helper_still_works():
    meeting = threading.Barrier(2, timeout=30)
    threads.for_blocks(lambda start, stop: meeting.wait(), [0, 1, 2])
    return all(t.is_alive() for t in threads.helpers()._threads)


@pytest.mark.parametrize("error", [ZeroDivisionError, IndexError, SystemExit])
def test_an_error_in_a_helpers_block(error):
    meeting = threading.Barrier(2, timeout=30)

    def task(start, stop):
        meeting.wait()
        if threading.current_thread() is not threading.main_thread():
            raise error

    with threads.use_threads(2):
        with pytest.raises(error):
            threads.for_blocks(task, [0, 1, 2])
        assert a_helper_still_works()


@kernel
def fails_in_a_block(crew, bad_rows):
    start, stop = team.next_block(crew, 0, 0)
    while stop:
        if bad_rows[start]:
            raise ValueError("bad block")
        start, stop = team.next_block(crew, 0, stop - start)


@pytest.mark.parametrize("whose", ["helper", "caller"])
def test_an_error_inside_a_kernel_that_threads_share(whose, monkeypatch):
    n, failed = 16 * team.BLOCK_SIZE, threading.Event()
    team.together(fails_in_a_block, n, np.zeros(n, bool))
    monkeypatch.setattr(threads.helpers(), "resting_until", 0)

    def in_turn(crew):
        """One thread fails in its first block, and only then does the other start."""
        fails = crew.is_helper == (whose == "helper")
        assert fails or failed.wait(30)
        try:
            fails_in_a_block(crew, np.full(n, fails))
        finally:
            failed.set()

    in_turn.overloads = True
    with threads.use_threads(2):
        with pytest.raises(ValueError, match="bad block"):
            team.together(in_turn, n)
        assert a_helper_still_works()
