"""A flag for each field of the recipe, and --set for the numbers that a model's class declares."""

import argparse
from typing import Any

from ngat_np.errors import InputError
from ngat_np.models import Model
from ngat_np.models.own_settings import setting_name
from ngat_np.settings import SETTINGS

_KINDS = {int: "N", float: "X", str: "NAME"}


def add_flags(parser: argparse.ArgumentParser) -> None:
    """As a group of their own."""
    group = parser.add_argument_group("hyper-parameters (each defaults to the recipe's value)")
    for item in SETTINGS.values():
        choices = item.metadata.get("choices")
        group.add_argument(
            f"--{item.name.replace('_', '-')}",
            type=type(item.default),
            metavar="|".join(choices) if choices else _KINDS[type(item.default)],
            help=item.metadata["help"],
        )
    add_set(group)


def add_set(group: Any) -> None:
    """Only --set, to a parser or one of its groups."""
    text = "a number that the model's class declares, as in alpha=0.2; may be repeated"
    group.add_argument("--set", action="append", default=[], metavar="NAME=X", help=text)


def given(args: argparse.Namespace, kind: type[Model]) -> dict[str, Any]:
    """The settings on the command line, as keywords of `fit`."""
    found = {name: value for name in SETTINGS if (value := vars(args).get(name)) is not None}
    for pair in args.set:
        name, _, text = (part.strip() for part in pair.partition("="))
        if not (name and text):
            raise InputError(f"--set takes NAME=VALUE, as in --set alpha=0.2, not {pair!r}")
        name, value = setting_name(name.replace("-", "_"), kind), _value(text)
        if found.setdefault(name, value) is not value and found[name] != value:
            raise InputError(f"{name} is given twice, and only one can count")
    return found


def _value(text: str) -> Any:
    """A number or a truth value if it reads as one. The setting then checks what it gets."""
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return {"true": True, "false": False}.get(text.lower(), text)
