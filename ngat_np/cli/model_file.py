"""--model mine.py:Mine, a class in a file that the user names."""

import sys
import traceback
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

from ngat_np.errors import InputError
from ngat_np.models import Model, model_class

files: set[str] = set()  # those that this command has run


def names_a_file(text: str) -> bool:
    """Whether this is meant as FILE.py:CLASS, and not as the name of a model."""
    return ":" in text or text.lower().endswith(".py")


def load(text: str) -> type[Model]:
    """The model of that name, or the class in that file, which is run as Python would import it."""
    if not names_a_file(text):
        return model_class(text)
    file, _, name = (f"{text}:" if text.lower().endswith(".py") else text).rpartition(":")
    path = Path(file).expanduser().resolve()
    spec = spec_from_file_location(f"your_{path.stem}", path)
    if not (path.is_file() and spec and spec.loader):
        raise InputError(f"there is no Python file {file}; a model of yours is FILE.py:CLASS")
    files.add(str(path))
    sys.path.append(str(path.parent))  # for the files beside it
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    if name not in vars(module):
        classes = [x for x in vars(module).values() if isinstance(x, type) and issubclass(x, Model)]
        found = [f"{file}:{x.__name__}" for x in classes if x.__module__ == spec.name]
        hint = f"try {' or '.join(found)}" if found else "it has no subclass of ng.Model or ng.NGAT"
        raise InputError(f"{text} names no class in that file; {hint}")
    return model_class(vars(module)[name])


def where_it_failed(error: BaseException) -> str:
    """The last line of the user's file on the way to an error, or "" if the command ran none."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if frame.filename in files]
    if isinstance(error, SyntaxError) and files:
        line = (error.text or "").strip()
        return f"{Path(error.filename or '').name}, line {error.lineno}: {line}"
    if theirs or (files and not isinstance(error, InputError | OSError | MemoryError)):
        frame = (theirs or frames)[-1]
        return f"{Path(frame.filename).name}, line {frame.lineno}: {frame.line}"
    return ""


def forget() -> None:
    """At the start of a command."""
    files.clear()
