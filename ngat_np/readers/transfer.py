"""Express a new or grown graph in the terms of the one that a model was trained on."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, hstack

from ngat_np.arrays import Array, Sparse
from ngat_np.data.dataset import Split
from ngat_np.data.graph_lists import with_degrees
from ngat_np.data.graph_set import GraphSet
from ngat_np.data.notes import Notes, count, quote, some
from ngat_np.data.own import OwnData, with_names
from ngat_np.errors import InputError
from ngat_np.readers.encodings import encode
from ngat_np.readers.table import Table


def like(new: Any, trained: Any, uses_features: bool = True) -> Any:
    """`new` with the trained classes and scaling. Both are an OwnData, or both a GraphSet."""
    if isinstance(new, GraphSet) != isinstance(trained, GraphSet):
        one, many = "one graph", "a set of graphs"
        needed, given = (many, one) if isinstance(trained, GraphSet) else (one, many)
        raise InputError(f"the model was trained on {needed}, and this is {given}")
    if isinstance(new, GraphSet):
        return _like_set(new, trained, uses_features)
    return _like_graph(new, trained, uses_features)


def _like_set(new: GraphSet, trained: GraphSet, uses_features: bool) -> GraphSet:
    before = with_names(trained.nodes)
    by_degree = bool(before.reading.get("degrees"))
    nodes = _like_graph(with_names(new.nodes), before, uses_features and not by_degree)
    notes = Notes(note for note in nodes.notes if not note[1].endswith("new to the model"))
    return replace(
        new, nodes=with_degrees(nodes) if by_degree else nodes, labels=np.full(len(new), -1),
        split=Split(*np.empty((3, 0), int)), classes=trained.classes, notes=notes,
    )  # fmt: skip


def _like_graph(new: OwnData, trained: OwnData, uses_features: bool) -> OwnData:
    """Training nodes keep their labels, by id."""
    if trained.graph.directed and not new.graph.directed:
        raise InputError("the model was trained on directed edges: read these with directed=True")
    if trained.graph.weights is not None and new.graph.weights is None:
        raise InputError("the model was trained on weighted edges: read these with weights= too")
    before = pd.Index(trained.ids).get_indexer(pd.Index(new.ids))  # -1 for a new node
    notes = Notes(new.notes)
    if encoded := [encoding["column"] for encoding in trained.encodings]:
        _note_encoded(encoded, notes)
    notes.add("Nodes", f"{int((before < 0).sum()):,} of them new to the model")
    if new.graph.directed and not trained.graph.directed:
        notes.add("Check", "these edges are directed, and the model was trained on undirected ones")
    if new.graph.weights is not None and trained.graph.weights is None:
        notes.add("Check", "these edges have weights, and the model was trained without")
    if not uses_features:
        features = csr_array((len(new.ids), trained.n_features))
    elif trained.scaling.kind == "none":
        _same_columns(new, trained, notes)  # objects to a matrix that the model could not use
        features = _neighbours(new, before, trained.n_features)
    else:
        features = trained.scaling.apply(_same_columns(new, trained, notes))
    known = np.isin(before, trained.split.train)
    return replace(
        new, features=features, labels=np.where(known, trained.labels[before], -1),
        split=Split(np.flatnonzero(known), *np.empty((2, 0), int)), classes=trained.classes,
        columns=trained.columns, scaling=trained.scaling, notes=notes,
        reading=new.reading | {"encodings": trained.encodings},
    )  # fmt: skip


def _note_encoded(names: list[str], notes: Notes) -> None:
    """The reader did not know that the model has a use for these columns."""
    for at, (topic, text) in reversed(list(enumerate(notes))):
        listed, _, why = text.partition(" (not ")
        if topic == "Ignored" and why:
            rest = [name for name in listed.split(", ") if name not in names]
            notes[at : at + 1] = [(topic, f"{', '.join(rest)} (not in the model)")] if rest else []
    notes[:] = [note for note in notes if not note[1].startswith("none, so a node")]
    notes.add("Features", f"{some(names)}, encoded as in training")


def _neighbours(new: OwnData, before: Array, width: int) -> Sparse:
    """The adjacency matrix, with each node in the column that it had in training."""
    if (before < 0).any():
        raise InputError(
            "this model was trained without features, so it has a vector for each node that it "
            f"saw, and none for {count(int((before < 0).sum()), 'new node')} such as "
            f"{quote(new.ids[before.argmin()])}.\nTrain again on the grown tables, in which the "
            "new nodes need no labels."
        )
    graph = new.graph
    entries = np.ones(graph.n_edges), (graph.targets, before[graph.sources])
    return csr_array(entries, shape=(graph.n_nodes, width))


def _same_columns(new: OwnData, trained: OwnData, notes: Notes) -> Sparse:
    """The raw features in the trained order: the columns by name, the matrix, the encoded."""
    if new.raw is None:
        raise InputError("this data comes from a saved run, which keeps only scaled features")
    names = Table("the new data", pd.DataFrame(columns=range(len(new.columns))), new.columns)
    order = [names.find(name, "a numeric feature of the model") for name in trained.columns]
    wanted = len(trained.scaling.measured) - len(order) - trained.n_encoded
    matrix = new.raw.values[:, len(new.columns) : new.raw.values.shape[1] - new.raw.encoded]
    given = matrix.shape[1]
    if given != wanted and not (given and wanted and new.raw.open_ended):
        raise InputError(
            f"the model was trained with {count(wanted, 'column')} from a matrix of features, "
            f"and the new data has {given:,}"
        )
    if given > wanted:
        unseen = count(matrix[:, wanted:].nnz, "index", "indices")
        notes.add("Ignored", f"{unseen} above {wanted - 1}, which the model never saw")
    matrix.resize((matrix.shape[0], wanted))
    table = names if new.raw.table is None else new.raw.table
    encoded = [encode(table, encoding, len(new.ids), notes) for encoding in trained.encodings]
    return csr_array(hstack([new.raw.values[:, order], matrix, *encoded]))
