"""From an edge table to a Graph: which columns are the ends, and which nodes they name."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ngat_np.arrays import Array
from ngat_np.data.own.choices import Choices
from ngat_np.data.own.notes import Notes, count
from ngat_np.data.own.table import Table, loosely
from ngat_np.data.own.weights import WEIGHT_NAMES, read_weights
from ngat_np.errors import InputError
from ngat_np.graph import Graph

END_NAMES = (
    ("source", "target"), ("from", "to"), ("src", "dst"), ("sourceid", "targetid"),
    ("fromid", "toid"), ("fromnodeid", "tonodeid"), ("node1", "node2"), ("id1", "id2"),
    ("citing", "cited"), ("source", "destination"),
)  # fmt: skip


class Ends(NamedTuple):
    """Row r of the table joins ids[codes[r, 0]] and ids[codes[r, 1]]."""

    table: Table
    columns: list[int]
    codes: Array  # (rows, 2)
    ids: pd.Index  # in the order in which the rows name them


def named_ends(row: list[str], choices: Choices) -> list[int]:
    """The two columns that this row names as the ends, if it is such a header."""
    names = [loosely(cell) for cell in row]
    given = [(loosely(str(choices.source)), loosely(str(choices.target)))]
    for pair in given if choices.source and not _numbered(choices) else END_NAMES:
        if set(pair) <= set(names):
            return [names.index(name) for name in pair]
    return []


def find_ends(table: Table, nodes: Table | None, choices: Choices) -> Ends:
    """Take the header if there is one, and read the two columns of ids."""
    width = table.cells.shape[1]
    if width < 2:
        raise InputError(
            f"{table.title} has one column, and an edge needs two ends; "
            "separate them by a comma, semicolon or tab"
        )
    numbered = _numbered(choices)
    if not all(0 <= column < width for column in numbered):
        raise InputError(f"{table.title} has columns 1 to {width}; see --source and --target")
    if table.names is None and _has_header(table, nodes, numbered or [0, 1], choices):
        table = table.with_header()
    columns = numbered or _columns(table, choices)
    if columns[0] == columns[1]:
        raise InputError("--source and --target name the same column")

    (first, first_ids), (second, second_ids) = (table.distinct(column) for column in columns)
    merged, ids = pd.factorize(np.concatenate([first_ids, second_ids]))
    codes = np.stack([merged[first], merged[len(first_ids) + second]], axis=1)
    if (empty := (ids == "")[codes]).any():
        row, side = np.argwhere(empty)[0]
        raise InputError(
            f"{table.where(row, columns[side])}: an edge needs two ends; fill in or delete the row"
        )
    return Ends(table, columns, codes, pd.Index(ids, dtype=object))


def build_graph(ends: Ends, ids: pd.Index, choices: Choices, notes: Notes) -> Graph:
    """The graph on these nodes, without the rows that name others."""
    table, n, directed = ends.table, len(ids), bool(choices.directed)
    first, second = (table.name(column) for column in ends.columns)
    header = "" if table.names else " (no header)"
    notes.add("Edges", f"{table.title}{header}: {count(len(table), 'row')}, {first} to {second}")
    weights = read_weights(table, ends.columns, choices, notes)
    pairs = ids.get_indexer(ends.ids)[ends.codes]
    listed = (pairs[:, 0] >= 0) & (pairs[:, 1] >= 0)
    kept = listed if weights is None else listed & (weights > 0)
    sources, targets = pairs[kept].T
    weights = None if weights is None else weights[kept]
    graph = Graph.from_edges(sources, targets, n, directed=directed, weights=weights)

    between = sources != targets
    distinct = np.count_nonzero(np.diff(np.sort((sources * n + targets)[between]), prepend=-1))
    merged = "merged" if weights is None else "added up"
    changes = {
        "dropped for an unlisted node": (~listed).sum(),
        "dropped for a weight of 0": (listed & ~kept).sum(),
        f"repeated and {merged}": between.sum() - distinct,
        f"{merged} with the reverse edge": distinct - graph.n_links,
        "from a node to itself (every node gets one self-loop)": (~between).sum(),
    }
    for change, rows in changes.items():
        if rows:
            notes.add("Edges", f"{count(int(rows), 'row')} {change}")
    way = f"directed, with messages from {first} to {second}" if directed else "made undirected"
    alone = int((graph.degrees == 1).sum())
    lonely = f"; {count(alone, 'node')} with none{' coming in' * directed}" if alone else ""
    notes.add("Edges", f"{way}: {count(graph.n_links, 'edge')}{lonely}")
    if not graph.n_links:
        notes.add("Check", f"{table.title} joins no two nodes, so the graph cannot help")
    return graph


def _numbered(choices: Choices) -> list[int]:
    given = [str(choices.source), str(choices.target)]
    return [int(text) - 1 for text in given] if all(map(str.isdecimal, given)) else []


def _has_header(table: Table, nodes: Table | None, columns: list[int], choices: Choices) -> bool:
    """Unfamiliar names are a header if they are no numbers, and the node table has neither."""
    row = table.row(0)
    if named_ends(row, choices) or (choices.source and not _numbered(choices)):
        return True
    if len(row) > 2 and not row[0]:  # as pandas and R write their row numbers
        return True
    cells = [row[column] for column in columns]
    if pd.notna(pd.to_numeric(np.array(cells, object), errors="coerce")).any():
        return False
    if nodes is None:  # then only the numbers below them show that they are no ids
        return len(table) > 1 and all(table.row(1)[column].isdecimal() for column in columns)
    return not any(set(cells) & set(nodes.distinct(c)[1]) for c in range(len(nodes.header)))


def _columns(table: Table, choices: Choices) -> list[int]:
    if choices.source and choices.target:
        return [table.find(choices.source, "--source"), table.find(choices.target, "--target")]
    if table.names is None:
        return [0, 1]
    weights = [*WEIGHT_NAMES, *([loosely(choices.weights)] if type(choices.weights) is str else [])]
    others = [c for c, name in enumerate(table.names) if name and loosely(name) not in weights]
    columns = named_ends(table.names, choices) or others
    if len(columns) != 2:
        raise InputError(
            f"{table.title}: which two columns are the ends of an edge? "
            f"Name them with --source and --target; {table.listing()}"
        )
    return columns
