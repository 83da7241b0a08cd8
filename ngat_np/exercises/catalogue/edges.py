"""Mistakes in the ops that work along edges."""

from typing import Any

import numpy as np

from ngat_np.arrays import Array
from ngat_np.diagnosis.rewrites import REPEATS
from ngat_np.exercises.catalogue.dense import normalise
from ngat_np.exercises.catalogue.entry import Slips, enter, within


def scatter(values: Array, index: Array, count: int, repeats_lost: bool = False) -> Array:
    """Add up the values by their index, or keep the last of each."""
    sums = np.zeros((count, *values.shape[1:]))
    if repeats_lost:
        sums[index] += values
    else:
        np.add.at(sums, index, values)
    return sums


AGGREGATE = {
    "repeats_lost": f"Only one edge of each node counts: {REPEATS}",
    "not_transposed": "A transpose is missing: d_z runs along the arrows, not against them. The "
    "graph is symmetric, but its weights are not.",
    "back_to_target": "Each node just gets its own d_out back, as when an edge hands its gradient "
    "to its target. It has to go to the source, where the message came from.",
    "read_at_source": "Your d_z reads d_out at each edge's source. The message went to its target.",
    "unweighted": "Your d_z leaves out the weights: z_j reached node i multiplied by a_ij.",
    "no_self_loops": "Your d_z leaves out the self-loops. A node is its own neighbour too.",
    "ends_swapped": "Source and target are swapped in d_weights: d_out belongs to the target, and "
    "z to the source.",
}


def aggregate(slips: Slips, d_out: Array, cache: Any) -> Any:
    graph, weights, z = cache
    sources, targets = graph.sources, graph.targets
    i, j = (sources, targets) if "ends_swapped" in slips else (targets, sources)
    d_weights = np.sum(d_out[i] * z[j], axis=1)
    weights = np.ones_like(weights) if "unweighted" in slips else weights
    weights = weights * (sources != targets) if "no_self_loops" in slips else weights
    i = sources if slips & {"not_transposed", "read_at_source"} else targets
    j = targets if slips & {"not_transposed", "back_to_target"} else sources
    return d_weights, scatter(weights[:, None] * d_out[i], j, len(z), "repeats_lost" in slips)


EDGE_SOFTMAX = {
    "diagonal_only": "You keep only the diagonal of the softmax Jacobian, a (1 - a). An edge's "
    "score also lowers the weights of the other edges into the same node.",
    "constant_denominator": "You take the softmax's denominator as a constant. It holds the "
    "scores too.",
    "one_softmax": "Your sum runs over all the edges of the graph. Each neighbourhood has its own "
    "softmax.",
    "grouped_by_source": "You group the edges by source. A softmax is shared by the edges with the "
    "same target.",
    "sum_read_at_source": "Your sums are right, but each edge subtracts that of its source, not of "
    "its target.",
    "unweighted_sum": "You subtract the plain sum of d_weights. Each term should be weighted by "
    "its a.",
    "plain_mean": "You subtract the plain mean of d_weights. Each term needs its weight a.",
    "repeats_lost_in_sum": f"Each neighbourhood's sum has only one term: {REPEATS}",
    "no_outer_weight": "You subtract the right mean, but do not multiply the difference by a.",
    "mean_not_weighted": "Only your first term is multiplied by a. The neighbourhood's sum needs "
    "that factor too: a * (d_a - sum).",
}


def edge_softmax(slips: Slips, d_weights: Array, cache: Any) -> Array:
    graph, a = cache
    group = graph.sources if "grouped_by_source" in slips else graph.targets
    group = 0 * group if "one_softmax" in slips else group
    shares = 1 / np.bincount(group)[group] if "plain_mean" in slips else a
    mean = d_weights * (1 if "unweighted_sum" in slips else shares)
    if "diagonal_only" not in slips:
        sums = scatter(mean, group, graph.n_sources, "repeats_lost_in_sum" in slips)
        mean = sums[graph.sources if "sum_read_at_source" in slips else group]
    mean = mean * ("constant_denominator" not in slips)
    if "mean_not_weighted" in slips:
        return a * d_weights - mean
    return (1 if "no_outer_weight" in slips else a) * (d_weights - mean)


COSINE_SCORES = {
    "target_only": "Your gradient reaches each edge's target but not its source, which is owed "
    "d_score times the target's u.",
    "source_only": "Your gradient reaches each edge's source but not its target, which is owed "
    "d_score times the source's u.",
    "target_doubled": "You count each edge's target twice and its source never. The scores are "
    "symmetric, but their gradients are not.",
    "source_doubled": "You count each edge's source twice and its target never. The scores are "
    "symmetric, but their gradients are not.",
    "repeats_lost_at_ends": f"Only one edge of each node counts: {REPEATS}",
    "stops_at_u": "You stop at the gradient of the unit vectors u. It still has to go back through "
    "z / |z|.",
    "raw_vectors": "Each end gets d_score times the other end's z. The score is made of the unit "
    "vectors u.",
}


def to_both_ends(graph: Any, d_scores: Array, u: Array, repeats_lost: bool) -> list[Array]:
    """What each node gets as a target, and what as a source."""
    ends = (graph.targets, graph.sources), (graph.sources, graph.targets)
    return [scatter(d_scores[:, None] * u[b], a, len(u), repeats_lost) for a, b in ends]


def from_ends(slips: Slips, to_target: Array, to_source: Array) -> Array:
    """The sum of the two, unless a slip takes one for both or forgets one."""
    for end, share in (("target", to_target), ("source", to_source)):
        if slips & {f"{end}_only", f"{end}_doubled"}:
            return share if f"{end}_only" in slips else 2 * share
    return to_target + to_source


def cosine_scores(slips: Slips, d_scores: Array, cache: Any) -> Array:
    graph, unit = cache
    u = unit.u / unit.inverse_norms if "raw_vectors" in slips else unit.u
    d_u = from_ends(slips, *to_both_ends(graph, d_scores, u, "repeats_lost_at_ends" in slips))
    return d_u if "stops_at_u" in slips else normalise(within(slips, "normalise"), d_u, unit)


NODE_ATTENTION = {
    "constant_weights": "You take the attention weights as constants. z is the message, but it is "
    "also at both ends of each cosine.",
    "message_forgotten": "Your gradient comes through the cosines alone. z is also the message "
    "that is summed.",
    "softmax_skipped": "You skip the softmax, and use the gradient of the weights as that of the "
    "scores.",
}


def node_attention(slips: Slips, d_out: Array, cache: Any) -> Array:
    d_a, d_z = aggregate(within(slips, "aggregate"), d_out, cache.aggregate)
    if "softmax_skipped" not in slips:
        d_a = edge_softmax(within(slips, "edge_softmax"), d_a, cache.softmax)
    by_cosines = cosine_scores(within(slips, "cosine_scores"), d_a, cache.cosine)
    return d_z * ("message_forgotten" not in slips) + by_cosines * ("constant_weights" not in slips)


enter("aggregate", aggregate, AGGREGATE)
enter("edge_softmax", edge_softmax, EDGE_SOFTMAX)
enter("cosine_scores", cosine_scores, COSINE_SCORES, normalise="normalising")
enter(
    "node_attention", node_attention, NODE_ATTENTION,
    aggregate="aggregation", edge_softmax="softmax", cosine_scores="cosines",
)  # fmt: skip
