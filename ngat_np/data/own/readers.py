"""The ways in: two tables, a networkx graph or graph file, or arrays."""

from dataclasses import fields, replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, issparse

from ngat_np.arrays import Array
from ngat_np.data.own.assemble import assemble
from ngat_np.data.own.choices import Choices
from ngat_np.data.own.dataset import OwnData
from ngat_np.data.own.edges import named_ends
from ngat_np.data.own.graph_files import GRAPH_KINDS, graph_tables
from ngat_np.data.own.notes import Notes
from ngat_np.data.own.table import Table, from_frame, loosely
from ngat_np.data.own.text_files import kind_of, note_short_rows, read_table
from ngat_np.errors import InputError, choose

FileOrFrame: TypeAlias = str | PathLike[str] | pd.DataFrame


def from_tables(
    edges: FileOrFrame, nodes: FileOrFrame | None = None, label: str | None = None, *,
    features: Any = None, **choices: Any,
) -> OwnData:  # fmt: skip
    """A data set from two files or data frames. Without `label`, it is only for predicting.

    `features` is a matrix, a dict of index lists, or a file of either. The other keywords are the
    command's flags: id="new_id", columns=["age"], unlisted="drop". See docs/your-data.md.
    """
    given, notes = _choices(label=label, **choices), Notes()
    if nodes is None:
        node_table = None
    elif isinstance(nodes, pd.DataFrame):
        node_table = from_frame(_with_index(nodes), "the node frame")
    elif kind_of(path := _path(nodes)) == ".content":
        node_table = _linqs_nodes(path, given, notes)
    else:
        node_table = _node_file(path, given, notes)
    if isinstance(edges, pd.DataFrame):
        edge_table = from_frame(edges, "the edge frame")
    else:
        edge_table = read_table(
            _path(edges), lambda row: bool(named_ends(row, given)), given, notes
        )
        if kind_of(_path(edges)) == ".cites" and given.directed and edge_table.cells.shape[1] == 2:
            edge_table = replace(edge_table, names=["cited", "citing"])
    return assemble(edge_table, node_table, features, given, notes)


def from_networkx(
    graph: Any, label: str | None = None, *, features: Any = None, **choices: Any
) -> OwnData:
    """As `from_tables`, from a graph or a GraphML, GML or GEXF file. Attributes are the columns."""
    given = _choices(label=label, **choices)
    edges, nodes = graph_tables(graph, given)
    settled = replace(given, id=given.id or nodes.name(0), source=None, target=None)
    return _no_tables(assemble(edges, nodes, features, settled, Notes()))


def from_arrays(
    edges: Any, labels: Any = None, features: Any = None, *, split: Any = None, **choices: Any
) -> OwnData:
    """As `from_tables`, for nodes 0 to N - 1.

    edges: (E, 2) or (2, E) node numbers, or an (N, N) adjacency matrix, sparse or dense.
    labels: (N,) numbers or text; None, NaN, "" or -1 for none. split: (N,) "train", "val", "test".
    """
    edges = edges if issparse(edges) else np.asarray(edges)
    sized = next((part for part in (labels, features) if np.shape(part)), None)
    n = np.shape(sized)[0] if sized is not None else _implied_size(edges)
    nodes = {"id": np.arange(n)}
    for name, values in (("label", labels), ("split", split)):
        if values is not None and np.shape(values) != (n,):
            raise InputError(f"{n} nodes need {n} entries of {name}, not shape {np.shape(values)}")
        if values is not None:
            nodes[name] = np.asarray(values, object)
    label = None if labels is None else "label"
    given = _choices(**{"label": label, "id": "id", "unlabelled": "-1"} | choices)
    tables = (
        from_frame(_edge_frame(edges, n, given), "the edges"),
        from_frame(pd.DataFrame(nodes), "the nodes"),
    )
    return _no_tables(assemble(*tables, features, given, Notes()))


def _no_tables(data: OwnData) -> OwnData:
    """Without the names of columns that the user never saw."""
    made_up = ("id", "source", "target")
    return replace(data, reading={k: v for k, v in data.reading.items() if k not in made_up})


def _choices(**given: Any) -> Choices:
    names = [item.name for item in fields(Choices)]
    return Choices(**{choose("option", name, names): value for name, value in given.items()})


def _path(source: Any) -> Path:
    if not isinstance(source, str | PathLike):
        raise InputError(
            f"a table is a file or a data frame, not {type(source).__name__}; see from_arrays"
        )
    path = Path(source).expanduser()
    if kind_of(path) in GRAPH_KINDS:
        raise InputError(f"{path} is a whole graph and not a table: pass it as --graph")
    return path


def _node_file(path: Path, choices: Choices, notes: Notes) -> Table:
    wanted = loosely(str(choices.label or choices.id or "id"))
    table = read_table(path, lambda row: wanted in map(loosely, row), choices, notes).with_header()
    if not table.header[-1] and (extra := table.text(len(table.header) - 1) != "").any():
        raise InputError(
            f"{table.where(int(extra.argmax()))} has more cells than the header has names. Name "
            "every column, and put a cell that holds the separator in double quotes"
        )
    note_short_rows(table, notes)
    return table


def _linqs_nodes(path: Path, choices: Choices, notes: Notes) -> Table:
    """A .content file has no header: each row is an id, the words, and the label."""
    table = read_table(path, lambda row: False, choices, notes)
    words = [f"word{k}" for k in range(1, table.cells.shape[1] - 1)]
    note_short_rows(table, notes)
    return replace(table, names=["id", *words, choices.label or "label"][: table.cells.shape[1]])


def _with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """The ids may be in the index, unless a column is called id."""
    names = [loosely(str(name)) for name in frame.columns]
    if frame.index.name is None and "id" in names:
        return frame
    return frame.reset_index(drop=frame.index.name in frame.columns, allow_duplicates=True)


def _implied_size(edges: Any) -> int:
    if issparse(edges) or (edges.ndim == 2 and edges.shape[0] == edges.shape[1] != 2):
        return edges.shape[0]
    return int(edges.max(initial=0)) + 1


def _edge_frame(edges: Any, n: int, choices: Choices) -> pd.DataFrame:
    if edges.shape == (n, n):
        matrix = coo_array(edges)
        frame = pd.DataFrame({"source": matrix.row, "target": matrix.col, "weight": matrix.data})
        frame = frame[frame.weight != 0]
        plain = choices.weights is None and (frame.weight == 1).all()
        return frame.drop(columns="weight") if plain else frame
    if issparse(edges) or edges.ndim != 2 or 2 not in edges.shape:
        raise InputError(
            f"the edges of {n} nodes have shape (E, 2), (2, E) or ({n}, {n}), not {edges.shape}"
        )
    pairs: Array = edges if edges.shape[1] == 2 else edges.T
    return pd.DataFrame(pairs, columns=["source", "target"])
