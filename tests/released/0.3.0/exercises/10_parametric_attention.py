"""Attention over the layers with learned scores. You get d_out (N, M * d), and you may call
softmax_backward(d_p, p, axis).

Write parametric_attention_backward at the end of this file. Do not change its arguments in
place.

    python -m ngat_np.exercises check . parametric_attention
    python -m ngat_np.exercises hint parametric_attention
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.ops.activations import leaky_slope
from ngat_np.ops.softmax import softmax, softmax_backward


class ParametricCache(NamedTuple):
    states: Array  # (K, N, d)
    theta: Array  # (d, M)
    slopes: Array  # (K, N, M) derivative of σ at each score
    weights: Array  # (K, N, M)


def parametric_attention(states: Array, theta: Array) -> tuple[Array, ParametricCache]:
    """Each of M heads scores a node's K states with a learned vector, and mixes them by score.

    Eq. 6-7: c = softmax over the layers of σ(h θ / √d), and a head gives Σ_k c_k h_k.
    (K, N, d), (d, M) -> (N, M * d). σ is the leaky ReLU: under a plain ReLU, a head whose
    scores are all negative would never get a gradient again.
    """
    states = floats(states, (-1, -1, -1))
    _, n, d = states.shape
    theta = floats(theta, (d, -1))
    scores = states @ theta / d**0.5
    slopes = leaky_slope(scores)
    weights = softmax(slopes * scores, axis=0)
    heads = np.einsum("knm,knd->nmd", weights, states, optimize=True)
    return heads.reshape(n, theta.size), ParametricCache(states, theta, slopes, weights)


def parametric_attention_backward(d_out: Array, cache: ParametricCache) -> tuple[Array, Array]:
    """A state is used twice, as a value in the mix and in its score, so it gets two gradients.

    Returns d_states (K, N, d) and d_theta (d, M).
    """
    states, theta, slopes, weights = cache
    _, n, d = states.shape
    d_heads = floats(d_out, (n, theta.size)).reshape(n, theta.shape[1], d)
    d_weights = np.einsum("nmd,knd->knm", d_heads, states, optimize=True)
    d_values = np.einsum("knm,nmd->knd", weights, d_heads, optimize=True)
    d_scores = slopes * softmax_backward(d_weights, weights, axis=0) / d**0.5
    d_theta = np.einsum("knd,knm->dm", states, d_scores, optimize=True)
    return d_values + d_scores @ theta.T, d_theta
