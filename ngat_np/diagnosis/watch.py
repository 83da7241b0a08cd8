"""Run a student's code with an eye on it: the time, what it calls, and where it goes wrong."""

import io
import linecache
import sys
import time
import traceback
from collections import Counter
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

import numpy as np

TIME_LIMIT = 10.0  # seconds for one exercise; a solution needs a small part of one
MOST_PRINTED = 1000  # characters


class OutOfTime(BaseException):
    """Not an Exception, so that a student's `except Exception` lets it pass."""


class _Printed(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(0, MOST_PRINTED - self.tell())])
        return len(text)


class Watch:
    """Watches the functions whose globals are `namespace`: one file, or a notebook's cells."""

    def __init__(self, namespace: dict[str, Any], time_limit: float) -> None:
        self.namespace, self.time_limit = namespace, time_limit
        self.deadline = time.monotonic() + time_limit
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
        if frame.f_globals is not self.namespace:
            return None
        if event == "call":
            self.ran[frame.f_code] = None
        if time.monotonic() > self.deadline:
            raise OutOfTime(too_slow(self.time_limit))
        return self._trace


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
    """Where a line is, and what it says. A notebook's cell has no file to name."""
    linecache.checkcache(filename)
    place = f"{Path(filename).name}, " if Path(filename).is_file() else ""
    return f"  {place}line {line}: {linecache.getline(filename, line).strip()}".rstrip(": ")
