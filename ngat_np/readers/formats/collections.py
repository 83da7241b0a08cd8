"""The ways to keep many graphs. Each is read into tables of edges, of nodes and of graphs."""

from collections.abc import Sequence
from dataclasses import replace
from operator import length_hint
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ngat_np.arrays import Array
from ngat_np.data import graph_lists
from ngat_np.data.notes import Notes, count, some
from ngat_np.errors import InputError
from ngat_np.readers.cells import as_typed
from ngat_np.readers.choices import Choices
from ngat_np.readers.edge_features import names_asked, with_array
from ngat_np.readers.formats.networks import of_network
from ngat_np.readers.numbers import read_numbers
from ngat_np.readers.table import Table, from_frame
from ngat_np.readers.text_files import find_body, read_text, table_cost, table_of
from ngat_np.readers.wording import option


class Collection(NamedTuple):
    edges: Table
    nodes: Table
    member: Array  # (nodes,) each one's row of `graphs`
    graphs: Table  # its first column has their ids
    choices: Choices  # the user's, and what the format itself settles


def read_graph_list(path: Path, choices: Choices) -> Collection:
    """The text form of the named sets."""
    lines = read_text(path, 2 * table_cost(path), choices).split("\n")
    edges, starts, labels, tags, extras = graph_lists.parse(lines, str(path))
    if not labels:
        raise InputError(f"{path} holds no graph")
    attributes = {f"attribute{k + 1}": values for k, values in enumerate(extras.T)}
    nodes = pd.DataFrame({"id": np.arange(len(tags)), "tag": tags, **attributes})
    graphs = pd.DataFrame({"graph": np.arange(len(labels)), "label": labels})
    frames = pd.DataFrame(edges, columns=["source", "target"]), nodes, graphs
    edge_table, node_table, graph_table = (from_frame(frame, str(path)) for frame in frames)
    member = np.repeat(np.arange(len(labels)), np.diff(starts))
    return Collection(edge_table, node_table, member, graph_table, _own_labels(choices, True))


def read_tu(edge_file: Path, choices: Choices, notes: Notes) -> Collection:
    """The layout of Morris et al. 2020: NAME_A.txt and its fellows, all counting from 1."""
    stem = edge_file.name.removesuffix("A.txt")
    unused = {path.name for path in edge_file.parent.iterdir() if path.name.startswith(stem)}

    def read(part: str, rows: int | None = None) -> Table | None:
        if (name := f"{stem}{part}.txt") not in unused:
            return None
        unused.remove(name)
        table = table_of(
            find_body(edge_file.with_name(name), lambda row: False, choices, notes), choices
        )
        if rows is not None and len(table) != rows:
            things = count(rows, part.partition("_")[0])
            raise InputError(f"{table.title} has {count(len(table), 'line')} for {things}")
        return table

    if (indicator := read("graph_indicator")) is None:
        raise InputError(f"{edge_file.with_name(stem)}graph_indicator.txt is missing")
    numbers, n = read_numbers(indicator, 0, "point", needed=True), len(indicator)
    assert numbers is not None
    if (wrong := ~np.isin(numbers, np.arange(1, n + 1))).any():
        raise InputError(f"{indicator.where(int(wrong.argmax()))}: graphs are counted from 1")
    nodes: dict[str, Any] = {"id": np.arange(1, n + 1)}
    if (tags := read("node_labels", n)) is not None:
        nodes |= {f"tag{c + 1 if c else ''}": tags.text(c) for c in range(len(tags.header))}
    if (more := read("node_attributes", n)) is not None:
        for c in range(len(more.header)):
            nodes[f"attribute{c + 1}"] = read_numbers(more, c, "point", needed=True)
    graphs: dict[str, Any] = {"graph": np.arange(1, int(numbers.max()) + 1)}
    labels = None if choices.label_kind == "number" else read("graph_labels", len(graphs["graph"]))
    if labels is None and (labels := read("graph_attributes", len(graphs["graph"]))) is not None:
        choices = replace(choices, label_kind=choices.label_kind or (choices.label and "number"))
    elif labels is None:
        labels = read("graph_labels", len(graphs["graph"]))
    if labels is not None:  # several on a line are a list, and so no number
        graphs["label"] = list(map("|".join, zip(*map(labels.text, range(len(labels.header))))))

    edges = read("A") if edge_file.read_bytes()[:1000].strip() else None
    if edges is None:
        edges = from_frame(pd.DataFrame(columns=["source", "target"]), str(edge_file))
    elif len(edges.header) != 2:
        raise InputError(f"{edge_file} should have two node numbers on each line")
    edges = replace(edges, names=["source", "target"], both_ways=True)
    of_edges: dict[str, Any] = {}
    wanted = len(edges) and (choices.edge_features is None or names_asked(choices))
    if wanted and (tags := read("edge_labels", len(edges))) is not None:
        of_edges |= {f"label{c + 1 if c else ''}": tags.text(c) for c in range(len(tags.header))}
    if (wanted or choices.weights is True) and (found := read("edge_attributes", len(edges))):
        for c in range(len(found.header)):
            of_edges[f"attribute{c + 1}"] = read_numbers(found, c, "point", needed=True)
        if choices.weights is True:
            choices = replace(choices, weights=of_edges.pop("attribute1"))
    edges = with_array(edges, pd.DataFrame(of_edges)) if of_edges else edges
    if unused := unused - {edge_file.name}:
        notes.add("Ignored", some(sorted(unused)))
    return Collection(
        edges, from_frame(pd.DataFrame(nodes), indicator.title), numbers.astype(int) - 1,
        from_frame(pd.DataFrame(graphs), (labels or indicator).title),
        _own_labels(choices, labels is not None),
    )  # fmt: skip


def of_networks(networks: Sequence[Any], choices: Choices) -> Collection:
    """The labels are a list, or an attribute of each graph: by default `label` or `y`."""
    import networkx

    if not networks or not all(isinstance(graph, networkx.Graph) for graph in networks):
        raise InputError("expected a file, a folder, or a list of networkx graphs")
    directed = all(graph.is_directed() for graph in networks)
    union = networkx.MultiDiGraph() if directed else networkx.MultiGraph()
    for at, graph in enumerate(networks):
        name = {node: f"{at}/{node!r}" for node in graph}
        union.add_nodes_from((name[node], more) for node, more in graph.nodes(data=True))
        union.add_edges_from((name[a], name[b], more) for a, b, more in graph.edges(data=True))
    edges, nodes, _, settled = of_network(union, choices, "the graphs")

    frame = pd.DataFrame([graph.graph for graph in networks], range(len(networks)), dtype=object)
    label = choices.label
    if label is True:
        label = next((name for name in ("label", "y") if name in frame), None)
    elif label is not None and not isinstance(label, str):
        if (given := length_hint(label, 1)) != len(networks):
            raise InputError(f"{len(networks)} graphs need as many labels, not {given}")
        label = label.to_numpy() if isinstance(label, pd.DataFrame) else label
        frame["label"], label = [as_typed(value) for value in _squeezed(list(label))], "label"
    if label in frame:
        frame[label] = pd.Series(_squeezed(frame[label].tolist()), dtype=object)
    frame.insert(0, "(number)", range(len(networks)))
    member = np.repeat(np.arange(len(networks)), [len(graph) for graph in networks])
    graphs = from_frame(frame, "the graphs")
    return Collection(edges, nodes, member, graphs, replace(settled, label=label))


def _squeezed(labels: list[Any]) -> list[Any]:
    """PyTorch Geometric wraps a graph's label in axes of length 1, as in [[0.5]] or [[1, 0]]."""
    labels = [x.tolist() if isinstance(x, np.ndarray) else x for x in labels]
    while all(isinstance(x, list) and len(x) == 1 for x in labels):
        labels = [x[0] for x in labels]
    return labels


def _own_labels(choices: Choices, there: bool) -> Choices:
    if choices.label not in (None, True, "label"):
        raise InputError(f"this format has its own labels, so leave out {option('label')}")
    return replace(choices, label="label" if there and choices.label else None, id="id")
