"""The Transformer's attention (Vaswani et al. 2017), along the edges of a graph.

You may call aggregate_backward and edge_softmax_backward, which stand beside their forwards.

Write dot_product_attention_backward at the end of this file. Do not change its arguments in
place.

    python -m ngat_np.exercises check . dot_product_attention
    python -m ngat_np.exercises hint dot_product_attention
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array
from ngat_np.graph import Graph
from ngat_np.ops.aggregate import AggregateCache, aggregate
from ngat_np.ops.edge_softmax import EdgeSoftmaxCache, edge_softmax


class DotProductCache(NamedTuple):
    graph: Graph
    queries: Array  # (N, d)
    keys: Array  # (N, d)
    softmax: EdgeSoftmaxCache
    aggregate: AggregateCache


def dot_product_attention(
    graph: Graph, queries: Array, keys: Array, values: Array
) -> tuple[Array, DotProductCache]:
    """out_i = Σ_j softmax_j(q_i · k_j / √d) v_j over the neighbours j.

    queries (N, d), keys (N, d), values (N, C) -> (N, C).
    """
    products = np.sum(queries[graph.targets] * keys[graph.sources], axis=1)
    weights, softmax_cache = edge_softmax(graph, products / keys.shape[1] ** 0.5)
    out, aggregate_cache = aggregate(graph, weights, values)
    return out, DotProductCache(graph, queries, keys, softmax_cache, aggregate_cache)


# cache is the forward's second result or, if it has only one, its arguments.
def dot_product_attention_backward(d_out, cache):
    """Return d_queries (N, d), d_keys (N, d), d_values (N, C)."""
    raise NotImplementedError  # your code goes here
