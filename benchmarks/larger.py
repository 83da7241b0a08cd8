"""A short training at some times the usual size: python benchmarks/larger.py CASE TIMES

It prints the seconds of `fit`. `scaling.py tasks` runs them all.
"""

import sys
import time
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

import ngat_np as ng
from ngat_np.data import synthetic


def nodes(times: int, labels: str = "class", edge_features: bool = False) -> ng.Dataset:
    """10,000 nodes with five edges each, of which three in ten have a label."""
    n, rng = 10_000 * times, np.random.default_rng(0)
    data = synthetic(n, 5 * n)
    data = replace(data, split=np.split(rng.permutation(n)[: 3 * n // 10], 3))
    if edge_features:
        ends = data.graph.sources, data.graph.targets
        kinds = np.eye(4)[rng.integers(4, size=len(ends[0]))]
        data = replace(data, graph=ng.Graph.from_edges(*ends, n, edge_features=kinds))
    several = np.eye(7)[data.labels] + np.eye(7)[(data.labels + 2) % 7]
    forms = {"class": data.labels, "number": data.labels + rng.random(n), "several": several}
    return replace(data, labels=forms[labels], label_kind=labels)


def ratings(times: int) -> Any:
    """600 users who rate 100 of 10,000 items each, the popular ones more often."""
    rng, count = np.random.default_rng(0), 60_000 * times
    items = (10_000 * times * rng.random(count) ** 3).astype(int)
    table = pd.DataFrame({"user": rng.integers(600 * times, size=count), "item": items})
    return ng.from_tables(table, source="user", target="item", bipartite=True)


def molecules(times: int) -> Any:
    """ESOL, and each molecule again with one more salt beside it, so that none is a repeat."""
    known = ng.load("esol")
    salts = ["", *(f".[{x}]" for x in ("Li+", "Na+", "K+", "Rb+", "Cs+", "F-", "Cl-", "Br-", "I-"))]
    smiles = [one + salt for salt in salts[:times] for one in known.smiles]
    return ng.from_smiles(
        pd.DataFrame({"smiles": smiles, "y": np.tile(known.labels, times)}), label="y"
    )


CASES: dict[str, tuple[Any, dict[str, Any]]] = {
    "a number": (lambda times: nodes(times, "number"), {"epochs": 20}),
    "several labels": (lambda times: nodes(times, "several"), {"epochs": 20}),
    "edge features": (lambda times: nodes(times, edge_features=True), {"epochs": 20}),
    "gatv2": (nodes, {"model": "gatv2", "epochs": 10}),
    "transformer with positions": (
        nodes,
        {"model": "transformer", "positions": "walk", "epochs": 10},
    ),
    "deepwalk": (nodes, {"model": "deepwalk", "task": "embed", "epochs": 1}),
    "recommending": (ratings, {"epochs": 2}),
    "molecules": (molecules, {"epochs": 10}),
}

if __name__ == "__main__":
    make, options = CASES[sys.argv[1]]
    ng.fit(make(1), **options | {"epochs": 1})  # so that no kernel is loaded while the clock runs
    data, start = make(int(sys.argv[2])), time.perf_counter()
    ng.fit(data, **options)
    print(time.perf_counter() - start)
