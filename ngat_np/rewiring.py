"""How a swapped function gets called by ops that import their steps in the ordinary way.

This is the only trick behind the table of ops. No file in `ops/` knows of it.
"""

from dataclasses import dataclass
from types import FunctionType
from typing import Any


@dataclass(frozen=True, eq=False)
class Rewired:
    """A function, run with other functions in place of some that it calls by name."""

    function: Any
    swaps: dict[str, Any]

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        code, names = self.function.__code__, self.function.__globals__ | self.swaps
        return FunctionType(code, names, argdefs=self.function.__defaults__)(*args, **keywords)


def defined_in(function: Any, places: tuple[str, ...], name: str) -> bool:
    """Whether this is the very function of that name in such a module or package: no wrapper."""
    module = getattr(function, "__globals__", {}).get("__name__", "")
    return (module in places or module.rpartition(".")[0] in places) and function.__name__ == name
