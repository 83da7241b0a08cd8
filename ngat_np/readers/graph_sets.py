"""Read a set of whole graphs. Their nodes are read together, as those of one graph are."""

import re
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ngat_np.arrays import Array
from ngat_np.data.dataset import Split
from ngat_np.data.graph_lists import with_degrees
from ngat_np.data.graph_set import GraphSet
from ngat_np.data.labels import label_kind_of
from ngat_np.data.notes import Notes, count, quote, some
from ngat_np.data.own import OwnData
from ngat_np.errors import InputError
from ngat_np.readers.assemble import assemble
from ngat_np.readers.choices import Choices
from ngat_np.readers.encodings import likely_kind
from ngat_np.readers.formats import collections, grouped
from ngat_np.readers.formats.collections import Collection
from ngat_np.readers.labels import find_labels, read_labels
from ngat_np.readers.leaks import check_leaks
from ngat_np.readers.notes import put_in_order
from ngat_np.readers.numbers import parse_column
from ngat_np.readers.one_graph import FileOrFrame, as_choices, edge_table, node_table
from ngat_np.readers.splitting import find_split_columns, is_given, read_split, split_like
from ngat_np.readers.table import Table, from_frame, loosely
from ngat_np.readers.wording import option, worded

NAME = "your graphs"


@worded("keywords")
def from_graphs(
    source: Any, /, label: Any = True, *, edges: FileOrFrame | None = None,
    nodes: FileOrFrame | None = None, features: Any = None, **choices: Any,
) -> GraphSet:  # fmt: skip
    """A set of many graphs, each of which has a label.

    Args:
        source: A text file, a folder, or a list of networkx graphs. With `edges` and `nodes`, it
            is the column that names a node's graph, or a table with a row for each graph.
        label: A column, an attribute or a list; by default the source's own labels.
        edges: A table of the edges of all graphs.
        nodes: A table of their nodes.
        features: As for `ng.from_tables`.
        **choices: As for `ng.from_tables`.

    Returns:
        A data set, whose `notes` say what was understood.

    Raises:
        InputError: If the input cannot be read, or can be read in two ways.

    Example:
        >>> from networkx import cycle_graph, path_graph
        >>> graphs = [make(n) for n in range(3, 13) for make in (cycle_graph, path_graph)]
        >>> ng.from_graphs(graphs, label=["ring", "path"] * 10).classes
        ['path', 'ring']
    """
    given, notes = as_choices(label=label, **choices), Notes()
    if given.unlisted == "add":
        raise InputError(f"a node from {option('unlisted', 'add')} would have no graph")
    found = _collection(source, edges, nodes, given, notes)
    graphs, given = replace(found.graphs, thing="graph"), found.choices
    sizes = np.bincount(found.member, minlength=len(graphs))
    if not sizes.all():
        row = int(sizes.argmin())
        raise InputError(f"{graphs.where(row)}: the graph {quote(graphs.row(row)[0])} has no nodes")
    span = f"{sizes.min():,} to {sizes.max():,} nodes"
    notes.add("Graphs", f"{graphs.title}: {count(len(graphs), 'graph')} of {span}")

    ignored = graphs.find_all([n for n in _names(given.ignore) if _has(graphs, n)], "")
    labels, classes, split, is_marked = labels_of(graphs, [0, *ignored], given, notes)
    mine = [n for n in _names(given.ignore) if not _has(graphs, n) or _has(found.nodes, n)]
    # An edge's columns describe a bond, and the split is that of the graphs.
    plain = replace(given, label=None, split="none", ignore=mine, linked=given.linked or "none")
    if given.bipartite:
        raise InputError(f"{option('bipartite', True)} is for one graph, not for a set of them")
    rows, plain = _with_tags(found.nodes, replace(plain, bipartite=False, label_kind=None))
    data = assemble(found.edges, rows, features, plain, notes)
    if classes:
        check_leaks(data, labels, given, notes, found.member)
    if edges is None:  # the names of these columns mean nothing for other tables
        data.reading.pop("id")
    _check_members(data, found)
    data = _in_order(data, np.argsort(found.member, kind="stable"))
    if data.scaling.kind == "none":
        notes.add("Features", "none, so a node is known by its number of neighbours")
        data = with_degrees(data)
    put_in_order(notes)
    starts = np.concatenate([[0], np.cumsum(sizes)])
    whole = GraphSet(
        NAME,
        data,
        starts,
        labels,
        split,
        graphs.text(0),
        classes,
        notes,
        is_marked,
        label_kind=label_kind_of(labels),
    )
    return whole.with_edges_scaled() if data.reading.get("degrees") else whole.scaled()


def _collection(
    source: Any, edges: FileOrFrame | None, nodes: FileOrFrame | None, choices: Choices,
    notes: Notes,
) -> Collection:  # fmt: skip
    path = Path(source).expanduser() if isinstance(source, str | PathLike) else None
    if edges is None and nodes is None and not isinstance(source, pd.DataFrame):
        if path is None:
            return collections.of_networks(list(source) if np.iterable(source) else [], choices)
        if not path.is_dir():
            return collections.read_graph_list(path, choices)
        if len(found := [*path.glob("*_A.txt")] or [*path.glob("*/*_A.txt")]) > 1:
            raise InputError(f"{path} holds several TU sets; put each in a folder of its own")
        if found:
            return collections.read_tu(found[0], choices, notes)
        edges, nodes, source = grouped.tables_in(path)
        path = source
    if edges is None or nodes is None:
        raise InputError(f"graphs in tables need both {option('edges')} and {option('nodes')}")
    graphs, column = None, None
    if isinstance(source, pd.DataFrame):
        graphs = from_frame(source.reset_index(drop=not source.index.name), "the graph frame")
    elif path is not None and path.is_file():
        graphs, named = node_table(path, replace(choices, id=None), notes)
        choices = replace(choices, label=named.label)
    elif source is not None:
        column = str(source)
    own = node_table(nodes, replace(choices, label=None) if graphs else choices, notes)[0]
    pairs = edge_table(edges, own, replace(choices, layout=choices.layout or "pairs"), notes)[0]
    return grouped.of_tables(pairs, own, graphs, column, choices, notes)


def _names(names: Any) -> list[str]:
    return names.split(",") if isinstance(names, str) else list(names or [])


def _has(table: Table, name: str) -> bool:
    return table.look_up(name) is not None


def labels_of(
    graphs: Table, ignored: list[int], choices: Choices, notes: Notes
) -> tuple[Array, list[str], Split, bool]:
    """The labels, the classes, the split, and whether that is the user's own."""
    if not (label := find_labels(graphs, choices)):
        notes.add("Label", "none is read, so these graphs can be predicted but not trained on")
        return np.full(len(graphs), -1), [], Split(*np.empty((3, 0), int)), False
    labels, classes = read_labels(graphs, label, choices, notes)
    free = [c for c in range(len(graphs.header)) if c not in (*label, *ignored)]
    columns = find_split_columns(graphs, free, choices)
    if others := [graphs.name(column) for column in free if column not in columns]:
        notes.add("Ignored", f"of the graphs: {some(others)}")
    split = read_split(graphs, columns, labels, classes, choices, notes)
    return labels, classes, split, bool(len(split.test) and (columns or is_given(choices)))


def _with_tags(nodes: Table, choices: Choices) -> tuple[Table, Choices]:
    """Unless the user chose the columns, the kinds of node are categories: atoms, for example."""
    if choices.columns is not None:
        return nodes, choices
    tags, aside = _names(choices.categories), dict(nodes.aside)
    for column in split_like(nodes, list(range(len(nodes.header)))):
        aside[nodes.name(column)] = "a split of nodes"
    taken = nodes.find_all([*_names(choices.ignore), *_names(choices.text), *tags], "of the nodes")
    for column, name in enumerate(nodes.header):
        if column in taken or name in aside or loosely(name) == loosely(choices.id or "id"):
            continue
        kinds = len(nodes.distinct(column)[1])
        is_tag = re.fullmatch(r"tag\d*|label|nodelabel", loosely(name)) and kinds < len(nodes)
        if is_tag and kinds == 1:
            aside[name] = "the same for all nodes"
        elif is_tag or (_is_text(nodes, column) and likely_kind(nodes, column) == "categories"):
            tags.append(name)
    return replace(nodes, aside=aside), replace(choices, categories=tags)


def _is_text(nodes: Table, column: int) -> bool:
    no_number = np.isnan(parse_column(nodes, column, "point")[0]).all()
    return bool(no_number) and not any(re.match(r"[\[(]?-?\d", t) for t in nodes.text(column)[:9])


def _check_members(data: OwnData, found: Collection) -> None:
    """Every edge stays within a graph, and they do not all fall into the first."""
    graph, member, graphs = data.graph, found.member, found.graphs
    if len(across := np.flatnonzero(member[graph.sources] != member[graph.targets])):
        ends = graph.sources[across[0]], graph.targets[across[0]]
        a, b = (f"{quote(data.ids[n])} of graph {quote(graphs.row(member[n])[0])}" for n in ends)
        raise InputError(f"an edge joins node {a} and node {b}; it has to stay within one graph")
    joined, could_be = np.unique(member[graph.degrees > 1]), (np.bincount(member) > 1).sum()
    if (
        len(joined) == 1 < could_be
        and len(found.edges) > 2 * graph.n_links + graph.n_nodes / could_be
    ):
        raise InputError(
            f"{found.edges.title}: all {len(found.edges):,} rows fall into one of the "
            f"{len(graphs):,} graphs, as if each graph counted its nodes anew.\n"
            "Number the nodes through all graphs, or give the edges a column that names the graph."
        )


def _in_order(data: OwnData, order: Array) -> OwnData:
    """With the nodes of each graph next to each other."""
    if (np.diff(order) > 0).all():
        return data
    raw = data.raw
    assert raw is not None and raw.table is not None
    table = replace(raw.table, cells=raw.table.cells.iloc[order])
    if columns := data.edge_columns:
        columns = replace(columns, ends=np.argsort(order)[columns.ends])
    return replace(
        data, graph=data.graph.keep_nodes(order), edge_columns=columns,
        features=data.features[order], ids=data.ids[order],
        raw=raw._replace(values=raw.values[order], table=table),
    )  # fmt: skip
