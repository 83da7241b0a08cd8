"""Whatever the format was, the ids that came out show whether it was read rightly.

An id that a node table or a graph file lists is vouched for. One that only the edges name may be
half of a cell, another spelling of a number, or a word from a stray line.
"""

import re
from decimal import Decimal

import numpy as np
import pandas as pd

from ngat_np.arrays import Array
from ngat_np.data.notes import quote
from ngat_np.errors import InputError
from ngat_np.graph import Graph
from ngat_np.readers.cells import whole, without_digits
from ngat_np.readers.ends import Ends
from ngat_np.readers.table import Table
from ngat_np.readers.wording import option

Fault = tuple[Array, str]  # which ids have it, and what to say about the first
_NO_NAME = r"(?i)^((sub|grand )?total|sum|n\W?a\W?|nan|null|none|unknown|missing|\W*)$|^[#%/<]"


def check_ids(ids: pd.Index, nodes: Table, ends: Ends, numbers: Array) -> None:
    """`numbers` has the node of each of ends.ids, or -1. Added nodes follow those of the table."""
    names, own = ids.to_numpy(), np.arange(len(ids)) >= (0 if nodes.inferred else len(nodes))
    faults = [_rounded(names)]
    if own.any():
        edges = numbers[ends.codes]
        edges = edges[(edges >= 0).all(axis=1)]
        strays = _strays(names, edges, own, ends.names)
        doubts = _torn(names), _shifted(names, ends, numbers), _spelt_twice(names), strays
        faults += [(found & own, why) for found, why in doubts]
    for found, why in faults:
        if found.any():
            node = int(found.argmax())
            rows = np.flatnonzero((numbers[ends.codes] == node).any(axis=1))
            where = ends.table.where(rows[0]) if len(rows) else ends.table.title
            raise _doubt(where if own[node] else nodes.where(node), names[node], why)


def check_totals(nodes: Table, ids: Array, graph: Graph, columns: dict[str, Array]) -> None:
    """A first or last row without edges, whose id is unlike the others, may be a sum or a note."""
    n = len(nodes)
    alone = (graph.degrees == 1) & (np.bincount(graph.sources) == 1)
    first = n
    while first > max(n - 3, 2) and alone[first - 1]:
        first -= 1
    top = [0] if n > 3 and alone[0] else []
    forms = set(map(without_digits, ids[len(top) : min(first, 1000)]))
    for row in [*top, *range(first, n)]:
        name, others = ids[row], slice(row) if row else slice(1, first)
        sums = [_is_sum(x[row], x[others]) for x in columns.values() if np.isfinite(x[row])]
        adds_up = first > 3 and 2 * sum(sums) > len(sums)
        named = re.fullmatch(r"(grand )?(total|sum|average|mean)s?\W*(\d+|rows?)?", name, re.I)
        word = not re.search(r"\d", name) and all("0" in form for form in forms)
        prose = len(name.split()) > 3 or (word and len(nodes.header) > 2)
        note = prose and sum(map(bool, nodes.row(row))) == 1 < len(nodes.header)
        if without_digits(name) not in forms and (named or note or adds_up):
            why = "has no edges and looks like a total or a note.\nDelete the row"
            raise _doubt(nodes.where(row), name, why)


def _doubt(where: str, name: str, why: str) -> InputError:
    return InputError(
        f"{where}: {quote(name)} {why}, or pass {option('exact_ids', True)} if it is a node."
    )


def _matching(names: Array, pattern: str) -> Array:
    return np.fromiter(map(bool, map(re.compile(pattern).search, names)), bool, len(names))


def _rounded(names: Array) -> Fault:
    """1.23457E+17, or long numbers that all end in zeros after a spreadsheet's 15 digits."""
    found = _matching(names, r"^(\d(\.\d*)?[eE]\+\d+|\d{16,}\.0+|\d{15}00+)$")
    found[found] = [whole(name) == name for name in names[found]]
    if found.any():
        zeros = found & _matching(names, r"^\d+$")
        if zeros.sum() < max(_matching(names, r"^\d{17,}$").sum(), 3):
            found &= ~zeros
    return found, (
        "is a number that was rounded, so different nodes may have become one.\n"
        "Export the ids again as text"
    )


def _torn(names: Array) -> Fault:
    """Many ids are halves such as (1, or {'weight': or, unlike the rest, hold two ids at once."""
    halves = _matching(names, r"""[][(){},;'"]""")
    halves[halves] = [
        any(name.count(a) != name.count(b) for a, b in ("()", "[]", "{}"))
        or name.endswith((",", ";"))
        or name == "{}"
        for name in names[halves]
    ]
    doubles = _matching(names, r"^[^\W\d]*\d+([\s;|]+[^\W\d]*\d[\d.]*)+$")
    found = halves if doubles.all() else halves | doubles
    numbers = _matching(names[~found], r"^\d+$").all()
    return found & (numbers or found.mean() > 0.1), (
        "is no id: the line seems to be split in the wrong places.\n"
        "Save each edge as two ids with one kind of separator and no brackets"
    )


def _shifted(names: Array, ends: Ends, numbers: Array) -> Fault:
    """New York Boston: some lines are longer than others, and a name follows their two ends."""
    table, found = ends.table, np.zeros(len(names), bool)
    last = len(table.header) - 1
    if table.separator == " " and last > max(ends.columns) and not all(table.text(last)):
        longer = table.index(last).isin(names[_matching(names, r"[^\W\d]")])
        found[numbers[ends.codes[longer, 0]]] = True
    return found, (
        "seems to be part of a name with a space in it.\nSeparate the two ends by a comma or a tab"
    )


def _spelt_twice(names: Array) -> Fault:
    """007 beside 7, or 1,000 beside 1000."""
    found = _matching(names, r"^[-+]?(\d+|\d{1,3}([, ]\d{3})+)(\.\d*)?$")
    values = pd.Series([Decimal(re.sub("[, ]", "", name)) for name in names[found]], dtype=object)
    twice = values.duplicated(keep=False).to_numpy()
    same = names[found][values == values[twice].iloc[0]] if twice.any() else []
    return np.isin(names, same), (
        f"is one number that is spelt in two ways: {' and '.join(map(quote, same[:2]))}.\n"
        "Spell it in one way"
    )


def _strays(names: Array, edges: Array, own: Array, header: list[str]) -> Fault:
    """A few words among numbered nodes, or the header over again. A hub may have a name."""
    words, uses = (
        _matching(names, r"^\D*$|^[#%/]"),
        np.bincount(edges.ravel(), minlength=len(names)),
    )
    if _matching(names, r"^\d+$").mean() > 0.9:
        words |= _matching(names, r"\s")
    few = words.sum() <= max(0.1 * len(names), 3) and 2 * words.sum() < len(names)
    one_sided = (2 * words[edges].sum(axis=0) > len(edges)).any()  # as users and their genres are
    numbers = _matching(names[~words], r"^-?\d+$").all()
    found = words & (few and not one_sided) & (numbers or uses <= 1)
    vouched = np.isin(np.arange(len(names)), edges[~own[edges].all(axis=1)])  # by a listed end
    vouched |= np.bincount(edges[~words[edges].all(axis=1)].ravel(), minlength=len(names)) >= 3
    found[found & vouched] = _matching(names[found & vouched], _NO_NAME)
    titles = np.isin(names, header)
    if titles.sum() == 2 and (titles[edges[:, 0]] == titles[edges[:, 1]]).all():
        found |= titles
    return found, "is unlike the other ids, so the line seems to be no edge.\nDelete it"


def _is_sum(value: float, others: Array) -> bool:
    """Or their mean, which is none of them."""
    known = others[np.isfinite(others)]
    if len(known) < 2 or value in known:
        return False
    return bool(np.isclose(value, [known.sum(), known.mean()], 1e-3, 0).any())
