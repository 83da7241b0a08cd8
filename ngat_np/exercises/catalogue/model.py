"""Mistakes in the two attentions over layers, in Adam, and in the model's backward."""

from typing import Any

import numpy as np

from ngat_np.arrays import Array
from ngat_np.exercises.catalogue.dense import normalise, softmax
from ngat_np.exercises.catalogue.entry import Slips, enter, within
from ngat_np.models.base import Params, all_rows
from ngat_np.optim import BETA1, BETA2, EPSILON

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


ADAM = {
    "no_correction": "There is no bias correction. m and v start at 0, so early on they are too "
    "small by a factor 1 - β^step.",
    "only_m_corrected": "You correct the bias of m but not that of v.",
    "only_v_corrected": "You correct the bias of v but not that of m.",
    "no_power": "Your bias correction divides by 1 - β at every step, not by 1 - β^step.",
    "step_off_by_one": "Your bias correction uses step + 1, but step is counted from 1 already.",
    "corrected_returned": "You return the corrected m̂ and v̂, so the next step would correct "
    "them again. Return m and v.",
    "epsilon_in_root": "Your ε is under the square root, where it acts like 1e-4, not 1e-8.",
    "epsilon_before_correction": "You add ε to √v before its bias is corrected, as happens when "
    "the correction is folded into lr. That makes ε up to 30 times too large: add it to √v̂.",
    "no_epsilon": "There is no ε beside √v̂, so a zero gradient would divide 0 by 0.",
    "old_moments": "Your step uses the m and v that came in. Update them first.",
    "old_returned": "You return the m and v that came in, so they would stay 0 for ever.",
    "grad_not_squared": "Your v averages |grad|, not grad².",
    "plain_momentum": "Your m adds the whole gradient, without the factor 1 - β1.",
    "memories_swapped": "You weigh the old mean by 1 - β and the gradient by β. Swap the two.",
    "never_forgets": "Your v is the plain sum of grad², as in AdaGrad. Make it a running mean.",
    "no_root": "You divide by v̂, not by its square root.",
    "uphill": "You step along the gradient, which raises the loss. Step against it.",
}

MODEL = {
    "last_state_only": "Only the last state gets a gradient from the readout. Every state feeds "
    "the readout, so add its share at each layer.",
    "embedding_not_read": "The first state, the embedding, gets no share from the readout.",
    "overwritten": "The readout's share replaces the gradient from the next layer. A state feeds "
    "both, so add the two.",
    "off_by_one": "The readout's shares are off by one layer: what comes back through layer k is "
    "the gradient of states[k - 1].",
    "no_dropout": "The gradient does not go back through the dropout of each state.",
    "no_activation": "The gradient does not go back through the activation of each state.",
    "no_embedding_dropout": "The gradient does not go back through the embedding's dropout.",
    "no_embedding_activation": "The gradient does not go back through the embedding's activation.",
    "activation_on_share": "The readout's share is added after the state's dropout and activation "
    "have been undone. The readout reads the finished state, so add its share first.",
    "first_rows": "The readout's shares go to the first R rows. They belong to cache.rows.",
    "no_chain": "No gradient goes from one layer to the one before it: each state gets only the "
    "readout's share.",
    "no_attention": "The gradient does not go back through the attention over the neighbours.",
}


def adam(slips: Slips, param: Array, grad: Array, m: Array, v: Array, step: int, lr: float) -> Any:
    old = m, v
    b1, b2 = (1 - BETA1, 1 - BETA2) if "memories_swapped" in slips else (BETA1, BETA2)
    m = b1 * m + (1 if "plain_momentum" in slips else 1 - b1) * grad
    square = abs(grad) if "grad_not_squared" in slips else grad**2
    v = v + square if "never_forgets" in slips else b2 * v + (1 - b2) * square
    power = 1 if "no_power" in slips else step + ("step_off_by_one" in slips)
    m_bias = 1 if slips & {"no_correction", "only_v_corrected"} else 1 - BETA1**power
    v_bias = 1 if slips & {"no_correction", "only_m_corrected"} else 1 - BETA2**power
    used = old if "old_moments" in slips else (m, v)
    m_hat, v_hat = used[0] / m_bias, used[1] / v_bias
    epsilon = 0 if "no_epsilon" in slips else EPSILON
    epsilon /= v_bias**0.5 if "epsilon_before_correction" in slips else 1
    root = 1 if "no_root" in slips else 0.5
    size = (v_hat + epsilon) ** root if "epsilon_in_root" in slips else v_hat**root + epsilon
    param = param + (lr if "uphill" in slips else -lr) * m_hat / size
    if "corrected_returned" in slips:
        return param, m_hat, v_hat
    return (param, *old) if "old_returned" in slips else (param, m, v)


def whole_model(slips: Slips, model: Any, d_logits: Array, cache: Any) -> Params:
    ops, last = model.ops, len(cache.layers) - 1
    rows = slice(len(d_logits)) if "first_rows" in slips else cache.rows
    d_states, grads = model.readout_backward(d_logits, cache.readout)
    d_h = all_rows(d_states[-1], rows, len(cache.states[-1]))
    for k, layer in reversed(list(enumerate(cache.layers))):
        read = k < last and "last_state_only" not in slips
        read = read and not (k == 0 and "embedding_not_read" in slips)
        share = d_states[k + ("off_by_one" in slips)] if read else 0
        if read and "overwritten" in slips:
            d_h[rows] = 0
        late = "activation_on_share" in slips
        d_h[rows] += 0 if late else share
        if "no_dropout" not in slips and (k or "no_embedding_dropout" not in slips):
            d_h = ops.dropout_backward(d_h, layer.dropout)
        if "no_activation" not in slips and (k or "no_embedding_activation" not in slips):
            d_h = model.activate_backward(d_h, layer.activate)
        d_h[rows] += share if late else 0
        if k == 0:
            break
        if "no_attention" not in slips:
            d_h = ops.node_attention_backward(d_h, layer.propagate)
        d_h, grads[f"w{k}"] = ops.linear_backward(d_h, layer.linear)
        d_h *= "no_chain" not in slips
    return grads | {"w0": model.first_layer_backward(d_h, cache.layers[0].linear)}


enter("adam", adam, ADAM)
enter("model", whole_model, MODEL)
