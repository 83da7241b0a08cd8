"""DGI's loss: tell the nodes of the real graph from those of a corrupted one."""

from typing import NamedTuple

import numpy as np
import scipy  # scipy.special then loads on first use, not at every start

from ngat_np.arrays import Array, floats


class InfomaxCache(NamedTuple):
    real: Array  # (N, d)
    fake: Array  # (N, d)
    w: Array  # (d, d)
    summary: Array  # (d,) s
    query: Array  # (d,) w s
    scores: tuple[Array, Array]  # (N,) of the real nodes, and of the fake ones


def infomax(real: Array, fake: Array, w: Array) -> tuple[Array, InfomaxCache]:
    """Binary cross-entropy of the scores h w s: (N, d), (N, d), (d, d) -> a scalar.

    The summary s = sigmoid(mean of the real states) stands for the whole graph. All nodes share
    it, so w s is worked out first, and a score is one dot product.
    """
    real, fake, w = floats(real, (-1, -1)), floats(fake, np.shape(real)), floats(w)
    summary = scipy.special.expit(real.mean(axis=0))
    query = w @ summary
    scores = real @ query, fake @ query
    loss = -(scipy.special.log_expit(scores[0]) + scipy.special.log_expit(-scores[1])).mean() / 2
    return loss, InfomaxCache(real, fake, w, summary, query, scores)


def infomax_backward(d_loss: float, cache: InfomaxCache) -> tuple[Array, Array, Array]:
    """A real state is scored, and is in the summary too. Returns d_real, d_fake (N, d), d_w."""
    real, fake, w, summary, query, scores = cache
    scale = float(d_loss) / (2 * len(real))
    d_real_scores = -scale * scipy.special.expit(-scores[0])
    d_fake_scores = scale * scipy.special.expit(scores[1])
    d_query = d_real_scores @ real + d_fake_scores @ fake
    d_mean = (d_query @ w) * summary * (1 - summary)
    d_real = np.outer(d_real_scores, query)
    d_real += d_mean / len(real)
    return d_real, np.outer(d_fake_scores, query), np.outer(d_query, summary)
