"""NGAT that can count its neighbours.

Attention takes a weighted mean, so two like neighbours give the same result as three. Scaling
that mean by the size of the neighbourhood puts the count back (after Zhang & Xie 2020).
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, Params
from ngat_np.graph import Graph
from ngat_np.models.ngat import NGAT
from ngat_np.ops.node_attention import NodeAttentionCache


class CountingCache(NamedTuple):
    attention: NodeAttentionCache
    counts: Array  # (N, 1)

    @property
    def weights(self) -> Array:
        """(E,) the attention a of each edge."""
        return self.attention.weights


class CountingNGAT(NGAT):
    works_on_blocks = True

    def propagate(self, graph: Graph, z: Array) -> tuple[Array, CountingCache]:
        """out_i = ln(1 + D_i) Σ_j a_ij z_j: (N, d) -> (N, d).

        D_i counts the node and its neighbours, or adds up their edges' weights. With D_i itself in
        place of its logarithm, a hub's state would explode in a few layers.
        """
        mean, cache = super().propagate(graph, z)
        counts = np.log1p(graph.totals[: graph.n_nodes, None]).astype(mean.dtype)
        return counts * mean, CountingCache(cache, counts)

    def propagate_backward(self, d_out: Array, cache: CountingCache) -> tuple[Array, Params]:
        """The counts are constants, so they only scale the gradient: d_z (N, d)."""
        return super().propagate_backward(cache.counts * d_out, cache.attention)
