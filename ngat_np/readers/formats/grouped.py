"""Many graphs as tables of edges and of nodes, in which a column names each node's graph."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ngat_np.arrays import Array
from ngat_np.data.notes import Notes, quote, some
from ngat_np.errors import InputError
from ngat_np.readers.cells import is_number, whole
from ngat_np.readers.choices import Choices
from ngat_np.readers.ends import find_ends
from ngat_np.readers.formats.collections import Collection
from ngat_np.readers.ids import find_id_column
from ngat_np.readers.labels import find_labels
from ngat_np.readers.splitting import find_split_columns
from ngat_np.readers.table import Table, loosely
from ngat_np.readers.wording import option

GRAPH_NAMES = ("graph", "graphid", "graphindex", "graphindicator", "gid", "batch")
PARTS = {"edges": ("edge", "link", "bond"), "nodes": ("node", "atom"), "graphs": ("graph", "label")}


def tables_in(folder: Path) -> list[Path | None]:
    """The files of edges, of nodes and, if there is one, of graphs, known by their names."""
    if any(folder.glob("num-node-list.csv*")) or any(folder.glob("raw/num-node-list.csv*")):
        raise InputError(
            f"{folder} is in OGB's raw layout, whose graphs are told apart by counts alone.\nLoad "
            "it with OGB, and save tables of edges and nodes with a column that names the graph."
        )
    left, found = sorted(path for path in folder.iterdir() if path.name[0] != "."), []
    for part, words in PARTS.items():
        paths = [path for path in left if any(word in path.name.lower() for word in words)]
        if len(paths) > 1 or (not paths and part != "graphs"):
            raise InputError(
                f"{folder} has no NAME_A.txt as a TU folder has, and not exactly one table with "
                f"'{part}' in its name ({some([path.name for path in paths]) or 'none'}). "
                "If one file holds all the graphs, name that file"
            )
        found.append(paths[0] if paths else None)
        left = [path for path in left if path not in paths]
    return found


def of_tables(
    edges: Table, nodes: Table, graphs: Table | None, column: str | None, choices: Choices,
    notes: Notes,
) -> Collection:  # fmt: skip
    """The labels are in `graphs`, or else are repeated for each node."""
    at = nodes.find(column, option("graphs")) if column else _graph_column(edges, nodes, graphs)
    name, (member, ids) = nodes.name(at), nodes.distinct(at)
    if (empty := (ids == "")[member]).any():
        raise InputError(f"{nodes.where(int(empty.argmax()), at)}: the node has no graph")
    taken = [at]
    if graphs is None:
        taken += _of_the_graph(nodes, at, choices)
        graphs = _one_row_each(nodes, taken, member)
    else:
        graphs, member = _joined(graphs, nodes, at)
        if choices.label is True and len(graphs.header) == 2:
            choices = replace(choices, label=graphs.name(1))
        for label in [] if choices.label is True else find_labels(graphs, choices):
            if (again := nodes.look_up(graphs.name(label))) is not None:
                nodes = _aside_if_of_the_graph(nodes, again, member)
    owners = nodes.text(at)
    nodes = nodes.only([c for c in range(len(nodes.header)) if c not in taken])
    if not nodes.cells.shape[1]:
        raise InputError(f"{nodes.title} needs a column of ids beside {quote(name)}")
    if edges.names is None and loosely(name) in map(loosely, edges.row(0)):
        edges = edges.with_header()
    if (of_edge := edges.look_up(name)) is not None:
        edges, nodes, choices = _with_full_ids(edges, of_edge, nodes, owners, choices, notes)
    return Collection(edges, nodes, member, graphs, choices)


def _graph_column(edges: Table, nodes: Table, graphs: Table | None) -> int:
    """The one that is named so, or else the one that another table has too."""
    others = graphs.header if graphs is not None else edges.names or edges.row(0)
    shared = set(map(loosely, others)) - {"id", ""}
    for names in (GRAPH_NAMES, shared, shared & set(map(loosely, edges.names or edges.row(0)))):
        if len(found := [c for c, n in enumerate(nodes.header) if loosely(n) in names]) == 1:
            return found[0]
    raise InputError(
        f"{nodes.title}: which column names each node's graph? Call it graph; {nodes.listing()}"
    )


def _of_the_graph(nodes: Table, at: int, choices: Choices) -> list[int]:
    """The columns of the label and the split."""
    label = find_labels(nodes, choices)
    if at in label:
        raise InputError(f"{option('graphs')} and {option('label')} name the same column")
    taken = [at, *label, *nodes.find_all(choices.ignore or [], option("ignore"))]
    free = [column for column in range(len(nodes.header)) if column not in taken]
    return label + find_split_columns(nodes, free, choices)


def _aside_if_of_the_graph(nodes: Table, column: int, member: Array) -> Table:
    """A node table that was joined to the graphs' table repeats their label. Tags vary instead."""
    if pd.Series(nodes.distinct(column)[0]).groupby(member).nunique().max() > 1:
        return nodes
    return replace(nodes, aside=nodes.aside | {nodes.name(column): "the graphs' label"})


def _one_row_each(nodes: Table, columns: list[int], member: Array) -> Table:
    """One node of a graph may give its label. Those that do have to agree."""
    firsts, cells = np.unique(member, return_index=True)[1], {}
    for place, column in enumerate(columns):
        texts = nodes.text(column)
        filled, given = np.flatnonzero(texts != ""), firsts.copy()
        graphs, first = np.unique(member[filled], return_index=True)
        given[graphs] = filled[first]
        if len(other := filled[texts[filled] != texts[given][member[filled]]]):
            before = given[member[other[0]]]
            raise InputError(
                f"{nodes.where(other[0], column)}: {quote(texts[other[0]])} differs from "
                f"{quote(texts[before])} in {nodes.place(before)}, and a graph can have only one"
            )
        cells[place] = texts[given]
    frame = pd.DataFrame(cells, nodes.cells.index[firsts], dtype=object)
    return replace(nodes.only(columns), cells=frame)


def _joined(graphs: Table, nodes: Table, at: int) -> tuple[Table, Array]:
    """The table of graphs with their ids first, and each node's row in it."""
    own = [graphs.look_up(name) for name in (nodes.name(at), *GRAPH_NAMES, "id")]
    first = next((column for column in own if column is not None), 0)
    graphs = graphs.only([first, *(c for c in range(len(graphs.header)) if c != first)])
    if (again := graphs.index(0).duplicated()).any():
        raise InputError(f"{graphs.where(int(again.argmax()), 0)}: the graph is listed twice")
    member = graphs.index(0).get_indexer(nodes.index(at))
    if (member < 0).any():
        row = int(member.argmin())
        raise InputError(
            f"{nodes.where(row, at)}: the graph {quote(nodes.row(row)[at])} is not in "
            f"{graphs.title}; add it, with an empty label if it has none"
        )
    return graphs, member


def _with_full_ids(
    edges: Table, of_edge: int, nodes: Table, owners: Array, choices: Choices, notes: Notes
) -> tuple[Table, Table, Choices]:
    """Where the edges name their graph too, each graph may use the same ids: 7 becomes g/7."""
    prefixes = edges.text(of_edge) + "/"
    edges = edges.only([c for c in range(len(edges.header)) if c != of_edge])
    ends = find_ends(edges, nodes, choices, notes)
    full = {c: prefixes + _wholes(ends.table, c) for c in ends.columns}
    choices = replace(choices, header="no")  # if there was one, it has been taken
    ends = find_ends(_with_cells(ends.table, full), None, choices, Notes())

    def in_full(columns: Iterable[int]) -> Table:
        return _with_cells(nodes, {c: owners + "/" + _wholes(nodes, c) for c in columns})

    # Only those that could be ids are spelt out, since the others may be many.
    start = nodes.cells.iloc[:1000].assign(graph=owners[:1000])
    likely = [
        c for c, cell in enumerate(nodes.row(0))
        if (whole(cell).isdecimal() or not is_number(cell))
        and not start.duplicated(["graph", c]).any()
    ]  # fmt: skip
    column = find_id_column(in_full(likely), ends, [], choices)
    return ends.table, in_full([column]), replace(choices, id=nodes.name(column))


def _wholes(table: Table, column: int) -> Array:
    codes, texts = table.distinct(column)
    return np.array(list(map(whole, texts)), object)[codes]


def _with_cells(table: Table, columns: dict[int, Array]) -> Table:
    cells = table.cells.copy(deep=False)
    for column, texts in columns.items():
        cells[column] = pd.Series(texts, cells.index, object)
    return replace(table, cells=cells)
