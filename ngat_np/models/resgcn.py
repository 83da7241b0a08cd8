"""A residual GCN, as tuned by Luo, Shi & Wu 2024: h ← dropout(σ(norm(Â h W + h W_own) + b)).

A node's own state has a path of its own past the mixing, so unlike neighbours cannot drown it.
The embedding before the layers, and the classifier after them, are those of ngat_plus.py.
"""

from typing import Any, NamedTuple

from numpy.random import Generator

from ngat_np.arrays import Array, Params, sum_rows
from ngat_np.graph import Graph
from ngat_np.models.ngat_plus import MeanPlus
from ngat_np.ops.activations import ActivationCache
from ngat_np.ops.batch_norm import BatchNormCache
from ngat_np.ops.convolve import ConvolveCache
from ngat_np.ops.dropout import DropoutCache
from ngat_np.ops.layer_norm import LayerNormCache
from ngat_np.ops.linear import LinearCache


class ResidualCache(NamedTuple):
    convolve: ConvolveCache
    own: LinearCache
    heard: LinearCache
    norm: LayerNormCache | BatchNormCache | None
    activate: ActivationCache
    dropout: DropoutCache


class ResGCN(MeanPlus):
    works_on_blocks = MeanPlus.works_on_blocks
    uses_edge_features = False

    def step_params(self, rng: Generator) -> Params:
        """W_own, W as "heard", and b."""
        w = super().step_params(rng)
        return {name: w[name] for name in ("own", "heard", "bias")}

    def step(
        self, graph: Graph, h: Array, w: Params, rate: float, rng: Generator | None
    ) -> tuple[Array, Any]:
        """One layer: (N, d) -> (N, d). The bias comes after the norm, which would remove it."""
        ops = self.ops
        mixed, convolve = ops.convolve(graph, h)
        from_self, own = ops.linear(h[: graph.n_nodes], w["own"])
        from_others, heard = ops.linear(mixed, w["heard"])
        out, norm = self.normalise(from_self + from_others, w, rng)
        out, activate = self.activate(out + w["bias"])
        out, dropout = ops.dropout(out, rate, rng)
        return out, ResidualCache(convolve, own, heard, norm, activate, dropout)

    def step_backward(self, d_out: Array, cache: Any) -> tuple[Array, Params]:
        """h took two paths, so its gradient is the sum of two: d_h (N, d), and d_w."""
        ops = self.ops
        d_out = self.activate_backward(ops.dropout_backward(d_out, cache.dropout), cache.activate)
        d_w = {"bias": sum_rows(d_out)}
        d_sum = self.normalise_backward(d_out, cache.norm)
        d_mixed, d_w["heard"] = ops.linear_backward(d_sum, cache.heard)
        d_h_own, d_w["own"] = ops.linear_backward(d_sum, cache.own)
        d_h = ops.convolve_backward(d_mixed, cache.convolve)
        d_h[: len(d_out)] += d_h_own
        return d_h, d_w
