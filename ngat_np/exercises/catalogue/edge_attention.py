"""Mistakes in attention with edge features."""

from typing import Any

import numpy as np

from ngat_np.arrays import Array
from ngat_np.diagnosis.rewrites import REPEATS
from ngat_np.exercises.catalogue import edges
from ngat_np.exercises.catalogue.entry import Slips, enter, within

EDGE_ATTENTION = {
    "relu_skipped": "You skip the ReLU. Only the entries of a message that are above 0 pass a "
    "gradient on.",
    "w_before_relu": "Your d_w leaves out the ReLU, though e w went through it just as z_j did.",
    "relu_in_weights": "The gradient of a weight is d_out_i · m_ij with the message after the "
    "ReLU. Yours adds up d_out where the ReLU is open, without the message.",
    "weighted_twice": "The gradient of a weight has the weight as a factor. The slope of a m by a "
    "is m alone.",
    "unweighted": "The messages' gradient leaves out the attention: m_ij was multiplied by a_ij.",
    "read_at_source": "You read d_out at each edge's source. The message went to its target.",
    "back_to_target": "Each message's gradient goes to the edge's target. It has to go to the "
    "source, whose z_j was in it.",
    "repeats_lost": f"Only one message of each node counts: {REPEATS}",
    "constant_weights": "Your d_z comes through the messages alone. z is also at both ends of "
    "each cosine.",
    "message_forgotten": "Your d_z comes through the cosines alone. z_j is also in the message.",
    "softmax_skipped": edges.NODE_ATTENTION["softmax_skipped"],
    "u_before_softmax": "Your d_u uses the gradient of the weights. u is in the scores, so go back "
    "through the softmax first.",
    "u_mean": "Your d_u is a mean over the edges. One u serves them all, so add up.",
    "w_mean": "Your d_w is a mean over the edges. One w serves them all, so add up.",
}


def edge_attention(slips: Slips, d_out: Array, cache: Any) -> Any:
    graph, e, cosine, softmax, a, m = cache
    d_edges = d_out[graph.sources if "read_at_source" in slips else graph.targets]
    d_m = d_edges * (1 if "unweighted" in slips else a[:, None])
    d_sums = d_m if "relu_skipped" in slips else d_m * (m > 0)
    d_a = np.sum(d_edges * (m > 0 if "relu_in_weights" in slips else m), axis=1)
    d_scores = d_a = d_a * (a if "weighted_twice" in slips else 1)
    if "softmax_skipped" not in slips:
        d_scores = edges.edge_softmax(within(slips, "edge_softmax"), d_a, softmax)
    ends = graph.targets if "back_to_target" in slips else graph.sources
    by_messages = edges.scatter(d_sums, ends, len(d_out), "repeats_lost" in slips)
    by_cosines = edges.cosine_scores(within(slips, "cosine_scores"), d_scores, cosine)
    d_z = by_messages * ("message_forgotten" not in slips)
    d_z = d_z + by_cosines * ("constant_weights" not in slips)
    d_u = e.T @ (d_a if "u_before_softmax" in slips else d_scores)
    d_w = e.T @ (d_m if "w_before_relu" in slips else d_sums)
    return d_z, d_u / len(e) ** ("u_mean" in slips), d_w / len(e) ** ("w_mean" in slips)


enter(
    "edge_attention",
    edge_attention,
    EDGE_ATTENTION,
    edge_softmax="softmax",
    cosine_scores="cosines",
)  # fmt: skip
