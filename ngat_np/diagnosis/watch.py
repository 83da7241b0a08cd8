"""Run a student's code with an eye on it: the time, what it calls, and where it goes wrong."""

import io
import linecache
import os
import sys
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

import numpy as np

TIME_LIMIT = 10.0  # seconds for one exercise; a solution needs a small part of one
PATIENCE = 0.2  # seconds for a changed `while` loop, which may never end
MOST_PRINTED = 1000  # characters


class OutOfTime(BaseException):
    """Not an Exception, so that a student's `except Exception` lets it pass."""


class _Printed(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(0, MOST_PRINTED - self.tell())])
        return len(text)


class Watch:
    """Watches the functions whose globals are `namespace`: one file, or a notebook's cells."""

    def __init__(
        self, namespace: dict[str, Any], time_limit: float,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:  # fmt: skip
        self.namespace, self.time_limit, self.clock = namespace, time_limit, clock
        self.deadline = clock() + time_limit
        self.calls: Counter[tuple[str, str]] = Counter()  # (module, function) in the last run
        self.ran: dict[CodeType, None] = {}  # the student's functions, in the order of first calls
        self.printed = ""

    def run(self, function: Callable[..., Any], *args: Any) -> Any:
        """Call it. A trace function can stop a loop in any thread and on any system."""
        self.calls.clear()
        previous, printed = sys.gettrace(), _Printed()
        with redirect_stdout(printed), np.errstate(all="ignore"):
            sys.settrace(self._trace)
            try:
                return function(*args)
            finally:
                sys.settrace(previous)
                self.printed = printed.getvalue()

    def _trace(self, frame: FrameType, event: str, _: Any) -> Any:
        if event == "call":
            self.calls[frame.f_globals.get("__name__", ""), frame.f_code.co_name] += 1
        if self.clock() > self.deadline:
            raise OutOfTime(too_slow(self.time_limit))
        if frame.f_globals is not self.namespace:
            return None
        if event == "call":
            self.ran[frame.f_code] = None
        return self._trace


@contextmanager
def profiled(note: Callable[[FrameType, str, Any], None]) -> Iterator[None]:
    """While this is open, `note` is told of each call and return, as by `sys.setprofile`."""
    previous = sys.getprofile()
    sys.setprofile(note)
    try:
        yield
    finally:
        sys.setprofile(previous)


def too_slow(time_limit: float) -> str:
    """What to say when the time is up."""
    return f"Still running after {time_limit:g} s. Is there an endless loop?"


def explain(error: BaseException, *namespaces: dict[str, Any]) -> str:
    """The error, and the last line on the way to it that is the student's."""
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        return f"{type(error).__name__}: {error.msg}\n{quote(error.filename, error.lineno)}"
    if isinstance(error, OutOfTime):
        what = str(error)
    elif isinstance(error, SystemExit):
        what = "Your code called exit()."
    else:
        what = f"{type(error).__name__}: {error}"[:MOST_PRINTED]
    lines = [
        quote(frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if any(frame.f_globals is namespace for namespace in namespaces)
    ]
    return "\n".join([what, *lines[-1:]])


def quote(filename: str, line: int) -> str:
    """Where a line is, and what it says."""
    linecache.checkcache(filename)
    file = f"{Path(filename).name}, " if os.path.isfile(filename) else ""
    text = linecache.getline(filename, line).strip()
    return f"  {file}{line_in(filename, line)}: {text}".rstrip(": ")


def cell_file(number: int) -> str:
    """What stands for a file's name in a saved notebook. Cells are counted from the top."""
    return f"<cell {number}>"


def line_in(filename: str, line: int) -> str:
    """A line's number, after that of its cell if it is in a saved or a running notebook."""
    if filename.startswith("<cell "):
        return f"{filename.strip('<>')}, line {line}"
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    label = shell and shell.compile.format_code_name(filename)
    return f"cell {label[1]}, line {line}" if label else f"line {line}"
