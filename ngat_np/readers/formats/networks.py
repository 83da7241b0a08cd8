"""A networkx graph, or a file that networkx reads, as an edge table and a node table."""

import gzip
import io
import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pandas as pd

from ngat_np.data.notes import Notes, quote
from ngat_np.errors import InputError
from ngat_np.readers.cells import as_typed
from ngat_np.readers.choices import Choices
from ngat_np.readers.columns import DRAWING
from ngat_np.readers.formats.contents import Contents
from ngat_np.readers.limits import require_memory
from ngat_np.readers.matrices import load_json
from ngat_np.readers.numbers import parse_column
from ngat_np.readers.table import Table, from_frame, loosely
from ngat_np.readers.text_files import kind_of, read_text, unpacked_size
from ngat_np.readers.wording import option

BYTES_PER_LETTER = 50  # peak memory while networkx reads a file
_GEXF = "http://www.gexf.net/1.2draft"
_LOOKS = {"label", "color", "colour", "viz", "graphics"}
_UNLESS_A_NUMBER = {"shape", "pos", "position"}  # one number is no outline, and no place
_PAINTED = {"r", "color", "colour", "shape", "shapetype", "vx"}  # beside these, x and y are drawn
_PLACE = {"x", "y", "z", "vx", "vy", "fx", "fy", "index"}  # as Gephi, yEd and D3 store a layout


def of_network(
    graph: Any, choices: Choices, title: str = "the graph", users: Collection[Any] = ()
) -> Contents:
    """The first column of the node table has the nodes' keys; each attribute is a column.

    `users` are the first of two sides. networkx marks them with the attribute bipartite=0.
    """
    import networkx

    if not isinstance(graph, networkx.Graph):
        raise InputError(f"expected a networkx graph or a file, not {type(graph).__name__}")
    if choices.directed and not graph.is_directed():
        raise InputError(f"{title} is an undirected graph, so leave out {option('directed', True)}")
    defaults = graph.graph.get("node_default", {})
    rows = [defaults | attributes for _, attributes in graph.nodes(data=True)]
    frame = pd.DataFrame(rows, index=range(len(rows)), dtype=object)
    key = next(
        name for name in ("id", "node", "(key)") if name not in map(loosely, map(str, frame))
    )
    frame.insert(0, key, [as_typed(node) for node in graph])
    nodes = from_frame(frame, title)
    nodes.cells.index = pd.Index([f"node {name!r}" for name in frame[key]])

    choices = replace(choices, id=choices.id or key)
    names = dict(zip(graph, nodes.text(nodes.find(choices.id or key, option("id")))))
    links = list(graph.edges(data=True))
    users = users or {node for node, side in graph.nodes(data="bipartite") if as_typed(side) == "0"}
    two_sided = bool(users) and all((a in users) != (b in users) for a, b, _ in links)
    if two_sided and not choices.directed:
        links = [(a, b, more) if a in users else (b, a, more) for a, b, more in links]
    ends = [(names[a], names[b]) for a, b, _ in links]
    defaults = graph.graph.get("edge_default", {})
    more = pd.DataFrame([defaults | found for *_, found in links], index=range(len(links)))
    more = more.drop(columns=["id", "source", "target"], errors="ignore")
    edges = from_frame(pd.DataFrame(ends, columns=["source", "target"]).join(more), title)
    edges.cells.index = pd.Index([f"the edge from {a!r} to {b!r}" for a, b in ends])
    edges = replace(edges, unit="at", two_sided=two_sided and all(a in users for a, _, _ in links))
    return Contents(edges, replace(nodes, unit="at"), None, choices)


def read_graphml(path: Path, choices: Choices, notes: Notes) -> Contents:
    """The nodes and edges of a graph within a node belong to the whole. networkx drops them."""
    import networkx

    root = _xml(path, choices)
    for node in root.iterfind(".//{*}node"):
        node.attrib.pop("yfiles.foldertype", None)
    for top in root.findall("{*}graph"):
        for inner in top.findall(".//{*}graph"):
            if choices.directed and inner.get("edgedefault") != top.get("edgedefault"):
                raise InputError(f"{path} nests directed and undirected graphs; save it as one")
            top.extend([part for part in inner if re.search("(node|edge)$", part.tag)])
            inner.clear()
    graph = networkx.read_graphml(io.BytesIO(ElementTree.tostring(root)))
    return of_file(_complete(graph, root, path), path, choices)


def read_gexf(path: Path, choices: Choices, notes: Notes) -> Contents:
    """networkx knows version 1.2, which holds nodes and edges as 1.3 does but has fewer types."""
    import networkx

    root = _xml(path, choices)
    for part in root.iter():
        part.tag = re.sub(r"https?://(www\.)?gexf\.net/1\.[23](draft)?", _GEXF, part.tag)
    for attribute in root.iterfind(".//{*}attribute"):
        if attribute.get("type") != "boolean":  # text becomes numbers later, as in any table
            attribute.set("type", "string")
    graph = networkx.read_gexf(io.BytesIO(ElementTree.tostring(root)))
    if choices.weights is not None or networkx.get_edge_attributes(graph, "weight"):
        graph.graph["edge_default"].setdefault("weight", 1.0)
    return of_file(_complete(graph, root, path), path, choices)


def read_gml(path: Path, choices: Choices, notes: Notes) -> Contents:
    """GML's ids are running numbers, and its nodes' names are in `label` if they all differ."""
    import networkx

    text = read_text(path, BYTES_PER_LETTER, choices)
    # networkx would take 5e-05 for a 5 and an attribute e, and knows only NAN for a gap.
    text = re.sub(r'"[^"]*"|#.*|(?<=\s)(?:([-+]?\d+)(?=[eE][-+]?\d)|(NaN)\b)', _respelt, text)
    # As a multigraph, a repeated edge is merged and counted like any other, and is no error.
    if not re.search(r"\bmultigraph\s+\d", text):
        text = re.sub(r"(?m)^\s*graph\s*\[", r"\g<0> multigraph 1 ", text, count=1)
    graph = networkx.parse_gml(text, label=None)
    names = networkx.get_node_attributes(graph, "label")
    if len(set(names.values())) == len(graph) and choices.id is None:
        for _, attributes in graph.nodes(data=True):
            del attributes["label"]
        graph = networkx.relabel_nodes(graph, names)
    return of_file(graph, path, choices)


def read_node_link(path: Path, choices: Choices, notes: Notes) -> Contents:
    """As networkx and D3 write it. In D3's older form, the links give places in the list."""
    import networkx

    content = load_json(path, choices)
    key = next((k for k in ("edges", "links") if isinstance(content, dict) and k in content), None)
    if key is None or "nodes" not in content:
        raise InputError(
            f'{path} has no "nodes" and "links" (or "edges"), as node-link JSON has; '
            f"lists of features go in {option('features')}"
        )
    # networkx has changed its mind about the key, and so is given both.
    same = {"edges": content[key], "links": content[key], "multigraph": True, "graph": {}}
    graph = networkx.node_link_graph(content | same, directed=True)
    names = [as_typed(node.get("id", at)) for at, node in enumerate(content["nodes"])]
    if len(set(names)) < len(names):
        raise InputError(f"{path}: the id {quote(pd.Series(names).mode()[0])} is repeated")
    if len(graph) > len(names):
        name = list(graph)[len(names)]
        raise InputError(f'{path}: a link names the node {name!r}, and no "id" in "nodes" is that')
    return of_file(graph, path, choices)


def of_file(graph: Any, path: Path, choices: Choices, users: Collection[Any] = ()) -> Contents:
    """As `of_network`, with the attributes for drawing set aside."""
    contents = of_network(graph, choices, str(path), users)
    return contents._replace(nodes=_without_looks(contents.nodes, path, choices))


def _without_looks(nodes: Table, path: Path, choices: Choices) -> Table:
    """A graph file also says how to draw each node. That may well follow its class."""
    names = {loosely(name) for name in nodes.header} - {loosely(str(choices.label))}
    drawn = set(_LOOKS)
    for column, name in enumerate(map(loosely, nodes.header)):
        if name in _UNLESS_A_NUMBER and parse_column(nodes, column, "point")[1].any():
            drawn.add(name)
    if names >= {"x", "y"} and (names & _PAINTED or kind_of(path) == ".json"):
        drawn |= _PLACE
    if names >= {"r", "g", "b"}:
        drawn |= {"r", "g", "b", "size"}
    return replace(nodes, aside={name: DRAWING for name in nodes.header if loosely(name) in drawn})


def _respelt(found: re.Match[str]) -> str:
    return f"{found[1]}.0" if found[1] else "NAN" if found[2] else found[0]


def _xml(path: Path, choices: Choices) -> ElementTree.Element:
    """XML names its own encoding."""
    require_memory(BYTES_PER_LETTER * unpacked_size(path), f"reading {path}", choices.max_memory)
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        root = ElementTree.parse(file).getroot()
    if (graphs := len(root.findall("{*}graph"))) > 1:
        raise InputError(f"{path} holds {graphs} graphs; save each in a file of its own")
    return root


def _complete(graph: Any, root: ElementTree.Element, path: Path) -> Any:
    """The graph, if networkx has found all that the file holds."""
    for kind, found in (("node", len(graph)), ("edge", graph.number_of_edges())):
        if found < (listed := len(root.findall(f".//{{*}}{kind}"))):
            raise InputError(
                f"{path} lists {listed:,} {kind}s, and only {found:,} can be read. "
                f"Give each {kind} an id of its own, and list them all in one place"
            )
    return graph
