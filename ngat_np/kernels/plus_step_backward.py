"""The backward of `plus_step.py`, in its notation. Its twin is `NGATPlus.step_backward`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ngat_np.arrays import Array, Params, floats
from ngat_np.kernels.batch_norm import batch_norm_backward
from ngat_np.kernels.layer_norm import standardise_backward
from ngat_np.kernels.plus_step import FusedStepCache, fused_step, scale_by
from ngat_np.kernels.product import STRIDE, multiply, multiply_transposed
from ngat_np.kernels.runtime.compiler import part
from ngat_np.kernels.runtime.memory import empty, unsigned
from ngat_np.kernels.runtime.team import block_number, for_blocks
from ngat_np.kernels.runtime.threads import edge_blocks
from ngat_np.kernels.runtime.vectors import (
    add_to,
    as_vectors,
    dot,
    fetch_ahead,
    greater,
    load,
    store,
    zeros,
)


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
        scale_by(first, last, inverse_sums, d_mixed)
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
