"""Two graphs for a first try, which need no download: a generated one, and the karate club."""

import numpy as np
from scipy.sparse import csr_array, eye_array

from ngat_np.data.dataset import Dataset
from ngat_np.data.splits import per_class_split
from ngat_np.errors import InputError
from ngat_np.graph import Graph

CLASSES, VOCABULARY, WORDS_PER_NODE = 7, 1400, 18
HOMOPHILY = 0.77  # the share of edges that are drawn inside a class
TOPICAL = 0.2  # the share of a node's words that are drawn from its class's own


def synthetic(n_nodes: int = 2700, n_edges: int | None = None, seed: int = 0) -> Dataset:
    """A generated, citation-like graph of any size.

    Node i is in class i mod 7. A few nodes are cited far more than the rest. A node's words
    say little about its class, so that a model has to ask the neighbours.

    Args:
        n_nodes: How many nodes it has.
        n_edges: How many edges are drawn, by default two for each node. Repeats are merged.
        seed: The same seed gives the same graph.

    Returns:
        A `Dataset`.

    Raises:
        InputError: If there are fewer than 70 nodes.

    Example:
        >>> ng.data.synthetic(100).n_classes
        7
    """
    if n_nodes < 10 * CLASSES:
        raise InputError(f"a generated graph needs at least {10 * CLASSES} nodes, not {n_nodes}")
    n_edges = 2 * n_nodes if n_edges is None else n_edges
    rng = np.random.default_rng(seed)
    labels = np.arange(n_nodes) % CLASSES

    citing = np.arange(n_edges) % n_nodes
    inside = rng.random(n_edges) < HOMOPHILY
    cited_class = np.where(inside, labels[citing], rng.integers(CLASSES, size=n_edges))
    rank = (rng.random(n_edges) ** 2 * (n_nodes // CLASSES)).astype(int)  # low ranks are famous
    graph = Graph.from_edges(citing, rank * CLASSES + cited_class, n_nodes)

    shape = (n_nodes, WORDS_PER_NODE)
    words = rng.integers(VOCABULARY, size=shape, dtype=np.int32)
    topical = rng.random(shape, np.float32) < TOPICAL
    own_words = words // (4 * CLASSES) * CLASSES + labels[:, None].astype(np.int32)
    indptr = np.arange(n_nodes + 1, dtype=np.int32) * WORDS_PER_NODE
    entries = np.ones(words.size, bool), np.where(topical, own_words, words).ravel(), indptr
    features = csr_array(entries, shape=(n_nodes, VOCABULARY))
    features.sum_duplicates()

    split = per_class_split(labels, seed, min(20, n_nodes // 35), min(500, n_nodes // 4))
    return Dataset("synthetic", graph, features, labels, split)


def karate() -> Dataset:
    """Zachary's karate club (1977), from networkx. A member's only feature is who they are."""
    import networkx

    club = networkx.karate_club_graph()
    sources, targets = np.array(club.edges).T
    labels = np.array([club.nodes[node]["club"] == "Officer" for node in club], int)
    graph = Graph.from_edges(sources, targets, len(club))
    split = per_class_split(labels, seed=0, per_class=4, n_val=8)
    return Dataset("karate", graph, eye_array(len(club)), labels, split)
