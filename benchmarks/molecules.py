"""The table of docs/molecules.md: python benchmarks/molecules.py [esol|freesolv|bbbp ...]

A row is what `python -m ngat_np.train DATASET --model MODEL --runs N` trains. Finished runs are
kept, so it can be stopped and resumed.
"""

import sys
from functools import cache
from typing import Any

import pandas as pd
from joblib import Memory
from measure import kept

import ngat_np as ng
from ngat_np.models import model_class
from ngat_np.settings import Recipe
from ngat_np.tasks.graphs import Graphs

# For each data set: the split, the model, and the number of seeds.
ROWS = {
    "esol": [
        ("random", "ngat-plus", 10),
        ("random", "mean-plus", 10),
        ("scaffold", "ngat-plus", 3),
    ],
    "freesolv": [("random", "ngat-plus", 10)],
    "bbbp": [("scaffold", "ngat-plus", 3)],
}


@cache
def molecules(dataset: str, split: str) -> Any:
    """The set, which draws a split for each seed."""
    return molecules(dataset, "random").by_scaffold() if split == "scaffold" else ng.load(dataset)


@Memory(kept("molecules"), verbose=0).cache
def one_run(dataset: str, split: str, model: str, recipe: Recipe, seed: int) -> dict[str, float]:
    """The RMSE, or for classes the AUC."""
    run = ng.fit(molecules(dataset, split), model, recipe, seed, threads=1)
    metric = "auc" if dataset == "bbbp" else "rmse"
    return {f"val_{metric}": run.val[metric], f"test_{metric}": run.test[metric]}


def main(dataset: str) -> None:
    """Each model is compared with the first on the same split, seed by seed."""
    rows = []
    for split, model, seeds in ROWS[dataset]:
        recipe = Graphs.recipe("tuned", model_class(model), molecules(dataset, split))
        for seed in range(seeds):
            scores = one_run(dataset, split, model, recipe, seed)
            rows.append({"dataset": f"{dataset}, {split}", "model": model, "seed": seed} | scores)
    for metric in scores:
        print(ng.compare(pd.DataFrame(rows), metric).round(3).to_string(index=False), flush=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or ROWS:
        main(name)
