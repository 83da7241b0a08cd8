"""The ways to lay edges out in text. Whichever it is, the result is a table with a row an edge.

pairs    0,1        lists    0 1 2      matrix    0,1,1      rows    0,0
         0,2                 1                    1,0,0              1,2
                             2                    1,0,0
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import coo_array

from ngat_np.arrays import Array
from ngat_np.data.notes import Notes, count, quote
from ngat_np.errors import InputError
from ngat_np.readers.cells import gaps, is_number, whole
from ngat_np.readers.choices import Choices
from ngat_np.readers.edge_features import names_asked, with_array
from ngat_np.readers.ends import Evidence, named_ends
from ngat_np.readers.formats.adjacency import matrix_edges, row_ids
from ngat_np.readers.formats.lists import Edges, dialect_of, edges_of, refuse_metis
from ngat_np.readers.numbers import TRUTH, parse_column
from ngat_np.readers.table import Table
from ngat_np.readers.text_files import Body, Sheet, find_body, kind_of, rows_of_cells, table_of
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
    body = find_body(
        source, lambda row: bool(named_ends(row, choices)), choices, notes,
        lambda text: text in evidence.listed if nodes is not None else text.isdecimal(),
    )  # fmt: skip
    title, dialect = str(source), None
    if body.two_sided and max(map(len, body.head)) <= NARROW and not choices.header:  # KONECT's
        table = table_of(body, choices)
        return replace(table, names=["user", "item", "weight", "time"][: len(table.header)]), None
    _refuse_foreign(title, body, choices)
    if isinstance(source, Path) and kind_of(source) == ".sif" and not choices.layout:
        return _sif(title, dict(_rows(body)), choices)
    sample = [row for _, row in islice(_rows(body), max(SAMPLE, max(map(len, body.head)) + 2))]
    if sample and choices.layout in (None, "lists") and not choices.source:
        dialect = dialect_of(title, sample, evidence)
    layout = "lists" if dialect else choices.layout or _only_fit(title, sample, evidence, choices)
    if layout == "pairs":
        return table_of(body, choices), None
    rows = list(dialect(_rows(body)) if dialect else _rows(body))
    notes.add("Edges", f"{title} is read as {MEANINGS[layout]}")
    if layout == "matrix":
        return _matrix(title, rows, nodes, choices)
    if layout == "rows":
        return _two_rows(title, [row for _, row in rows]), None
    if rows and not choices.layout:
        refuse_metis(title, [row for _, row in rows])
    return edges_of(title, rows[_is_header([row for _, row in rows[:2]], evidence) :])


def _sif(title: str, rows: dict[int, list[str]], choices: Choices) -> Edges:
    """A line has a node, the kind of its interaction, and the nodes that it has that with."""
    table, ids = edges_of(title, ((at, row[:1] + row[2:]) for at, row in rows.items()))
    if names_asked(choices):
        kinds = pd.DataFrame({"interaction": [rows[at][1] for at in table.cells.index]})
        table = with_array(table, kinds)
    return table, ids


def _rows(body: Body) -> Iterator[tuple[int, list[str]]]:
    """Without the empty columns at the left, and each row's empty cells at its end."""
    margin = min(next((at for at, cell in enumerate(row) if cell), 0) for row in body.head)
    for line, row in rows_of_cells(body):
        while not row[-1]:
            row.pop()
        if len(row) > margin:
            yield line, row[margin:]


def _refuse_foreign(title: str, body: Body, choices: Choices) -> None:
    """Layouts that are not read, known by their first two lines."""
    start = "\n".join(" ".join(row[:100]) for row in body.head[:2])
    if start.lower().startswith("nodedef>"):
        raise InputError(
            f"{title} is a GDF file, with a section of nodes and one of edges.\n"
            "Export it from Gephi as GEXF or GraphML, or save each section as a table."
        )
    if re.match(r"_id _labels .*_start _end.*\n\d", start):
        raise InputError(
            f"{title} is Neo4j's one table of nodes and relationships.\nSave the rows that have an "
            f"_id as the nodes and the others as the edges, and pass {option('id', '_id')} "
            f"{option('source', '_start')} {option('target', '_end')}."
        )
    named = re.match(r"(?i)(?=.*interaction)(?=.*name).*\n.*\S \(\D+\) \S", start)
    alone = re.fullmatch(r".*\n\S+ \([a-z ]+\) \S+( =.*)?", start) and body.separator == " "
    if (named or alone) and not choices.source and not named_ends(body.head[0], choices):
        raise InputError(
            f"{title} has Cytoscape's edge names, with both ends in one cell: A (interaction) B.\n"
            "Export the network as SIF or GraphML, or split the cell into source and target."
        )


def _only_fit(title: str, rows: Rows, evidence: Evidence, choices: Choices) -> str:
    has_columns = choices.source or names_asked(choices)
    if has_columns or max(map(len, rows), default=0) <= 2 or named_ends(rows[0], choices):
        return "pairs"
    fits = _fits(rows, evidence, choices)
    if choices.bipartite and "matrix" not in fits and _are_users_by_items(rows[1:]):
        raise InputError(
            f"{title} looks like a matrix with a row for each user and a column for each item.\n"
            "Save it with a row for each user and item that are linked, as melt() and dropna() do "
            f"in pandas, or pass {option('layout', 'pairs')} if each row is an edge."
        )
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


def _are_users_by_items(rows: Rows) -> bool:
    """Each user has one wide row of numbers. Unlike a list of items, most have gaps or repeats."""
    if max(map(len, rows), default=0) <= NARROW or len({row[0] for row in rows}) < len(rows):
        return False
    entries = [row[1:] for row in rows]
    unlike_lists = ["" in cells or len(set(cells)) < len(cells) for cells in entries]
    return bool(np.mean(unlike_lists) > 0.5 and _are_entries([*set().union(*entries)]).all())


def _is_header(rows: Rows, evidence: Evidence) -> bool:
    if evidence.choices.header:
        return evidence.choices.header == "yes"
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
    if len(rows) == width and _are_entries(head).mean() > 0.5:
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
    title: str, rows: list[tuple[int, list[str]]], nodes: Table | None, choices: Choices
) -> Edges:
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
    filled = [
        (at, place, cell) for at, row in enumerate(body)
        for place, cell in zip(places, row[1:]) if cell not in ("0", "0.0")
    ]  # fmt: skip
    found = pd.DataFrame(filled, columns=["row", "place", "cell"])
    cells = found[["cell"]].set_axis([0], axis=1).astype(object)
    entries = Table(title, cells.set_axis([lines[at] for at in found.row]), ["entry"], unit="line")
    values, wrong = parse_column(entries, 0, choices.decimal)
    if wrong.any():
        where, cell = entries.where(int(wrong.argmax())), found.cell[wrong.argmax()]
        raise InputError(f"{where}: {quote(cell)} is not a number; write 0 for no edge")
    spots = found.row.to_numpy(int), found.place.to_numpy(int)
    matrix = coo_array((np.nan_to_num(values), spots), shape=(len(ids), len(ids)))
    return matrix_edges(matrix, title, choices, ids), ids


def _are_entries(cells: list[str]) -> Array:
    numbers = [is_number(cell) or cell.casefold() in TRUTH for cell in cells]
    return numbers | gaps(np.array(cells, object))
