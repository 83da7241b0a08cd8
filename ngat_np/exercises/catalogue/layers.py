"""Mistakes in the two attentions over layers."""

from typing import Any

import numpy as np

from ngat_np.arrays import Array
from ngat_np.exercises.catalogue import dense  # noqa: F401  (its mistakes are inherited)
from ngat_np.exercises.catalogue.entry import inherit, mistake
from ngat_np.ops.layer_attention import nonparametric_attention_backward as nonparametric
from ngat_np.ops.layer_attention import parametric_attention_backward as parametric


@mistake("parametric_attention")
def no_root_d(d_out: Array, cache: Any) -> Any:
    """The factor 1/√d of the scores is missing."""
    return parametric(d_out, cache._replace(slopes=cache.slopes * len(cache.theta) ** 0.5))


@mistake("parametric_attention")
def no_root_d_for_states(d_out: Array, cache: Any) -> Any:
    """The factor 1/√d is missing on the way from the scores to the states."""
    return no_root_d(d_out, cache)[0], parametric(d_out, cache)[1]


@mistake("parametric_attention")
def no_root_d_for_theta(d_out: Array, cache: Any) -> Any:
    """The factor 1/√d is missing on the way from the scores to theta."""
    return parametric(d_out, cache)[0], no_root_d(d_out, cache)[1]


@mistake("parametric_attention")
def no_slope(d_out: Array, cache: Any) -> Any:
    """You skip the leaky ReLU between the scores and the softmax."""
    return parametric(d_out, cache._replace(slopes=1))


@mistake("parametric_attention")
def values_only(d_out: Array, cache: Any) -> Any:
    """A state gets its gradient as a value, but not through its own score."""
    return parametric(d_out, cache._replace(slopes=0))[0], parametric(d_out, cache)[1]


@mistake("parametric_attention")
def scores_only(d_out: Array, cache: Any) -> Any:
    """A state gets its gradient through its score, but not as a value in the sum."""
    d_states, d_theta = parametric(d_out, cache)
    return d_states - values_only(d_out, cache)[0], d_theta


@mistake("parametric_attention")
def heads_interleaved(d_out: Array, cache: Any) -> Any:
    """You unfold d_out as (N, d, M). The heads lie side by side, so it is (N, M, d)."""
    heads = d_out.reshape(-1, *cache.theta.shape).swapaxes(1, 2)
    return parametric(heads.reshape(d_out.shape), cache)


inherit("parametric_attention", parametric, "softmax", "softmax")


@mistake("nonparametric_attention")
def query_forgotten(d_out: Array, cache: Any) -> Array:
    """The query layer of Eq. 8 is forgotten. The last state is not in the sum, but it is in
    every cosine."""
    d_states = nonparametric(d_out, cache)
    d_states[-1] = 0
    return d_states


@mistake("nonparametric_attention")
def constant_weights(d_out: Array, cache: Any) -> Array:
    """You take the layers' weights as constants. They come from the cosines of the states."""
    return np.concatenate([cache.weights[..., None] * d_out, 0 * d_out[None]])


@mistake("nonparametric_attention")
def values_forgotten(d_out: Array, cache: Any) -> Array:
    """Your gradient comes through the cosines alone. The states are also the values summed."""
    return nonparametric(d_out, cache) - constant_weights(d_out, cache)


@mistake("nonparametric_attention")
def query_only(d_out: Array, cache: Any) -> Array:
    """Each cosine's gradient reaches the query but not the state that it is compared with."""
    return np.concatenate([constant_weights(d_out, cache)[:-1], nonparametric(d_out, cache)[-1:]])


inherit("nonparametric_attention", nonparametric, "softmax", "softmax")
inherit("nonparametric_attention", nonparametric, "normalise", "normalising")
