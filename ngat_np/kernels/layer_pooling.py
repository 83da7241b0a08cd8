"""Lay the states side by side a row at a time, where NumPy copies a number at a time."""

from ngat_np.arrays import Array, floats
from ngat_np.kernels.runtime.compiler import part
from ngat_np.kernels.runtime.memory import empty
from ngat_np.kernels.runtime.team import for_blocks
from ngat_np.kernels.runtime.threads import even_blocks
from ngat_np.kernels.runtime.vectors import as_vectors, load, store
from ngat_np.ops.layer_pooling import PoolCache


@part
def _copy(start: int, stop: int, n: int, back: bool, by_layer: Array, by_node: Array) -> None:
    depth = len(by_layer) // max(n, 1)
    for i in range(start, stop):
        for k in range(depth):
            if back:
                store(by_layer, k * n + i, load(by_node, i * depth + k))
            else:
                store(by_node, i * depth + k, load(by_layer, k * n + i))


def _rearrange(by_layer: Array, by_node: Array, back: bool) -> None:
    depth, n, d = by_layer.shape
    rows = as_vectors(by_layer), as_vectors(by_node.reshape(-1, d))
    for_blocks(_copy, even_blocks(n, depth * d), n, back, *rows)


def concat_layers(states: Array) -> tuple[Array, PoolCache]:
    """out = h_0 ‖ h_1 ‖ ...: (K, N, d) -> (N, K * d)."""
    states = floats(states, (-1, -1, -1))
    depth, n, d = states.shape
    _rearrange(states, out := empty((n, depth * d), states.dtype), back=False)
    return out, PoolCache(states)


def concat_layers_backward(d_out: Array, cache: PoolCache) -> Array:
    """d_states (K, N, d)."""
    depth, n, d = cache.states.shape
    d_out = floats(d_out, (n, depth * d))
    _rearrange(d_states := empty((depth, n, d), d_out.dtype), d_out, back=True)
    return d_states
