"""Matrix products by blocks of rows: sparse and narrow ones in a kernel, the others in BLAS."""

import numpy as np
from scipy.sparse import csr_array

from ngat_np.arrays import Array, Sparse, floats
from ngat_np.kernels.runtime.blocks import IN_PYTHON, MAX_BLOCKS, STRIDE, edge_blocks, even_blocks
from ngat_np.kernels.runtime.memory import empty, unsigned
from ngat_np.kernels.runtime.parts import least, part
from ngat_np.kernels.runtime.team import block_number, for_blocks
from ngat_np.kernels.runtime.vectors import (
    add_to,
    as_tiles,
    as_vectors,
    load,
    store,
    tile_width,
    zeros,
)
from ngat_np.ops.linear import EmbedCache, LinearCache

NARROW = 2**13  # entries of w, up to which it stays in the nearest cache
SMALL = 2**18  # multiplications, below which a kernel does not pay for a w of 32 columns
U = np.uint64  # an unsigned index needs no test for being negative


@part
def multiply(start: int, stop: int, x: Array, w: Array, out: Array) -> None:
    """out_i = Σ_k x[i, k] w_k, for w and out in tiles. Four rows at a time share each load of w.

    If fewer than four are left, the last is worked out several times, to the same result.
    """
    end, depth = U(stop - 1), U(x.shape[1])
    tiles = U(len(w)) // depth
    for a in range(U(start), U(stop), U(4)):
        b, c, d = least(a + U(1), end), least(a + U(2), end), least(a + U(3), end)
        for t in range(tiles):
            out_a = out_b = out_c = out_d = zeros(w)
            for k in range(depth):
                w_k = load(w, k * tiles + t)
                out_a += x[a, k] * w_k
                out_b += x[b, k] * w_k
                out_c += x[c, k] * w_k
                out_d += x[d, k] * w_k
            store(out, a * tiles + t, out_a)
            store(out, b * tiles + t, out_b)
            store(out, c * tiles + t, out_c)
            store(out, d * tiles + t, out_d)


@part
def multiply_transposed(start: int, stop: int, x: Array, d_out: Array, d_w: Array) -> None:
    """Add Σ_i x[i, k] d_out_i over these rows to row k of d_w, four k at a time."""
    end, depth = U(x.shape[1] - 1), U(x.shape[1])
    tiles = U(len(d_w)) // depth
    for a in range(U(0), depth, U(4)):
        b, c, d = least(a + U(1), end), least(a + U(2), end), least(a + U(3), end)
        for t in range(tiles):
            d_w_a, d_w_b = load(d_w, a * tiles + t), load(d_w, b * tiles + t)
            d_w_c, d_w_d = load(d_w, c * tiles + t), load(d_w, d * tiles + t)
            for i in range(U(start), U(stop)):
                d_out_i = load(d_out, i * tiles + t)
                d_w_a += x[i, a] * d_out_i
                d_w_b += x[i, b] * d_out_i
                d_w_c += x[i, c] * d_out_i
                d_w_d += x[i, d] * d_out_i
            store(d_w, a * tiles + t, d_w_a)
            store(d_w, b * tiles + t, d_w_b)
            store(d_w, c * tiles + t, d_w_c)
            store(d_w, d * tiles + t, d_w_d)


@part
def _narrow_backward(
    start: int, stop: int, bounds: Array, x: Array, d_out: Array, w_t: Array, d_out_rows: Array,
    d_x: Array, d_w_parts: Array,
) -> None:  # fmt: skip
    d_w = d_w_parts[block_number(bounds, start, stop)]
    for first in range(start, stop, STRIDE):
        last = least(first + STRIDE, stop)
        multiply_transposed(first, last, x, d_out_rows, d_w)
        multiply(first, last, d_out, w_t, d_x)


def _is_small(x: Array, w: Array) -> bool:
    """With fewer columns a kernel gains less, and so it needs more work to pay."""
    return len(x) * w.size * min(w.shape[1], 32) < 32 * SMALL


def is_narrow(x: Array, w: Array) -> bool:
    """Whether a kernel beats BLAS, which spends its time packing so small a matrix."""
    return w.size <= NARROW and x.dtype == w.dtype and tile_width(w.dtype, w.shape[1]) > 0


def row_blocks(x: Array, w: Array, summed: bool = False) -> Array:
    """The bounds for x w. If each block has its own d_w to be `summed`, there are fewer."""
    most = min(len(x) // (12 * len(w)) + 2, MAX_BLOCKS) if summed else MAX_BLOCKS
    return even_blocks(len(x), max(w.size // 16, 64), most)


def linear(x: Array, w: Array) -> tuple[Array, LinearCache]:
    """out = x w: (N, d_in), (d_in, d_out) -> (N, d_out)."""
    x = floats(x, (-1, -1))
    w = floats(w, (x.shape[1], -1))
    if _is_small(x, w):
        return x @ w, LinearCache(x, w)
    out = empty((len(x), w.shape[1]), np.promote_types(x.dtype, w.dtype))
    if is_narrow(x, w):
        for_blocks(multiply, row_blocks(x, w), x, as_tiles(w), as_tiles(out))
        return out, LinearCache(x, w)

    def in_blas(start: int, stop: int) -> None:
        np.matmul(x[start:stop], w, out=out[start:stop])

    for_blocks(in_blas, even_blocks(len(x), w.size / 10 / IN_PYTHON))
    return out, LinearCache(x, w)


def linear_backward(d_out: Array, cache: LinearCache) -> tuple[Array, Array]:
    """d_x = d_out wᵀ, and d_w = xᵀ d_out as the sum of each block's part."""
    x, w = cache
    d_out = floats(d_out, (len(x), w.shape[1]))
    if _is_small(x, w):
        return d_out @ w.T, x.T @ d_out
    d_x = empty(x.shape, np.promote_types(d_out.dtype, w.dtype))
    if is_narrow(x, w) and is_narrow(d_out, w.T):
        bounds = row_blocks(x, w, summed=True)
        parts = np.zeros((len(bounds) - 1, *w.shape), w.dtype)
        rows = *map(as_tiles, (floats(w.T), d_out, d_x)), as_tiles(parts).reshape(len(parts), -1)
        for_blocks(_narrow_backward, bounds, bounds, floats(x), d_out, *rows)
        return d_x, np.add.reduce(parts)

    def in_blas(start: int, stop: int) -> Array:
        np.matmul(d_out[start:stop], w.T, out=d_x[start:stop])
        return x[start:stop].T @ d_out[start:stop]

    return d_x, for_blocks(in_blas, even_blocks(len(x), w.size / 6 / IN_PYTHON))


@part
def _gather(
    start: int, stop: int, indptr: Array, words: Array, values: Array, w: Array, out: Array
) -> None:
    for i in range(start, stop):
        total = zeros(w)
        for e in range(indptr[i], indptr[i + 1]):
            total += values[e] * load(w, words[e])
        store(out, i, total)


@part
def _scatter(
    start: int, stop: int, bounds: Array, indptr: Array, words: Array, values: Array, d_out: Array,
    d_w_parts: Array,
) -> None:  # fmt: skip
    d_w = d_w_parts[block_number(bounds, start, stop)]
    for word in range(len(d_w)):
        store(d_w, word, zeros(d_w))
    for i in range(start, stop):
        d_out_i = load(d_out, i)
        for e in range(indptr[i], indptr[i + 1]):
            add_to(d_w, words[e], values[e] * d_out_i)


def _csr(features: Sparse, dtype: np.dtype) -> tuple[Array, Array, Array]:
    values = floats(features.data, dtype=dtype)
    return unsigned(features.indptr), unsigned(features.indices), values


def embed(features: Sparse, w: Array) -> tuple[Array, EmbedCache]:
    """Eq. 1 before the activation: each node adds up the rows of w (F, d) for its words."""
    features = features if isinstance(features, csr_array) else csr_array(features)
    w = floats(w, (features.shape[1], -1))
    out = empty((features.shape[0], w.shape[1]), w.dtype)
    blocks = edge_blocks(features.indptr, w.shape[1] / 2)
    for_blocks(_gather, blocks, *_csr(features, w.dtype), as_vectors(w), as_vectors(out))
    return out, EmbedCache(features, out.shape)


def embed_backward(d_out: Array, cache: EmbedCache) -> Array:
    """d_w = Xᵀ d_out, shape (F, d). Blocks share words, so each adds into a separate d_w."""
    n_features, d_out = cache.features.shape[1], floats(d_out, cache.shape)
    csr = _csr(cache.features, d_out.dtype)
    # Few blocks, since each one costs a whole d_w.
    most = min(max(len(csr[1]) // (12 * max(n_features, 1)), 1), 4)
    bounds = even_blocks(len(d_out), len(csr[1]) * d_out.shape[1] / max(len(d_out), 1), most)
    parts = empty((len(bounds) - 1, n_features, d_out.shape[1]), d_out.dtype)
    rows = as_vectors(parts).reshape(parts.shape[:2])
    for_blocks(_scatter, bounds, bounds, *csr, as_vectors(d_out), rows)
    for other in parts[1:]:
        parts[0] += other
    return parts[0]
