"""An undirected graph in compressed sparse row (CSR) form."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from ngat_np.arrays import Array, Sparse
from ngat_np.errors import InputError

HUB = 256  # neighbours, above which a running sum in float32 loses digits that matter


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """Edge e carries a message from node `sources[e]` to node `targets[e]`.

    Edges are sorted by target: those into node i are `indptr[i]:indptr[i + 1]`. Each edge is
    stored in both directions and each node has one self-loop, so no neighbourhood is empty.
    The ops rely on all three, and `from_edges` sees to them. The arrays are read-only.
    """

    indptr: Array  # (N + 1,)
    sources: Array  # (E,)

    def __post_init__(self) -> None:
        indptr = _node_numbers(self.indptr, np.size(self.sources) + 1, "indptr")
        sources = _node_numbers(self.sources, len(indptr) - 1)
        object.__setattr__(self, "indptr", _read_only(indptr))
        object.__setattr__(self, "sources", _read_only(sources))
        if fault := self._fault():
            raise InputError(f"this is no graph for the ops: {fault}. Use Graph.from_edges")

    def _fault(self) -> str:
        """Which of the ops' assumptions is broken, if one is."""
        if self.n_nodes < 1 or (self.indptr[0], self.indptr[-1]) != (0, self.n_edges):
            return "indptr must run from 0 to the number of edges"
        if (self.degrees < 1).any():
            return "indptr must rise, since every node has a self-loop"
        adjacency = self.matrix(np.ones(self.n_edges, bool))
        if not adjacency.has_canonical_format:
            return "the sources of each node must rise, without repeats"
        if not adjacency.diagonal().all():
            return "every node needs a self-loop"
        if not np.array_equal(adjacency.tocsc().indices, self.sources):
            return "every edge must be stored in both directions"
        return ""

    @classmethod
    def from_edges(cls, sources: ArrayLike, targets: ArrayLike, n_nodes: int) -> "Graph":
        """Join sources[k] and targets[k] both ways, merge repeats and add the self-loops."""
        if n_nodes < 1:
            raise InputError(f"a graph needs at least one node, not {n_nodes}")
        a, b = _node_numbers(sources, n_nodes), _node_numbers(targets, n_nodes)
        if len(a) != len(b):
            raise InputError(f"{len(a)} sources do not pair with {len(b)} targets")
        if 2 * len(a) + n_nodes >= 2**31:
            raise InputError("a graph can hold at most 2**31 stored edges")
        loops = np.arange(n_nodes, dtype=np.int32)
        ends = np.concatenate([a, b, loops]), np.concatenate([b, a, loops])
        adjacency = csr_array((np.ones(len(ends[0]), bool), ends), shape=(n_nodes, n_nodes))
        adjacency.sum_duplicates()
        return cls(adjacency.indptr, adjacency.indices)

    @property
    def n_nodes(self) -> int:
        """N."""
        return len(self.indptr) - 1

    @property
    def n_edges(self) -> int:
        """E: the stored edges, both directions and self-loops."""
        return len(self.sources)

    @property
    def n_links(self) -> int:
        """Distinct undirected edges between different nodes, as papers count them."""
        return (self.n_edges - self.n_nodes) // 2

    @cached_property
    def degrees(self) -> Array:
        """(N,) size of each neighbourhood, the node itself included."""
        return _read_only(np.diff(self.indptr))

    @cached_property
    def targets(self) -> Array:
        """(E,) the node that each edge points to."""
        return _read_only(np.repeat(np.arange(self.n_nodes, dtype=np.int32), self.degrees))

    @cached_property
    def reverse(self) -> Array:
        """(E,) the number of the edge that joins the same two nodes the other way."""
        return _read_only(self.matrix(np.arange(self.n_edges, dtype=np.int32)).tocsc().data)

    def edges_into(self, node: int) -> slice:
        """Where the neighbourhood of `node` lies in any (E,) array."""
        return slice(int(self.indptr[node]), int(self.indptr[node + 1]))

    def sum_by_target(self, values: Array) -> Array:
        """Add up values (E, ...) over each node's neighbourhood, giving (N, ...)."""
        values = self._on_edges(values)
        sums = np.add.reduceat(self.for_long_sums(values), self.indptr[:-1], axis=0)
        return sums.astype(values.dtype) if self.has_hub and values.dtype.kind == "f" else sums

    def sum_by_source(self, values: Array) -> Array:
        """Add up values (E, ...) over the edges that leave each node, giving (N, ...)."""
        return self.sum_by_target(self._on_edges(values)[self.reverse])

    def max_by_target(self, values: Array) -> Array:
        """The largest of values (E, ...) in each node's neighbourhood, giving (N, ...)."""
        return np.maximum.reduceat(self._on_edges(values), self.indptr[:-1], axis=0)

    def matrix(self, values: Array) -> Sparse:
        """The sparse (N, N) matrix with values[e] in row targets[e], column sources[e]."""
        entries = values, self.sources.copy(), self.indptr.copy()  # SciPy may write into them
        return csr_array(entries, shape=(self.n_nodes, self.n_nodes))

    @cached_property
    def has_hub(self) -> bool:
        """Whether some node has very many neighbours."""
        return bool(self.degrees.max() > HUB)

    def for_long_sums(self, x: Array) -> Array:
        """x, in float64 if it is float32 and will be added up over a hub's many neighbours."""
        return x.astype(np.float64) if self.has_hub and x.dtype == np.float32 else x

    def around(self, nodes: Array) -> tuple["Graph", Array]:
        """The subgraph of these nodes and their neighbours, and its nodes' numbers in this one."""
        adjacency = self.matrix(np.ones(self.n_edges, bool))
        kept = np.unique(adjacency[nodes].indices)
        sources, targets = adjacency[kept][:, kept].nonzero()
        return Graph.from_edges(sources, targets, len(kept)), kept

    def _on_edges(self, values: ArrayLike) -> Array:
        values = np.asarray(values)
        if values.shape[:1] != (self.n_edges,):
            raise InputError(f"{self.n_edges} edges need as many values, not shape {values.shape}")
        return values

    def __repr__(self) -> str:
        return f"Graph({self.n_nodes} nodes, {self.n_links} edges)"


def _node_numbers(values: ArrayLike, count: int, what: str = "an edge") -> Array:
    """A copy as int32, if all are integers from 0 to count - 1."""
    nodes = np.asarray(values)
    if nodes.ndim != 1 or (nodes.size and nodes.dtype.kind not in "iu"):
        raise InputError(f"a graph is made of lists of integers, not {nodes.dtype} {nodes.shape}")
    if nodes.size and not 0 <= nodes.min() <= nodes.max() < count:
        outside = nodes[(nodes < 0) | (nodes >= count)][0]
        kind = "position" if what == "indptr" else "node"
        raise InputError(f"{what} names {kind} {outside}, but {kind}s are 0 to {count - 1}")
    return nodes.astype(np.int32)


def _read_only(x: Array) -> Array:
    x.flags.writeable = False
    return x
