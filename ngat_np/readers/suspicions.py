"""Things that can be read but are probably not meant. Each gets a Check line."""

import re

import numpy as np
from scipy.sparse import csr_array

from ngat_np.arrays import Array, Sparse
from ngat_np.data.notes import Notes, quote, some
from ngat_np.graph import Graph
from ngat_np.readers.table import Table
from ngat_np.readers.wording import option

SAMPLE = 2000  # labelled nodes on which the features are tried
NEARLY = 0.2  # of the changes of class that chance would bring


def note_totals(
    nodes: Table, ids: Array, graph: Graph, columns: dict[str, Array], unlabelled: Array,
    notes: Notes,
) -> None:  # fmt: skip
    """A first or last row without edges that adds up the others, or has a word for an id."""
    n = len(nodes)
    alone = (graph.degrees == 1) & (np.bincount(graph.sources) == 1)
    first = n
    while first > max(n - 3, 2) and alone[first - 1]:
        first -= 1
    numbered = all(re.search(r"\d", name) for name in ids[1 : min(first, 100)])
    top = [0] if n > 3 and alone[0] else []
    for row in [*top, *range(first, n)]:
        word, others = not re.search(r"\d", ids[row]), slice(row) if row else slice(1, first)
        named = re.match(r"(grand )?(total|sum|average)s?\b", ids[row], re.I)
        adds_up = any(_is_total(values[row], values[others]) for values in columns.values())
        if named or adds_up or (word and (numbered or (row and unlabelled[row]))):
            taken = f"{quote(ids[row])} is taken as a node, without edges"
            notes.add("Check", f"{nodes.where(row)}: {taken}; if it is a sum, delete it")


def note_leaks(
    values: Sparse, names: list[str | None], codes: dict[str, Array], labels: Array,
    notes: Notes,
) -> None:  # fmt: skip
    """A feature that is the label in other words gives a fine score and useless predictions.

    values: (N, F) before scaling. names: each feature's column, or None if it is of the matrix.
    codes: (rows,) for each column of categories, which has to be judged as a whole too.
    """
    rows = np.random.default_rng(0).permutation(np.flatnonzero(labels >= 0))[:SAMPLE]
    values, y = values[rows], labels[rows]
    values.data = np.nan_to_num(values.data)
    values.eliminate_zeros()
    found, columns = _marks_a_class(values, y), values.tocsc()
    # Where most classes have only zeros, a column cannot tell them apart.
    filled = np.diff(columns.indptr) >= 0.5 * (len(y) - np.bincount(y).max())
    for at in np.flatnonzero(filled & ~found):
        column, stored = np.zeros(len(y)), slice(*columns.indptr[at : at + 2])
        column[columns.indices[stored]] = columns.data[stored]
        found[at] = _determines(column, y)
    leaking = [names[at] for at in np.flatnonzero(found)]
    leaking += [name for name, column in codes.items() if _determines(column[rows], y)]
    away = "gives the label away, or nearly"
    for name in list(dict.fromkeys(filter(None, leaking)))[:10]:
        advice = option("ignore", re.sub(r"\[\d+\]$", "", name))
        notes.add("Check", f"{name} {away}; if it should not: {advice}")
    if None in leaking:
        places = np.flatnonzero(found[[name is None for name in names]])
        notes.add("Check", f"the matrix {away}, in column {some(list(map(str, places)))} (from 0)")


def _is_total(value: float, above: Array) -> bool:
    return bool(value > np.nanmax(above, initial=0) and np.isclose(value, np.nansum(above), 1e-3))


def _marks_a_class(values: Sparse, y: Array) -> Array:
    """(F,) whether a column is non-zero for one class and hardly any other node, as one-hot is."""
    sizes = np.bincount(y)
    members = csr_array((np.ones(len(y)), (y, np.arange(len(y)))))
    both = (members @ (values != 0).astype(float)).tocoo()  # (C, F)
    marked = np.bincount(values.indices, minlength=values.shape[1])
    differing = sizes[both.row] + marked[both.col] - 2 * both.data
    smaller = np.minimum(sizes, len(y) - sizes)[both.row]  # the class, or all the rest
    found = np.zeros(values.shape[1], bool)
    found[both.col[(smaller >= 10) & (differing <= 0.1 * smaller)]] = True
    return found


def _determines(column: Array, y: Array) -> bool:
    """Sorted by such a column, a node nearly always has the class of the one before it."""
    order = np.argsort(column, kind="stable")
    changes, tied = np.diff(y[order]) != 0, np.diff(column[order]) == 0
    sizes = np.bincount(y)
    borders = np.count_nonzero(sizes) - 1
    if changes.sum() == borders and (changes == ~tied).all():  # one value for each class
        return True
    chance = 1 - ((sizes / len(y)) ** 2).sum()
    if chance * len(y) < 15:
        return False
    by_value = 2 * tied.sum() > len(y) and changes[tied].mean() <= NEARLY * chance
    return bool(by_value or changes.sum() - borders <= NEARLY * chance * (len(y) - borders))
