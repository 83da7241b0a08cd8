"""What the commands share: a mistake is a line or two on standard error, and exit status 2."""

import argparse
import io
import signal
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

from ngat_np import __version__
from ngat_np.backend import get_backend
from ngat_np.cli import model_file
from ngat_np.errors import InputError, InputWarning, stop_at_once
from ngat_np.runs.staging import uninterrupted


class _StoreOnce(argparse.Action):
    """argparse's own action lets the last value win in silence."""

    def __call__(self, parser: Any, namespace: Any, values: Any, flag: str | None = None) -> None:
        given = vars(namespace).setdefault("_given", {})
        if given.setdefault(self.dest, values) != values:
            parser.error(f"{flag} is given twice, and only one can count")
        setattr(namespace, self.dest, values)


class Parser(argparse.ArgumentParser):
    """Flags cannot be abbreviated, so that a new one never breaks an old command line."""

    def __init__(self, command: str = "", description: str = "", **options: object) -> None:
        defaults = {"prog": f"python -m ngat_np.{command}", "allow_abbrev": False}
        super().__init__(description=description, **defaults | options)  # type: ignore[arg-type]
        for default_action in (None, "store"):
            self.register("action", default_action, _StoreOnce)
        if command:
            self.add_argument("--version", action="version", version=f"ngat_np {__version__}")

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message}\nSee {self.prog} --help\n")


def run(
    command: Callable[[argparse.Namespace], int | None], parser: Parser, argv: list[str] | None
) -> int:
    """Parse, call, and turn what a user can mend into a message. Returns the exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # on Windows, a file would be cp1252
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    args = parser.parse_args(argv)
    model_file.forget()
    try:
        with _plain_warnings(), _ctrl_c_raises():
            return command(args) or 0
    except KeyboardInterrupt:
        note("Stopped.")
        return 130
    except Exception as error:
        if place := model_file.where_it_failed(error):
            note(f"error: {type(error).__name__}: {error}\n  {place}")
        elif isinstance(error, OSError) and error.filename:
            note(f"error: {error.filename}: {error.strerror}")
        elif isinstance(error, InputError | OSError):
            note(f"error: {error}")
        elif isinstance(error, MemoryError):
            note(f"error: not enough memory. {error}")
        else:
            raise
    return 2


@contextmanager
def _ctrl_c_raises() -> Iterator[None]:
    """After start-up, Ctrl-C raises KeyboardInterrupt, whatever a library then makes of that."""
    pressed = []

    def interrupt(*_: Any) -> None:
        pressed.append(True)
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is not stop_at_once:  # called from another program
        yield
        return
    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    except Exception:
        if pressed:  # such as the ImportError of a library whose import was cut short
            raise KeyboardInterrupt from None
        raise
    finally:
        signal.signal(signal.SIGINT, stop_at_once)


@contextmanager
def _plain_warnings() -> Iterator[None]:
    """While this is open, each of our warnings is one line, and is given once."""
    say, show_other = cache(note), warnings.showwarning

    def show(message: Any, category: type[Warning], *where: Any) -> None:
        if category is InputWarning:
            say(f"warning: {message}")
        else:
            show_other(message, category, *where)

    with warnings.catch_warnings(action="always", category=InputWarning):
        warnings.showwarning = show  # type: ignore[assignment]
        yield


def input_files(args: argparse.Namespace, flags: Iterable[str]) -> list[Path]:
    """The files and folders that these flags name, and the file of a user's model."""
    named = (getattr(args, flag) for flag in flags)
    return [*(Path(path).expanduser() for path in named if path), *map(Path, model_file.files)]


def note(text: str) -> None:
    """Print to standard error, above any progress bar."""
    from tqdm import tqdm

    tqdm.write(text, file=sys.stderr)


def progress(title: str, **options: Any) -> Any:
    """A bar that counts epochs. It is drawn only on a terminal, so that logs stay readable."""
    from tqdm import tqdm

    return tqdm(desc=title, unit="epoch", leave=False, disable=None, **options)


def compile_notice(backend: str) -> AbstractContextManager[None]:
    """While this is open, say once that kernels are being compiled, if they are."""
    if get_backend(backend).name != "numba":
        return nullcontext()
    from ngat_np.kernels.runtime.compiler import on_first_compile

    def say(kept: bool) -> None:
        lost = "no cache can be written, so every run does this. Set NUMBA_CACHE_DIR to a folder"
        note(f"Compiling the numba kernels; {'later runs reuse them' if kept else lost}.")

    return on_first_compile(say, around_each=uninterrupted)
