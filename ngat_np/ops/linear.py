"""Matrix products: the dense layer (Eq. 2, 9) and the embedding of sparse features (Eq. 1)."""

from typing import NamedTuple

from ngat_np.arrays import Array, Sparse, floats


class LinearCache(NamedTuple):
    x: Array  # (N, d_in)
    w: Array  # (d_in, d_out)


def linear(x: Array, w: Array) -> tuple[Array, LinearCache]:
    """Send every row through the same matrix, out = x w: (N, d_in), (d_in, d_out) -> (N, d_out)."""
    x = floats(x, (-1, -1))
    w = floats(w, (x.shape[1], -1))
    return x @ w, LinearCache(x, w)


def linear_backward(d_out: Array, cache: LinearCache) -> tuple[Array, Array]:
    """Each factor's gradient is d_out times the other factor, transposed.

    d_x = d_out wᵀ, shape (N, d_in), and d_w = xᵀ d_out, shape (d_in, d_out).
    """
    x, w = cache
    d_out = floats(d_out, (len(x), w.shape[1]))
    return d_out @ w.T, x.T @ d_out


class EmbedCache(NamedTuple):
    features: Sparse  # (N, F); they are data, and need no gradient
    shape: tuple[int, ...]  # of the output


def embed(features: Sparse, w: Array) -> tuple[Array, EmbedCache]:
    """Give each node the sum of the rows of w for the words that it has.

    Eq. 1 before the activation: out = X w. Sparse (N, F), (F, d) -> (N, d).
    """
    out = features @ floats(w)
    return out, EmbedCache(features, out.shape)


def embed_backward(d_out: Array, cache: EmbedCache) -> Array:
    """Each word collects d_out from the nodes that have it: d_w = Xᵀ d_out, shape (F, d)."""
    return cache.features.T @ floats(d_out, cache.shape)
