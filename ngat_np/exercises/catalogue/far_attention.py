"""Mistakes in a virtual node and in a residual block."""

from typing import Any

import numpy as np

from ngat_np.arrays import Array
from ngat_np.exercises.catalogue.entry import Slips, enter
from ngat_np.ops.layer_norm import layer_norm_backward

_BOTH = {
    "path_forgotten": "Your d_h lacks d_out itself. h is also added to the output as it is.",
    "path_only": "Your d_h is d_out alone. h is also the input of what is added to it.",
    "tanh_skipped": "You skip the tanh, whose slope is 1 - tanh².",
    "tanh_twice": "You take the tanh of a value that has been through it already. The slope is 1 "
    "minus the square of what the cache holds.",
}


def _slope(slips: Slips, out: Array) -> Array:
    squashed = np.tanh(out) if "tanh_twice" in slips else out
    return 1 - squashed**2 * ("tanh_skipped" not in slips)


def _both_paths(slips: Slips, d_out: Array, d_branch: Array) -> Array:
    return d_out * ("path_forgotten" not in slips) + d_branch * ("path_only" not in slips)


VIRTUAL_NODE = _BOTH | {
    "replies_averaged": "You average d_out over each graph. Every node got the whole reply, so "
    "its gradient is their sum.",
    "one_listener": "A reply gets the gradient of only one node of its graph, the first. It went "
    "to them all.",
    "one_virtual_node": "You add up d_out over the whole batch. Each graph has its own virtual "
    "node.",
    "not_shared": "Each node gets the whole gradient of its graph's mean. The n nodes get 1 / n.",
    "all_nodes": "You divide by the nodes of the whole batch. Each graph has its own count.",
    "not_transposed": "A transpose is missing: the gradient of the means is d_sums wᵀ.",
    "w_by_sums": "Your d_w uses the sum of each graph's nodes. w multiplied their mean.",
}


def virtual_node(slips: Slips, d_out: Array, cache: Any) -> Any:
    starts, w, means, replies = cache
    sizes = np.diff(starts)[:, None]
    d_replies = (
        d_out[starts[:-1]] if "one_listener" in slips else np.add.reduceat(d_out, starts[:-1])
    )
    d_replies = d_out.sum(axis=0) if "one_virtual_node" in slips else d_replies
    d_sums = d_replies / sizes ** ("replies_averaged" in slips) * _slope(slips, replies)
    counts = len(d_out) if "all_nodes" in slips else sizes ** ("not_shared" not in slips)
    d_means = d_sums @ (w if "not_transposed" in slips else w.T)
    d_h = _both_paths(slips, d_out, np.repeat(d_means / counts, sizes[:, 0], axis=0))
    return d_h, (means * sizes ** ("w_by_sums" in slips)).T @ d_sums


RESIDUAL_BLOCK = _BOTH | {
    "norm_skipped": "You stop at the gradient of x. It still has to go back through layer_norm.",
    "path_normalised": "You send d_out through layer_norm_backward together with the rest. The "
    "residual path leaves from h, before the normalisation.",
    "norm_as_constants": "You only divide by each row's spread. The mean and the spread depend on "
    "h too; layer_norm_backward has those terms.",
    "w1_before_tanh": "Your d_w1 leaves out the tanh's slope, though x w1 went through the tanh.",
    "w2_before_tanh": "Your d_w2 uses x w1. What w2 multiplied is its tanh.",
    "weights_mean": "Your d_w1 and d_w2 are means over the nodes. All nodes use them, so add up.",
}


def residual_block(slips: Slips, d_out: Array, cache: Any) -> Any:
    norm, x, hidden, w1, w2 = cache
    d_hidden = d_out @ w2.T
    d_sums = d_hidden * _slope(slips, hidden)
    d_x = d_sums @ w1.T
    d_branch = d_x if "norm_skipped" in slips else layer_norm_backward(d_x, norm)
    d_branch = d_x * norm.inverse_spreads if "norm_as_constants" in slips else d_branch
    d_path = layer_norm_backward(d_out, norm) if "path_normalised" in slips else d_out
    d_w1 = x.T @ (d_hidden if "w1_before_tanh" in slips else d_sums)
    d_w2 = (x @ w1 if "w2_before_tanh" in slips else hidden).T @ d_out
    count = len(x) ** ("weights_mean" in slips)
    return _both_paths(slips, d_path, d_branch), d_w1 / count, d_w2 / count


enter("virtual_node", virtual_node, VIRTUAL_NODE)
enter("residual_block", residual_block, RESIDUAL_BLOCK)
