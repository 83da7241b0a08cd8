"""A graph in compressed sparse row (CSR) form. Edges may have directions, weights and features."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, diags_array

from ngat_np.arrays import Array, Sparse, floats
from ngat_np.errors import DirectedGraphError, InputError
from ngat_np.segments import HUB, add_up, largest


class Transpose(NamedTuple):
    """The edges sorted by source: those out of node j are `edges[indptr[j]:indptr[j + 1]]`."""

    indptr: Array  # (S + 1,)
    targets: Array  # (E,) of the edges in that order
    edges: Array  # (E,) their numbers in the graph


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """Edge e carries a message from node `sources[e]` to node `targets[e]`.

    Edges are sorted by target: those into node i are `indptr[i]:indptr[i + 1]`. Each node has
    one self-loop, so no neighbourhood is empty, and an undirected edge is stored in both
    directions. The ops rely on all three, and `from_edges` sees to them. The arrays are read-only.

    Args:
        indptr: (N + 1,) where each node's edges start.
        sources: (E,) the node that each edge comes from.
        directed: Whether an edge may lack its reverse.
        weights: (E,) numbers above 0, or None if all edges count alike.
        edge_features: (E, F), or None.

    Raises:
        InputError: If the arrays break these rules.

    Example:
        >>> path = ng.Graph.from_edges([0, 1], [1, 2], n_nodes=3)
        >>> path.sources.tolist(), path.targets.tolist()
        ([0, 1, 0, 1, 2, 1, 2], [0, 0, 1, 1, 1, 2, 2])
    """

    indptr: Array  # (N + 1,)
    sources: Array  # (E,)
    directed: bool = False
    weights: Array | None = None  # (E,) above 0; None if all edges count alike
    edge_features: Array | None = None  # (E, F) in float32

    def __post_init__(self) -> None:
        indptr = _numbers(self.indptr, np.size(self.sources) + 1, "indptr names position")
        object.__setattr__(self, "indptr", _read_only(indptr))
        object.__setattr__(self, "sources", _read_only(_numbers(self.sources, self.n_sources)))
        if self.weights is not None:
            weights = floats(self.weights, (self.n_edges,), float).copy()
            object.__setattr__(self, "weights", _read_only(weights))
        if self.edge_features is not None:
            features = _features(self.edge_features, self.n_edges)
            object.__setattr__(self, "edge_features", _read_only(features))
        if fault := self._fault() or self._fault_of_edges():
            raise InputError(f"this is no graph for the ops: {fault}. Use Graph.from_edges")

    @classmethod
    def from_edges(
        cls, sources: ArrayLike, targets: ArrayLike, n_nodes: int, *, directed: bool = False,
        weights: ArrayLike | None = None, edge_features: ArrayLike | None = None,
    ) -> "Graph":  # fmt: skip
        """Join sources[k] to targets[k], both ways unless directed, and add the self-loops.

        Repeated edges are merged, and their weights add up. An edge of weight 0 is no edge. A
        self-loop that is not listed gets the mean weight of the edges into its node, or else of
        those out of it, so that the weights' unit does not matter.

        `edge_features` has a row for each listed edge. A merged edge gets the mean of its rows,
        and a self-loop that is not listed gets zeros.
        """
        if n_nodes < 1:
            raise InputError(f"a graph needs at least one node, not {n_nodes}")
        a, b = _numbers(sources, n_nodes), _numbers(targets, n_nodes)
        if len(a) != len(b):
            raise InputError(f"{len(a)} sources do not pair with {len(b)} targets")
        if 2 * len(a) + n_nodes >= 2**31:
            raise InputError("a graph can hold at most 2**31 stored edges")
        values = np.ones(len(a), bool) if weights is None else floats(weights, (len(a),), float)
        if weights is not None and len(bad := np.flatnonzero(~(values >= 0) | np.isinf(values))):
            raise InputError(f"edge {bad[0]} has the weight {values[bad[0]]}; it must be 0 or more")

        listed = csr_array((values, (b, a)), shape=(n_nodes, n_nodes))
        loops = listed.diagonal()
        between = listed if weights is None else listed - diags_array(loops)
        between = csr_array(between if directed else between + between.T)
        if weights is not None:
            for side in (between, csr_array(between.T)):
                means = side.sum(axis=1) / np.maximum(np.diff(side.indptr), 1)
                loops = np.where(loops > 0, loops, means)
            loops = np.where(loops > 0, loops, 1)
        diagonal = np.ones(n_nodes, bool) if weights is None else loops
        whole = csr_array(between + diags_array(diagonal, dtype=values.dtype))
        whole.sort_indices()
        graph = cls(whole.indptr, whole.indices, directed, None if weights is None else whole.data)
        if edge_features is None:
            return graph
        real = values > 0
        rows = _features(edge_features, len(a))[real]
        return replace(graph, edge_features=graph.mean_on_edges(a[real], b[real], rows))

    @property
    def n_nodes(self) -> int:
        """N: the nodes that get an output."""
        return len(self.indptr) - 1

    @property
    def n_sources(self) -> int:
        """The nodes that give an input: the same N, except in a sampled `Block`."""
        return self.n_nodes

    @property
    def n_edges(self) -> int:
        """E: the stored edges, with the self-loops and both directions of an undirected edge."""
        return len(self.sources)

    @property
    def n_links(self) -> int:
        """Distinct edges between different nodes, as papers count them."""
        return (self.n_edges - self.n_nodes) // (1 if self.directed else 2)

    @property
    def n_edge_features(self) -> int:
        """F, which is 0 if the edges have no features."""
        return 0 if self.edge_features is None else self.edge_features.shape[1]

    @cached_property
    def degrees(self) -> Array:
        """(N,) size of each neighbourhood, the node itself included."""
        return _read_only(np.diff(self.indptr))

    @cached_property
    def totals(self) -> Array:
        """(N,) the weight of all edges into each node, which without weights is its degree."""
        if self.weights is None:
            return self.degrees
        return _read_only(self.sum_by_target(self.weights))

    @cached_property
    def log_shares(self) -> Array:
        """(E,) ln of each edge's weight over the largest into the same node."""
        logs = np.log(self.edge_weights(float))
        return _read_only(logs - self.max_by_target(logs)[self.targets])

    @cached_property
    def targets(self) -> Array:
        """(E,) the node that each edge points to."""
        return _read_only(np.repeat(np.arange(self.n_nodes, dtype=np.int32), self.degrees))

    @cached_property
    def loops(self) -> Array:
        """(N,) the number of each node's self-loop."""
        targets = np.repeat(np.arange(self.n_nodes, dtype=np.int32), self.degrees)
        return _read_only(np.flatnonzero(self.sources == targets))  # `targets` would stay in memory

    @cached_property
    def transpose(self) -> Transpose:
        """The same edges, found from their sources."""
        by_source = self.matrix(np.arange(self.n_edges, dtype=np.int32)).tocsc()
        return Transpose(*map(_read_only, (by_source.indptr, by_source.indices, by_source.data)))

    @property
    def reverse(self) -> Array:
        """(E,) the number of the edge that joins the same two nodes the other way."""
        if self.directed:
            raise DirectedGraphError("a directed graph's edges have no reverse; use sum_by_source")
        return self.transpose.edges

    @property
    def starts(self) -> Array:
        """(G + 1,) where each graph's nodes start: [0, N], unless this is a batch of graphs."""
        return np.array([0, self.n_nodes])

    @cached_property
    def parts(self) -> Array:
        """(N,) the number of each node's connected part or, in a batch, of its graph."""
        from scipy.sparse.csgraph import connected_components  # slow to import

        return _read_only(connected_components(self.matrix(np.ones(self.n_edges, bool)))[1])

    @cached_property
    def has_hub(self) -> bool:
        """Whether some node has very many neighbours."""
        return bool(self.degrees.max() > HUB)

    def edge_weights(self, dtype: type | np.dtype) -> Array:
        """(E,) the weights, in float64, or ones of this type if there are none."""
        return np.ones(self.n_edges, dtype) if self.weights is None else self.weights

    def required_edge_features(self) -> Array:
        """(E, F) the edge features, for a step that cannot do without them."""
        if self.edge_features is None:
            raise InputError("this step needs edge features, and the graph has none")
        return self.edge_features

    def carried_by(self, edges: Array) -> dict[str, Any]:
        """The weights and features of the edges with these numbers, as keywords for a graph."""
        both = {"weights": self.weights, "edge_features": self.edge_features}
        return {name: None if x is None else x.take(edges, axis=0) for name, x in both.items()}

    def mean_on_edges(self, sources: Array, targets: Array, rows: Array) -> Array:
        """(E, F) for each edge the mean of the rows (R, F) that name its ends, or else 0."""
        which = np.arange(len(rows))
        if not self.directed:
            sources, targets = np.r_[sources, targets], np.r_[targets, sources]
            which = np.tile(which, 2)
        n = np.int64(self.n_sources)
        edges = np.searchsorted(n * self.targets + self.sources, n * targets + sources)
        shares = 1 / np.bincount(edges)[edges]
        return csr_array((shares, (edges, which)), shape=(self.n_edges, len(rows))) @ rows

    def edges_into(self, node: int) -> slice:
        """Where the neighbourhood of `node` lies in any (E,) array."""
        return slice(int(self.indptr[node]), int(self.indptr[node + 1]))

    def sum_by_target(self, values: Array) -> Array:
        """Add up values (E, ...) over each node's neighbourhood, giving (N, ...)."""
        return add_up(self.indptr, self._on_edges(values))

    def sum_by_source(self, values: Array) -> Array:
        """Add up values (E, ...) over the edges that leave each node, giving (N, ...)."""
        return add_up(self.transpose.indptr, self._on_edges(values), self.transpose.edges)

    def max_by_target(self, values: Array) -> Array:
        """The largest of values (E, ...) in each node's neighbourhood, giving (N, ...)."""
        return largest(self.indptr, self._on_edges(values))

    def matrix(self, values: Array) -> Sparse:
        """The sparse (N, N) matrix with values[e] in row targets[e], column sources[e].

        With values (E, M) it is (N M, N M), and node i has row and column i M + m in head m.
        """
        if np.ndim(values) == 1:
            entries = values, self.sources.copy(), self.indptr.copy()  # SciPy may write into them
            return csr_array(entries, shape=(self.n_nodes, self.n_sources))
        m = np.shape(values)[1]
        rows, columns = (m * ends[:, None] + np.arange(m) for ends in (self.targets, self.sources))
        shape = self.n_nodes * m, self.n_sources * m
        return csr_array((np.ravel(values), (rows.ravel(), columns.ravel())), shape=shape)

    def vectors(self, z: Array) -> Array:
        """z as floats, if it has a vector for each node (N, d), or for each head too (N, M, d)."""
        return floats(z, (self.n_sources, -1, -1) if np.ndim(z) == 3 else (self.n_sources, -1))

    def at_both_ends(self, t: Array, s: Array) -> tuple[Array, Array]:
        """The two as floats of one type, if t has a like row for each target as s for each source.

        In a block, t may go on to the other sources, whose rows are then not read.
        """
        s = floats(s, (self.n_sources, *np.shape(s)[1:]))
        t = floats(t, s.shape if np.shape(t) == s.shape else (self.n_nodes, *s.shape[1:]))
        return (t, s) if t.dtype == s.dtype else (t.astype(float), s.astype(float))

    def for_long_sums(self, x: Array) -> Array:
        """x, in float64 if it is float32 and will be added up over a hub's many neighbours."""
        return x.astype(np.float64) if self.has_hub and x.dtype == np.float32 else x

    def around(self, nodes: Array) -> tuple["Graph", Array]:
        """The subgraph of these nodes and their neighbours, and its nodes' numbers in this one."""
        adjacency = csr_array((self.edge_weights(bool), self.sources, self.indptr))
        kept = np.unique(adjacency[nodes].indices)
        return self.keep_nodes(kept), kept

    def keep_nodes(self, nodes: Array) -> "Graph":
        """These distinct nodes, numbered in this order, and all edges between them."""
        numbers = csr_array((np.arange(1, self.n_edges + 1), self.sources, self.indptr))
        part = numbers[nodes][:, nodes].sorted_indices()
        return Graph(part.indptr, part.indices, self.directed, **self.carried_by(part.data - 1))

    def keep_edges(self, kept: Array) -> "Graph":
        """The same nodes with the edges of this mask (E,), which keep their weights and features.

        Self-loops always stay, and an undirected edge stays if both its directions do. A self-loop
        that had the mean weight gets that of the edges left, or it would give the others away.
        """
        loops = self.sources == self.targets
        kept = loops | (kept if self.directed else kept & kept[self.reverse])
        listed = kept & ~loops if self.directed else kept & (self.sources < self.targets)
        weights = None
        if self.weights is not None:
            means = (self.totals / self.degrees)[self.targets]
            listed |= loops & ~np.isclose(self.weights / means, 1)
            weights = self.weights[listed]
        ends = self.sources[listed], self.targets[listed]
        graph = Graph.from_edges(*ends, self.n_nodes, directed=self.directed, weights=weights)
        if self.edge_features is None:
            return graph
        return replace(graph, edge_features=self.edge_features[kept])

    def _fault(self) -> str:
        """Which of the ops' assumptions about the arrays is broken, if one is."""
        if self.n_nodes < 1 or (self.indptr[0], self.indptr[-1]) != (0, self.n_edges):
            return "indptr must run from 0 to the number of edges"
        if (self.degrees < 1).any():
            return "indptr must rise, since every node has a self-loop"
        if self.weights is not None and not 0 < self.weights.min() <= self.weights.sum() < np.inf:
            return "weights must be above 0, with a finite sum"
        return ""

    def _fault_of_edges(self) -> str:
        adjacency = self.matrix(self.edge_weights(bool))
        if not adjacency.has_canonical_format:
            return "the sources of each node must rise, without repeats"
        if not adjacency.diagonal().all():
            return "every node needs a self-loop"
        if not self.directed:
            back = adjacency.tocsc()
            if (back.indices != self.sources).any() or (back.data != adjacency.data).any():
                return "an undirected edge must be stored in both directions, with one weight"
            features = self.edge_features
            if features is not None and (features != features[self.reverse]).any():
                return "the two directions of an undirected edge must have the same features"
        return ""

    def _on_edges(self, values: ArrayLike) -> Array:
        values = np.asarray(values)
        if values.shape[:1] != (self.n_edges,):
            raise InputError(f"{self.n_edges} edges need as many values, not shape {values.shape}")
        return values

    def __repr__(self) -> str:
        directed = "directed " if self.directed else ""
        weighted = "" if self.weights is None else "weighted "
        features = f" with {self.n_edge_features} features" if self.n_edge_features else ""
        edges = f"{self.n_links} {directed}{weighted}edges{features}"
        return f"{type(self).__name__}({self.n_nodes} nodes, {edges})"


def once_per_graph(function: Callable[..., Any]) -> Callable[..., Any]:
    """Remember the results of function(graph, ...) for as long as that graph lives."""
    results: WeakKeyDictionary[Graph, dict[tuple, Any]] = WeakKeyDictionary()

    @wraps(function)
    def remembered(graph: Graph, *args: Any) -> Any:
        known = results.get(graph) or results.setdefault(graph, {})
        if args not in known:
            known[args] = function(graph, *args)
        return known[args]

    return remembered


def _numbers(values: ArrayLike, count: int, fault: str = "an edge names node") -> Array:
    """A copy as int32, if all are integers from 0 to count - 1."""
    numbers = np.asarray(values)
    if numbers.ndim != 1 or (numbers.size and numbers.dtype.kind not in "iu"):
        found = f"{numbers.dtype} {numbers.shape}"
        raise InputError(f"a graph is made of lists of integers, not {found}")
    if numbers.size and not 0 <= numbers.min() <= numbers.max() < count:
        outside = numbers[(numbers < 0) | (numbers >= count)][0]
        raise InputError(f"{fault} {outside}, but those are 0 to {count - 1}")
    return numbers.astype(np.int32)


def _features(values: ArrayLike, count: int) -> Array:
    """A copy (count, F) as float32, if all are finite. One number an edge is one column."""
    rows = floats(np.reshape(values, (-1, 1)) if np.ndim(values) == 1 else values)
    if rows.ndim != 2 or len(rows) != count or not rows.shape[1]:
        raise InputError(f"{count} edges need as many rows of features, not shape {rows.shape}")
    with np.errstate(over="ignore"):
        rows = rows.astype(np.float32)
    if not np.isfinite(rows).all():
        edge = np.isfinite(rows).all(axis=1).argmin()
        raise InputError(f"the features of edge {edge} hold NaN or infinity")
    return rows


def _read_only(x: Array) -> Array:
    x.flags.writeable = False
    return x
