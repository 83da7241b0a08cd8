"""FastGCN (Chen et al. 2018): each layer draws nodes from the whole graph, whatever the batch.

That is cheap, but on a large sparse graph few of them are next to a target.
"""

from functools import cached_property

import numpy as np

from ngat_np.arrays import Array
from ngat_np.samplers.layerwise import Layerwise, spread


class FastGCN(Layerwise):
    def chances(self, candidates: Array, importance: Array) -> Array:
        """The same in every step. A node that is no candidate needs no toss: it has no edge."""
        return self.everyones_chances[candidates]

    @cached_property
    def everyones_chances(self) -> Array:
        """(N,) p_j in proportion to Σ_i Â_ij² over all nodes i, and `layer_size` in all."""
        graph = self.graph
        shares = self.squared_shares(graph.targets, np.arange(graph.n_edges, dtype=np.int32))
        return spread(self.recipe.layer_size, np.bincount(graph.sources, shares))
