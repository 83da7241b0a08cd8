"""Errors that a user can mend, which the commands print without a traceback."""

from collections.abc import Collection
from difflib import get_close_matches


class InputError(ValueError):
    """A name, value or file that cannot be used. The message names the cause."""


class InputWarning(UserWarning):
    """Something that a user passed or changed does not have the effect that they may expect."""


def choose(kind: str, name: str, known: Collection[str]) -> str:
    """Return `name` as `known` spells it, or say what the choices are."""
    spelled = str(name).strip().lower()
    if spelled in known:
        return spelled
    close = get_close_matches(spelled, list(known), n=1)
    hint = f" (did you mean {close[0]!r}?)" if close else ""
    raise InputError(f"unknown {kind} {name!r}{hint}; choose from {', '.join(known)}")
