"""Eq. 6-7, a node at a time, so that its K states are read from memory once.

Row k * N + i of the states is layer k of node i, and row i * M + m of the output is its head m.
"""

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.kernels.exp import exponentiate
from ngat_np.kernels.runtime.blocks import even_blocks
from ngat_np.kernels.runtime.memory import empty
from ngat_np.kernels.runtime.parts import greatest, least, part
from ngat_np.kernels.runtime.team import block_number, for_blocks
from ngat_np.kernels.runtime.vectors import add_to, as_vectors, dot, load, store, zeros
from ngat_np.ops.activations import SLOPE
from ngat_np.ops.layer_attention import ParametricCache

STRIDE = 32  # nodes whose exps are taken together


@part
def _attend(
    start: int, stop: int, states: Array, queries: Array, slopes: Array, weights: Array,
    flat_weights: Array, heads: Array,
) -> None:  # fmt: skip
    (depth, n, n_heads), real = weights.shape, weights.dtype.type
    for first in range(start, stop, STRIDE):
        low, high = greatest(first, 0), least(first + STRIDE, stop)  # so no index is negative
        for i in range(low, high):
            for m in range(n_heads):
                top = real(-np.inf)
                for k in range(depth):
                    score = dot(load(states, k * n + i), load(queries, m))
                    slopes[k, i, m] = slope = real(1) if score > 0 else real(SLOPE)
                    weights[k, i, m] = slope * score
                    top = greatest(top, slope * score)
                for k in range(depth):
                    weights[k, i, m] -= top
        for k in range(depth):
            exponentiate((k * n + low) * n_heads, (k * n + high) * n_heads, flat_weights)
        for i in range(low, high):
            for m in range(n_heads):
                total, head = real(0), zeros(states)
                for k in range(depth):
                    total += weights[k, i, m]
                inverse = real(1) / total
                for k in range(depth):
                    weights[k, i, m] *= inverse
                    head += weights[k, i, m] * load(states, k * n + i)
                store(heads, i * n_heads + m, head)


def parametric_attention(states: Array, theta: Array) -> tuple[Array, ParametricCache]:
    """Eq. 6-7: (K, N, d), (d, M) -> (N, M * d)."""
    states = floats(states, (-1, -1, -1))
    depth, n, d = states.shape
    theta = floats(theta, (d, -1), states.dtype)
    slopes, weights = np.empty((2, depth, n, theta.shape[1]), states.dtype)
    out = empty((n, theta.size), states.dtype)
    for_blocks(
        _attend, even_blocks(n, depth * theta.size), as_vectors(states),
        as_vectors(floats(theta.T / d**0.5)), slopes, weights, weights.ravel(),
        as_vectors(out.reshape(-1, d)),
    )  # fmt: skip
    return out, ParametricCache(states, theta, slopes, weights)


@part
def _backward(
    start: int, stop: int, bounds: Array, states: Array, queries: Array, slopes: Array,
    weights: Array, d_weights: Array, d_heads: Array, d_states: Array, d_queries: Array,
) -> None:  # fmt: skip
    depth, n, n_heads = weights.shape
    block = block_number(bounds, start, stop)
    for i in range(greatest(start, 0), stop):
        for k in range(depth):
            store(d_states, k * n + i, zeros(states))
        for m in range(n_heads):
            d_head, d_query = load(d_heads, i * n_heads + m), zeros(states)
            mean = weights.dtype.type(0)  # the softmax's Σ_k c_k d_c_k
            for k in range(depth):
                d_weights[block, k] = dot(d_head, load(states, k * n + i))
                mean += weights[k, i, m] * d_weights[block, k]
            for k in range(depth):
                h, c = load(states, k * n + i), weights[k, i, m]
                d_score = slopes[k, i, m] * c * (d_weights[block, k] - mean)
                # h is used as a value, and in its score.
                add_to(d_states, k * n + i, c * d_head + d_score * load(queries, m))
                d_query += d_score * h
            add_to(d_queries, block * n_heads + m, d_query)


def parametric_attention_backward(d_out: Array, cache: ParametricCache) -> tuple[Array, Array]:
    """d_states (K, N, d) and d_theta (d, M)."""
    states, theta, slopes, weights = map(floats, cache)
    (depth, n, d), real = states.shape, states.dtype
    queries, bounds = floats(theta.T / d**0.5, dtype=real), even_blocks(n, depth * theta.size)
    d_heads, d_states = floats(d_out, (n, theta.size), real), empty(states.shape, real)
    d_queries = np.zeros((len(bounds) - 1, *queries.shape), real)
    d_weights = np.empty((len(bounds) - 1, depth + 16), real)  # a cache line apart for each thread
    slopes, weights = (floats(x, (depth, n, len(queries)), real) for x in (slopes, weights))
    for_blocks(
        _backward, bounds, bounds, as_vectors(states), as_vectors(queries), slopes, weights,
        d_weights, *map(as_vectors, (d_heads.reshape(-1, d), d_states, d_queries)),
    )  # fmt: skip
    return d_states, np.add.reduce(d_queries).T / d**0.5
