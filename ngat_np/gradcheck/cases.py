"""Small inputs on which to check every op, every model and the training objective."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ngat_np.arrays import Array
from ngat_np.block import Block
from ngat_np.data.dataset import Dataset, Split
from ngat_np.data.graph_set import GraphSet, unlabelled
from ngat_np.graph import Graph
from ngat_np.ops.softmax import softmax
from ngat_np.settings import Recipe

# fmt: off
# Every kind of dropout is on, so that each mask is checked too.
SMALL = Recipe(
    depth=3, hidden=4, heads=2, output_heads=2, input_dropout=0.1, node_dropout=0.1,
    embedding_dropout=0.1, dropout=0.1, output_dropout=0.1, attention_dropout=0.1,
    fanout=2, layer_size=2, embedding_size=3,
)
# fmt: on


def small_graph() -> Graph:
    """Eight nodes of unequal degree: a hub, a triangle, a tail, and node 7 alone."""
    return Graph.from_edges([0, 0, 0, 0, 1, 4, 5], [1, 2, 3, 4, 2, 5, 6], 8)


def small_arrows() -> Graph:
    """The same nodes with directed, weighted edges, one pair of which runs both ways."""
    ends = [0, 0, 3, 0, 1, 4, 5, 2], [1, 2, 0, 4, 2, 5, 6, 0]
    return Graph.from_edges(*ends, 8, directed=True, weights=[1, 2, 0.5, 3, 1, 4, 1, 0.2])


def small_block() -> Block:
    """Three targets, with six sources, as a sampler would cut them from a larger graph."""
    indptr, sources = np.array([0, 4, 5, 9]), np.array([0, 3, 2, 4, 1, 2, 5, 3, 0])
    weights, totals = np.array([1, 2, 2, 2, 1, 1, 3, 3, 1.0]), np.array([7, 1, 8, 4, 2, 3.0])
    return Block(indptr, sources, weights=weights, whole_totals=totals)


def with_edge_features(graph: Graph, width: int = 2) -> Graph:
    """The same graph or block with random features on its edges."""
    rows = np.random.default_rng(0).standard_normal((graph.n_edges, width))
    return replace(graph, edge_features=rows if graph.directed else rows + rows[graph.reverse])


def small_labels(kind: str, rows: int, width: int = 3) -> Array:
    """Made-up labels of this kind. Some entries of several are unknown."""
    cycle = np.arange(-1, -1 - rows, -1) % max(width, 2)  # the last class comes first
    several = (np.arange(rows)[:, None] + np.arange(width)) % 3 == 0
    several = np.where(np.eye(rows, width, 1, bool), np.nan, several)
    return {"class": cycle, "number": np.sqrt(np.arange(rows)), "several": several}[kind]


def small_dataset(graph: Graph | None = None) -> Dataset:
    """The small graph with five features and three classes."""
    rng = np.random.default_rng(0)
    features = rng.standard_normal((8, 5)) * (rng.random((8, 5)) < 0.8)
    split = Split(np.array([0, 2, 4, 7]), np.array([1, 3]), np.array([5, 6]))
    return Dataset("small", graph or small_graph(), features, np.arange(8) % 3, split)


def small_graph_set() -> GraphSet:
    """Five graphs in two classes: the small graph's two parts, a path, a pair, and no edges."""
    ends = [0, 0, 0, 0, 1, 4, 5, 8, 9, 11], [1, 2, 3, 4, 2, 5, 6, 9, 10, 12]
    features = np.random.default_rng(0).standard_normal((15, 5))
    nodes = unlabelled("small", Graph.from_edges(*ends, 15), features)
    split = Split(np.array([0, 1, 4]), np.array([2]), np.array([3]))
    return GraphSet("small", nodes, np.array([0, 7, 8, 11, 13, 15]), np.arange(5) % 2, split)


def op_arguments(
    graph: Graph, seed: int = 0, heads: tuple[int, ...] = ()
) -> dict[str, tuple[Any, ...]]:
    """Random arguments for each op that has a backward. `heads` is (M,) or empty."""
    rng = np.random.default_rng(seed)
    n, e, d = graph.n_sources, graph.n_edges, 4

    def normal(*shape: int) -> Array:
        return rng.standard_normal(shape)

    starts = np.array([0, 3, 4, 8])  # of three graphs in a batch
    walks = np.array([[0, 1, 0, 2, 3], [4, 2, 5, 0, 0], [3, 0, 0, 0, 0]]) % n
    walks[1, 3:] = walks[2, 1:] = -1  # dead ends
    over_layers = ("last_layer", "max_layers", "mean_layers", "concat_layers")
    return {
        "linear": (normal(n, d), normal(d, 3)),
        "embed": (csr_array(np.maximum(normal(n, 5), 0)), normal(5, d)),
        **{name: (normal(n, d),) for name in ("relu", "leaky_relu", "elu", "tanh", "normalise")},
        "dropout": (normal(n, d), 0.4, rng),
        "cosine_scores": (graph, normal(n, d)),
        "edge_dot": (graph, normal(n, *heads, d), normal(n, *heads, d)),
        "edge_add": (graph, normal(n, *heads), normal(n, *heads)),
        "edge_softmax": (graph, normal(e, *heads)),
        "aggregate": (graph, normal(e, *heads), normal(n, *heads, d)),
        **{f"segment_{name}": (graph.indptr, normal(e, *heads)) for name in ("sum", "max")},
        "convolve": (graph, normal(n, d), 0.8),
        "chebyshev": (graph, normal(n, d), 4),
        "laplacian_loss": (graph, normal(n, d)),
        "node_attention": (graph, normal(n, d)),
        "scaled_attention": (graph, normal(n, d), 2 * normal(1)),
        "additive_attention": (graph, normal(n, 2, 3), normal(n, 2), normal(n, 2), 0.3, rng),
        "parametric_attention": (normal(3, n, d), normal(d, 2)),
        "nonparametric_attention": (normal(3, n, d),),
        **{name: (normal(3, n, d),) for name in over_layers},
        "cross_entropy": (normal(n, 3), (np.arange(n) + 1) % 4 - 1),
        "consistency": (normal(2, 3, n), softmax(normal(3, n), axis=0)),
        "layer_norm": (normal(n, d),),
        "limit_norm": (normal(d, d),),
        "prelu": (normal(n, d), normal(1)),
        "infomax": (normal(n, d), normal(n, d), normal(d, d)),
        "mlp": (normal(n, d), normal(d, d), normal(d), normal(d, d), normal(d)),
        "skip_gram": (
            walks,
            2,
            rng.integers(n, size=(*walks.shape, 2)),
            normal(n, d),
            normal(n, d),
        ),
        "gaussian_kernel": (graph, normal(n, d)),
        "degree_normalise": (graph, np.exp(normal(e))),
        "lanczos": (graph, normal(e), 4),
        "matrix_powers": (normal(d, d) / 2, (2, 5)),
        "filter_bank": (normal(2, 3, 3), normal(3, 5), normal(2, 5, d)),
        **{f"{name}_pool": (starts, normal(8, d)) for name in ("sum", "mean", "mixed", "max")},
        "attention_pool": (starts, normal(8, d), normal(d)),
        "gin_sum": (graph, normal(n, d), normal(1)),
        "batch_norm": (normal(8, d), normal(d), normal(d)),
        "rescale": (normal(n, d), 1.5),
        "pair_scores": (rng.integers(n, size=(12, 2)), normal(n, d)),
        "binary_cross_entropy": (3 * normal(6), np.arange(6) < 4),
        "aggregate_edges": (
            with_edge_features(graph),
            normal(e, *heads),
            normal(n, *heads, d),
            normal(2, *heads, d),
        ),
        "squared_error": (normal(6), np.arange(6) - 2),
    }
