"""Make an exercise from a file with a forward alone. Finite differences need no answer key."""

import linecache
import sys
from functools import cache
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

from ngat_np.diagnosis.watch import explain
from ngat_np.errors import InputError
from ngat_np.exercises.bank.builtin import BUILTIN
from ngat_np.exercises.bank.electives import ELECTIVES
from ngat_np.exercises.bank.exercise import EDITION, Exercise
from ngat_np.exercises.bank.shapes import read_layout

EXTRA = ("distance_kernel", "gatv2_scores", "dot_product_attention")
GENERAL_HINTS = (
    "Give a name to each step of the forward, and write its shape beside it.",
    "Undo the steps from last to first. Each gradient has the shape of its array.",
    "An array that is used twice gets the sum of two gradients, and x[idx] is undone by np.add.at.",
)


@cache
def shipped() -> dict[str, Exercise]:
    """Every exercise that comes with the package, in teaching order."""
    folder = Path(__file__).parents[1] / "extra"
    return BUILTIN | {name: from_file(folder / f"{name}.py") for name in EXTRA} | ELECTIVES


def new_namespace(name: str) -> dict[str, Any]:
    """The globals of an empty module. It is registered, as dataclasses need."""
    sys.modules[name] = ModuleType(name)
    return vars(sys.modules[name])


def from_file(path: Path, edition: int = EDITION) -> Exercise:
    """NAME.py defines the forward NAME, whose docstring gives each argument's shape."""
    if not path.is_file():
        raise InputError(f"{path} is not a file")
    try:
        source = decode_source(path.read_bytes())
    except (SyntaxError, UnicodeError):
        raise InputError(f"{path} is not Python in UTF-8") from None
    return from_source(path.stem.lower(), source, str(path), edition)


def from_source(name: str, source: str, where: str, edition: int = EDITION) -> Exercise:
    """The same for the text of such a file. `where` stands for its name."""
    namespace = new_namespace(f"exercise_{name}")
    linecache.cache[where] = len(source), None, source.splitlines(True), where
    try:
        exec(compile(source, where, "exec"), namespace)
    except Exception as error:
        raise InputError(f"{where} cannot be run: {explain(error, namespace)}") from None
    forward = namespace.get(name)
    if not (name.isascii() and callable(forward)):
        raise InputError(f"{where} must define a forward function with the file's name, {name}")

    layout = read_layout(forward, where, floats_only=edition < 2)
    returns = {f"d_{a.name}": a.shape for a in layout.arguments if a.gradient}
    hints = namespace.get("HINTS", GENERAL_HINTS)
    if not returns:
        raise InputError(f"{name} in {where} takes no array of floats, so it has no gradient")
    if isinstance(hints, str) or len(hints) != 3:
        raise InputError(f"HINTS in {where} must be three strings")
    return Exercise(
        name=name, task=namespace["__doc__"] or f"The backward of {name}.", hints=tuple(hints),
        forward=forward, reference=None, arguments=layout.draw,
        inputs=tuple(a.name for a in layout.arguments), parameters=("d_out", "cache"),
        returns=returns, outputs=len(layout.outputs), source=source,
        fingerprints=namespace.get("FINGERPRINTS", {}),
    )  # fmt: skip
