"""An attention score of one's own for each student, written as an added exercise's file.

Every score has the same five steps, so that all are about as hard. Each step is drawn from a
table of smooth parts. `grade` rebuilds the problems, so the tables and their order never change.
"""

import hashlib
import re
import unicodedata
from collections.abc import Sequence
from typing import TypeVar

from ngat_np.errors import InputError

VARIANT = "attention_score"  # the exercise's name
Part = TypeVar("Part")

# Each part as code and as a formula.
FUNCTIONS = (
    ("np.tanh({})", "tanh(x)"),
    ("np.sin({})", "sin(x)"),
    ("np.arctan({})", "arctan(x)"),
    ("np.arcsinh({})", "arsinh(x)"),
)
COMPOSITES = (
    ("np.sqrt(1 + {}**2)", "√(1 + x²)"),
    ("np.log(1 + {}**2)", "ln(1 + x²)"),
    ("1 / (1 + {}**2)", "1 / (1 + x²)"),
)
# Each has one product and one sum or difference, and uses one end of the edge twice.
PAIRINGS = (
    "(t - s) * t", "(t - s) * s", "(t + s) * t", "(t + s) * s",
    "t * s - t", "t * s - s", "t * s + t", "t * s + s",
)  # fmt: skip
SCALINGS = (
    ("np.sqrt(n_target)", "√n_i"),
    ("np.sqrt(n_source)", "√n_j"),
    ("np.sqrt(n_target * n_source)", "√(n_i n_j)"),
    ("np.sqrt(n_target + n_source)", "√(n_i + n_j)"),
    ("np.log(1 + n_target)", "ln(1 + n_i)"),
    ("np.log(1 + n_source)", "ln(1 + n_j)"),
)
GAINS = (0.3, 0.35, 0.4, 0.45, 0.55, 0.6, 0.65, 0.7)

_FILE = '''\
"""An attention score of your own, for the edge j → i. Nobody has written its backward.

score = {formula}, where t = {t} and s = {s}.

f(x) = {f} and g(x) = {g}. They and * work entry by entry, and n is a node's degree.
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array
from ngat_np.graph import Graph

HINTS = (
    "Write the shape beside each line of the forward. Which arrays are used twice?",
    "Undo the lines from last to first. t and s each get the slope of the line that pairs them, "
    "and one of them is in that line twice. The degrees are constants.",
    "x[graph.targets] is undone by graph.sum_by_target, and x[graph.sources] by "
    "graph.sum_by_source. Each projection is a linear layer, and z gets a gradient from both.",
)


class ScoreCache(NamedTuple):
    graph: Graph
    z: Array  # (N, d)
    w_target: Array  # (d, M)
    w_source: Array  # (d, M)
    a: Array  # (M,)
    p: Array  # (N, M)
    q: Array  # (N, M)
    t: Array  # (E, M)
    s: Array  # (E, M)
    size: Array  # (E, 1)
    pair: Array  # (E, M)
    hidden: Array  # (E, M)


def attention_score(
    graph: Graph, z: Array, w_target: Array, w_source: Array, a: Array
) -> tuple[Array, ScoreCache]:
    """score = {formula}.

    z (N, d), w_target (d, M), w_source (d, M), a (M,) -> (E,).
    """
    {degrees}
    size = {size}[:, None]
    p = {gain} * z @ w_target
    q = {other_gain} * z @ w_source
    t = {t_code}[graph.targets]
    s = {s_code}[graph.sources]
    pair = {pair}
    hidden = {hidden}
    return hidden @ a, ScoreCache(graph, z, w_target, w_source, a, p, q, t, s, size, pair, hidden)
'''


def words_of(student: str) -> list[str]:
    """A name without its case, accents, punctuation and order, which systems write differently."""
    plain = unicodedata.normalize("NFKD", student.casefold())
    return sorted(re.findall(r"[^\W_]+", re.sub(r"[\u0300-\u036f'’]", "", plain)))


def variant_source(student: str, seed: int) -> str:
    """The file of this student's problem."""
    if not words_of(student):
        raise InputError(f"a variant needs a student's name or number, not {student!r}")
    # A hash, since a library's random numbers may change with its version.
    number = int.from_bytes(
        hashlib.sha256(f"{seed} {' '.join(words_of(student))}".encode()).digest()
    )

    def draw(parts: Sequence[Part]) -> Part:
        nonlocal number
        number, index = divmod(number, len(parts))
        return parts[index]

    plain, composite = draw(FUNCTIONS), draw(COMPOSITES)  # one of each, in either order
    (f_code, f), (g_code, g) = draw([(plain, composite), (composite, plain)])
    pairing, (size_code, size), gain = draw(PAIRINGS), draw(SCALINGS), draw(GAINS)
    bent_end, scaled = draw(["target", "source"]), draw(["before g", "after g"])
    other_gain = draw(GAINS)
    t, s, t_code, s_code = f"{gain} z_i w_target", f"{other_gain} z_j w_source", "p", "q"
    if bent_end == "target":
        t, t_code = f"f({t})", _indexable(f_code.format("p"))
    else:
        s, s_code = f"f({s})", _indexable(f_code.format("q"))
    pair, hidden = pairing, g_code.format("pair")
    if scaled == "before g":
        pair, formula = f"({pairing}) / size", f"a · g(({pairing}) / {size})"
    else:
        hidden, formula = f"{hidden} / size", f"a · g({pairing}) / {size}"
    ends = [end for end in ("target", "source") if end in size_code]
    degrees = "\n    ".join(f"n_{end} = graph.degrees[graph.{end}s]" for end in ends)
    return _FILE.format(
        formula=formula, t=t, s=s, f=f, g=g, degrees=degrees, size=size_code, gain=gain,
        other_gain=other_gain, t_code=t_code, s_code=s_code, pair=pair, hidden=hidden,
    )  # fmt: skip


def _indexable(code: str) -> str:
    return code if code.startswith("np.") else f"({code})"
