"""The figures of docs/labels.md. Run i has the split and the seed i.

python benchmarks/label_kinds.py number FOLDER COLUMN    (edges.csv and nodes.csv)
python benchmarks/label_kinds.py rare
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import ngat_np as ng
from ngat_np.studies.refining import best_class_weights
from ngat_np.tasks import Nodes
from ngat_np.training import train

Rows = Iterator[tuple[str, dict[str, float]]]


def number(folder: Path, column: str, seed: int) -> Rows:
    """Every candidate of the race, the winner also without its residuals, and the baselines."""
    data = ng.from_tables(folder / "edges.csv", folder / "nodes.csv", column, split_seed=seed)
    won = ng.fit(data, "auto", seed=seed, threads=1)
    yield "auto", won.test
    yield "the features alone", won.race.features_only.test
    yield "the mean", Nodes.baselines_for(won.model, data, seed)["mean"]
    yield "label-propagation", ng.fit(data, "label-propagation").test
    for name, run in (("auto", won), ("p-ngat", won.race.runs["p-ngat, deep"])):
        bare = Nodes.build(
            type(run.model), run.model.recipe.changed(residuals=0), run.model.ops, data,
            np.random.default_rng(0),
        )  # fmt: skip
        bare.params = run.model.params
        yield f"{name} without residuals", Nodes(bare, data, seed).evaluate("test")


def rare(seed: int) -> Rows:
    """Cora's first class against the rest, thinned to 2% of the labels."""
    cora, rng = ng.load("cora"), np.random.default_rng(seed)
    labels = (cora.labels == 0).astype(int)
    labels[rng.permutation(np.flatnonzero(labels))[(labels == 0).sum() // 49 :]] = -1
    pairs = np.column_stack([cora.graph.sources, cora.graph.targets])
    data = ng.from_arrays(pairs, labels, cora.features, split_seed=seed)
    plain = train(data, seed=seed, threads=1)  # the first of the three that `fit` tries
    for weights, run in (("none", plain), ("auto", best_class_weights(plain, threads=1))):
        tally = run.model.label_kind.tally(*Nodes.tested(run.model, data), ["rest", "rare"])
        yield weights, {"recall": tally.recall[1], "f1": tally.f1[1], **run.test}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["number", "rare"])
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("column", nargs="?")
    parser.add_argument("--runs", type=int, default=10)
    args, rows = parser.parse_args(), []
    for seed in range(args.runs):
        found = number(args.folder, args.column, seed) if args.what == "number" else rare(seed)
        for who, scores in found:
            print(seed, who, {key: round(float(x), 4) for key, x in scores.items()}, flush=True)
            rows.append({"who": who, **scores})
    print(pd.DataFrame(rows).groupby("who", sort=False).agg(["mean", "std"]).round(3).to_string())
