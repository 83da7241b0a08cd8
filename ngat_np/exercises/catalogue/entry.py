"""A mistake is a wrong solution, whose docstring is what the student is told."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from ngat_np.backend import Op
from ngat_np.rewiring import Rewired


class Mistake(NamedTuple):
    name: str
    message: str
    function: Op


CATALOGUE: dict[str, list[Mistake]] = defaultdict(list)


def mistake(exercise: str) -> Callable[[Op], Op]:
    """Enter the function as a wrong solution of that exercise."""

    def enter(function: Op) -> Op:
        message = " ".join((function.__doc__ or "").split())
        CATALOGUE[exercise].append(Mistake(function.__name__, message, function))
        return function

    return enter


def inherit(exercise: str, backward: Op, step: str, where: str) -> None:
    """A mistake in a step can also be made by someone who writes out the whole `backward`."""
    for name, message, wrong in CATALOGUE[step]:
        function = Rewired(backward, {f"{step}_backward": wrong})
        if not message.startswith("In the "):
            message = f"In the {where}: {message[0].lower()}{message[1:]}"
        CATALOGUE[exercise].append(Mistake(f"{step}.{name}", message, function))
