"""A trained model of links, which answers in the user's ids. It sees all of the graph's edges."""

from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from ngat_np.arrays import Array
from ngat_np.errors import InputError
from ngat_np.ops.binary_cross_entropy import sigmoid
from ngat_np.readers.pairs import read_pairs
from ngat_np.runs.predictor import Predictor

MAX_NODES = 50_000  # for the missing links of every node, since the time grows as N²
AT_A_TIME = 2**22  # scores


class LinkPredictor(Predictor):
    def missing(self, id: Any, top: int = 10) -> pd.DataFrame:
        """The likeliest links that this node does not have: source, target, score, probability."""
        return self._best(np.array([self._row(id)]), top)

    def score(self, pairs: str | PathLike[str] | Any) -> pd.DataFrame:
        """The same columns for pairs of ids, from a file, a data frame or a list, and `linked`."""
        a, b = read_pairs(pairs, self.data.ids).T
        scores, _ = self.model.ops.pair_scores(np.stack([a, b], axis=1), self._vectors)
        return self._table(a, b, scores).assign(linked=np.asarray(self._links[a, b]).ravel())

    def predictions(self, top: int = 10) -> pd.DataFrame:
        """`missing` for every node in turn."""
        if (n := self.data.graph.n_nodes) > MAX_NODES:
            raise InputError(
                f"the missing links of every node are listed for up to {MAX_NODES:,} nodes, and "
                f"this graph has {n:,}. Ask for one node's, or score a list of pairs"
            )
        return self._best(np.arange(n), top)

    def explain(self, id: Any) -> pd.DataFrame:
        """There is no class to explain."""
        raise InputError(
            "a model of links predicts no class for a node. Ask for the node's missing links, "
            "or for the attention of all edges"
        )

    @cached_property
    def _vectors(self) -> Array:
        return self.embeddings()

    @cached_property
    def _links(self) -> Any:
        """Sparse (N, N): an edge in either direction, or the same node twice."""
        edges = self.data.graph.matrix(np.ones(self.data.graph.n_edges, bool))
        return (edges + edges.T).tocsr()

    def _kept_predictions(self, probabilities: Array) -> pd.DataFrame | None:
        return self.predictions() if self.data.graph.n_nodes <= MAX_NODES else None

    def _best(self, nodes: Array, top: int) -> pd.DataFrame:
        """A few rows of the N × N scores at a time, of which only the best are kept."""
        z, found = self._vectors, []
        if not isinstance(top, int | np.integer) or top < 1:
            raise InputError(f"top must be a whole number, at least 1, not {top!r}")
        top = min(top, len(z))
        for some in np.array_split(nodes, min(len(nodes), len(nodes) * len(z) // AT_A_TIME + 1)):
            scores = z[some] @ z.T
            scores[self._links[some].nonzero()] = -np.inf
            best = np.argpartition(scores, -top, axis=1)[:, -top:]
            found.append((np.repeat(some, top), best.ravel(), np.take_along_axis(scores, best, 1)))
        a, b, scores = (np.concatenate(part).ravel() for part in zip(*found))
        order = np.lexsort((b, -scores, a))
        order = order[scores[order] > -np.inf]
        return self._table(a[order], b[order], scores[order])

    def _table(self, a: Array, b: Array, scores: Array) -> pd.DataFrame:
        ends = {"source": self.data.ids[a], "target": self.data.ids[b]}
        return pd.DataFrame(ends | {"score": scores, "probability": sigmoid(scores)})
