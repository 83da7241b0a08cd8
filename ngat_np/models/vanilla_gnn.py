"""The first GNN (Scarselli et al. 2009): repeat one layer until the states stop changing.

    h = σ(X w0 + mean over the neighbourhood of h W)

Neither σ nor a mean moves two states further apart, and W is scaled to bring them closer. The
layer is thus a contraction: it has one fixed point, which it reaches from any start.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, Rows
from ngat_np.errors import InputError
from ngat_np.graph import Graph
from ngat_np.models.base import NOISY_FEATURES, Inputs, Model, Params, all_rows
from ngat_np.ops.activations import ActivationCache
from ngat_np.ops.contraction import LimitNormCache
from ngat_np.ops.convolve import ConvolveCache
from ngat_np.ops.dropout import DropoutCache
from ngat_np.ops.glorot import glorot
from ngat_np.ops.linear import EmbedCache, LinearCache


class StepCache(NamedTuple):
    linear: LinearCache
    convolve: ConvolveCache
    activate: ActivationCache


class VanillaCache(NamedTuple):
    rows: Rows
    states: list[Array]  # (N, d) X w0, and the fixed point
    embed: EmbedCache
    limit: LimitNormCache
    changes: list[float]  # how far the states moved in each step
    step: StepCache  # of one step at the fixed point; the way there does not matter
    embedding: Array  # (R, d)
    dropout: DropoutCache
    classify: LinearCache


class VanillaGNN(Model):
    contraction = 0.9  # each step shrinks the distance to the fixed point at least by this factor

    def initial_params(self, rng: Generator) -> Params:
        """w0 (F, d), the w (d, d) that all steps share, and the classifier (d, C)."""
        if not 0 < self.contraction < 1:
            raise InputError("contraction must lie between 0 and 1, or the states need not settle")
        return {
            "w0": glorot(self.n_features, self.recipe.hidden, rng),
            **self.square_weights(["w"], rng),
            "classifier": glorot(self.recipe.hidden, self.n_classes, rng),
        }

    def step(self, graph: Graph, embedded: Array, h: Array, w: Array) -> tuple[Array, StepCache]:
        """Add the neighbours' mean to a node's embedded features, and apply σ.

        σ(embedded + D^-1 A h w), where embedded = X w0: (N, d) -> (N, d).
        """
        z, linear_cache = self.ops.linear(h, w)
        mean, convolve_cache = self.ops.convolve(graph, z, 1.0)
        h, activate_cache = self.activate(embedded + mean)
        return h, StepCache(linear_cache, convolve_cache, activate_cache)

    def step_backward(self, d_out: Array, cache: StepCache) -> tuple[Array, Array, Array]:
        """Undo one step: d_embedded (N, d), d_h (N, d) and d_w (d, d)."""
        d_embedded = self.activate_backward(d_out, cache.activate)
        d_z = self.ops.convolve_backward(d_embedded, cache.convolve)
        d_h, d_w = self.ops.linear_backward(d_z, cache.linear)
        return d_embedded, d_h, d_w

    def forward(
        self, inputs: Inputs, rows: Rows, rng: Generator | None = None
    ) -> tuple[Array, VanillaCache]:
        """Logits (R, C). No dropout falls between steps, or the states would never settle."""
        ops, params, graph = self.ops, self.params, inputs.graph
        embedded, embed_cache = ops.embed(self.noisy_features(inputs, rng), params["w0"])
        limited, limit_cache = ops.limit_norm(params["w"])
        w = self.contraction * limited
        h, changes = fixed_point(
            lambda h: self.step(graph, embedded, h, w)[0], embedded, self.contraction
        )
        h, step_cache = self.step(graph, embedded, h, w)
        dropped, dropout_cache = ops.dropout(h[rows], self.recipe.output_dropout, rng)
        logits, classify_cache = ops.linear(dropped, params["classifier"])
        return logits, VanillaCache(
            rows, [embedded, h], embed_cache, limit_cache, changes, step_cache, h[rows],
            dropout_cache, classify_cache,
        )  # fmt: skip

    def backward(self, d_logits: Array, cache: VanillaCache) -> Params:
        """h feeds the classifier and itself, so its gradient is a fixed point too."""
        ops, grads, step = self.ops, {}, cache.step
        d_dropped, grads["classifier"] = ops.linear_backward(d_logits, cache.classify)
        d_rows = ops.dropout_backward(d_dropped, cache.dropout)
        direct = all_rows(d_rows, cache.rows, len(cache.states[-1]))
        d_h, _ = fixed_point(
            lambda d_h: direct + self.step_backward(d_h, step)[1], direct, self.contraction
        )
        d_embedded, _, d_w = self.step_backward(d_h, step)
        grads["w"] = ops.limit_norm_backward(self.contraction * d_w, cache.limit)
        grads["w0"] = ops.embed_backward(d_embedded, cache.embed)
        return grads

    def used_settings(self) -> set[str]:
        """Those of every model, and its own."""
        return super().used_settings() | {*NOISY_FEATURES, "hidden", "activation", "output_dropout"}


def fixed_point(
    update: Callable[[Array], Array], x: Array, contraction: float
) -> tuple[Array, list[float]]:
    """Repeat x ← update(x) until x changes by little more than rounding. Returns the changes too.

    The distance left after t steps is at most contraction^t of the first, which limits t.
    """
    precision, changes = float(np.finfo(x.dtype).eps), []
    for _ in range(math.ceil(math.log(precision, contraction))):
        x, old = update(x), x
        changes.append(float(np.abs(x - old).max()))
        if changes[-1] <= 64 * precision * np.abs(x).max():
            break
    return x, changes
