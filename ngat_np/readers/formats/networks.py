"""A networkx graph, or a file that networkx reads, as an edge table and a node table."""

import gzip
import io
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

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
from ngat_np.readers.text_files import kind_of, open_text, unpacked_size
from ngat_np.readers.wording import option

BYTES_PER_LETTER = 40  # peak memory while networkx reads a file
_LOOKS = {"label", "color", "colour", "viz", "graphics"}
_UNLESS_A_NUMBER = {"shape", "pos", "position"}  # one number is no outline, and no place
_PAINTED = {"r", "color", "colour", "shape", "shapetype", "vx"}  # beside these, x and y are drawn
_PLACE = {"x", "y", "z", "vx", "vy", "fx", "fy", "index"}  # as Gephi, yEd and D3 store a layout


def of_network(graph: Any, choices: Choices, title: str = "the graph") -> Contents:
    """The first column of the node table has the nodes' keys; each attribute is a column."""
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
    ends = [(names[a], names[b]) for a, b, _ in links]
    defaults = graph.graph.get("edge_default", {})
    more = pd.DataFrame([defaults | found for *_, found in links], index=range(len(links)))
    more = more.drop(columns=["id", "source", "target"], errors="ignore")
    edges = from_frame(pd.DataFrame(ends, columns=["source", "target"]).join(more), title)
    edges.cells.index = pd.Index([f"the edge from {a!r} to {b!r}" for a, b in ends])
    return Contents(replace(edges, unit="at"), replace(nodes, unit="at"), None, choices)


def read_graphml(path: Path, choices: Choices, notes: Notes) -> Contents:
    import networkx

    return _of_file(networkx.read_graphml(io.BytesIO(_bytes(path, choices))), path, choices)


def read_gexf(path: Path, choices: Choices, notes: Notes) -> Contents:
    """Version 1.3 holds nodes and edges as 1.2 does, but networkx goes by the namespace."""
    import networkx

    newer = rb"https?://(www\.)?gexf\.net/1\.[23](draft)?"
    content = re.sub(newer, b"http://www.gexf.net/1.2draft", _bytes(path, choices))
    return _of_file(networkx.read_gexf(io.BytesIO(content)), path, choices)


def read_gml(path: Path, choices: Choices, notes: Notes) -> Contents:
    """GML's ids are running numbers, and its nodes' names are in `label` if they all differ."""
    import networkx

    text = _text(path, choices)
    # As a multigraph, a repeated edge is merged and counted like any other, and is no error.
    if not re.search(r"\bmultigraph\s+\d", text):
        text = re.sub(r"(?m)^\s*graph\s*\[", r"\g<0> multigraph 1 ", text, count=1)
    graph = networkx.parse_gml(text, label=None)
    names = networkx.get_node_attributes(graph, "label")
    if len(set(names.values())) == len(graph) and choices.id is None:
        for _, attributes in graph.nodes(data=True):
            del attributes["label"]
        graph = networkx.relabel_nodes(graph, names)
    return _of_file(graph, path, choices)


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
    return _of_file(graph, path, choices)


def read_pajek(path: Path, choices: Choices, notes: Notes) -> Contents:
    """networkx reads one plain list of edges or arcs, and would misread any other section."""
    import networkx

    lines = [line.strip() for line in _text(path, choices).splitlines()]
    lines = [line for line in lines if line and not line.startswith("%")]
    text = re.sub(r"(?im)^\*(arcs|edges)\w*$(?=\n\*|\Z)\n?", "", "\n".join(lines))  # empty ones
    sections = [name.lower() for name in re.findall(r"(?m)^\*(\w+)", text)]
    sections = [name for name in sections if name != "network"]
    size = re.search(r"(?im)^\*vertices\s+(\d+).*$", text)
    if not size or sections[1:] not in ([], ["edges"], ["arcs"], ["matrix"]):
        raise InputError(
            f"{path} has the sections {sections}; save it with *Vertices and then one of *Edges, "
            "*Arcs or *Matrix"
        )
    n, rest = int(size[1]), text[size.end() :]
    require_memory(1000 * n, f"reading {path}", choices.max_memory)
    numbers = "".join(f"\n{k} {k}" for k in range(1, n + 1)) if rest.startswith("\n*") else ""
    graph = networkx.parse_pajek(f"*vertices {n}{numbers}{rest}")
    if len(graph) != n:
        raise InputError(
            f"{path} announces {n:,} vertices, and has {len(graph):,} different ones. "
            "List each once, with a name of its own, and no others in the edges"
        )
    for _, attributes in graph.nodes(data=True):
        del attributes["id"]
    return _of_file(graph, path, choices)


def _of_file(graph: Any, path: Path, choices: Choices) -> Contents:
    contents = of_network(graph, choices, str(path))
    return contents._replace(nodes=_without_looks(contents.nodes, path, choices))


def _without_looks(nodes: Table, path: Path, choices: Choices) -> Table:
    """A graph file also says how to draw each node. That may well follow its class."""
    names = {loosely(name) for name in nodes.header} - {loosely(str(choices.label))}
    drawn = set(_LOOKS)
    for column, name in enumerate(map(loosely, nodes.header)):
        if name in _UNLESS_A_NUMBER and parse_column(nodes, column, "point")[1].any():
            drawn.add(name)
    if names >= {"x", "y"} and (names & _PAINTED or kind_of(path) in (".net", ".json")):
        drawn |= _PLACE
    if names >= {"r", "g", "b"}:
        drawn |= {"r", "g", "b", "size"}
    return replace(nodes, aside={name: DRAWING for name in nodes.header if loosely(name) in drawn})


def _text(path: Path, choices: Choices) -> str:
    with open_text(path) as file:
        _require_room(path, choices)
        return file.read()


def _bytes(path: Path, choices: Choices) -> bytes:
    """XML names its own encoding."""
    _require_room(path, choices)
    content = path.read_bytes()
    return gzip.decompress(content) if path.suffix.lower() == ".gz" else content


def _require_room(path: Path, choices: Choices) -> None:
    require_memory(BYTES_PER_LETTER * unpacked_size(path), f"reading {path}", choices.max_memory)
