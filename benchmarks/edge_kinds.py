"""Test accuracy on generated graphs where only an edge's kind tells the useful neighbours.

    python benchmarks/edge_kinds.py [SEEDS]

Each seed makes a new graph of 1,200 nodes in three classes, which is read as a user's tables are.
Every model has its defaults. With the word `speed` in place of SEEDS, it times an epoch with the
kernel of `aggregate_edges`, and with that op made of the other kernels and NumPy.
"""

import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

import ngat_np as ng
from ngat_np.ops.aggregate_edges import aggregate_edges, aggregate_edges_backward

N, C = 1200, 3


def rivals(rng):
    """A node draws 6 friends from its own class, and 6 rivals from each of the other two.

    So a third of its neighbours are in each class. Its own features hint weakly at its class.
    """
    labels, sources = np.arange(N) % C, np.repeat(np.arange(N), 6 * C)
    targets = C * rng.integers(N // C, size=len(sources)) + np.arange(len(sources)) % C
    kinds = np.where(labels[sources] == labels[targets], "friend", "rival")
    features = np.eye(C)[labels] + rng.normal(size=(N, C))
    return (sources, targets, kinds), features, labels, False


def mentors(rng):
    """A node hears from six others. Its class is the colour of the one that is its mentor."""
    colours, targets = rng.integers(C, size=N), np.repeat(np.arange(N), 6)
    sources = (targets + rng.integers(1, N, len(targets))) % N
    kinds = np.tile(["mentor", *["other"] * 5], N)
    return (sources, targets, kinds), np.eye(C)[colours], colours[sources[::6]], True


def read(graph, seed, edge_features):
    edges, features, labels, directed = graph(np.random.default_rng([seed, 1]))
    edges = pd.DataFrame(dict(zip(["source", "target", "kind"], edges)))
    nodes = pd.DataFrame(features).add_prefix("x").assign(id=range(N), y=np.array([*"abc"])[labels])
    return ng.from_tables(edges, nodes, "y", directed=directed, edge_features=edge_features)


def speed():
    fused = ng.get_backend("numba")
    stepwise = replace(
        fused,
        aggregate_edges=partial(aggregate_edges, relu=fused.relu),
        aggregate_edges_backward=partial(
            aggregate_edges_backward, relu_backward=fused.relu_backward
        ),
    )
    for name, data in ("rivals", read(rivals, 0, "kind")), ("esol", ng.load("esol")):
        fit = partial(ng.fit, data, "ngat-plus", epochs=8, threads=1)
        rounds = [
            [np.median(fit(backend=ops).history.seconds) for ops in (fused, stepwise)]
            for _ in range(5)
        ]
        fast, slow = 1e3 * np.min(rounds, axis=0)
        print(f"{name}: {fast:.1f} ms with the kernel, {slow:.1f} without: {slow / fast:.1f} times")


def accuracy(seeds):
    for graph in (rivals, mentors):
        for model, kind in ("ngat-plus", "kind"), ("mean-plus", "kind"), ("ngat-plus", None):
            runs = [ng.fit(read(graph, seed, kind), model, seed=seed, threads=1) for seed in seeds]
            found = 100 * np.array([run.test["accuracy"] for run in runs])
            given = "with" if kind else "without"
            figure = f"{found.mean():.1f} ± {found.std(ddof=1):.1f}"
            print(f"{graph.__name__:<9}{model} {given} the kinds: {figure}", flush=True)


if __name__ == "__main__":
    if sys.argv[1:] == ["speed"]:
        speed()
    else:
        accuracy(range(int(sys.argv[1]) if sys.argv[1:] else 5))
