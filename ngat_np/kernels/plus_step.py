"""One whole layer of `ngat-plus`, for any graph, with its steps interleaved as in `layer.py`.

Its twin is `NGATPlus.step` on the NumPy ops. With u = key / |key|, the notation is
w_ij = exp(β (u_i · u_j - 1)), s_i = Σ_j w_ij and a_ij = w_ij / s_i.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, Params, floats
from ngat_np.graph import Graph
from ngat_np.kernels.batch_norm import batch_norm, batch_norm_backward
from ngat_np.kernels.exp import exp_of_negatives
from ngat_np.kernels.layer_norm import standardise, standardise_backward
from ngat_np.kernels.node_attention import average
from ngat_np.kernels.norms import measure
from ngat_np.kernels.product import STRIDE, multiply, multiply_transposed
from ngat_np.kernels.runtime.compiler import part
from ngat_np.kernels.runtime.masks import draw_mask
from ngat_np.kernels.runtime.memory import empty, unsigned
from ngat_np.kernels.runtime.team import block_number, for_blocks
from ngat_np.kernels.runtime.threads import edge_blocks, even_blocks
from ngat_np.kernels.runtime.vectors import (
    add_to,
    as_vectors,
    cast,
    dot,
    fetch_ahead,
    greater,
    load,
    store,
    zeros,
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
def _scale(start: int, stop: int, factors: Array, x: Array) -> None:
    for i in range(start, stop):
        store(x, i, factors[i] * load(x, i))


@part
def _add(start: int, stop: int, a: Array, b: Array, out: Array) -> None:
    for i in range(start, stop):
        store(out, i, load(a, i) + load(b, i))


@part
def _activate_backward(
    start: int, stop: int, change: Array, scale: float, d_out: Array, g: Array
) -> Any:
    """An entry passed ReLU and dropout exactly if it is positive, so no mask is kept. Gives Σ g."""
    total = zeros(g)
    for i in range(start, stop):
        store(g, i, scale * greater(load(change, i), 0) * load(d_out, i))
        total += load(g, i)
    return total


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
            _scale(first, last, inverse_norms, u)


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


@part
def _as_targets(
    start: int, stop: int, indptr: Array, sources: Array, x: Array, u: Array, exps: Array,
    mixed: Array, d_mixed: Array, d_scores: Array, d_u: Array,
) -> float:  # fmt: skip
    """Writes d_score, and starts d_u / β. Returns these rows' part of d_β."""
    d_beta = 0.0
    for i in range(start, stop):
        g_i, total = load(d_mixed, i), zeros(u)  # already divided by s_i
        mean = dot(g_i, load(mixed, i))
        for e in range(indptr[i], indptr[i + 1]):
            fetch_ahead(x, sources, e)
            fetch_ahead(u, sources, e)
            d_score = exps[e] * (dot(g_i, load(x, sources[e])) - mean)
            d_scores[e] = d_score
            total += d_score * load(u, sources[e])
        store(d_u, i, total)
        d_beta += dot(total, load(u, i))
    return d_beta


@part
def _as_sources(
    start: int, stop: int, indptr: Array, targets: Array, edges: Array, exps_out: Array,
    d_mixed: Array, beta: float, u: Array, inverse_norms: Array, d_scores: Array, d_u: Array,
    d_x: Array,
) -> None:  # fmt: skip
    """Along the edges out of each node: adds the messages' part to d_x, and turns d_u to d_key."""
    for j in range(start, stop):
        d_x_j = load(d_x, j)
        if beta:
            u_j, d_u_j = load(u, j), load(d_u, j)
            for t in range(indptr[j], indptr[j + 1]):
                fetch_ahead(d_mixed, targets, t)
                fetch_ahead(u, targets, t)
                fetch_ahead(d_scores, edges, t)
                d_x_j += exps_out[t] * load(d_mixed, targets[t])
                d_u_j += d_scores[edges[t]] * load(u, targets[t])
            store(d_u, j, beta * inverse_norms[j] * (d_u_j - dot(d_u_j, u_j) * u_j))
        else:
            for t in range(indptr[j], indptr[j + 1]):
                fetch_ahead(d_mixed, targets, t)
                d_x_j += exps_out[t] * load(d_mixed, targets[t])
        store(d_x, j, d_x_j)


@part
def _listen_backward(
    start: int, stop: int, bounds: Array, indptr: Array, sources: Array, w_own_t: Array,
    w_heard_t: Array, beta: float, scale: float, x: Array, x_rows: Array, u: Array, exps: Array,
    inverse_sums: Array, mixed: Array, mixed_rows: Array, change: Array, d_out: Array,
    d_mixed: Array, g: Array, d_scores: Array, d_u: Array, d_x: Array, d_own: Array,
    d_heard: Array, d_bias: Array,
) -> float:  # fmt: skip
    """Returns these rows' part of d_β."""
    block, d_beta = block_number(bounds, start, stop), 0.0
    for first in range(start, stop, STRIDE):
        last = min(first + STRIDE, stop)
        # g, the gradient before ReLU, waits where d_mixed will be.
        add_to(d_bias, block, _activate_backward(first, last, change, scale, d_out, d_mixed))
        multiply_transposed(first, last, x, d_mixed, d_own, block)
        multiply_transposed(first, last, mixed, d_mixed, d_heard, block)
        multiply(first, last, g, w_own_t, d_x)
        multiply(first, last, g, w_heard_t, d_mixed)
        _scale(first, last, inverse_sums, d_mixed)
        if beta:
            d_beta += _as_targets(
                first, last, indptr, sources, x_rows, u, exps, mixed_rows, d_mixed, d_scores, d_u
            )
    return d_beta


@part
def _read_backward(
    start: int, stop: int, bounds: Array, indptr: Array, targets: Array, edges: Array,
    exps_out: Array, w_key_t: Array, beta: float, x: Array, x_rows: Array, inverse_spreads: Array,
    u: Array, inverse_norms: Array, d_out: Array, d_mixed: Array, d_scores: Array, d_keys: Array,
    d_u: Array, d_x: Array, spare: Array, d_key: Array, finish: bool,
) -> None:  # fmt: skip
    block = block_number(bounds, start, stop)
    for first in range(start, stop, STRIDE):
        last = min(first + STRIDE, stop)
        _as_sources(
            first, last, indptr, targets, edges, exps_out, d_mixed, beta, u, inverse_norms,
            d_scores, d_u, d_x,
        )  # fmt: skip
        if beta:
            multiply_transposed(first, last, x, d_u, d_key, block)
            multiply(first, last, d_keys, w_key_t, spare)
            _add(first, last, d_x, spare, d_x)
        if len(inverse_spreads):
            standardise_backward(first, last, x.shape[1], x_rows, inverse_spreads, d_x, d_x)
        if finish:  # the later sources of a Block are no targets
            _add(first, min(last, len(d_out)), d_x, d_out, d_x)  # and now it is d_h


def fused_step_backward(d_out: Array, cache: FusedStepCache) -> tuple[Array, Params]:
    """d_h (S, d), and the gradient of each entry of w."""
    graph, w, beta, scale, x, inverse_spreads, u, inverse_norms, exps = cache[:9]
    inverse_sums, mixed, change, by_column = cache[9:]
    n, d, real, w_key = graph.n_nodes, x.shape[1], x.dtype, w.get("key", w["own"])
    d_out, d_mixed = floats(d_out, mixed.shape, real), empty(mixed.shape, real)
    d_h, spare, d_u, d_scores = (empty(like.shape, real) for like in (x, x, u, exps))
    d_h[n:] = d_u[n:] = 0
    indptr, targets, edges = map(unsigned, graph.transpose)
    into, out_of = edge_blocks(graph.indptr, 2 * d), edge_blocks(indptr, 2 * d)
    d_own, d_heard = np.zeros((2, len(into) - 1, d, d), real)  # a part for each block
    d_bias, d_key = np.zeros((len(into) - 1, d), real), np.zeros((len(out_of), *w_key.shape), real)
    w_key_t, w_own_t, w_heard_t = (as_vectors(p.T.copy()) for p in (w_key, w["own"], w["heard"]))
    x_rows, u_rows, d_out_rows, d_mixed_rows = map(as_vectors, (x, u, d_out, d_mixed))
    d_beta = for_blocks(
        _listen_backward, into, into, unsigned(graph.indptr), unsigned(graph.sources), w_own_t,
        w_heard_t, beta, scale, x, x_rows, u_rows, exps, inverse_sums, mixed, as_vectors(mixed),
        as_vectors(change), d_out_rows, d_mixed_rows, d_mixed, d_scores,
        *map(as_vectors, (d_u, d_h, d_own, d_heard, d_bias)),
    )  # fmt: skip
    exps_out = exps if graph.is_plain else exps.take(edges)  # there w_ij = w_ji
    for_blocks(  # only now, since a node needs the d_mixed and d_scores of other blocks
        _read_backward, out_of, out_of, indptr, targets, edges, exps_out, w_key_t, beta, x, x_rows,
        inverse_spreads, u_rows, inverse_norms, d_out_rows, d_mixed_rows, d_scores, d_u,
        *map(as_vectors, (d_u, d_h, spare, d_key)), by_column is None,
    )  # fmt: skip
    if by_column:
        d_h = batch_norm_backward(d_h, by_column)[0]
        d_h[:n] += d_out
    d_w = {"own": d_own.sum(axis=0), "heard": d_heard.sum(axis=0), "bias": d_bias.sum(axis=0)}
    if "key" in w:
        d_w["key"] = d_key.sum(axis=0)
        d_w["log_beta"] = np.array([beta * d_beta], real)
    return d_h, d_w


def fused_pair(norm: str) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """The forward, with this normalisation, and its backward."""
    return partial(fused_step, norm), fused_step_backward
