"""The one path from a trained model to any data: nodes, columns and classes go by their names."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, hstack

from ngat_np.arrays import Array, Sparse
from ngat_np.data.chemistry import ATOM_COLUMNS
from ngat_np.data.dataset import Dataset, Split
from ngat_np.data.graph_lists import with_degrees
from ngat_np.data.graph_set import GraphSet
from ngat_np.data.labels import Listed, is_labelled, unknown
from ngat_np.data.molecules import Molecules
from ngat_np.data.notes import Notes, count, quote, some
from ngat_np.data.own import OwnData, with_names
from ngat_np.errors import InputError
from ngat_np.graph import Graph
from ngat_np.readers.edge_features import edges_like
from ngat_np.readers.encodings import encode
from ngat_np.readers.notes import without_split
from ngat_np.readers.table import Table


def like(new: Any, trained: Any, uses_features: bool = True) -> Any:
    """`new` with the trained columns, scaling and classes. Both are one graph, or both a set.

    Its labels and split are those that the training saw of it, so it has no test part.
    """
    if not isinstance(new, Dataset | GraphSet):
        raise InputError(f"data comes from ng.load or a reader, and is not a {type(new).__name__}")
    if isinstance(new, GraphSet) != isinstance(trained, GraphSet):
        one, many = "one graph", "a set of graphs"
        needed, given = (many, one) if isinstance(trained, GraphSet) else (one, many)
        raise InputError(f"the model was trained on {needed}, and this is {given}")
    if isinstance(new, Molecules) != isinstance(trained, Molecules):
        raise InputError("molecules from SMILES and other graphs do not have the same features")
    if isinstance(new, Molecules):
        new = replace(new, nodes=edges_like(with_names(new.nodes), with_names(trained.nodes)))
        before, notes = new.places_in(trained), _of_molecules(new, trained)
    elif isinstance(new, GraphSet):
        known = with_names(trained.nodes)
        new = replace(new, nodes=edges_like(_like_set(new.nodes, known), known))
        before, notes = _same_graphs(new, trained), new.nodes.notes
    else:
        trained = with_names(trained)
        new = edges_like(_like_graph(new, trained, uses_features), trained)
        before, notes = same_nodes(new, trained, uses_features), new.notes
        new = replace(new, trained_as=before)
        if new.titles is None and trained.titles is not None:
            new = replace(new, titles=np.where(before < 0, "", trained.titles[before]))
        notes.add("Nodes", f"{int((before < 0).sum()):,} of them new to the model")
    train, val = (np.flatnonzero(np.isin(before, part)) for part in trained.split[:2])
    labels, seen = unknown(trained.labels, len(before)), np.concatenate([train, val])
    labels[seen] = trained.labels[before[seen]]
    split = Split(train, val, np.empty(0, int))
    kind = {"classes": trained.classes, "label_kind": trained.label_kind}
    return replace(new, labels=labels, split=split, notes=notes, **kind)


def is_unchanged(alike: Any, trained: Any) -> bool:
    """Whether what `like` made has just the nodes, edges and features of the training."""
    if isinstance(alike, GraphSet):
        same = np.array_equal(alike.ids, trained.ids) and np.array_equal(
            alike.starts, trained.starts
        )
        return same and is_unchanged(alike.nodes, trained.nodes)
    new, old = alike.graph, trained.graph
    pairs = (
        (alike.ids, with_names(trained).ids),
        (new.indptr, old.indptr),
        (new.sources, old.sources),
    )
    return (
        all(np.array_equal(*pair) for pair in pairs)
        and np.array_equal(new.edge_weights(np.float32), old.edge_weights(np.float32))
        and np.array_equal(new.edge_features, old.edge_features)
        and bool(_equal_rows(alike.features, trained.features).all())
    )


def with_truth(alike: Any, given: Any, whole: bool) -> Any:
    """What `like` made of `given`, with a test part on which the model can fairly be scored.

    That is given's own, unless it is empty, the training saw some of it, or the `whole` is asked
    for. Then it is all that has a label, and that was neither trained nor validated on.
    """
    given = given if isinstance(given, GraphSet) else with_names(given)
    unseen = np.flatnonzero(is_labelled(given.labels) & ~is_labelled(alike.labels))
    test = given.split.test
    if whole or not (len(test) and np.isin(test, unseen).all()):
        test = unseen
    labels = alike.labels.copy()
    if len(test):
        labels[test] = _in_terms_of(alike, given, given.labels[test])
    return replace(alike, labels=labels, split=alike.split._replace(test=test))


def _in_terms_of(trained: Any, given: Any, labels: Array) -> Array:
    """Some of given's labels, with the classes or the columns numbered as in training."""
    if given.label_kind != trained.label_kind:
        raise InputError(
            f"the model was trained on labels of the kind {trained.label_kind}, and these were "
            f'read as {given.label_kind}; read them with label_kind="{trained.label_kind}"'
        )
    if labels.dtype.kind != "f":
        present, truth = np.unique(labels, return_inverse=True)
        return np.array([_class_number(given.classes[k], trained.classes) for k in present])[truth]
    if labels.ndim == 1:
        return labels
    absent = 0 if isinstance(given.classes, Listed) else np.nan
    found = np.full((len(labels), trained.n_classes), absent, labels.dtype)
    found[:, [_class_number(name, trained.classes) for name in given.classes]] = labels
    return found


def same_nodes(alike: OwnData, trained: OwnData, uses_features: bool = True) -> Array:
    """(N,) each node's number in the training, or -1 for a new one.

    Unrelated graphs share ids such as 0, 1, 2. So ids count only if edges or features agree too.
    """
    before = _numbers(alike.ids, trained.ids)
    shared = np.flatnonzero(before >= 0)
    by_id_alone = not uses_features or trained.scaling.kind == "none"  # `like` refuses any other
    if by_id_alone or _shares_edges(alike.graph, trained.graph, before):
        return before
    equal = _equal_rows(alike.features[shared], trained.features[before[shared]])
    return before if 2 * equal.sum() > len(shared) else np.full(len(before), -1)


def _of_molecules(new: Molecules, trained: Molecules) -> Notes:
    """The notes. A feature that no training atom had still has its first, random weights."""
    notes = without_split(new.notes)
    seen = trained.batch(trained.split.train)[0].features.indices
    if len(strange := np.setdiff1d(new.nodes.features.indices, seen)):
        atoms = new.nodes.features[:, strange].nonzero()[0]
        ids = new.ids[np.unique(np.searchsorted(new.starts, atoms, "right") - 1)]
        traits = some([ATOM_COLUMNS[k] for k in strange], 3)
        names = some([quote(name) for name in ids], 3)
        notes.add("Check", f"training saw no such atom ({traits}), so doubt: {names}")
    return notes


def _same_graphs(alike: GraphSet, trained: GraphSet) -> Array:
    """(G,) as `same_nodes`, by id, size and summed features, or else by a graph's content."""

    def traits(graphs: GraphSet) -> Sparse:
        nodes, starts = graphs.nodes, graphs.starts
        members = csr_array((np.ones(starts[-1]), np.arange(starts[-1]), starts))
        sizes = np.column_stack([np.ones(starts[-1]), nodes.graph.degrees, _of_edges(nodes.graph)])
        return csr_array(members @ hstack([csr_array(sizes), nodes.features]))

    before = _numbers(alike.ids, trained.ids)
    same = _equal_rows(traits(alike), traits(trained)[before]) & (before >= 0)
    if same.all():
        return before
    # Ids are often just places in a file, which change when it is sorted or grows at the top.
    known, places, counts = np.unique(_signatures(trained), return_index=True, return_counts=True)
    place_of = dict(zip(known[counts == 1].tolist(), places[counts == 1]))
    return np.where(same, before, [place_of.get(x, -1) for x in _signatures(alike).tolist()])


def _signatures(graphs: GraphSet) -> Array:
    """(G,) a number that does not depend on the order of a graph's nodes, and seldom on more.

    As in the Weisfeiler-Lehman test, each node mixes its neighbours' numbers a few times.
    """
    graph, features = graphs.nodes.graph, graphs.nodes.features
    x = features @ np.random.default_rng(0).random(features.shape[1]) + _of_edges(graph)
    adjacency = graph.matrix(graph.edge_weights(float))
    for _ in range(3):
        x = np.cos(x + (adjacency @ (x + 1)) / 3)
    return np.add.reduceat(x, graphs.starts[:-1]).round(9)


def _of_edges(graph: Graph) -> Array:
    """(N,) one number for the features of each node's edges, or 0 without them."""
    if graph.edge_features is None:
        return np.zeros(graph.n_nodes)
    mix = np.random.default_rng(1).random(graph.n_edge_features)
    return graph.sum_by_target(graph.edge_features @ mix)


def _like_set(new: Dataset, trained: OwnData) -> OwnData:
    if trained.reading.get("degrees"):
        _check_edges(new.graph, trained.graph)
        return with_degrees(with_names(new))
    return _like_graph(new, trained, uses_features=True)


def _like_graph(given: Dataset, trained: OwnData, uses_features: bool) -> OwnData:
    new = with_names(given)
    _check_edges(new.graph, trained.graph)
    if trained.sides is not None and new.sides is None:
        raise InputError("the model was trained on two sides: read these with bipartite=True")
    notes = without_split(new.notes)
    if encoded := [encoding["column"] for encoding in trained.encodings]:
        _note_encoded(encoded, notes)
    if not uses_features or trained.scaling.kind == "none":
        _check_known(new, trained)
    if _is_scaled_alike(given, trained):
        features = new.features  # and not the raw ones, since a program may have changed these
    elif not uses_features:
        features = csr_array((len(new.ids), trained.n_features))
    elif trained.scaling.kind == "none":
        features = _neighbours(new, trained)
        if new.raw is not None:
            _same_columns(new, trained, notes)  # objects to a matrix that the model could not use
    else:
        features = trained.scaling.apply(_same_columns(new, trained, notes))
    return replace(
        new, features=features, columns=trained.columns, scaling=trained.scaling, raw=None,
        notes=notes, reading=new.reading | {"encodings": trained.encodings},
        sides=None if trained.sides is None else new.sides,
    )  # fmt: skip


def _is_scaled_alike(new: Dataset, trained: OwnData) -> bool:
    """Whether its features are the model's already. Those without names go by their position."""
    if new.n_features != trained.n_features:
        return False
    if not isinstance(new, OwnData):
        return True
    return (
        (new.columns, new.encodings) == (trained.columns, trained.encodings)
        and all(map(np.array_equal, new.scaling, trained.scaling))
        and (trained.scaling.kind != "none" or np.array_equal(new.ids, trained.ids))
    )


def _check_edges(new: Graph, trained: Graph) -> None:
    """They must be of the kind that the model knows, if there are any."""
    if not new.n_links:
        return
    for kind, option, was, now in (
        ("directed", "directed=True (--directed)", trained.directed, new.directed),
        ("weighted", "weights= (--weight)", trained.weights is not None, new.weights is not None),
    ):
        if was and not now:
            raise InputError(f"the model was trained on {kind} edges: read these with {option}")
        if now and not was:
            raise InputError(
                f"the model was trained on un{kind} edges: read these without {option}"
            )


def _check_known(new: OwnData, trained: OwnData) -> None:
    """A model without features knows a node only by its id, which another graph may reuse."""
    if _shares_edges(new.graph, trained.graph, _numbers(new.ids, trained.ids)) is False:
        raise InputError(
            "this model uses no features, so it knows only the graph that it was trained on. "
            "This one has the same ids, but few of the same edges.\nTrain a model on this graph, "
            "or add its edges to those of the training."
        )


def _shares_edges(new: Graph, old: Graph, before: Array) -> bool | None:
    """Whether most edges among the shared ids are in both graphs; None if either has none."""
    n, shared = old.n_nodes, np.isin(np.arange(old.n_nodes), before)

    def numbered(sources: Array, targets: Array, kept: Array) -> Array:
        return (targets.astype(np.int64) * n + sources)[kept & (sources != targets)]

    sources, targets = before[new.sources], before[new.targets]
    now = numbered(sources, targets, (sources >= 0) & (targets >= 0))
    then = numbered(old.sources, old.targets, shared[old.sources] & shared[old.targets])
    fewer, more = sorted((len(now), len(then)))
    if not fewer:
        return None
    by_chance = more / (shared.sum() * (shared.sum() - 1))
    return bool(np.isin(now, then, assume_unique=True).sum() / fewer >= (1 + by_chance) / 2)


def _numbers(ids: Array, known: Array) -> Array:
    """Each id's place among the known ones, or -1."""
    return pd.Index(known, dtype=object).get_indexer(pd.Index(ids, dtype=object))


def _equal_rows(a: Sparse, b: Sparse) -> Array:
    """(R,) whether the rows agree, apart from rounding."""
    return abs(a - b).sum(axis=1) <= 1e-6 * abs(a).sum(axis=1)


def _class_number(name: str, classes: list[str]) -> int:
    """By its spelling, or else in any letter case if only one class fits."""
    alike = [known for known in classes if known.casefold() == name.casefold()]
    if name not in classes and len(alike) != 1:
        raise InputError(
            f"the model knows no class {quote(name)}, only {some([*map(quote, classes)])}.\n"
            "Spell it as in training, or leave it out of the score with unlabelled= (--unlabelled)."
        )
    return classes.index(name if name in classes else alike[0])


def _note_encoded(names: list[str], notes: Notes) -> None:
    """The reader did not know that the model has a use for these columns."""
    for at, (topic, text) in reversed(list(enumerate(notes))):
        listed, _, why = text.partition(" (not ")
        if topic == "Ignored" and why:
            rest = [name for name in listed.split(", ") if name not in names]
            notes[at : at + 1] = [(topic, f"{', '.join(rest)} (not in the model)")] if rest else []
    notes[:] = [note for note in notes if not note[1].startswith("none, so a node")]
    notes.add("Features", f"{some(names)}, encoded as in training")


def _neighbours(new: OwnData, trained: OwnData) -> Sparse:
    """The adjacency matrix, with each node in the column that it had in training."""
    before = _numbers(new.ids, trained.ids)
    if (before < 0).any():
        raise InputError(
            "this model was trained without features, so it has a vector for each node that it "
            f"saw, and none for {count(int((before < 0).sum()), 'new node')} such as "
            f"{quote(new.ids[before.argmin()])}.\nTrain again on the grown tables, in which the "
            "new nodes need no labels."
        )
    graph = new.graph
    entries = np.ones(graph.n_edges), (graph.targets, before[graph.sources])
    return csr_array(entries, shape=(graph.n_nodes, trained.n_features))


def _same_columns(new: OwnData, trained: OwnData, notes: Notes) -> Sparse:
    """The raw features in the trained order: the columns by name, the matrix, the encoded."""
    if new.raw is None:
        raise InputError(
            "this data has only the scaled features of another run; read it from its files"
        )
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
