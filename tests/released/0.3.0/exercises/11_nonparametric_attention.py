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

from ngat_np.arrays import Array, floats
from ngat_np.ops.normalise import NormaliseCache, normalise, normalise_backward
from ngat_np.ops.softmax import softmax, softmax_backward


class NonparametricCache(NamedTuple):
    states: Array  # (K, N, d)
    unit: NormaliseCache  # u (K, N, d) and inverse_norms (K, N, 1)
    weights: Array  # (K - 1, N)


def nonparametric_attention(states: Array) -> tuple[Array, NonparametricCache]:
    """Mix a node's earlier states by how like its last state they are.

    Eq. 8: c = softmax over k of cos(h_k, h_last), and out = Σ_k c_k h_k, for the K - 1 earlier
    states. (K, N, d) -> (N, d). The last state is only the query; it is not in the sum.
    """
    states = floats(states, (-1, -1, -1))
    u, unit = normalise(states)
    weights = softmax(np.einsum("knd,nd->kn", u[:-1], u[-1]), axis=0)
    out = np.einsum("kn,knd->nd", weights, states[:-1])
    return out, NonparametricCache(states, unit, weights)


def nonparametric_attention_backward(d_out: Array, cache: NonparametricCache) -> Array:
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
