"""Aggregation with weights that are fixed by the degrees."""

from ngat_np.arrays import Array, floats
from ngat_np.graph import HUB, Graph
from ngat_np.kernels.edges import against, along
from ngat_np.kernels.runtime.compiler import part
from ngat_np.kernels.runtime.memory import empty, unsigned
from ngat_np.kernels.runtime.team import for_blocks
from ngat_np.kernels.runtime.threads import edge_blocks
from ngat_np.kernels.runtime.vectors import as_vectors, cast, fetch_ahead, load, store, zeros
from ngat_np.ops.convolve import ConvolveCache


@part
def _convolve(
    start: int, stop: int, indptr: Array, sources: Array, left: Array, right: Array, z: Array,
    out: Array,
) -> None:  # fmt: skip
    for i in range(start, stop):
        total = zeros(z)
        if indptr[i + 1] - indptr[i] <= HUB:
            for e in range(indptr[i], indptr[i + 1]):
                fetch_ahead(z, sources, e)
                total += right[sources[e]] * load(z, sources[e])
        else:  # the same in float64
            exact = cast(total, 0.0)
            for j in sources[indptr[i] : indptr[i + 1]]:
                exact += cast(right[j] * load(z, j), 0.0)
            total = cast(exact, left[i])
        store(out, i, left[i] * total)


def convolve(graph: Graph, z: Array, power: float = 0.5) -> tuple[Array, ConvolveCache]:
    """out = D^-p A D^(p-1) z: (N, d) -> (N, d)."""
    z = floats(z, (graph.n_sources, -1))
    if not graph.is_plain:
        out = along(graph, _entries(graph, power), z)
        return out, ConvolveCache(graph, power, out.shape)
    degrees = graph.degrees.astype(z.dtype)
    left, right = 1 / degrees**power, 1 / degrees ** (1 - power)
    indptr, out = unsigned(graph.indptr), empty(z.shape, z.dtype)
    blocks = edge_blocks(indptr, z.shape[1])
    sources = unsigned(graph.sources)
    for_blocks(_convolve, blocks, indptr, sources, left, right, as_vectors(z), as_vectors(out))
    return out, ConvolveCache(graph, power, z.shape)


def convolve_backward(d_out: Array, cache: ConvolveCache) -> Array:
    """d_z (N, d). If A is symmetric, its transpose is the forward with 1 - p."""
    graph, power, shape = cache
    if graph.is_plain:
        return convolve(graph, floats(d_out, shape), 1 - power)[0]
    return against(graph, _entries(graph, power), floats(d_out, shape))


def _entries(graph: Graph, power: float) -> Array:
    """(E,) those of D^-p A D^(p-1)."""
    left, right = graph.totals[: graph.n_nodes] ** -float(power), graph.totals ** (power - 1.0)
    return left.take(graph.targets) * graph.edge_weights(float) * right.take(graph.sources)
