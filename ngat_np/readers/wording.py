"""Advice names a choice as its user gives it: a command's flag, or a keyword in Python."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_STYLE = ContextVar("style", default="")


@contextmanager
def worded(style: str) -> Iterator[None]:
    """Speak of "flags", of "keywords", or of the entries of a notebook's dict "options".

    The outermost caller decides, and the default is flags.
    """
    token = _STYLE.set(_STYLE.get() or style)
    try:
        yield
    finally:
        _STYLE.reset(token)


def in_python() -> bool:
    """Whether the user called a function, and not a command."""
    return _STYLE.get() in ("keywords", "options")


def option(name: str, value: Any = None) -> str:
    """--unlisted add, or unlisted="add". Without a value, only its name."""
    if isinstance(value, str) and (in_python() or not re.fullmatch(r"[\w.,-]+", value)):
        value = json.dumps(value, ensure_ascii=False)
    if _STYLE.get() == "options" and name not in ("label", "nodes"):  # those are arguments
        return f'options["{name}"]' + ("" if value is None else f" = {value}")
    if in_python():
        return f"{name}={'' if value is None else value}"
    if value is None or value is True:
        return flag_of(name)
    if value is False:
        return flag_of(f"no_{name}")
    return f"{flag_of(name)}{'=' if str(value).startswith('-') else ' '}{value}"


def flag_of(name: str) -> str:
    """weights= may be an array of many; its flag names one column."""
    return "--weight" if name == "weights" else f"--{name.replace('_', '-')}"


def both_ends() -> str:
    """The two choices that name the ends of an edge."""
    return f"{option('source')} and {option('target')}"


def whole_graph() -> str:
    """Where a file goes that holds both the nodes and the edges."""
    return "ng.from_file" if in_python() else "--graph"
