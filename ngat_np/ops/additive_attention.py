"""GAT's attention over neighbours (Section 3.2), with M heads and dropout on the weights."""

from typing import NamedTuple

from numpy.random import Generator

from ngat_np.arrays import Array, Op
from ngat_np.graph import Graph
from ngat_np.ops.activations import LeakyCache, leaky_relu, leaky_relu_backward
from ngat_np.ops.aggregate import AggregateCache, aggregate, aggregate_backward
from ngat_np.ops.dropout import DropoutCache, dropout, dropout_backward
from ngat_np.ops.edge_add import EdgeAddCache, edge_add, edge_add_backward
from ngat_np.ops.edge_softmax import EdgeSoftmaxCache, edge_softmax, edge_softmax_backward


class AdditiveCache(NamedTuple):
    add: EdgeAddCache
    bend: LeakyCache
    softmax: EdgeSoftmaxCache
    dropout: DropoutCache
    aggregate: AggregateCache

    @property
    def weights(self) -> Array:
        """(E, M) the attention of each edge in each head, before dropout."""
        return self.softmax.weights


def additive_attention(
    graph: Graph, z: Array, as_target: Array, as_source: Array, rate: float, rng: Generator | None,
    *, edge_add: Op = edge_add, leaky_relu: Op = leaky_relu, edge_softmax: Op = edge_softmax,
    dropout: Op = dropout, aggregate: Op = aggregate,
) -> tuple[Array, AdditiveCache]:  # fmt: skip
    """Mix the neighbours by scores that are sums of one number from each end of the edge.

    For each head, out_i = Σ_j softmax_j(LeakyReLU(as_target_i + as_source_j)) z_j. GAT's score
    a · [z_i ‖ z_j] is such a sum. z (N, M, d), as_target and as_source (N, M) -> (N, M, d).
    """
    sums, add_cache = edge_add(graph, as_target, as_source)
    scores, bend_cache = leaky_relu(sums)
    weights, softmax_cache = edge_softmax(graph, scores)
    kept, dropout_cache = dropout(weights, rate, rng)
    out, aggregate_cache = aggregate(graph, kept, z)
    return out, AdditiveCache(add_cache, bend_cache, softmax_cache, dropout_cache, aggregate_cache)


def additive_attention_backward(
    d_out: Array, cache: AdditiveCache, *, aggregate_backward: Op = aggregate_backward,
    dropout_backward: Op = dropout_backward, edge_softmax_backward: Op = edge_softmax_backward,
    leaky_relu_backward: Op = leaky_relu_backward, edge_add_backward: Op = edge_add_backward,
) -> tuple[Array, Array, Array]:  # fmt: skip
    """The same steps, last to first: d_z (N, M, d), d_as_target (N, M) and d_as_source (N, M)."""
    d_kept, d_z = aggregate_backward(d_out, cache.aggregate)
    d_weights = dropout_backward(d_kept, cache.dropout)
    d_scores = edge_softmax_backward(d_weights, cache.softmax)
    d_sums = leaky_relu_backward(d_scores, cache.bend)
    d_as_target, d_as_source = edge_add_backward(d_sums, cache.add)
    return d_z, d_as_target, d_as_source
