"""Beyond the paper: what `--model auto` runs on each named data set, beside what it beat."""

from itertools import product

import numpy as np

from ngat_np.arrays import Array
from ngat_np.claims import BENCHMARKS
from ngat_np.paper.grid import Cells, Grid
from ngat_np.paper.tables import Runs, axis, cell, markdown, name
from ngat_np.recipes.entrants import BEST
from ngat_np.recipes.own_data import FEATURES_ONLY, KINDS, named_recipe
from ngat_np.settings import Recipe

FEATURES = "features alone"
# The runs of each model on each data set. Fewer than ten where a run takes a minute.
SEEDS: dict[str, dict[str, int]] = {
    FEATURES: dict.fromkeys(KINDS, 10),
    "p-ngat": dict.fromkeys((*BENCHMARKS, "wisconsin"), 10),
    "grand-linear": {"pubmed": 10},
    "mean-plus": dict.fromkeys(KINDS, 10),
    "ngat-plus": dict.fromkeys(("cs", *KINDS), 10) | {"minesweeper": 2, "tolokers": 3},
}


def cells(grid: Grid) -> Cells:
    """(data set, model)."""
    return {
        (dataset, model): grid.seeded(dataset, *_entrant(model, dataset), SEEDS[model][dataset])
        for dataset, model in product(grid.datasets(tuple(BEST)), SEEDS)
        if dataset in SEEDS[model]
    }


def _entrant(model: str, dataset: str) -> tuple[str, Recipe]:
    """P-NGAT has its best recipe, `consistency`, where it was tuned, and else its default."""
    if model == FEATURES:
        return "p-ngat", Recipe(**FEATURES_ONLY[KINDS[dataset]])
    best = "consistency" if model == "p-ngat" and dataset in BENCHMARKS else "tuned"
    return model, named_recipe(best, model, dataset)


def scores(runs: list[dict], part: str) -> Array:
    """Each run's AUC if there are two classes, and else its accuracy, in %."""
    measure = f"{part}_auc" if f"{part}_auc" in runs[0] else f"{part}_accuracy"
    return 100 * np.array([run[measure] for run in runs])


def table(runs: Runs) -> str:
    """From cells (data set, model)."""

    def entry(dataset: str, model: str) -> str:
        if not (found := runs.get((dataset, model))):
            return "–"
        test = cell(scores(found, "test"))
        count = f", {len(found)} runs" * (len(found) != 10)
        text = f"**{test}**" if model == BEST[dataset][0] else test
        return f"{text} [{scores(found, 'val').mean():.1f}{count}]"

    rows = [
        [name(dataset) if dataset in BENCHMARKS else f"`{dataset}`"]
        + [entry(dataset, model) for model in SEEDS]
        for dataset in axis(runs, 0)
    ]
    header = ["Data set", FEATURES.capitalize(), *(f"`{model}`" for model in list(SEEDS)[1:])]
    return (
        "Test accuracy in %, or AUC on `minesweeper` and `tolokers`: mean ± standard deviation of "
        "10 runs [the mean on validation]. `auto` runs the bold one.\n\n"
    ) + markdown(header, rows)
