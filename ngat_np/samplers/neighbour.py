"""Neighbour sampling (Hamilton et al. 2017): each node hears from a few of its neighbours."""

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array
from ngat_np.block import Choice, ranges
from ngat_np.samplers.base import Sampler


class Neighbour(Sampler):
    size_setting = "fanout"

    def choose(self, targets: Array, hop: int, rng: Generator) -> Choice:
        """Keep m of a node's n neighbours, each with the chance m / n, and its self-loop.

        m is the fan-out, which halves with each hop, since the sample grows by a factor m + 1.
        The m are evenly spaced from a random start, so none comes twice and a hub costs no more
        than any other node.
        """
        n = self.graph.degrees[targets] - 1
        m = np.minimum(n, max(self.recipe.fanout // 2**hop, 1), dtype=np.int64)
        owner = np.repeat(np.arange(len(targets)), m + 1)
        slot = ranges(np.full(len(targets), -1), m + 1)  # -1 is the self-loop; then 0 to m - 1
        start = rng.integers(np.maximum(n, 1))

        n, m, loop = n[owner], m[owner], self.graph.loops[targets][owner]
        edges = self.graph.indptr[targets][owner] + (start[owner] + slot * n) // np.maximum(m, 1)
        edges += edges >= loop  # step over the self-loop
        chances = np.where(slot < 0, 1, m / np.maximum(n, 1))
        return Choice(np.bincount(owner), np.where(slot < 0, loop, edges), chances)
