"""Table 4's simpler ways to merge the K states of a node, none with parameters."""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, floats


class PoolCache(NamedTuple):
    states: Array  # (K, N, d)


def last_layer(states: Array) -> tuple[Array, PoolCache]:
    """Keep only the last state: (K, N, d) -> (N, d)."""
    states = floats(states, (-1, -1, -1))
    return states[-1], PoolCache(states)


def last_layer_backward(d_out: Array, cache: PoolCache) -> Array:
    """The last state gets d_out, and the others nothing."""
    d_out = floats(d_out, cache.states.shape[1:])
    d_states = np.zeros_like(cache.states)
    d_states[-1] = d_out
    return d_states


def max_layers(states: Array) -> tuple[Array, PoolCache]:
    """Keep the largest of the K values of each entry, out = max_k h_k: (K, N, d) -> (N, d)."""
    states = floats(states, (-1, -1, -1))
    return states.max(axis=0), PoolCache(states)


def max_layers_backward(d_out: Array, cache: PoolCache) -> Array:
    """Each entry of d_out goes to the layer that won it (the first, in a tie)."""
    d_out = floats(d_out, cache.states.shape[1:])
    d_states = np.zeros_like(cache.states)
    np.put_along_axis(d_states, cache.states.argmax(axis=0)[None], d_out[None], axis=0)
    return d_states


def mean_layers(states: Array) -> tuple[Array, PoolCache]:
    """Give all states the same weight, out = Σ_k h_k / K: (K, N, d) -> (N, d)."""
    states = floats(states, (-1, -1, -1))
    return states.mean(axis=0), PoolCache(states)


def mean_layers_backward(d_out: Array, cache: PoolCache) -> Array:
    """Every state gets d_out / K."""
    d_out = floats(d_out, cache.states.shape[1:])
    depth = len(cache.states)
    return np.repeat(d_out[None] / depth, depth, axis=0)


def concat_layers(states: Array) -> tuple[Array, PoolCache]:
    """Lay the states side by side, out = h_0 ‖ h_1 ‖ ...: (K, N, d) -> (N, K * d)."""
    states = floats(states, (-1, -1, -1))
    depth, n, d = states.shape
    return states.swapaxes(0, 1).reshape(n, depth * d), PoolCache(states)


def concat_layers_backward(d_out: Array, cache: PoolCache) -> Array:
    """Each state gets its columns of d_out."""
    depth, n, d = cache.states.shape
    return floats(d_out, (n, depth * d)).reshape(n, depth, d).swapaxes(0, 1).copy()
