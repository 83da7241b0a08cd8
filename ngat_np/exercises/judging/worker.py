"""The process in which a student's code runs. It computes, and gives no verdict.

It reads a request from a pipe, and writes the reply to another, each as a line of JSON. The
student's code can write there too, so the other side (remote.py) believes nothing but numbers.
"""

import faulthandler
import json
import os
import shutil
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ngat_np.diagnosis.cases import PATH, SMALL, draw_case
from ngat_np.exercises.bank.custom import from_source, stock
from ngat_np.exercises.bank.exercise import Exercise
from ngat_np.exercises.cells import Cell
from ngat_np.exercises.judging import confinement
from ngat_np.exercises.judging.judge import Stopped, compute, diagnose
from ngat_np.exercises.judging.session import NotebookSession, Session
from ngat_np.graph import Graph

Reply = dict[str, Any]


class Server:
    """Each public method answers the request of its name."""

    session: Session

    def handle(self, line: bytes) -> bytes:
        """The reply to one request."""
        request = json.loads(line)
        try:
            reply = getattr(self, request.pop("do"))(**request)
        except Stopped as error:
            reply = {"stopped": str(error)}
        return json.dumps(reply).encode() + b"\n"

    def start(
        self, sources: dict[str, str], edition: int, time_limit: float, notebook: str | None
    ) -> Reply:
        """Set up all that is ours, so that a fault of this machine shows before a student's can."""
        self.exercises: dict[str, Exercise] = {
            name: from_source(name, text, f"<{name}>", edition) if text else stock(name, edition)
            for name, text in sources.items()
        }
        for exercise in self.exercises.values():
            draw_case(exercise, PATH, SMALL, "", 0)
        self.time_limit = time_limit
        if notebook:
            self.session = NotebookSession(self.exercises.values(), time_limit)
            # In Jupyter the notebook's folder is the working one, as `import` and `%run` expect.
            sys.path.append(os.path.dirname(notebook))
            for helper in Path(notebook).parent.glob("*.py"):
                if helper.is_file():
                    shutil.copyfile(helper, helper.name)
        return {}

    def run_file(self, name: str, file: str) -> Reply:
        """Run the file of one exercise, in globals of its own."""
        self.session = Session(name, self.time_limit)
        sys.path.append(os.path.dirname(file))
        return {"error": self.session.run_file(Path(file), self.exercises[name])}

    def run_cell(self, number: int, source: str, ran_through: bool) -> Reply:
        """Run the notebook's next cell, and say which exercises it checks."""
        assert isinstance(self.session, NotebookSession)
        error = self.session.run_cell(Cell(number, source, ran_through))
        return {"error": error, "checked": list(self.session.checked)}

    def take(self, name: str) -> Reply:
        """Take up the answer to an exercise as it stands now, and start its clock."""
        exercise = self.exercises[name]
        self.answer = exercise, *self.session.answer(exercise), self.session.watch()
        return {"found": callable(self.answer[1])}

    def compute(
        self, indptr: list[int], sources: list[int], sizes: list[int], corner: str, seed: int,
        d_out: list[Any], shapes: dict[str, list[int]], unaided: bool,
    ) -> Reply:  # fmt: skip
        """That answer's arrays on one test. Of the right ones, only the shapes are known here."""
        graph = Graph(np.array(indptr), np.array(sources))
        case = draw_case(self.answer[0], graph, tuple(sizes), corner, seed)
        parts = tuple(np.array(part) if isinstance(part, list) else part for part in d_out)
        case = replace(
            case,
            d_out=parts if isinstance(case.d_out, tuple) else parts[0],
            expected={name: np.zeros(shape) for name, shape in shapes.items()},
        )
        with _disabled(self.answer[0].reference) if unaided else nullcontext():
            result = compute(*self.answer, case)
        arrays = {name: [x.shape, x.ravel().tolist()] for name, x in result.answer.items()}
        return vars(result) | {"case": None, "answer": arrays}

    def diagnose(self, seed: int) -> Reply:
        """Words for the report. This needs the right answers, so it comes after every verdict."""
        mistakes, meaningless = diagnose(*self.answer, seed)
        return {"mistakes": mistakes, "meaningless": meaningless}


@contextmanager
def _disabled(function: Any) -> Iterator[None]:
    """Make a function fail, under whatever name and in whatever thread it is called."""

    def fail(*_: object, **__: object) -> None:
        raise RuntimeError("this function is switched off")

    code, function.__code__ = function.__code__, fail.__code__
    try:
        yield
    finally:
        function.__code__ = code


def serve() -> None:
    """Give up our rights, and answer requests until there are no more."""
    requests, replies = (os.fdopen(os.dup(k), mode) for k, mode in ((0, "rb"), (1, "wb")))
    log, nothing = os.fdopen(os.dup(2), "w"), os.open(os.devnull, os.O_RDWR)
    faulthandler.enable(log)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the process that started us
    sys.excepthook = lambda _, error, __: print(f"Traceback\n{error!r}", file=log, flush=True)
    sys.dont_write_bytecode = True
    for stream in range(3):
        os.dup2(nothing, stream)
    confinement.enter(confinement.Rights(*json.loads(sys.argv[1])), Path(sys.argv[2]))
    server = Server()
    for line in requests:
        replies.write(server.handle(line))
        replies.flush()
    os._exit(0)  # without waiting for any thread that a student left running
