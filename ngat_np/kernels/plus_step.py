"""One whole layer of `ngat-plus`, forward, with its steps interleaved as in `layer.py`.

Its twin is `NGATPlus.step` on the NumPy ops. With u = key / |key|, the notation is
w_ij = exp(β (u_i · u_j - 1)), s_i = Σ_j w_ij and a_ij = w_ij / s_i.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, Params, floats
from ngat_np.graph import Graph
from ngat_np.kernels.batch_norm import batch_norm
from ngat_np.kernels.exp import exp_of_negatives
from ngat_np.kernels.layer_norm import standardise
from ngat_np.kernels.node_attention import average
from ngat_np.kernels.norms import measure
from ngat_np.kernels.product import STRIDE, multiply
from ngat_np.kernels.runtime.compiler import part
from ngat_np.kernels.runtime.masks import draw_mask
from ngat_np.kernels.runtime.memory import empty, unsigned
from ngat_np.kernels.runtime.team import for_blocks
from ngat_np.kernels.runtime.threads import edge_blocks, even_blocks
from ngat_np.kernels.runtime.vectors import (
    as_vectors,
    cast,
    dot,
    fetch_ahead,
    greater,
    load,
    store,
)
from ngat_np.ops.batch_norm import BatchNormCache, Moments


class FusedStepCache(NamedTuple):
    graph: Graph
    w: Params
    beta: float  # 0 for the plain mean
    scale: float  # 1 / (1 - rate)
    x: Array  # (S, d)
    inverse_spreads: Array  # (S,), or empty without layer normalisation
    u: Array  # (S, key width)
    inverse_norms: Array  # (S,)
    exps: Array  # (E,) w
    inverse_sums: Array  # (N,)
    mixed: Array  # (N, d)
    change: Array  # (N, d) after ReLU and dropout
    norm: BatchNormCache | None

    @property
    def weights(self) -> Array:
        """(E,) the attention a of each edge."""
        return self.exps * self.inverse_sums[self.graph.targets]


@part
def _weigh(
    start: int, stop: int, indptr: Array, sources: Array, log_shares: Array, u: Array, beta: float,
    exps: Array,
) -> None:  # fmt: skip
    """Writes w. A self-loop's cosine is 1, so subtracting β does the job of the maximum."""
    if beta == 0:
        exps[indptr[start] : indptr[stop]] = 0
    else:
        for i in range(start, stop):
            u_i = beta * load(u, i)
            for e in range(indptr[i], indptr[i + 1]):
                fetch_ahead(u, sources, e)
                exps[e] = min(dot(u_i, load(u, sources[e])) - beta, exps.dtype.type(0))
    if len(log_shares):  # unless the edges have weights
        for i in range(start, stop):
            top = exps.dtype.type(-np.inf)
            for e in range(indptr[i], indptr[i + 1]):
                exps[e] += log_shares[e]
                top = max(top, exps[e])
            for e in range(indptr[i], indptr[i + 1]):
                exps[e] -= top
    exp_of_negatives(indptr[start], indptr[stop], exps)


@part
def scale_by(start: int, stop: int, factors: Array, x: Array) -> None:
    for i in range(start, stop):
        store(x, i, factors[i] * load(x, i))


@part
def _read(
    start: int, stop: int, h: Array, w_key: Array, beta: float, x: Array, x_rows: Array,
    inverse_spreads: Array, u: Array, inverse_norms: Array,
) -> None:  # fmt: skip
    for first in range(start, stop, STRIDE):
        last = min(first + STRIDE, stop)
        if len(inverse_spreads):
            standardise(first, last, x.shape[1], h, inverse_spreads, x_rows)
        if beta:
            multiply(first, last, x, w_key, u)
            measure(first, last, u, inverse_norms)
            scale_by(first, last, inverse_norms, u)


@part
def _listen(
    start: int, stop: int, indptr: Array, sources: Array, log_shares: Array, h: Array,
    w_own: Array, w_heard: Array, bias: Array, beta: float, keep: Array, scale: float, x: Array,
    x_rows: Array, u: Array, exps: Array, inverse_sums: Array, mixed: Array, mixed_rows: Array,
    change: Array, out: Array,
) -> None:  # fmt: skip
    for first in range(start, stop, STRIDE):
        last = min(first + STRIDE, stop)
        _weigh(first, last, indptr, sources, log_shares, u, beta, exps)
        average(first, last, indptr, sources, x_rows, exps, inverse_sums, mixed_rows)
        multiply(first, last, x, w_own, out)
        multiply(first, last, mixed, w_heard, change)
        for i in range(first, last):
            z_i = load(change, i) + load(out, i) + load(bias, 0)
            z_i = scale * greater(z_i, 0) * z_i
            store(change, i, z_i * cast(load(keep, i), scale) if len(keep) else z_i)
            store(out, i, load(h, i) + load(change, i))


def fused_step(
    norm: str, graph: Graph, h: Array, w: Params, rate: float, rng: Generator | None
) -> tuple[Array, FusedStepCache]:
    """`NGATPlus.step` with σ = ReLU, or `MeanPlus`'s if w has no key: (S, d) -> (N, d)."""
    d, n, s = len(w["own"]), graph.n_nodes, graph.n_sources
    h = floats(h, (s, d))
    real, w = h.dtype, {name: floats(p, dtype=h.dtype) for name, p in w.items()}
    beta = np.exp(w["log_beta"][0]) if "key" in w else real.type(0)
    w_key = w.get("key", w["own"])  # never read without attention, but a kernel needs an array
    keep = draw_mask((n, d), rate, rng) if rng and rate else np.empty((0, d), bool)
    scale = real.type(1 / (1 - rate) if keep.size else 1)
    log_shares = np.empty(0, real) if graph.weights is None else graph.log_shares.astype(real)

    x, inverse_spreads, by_column = h, np.empty(0, real), None
    if norm == "layer":
        x, inverse_spreads = empty((s, d), real), np.empty(s, real)
    elif norm == "batch":  # it needs all rows at once, so it cannot be interleaved
        moments = None if rng else Moments(w["mean"], w["variance"])
        x, by_column = batch_norm(h, np.ones(d, real), np.zeros(d, real), moments)
    u, inverse_norms = empty((s if beta else 0, w_key.shape[1]), real), np.empty(s, real)
    exps, inverse_sums = empty((graph.n_edges,), real), np.empty(n, real)
    mixed, change, out = (empty((n, d), real) for _ in range(3))
    h_rows, x_rows, u_rows = map(as_vectors, (h, x, u))
    for_blocks(
        _read, even_blocks(s, 2 * d), h_rows, as_vectors(w_key), beta, x, x_rows, inverse_spreads,
        u_rows, inverse_norms,
    )  # fmt: skip
    for_blocks(  # only now, since a node needs the x and u of neighbours in other blocks
        _listen, edge_blocks(graph.indptr, d), unsigned(graph.indptr), unsigned(graph.sources),
        log_shares, h_rows, *map(as_vectors, (w["own"], w["heard"], w["bias"])), beta,
        as_vectors(keep.view(np.uint8)), scale, x, x_rows, u_rows, exps, inverse_sums, mixed,
        *map(as_vectors, (mixed, change, out)),
    )  # fmt: skip
    saved = x, inverse_spreads, u, inverse_norms, exps, inverse_sums, mixed, change, by_column
    return out, FusedStepCache(graph, w, beta, scale, *saved)
