"""Matrix products by blocks of rows: dense ones in BLAS, sparse ones in a kernel."""

import numpy as np

from ngat_np.arrays import Array, Sparse, floats
from ngat_np.kernels.runtime.compiler import kernel
from ngat_np.kernels.runtime.memory import empty, unsigned
from ngat_np.kernels.runtime.threads import edge_blocks, even_blocks, for_blocks
from ngat_np.kernels.runtime.vectors import add_to, as_vectors, load, store, zeros
from ngat_np.ops.linear import EmbedCache, LinearCache


def linear(x: Array, w: Array) -> tuple[Array, LinearCache]:
    """out = x w: (N, d_in), (d_in, d_out) -> (N, d_out)."""
    x, w = floats(x), floats(w)
    out = empty((len(x), w.shape[1]), np.result_type(x, w))

    def multiply(start: int, stop: int) -> None:
        np.matmul(x[start:stop], w, out=out[start:stop])

    for_blocks(multiply, even_blocks(len(x), w.size // 16))
    return out, LinearCache(x, w)


def linear_backward(d_out: Array, cache: LinearCache) -> tuple[Array, Array]:
    """d_x = d_out wᵀ, and d_w = xᵀ d_out as the sum of each block's part."""
    x, w = cache
    d_out = floats(d_out, (len(x), w.shape[1]))
    d_x = empty(x.shape, np.result_type(d_out, w))

    def multiply(start: int, stop: int) -> Array:
        np.matmul(d_out[start:stop], w.T, out=d_x[start:stop])
        return x[start:stop].T @ d_out[start:stop]

    return d_x, np.add.reduce(for_blocks(multiply, even_blocks(len(x), w.size // 6)))


@kernel
def _gather(
    start: int, stop: int, indptr: Array, words: Array, values: Array, w: Array, out: Array
) -> None:
    for i in range(start, stop):
        total = zeros(w)
        for e in range(indptr[i], indptr[i + 1]):
            total += values[e] * load(w, words[e])
        store(out, i, total)


@kernel
def _scatter(
    start: int, stop: int, indptr: Array, words: Array, values: Array, d_out: Array, d_w: Array
) -> None:
    for i in range(start, stop):
        d_out_i = load(d_out, i)
        for e in range(indptr[i], indptr[i + 1]):
            add_to(d_w, words[e], values[e] * d_out_i)


def _csr(features: Sparse, dtype: np.dtype) -> tuple[Array, Array, Array]:
    values = floats(features.data, dtype=dtype)
    return unsigned(features.indptr), unsigned(features.indices), values


def embed(features: Sparse, w: Array) -> tuple[Array, EmbedCache]:
    """Eq. 1 before the activation: each node adds up the rows of w (F, d) for its words."""
    features = features.tocsr()
    w = floats(w, (features.shape[1], -1))
    out = empty((features.shape[0], w.shape[1]), w.dtype)
    blocks = edge_blocks(features.indptr, w.shape[1] // 4)
    for_blocks(_gather, blocks, *_csr(features, w.dtype), as_vectors(w), as_vectors(out))
    return out, EmbedCache(features, out.shape)


def embed_backward(d_out: Array, cache: EmbedCache) -> Array:
    """d_w = Xᵀ d_out, shape (F, d). Blocks share words, so each adds into a separate d_w."""
    n_features, d_out = cache.features.shape[1], floats(d_out, cache.shape)
    csr = _csr(cache.features, d_out.dtype)

    def part(start: int, stop: int) -> Array:
        d_w = empty((n_features, d_out.shape[1]), d_out.dtype)
        d_w.fill(0)
        _scatter(start, stop, *csr, as_vectors(d_out), as_vectors(d_w))
        return d_w

    # Fewer, larger blocks than usual, since each one costs a whole d_w.
    total, *others = for_blocks(part, edge_blocks(csr[0], d_out.shape[1] // 16))
    for other in others:
        total += other
    return total
