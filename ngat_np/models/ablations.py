"""NGAT with one of its two attentions taken out (Section 5.3, "Model depth")."""

from ngat_np.arrays import Array
from ngat_np.graph import Graph
from ngat_np.models.base import Params
from ngat_np.models.ngat import NGAT
from ngat_np.ops.convolve import ConvolveCache


class NGCN(NGAT):
    """Attention over neighbours only: the classifier sees the last layer."""

    default_aggregator = "none"
    works_on_blocks = True


class LGCN(NGAT):
    """Attention over layers only: neighbours have GCN's fixed weights."""

    works_on_blocks = True

    def propagate(self, graph: Graph, z: Array) -> tuple[Array, ConvolveCache]:
        """Mix each node with its neighbours by their degrees, Â z: (N, d) -> (N, d)."""
        return self.ops.convolve(graph, z)

    def propagate_backward(self, d_out: Array, cache: ConvolveCache) -> tuple[Array, Params]:
        """The weights are fixed, so there is only d_z (N, d)."""
        return self.ops.convolve_backward(d_out, cache), {}
