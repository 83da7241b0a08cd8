"""The exercises that P-NGAT does not need: on sampling, whole graphs, links, walks and more."""

import numpy as np

from ngat_np.arrays import Array
from ngat_np.block import Block
from ngat_np.diagnosis.problem import Args, Draw
from ngat_np.exercises.bank import far_attention, laws
from ngat_np.exercises.bank.builtin import from_op
from ngat_np.exercises.bank.edge_attention import (
    away_from_kinks,
    edge_attention,
    edge_attention_backward,
)
from ngat_np.ops.aggregate import aggregate
from ngat_np.ops.cosine import cosine_scores
from ngat_np.ops.edge_softmax import edge_softmax, edge_softmax_backward
from ngat_np.ops.node_attention import NodeAttentionCache
from ngat_np.ops.normalise import normalise_backward


def block_attention(graph: Block, z: Array) -> tuple[Array, NodeAttentionCache]:
    """The same three steps as on a whole graph, from S sources to N targets: (S, d) -> (N, d)."""
    scores, cosine_cache = cosine_scores(graph, z)
    weights, softmax_cache = edge_softmax(graph, scores)
    out, aggregate_cache = aggregate(graph, weights, z)
    return out, NodeAttentionCache(cosine_cache, softmax_cache, aggregate_cache)


def block_attention_backward(d_out: Array, cache: NodeAttentionCache) -> Array:
    """All S nodes are sources, and only the first N are targets too. Returns d_z (S, d)."""
    graph, weights, z = cache.aggregate
    unit, n = cache.cosine.unit, graph.n_nodes
    d_weights = np.sum(d_out[graph.targets] * z[graph.sources], axis=1)
    d_matrix = graph.matrix(edge_softmax_backward(d_weights, cache.softmax))  # (N, S)
    d_u = d_matrix.T @ unit.u[:n]
    d_u[:n] += d_matrix @ unit.u
    return graph.matrix(weights).T @ d_out + normalise_backward(d_u, unit)


def _block_and_z(draw: Draw) -> Args:
    """The first half of the nodes are targets. Between two of them, an edge may go one way only."""
    graph, n = draw.graph, (draw.graph.n_nodes + 1) // 2
    sources, targets = graph.sources, graph.targets
    kept = (targets < n) & ~((sources < targets) & ((sources + targets) % 2 == 1))
    nodes, sources = np.unique(sources[kept], return_inverse=True)
    indptr = np.r_[0, np.cumsum(np.bincount(targets[kept]))]
    draw.sizes |= {"N": n, "S": len(nodes), "E": len(sources)}
    return Block(indptr, sources, whole_totals=graph.totals[nodes]), draw("S, d")


def _starts(draw: Draw) -> Array:
    """Up to three graphs, of unequal size where there are nodes enough."""
    n = draw.size("N")
    starts = np.unique([0, n // 5, n // 2, n] if n > 2 else [0, n])
    draw.sizes["G"] = len(starts) - 1
    return starts


def _pairs_and_z(draw: Draw) -> Args:
    n = draw.size("N")
    draw.sizes["P"] = n + 1
    return draw.rng.integers(n, size=(n + 1, 2)), draw("N, d")


def _walks_and_vectors(draw: Draw) -> Args:
    """Two walks of four nodes, with a window of 2 and two noise nodes at each place."""
    nodes = draw.rng.integers(draw.size("N"), size=(2, 4, 3))
    return nodes[..., 0], 2, nodes[..., 1:], draw("N, d"), draw("N, d")


_STARTS = "The nodes of graph g are starts[g]:starts[g + 1]."
_EXERCISES = [
    from_op(
        "block_attention",
        _block_and_z,
        {"d_z": "S, d"},
        "Node attention on a sampled block: S = graph.n_sources nodes give their vectors, and the "
        "first N = graph.n_nodes of them get new ones. An edge need not have a reverse, and "
        "graph.matrix is (N, S). You get d_out (N, d). You may call edge_softmax_backward and "
        "normalise_backward; write out the aggregation and the cosines yourself.",
        (block_attention, block_attention_backward),
        laws=(laws.scales_with("z", 1),),
        off_limits=("node_attention_backward", "aggregate_backward", "cosine_scores_backward"),
    ),
    from_op(
        "mean_pool",
        lambda draw: (_starts(draw), draw("N, d")),
        {"d_h": "N, d"},
        f"The mean of the nodes of each of G graphs. {_STARTS} You get d_out (G, d).",
        laws=(laws.scales_with("h", 1),),
        off_limits=("max_pool_backward",),
    ),
    from_op(
        "attention_pool",
        lambda draw: (_starts(draw), draw("N, d"), draw("d")),
        {"d_h": "N, d", "d_query": "d,"},
        f"A weighted mean of the nodes of each of G graphs, in which h is used twice. {_STARTS} "
        "You get d_out (G, d).",
        laws=(laws.QUERY_BALANCE,),
    ),
    from_op(
        "gin_sum",
        lambda draw: (draw.graph, draw("N, d"), draw("1")),
        {"d_h": "N, d", "d_epsilon": "1,"},
        "GIN's layer up to its MLP, which is `linear` and `relu` again: the sum of the "
        "neighbours, and 1 + ε times the node itself. You get d_out (N, d).",
        laws=(laws.scales_with("h", 1),),
    ),
    from_op(
        "pair_scores",
        _pairs_and_z,
        {"d_z": "N, d"},
        "The decoder for links: the dot product of each pair's two vectors. A node may be in many "
        "pairs, at either end. You get d_scores (P,).",
        laws=(laws.SQUARE,),
    ),
    from_op(
        "binary_cross_entropy",
        lambda draw: (draw("P"), draw.rng.integers(2, size=draw.size("P"))),
        {"d_scores": "P,"},
        "The loss for links: a mean over P pairs, each with the truth 1 or 0. You get d_loss, one "
        "number, which need not be 1.",
        laws=(laws.TOWARDS_TRUTH,),
    ),
    from_op(
        "skip_gram",
        _walks_and_vectors,
        {"d_u": "N, d", "d_v": "N, d"},
        "DeepWalk's loss. The cache lists P pairs, true ones and noise alike, each with its score "
        "u[centre] · v[other], its truth and its share of the loss. A node may be in many. You get "
        "d_loss, one number, which need not be 1.",
        laws=(laws.TABLE_BALANCE,),
    ),
    from_op(
        "edge_attention",
        away_from_kinks,
        {"d_z": "N, d", "d_u": "F,", "d_w": "F, d"},
        "Attention in which each edge's F features enter its score and its message. They are "
        "data, and get no gradient. You get d_out (N, d), and you may call edge_softmax_backward "
        "and cosine_scores_backward.",
        (edge_attention, edge_attention_backward),
        laws=(laws.MESSAGE_BALANCE,),
        off_limits=("aggregate_edges_backward",),
    ),
    from_op(
        "chebyshev",
        lambda draw: (draw.graph, draw("N, d"), draw.size("K") + 1),
        {"d_x": "N, d"},
        "Chebyshev's recurrence, in which each term is an output and also feeds the next two. You "
        "get d_terms (order + 1, N, d). aggregate_backward(d, cache.shifts[k - 1]) gives Sᵀ d as "
        "its second result.",
        laws=(laws.scales_with("x", 1),),
    ),
    from_op(
        "virtual_node",
        lambda draw: (_starts(draw), draw("N, d"), draw("d, d") / 2),
        {"d_h": "N, d", "d_w": "d, d"},
        f"A node that hears all of a graph's nodes and answers them all. {_STARTS} You get "
        "d_out (N, d).",
        (far_attention.virtual_node, far_attention.virtual_node_backward),
        laws=(laws.REPLY_BALANCE,),
    ),
    from_op(
        "residual_block",
        lambda draw: (draw("N, d"), draw("d, M") / 2, draw("M, d")),
        {"d_h": "N, d", "d_w1": "d, M", "d_w2": "M, d"},
        "The perceptron of a transformer's layer, with its normalisation and its residual path. "
        "You get d_out (N, d), and you may call layer_norm_backward.",
        (far_attention.residual_block, far_attention.residual_block_backward),
        laws=(laws.SHIFT_PASSES,),
    ),
]
ELECTIVES = {exercise.name: exercise for exercise in _EXERCISES}
