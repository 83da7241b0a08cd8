"""Small tables for the tests of users' own data."""

from pathlib import Path

import numpy as np
import pandas as pd

import ngat_np as ng
from ngat_np.readers.wording import worded

NODES = """id,age,income,topic
007,34,1250.5,music
NA,41,23000.25,sport
George Fox,29,-310.75,music
Zoë,52,4100,sport
e,38,0.5,music
f,45,1999999,sport
g,23,870.1,
"""
EDGES = "source,target\n007,NA\nNA,George Fox\nGeorge Fox,Zoë\nZoë,e\ne,f\nf,g\n"
IDS = ["007", "NA", "George Fox", "Zoë", "e", "f", "g"]
QUICK = {"backend": "numpy", "epochs": 3}


@worded("flags")
def read(edges=EDGES, nodes=NODES, label="topic", **choices):
    """Write both texts into the current folder, and read them as a command would."""
    Path("edges.csv").write_bytes(edges.encode())
    Path("nodes.csv").write_bytes(nodes.encode())
    return ng.from_tables("edges.csv", "nodes.csv", label, **choices)


def links(data):
    """The edges between different nodes, by id."""
    pairs = zip(data.graph.sources, data.graph.targets)
    return [(data.ids[a], data.ids[b]) for a, b in pairs if a < b]


def assert_is_the_sample(data):
    assert data.ids.tolist() == IDS
    assert links(data) == list(zip(IDS, IDS[1:]))
    assert (data.classes, data.labels.tolist()) == (["music", "sport"], [0, 1, 0, 1, 0, 1, -1])
    assert data.raw.values.toarray().T.tolist() == [
        [34, 41, 29, 52, 38, 45, 23],
        [1250.5, 23000.25, -310.75, 4100, 0.5, 1999999, 870.1],
    ]


def communities(n=150, seed=0):
    """Edges and nodes of three groups. The columns say a little about a group, the edges a lot."""
    rng = np.random.default_rng(seed)
    group, ids = np.arange(n) % 3, np.array([f"n{i:03}" for i in range(n)])
    sources = np.repeat(np.arange(n), 4)
    theirs = np.where(rng.random(4 * n) < 0.95, group[sources], rng.integers(3, size=4 * n))
    targets = 3 * rng.integers(n // 3, size=4 * n) + theirs
    nodes = {
        "id": ids,
        "huge": 1e9 + 1e7 * (group + rng.normal(size=n)),
        "tiny": np.where(rng.random(n) < 0.1, np.nan, -1e-6 * ((group == 1) + rng.normal(size=n))),
        "team": np.where(np.arange(n) < n - 6, np.array(["red", "green", "blue"])[group], ""),
    }
    return pd.DataFrame({"source": ids[sources], "target": ids[targets]}), pd.DataFrame(nodes)


def write_communities(n=60):
    """Write them into the current folder, and return the flags that name them."""
    edges, nodes = communities(n)
    edges.to_csv("edges.csv", index=False)
    nodes.to_csv("nodes.csv", index=False)
    return ["--edges", "edges.csv", "--nodes", "nodes.csv"]
