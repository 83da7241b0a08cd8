"""Friendships among bloggers, and the 39 topics that each may write on (Tang & Liu 2009)."""

from os import PathLike

import numpy as np

from ngat_np.data import sources
from ngat_np.data.column_scaling import unscaled
from ngat_np.data.download import fetch
from ngat_np.data.own import OwnData
from ngat_np.data.splits import random_split
from ngat_np.graph import Graph


def load_blogcatalog(data_dir: str | PathLike[str] | None) -> OwnData:
    """It has no features and no published split. Ours labels half: 40% to train, 10% to stop."""
    from scipy.io import loadmat

    (path,) = fetch(["blogcatalog.mat"], sources.BLOGCATALOG_URL, data_dir)
    matrices = loadmat(path)
    (n, n_topics), labels = matrices["group"].shape, matrices["group"].toarray()
    bloggers, friends = matrices["network"].nonzero()
    graph = Graph.from_edges(bloggers, friends, n)
    split = random_split(np.zeros(n, int), 0, (n // 2 - n // 10, n // 10, n - n // 2))
    return OwnData(
        "blogcatalog", graph, graph.matrix(np.ones(graph.n_edges)), labels, split,
        np.array([str(node) for node in range(n)], object), [str(k) for k in range(n_topics)], [],
        unscaled(0), label_kind="several",
    )  # fmt: skip
