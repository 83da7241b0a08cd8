"""ChebNet (Defferrard et al. 2016): h ← σ(Σ_k T_k(L - I) h W_k), a learned spectral filter.

That is GCN with a weight for each Chebyshev polynomial T_k, kept side by side in one matrix
[W_0 | W_1 | ...]. The weights come first, since filtering the sparse features would fill them.
"""

from typing import Any

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, Params
from ngat_np.graph import Graph
from ngat_np.models.gcn import GCN
from ngat_np.ops.glorot import glorot


class ChebNet(GCN):
    order = 2  # of the polynomial, which is how many edges one layer reaches
    needs_symmetry = True  # with complex eigenvalues, the polynomials would grow without bound

    def initial_params(self, rng: Generator) -> Params:
        """Each of GCN's weights (a, b) as W_0, and `order` more beside it."""
        self.require_counts("order")
        params = super().initial_params(rng)
        self.square.clear()
        return {
            name: np.hstack([w, *(glorot(len(w), w.shape[1], rng) for _ in range(self.order))])
            for name, w in params.items()
        }

    def propagate(self, graph: Graph, z: Array) -> tuple[Array, Any]:
        """Σ_k T_k z_k, where z_k = h W_k is the k-th part of z: (N, (order + 1) d) -> (N, d)."""
        parts = np.hsplit(z, self.order + 1)
        terms, caches = zip(*(self.ops.chebyshev(graph, z_k, k) for k, z_k in enumerate(parts)))
        return np.sum([of_part[-1] for of_part in terms], axis=0), caches

    def propagate_backward(self, d_out: Array, cache: Any) -> Array:
        """Of each part's terms only the last was used, and it gets d_out: d_z, shaped like z."""
        d_parts = []
        for k, of_part in enumerate(cache):
            d_terms = np.stack([*[np.zeros_like(d_out)] * k, d_out])
            d_parts.append(self.ops.chebyshev_backward(d_terms, of_part))
        return np.hstack(d_parts)

    @property
    def rounds(self) -> None:  # type: ignore[override]
        """A layer mixes several times on one graph, so it is not trained on samples."""

    def used_settings(self) -> set[str]:
        """Its middle layers are not square, but their W_0 start as if they were."""
        return super().used_settings() | ({"init"} if self.recipe.depth > 2 else set())
