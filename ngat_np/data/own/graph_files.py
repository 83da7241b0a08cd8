"""A networkx graph, or a GraphML, GML or GEXF file, as an edge table and a node table."""

import re
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ngat_np.data.own.choices import Choices
from ngat_np.data.own.limits import require_memory
from ngat_np.data.own.table import Table, as_typed, from_frame, loosely
from ngat_np.data.own.text_files import kind_of, open_text, unpacked_size
from ngat_np.errors import InputError

GRAPH_KINDS = (".graphml", ".gml", ".gexf")
BYTES_PER_LETTER = 40  # peak memory while networkx reads a file


def graph_tables(graph: Any, choices: Choices) -> tuple[Table, Table]:
    """The first column of the node table has the nodes' keys; each attribute is a column."""
    import networkx

    title = "the graph"
    if isinstance(graph, str | PathLike):
        title, graph = str(graph), _read(Path(graph).expanduser(), choices)
    if not isinstance(graph, networkx.Graph):
        raise InputError(f"expected a networkx graph or a file, not {type(graph).__name__}")
    defaults = graph.graph.get("node_default", {})
    rows = [defaults | attributes for _, attributes in graph.nodes(data=True)]
    frame = pd.DataFrame(rows, index=range(len(rows)), dtype=object)
    key = next(
        name for name in ("id", "node", "(key)") if name not in map(loosely, map(str, frame))
    )
    frame.insert(0, key, [as_typed(node) for node in graph])
    nodes = from_frame(frame, title)
    nodes.cells.index = pd.Index([f"of node {name!r}" for name in frame[key]])

    names = dict(zip(graph, nodes.text(nodes.find(choices.id or key, "--id"))))
    if choices.directed and not graph.is_directed():
        raise InputError(f"{title} is an undirected graph, so leave out --directed")
    links = list(graph.edges(data=True))
    ends = [(names[a], names[b]) for a, b, _ in links]
    defaults = graph.graph.get("edge_default", {})
    more = pd.DataFrame([defaults | found for *_, found in links], index=range(len(links)))
    more = more.drop(columns=["id", "source", "target"], errors="ignore")
    edges = from_frame(pd.DataFrame(ends, columns=["source", "target"]).join(more), title)
    edges.cells.index = pd.Index([f"of the edge from {a!r} to {b!r}" for a, b in ends])
    return edges, nodes


def _read(path: Path, choices: Choices) -> Any:
    import networkx

    kind = kind_of(path)
    if kind not in GRAPH_KINDS:
        raise InputError(
            f"{path} is not a .graphml, .gml or .gexf file; tables go in --edges and --nodes"
        )
    with open_text(path) as file:
        needed = BYTES_PER_LETTER * unpacked_size(path)
        require_memory(needed, f"reading {path}", choices.max_memory)
        text = file.read() if kind == ".gml" else ""
    try:
        if kind == ".gml":
            return _gml(text, choices)
        return networkx.read_graphml(path) if kind == ".graphml" else networkx.read_gexf(path)
    except MemoryError:
        raise
    except Exception as error:  # networkx lets whatever its parsers raise pass through
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"{path} cannot be read as {kind[1:].upper()}: {cause}") from None


def _gml(text: str, choices: Choices) -> Any:
    """GML's ids are running numbers, and its nodes' names are in `label` if they all differ."""
    import networkx

    # As a multigraph, a repeated edge is merged and counted like any other, and is no error.
    if not re.search(r"\bmultigraph\s+\d", text):
        text = re.sub(r"(?m)^\s*graph\s*\[", r"\g<0> multigraph 1 ", text, count=1)
    graph = networkx.parse_gml(text, label=None)
    names = networkx.get_node_attributes(graph, "label")
    if len(set(names.values())) < len(graph) or choices.id is not None:
        return graph
    for _, attributes in graph.nodes(data=True):
        del attributes["label"]
    return networkx.relabel_nodes(graph, names)
