"""Every block is done once, an error in one reaches the caller, and the helpers go on working."""

import threading
import time

import numpy as np
import pytest

from ngat_np import threads
from ngat_np.kernels.runtime import team
from ngat_np.kernels.runtime.machine import add, give_way, read
from ngat_np.kernels.runtime.parts import part

TWO = np.array([0, 1, 2])


def a_helper_still_works():
    meeting = threading.Barrier(2, timeout=60)

    def task(start, stop):
        meeting.wait()
        return [threading.current_thread().name]

    return "ngat_np" in team.for_blocks(task, TWO)


@pytest.fixture(autouse=True)
def two_threads():
    with threads.use_threads(2):
        yield


@pytest.mark.parametrize("error", [ZeroDivisionError, IndexError, SystemExit])
def test_an_error_in_a_helpers_block(error):
    meeting = threading.Barrier(2, timeout=60)

    def task(start, stop):
        meeting.wait()
        if threading.current_thread() is not threading.main_thread():
            raise error

    with pytest.raises(error):
        team.for_blocks(task, TWO)
    assert a_helper_still_works()


def test_a_helper_comes_to_a_task_that_is_posted_late(monkeypatch):
    launch = team._share

    def late(*args):
        while not team._team()._asleep:  # as when the task has to be compiled first
            time.sleep(0.01)
        time.sleep(0.05)
        launch(*args)

    monkeypatch.setattr(team, "_share", late)
    assert a_helper_still_works()


@part
def meet_and_fail(start, stop, arrived, bad):
    """Both threads have a block before either goes on."""
    add(arrived, 0, 1)
    while read(arrived, 0) < 2:
        give_way()
    if start == bad:
        raise ValueError("bad block")


@pytest.mark.parametrize("bad", [0, 1], ids=["the caller's", "the helper's"])
def test_an_error_inside_a_kernel_that_threads_share(bad):
    team.for_blocks(meet_and_fail, TWO, np.full(1, 2), -1)  # compiles it
    with pytest.raises(ValueError, match="bad block"):
        team.for_blocks(meet_and_fail, TWO, np.zeros(1, np.int64), bad)
    assert a_helper_still_works()


@part
def count(start, stop, visits):
    for i in range(start, stop):
        add(visits, i, 1)
    return stop - start


@pytest.mark.parametrize("n_threads", [1, 2, 5])
def test_each_row_is_done_once_in_each_of_many_tasks(n_threads):
    visits, bounds = np.zeros(999, np.int64), np.array([0, 1, 1, 500, 700, 998, 999])
    with threads.use_threads(n_threads):
        assert {team.for_blocks(count, bounds, visits) for _ in range(3000)} == {999}
    assert (visits == 3000).all()
