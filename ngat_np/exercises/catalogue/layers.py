"""Mistakes in the two attentions over layers."""

from typing import Any

import numpy as np

from ngat_np.arrays import Array
from ngat_np.exercises.catalogue.dense import normalise, softmax
from ngat_np.exercises.catalogue.entry import Slips, enter, within

PARAMETRIC = {
    "no_root_d": "The factor 1/√d of the scores is missing.",
    "no_root_d_for_states": "The factor 1/√d is missing on the way from the scores to the states.",
    "no_root_d_for_theta": "The factor 1/√d is missing on the way from the scores to theta.",
    "d_for_root_d": "You divide the scores' gradient by d, where the forward divides by √d.",
    "no_slope": "You skip the leaky ReLU between the scores and the softmax.",
    "plain_relu": "You stop the gradient at a negative score, but the ReLU is leaky. Multiply by "
    "cache.slopes.",
    "slope_first": "You undo the leaky ReLU before the softmax. A backward takes the forward's "
    "steps in reverse order.",
    "values_only": "A state gets its gradient as a value, but not through its own score.",
    "scores_only": "A state gets its gradient through its score, but not as a value in the sum.",
    "heads_interleaved": "You unfold d_out as (N, d, M). The heads lie side by side, so it is "
    "(N, M, d).",
}


def parametric(slips: Slips, d_out: Array, cache: Any) -> Any:
    states, theta, slopes, weights = cache
    d, heads = theta.shape
    d_heads = d_out.reshape(-1, heads, d)
    if "heads_interleaved" in slips:
        d_heads = d_out.reshape(-1, d, heads).swapaxes(1, 2)
    slopes = 1 if "no_slope" in slips else slopes == 1 if "plain_relu" in slips else slopes
    before, after = (slopes, 1) if "slope_first" in slips else (1, slopes)
    d_weights = np.einsum("nmd,knd->knm", d_heads, states)
    d_scores = after * softmax(within(slips, "softmax"), before * d_weights, weights)
    root = 1 if "no_root_d" in slips else d if "d_for_root_d" in slips else d**0.5
    as_values = np.einsum("knm,nmd->knd", weights, d_heads) * ("scores_only" not in slips)
    by_scores = d_scores @ theta.T * ("values_only" not in slips)
    return (
        as_values + by_scores / (1 if "no_root_d_for_states" in slips else root),
        np.einsum("knd,knm->dm", states, d_scores)
        / (1 if "no_root_d_for_theta" in slips else root),
    )


NONPARAMETRIC = {
    "query_forgotten": "The query layer of Eq. 8 is forgotten. The last state is not in the sum, "
    "but it is in every cosine.",
    "constant_weights": "You take the layers' weights as constants. They come from the cosines of "
    "the states.",
    "values_forgotten": "Your gradient comes through the cosines alone. The states are also the "
    "values summed.",
    "query_only": "Each cosine's gradient reaches the query but not the state that it is compared "
    "with.",
    "stops_at_u": "You stop at the gradient of the unit vectors u. It still has to go back through "
    "h / |h|.",
    "values_normalised": "The values' gradient goes through the normalising too. The sum is of the "
    "states themselves, so add it afterwards.",
    "unit_values": "Your d_weights multiplies d_out by the unit vectors. The sum is of the states "
    "themselves.",
}


def nonparametric(slips: Slips, d_out: Array, cache: Any) -> Array:
    states, unit, weights = cache
    d_weights = np.sum(d_out * (unit.u if "unit_values" in slips else states)[:-1], axis=-1)
    d_scores = softmax(within(slips, "softmax"), d_weights, weights)[..., None]
    d_u, as_values = np.zeros((2, *states.shape))
    if not slips & {"query_only", "constant_weights"}:
        d_u[:-1] = d_scores * unit.u[-1]
    if not slips & {"query_forgotten", "constant_weights"}:
        d_u[-1] = np.sum(d_scores * unit.u[:-1], axis=0)
    if "values_forgotten" not in slips:
        (d_u if "values_normalised" in slips else as_values)[:-1] += weights[..., None] * d_out
    if "stops_at_u" in slips:
        return as_values + d_u
    return as_values + normalise(within(slips, "normalise"), d_u, unit)


enter("parametric_attention", parametric, PARAMETRIC, softmax="softmax")
enter(
    "nonparametric_attention", nonparametric, NONPARAMETRIC,
    softmax="softmax", normalise="normalising",
)  # fmt: skip
