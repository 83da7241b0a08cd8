"""GAT's attention over neighbours (Section 3.2), with M heads and dropout on the weights."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, floats
from ngat_np.graph import Graph
from ngat_np.ops.activations import leaky_slope
from ngat_np.ops.aggregate import AggregateCache, aggregate, aggregate_backward
from ngat_np.ops.dropout import DropoutCache, dropout, dropout_backward
from ngat_np.ops.edge_softmax import EdgeSoftmaxCache, edge_softmax, edge_softmax_backward


class AdditiveCache(NamedTuple):
    graph: Graph
    slopes: Array  # (E, M)
    softmax: EdgeSoftmaxCache
    dropout: DropoutCache
    heads: list[AggregateCache]

    @property
    def weights(self) -> Array:
        """(E, M) the attention of each edge in each head, before dropout."""
        return self.softmax.weights


def additive_attention(
    graph: Graph, z: Array, as_target: Array, as_source: Array, rate: float, rng: Generator | None
) -> tuple[Array, AdditiveCache]:
    """Mix the neighbours by scores that are sums of one number from each end of the edge.

    For each head, out_i = Σ_j softmax_j(LeakyReLU(as_target_i + as_source_j)) z_j. GAT's score
    a · [z_i ‖ z_j] is such a sum. z (N, M, d), as_target and as_source (N, M) -> (N, M, d).
    """
    z = floats(z, (graph.n_sources, -1, -1))
    as_target, as_source = floats(as_target, z.shape[:2]), floats(as_source, z.shape[:2])
    sums = as_target[graph.targets] + as_source[graph.sources]
    slopes = leaky_slope(sums)
    weights, softmax_cache = edge_softmax(graph, slopes * sums)
    kept, dropout_cache = dropout(weights, rate, rng)
    outs, heads = zip(*(aggregate(graph, kept[:, m], z[:, m]) for m in range(z.shape[1])))
    cache = AdditiveCache(graph, slopes, softmax_cache, dropout_cache, list(heads))
    return np.stack(outs, axis=1), cache


def additive_attention_backward(d_out: Array, cache: AdditiveCache) -> tuple[Array, Array, Array]:
    """Undo the steps; then a node adds up the gradients of its edges in, and of its edges out.

    Returns d_z (N, M, d), d_as_target (N, M) and d_as_source (N, M).
    """
    graph = cache.graph
    d_out = floats(d_out, (graph.n_nodes, len(cache.heads), -1))
    d_kept, d_z = zip(*(aggregate_backward(d_out[:, m], c) for m, c in enumerate(cache.heads)))
    d_weights = dropout_backward(np.stack(d_kept, axis=1), cache.dropout)
    d_sums = cache.slopes * edge_softmax_backward(d_weights, cache.softmax)
    d_as_target = np.zeros((graph.n_sources, len(d_z)), d_sums.dtype)
    d_as_target[: graph.n_nodes] = graph.sum_by_target(d_sums)
    return np.stack(d_z, axis=1), d_as_target, graph.sum_by_source(d_sums)
