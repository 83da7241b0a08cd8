"""The ways in: two tables, a file with the whole graph, a networkx graph, arrays, or PyG's Data."""

from dataclasses import fields, replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from ngat_np.data.notes import Notes
from ngat_np.data.own import OwnData
from ngat_np.errors import InputError, choose
from ngat_np.readers.assemble import assemble
from ngat_np.readers.cells import as_typed
from ngat_np.readers.choices import Choices
from ngat_np.readers.formats import FORMATS, read_whole
from ngat_np.readers.formats.adjacency import holds_one_matrix, matrix_edges, read_matrix_file
from ngat_np.readers.formats.bundles import of_arrays, of_pyg
from ngat_np.readers.formats.contents import Contents
from ngat_np.readers.formats.layouts import read_edges
from ngat_np.readers.formats.lists import Edges
from ngat_np.readers.formats.networks import of_network
from ngat_np.readers.formats.node_tables import read_nodes, without_repeats
from ngat_np.readers.formats.workbooks import sheet_of
from ngat_np.readers.ids import nodes_of
from ngat_np.readers.table import Table, from_frame, from_ids, loosely
from ngat_np.readers.text_files import kind_of
from ngat_np.readers.wording import both_ends, option, whole_graph, worded

FileOrFrame: TypeAlias = str | PathLike[str] | pd.DataFrame


@worded("keywords")
def from_tables(
    edges: FileOrFrame, nodes: FileOrFrame | None = None, label: Any = None, *,
    features: Any = None, **choices: Any,
) -> OwnData:  # fmt: skip
    """A data set from a table of edges and one of nodes. docs/your-data.md has the rules.

    Args:
        edges: A file or a data frame with a row for each edge.
        nodes: One with a row for each node, which has its id, its features and its label.
        label: The column to predict. Without it, the data has no labels and no split.
        features: A matrix, a dict of index lists, or a file of either.
        **choices: The flags of `python -m ngat_np.train` that concern the data, as keywords:
            `id="new_id"`, `columns=["age"]`, `directed=True`.

    Returns:
        A data set, whose `notes` say what was understood.

    Raises:
        InputError: If the input cannot be read, or can be read in two ways. The message then names
            the keyword that settles it.

    Example:
        >>> import pandas as pd
        >>> edges = pd.DataFrame({"source": ["ann", "ann", "bo"], "target": ["bo", "cy", "cy"]})
        >>> ng.from_tables(edges).ids.tolist()
        ['ann', 'bo', 'cy']
    """
    given, notes, rows = as_choices(label=label, **choices), Notes(), None
    if nodes is not None:
        rows, given = node_table(nodes, given, notes)
    elif label is not None:
        raise InputError(f"labels come from a node table: add {option('nodes')}")
    _refuse_counting(given, edges)
    pairs, ids = edge_table(edges, rows, given, notes)
    if ids is not None:
        given = _without_ends(given, pairs, notes)
    if ids is not None and rows is None and pairs.unit == "line":  # adjacency lists
        rows = nodes_of(ids, pairs.title, given, in_order=False)
    elif ids is not None and rows is None:
        rows = from_ids(ids, pairs.title, given.id)
    return assemble(pairs, rows, features, given, notes)


@worded("keywords")
def from_file(
    path: str | PathLike[str], label: str | bool | None = True, *, features: Any = None,
    **choices: Any,
) -> OwnData:  # fmt: skip
    """A data set from one file that holds both nodes and edges, such as GraphML or `.npz`.

    Args:
        path: The file. docs/your-data.md lists the formats.
        label: The attribute or array to predict; by default the one that the file marks as such.
            With None, no labels are read.
        features: As for `ng.from_tables`.
        **choices: As for `ng.from_tables`.

    Returns:
        A data set, whose `notes` say what was understood.

    Raises:
        InputError: If the input cannot be read, or can be read in two ways.

    Example:
        >>> import networkx
        >>> networkx.write_graphml(networkx.karate_club_graph(), "club.graphml")
        >>> ng.from_file("club.graphml", label="club").n_classes
        2
    """
    given, notes = as_choices(label=label, **choices), Notes()
    _refuse_counting(given, path)
    contents = read_whole(_path(path), given, notes)
    if kind_of(_path(path)) == ".xlsx":
        return assemble(contents.edges, contents.nodes, features, contents.choices, notes)
    return _of_contents(contents, features, notes)


@worded("keywords")
def from_networkx(
    graph: Any, label: str | None = None, *, features: Any = None, **choices: Any
) -> OwnData:
    """A data set from a networkx graph, whose attributes are the columns.

    Args:
        graph: The graph, or a graph file.
        label: The nodes' attribute to predict.
        features: As for `ng.from_tables`.
        **choices: As for `ng.from_tables`.

    Returns:
        A data set, whose `notes` say what was understood.

    Raises:
        InputError: If the input cannot be read, or can be read in two ways.

    Example:
        >>> import networkx
        >>> ng.from_networkx(networkx.karate_club_graph(), label="club").classes
        ['Mr. Hi', 'Officer']
    """
    if isinstance(graph, str | PathLike):
        return from_file(graph, label, features=features, **choices)
    return _of_contents(of_network(graph, as_choices(label=label, **choices)), features, Notes())


@worded("keywords")
def from_arrays(
    edges: Any, labels: Any = None, features: Any = None, *, split: Any = None, **choices: Any
) -> OwnData:
    """A data set of the nodes 0 to N - 1, from arrays.

    Args:
        edges: (E, 2) or (2, E) node numbers, or an (N, N) adjacency matrix, sparse or dense.
            With `bipartite=True` also a sparse matrix of users by items that is not square.
        labels: (N,) classes or numbers, with None, NaN or "" for none, and for a class also -1; or
            several for each node, as lists or as a matrix (N, L) of 1, 0 and NaN.
        features: (N, F), dense or sparse.
        split: A `Split`, three masks or arrays of node numbers, or (N,) "train", "val", "test".
        **choices: As for `ng.from_tables`.

    Returns:
        A data set, whose `notes` say what was understood.

    Raises:
        InputError: If the input cannot be read, or can be read in two ways.

    Example:
        >>> ring = [(i, (i + 1) % 20) for i in range(20)]
        >>> ng.from_arrays(ring, labels=["left"] * 10 + ["right"] * 10).graph.n_nodes
        20
    """
    given = as_choices(split=split, **choices)
    return _of_contents(of_arrays(edges, labels, features, given), None, Notes())


@worded("keywords")
def from_pyg(data: Any, *, features: Any = None, **choices: Any) -> OwnData:
    """A data set from a `Data` object of PyTorch Geometric. It does not import torch.

    Args:
        data: Anything with `edge_index`, and perhaps `x`, `y`, masks, `edge_weight`, `edge_attr`.
        features: A matrix to take the place of `x`.
        **choices: As for `ng.from_tables`.

    Returns:
        A data set, whose `notes` say what was understood.

    Raises:
        InputError: If the input cannot be read, or can be read in two ways.

    Example:
        >>> from types import SimpleNamespace
        >>> data = SimpleNamespace(edge_index=np.array([[0, 1, 2], [1, 2, 3]]), x=np.eye(4))
        >>> ng.from_pyg(data).graph.n_nodes
        4
    """
    has_labels = (data.get("y") if isinstance(data, dict) else getattr(data, "y", None)) is not None
    given, notes = as_choices(**{"label": has_labels or None} | choices), Notes()
    return _of_contents(of_pyg(data, given, notes), features, notes)


def _of_contents(contents: Contents, features: Any, notes: Notes) -> OwnData:
    """A run does not keep the names of columns that the user never saw."""
    edges, nodes, own_features, choices = contents
    if features is not None and own_features is not None:
        notes.add("Ignored", f"the features in {nodes.title}, for those of {option('features')}")
    _refuse_header(choices, nodes.title)
    choices = _without_ends(choices, edges, notes)
    data = assemble(edges, nodes, own_features if features is None else features, choices, notes)
    made_up = ("id", "source", "target", "layout")
    reading = {name: value for name, value in data.reading.items() if name not in made_up}
    if choices.no_columns:  # so that the file's features stay unused
        reading["columns"] = "none"
    return replace(data, reading=reading)


def _without_ends(choices: Choices, edges: Table, notes: Notes) -> Choices:
    if choices.source is not None:
        notes.add("Ignored", f"{both_ends()}, since {edges.title} has no columns to choose from")
    return replace(choices, source=None, target=None)


def _refuse_header(choices: Choices, title: str) -> None:
    if choices.header:
        raise InputError(f"{option('header')} is for a text table of edges, not for {title}")


def _refuse_counting(choices: Choices, source: FileOrFrame) -> None:
    kind = "" if isinstance(source, pd.DataFrame) else kind_of(_path(source))
    if choices.count_from and kind not in (".mat", ".npz"):
        raise InputError(f"{option('count_from')} is for a .mat or .npz file; others have ids")


def as_choices(**given: Any) -> Choices:
    """With a hint for a keyword that is misspelt."""
    names = [item.name for item in fields(Choices)]
    return Choices(**{choose("option", name, names): value for name, value in given.items()})


def _path(source: Any) -> Path:
    if not isinstance(source, str | PathLike):
        raise InputError(
            f"a table is a file or a data frame, not {type(source).__name__}; see from_arrays"
        )
    return Path(source).expanduser()


def node_table(source: FileOrFrame, choices: Choices, notes: Notes) -> tuple[Table, Choices]:
    """From a frame or a file; and the choices, with what its format settles."""
    if isinstance(source, pd.DataFrame):
        table = from_frame(_with_index(source), "the node frame")
        return without_repeats(table, table.header, choices, notes), choices
    if kind_of(path := _path(source)) == ".xlsx":
        return read_nodes(sheet_of(path, "nodes", choices), choices, notes)
    if kind_of(path) in FORMATS:
        raise InputError(f"{path} is a whole graph and not a table: pass it to {whole_graph()}")
    return read_nodes(path, choices, notes)


def edge_table(source: FileOrFrame, nodes: Table | None, choices: Choices, notes: Notes) -> Edges:
    """From a frame or a file, in any layout."""
    if isinstance(source, pd.DataFrame):
        _refuse_header(choices, "a data frame")
        return _edge_frame(source, choices)
    kind = kind_of(path := _path(source))
    if kind == ".xlsx":
        return read_edges(sheet_of(path, "edges", choices), nodes, choices, notes)
    if kind in (".mtx", ".npy") or (kind == ".npz" and holds_one_matrix(path)):
        return read_matrix_file(path, nodes, choices)
    if kind in FORMATS:
        plain = replace(choices, label=None, id=None, columns="none", ignore=None, split=None)
        whole = read_whole(path, plain, notes)
        return whole.edges, whole.nodes.text(0).tolist()
    if not choices.for_training and path.is_file() and not path.stat().st_size:
        return from_frame(pd.DataFrame(columns=["source", "target"]), str(path)), None
    table, ids = read_edges(path, nodes, choices, notes)
    if kind == ".cites" and choices.directed and table.names is None and len(table.header) == 2:
        table = replace(table, names=["cited", "citing"])
    return table, ids


def _edge_frame(frame: pd.DataFrame, choices: Choices) -> Edges:
    """A frame whose rows and columns have the same names is an adjacency matrix."""
    same = len(frame) == frame.shape[1] > 2 and set(frame.index) == set(frame.columns)
    if choices.layout == "matrix" or (same and not choices.layout and not choices.source):
        if not same:
            raise InputError("the edge frame is no matrix: its rows and columns have other names")
        ids = [as_typed(name) for name in frame.index]
        entries = frame[list(frame.index)].fillna(0).to_numpy()
        return matrix_edges(entries, "the edge frame", choices, ids), ids
    if choices.layout not in (None, "pairs"):
        raise InputError(f"{option('layout', choices.layout)} is for a file, not a data frame")
    return from_frame(frame, "the edge frame"), None


def _with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """The ids may be in the index, unless a column is called id."""
    names = [loosely(str(name)) for name in frame.columns]
    if frame.index.name is None and "id" in names:
        return frame
    return frame.reset_index(drop=frame.index.name in frame.columns, allow_duplicates=True)
