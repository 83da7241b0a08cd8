"""DeepWalk's loss. The cache lists P pairs, true ones and noise alike, each with its score
u[centre] · v[other], its truth and its share of the loss. A node may be in many. You get
d_loss, one number, which need not be 1.

Write skip_gram_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . skip_gram
    python -m ngat_np.exercises hint skip_gram
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array

from ngat_np.arrays import Array
from ngat_np.ops.binary_cross_entropy import sigmoid
from ngat_np.ops.skip_gram import checked
from ngat_np.ops.skip_gram import window_pairs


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
