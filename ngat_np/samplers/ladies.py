"""LADIES (Zou et al. 2019): each layer draws only from the neighbours of the nodes that need it.

So every node that is drawn has an edge to a target, which FastGCN leaves to luck.
"""

from ngat_np.arrays import Array
from ngat_np.samplers.layerwise import Layerwise, spread


class Ladies(Layerwise):
    def chances(self, candidates: Array, importance: Array) -> Array:
        """p_j in proportion to Σ_i Â_ij² over the targets i, and `layer_size` in all."""
        return spread(self.recipe.layer_size, importance)
