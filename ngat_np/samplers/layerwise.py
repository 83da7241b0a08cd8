"""Layer-wise sampling: all targets share one draw of nodes, so a hop adds only so many."""

from abc import abstractmethod

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array
from ngat_np.block import Choice, whole_neighbourhoods
from ngat_np.samplers.base import Sampler


class Layerwise(Sampler):
    size_setting = "layer_size"

    @abstractmethod
    def chances(self, candidates: Array, importance: Array) -> Array:
        """The probability of drawing each of these nodes, given their importance to the targets."""

    def choose(self, targets: Array, hop: int, rng: Generator) -> Choice:
        """Toss a coin for each node next to the targets, and keep the edges from those that win.

        The targets are computed anyway, so the edges between them are all kept.
        """
        graph, n = self.graph, len(targets)
        counts, edges, _ = whole_neighbourhoods(graph, targets)
        owner = np.repeat(np.arange(n), counts)
        sources, nodes = self.ops.renumber(targets, graph.sources[edges])
        importance = np.bincount(sources, self.squared_shares(targets[owner], edges))

        chances = np.concatenate([np.ones(n), self.chances(nodes[n:], importance[n:])])
        kept = (rng.random(len(nodes)) < chances)[sources]
        return Choice(np.bincount(owner[kept]), edges[kept], chances[sources[kept]])

    def squared_shares(self, targets: Array, edges: Array) -> Array:
        """(E,) Â_ij² of these edges, where Â is GCN's: w_ij / √(D_i D_j)."""
        graph = self.graph
        weights = 1.0 if graph.weights is None else graph.weights[edges]
        return (weights / graph.totals[targets]) * (weights / graph.totals[graph.sources[edges]])


def spread(size: int, importance: Array) -> Array:
    """Probabilities in proportion to importance that add up to `size`, with none above 1."""
    if len(importance) <= size:
        return np.ones(len(importance))
    # If the k most important are certain, the others share size - k. Take the least k that works.
    ranked = np.sort(importance)
    rest = np.cumsum(ranked)[::-1][:size]
    factors = (size - np.arange(size)) / rest
    return np.minimum(importance * factors[np.argmax(factors * ranked[::-1][:size] <= 1)], 1)
