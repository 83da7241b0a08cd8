"""The tables of docs/links.md and docs/whole-graphs.md: python benchmarks/tasks.py [DATASET ...]

Finished runs are kept, so it can be stopped and resumed.
"""

import sys
from functools import cache

import numpy as np
from joblib import Memory
from measure import kept, mean_and_spread

import ngat_np as ng
from ngat_np.data.graph_lists import SETS
from ngat_np.studies.paper.tables import markdown
from ngat_np.tasks.graphs import NO_EDGES, Graphs

SEEDS = {"cora": 10, "citeseer": 10, "pubmed": 3}
ENCODERS = {
    "No edges": ("p-ngat", NO_EDGES),
    "GIN": ("gin", {}),
    "P-NGAT": ("p-ngat", {}),
    "P-NGAT, last layer only": ("ngcn", {}),
    "Counting NGAT": ("counting-ngat", {}),
}
remembered = Memory(kept("tasks"), verbose=0).cache


@remembered
def link_run(dataset: str, model: str, seed: int) -> dict[str, tuple[float, float]]:
    """AUC and average precision of the model, and of the rules on its split."""
    data = ng.load(dataset)
    scores = ng.assess(ng.fit(data, model, seed=seed, task="links", threads=1), data)
    rules = {rule: (metrics["auc"], metrics["ap"]) for rule, metrics in scores.baselines.items()}
    return rules | {model: (scores.auc, scores.ap)}


@remembered
def graph_run(dataset: str, encoder: str, k: int) -> dict[str, float]:
    """Test accuracy on fold k of ten, and the majority class's."""
    fold, (model, settings) = folds(dataset)[k], ENCODERS[encoder]
    run = ng.fit(fold, model, threads=1, **settings)
    majority = Graphs.baselines_for(run.model, fold, 0)["majority"]["accuracy"]
    return {"Majority class": majority, encoder: run.test_accuracy}


@cache
def folds(dataset: str) -> list:
    """The same ten for every model."""
    return ng.load(dataset).folds(10)


def links(dataset: str) -> None:
    """Each seed has its own split, which all rows share."""
    runs = [
        link_run(dataset, "gae", seed) | link_run(dataset, "p-ngat", seed)
        for seed in range(SEEDS[dataset])
    ]
    rows = [[k, *map(mean_and_spread, np.transpose([run[k] for run in runs]))] for k in runs[0]]
    print(markdown([f"{dataset}, {len(runs)} runs", "AUC", "Average precision"], rows), flush=True)


def graphs(dataset: str) -> None:
    """Every encoder has the same training."""
    cells = {}
    for encoder in ENCODERS:
        runs = [graph_run(dataset, encoder, k) for k in range(10)]
        cells |= {k: mean_and_spread([run[k] for run in runs]) for k in runs[0]}
    print(
        markdown([f"{dataset}, 10 folds", "Accuracy"], list(map(list, cells.items()))), flush=True
    )


if __name__ == "__main__":
    for name in sys.argv[1:] or [*SEEDS, *SETS]:
        (graphs if name in SETS else links)(name)
