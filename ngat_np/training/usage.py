"""Notice the settings that a training has no use for, and the swapped ops that it never calls."""

import inspect
import warnings
from collections.abc import Collection
from dataclasses import replace
from types import CodeType
from typing import Any

from ngat_np.arrays import Op
from ngat_np.backend import Backend
from ngat_np.errors import InputWarning
from ngat_np.models import Model, model_name
from ngat_np.tasks import Task


class Usage:
    """Build the model on `ops`, a table whose swapped entries note that they were called."""

    def __init__(self, settings: Collection[str], table: Backend) -> None:
        self._settings, self._table = list(settings), table
        self._uncalled = dict.fromkeys(table.swapped)

        def noting(name: str) -> Op:
            def call(*args: Any, **keywords: Any) -> Any:
                self._uncalled.pop(name, None)
                return getattr(table, name)(*args, **keywords)

            return call

        swaps: dict[str, Any] = {name: noting(name) for name in table.swapped}
        self.ops = replace(table, **swaps) if swaps else table

    def warn(self, task: Task, stacklevel: int, skipped: Collection[str] = ()) -> None:
        """After a step, name once each thing that had no part in it or whose part was `skipped`."""
        if task.model.ops is self.ops:
            task.model.ops = self._table
        if not (self._settings or self._uncalled):
            return
        kind = type(task.model.encoder)
        used = (task.used_settings() | _names_in_own_code(kind)).difference(skipped)
        idle = [f"the setting {x}" for x in self._settings if x.strip().lower() not in used]
        idle += [f"your {name}" for name in self._uncalled]
        self._settings, self._uncalled = [], {}
        for what in idle:
            message = f"{what} has no effect: {model_name(kind)} does not use it here"
            warnings.warn(message, InputWarning, stacklevel=stacklevel)


def _names_in_own_code(kind: type[Model]) -> set[str]:
    """A user's class declares no settings, so it counts as using any that its code names."""
    theirs = [base for base in kind.__mro__ if not base.__module__.startswith("ngat_np.")]
    waiting = [value for base in theirs for value in vars(base).values()]
    names: set[str] = set()
    seen: set[CodeType] = set()
    while waiting:
        value = waiting.pop()
        function = getattr(value, "fget", None) or getattr(value, "__func__", value)
        if inspect.isfunction(function) and function.__code__ not in seen:
            seen.add(function.__code__)
            names |= (found := _names_in(function.__code__))
            # It may leave the reading to a function or method that it calls.
            waiting += [getattr(kind, name, function.__globals__.get(name)) for name in found]
    return names


def _names_in(code: CodeType) -> set[str]:
    inner = [_names_in(constant) for constant in code.co_consts if isinstance(constant, CodeType)]
    return {*code.co_names, *(x for x in code.co_consts if isinstance(x, str))}.union(*inner)
