"""JK-Net (Xu et al. 2018): K GCN layers, whose states are concatenated for the classifier.

That is NGAT's skeleton with fixed weights in place of both attentions, and one difference:
the first layer already mixes neighbours.
"""

from typing import Any

from numpy.random import Generator

from ngat_np.arrays import Array
from ngat_np.models.ablations import LGCN
from ngat_np.models.base import Inputs


class JKNet(LGCN):
    default_aggregator = "concat"

    @property
    def rounds(self) -> None:
        """Its first layer reads the whole graph, so it is not trained on samples."""

    def first_layer(self, inputs: Inputs, rng: Generator | None) -> tuple[Array, Any]:
        """Embed the features and mix them with the neighbours', Â X w0: (N, F) -> (N, d)."""
        z, embed_cache = super().first_layer(inputs, rng)
        out, convolve_cache = self.ops.convolve(inputs.graph, z)
        return out, (embed_cache, convolve_cache)

    def first_layer_backward(self, d_out: Array, cache: Any) -> Array:
        """Undo the mixing, then the embedding: d_w0 = Xᵀ Â d_out, shape (F, d)."""
        embed_cache, convolve_cache = cache
        d_z = self.ops.convolve_backward(d_out, convolve_cache)
        return super().first_layer_backward(d_z, embed_cache)
