"""The tables of docs/limits-of-attention.md: python benchmarks/limits.py [TABLE ...]

Finished runs are kept, so it can be stopped and resumed.
"""

from functools import cache
from itertools import product
from typing import Any

import numpy as np
from joblib import Memory
from measure import kept
from scipy.stats import ttest_rel

import ngat_np as ng
from ngat_np.models import MODELS, GATv2, Transformer
from ngat_np.settings import Recipe
from ngat_np.studies.paper.tables import markdown
from ngat_np.tasks import task_class

SEEDS = range(10)
REAL = {"cora": "accuracy", "minesweeper": "auc", "tolokers": "auc", "esol": "rmse"}
remembered = Memory(kept("limits"), verbose=0).cache
load = cache(ng.load)


class GATv2Mean(GATv2):
    """The same network with equal scores, and so with the plain mean."""

    works_on_blocks = True

    def score(self, graph, t, s, a):
        return np.zeros((graph.n_edges, len(a)), s.dtype), (s, a)

    def score_backward(self, d_scores, cache):
        s, a = cache
        return np.zeros_like(s), np.zeros_like(s), np.zeros_like(a)


class TransformerMean(Transformer):
    """Likewise."""

    works_on_blocks = Transformer.works_on_blocks

    def score_params(self, rng):
        return {}

    def score(self, graph, x, w):
        return np.zeros((graph.n_edges, self.recipe.heads), x.dtype), None

    def score_backward(self, d_scores, cache):
        return 0.0, {}


KINDS = MODELS | {"gatv2, mean": GATv2Mean, "transformer, mean": TransformerMean}


def recipe_of(data: Any, model: str, **settings: Any) -> dict[str, Any]:
    """The settings that differ from `Recipe`'s, so that a changed recipe trains again."""
    recipe = task_class(None, KINDS[model], data).recipe("tuned", KINDS[model], data)
    changed = recipe.changed(**settings).as_dict().items()
    return {name: value for name, value in changed if value != getattr(Recipe, name)}


@remembered
def real_run(dataset: str, model: str, seed: int, settings: dict[str, Any]) -> list[float]:
    """Validation and test score."""
    run = ng.fit(load(dataset), KINDS[model], Recipe(**settings), seed, threads=1)
    return [run.val[REAL[dataset]], run.test[REAL[dataset]]]


def real_runs(dataset: str, model: str, seeds: Any = SEEDS) -> Any:
    """(2, seeds): validation and test, in percent unless they are errors."""
    settings = recipe_of(load(dataset), model)
    scores = np.array([real_run(dataset, model, seed, settings) for seed in seeds]).T
    return scores if REAL[dataset] == "rmse" else 100 * scores


def real() -> None:
    """Each attention beside the same network with the plain mean, paired by seed."""
    rows = []
    for dataset, model in product(REAL, ("gatv2", "transformer")):
        digits = 3 if REAL[dataset] == "rmse" else 1
        both = [real_runs(dataset, name) for name in (model, f"{model}, mean")]
        cells = [f"{cell(test, digits)} [{val.mean():.{digits}f}]" for val, test in both]
        p = ttest_rel(both[0][1], both[1][1]).pvalue
        rows.append([f"`{dataset}`, {REAL[dataset]}", f"`{model}`", *cells, f"{p:.2g}"])
    print(markdown(["Data", "Model", "With attention", "With the mean", "p"], rows))


def cell(values: Any, digits: int = 1) -> str:
    """The mean and the sample standard deviation."""
    return f"{np.mean(values):.{digits}f} ± {np.std(values, ddof=1):.{digits}f}"


if __name__ == "__main__":
    real()
