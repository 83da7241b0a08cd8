"""Mistakes on a sampled block, in pooling, in GIN's sum, in scoring links and in skip-gram."""

from typing import Any

import numpy as np

from ngat_np.arrays import Array
from ngat_np.diagnosis.rewrites import REPEATS
from ngat_np.exercises.catalogue import dense, edges
from ngat_np.exercises.catalogue.edges import scatter
from ngat_np.exercises.catalogue.entry import Slips, enter, within
from ngat_np.ops.binary_cross_entropy import sigmoid

BLOCK = {
    "targets_only": "Only the N targets get a gradient. The other sources sent messages too, and "
    "the layer below needs theirs.",
    "cosines_of_targets_only": "The sources that are no targets get no gradient through their "
    "cosines.",
    "target_only": "Each cosine's gradient reaches the edge's target but not its source.",
    "source_only": "Each cosine's gradient reaches the edge's source but not its target, which is "
    "among the first N rows.",
    "target_doubled": "You count each cosine's target twice and its source never. In a block, no "
    "reverse edge stands in for the other end.",
    "source_doubled": "You count each cosine's source twice and its target never. In a block, no "
    "reverse edge stands in for the other end.",
    "target_rows_overwritten": "In the first N rows, the cosines' gradient as a target replaces "
    "that as a source. A target is a source too, so add the two.",
    "repeats_lost_at_ends": f"In the cosines, only one edge of each node counts: {REPEATS}",
    "stops_at_u": edges.COSINE_SCORES["stops_at_u"],
} | edges.NODE_ATTENTION


def block_attention(slips: Slips, d_out: Array, cache: Any) -> Array:
    graph, unit = cache.cosine
    n, lost = graph.n_nodes, "repeats_lost_at_ends" in slips
    padded = np.pad(d_out, ((0, graph.n_sources - n), (0, 0)))
    d_a, d_z = edges.aggregate(within(slips, "aggregate"), padded, cache.aggregate)
    if "softmax_skipped" not in slips:
        d_a = edges.edge_softmax(within(slips, "edge_softmax"), d_a, cache.softmax)
    to_target, to_source = edges.to_both_ends(graph, d_a, unit.u, lost)
    to_source[:n] *= "target_rows_overwritten" not in slips
    to_source[n:] *= "cosines_of_targets_only" not in slips
    d_u = edges.from_ends(slips, to_target, to_source)
    if "stops_at_u" not in slips:
        d_u = dense.normalise(within(slips, "normalise"), d_u, unit)
    d_z = d_z * ("message_forgotten" not in slips) + d_u * ("constant_weights" not in slips)
    d_z[n:] *= "targets_only" not in slips
    return d_z


MEAN_POOL = {
    "not_shared": "Each node gets its graph's whole gradient, as in a sum. In a mean, the n nodes "
    "get 1 / n each.",
    "all_nodes": "You divide by the nodes of the whole batch. Each graph has its own count.",
    "by_graphs": "You divide by the number of graphs, not by the number of each graph's nodes.",
    "mean_size": "You divide by the graphs' mean size. Each graph has its own count.",
    "multiplied": "You multiply by the number of nodes, where the forward divides by it.",
    "first_node": "Only one node of each graph, the first, gets a gradient. All are in the mean.",
    "mixed": "Each node gets the gradients of all the graphs. It is in one graph only.",
}


def mean_pool(slips: Slips, d_out: Array, cache: Any) -> Array:
    sizes = np.diff(cache.starts)
    counts = {"not_shared": 1, "all_nodes": sizes.sum(), "by_graphs": len(sizes)}
    counts |= {"mean_size": sizes.mean(), "multiplied": 1 / sizes}
    count = next((counts[slip] for slip in counts if slip in slips), sizes) * np.ones(len(sizes))
    d_out = d_out.sum(0) if "mixed" in slips else d_out
    d_h = np.repeat(d_out / count[:, None], sizes, axis=0)
    first = np.isin(np.arange(len(d_h)), cache.starts)[:, None]
    return d_h * first if "first_node" in slips else d_h


ATTENTION_POOL = {
    "values_only": "A node gets its gradient as a value in the mean, but not through its score.",
    "scores_only": "A node gets its gradient through its score, but not as a value in the mean.",
    "unweighted": "The values' gradient leaves out the attention: h_i was multiplied by a_i.",
    "softmax_skipped": edges.NODE_ATTENTION["softmax_skipped"],
    "diagonal_only": "You keep only the diagonal of the softmax Jacobian, a (1 - a). A node's "
    "score also lowers the weights of the other nodes of its graph.",
    "constant_denominator": edges.EDGE_SOFTMAX["constant_denominator"],
    "one_softmax": "Your softmax's sum runs over the whole batch. Each graph has its own.",
    "last_graph": "Your d_query comes from the last graph alone. All graphs use the one query, so "
    "add up their shares.",
}


def attention_pool(slips: Slips, d_out: Array, cache: Any) -> Any:
    starts, a, h, query = cache
    graphs = np.repeat(np.arange(len(d_out)), np.diff(starts))
    d_a = np.sum(d_out[graphs] * h, axis=1, keepdims=True)
    group = 0 * graphs if "one_softmax" in slips else graphs
    mean = a * d_a if "diagonal_only" in slips else scatter(a * d_a, group, len(d_out))[group]
    d_scores = a * (d_a - mean * ("constant_denominator" not in slips))
    d_scores = d_a if "softmax_skipped" in slips else d_scores
    as_values = d_out[graphs] * (1 if "unweighted" in slips else a) * ("scores_only" not in slips)
    rows = slice(starts[-2] if "last_graph" in slips else 0, None)
    return as_values + d_scores * query * ("values_only" not in slips), d_scores[rows, 0] @ h[rows]


GIN_SUM = {
    "self_twice": "A node's own gradient is counted with 2 + ε. The graph's self-loop is the 1 of "
    "1 + ε already.",
    "no_self_loop": "A node's own gradient is counted with ε alone. The 1 of 1 + ε is missing.",
    "no_epsilon": "Your d_h leaves out ε d_out, the node's own extra share.",
    "epsilon_on_all": "Your 1 + ε multiplies the neighbours too. It is for the node itself alone.",
    "no_neighbours": "Your d_h has the node's own share only. Its neighbours add it up too.",
    "mean": "You divide by the degree, but GIN adds its neighbours up: that is how it counts them.",
    "repeats_lost": f"Only one edge of each node counts: {REPEATS}",
    "epsilon_without_h": "Your d_epsilon adds up d_out alone. ε multiplies h, so each entry counts "
    "d_out * h.",
    "epsilon_mean": "Your d_epsilon is a mean over the entries. One ε serves them all, so add up.",
    "epsilon_by_sums": "Your d_epsilon uses the neighbours' sum. ε multiplies the node's own h.",
}


def gin_sum(slips: Slips, d_out: Array, cache: Any) -> Any:
    graph, h, epsilon = cache
    messages = (d_out / graph.degrees[:, None] if "mean" in slips else d_out)[graph.targets]
    d_h = scatter(messages, graph.sources, len(h), "repeats_lost" in slips)
    d_h = d_out if "no_neighbours" in slips else d_h
    own = (
        epsilon * ("no_epsilon" not in slips) + ("self_twice" in slips) - ("no_self_loop" in slips)
    )
    if "epsilon_on_all" in slips:
        d_h = d_h + epsilon * (d_h - d_out)
    h = graph.sum_by_target(h[graph.sources]) if "epsilon_by_sums" in slips else h
    terms = d_out * (1 if "epsilon_without_h" in slips else h)
    return d_h + own * d_out, terms.mean() if "epsilon_mean" in slips else terms.sum()


PAIR_SCORES = {
    "first_only": "Only the first node of each pair gets a gradient. The score depends on both.",
    "second_only": "Only the second node of each pair gets a gradient. The score depends on both.",
    "first_doubled": "You count the first node of each pair twice and the second never. A pair is "
    "listed once, in one order.",
    "own_vector": "Each end gets its own vector. The slope of z_a · z_b by z_a is the other, z_b.",
    "repeats_lost": f"Only one pair of each node counts: {REPEATS}",
    "sigmoid": "You also go back through a sigmoid. The scores are plain dot products, and the "
    "loss takes care of the sigmoid.",
}


def pair_scores(slips: Slips, d_scores: Array, cache: Any) -> Array:
    (a, b), z = cache.pairs.T, cache.z
    if "sigmoid" in slips:
        d_scores = d_scores / (2 + 2 * np.cosh(np.sum(z[a] * z[b], axis=1)))
    own, lost = "own_vector" in slips, "repeats_lost" in slips
    first, second = (
        scatter(d_scores[:, None] * z[end if own else other], end, len(z), lost)
        for end, other in ((a, b), (b, a))
    )
    if "first_doubled" in slips:
        return 2 * first
    return first * ("second_only" not in slips) + second * ("first_only" not in slips)


BINARY = {
    "no_mean": "The loss is a mean, and you do not divide by the number of pairs.",
    "d_loss_ignored": dense.CROSS_ENTROPY["d_loss_ignored"],
    "by_probabilities": "You stop at the gradient of the probabilities. It still has to go back "
    "through the sigmoid, which cancels the p (1 - p).",
    "no_sigmoid": "You subtract the truth from the scores themselves. They have to go through the "
    "sigmoid first.",
    "slope_twice": "You multiply by the sigmoid's slope p (1 - p), which p - label holds already.",
    "positives_only": "Only the pairs with label 1 get a gradient. The others count too.",
}


def binary_cross_entropy(slips: Slips, d_loss: float, cache: Any) -> Array:
    p, labels = sigmoid(cache.scores), cache.truth
    slope = (p * (1 - p)) ** (("slope_twice" in slips) - ("by_probabilities" in slips))
    d = (
        ((cache.scores if "no_sigmoid" in slips else p) - labels)
        * slope
        * (labels if "positives_only" in slips else 1)
    )
    return d * (1 if "d_loss_ignored" in slips else d_loss) / (1 if "no_mean" in slips else len(p))


SKIP_GRAM = {
    "shares_ignored": "Every pair counts in full. The loss is a weighted mean, so each pair's "
    "gradient is multiplied by its share.",
    "plain_mean": "You divide by the number of pairs. Each has its own share: near contexts count "
    "more, and noise does not add to the total.",
    "d_loss_ignored": dense.CROSS_ENTROPY["d_loss_ignored"],
    "no_sigmoid": BINARY["no_sigmoid"],
    "slope_twice": BINARY["slope_twice"],
    "noise_forgotten": "Only the true pairs get a gradient. Without the noise pushing back, all "
    "vectors would grow in one direction.",
    "noise_attracts": "The noise pulls as the true pairs do. Its slope is sigmoid(score) - 0, "
    "which pushes the two vectors apart.",
    "own_vector": "Each end gets its own vector. The slope of u_c · v_o by u_c is the other, v_o.",
    "one_table": "You take both ends' vectors from u. The other node's is in v.",
    "centres_only": "v gets no gradient. The contexts and the noise nodes learn too.",
    "repeats_lost": PAIR_SCORES["repeats_lost"],
}


def skip_gram(slips: Slips, d_loss: float, cache: Any) -> tuple[Array, Array]:
    centres, others, truth, shares, scores, u, v = cache
    p = sigmoid(scores)
    d = (scores if "no_sigmoid" in slips else p) - truth
    d = d * (p * (1 - p)) ** ("slope_twice" in slips) * (1 if "d_loss_ignored" in slips else d_loss)
    d = d * (1 if "shares_ignored" in slips else 1 / len(d) if "plain_mean" in slips else shares)
    d = d * np.where(
        truth, 1, 0 if "noise_forgotten" in slips else (-1) ** ("noise_attracts" in slips)
    )
    ends = [(u if "one_table" in slips else v)[others], u[centres]]
    to_u, to_v = (d[:, None] * end for end in (ends[::-1] if "own_vector" in slips else ends))
    lost = "repeats_lost" in slips
    d_u, d_v = scatter(to_u, centres, len(u), lost), scatter(to_v, others, len(v), lost)
    return d_u, d_v * ("centres_only" not in slips)


enter(
    "block_attention", block_attention, BLOCK,
    aggregate="aggregation", edge_softmax="softmax", normalise="normalising",
)  # fmt: skip
enter("mean_pool", mean_pool, MEAN_POOL)
enter("attention_pool", attention_pool, ATTENTION_POOL)
enter("gin_sum", gin_sum, GIN_SUM)
enter("pair_scores", pair_scores, PAIR_SCORES)
enter("binary_cross_entropy", binary_cross_entropy, BINARY)
enter("skip_gram", skip_gram, SKIP_GRAM)
