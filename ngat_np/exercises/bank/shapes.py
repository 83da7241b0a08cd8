"""Read from a forward's docstring what its arguments and its outputs are."""

import re
from inspect import Parameter, signature
from typing import Any, NamedTuple

import numpy as np

from ngat_np.arrays import Op
from ngat_np.diagnosis.problem import Draw, letters
from ngat_np.errors import InputError

_AXIS = r"\w+(?:\s*[*+-]\s*\w+)*"
SHAPE = rf"\(\s*((?:{_AXIS}(?:\s*,\s*{_AXIS})*\s*,?)?)\s*\)"
ARROW = r"->|→|\b[Rr]eturns?\b"
# The words after an argument's shape, and the kind of number that they ask for. The first counts.
KINDS = {
    "mask": r"\bbool|\bTrue\b",
    "binary": r"\b0 (and|or) 1\b|\b0/1\b|\{0, ?1\}|\bbinary\b",
    "integer": r"\bint(eger)?s?(32|64)?\b|\bindex\b|\bindices\b",
    "fraction": r"\bprobabilit|\bbetween 0 and 1|\bin [(\[]0, ?1[)\]]",
    "positive": r"\bpositive\b|> ?0\b",
}
# What these names mean when the docstring does not say.
USUAL = {"mask": "mask", "rate": "fraction"} | dict.fromkeys(
    ("labels", "idx", "index", "indices", "pairs", "edge_index"), "integer"
)
CONSTANT = r"\bconstant\b|\bfixed\b|\bno gradient\b"


class Argument(NamedTuple):
    """One argument of a forward."""

    name: str
    kind: str  # "graph", "rng", "default", "float" or one of KINDS
    shape: str = ""
    words: str = ""  # what the docstring says after the shape
    default: Any = None
    gradient: bool = False


class Layout(NamedTuple):
    """What a forward takes and gives."""

    arguments: list[Argument]
    outputs: list[str]  # their shapes, as far as the docstring gives them

    def draw(self, draw: Draw) -> tuple[Any, ...]:
        """Random arguments for one test."""
        for letter in self._groups():
            draw.limit(letter, draw.size("N"))
        return tuple(self._value(argument, draw) for argument in self.arguments)

    def _groups(self) -> list[str]:
        """A letter that only the output has is a number of groups, such as the G of pooling."""
        if not any(a.kind == "integer" for a in self.arguments):
            return []
        given = {"N", "E", *re.findall(r"[^\W\d]\w*", " ".join(a.shape for a in self.arguments))}
        axes = [axis for shape in self.outputs for axis in letters(shape)]
        return [axis for axis in axes if axis.isidentifier() and axis not in given][:1]

    def _value(self, argument: Argument, draw: Draw) -> Any:
        if argument.kind in ("graph", "rng", "default"):
            values = {"graph": draw.graph, "rng": draw.rng.spawn(1)[0]}
            return values.get(argument.kind, argument.default)
        x = self._integers(argument, draw) if argument.kind == "integer" else draw(argument.shape)
        if argument.kind in ("mask", "binary"):
            x = np.array(x > 0, bool if argument.kind == "mask" else int)
            x.flat[0] |= argument.kind == "mask"  # a mean over a mask needs an entry
        elif argument.kind in ("positive", "fraction"):
            x = np.asarray(abs(x) * (0.4 if argument.kind == "fraction" else 1))
        return x if x.ndim or argument.gradient else x.item()

    def _integers(self, argument: Argument, draw: Draw) -> Any:
        shape, groups = draw.shape(argument.shape), self._groups()
        said = re.search(
            r"(?:below|<|\[0,|0 ?(?:\.\.\.?|to))\s*(\w+)|\bint\w* ([A-Z])\b", argument.words
        )
        floats = [letters(a.shape) for a in self.arguments if a.gradient and a.shape] or [["N"]]
        if said:
            bound = said[1] or said[2]
        elif groups and len(shape) < 2:
            bound = groups[0]
        elif not shape:
            bound = "2"
        elif argument.name in ("y", "label", "labels") or "class" in argument.words:
            bound = next((axes[-1] for axes in reversed(floats) if len(axes) > 1), "2")
        else:
            bound = floats[0][0]
        count = draw.size(bound)
        if not shape:
            return np.array(count)
        numbers = draw.rng.integers(count, size=shape)
        if bound in groups and len(shape) == 1:  # sorted, and no group is empty
            numbers[:count] = np.arange(count)[: len(numbers)]
            numbers.sort()
        return numbers


def read_layout(forward: Op, where: str, floats_only: bool = False) -> Layout:
    """`floats_only` reads as release 0.1.0 did: each array takes a gradient; one output."""
    text, parameters = forward.__doc__ or "", signature(forward).parameters
    arguments = []
    for name, parameter in parameters.items():
        if parameter.kind is Parameter.KEYWORD_ONLY and parameter.default is not Parameter.empty:
            continue
        if parameter.kind not in (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD):
            raise InputError(f"the forward in {where} must take {name} as one plain argument")
        argument = _argument(parameter, text, list(parameters), where)
        if floats_only and argument.shape:
            argument = argument._replace(kind="float", gradient=True)
        arguments.append(argument)
    arrows = [*re.finditer(ARROW, text)]
    tail = text[arrows[-1].end() :] if arrows and not floats_only else ""
    return Layout(arguments, re.findall(SHAPE, re.split(r"\bcache\b|\.\s|\n\s*\n", tail)[0]))


def _argument(parameter: Parameter, text: str, names: list[str], where: str) -> Argument:
    name = parameter.name
    if name in ("graph", "rng"):
        return Argument(name, name)
    array = re.search(rf"\b{name}`?(?::| is)?\s+{SHAPE}", text)
    if not array and parameter.default is not Parameter.empty:
        return Argument(name, "default", default=parameter.default)
    number = re.search(rf"\b{name}`?:?\s+(?=(is )?(an? )?(scalar|float|number|int|in |prob))", text)
    typed = getattr(parameter.annotation, "__name__", parameter.annotation)
    if not (array or number or typed in ("int", "float") or name == "rate"):
        raise InputError(
            f"the forward's docstring in {where} must give the shape of {name}, "
            f"such as: {name} (N, d), or {name} () for one number"
        )
    found = array or number
    following = rf"{ARROW}|\.\s|\n\s*\n|(?:[,;\n]|\band)\s*`?(?:{'|'.join(names)})\b"
    words = re.split(following, text[found.end() :])[0] if found else ""
    words += " int" if typed == "int" else ""
    shape = array[1].strip() if array else ""
    usual = "integer" if name == "batch" and len(letters(shape)) == 1 else USUAL.get(name, "float")
    kind = next((k for k, pattern in KINDS.items() if re.search(pattern, words)), None)
    kind = kind or ("float" if "float" in words and name != "rate" else usual)
    real = kind in ("float", "positive") or (kind == "fraction" and bool(shape))
    return Argument(name, kind, shape, words, gradient=real and not re.search(CONSTANT, words))
