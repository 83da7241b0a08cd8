"""Attention over the layers with the last one as the query. You get d_out (N, d), and you may call
softmax_backward(d_p, p, axis) and normalise_backward. A zero vector has no direction, and by
convention no gradient goes through its cosines.

Write nonparametric_attention_backward at the end of this file. Do not change its arguments in
place.

    python -m ngat_np.exercises check . nonparametric_attention
    python -m ngat_np.exercises hint nonparametric_attention
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array
from ngat_np.ops.normalise import NormaliseCache, normalise, normalise_backward
from ngat_np.ops.softmax import softmax, softmax_backward


class NonparametricCache(NamedTuple):
    states: Array  # (K, N, d)
    unit: NormaliseCache  # u (K, N, d) and inverse_norms (K, N, 1)
    weights: Array  # (K - 1, N)


def nonparametric_attention(states: Array) -> tuple[Array, NonparametricCache]:
    """Eq. 8: c = softmax over k < K of cos(h_k, h_K), and out = Σ_{k<K} c_k h_k.

    (K, N, d) -> (N, d). The last state is only the query; it is not in the sum.
    """
    u, unit = normalise(states)
    weights = softmax(np.einsum("knd,nd->kn", u[:-1], u[-1]), axis=0)
    out = np.einsum("kn,knd->nd", weights, states[:-1])
    return out, NonparametricCache(states, unit, weights)


def nonparametric_attention_backward(d_out: Array, cache: NonparametricCache) -> Array:
    """d_states (K, N, d). The query gets its gradient through the K - 1 cosines alone."""
    states, unit, weights = cache
    d_weights = np.einsum("nd,knd->kn", d_out, states[:-1])
    d_scores = softmax_backward(d_weights, weights, axis=0)
    d_u = np.empty_like(states)
    d_u[:-1] = d_scores[..., None] * unit.u[-1]
    d_u[-1] = np.einsum("kn,knd->nd", d_scores, unit.u[:-1])
    d_states = normalise_backward(d_u, unit)
    d_states[:-1] += weights[..., None] * d_out
    return d_states
