"""Eq. 6-8: each node weighs its own K states, one from each depth."""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, Op, floats
from ngat_np.ops.activations import leaky_slope
from ngat_np.ops.normalise import NormaliseCache, normalise, normalise_backward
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


class NonparametricCache(NamedTuple):
    states: Array  # (K, N, d)
    unit: NormaliseCache  # u (K, N, d) and inverse_norms (K, N, 1)
    weights: Array  # (K - 1, N)


def nonparametric_attention(
    states: Array, *, normalise: Op = normalise
) -> tuple[Array, NonparametricCache]:
    """Mix a node's earlier states by how like its last state they are.

    Eq. 8: c = softmax over k of cos(h_k, h_last), and out = Σ_k c_k h_k, for the K - 1 earlier
    states. (K, N, d) -> (N, d). The last state is only the query; it is not in the sum.
    """
    states = floats(states, (-1, -1, -1))
    u, unit = normalise(states)
    weights = softmax(np.einsum("knd,nd->kn", u[:-1], u[-1]), axis=0)
    out = np.einsum("kn,knd->nd", weights, states[:-1])
    return out, NonparametricCache(states, unit, weights)


def nonparametric_attention_backward(
    d_out: Array, cache: NonparametricCache, *, normalise_backward: Op = normalise_backward
) -> Array:
    """The query gets its gradient through the K - 1 cosines alone. Returns d_states (K, N, d)."""
    states, unit, weights = cache
    d_out = floats(d_out, states.shape[1:])
    d_weights = np.einsum("nd,knd->kn", d_out, states[:-1])
    d_scores = softmax_backward(d_weights, weights, axis=0)
    d_u = np.empty_like(states)
    d_u[:-1] = d_scores[..., None] * unit.u[-1]
    d_u[-1] = np.einsum("kn,knd->nd", d_scores, unit.u[:-1])
    d_states = normalise_backward(d_u, unit)
    d_states[:-1] += weights[..., None] * d_out
    return d_states
