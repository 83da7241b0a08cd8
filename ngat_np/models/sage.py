"""GraphSAGE (Hamilton et al. 2017): h_i ← σ(h_i W_self + mean of h_j W_around), K times.

That is GCN with two weights a layer, kept side by side in one matrix [W_self | W_around]. The
mean is over the neighbourhood, which here includes the node itself.
"""

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, Params, pad_rows
from ngat_np.graph import Graph
from ngat_np.models.gcn import GCN
from ngat_np.ops.convolve import ConvolveCache
from ngat_np.ops.glorot import glorot


class SAGE(GCN):
    power = 1.0  # the mean
    works_on_blocks = True

    def initial_params(self, rng: Generator) -> Params:
        """Each of GCN's weights (a, b), and a second beside it: (a, 2b)."""
        params = super().initial_params(rng)
        self.square.clear()
        return {k: np.hstack([glorot(len(w), w.shape[1], rng), w]) for k, w in params.items()}

    def propagate(self, graph: Graph, z: Array) -> tuple[Array, ConvolveCache]:
        """A node keeps the left half of its row, and adds the mean of the right halves around it.

        (N, 2d) -> (N, d).
        """
        d = z.shape[1] // 2
        z_self, z_around = z[:, :d], z[:, d:]
        mean, cache = super().propagate(graph, z_around)
        return z_self[: graph.n_nodes] + mean, cache

    def propagate_backward(self, d_out: Array, cache: ConvolveCache) -> Array:
        """The left half gets d_out as it is, and the right half through the mean: d_z (N, 2d)."""
        d_around = super().propagate_backward(d_out, cache)
        d_self = pad_rows(d_out, len(d_around))  # in a block, only the targets kept their left half
        return np.hstack([d_self, d_around])

    def used_settings(self) -> set[str]:
        """Its middle layers are not square, but their right halves start as if they were."""
        return super().used_settings() | ({"init"} if self.recipe.depth > 2 else set())
