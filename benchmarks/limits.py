"""The tables of docs/limits-of-attention.md: python benchmarks/limits.py [TABLE ...]

`real=3` takes three seeds in place of ten. Finished runs are kept, so it can be resumed.
"""

import sys
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from joblib import Memory
from measure import kept
from scipy.stats import ttest_rel

import ngat_np as ng
from ngat_np.course import QUICK
from ngat_np.data.puzzles import rings, successors, trees
from ngat_np.errors import choose
from ngat_np.models import MODELS, GATv2, Transformer
from ngat_np.recipes.puzzles import puzzle_recipe
from ngat_np.settings import Recipe
from ngat_np.studies.paper.tables import markdown
from ngat_np.tasks import task_class

SEEDS, FEW = range(10), range(3)
REAL = {"cora": "accuracy", "minesweeper": "auc", "tolokers": "auc", "esol": "rmse"}
remembered = Memory(kept("limits"), verbose=0).cache


@cache
def load(name: str) -> Any:
    """A named data set, or one such as "rings 10"."""
    makers, (kind, *size) = {"rings": rings, "trees": trees, "successors": successors}, name.split()
    return makers[kind](*map(int, size)) if kind in makers else ng.load(name)


class GATv2Mean(GATv2):
    """The same network with equal scores, and so with the plain mean."""

    works_on_blocks = True

    def score(self, graph, t, s, a):
        return np.zeros((graph.n_edges, len(a)), s.dtype), (s, a)

    def score_backward(self, d_scores, cache):
        s, a = cache
        return np.zeros_like(s), np.zeros_like(s), np.zeros_like(a)


class TransformerMean(Transformer):
    """Likewise. Edge features still enter its values."""

    uses_edge_features = True
    works_on_blocks = Transformer.works_on_blocks

    def score_params(self, rng):
        return {}

    def score(self, graph, x, w):
        return np.zeros((graph.n_edges, self.recipe.heads), x.dtype), None

    def score_backward(self, d_scores, cache):
        return 0.0, {}


KINDS = MODELS | {"gatv2, mean": GATv2Mean, "transformer, mean": TransformerMean}


@remembered
def scores(dataset: str, model: str, seed: int, settings: dict[str, Any]) -> list[float]:
    """Validation and test, in percent unless they are errors."""
    run = ng.fit(load(dataset), KINDS[model], Recipe(**settings), seed, threads=1)
    metric = REAL.get(dataset, "accuracy")
    return [part[metric] * (1 if metric == "rmse" else 100) for part in (run.val, run.test)]


def runs(dataset: str, model: str, seeds: range, recipe: Recipe | None = None, **more: Any) -> Any:
    """(2, seeds) scores. They are kept by their settings, so a changed recipe trains again."""
    data, kind = load(dataset), KINDS[model]
    recipe = (recipe or task_class(None, kind, data).recipe("tuned", kind, data)).changed(**more)
    settings = {k: x for k, x in recipe.as_dict().items() if x != getattr(Recipe, k)}
    return np.array([scores(dataset, model, seed, settings) for seed in seeds]).T


def lookups() -> None:
    """One layer with one head."""
    rows = [
        [
            f"`{model}`",
            cell(runs("lookup", model, SEEDS if model.startswith("gat") else FEW)[1]),
            cell(runs("successors", model, FEW)[1]),
        ]
        for model in ("gat", "gatv2", "p-ngat", "transformer")
    ]
    print(markdown(["Model", "`lookup`", "`successors`"], rows))


def deep(task: str, model: str, seeds: range, **more: Any) -> Any:
    """The task's last word is the rounds of mixing. Cora has the training of notebook 06."""
    name, rounds = task.split()
    if name == "cora":
        return runs(name, model, seeds, QUICK, depth=int(rounds) + 1)
    return runs(task, model, seeds, puzzle_recipe(model, name, int(rounds)), **more)


def depth() -> None:
    """With and without attention over layers, and with and without a fully joined last layer."""
    rows = [
        [task, *(cell(deep(task, model, FEW)[1]) for model in ("ngcn", "p-ngat"))]
        for task in ("cora 2", "cora 31", "rings 5", "rings 10", "trees 2", "trees 3")
    ]
    print(markdown(["Data and rounds", "`ngcn`", "`p-ngat`"], rows))
    rows = [
        [task, *(cell(deep(task, "transformer", FEW, reach=x)[1]) for x in ("edges", "last"))]
        for task in ("rings 5", "trees 3")
    ]
    print(markdown(["`transformer` on", "`reach=edges`", "`reach=last`"], rows))


def positions() -> None:
    """On `csl`."""
    kinds = {"none": SEEDS, "walk": SEEDS, "laplacian": FEW}
    row = [cell(runs("csl", "gin", seeds, positions=kind)[1]) for kind, seeds in kinds.items()]
    print(markdown(["Model", *kinds], [["`gin`", *row]]))


def real(seeds: range = SEEDS) -> None:
    """Each attention beside the same network with the plain mean, paired by seed."""
    rows = []
    for dataset, model in product(REAL, ("gatv2", "transformer")):
        digits = 3 if REAL[dataset] == "rmse" else 1
        both = [runs(dataset, name, seeds) for name in (model, f"{model}, mean")]
        cells = [f"{cell(test, digits)} [{val.mean():.{digits}f}]" for val, test in both]
        p = ttest_rel(both[0][1], both[1][1]).pvalue
        rows.append([f"`{dataset}`, {REAL[dataset]}", f"`{model}`", *cells, f"{p:.2g}"])
    print(markdown(["Data", "Model", "With attention", "With the mean", "p"], rows))


def cell(values: Any, digits: int = 1) -> str:
    """The mean and the sample standard deviation."""
    return f"{np.mean(values):.{digits}f} ± {np.std(values, ddof=1):.{digits}f}"


TABLES = {table.__name__: table for table in (lookups, depth, positions, real)}

if __name__ == "__main__":
    for name in sys.argv[1:] or TABLES:
        name, _, count = name.partition("=")
        TABLES[choose("table", name, TABLES)](*([range(int(count))] if count else []))
