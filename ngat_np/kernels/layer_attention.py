"""Eq. 6-7, a node at a time, so that its K states are read from memory once.

Row k * N + i of the states is layer k of node i, and row i * M + m of the output is its head m.
"""

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.kernels.runtime.compiler import kernel
from ngat_np.kernels.runtime.memory import empty
from ngat_np.kernels.runtime.threads import even_blocks, for_blocks
from ngat_np.kernels.runtime.vectors import add_to, as_vectors, dot, load, store, zeros
from ngat_np.ops import layer_attention as readable
from ngat_np.ops.activations import SLOPE
from ngat_np.ops.layer_attention import ParametricCache
from ngat_np.ops.softmax import softmax


class KeptOutput(ParametricCache):
    out: Array  # (N, M * d), beside the tuple, so that a readable backward can unpack that


@kernel
def _to_slopes(start: int, stop: int, scores: Array) -> None:
    real = scores.dtype.type
    for k in range(len(scores)):
        for at in range(np.uint64(start), np.uint64(stop)):
            scores[k, at] = real(1) if scores[k, at] > 0 else real(SLOPE)


@kernel
def _mix(start: int, stop: int, states: Array, weights: Array, heads: Array) -> None:
    depth, n, n_heads = weights.shape
    for i in range(start, stop):
        for m in range(n_heads):
            total = zeros(states)
            for k in range(depth):
                total += weights[k, i, m] * load(states, k * n + i)
            store(heads, i * n_heads + m, total)


def parametric_attention(states: Array, theta: Array) -> tuple[Array, ParametricCache]:
    """Eq. 6-7: (K, N, d), (d, M) -> (N, M * d)."""
    states = floats(states, (-1, -1, -1))
    depth, n, d = states.shape
    theta = floats(theta, (d, -1), states.dtype)
    slopes, weights = np.empty((2, depth, n, theta.shape[1]), states.dtype)
    out, queries = empty((n, theta.size), states.dtype), theta / d**0.5

    def attend(start: int, stop: int) -> None:
        scores = np.matmul(states[:, start:stop], queries, out=slopes[:, start:stop])
        weights[:, start:stop] = softmax(np.maximum(scores, SLOPE * scores), axis=0)
        _to_slopes(start * theta.shape[1], stop * theta.shape[1], slopes.reshape(depth, -1))
        _mix(start, stop, as_vectors(states), weights, as_vectors(out.reshape(-1, d)))

    for_blocks(attend, even_blocks(n, depth * theta.size // 3))
    cache = KeptOutput(states, theta, slopes, weights)
    cache.out = out
    return out, cache


@kernel
def _backward(
    start: int, stop: int, states: Array, queries: Array, slopes: Array, weights: Array,
    heads: Array, d_heads: Array, d_states: Array, d_queries: Array,
) -> None:  # fmt: skip
    depth, n, n_heads = weights.shape
    means = np.empty(n_heads, weights.dtype)
    for i in range(start, stop):
        for m in range(n_heads):  # the softmax's Σ_k c_k d_c_k is d_head · head
            means[m] = dot(load(d_heads, i * n_heads + m), load(heads, i * n_heads + m))
        for k in range(depth):
            h, d_h = load(states, k * n + i), zeros(states)
            for m in range(n_heads):
                d_head, c = load(d_heads, i * n_heads + m), weights[k, i, m]
                d_score = slopes[k, i, m] * c * (dot(d_head, h) - means[m])
                d_h += c * d_head + d_score * load(queries, m)  # as a value, and in its score
                add_to(d_queries, m, d_score * h)
            store(d_states, k * n + i, d_h)


def parametric_attention_backward(d_out: Array, cache: ParametricCache) -> tuple[Array, Array]:
    """d_states (K, N, d) and d_theta (d, M)."""
    if not (isinstance(cache, KeptOutput) and hasattr(cache, "out")):  # `_replace` loses it
        return readable.parametric_attention_backward(d_out, cache)
    (states, theta, slopes, weights), out = cache, cache.out
    depth, n, d = states.shape
    queries = floats(theta.T / d**0.5)
    heads, d_heads = out.reshape(-1, d), floats(d_out, out.shape, out.dtype).reshape(-1, d)
    d_states = empty(states.shape, states.dtype)

    def part(start: int, stop: int) -> Array:
        d_queries = np.zeros_like(queries)
        vectors = map(as_vectors, (heads, d_heads, d_states, d_queries))
        _backward(start, stop, as_vectors(states), as_vectors(queries), slopes, weights, *vectors)
        return d_queries

    d_queries = np.add.reduce(for_blocks(part, even_blocks(n, depth * queries.size // 3)))
    return d_states, d_queries.T / d**0.5
