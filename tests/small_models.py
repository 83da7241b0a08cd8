"""Untrained models on a small graph."""

import numpy as np

import ngat_np as ng
from ngat_np.settings import Recipe


def small(graph):
    """Features that are multiples of 1/8, so that a small step is exact in float32."""
    n, rng = graph.n_nodes, np.random.default_rng(0)
    features = rng.integers(0, 9, (n, 4)) / 8
    return ng.Dataset("small", graph, features, np.arange(n) % 3, ([0, 1, 2], [3], [4]))


def ring(n=8):
    return ng.Graph.from_edges(np.arange(n), (np.arange(n) + 1) % n, n)


def untrained(kind, data, scaling="none", hidden=4, **more):
    rng, recipe = (
        np.random.default_rng(1),
        Recipe().changed(hidden=hidden, depth=3, scaling=scaling, **more),
    )
    model = kind(recipe, ng.get_backend("numpy"), kind.input_width(data), 3, rng, np.float64)
    model.params = {k: p + 0.3 * rng.normal(size=p.shape) for k, p in model.params.items()}
    return model
