"""A fingerprint of the code that trains a model, by which a row of results is known to be stale."""

import os
import sysconfig
import time
from collections.abc import Iterator
from functools import partial
from hashlib import sha256
from inspect import getmodule
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

import ngat_np

PACKAGE = Path(__file__).parents[2]
# What only shows results, or has nothing to do with them.
_BYSTANDERS = (
    "cli/", "diagnosis/", "exercises/", "playground/", "plots/", "runs/", "course/",
    "predict.py", "reproduce.py", "studies/paper/figures.py", "studies/paper/tables.py",
    "studies/comparing.py",
)  # fmt: skip
_INSTALLED = (*(sysconfig.get_path(key) for key in ("stdlib", "purelib", "platlib")), str(PACKAGE))


def package_fingerprint() -> str:
    """Of the package's files as they are now."""
    digest = sha256()
    for path in sorted(PACKAGE.rglob("*.py"), key=Path.as_posix):
        if not path.relative_to(PACKAGE).as_posix().startswith(_BYSTANDERS):
            digest.update(path.read_text("utf-8").encode())
            # This process may still run the code from before the edit, so no other can trust it.
            if ngat_np.IMPORTED_AT < path.stat().st_mtime <= time.time():
                digest.update(f"{os.getpid()} {ngat_np.IMPORTED_AT}".encode())
    return digest.hexdigest()


def fingerprint(package: str, model: type | None) -> str:
    """Of the package's fingerprint and the model's class, with all that it uses of the user's.

    The class is read from memory, since one from a notebook has no file.
    """
    text = "\n".join([package, *_describe(model, {})])
    return "c" + sha256(text.encode(errors="replace")).hexdigest()[:12]  # never read as a number


def _describe(value: Any, seen: dict[int, Any]) -> Iterator[str]:
    if isinstance(value, str | bytes | int | float | complex | np.generic | None):
        yield repr(value)
    elif isinstance(value, np.ndarray):
        yield f"{value.shape} {sha256(value.tobytes()).hexdigest()}"
    elif id(value) not in seen:
        seen[id(value)] = value  # which also keeps its id from being used again
        for part in _parts(value):
            yield from _describe(part, seen)


def _parts(value: Any) -> list[Any]:
    """What the value's behaviour depends on. Installed code goes by its name alone."""
    match value:
        case dict():
            return list(value.items())
        case list() | tuple():
            return list(value)
        case set() | frozenset():
            return sorted(map(repr, value))
        case staticmethod() | classmethod():
            return [value.__func__]
        case property():
            return [value.fget]
        case partial():
            return [value.func, value.args, value.keywords]
        case CodeType():
            return [value.co_code, value.co_consts, value.co_names]
        case FunctionType() if _is_users(value):
            used = [value.__globals__.get(name) for name in _names(value.__code__)]
            enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
            return [value.__code__, value.__defaults__, value.__kwdefaults__, used, enclosed]
        case type() if _is_users(value) or issubclass(value, ngat_np.Model):
            return [value.__bases__, _members(value)]
        case ModuleType() if _is_users(value):
            return [_members(value)]
        case type() | FunctionType() | ModuleType():
            return [value.__name__]
    if hasattr(value, "__wrapped__"):  # by a decorator, such as numba's or functools.cache
        return [value.__wrapped__]
    return [
        type(value),
        getattr(value, "__name__", None),
        _is_users(type(value)) and _members(value),
    ]


def _members(owner: Any) -> dict[str, Any]:
    """Without Python's own bookkeeping, such as the line at which a class starts."""
    members = getattr(owner, "__dict__", {}).items()
    return {name: x for name, x in members if not name.startswith("__") or callable(x)}


def _names(code: CodeType) -> list[str]:
    inner = (name for one in code.co_consts if isinstance(one, CodeType) for name in _names(one))
    return [*code.co_names, *inner]


def _is_users(value: Any) -> bool:
    module = getmodule(value)
    if module is None or module.__name__ == "__main__":
        return True
    return not (getattr(module, "__file__", None) or _INSTALLED[0]).startswith(_INSTALLED)
