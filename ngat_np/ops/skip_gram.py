"""Skip-gram with negative sampling (Mikolov et al. 2013), on walks in place of sentences.

Each node has two vectors: u as the centre of a window, and v as the context of another node. The
loss is low if u · v is high for nodes that walks visit close together, and low for random ones.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array

from ngat_np.arrays import Array, floats
from ngat_np.errors import InputError
from ngat_np.ops.binary_cross_entropy import sigmoid
from ngat_np.ops.random_walks import END, are_nodes

AT_A_TIME = 2**14  # pairs whose vectors are copied


class SkipGramCache(NamedTuple):
    centres: Array  # (P,) the first node of each pair, be it a true one or noise
    others: Array  # (P,) its second node
    truth: Array  # (P,) 1 for a true pair, and 0 for noise
    shares: Array  # (P,) the pair's weight in the loss
    scores: Array  # (P,) u[centres] · v[others]
    u: Array  # (N, d)
    v: Array  # (N, d)


def skip_gram(
    walks: Array, window: int, noise: Array, u: Array, v: Array
) -> tuple[Array, SkipGramCache]:
    """The mean, over the centres c and each context o up to `window` steps before or after, of

        -ln sigmoid(u_c · v_o) - Σ_k ln sigmoid(-u_c · v_k),  for the K noise nodes k of o's place.

    Near contexts count more: one that is g steps away has the weight window + 1 - g in the mean.
    walks (W, L), noise (W, L, K), u and v (N, d) -> a scalar.
    """
    walks, noise, u, v = checked(walks, window, noise, u, v)
    centres, others, truth, shares = window_pairs(walks, window, noise)
    scores = np.empty(len(centres), u.dtype)
    for at in range(0, len(scores), AT_A_TIME):
        some = slice(at, at + AT_A_TIME)
        scores[some] = np.einsum("pd,pd->p", u[centres[some]], v[others[some]])
    truth, shares = truth.astype(u.dtype), shares.astype(u.dtype)
    loss = np.sum(shares * np.logaddexp(0, np.where(truth, -scores, scores)))
    return loss, SkipGramCache(centres, others, truth, shares, scores, u, v)


def skip_gram_backward(d_loss: float, cache: SkipGramCache) -> tuple[Array, Array]:
    """A pair's score gets d_loss share (sigmoid(score) - truth), and each end the other's vector.

    With those in a sparse matrix M, by centre and other node: d_u = M v and d_v = Mᵀ u, (N, d).
    """
    centres, others, truth, shares, scores, u, v = cache
    d_scores = float(d_loss) * shares * (sigmoid(scores) - truth)
    m = coo_array((d_scores, (centres, others)), shape=(len(u), len(v)))
    return m @ v, m.T @ u


def window_pairs(walks: Array, window: int, noise: Array) -> tuple[Array, Array, Array, Array]:
    """The centres, others, truth and shares (P,): each true pair, followed by its K of noise."""
    gaps = np.abs(np.arange(walks.shape[1])[:, None] - np.arange(walks.shape[1]))
    i, j = np.nonzero((gaps >= 1) & (gaps <= window))  # the places of a centre and its context
    w, pair = np.nonzero((walks[:, i] != END) & (walks[:, j] != END))
    i, j, each = i[pair], j[pair], 1 + noise.shape[2]
    others, weights = np.column_stack([walks[w, j], noise[w, j]]), window + 1 - gaps[i, j]
    truth = np.tile(np.arange(each) == 0, len(w))
    return walks[w, i].repeat(each), others.ravel(), truth, (weights / weights.sum()).repeat(each)


def checked(walks: Array, window: int, noise: Array, u: Array, v: Array) -> tuple[Array, ...]:
    """The four arrays, if their shapes fit and they name only nodes that have vectors."""
    u, walks, noise = floats(u, (-1, -1)), np.asarray(walks), np.asarray(noise)
    if window < 1:
        raise InputError(f"window must be at least 1, not {window}")
    if noise.ndim != 3 or noise.shape[:2] != walks.shape:
        raise InputError(f"walks (W, L) need noise (W, L, K), not {walks.shape} and {noise.shape}")
    for nodes, lowest in (walks, END), (noise, 0):
        if nodes.dtype.kind not in "iu" or not are_nodes(nodes, len(u), lowest):
            raise InputError(f"walks and noise must hold nodes, from 0 to {len(u) - 1}")
    walks, noise = (np.ascontiguousarray(nodes, np.int32) for nodes in (walks, noise))
    return walks, noise, u, floats(v, u.shape, u.dtype)
