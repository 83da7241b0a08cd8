"""The ways to lay edges out in text. Whichever it is, the result is a table with a row an edge.

pairs    0,1        lists    0 1 2      matrix    0,1,1      rows    0,0
         0,2                 1                    1,0,0              1,2
                             2                    1,0,0
"""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import coo_array

from ngat_np.data.notes import Notes, count, quote
from ngat_np.errors import InputError
from ngat_np.readers.cells import is_number, whole
from ngat_np.readers.choices import Choices
from ngat_np.readers.ends import Evidence, named_ends
from ngat_np.readers.formats.adjacency import matrix_edges, row_ids
from ngat_np.readers.formats.lists import Edges, dialect_of, edges_of, refuse_metis
from ngat_np.readers.numbers import GAPS
from ngat_np.readers.table import Table
from ngat_np.readers.text_files import Sheet, Start, find_start, kind_of, rows_from, table_from
from ngat_np.readers.wording import option

SAMPLE = 1000  # rows by which the layout is judged
NARROW = 4  # columns that an ordinary table of edges may well have
MEANINGS = {
    "pairs": "an edge a row",
    "lists": "a node and its neighbours a row",
    "matrix": "an adjacency matrix",
    "rows": "a row of sources and a row of targets",
}

Rows = list[list[str]]


def read_edges(source: Path | Sheet, nodes: Table | None, choices: Choices, notes: Notes) -> Edges:
    """In the layout that the user names, or else in the only one that fits."""
    evidence = Evidence(nodes, choices)
    start = find_start(
        source, lambda row: bool(named_ends(row, choices)), choices, notes,
        lambda text: text in evidence.listed if nodes is not None else text.isdecimal(),
    )  # fmt: skip
    if isinstance(source, Path) and kind_of(source) == ".sif" and not choices.layout:
        return edges_of(str(source), ((at, row[:1] + row[2:]) for at, row in _rows(start)))
    title, dialect = str(source), None
    sample = [row for _, row in islice(_rows(start), max(SAMPLE, len(start.longest) + 2))]
    if sample and choices.layout in (None, "lists") and not choices.source:
        dialect = dialect_of(title, sample, evidence)
    layout = "lists" if dialect else choices.layout or _only_fit(title, sample, evidence, choices)
    if layout == "pairs":
        return table_from(start), None
    rows = list(dialect(_rows(start)) if dialect else _rows(start))
    notes.add("Edges", f"{title} is read as {MEANINGS[layout]}")
    if layout == "matrix":
        return _matrix(title, rows, nodes, choices, notes)
    if layout == "rows":
        return _two_rows(title, [row for _, row in rows]), None
    if rows and not choices.layout:
        refuse_metis(title, [row for _, row in rows])
    header = _is_header([row for _, row in rows[:2]], evidence)
    first = rows[0][1] if nodes is None and len(rows) > 1 and not header else []
    if len(first) == 2 and all(set(first).isdisjoint(row) for _, row in rows[1:]):
        taken = f"{' to '.join(map(quote, first))} is taken as an edge"
        notes.add("Check", f"{taken}; if it is a header, delete it")
    return edges_of(title, rows[header:])


def _rows(start: Start) -> Iterator[tuple[int, list[str]]]:
    margin = next(at for at, size in enumerate([*start.longest, 1]) if size)  # empty columns
    return ((line, row[margin:]) for line, row in rows_from(start) if len(row) > margin)


def _only_fit(title: str, rows: Rows, evidence: Evidence, choices: Choices) -> str:
    if choices.source or max(map(len, rows), default=0) <= 2 or named_ends(rows[0], choices):
        return "pairs"
    fits = _fits(rows, evidence, choices)
    if len(fits) > 1:
        ways = " or as ".join(f"{MEANINGS[name]} ({option('layout', name)})" for name in fits)
        raise InputError(f"{title} can be read as {ways}.\nSay which.")
    width, flat = max(map(len, rows)), np.mean([row[:1] == row[1:2] for row in rows])
    if fits == ["pairs"] and width > NARROW and flat > 0.5:
        raise InputError(
            f"{title} looks like a matrix, but an adjacency matrix is square and this has "
            f"{len(rows):,} rows of up to {width:,} cells.\nGive each node a row and a column, or "
            f"pass {option('layout', 'pairs')} if each row is an edge."
        )
    return fits[0]


def _fits(rows: Rows, evidence: Evidence, choices: Choices) -> list[str]:
    """Each layout that these rows, which are wider than two cells, could be in."""
    width, pairs = max(map(len, rows)), ["pairs"]
    if square := _square(rows, evidence):
        size, ends = len(square[1]), [row[:2] for row in rows]
        joins = all(len(set(two)) == 2 and evidence.share(two, two[0]) == 1 for two in ends)
        if size > NARROW:
            return ["matrix", "pairs"] if joins and evidence.complete else ["matrix"]
        if evidence.nodes is None or size == len(evidence.nodes):
            return ["matrix", "pairs"] if joins else ["matrix"]
    sides = _sides(rows)
    if sides and evidence.share([*sides[0][:SAMPLE], *sides[1][:SAMPLE]], sides[0][0]) > 0.9:
        if width > NARROW:
            return ["rows"]
        if len(rows) == 2 and choices.weights is None:
            pairs.append("rows")
    header = _is_header(rows, evidence)
    rows = rows[header:]
    lengths = set(map(len, rows))
    if not _are_lists(rows, evidence) or (len(lengths) == 1 and (header or choices.weights)):
        return pairs
    return ["lists"] if len(lengths) > 2 or 1 in lengths else [*pairs, "lists"]


def _is_header(rows: Rows, evidence: Evidence) -> bool:
    if len(rows) < 2 or any(is_number(cell.rstrip(":")) for cell in rows[0]):
        return False
    return not evidence.share([cell.rstrip(":") for cell in rows[0]], rows[1][0].rstrip(":"))


def _are_lists(rows: Rows, evidence: Evidence) -> bool:
    """Past the second cell come more ids: different ones, and for a new node in each row."""
    later = [cell for row in rows for cell in row[2:50] if cell]
    firsts = [row[0].rstrip(":") for row in rows]
    if min(evidence.share(cells, firsts[0]) for cells in (firsts, later)) <= 0.5:
        return False
    if len(set(later)) < max(2, len({row[1] for row in rows if len(row) > 1}) / 2):
        return len(set(map(len, rows))) > 1 and min(map(len, rows)) == 1
    each_once = len(set(firsts)) == len(rows)
    return each_once or len(set(map(len, rows))) > 2


def _square(rows: Rows, evidence: Evidence | None) -> tuple[list[str] | None, Rows] | None:
    """The names of its columns, and each row's name and then its entries, if this is a matrix."""
    head, body, width = rows[0], rows[1:], max(map(len, rows))
    side, n = [row[0] for row in body], len(body)
    fractions = any(is_number(name) and not whole(name).isdecimal() for name in side)
    corner = len(head) == n or not is_number(head[0])
    named = n > 2 and corner and not fractions and width <= n + 1 and len(set(side)) == n
    if named and len(head) >= n and 2 * len(set(side) & set(head[-n:])) > n:
        return head[-n:], body
    if np.mean([len(row) == width for row in rows]) < 0.9:  # a few may end in an empty cell
        return None
    if len(rows) == width and np.mean([_is_entry(cell) for cell in head]) > 0.5:
        return None, [["", *row] for row in rows]
    if n == width == len(set(head)) and (not evidence or evidence.share(head, side[0]) == 1):
        return head, [[name, *row] for name, row in zip(head, body)]
    if len(rows) == width - 1 == len({head[0], *side}) > 2 and all(map(is_number, head[1:])):
        return [head[0], *side], rows
    return None


def _sides(rows: Rows) -> Rows | None:
    """Sources, targets and perhaps weights, without the names that pandas writes around them."""
    counting = rows[0][-1] == str(len(rows[0]) - 1 - (not rows[0][0])) and rows[0][0] in ("", "0")
    if len(rows) == 3 and counting and len(set(rows[0])) == len(rows[0]):
        rows = [row[not rows[0][0] :] for row in rows[1:]]
    if named_ends([row[0] for row in rows[:2] if row], Choices()) == [0, 1]:
        rows = [row[1:] for row in rows]
    return rows if len(rows) in (2, 3) and len(set(map(len, rows))) == 1 and rows[0] else None


def _two_rows(title: str, rows: Rows) -> Table:
    if not (sides := _sides(rows)):
        raise InputError(f"{title} should have two rows of one length, or three with the weights")
    cells = pd.DataFrame(dict(enumerate(sides)), index=range(1, len(sides[0]) + 1), dtype=object)
    return Table(title, cells, ["source", "target", "weight"][: len(sides)], unit="cell")


def _matrix(
    title: str, rows: list[tuple[int, list[str]]], nodes: Table | None, choices: Choices,
    notes: Notes,
) -> Edges:  # fmt: skip
    if not (square := _square([row for _, row in rows], None)):
        raise InputError(
            f"{title} is no square matrix: it has {count(len(rows), 'row')} of up to "
            f"{max(len(row) for _, row in rows):,} cells"
        )
    names, body = square
    lines, ids = [line for line, _ in rows[-len(body) :]], [row[0] for row in body]
    if names is None:
        names = ids = row_ids(len(body), title, nodes, choices)
    if stray := set(ids) - set(names):
        at = ids.index(min(stray))
        raise InputError(f"{title}, line {lines[at]}: no column is called {quote(ids[at])}")
    if len(set(ids)) < len(ids):
        raise InputError(f"{title} has two rows for one id; give each node an id of its own")
    places = pd.Index(ids).get_indexer(names)
    sources, targets, values = [], [], []
    for at, row in enumerate(body):
        for place, cell in zip(places, row[1:]):
            if cell not in ("0", "0.0") and (value := _entry(cell, f"{title}, line {lines[at]}")):
                sources.append(at)
                targets.append(place)
                values.append(value)
    matrix = coo_array((values, (sources, targets)), shape=(len(ids), len(ids)))
    last, total = matrix.tocsr()[[-1]].toarray()[0], matrix.sum(axis=0)
    if np.count_nonzero(last) > 2 and np.allclose(2 * last, total):
        taken = f"{quote(ids[-1])} is taken as a node"
        notes.add("Check", f"{title}, line {lines[-1]}: {taken}; if it is a sum, delete it")
    return matrix_edges(matrix, title, choices, ids), ids


def _is_entry(cell: str) -> bool:
    return is_number(cell) or cell.casefold() in (*GAPS, "true", "false")


def _entry(cell: str, where: str) -> float:
    if not _is_entry(cell):
        raise InputError(f"{where}: {quote(cell)} is not a number; write 0 for no edge")
    return float(cell.replace(",", ".")) if is_number(cell) else cell.casefold() == "true"
