"""Many graphs, each with one label. They are kept as one graph with no edge between them."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ngat_np.arrays import Array, Sparse
from ngat_np.block import ranges
from ngat_np.data.column_scaling import UNUSED, Scaling, fit_scaling, unscaled
from ngat_np.data.dataset import NO_SPLIT, Dataset, Split, as_split
from ngat_np.data.labels import FORMS, as_labels, is_labelled, strata
from ngat_np.data.notes import Notes
from ngat_np.data.own import OwnData
from ngat_np.data.splits import stratified_split
from ngat_np.errors import InputError
from ngat_np.graph import Graph, Transpose

VALIDATION = 0.1  # the share of the training folds that picks the epoch


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GraphBatch(Graph):
    """Some of a set's graphs. They were checked with the set, and a batch need not do it again."""

    sizes: Array  # (G,) the nodes of each graph
    whole: Graph  # that of the set
    nodes: Array  # (N,) their numbers there
    edges: Array  # (E,) likewise

    @property
    def starts(self) -> Array:
        """(G + 1,) where each graph's nodes start."""
        return np.concatenate([[0], np.cumsum(self.sizes)])

    @cached_property
    def parts(self) -> Array:
        """(N,) the graph of each node."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @cached_property
    def transpose(self) -> Transpose:
        """A graph's edges lie together in both orders, so the set's sorting holds here too."""
        indptr, targets, edges = self.whole.transpose
        counts = indptr.take(self.nodes + 1) - indptr.take(self.nodes)
        here = (
            np.concatenate([[0], np.cumsum(counts)]),
            targets.take(self.edges) + (self.sources - self.whole.sources.take(self.edges)),
            edges.take(self.edges) + (np.arange(self.n_edges) - self.edges),
        )
        return Transpose(*(x.astype(np.int32) for x in here))

    def _fault_of_edges(self) -> str:
        return ""


@dataclass(frozen=True, eq=False, repr=False)
class GraphSet:
    """The nodes of graph g are `starts[g]:starts[g + 1]`, and the split names graphs."""

    name: str
    nodes: Dataset  # of all graphs together, without labels
    starts: Array  # (G + 1,)
    labels: Array  # (G,) from 0 to C - 1, and -1 for none; data/labels.py has the other kinds
    split: Split
    ids: Array = field(default_factory=lambda: np.empty(0))  # (G,) text; by default the numbers
    classes: list[str] = field(default_factory=list)
    notes: Notes = field(default_factory=Notes)  # what the reader of a user's files understood
    marks_test: bool = False  # whether the user, and not chance, chose the test graphs
    label_kind: str = field(default="class", kw_only=True)

    task = "graphs"

    def __post_init__(self) -> None:
        labels, kind = as_labels(self.labels, self.label_kind)
        vars(self).update(labels=labels, label_kind=kind)
        graph, n = self.nodes.graph, len(labels)
        ends = self.starts[0], self.starts[-1], len(self.starts)
        if ends != (0, graph.n_nodes, n + 1) or (np.diff(self.starts) < 1).any():
            raise InputError("every graph needs one label and at least one node")
        member = np.repeat(np.arange(n), np.diff(self.starts))
        if (member[graph.sources] != member[graph.targets]).any():
            raise InputError("an edge joins the nodes of two different graphs")
        object.__setattr__(self, "split", as_split(self.split, n))
        used = np.concatenate(self.split)
        if not is_labelled(labels)[used].all() or len(np.unique(used)) < len(used):
            raise InputError("the split names a graph twice, or one that has no label")
        if not len(self.ids):
            object.__setattr__(self, "ids", np.arange(n).astype(str).astype(object))
        if not self.classes:
            object.__setattr__(self, "classes", [str(k) for k in range(FORMS[kind].width(labels))])

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def n_features(self) -> int:
        """F, of a node."""
        return self.nodes.n_features

    @property
    def n_classes(self) -> int:
        """C."""
        return len(self.classes)

    def for_seed(self, seed: int) -> "GraphSet":
        """The split is the same for every seed."""
        return self

    def batch(self, graphs: Array) -> tuple[Dataset, Array]:
        """These graphs side by side, as one block-diagonal graph, and where each starts in it."""
        whole, first = self.nodes.graph, self.starts[graphs]
        sizes = self.starts[np.add(graphs, 1)] - first
        nodes, starts = ranges(first, sizes), np.concatenate([[0], np.cumsum(sizes)])
        n_edges = whole.indptr[first + sizes] - whole.indptr[first]
        edges = ranges(whole.indptr[first], n_edges)
        graph = GraphBatch(
            np.concatenate([[0], np.cumsum(whole.degrees.take(nodes))]),
            whole.sources.take(edges) + np.repeat(starts[:-1] - first, n_edges),
            whole.directed,
            **whole.carried_by(edges),
            sizes=sizes,
            whole=whole,
            nodes=nodes,
            edges=edges,
        )
        return unlabelled(self.name, graph, _rows(self.nodes.features, nodes)), starts

    def folds(self, count: int = 10, seed: int = 0) -> list["GraphSet"]:
        """The same graphs with `count` splits, so that each labelled graph is tested on once.

        Every fold has the classes in the same shares. Validation takes a tenth of the others.
        """
        if self.marks_test:
            raise InputError(
                "this data marks its own test graphs, and folds would train on them.\n"
                'Leave out the folds, or pass over the marks with split="none" (--split none).'
            )
        if seed < 0:
            raise InputError(f"seed must be at least 0, not {seed}")
        groups = strata(self.labels)
        known = np.flatnonzero(groups >= 0)
        rarest = np.unique(groups[known], return_counts=True)[1].min(initial=len(known))
        if not (isinstance(count, Integral) and 2 <= count <= rarest):
            which = "of the rarest class" if rarest < len(known) else "with a label"
            raise InputError(
                f"folds must be at least 2, and at most the {rarest:,} graphs {which}, not {count}"
            )
        folds = [replace(self, split=split) for split in self._fold_splits(groups, count, seed)]
        fitted = _is_fitted(self.nodes)
        return [fold.scaled() if fitted else fold.with_edges_scaled() for fold in folds]

    def _fold_splits(self, classes: Array, count: int, seed: int) -> Iterator[Split]:
        from sklearn.model_selection import StratifiedKFold

        known = np.flatnonzero(classes >= 0)
        cutter = StratifiedKFold(count, shuffle=True, random_state=seed % 2**32)
        for _, test in cutter.split(known, classes[known]):
            others = classes.copy()
            others[known[test]] = -1
            yield stratified_split(others, seed, val=VALIDATION, test=0)._replace(test=known[test])

    def scaled(self) -> "GraphSet":
        """With a scaling that is fitted to the training graphs alone, or to all if none are.

        A tag stays a 1 among 0s, so that a sum over nodes counts it. A word is used if two
        training nodes have it.
        """
        nodes, train = self.nodes, self.split.train
        if not isinstance(nodes, OwnData) or nodes.raw is None:
            raise InputError("these graphs keep only scaled features; read them from their files")
        values = nodes.raw.values
        rows = (
            ranges(self.starts[train], np.diff(self.starts)[train]) if len(train) else slice(None)
        )
        seen, numeric = values[rows], values.shape[1] - nodes.n_encoded
        terms = unscaled(nodes.n_encoded)
        is_word = [one["kind"] == "text" for one in nodes.encodings for _ in one["terms"]]
        terms.spread[np.array(is_word, bool) & (seen[:, numeric:].sum(axis=0) < 2)] = UNUSED
        scaling = Scaling(*map(np.concatenate, zip(fit_scaling(seen[:, :numeric]), terms)))
        nodes = replace(nodes, scaling=scaling, features=scaling.apply(values))
        return replace(self, nodes=nodes).with_edges_scaled()

    def with_edges_scaled(self) -> "GraphSet":
        """The same for the edge features, if they were read from columns."""
        nodes, columns = self.nodes, getattr(self.nodes, "edge_columns", None)
        if columns is None or columns.values is None or not len(self.split.train):
            return self
        owners = np.searchsorted(self.starts, columns.ends[0], "right") - 1
        columns = columns.fitted(np.isin(owners, self.split.train))
        changes: dict[str, Any] = {"graph": columns.put_on(nodes.graph), "edge_columns": columns}
        return replace(self, nodes=replace(nodes, **changes))

    def summary(self) -> dict[str, str | int]:
        """Name and sizes, of all graphs together."""
        mine: dict[str, str | int] = {"graphs": len(self), "classes": self.n_classes}
        if isinstance(self.nodes, OwnData):  # each tag counts, as in the papers
            mine["features"] = len(self.nodes.scaling.measured)
        return self.nodes.summary() | {"name": self.name} | mine

    def __repr__(self) -> str:
        text = "{name}: {graphs:,} graphs, {nodes:,} nodes, {edges:,} edges, "
        labels = FORMS[self.label_kind].wording.format(self.n_classes)
        return (text + "{features:,} features, ").format(**self.summary()) + labels


def _rows(matrix: Sparse, rows: Array) -> Sparse:
    """matrix[rows], in a fraction of the time that SciPy takes for so few."""
    first = matrix.indptr.take(rows)
    counts = matrix.indptr.take(rows + 1) - first
    entries, indptr = ranges(first, counts), np.zeros(len(rows) + 1, matrix.indptr.dtype)
    np.cumsum(counts, out=indptr[1:])
    parts = matrix.data.take(entries), matrix.indices.take(entries), indptr
    return csr_array(parts, shape=(len(rows), matrix.shape[1]))


def _is_fitted(nodes: Dataset) -> bool:
    """Whether the features depend on which graphs are for training."""
    if not isinstance(nodes, OwnData):
        return False
    has_words = any(one["kind"] == "text" for one in nodes.encodings)
    return has_words or bool(nodes.scaling.measured.any())


def unlabelled(name: str, graph: Graph, features: Any) -> Dataset:
    """Nodes and their features alone."""
    return Dataset(name, graph, features, np.full(graph.n_nodes, -1), NO_SPLIT)
