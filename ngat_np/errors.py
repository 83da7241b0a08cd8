"""Errors that a user can mend, which the commands print without a traceback."""

import os
import signal
import sys
from collections.abc import Collection
from difflib import get_close_matches


class InputError(ValueError):
    """A name, value or file that cannot be used. It is a ValueError whose message names the cause.

    Example:
        >>> ng.get_backend("numbo")
        Traceback (most recent call last):
        ngat_np.errors.InputError: unknown backend 'numbo' (did you mean ...
    """


class DirectedGraphError(InputError):
    """A model, or a step of one, holds only for undirected graphs."""


class InputWarning(UserWarning):
    """Something that a user passed or changed does not have the effect that they may expect.

    Example:
        >>> import warnings
        >>> with warnings.catch_warnings(action="error", category=ng.InputWarning):
        ...     ng.fit(ng.load("karate"), "gcn", heads=4, epochs=2)
        Traceback (most recent call last):
        ngat_np.errors.InputWarning: ...heads...
    """


def choose(kind: str, name: str, known: Collection[str]) -> str:
    """Return `name` as `known` spells it, or say what the choices are."""
    spelled = str(name).strip().lower()
    if spelled in known:
        return spelled
    close = get_close_matches(spelled, list(known), n=1)
    hint = f" (did you mean {close[0]!r}?)" if close else ""
    raise InputError(f"unknown {kind} {name!r}{hint}; choose from {', '.join(known)}")


def stop_at_once(*_: object) -> None:
    """What Ctrl-C does while a command is starting up and has nothing to lose."""
    os.write(2, b"Stopped.\n")
    os._exit(130)


def guard_start_up() -> None:
    """Under `python -m ngat_np...`, let Ctrl-C end the imports without a traceback."""
    ours = any(word.removeprefix("-m").startswith("ngat_np.") for word in sys.orig_argv[1:])
    listening = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if sys.argv[:1] == ["-m"] and ours and listening:
        signal.signal(signal.SIGINT, stop_at_once)
