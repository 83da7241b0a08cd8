"""Run a student's file as Python would, or a notebook's cells as Jupyter would."""

import __future__

import ast
import asyncio
import inspect
import linecache
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any
from unittest.mock import patch

from ngat_np.arrays import Op
from ngat_np.diagnosis.watch import OutOfTime, Watch, cell_file, explain
from ngat_np.errors import InputError
from ngat_np.exercises.bank.custom import new_namespace
from ngat_np.exercises.bank.exercise import Exercise
from ngat_np.exercises.cells import Cell
from ngat_np.exercises.judging.results import PASSED, Result, Results

Pair = tuple[Any, Op | None]  # what stands for the backward, which may be anything, and its forward


class Session:
    """The globals of one file or notebook. Time is the processor's, so a pause costs none."""

    def __init__(self, name: str, time_limit: float) -> None:
        self.namespace, self.time_limit = new_namespace(f"submission_{name}"), time_limit
        self.compile: Callable[..., CodeType] = _compiler()

    def watch(self) -> Watch:
        """A new one, with the whole time limit."""
        return Watch(self.namespace, self.time_limit, time.process_time)

    def answer(self, exercise: Exercise) -> Pair:
        """The student's backward as things stand, and the forward that goes with it."""
        return _pair(exercise, self.namespace)

    def frozen(self, exercise: Exercise) -> dict[str, Any]:
        """A copy of the globals with that answer in it, which later cells do not change."""
        function, forward = self.answer(exercise)
        copy = self.namespace | {exercise.function_name: function}
        if forward is not exercise.forward or exercise.source:
            copy[exercise.forward_name] = forward
        for name, old in copy.items():
            if isinstance(old, FunctionType) and old.__globals__ is self.namespace:
                copy[name] = FunctionType(
                    old.__code__, copy, name, old.__defaults__, old.__closure__
                )
                copy[name].__kwdefaults__ = old.__kwdefaults__
        return copy

    def run_file(self, file: Path, exercise: Exercise) -> str:
        """Returns the error that ends it. An experiment that cannot get its data ends nothing."""
        self.namespace["__file__"], no_data = str(file), (OSError, InputError)
        error = self._run(file.read_bytes(), str(file), no_data)
        if error is None or (isinstance(error, no_data) and self.answer(exercise)[0]):
            return ""
        return explain(error, self.namespace)

    def _run(
        self, source: str | bytes, filename: str, forgiven: tuple[type[BaseException], ...]
    ) -> BaseException | None:
        """Returns the first error. If it is of a forgiven kind, all later statements still run."""
        try:
            statements = ast.parse(source, filename).body
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            return error
        first, watch = None, self.watch()
        for statement in statements:
            try:
                code = self.compile(ast.Module([statement], []), filename, "exec")
                watch.run(_execute, code, self.namespace)
            except BaseException as error:
                if isinstance(error, KeyboardInterrupt):
                    raise
                first = first or error
                if not isinstance(first, forgiven):
                    break
                if isinstance(error, OutOfTime):  # enough for the definitions that may follow
                    watch.deadline = watch.clock() + self.time_limit / 10
        return first


class NotebookSession(Session):
    """IPython reads the cells, so that magics and `name?` do what they do in Jupyter."""

    def __init__(self, exercises: Iterable[Exercise], time_limit: float) -> None:
        super().__init__("notebook", time_limit)
        self.exercises = {exercise.name: exercise for exercise in exercises}
        self.shell = _shell(self.namespace["__name__"])
        self.compile = _compiler(ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        self.namespace["__name__"] = "__main__"
        self.checked: dict[str, Pair] = {}  # what the last cell gave to `check_function`
        self.written: dict[str, Any] = {}  # the latest backwards and forwards of the student's

    def answer(self, exercise: Exercise) -> Pair:
        """What the last cell had checked, or else the student's latest definition."""
        return self.checked.get(exercise.name) or _pair(exercise, self.written)

    def run_cell(self, cell: Cell) -> str:
        """Returns its error, if it has one.

        A cell that ran through for the student may fail here for want of a library, a file or
        time. It then goes on with its next statement.
        """
        self.checked, filename = {}, cell_file(cell.number)
        try:
            source = self.shell.transform_cell(cell.source)
        except Exception:  # the parser will say what is wrong
            source = cell.source
        dropped = cell.source[: len(cell.source) - len(cell.source.lstrip())].count("\n")
        source = "\n" * dropped + source  # IPython drops empty first lines, and they count
        linecache.cache[filename] = len(source), None, source.splitlines(True), filename
        with self._without_checks(), self.shell.builtin_trap:
            error = self._run(
                source, filename, (BaseException if cell.ran_through else PermissionError,)
            )
        for exercise in self.exercises.values():
            for name in {exercise.function_name, exercise.forward_name} & self.namespace.keys():
                # The handouts of release 0.2.0 import the package's function over the student's.
                if not str(getattr(self.namespace[name], "__module__", "")).startswith("ngat_np."):
                    self.written[name] = self.namespace[name]
                self.written.setdefault(name, self.namespace[name])
        return explain(error, self.namespace) if error else ""

    def _without_checks(self) -> ExitStack:
        """A check only notes its function, and a notebook does not preview or train itself."""

        def note(name: str, function: Op, *, forward: Op | None = None, **_: Any) -> Result:
            if name in self.exercises:
                self.checked[name] = function, forward or self.exercises[name].forward
            return Result(name, PASSED)

        stand_ins: dict[str, Any] = {
            "check": lambda *_, **__: Results(),
            "train": lambda *_, **__: None,
        }
        stack = ExitStack()
        stack.enter_context(patch.multiple("ngat_np.exercises", check_function=note, **stand_ins))
        stack.enter_context(patch.object(Result, "mark", lambda _, points: points))
        return stack


def _pair(exercise: Exercise, names: dict[str, Any]) -> Pair:
    forward = exercise.forward and names.get(exercise.forward_name, exercise.forward)
    return names.get(exercise.function_name), forward


def _compiler(flags: int = 0) -> Callable[..., CodeType]:
    """A `compile` in which a __future__ import holds for the statements that follow it."""

    def compiled(tree: ast.Module, filename: str, mode: str) -> CodeType:
        nonlocal flags
        code = compile(tree, filename, mode, flags, dont_inherit=True)
        flags |= code.co_flags & __future__.annotations.compiler_flag
        return code

    return compiled


def _execute(code: CodeType, namespace: dict[str, Any]) -> None:
    waiting = eval(code, namespace)
    if code.co_flags & inspect.CO_COROUTINE:  # a cell may `await`
        asyncio.run(waiting)


def _shell(module: str) -> Any:
    """An IPython that has no screen and keeps no history, and whose `!` lines do nothing."""
    from IPython.core.interactiveshell import InteractiveShell
    from IPython.utils.text import SList
    from traitlets.config import Config

    config = Config({"HistoryManager": {"enabled": False}})
    shell: Any = InteractiveShell(user_module=sys.modules[module], config=config, display_page=True)
    shell.system = shell.enable_gui = lambda *_: None
    shell.enable_matplotlib = lambda gui=None: (gui, "agg")
    shell.getoutput = lambda *_, **__: SList()
    return shell
