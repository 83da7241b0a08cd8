"""Beyond the paper: what `--model auto` runs on each named data set, beside what it beat."""

from itertools import product

import numpy as np

from ngat_np.arrays import Array
from ngat_np.claims import BENCHMARKS
from ngat_np.recipes.entrants import BEST
from ngat_np.recipes.own_data import FEATURES_ONLY, KINDS, named_recipe
from ngat_np.recipes.rivals import RIVALS
from ngat_np.settings import Recipe
from ngat_np.studies.paper.grid import AS_WIDE, Cells, Grid
from ngat_np.studies.paper.tables import Runs, axis, cell, markdown, name

FEATURES, BASELINE = "Features alone", "Best baseline"
# The table's columns, and the data sets that each is run on.
COLUMNS: dict[str, tuple[str, ...]] = {
    FEATURES: (*KINDS,),
    BASELINE: (*BENCHMARKS, *RIVALS),
    "p-ngat": (*BENCHMARKS, *KINDS),
    "grand-linear": ("pubmed",),
    "mean-plus": (*KINDS,),
    "ngat-plus": ("cs", *KINDS),
}


def cells(grid: Grid) -> Cells:
    """(data set, model)."""
    return {
        (dataset, model): grid.seeded(dataset, *_entrant(model, dataset), 10)
        for dataset, model in product(grid.datasets(tuple(BEST)), COLUMNS)
        if dataset in COLUMNS[model]
    }


def _entrant(model: str, dataset: str) -> tuple[str, Recipe]:
    """P-NGAT has its best recipe, `consistency`, where it was tuned, and else its default."""
    if model == FEATURES:
        return "p-ngat", Recipe(**FEATURES_ONLY[KINDS[dataset]])
    if model == BASELINE and dataset in RIVALS:
        return RIVALS[dataset][0], Recipe(**RIVALS[dataset][1])
    if model == BASELINE:  # as in Table 2
        return "gcn", named_recipe("consistency", "gcn", dataset).changed(**AS_WIDE)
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
        + [entry(dataset, model) for model in COLUMNS]
        for dataset in axis(runs, 0)
    ]
    header = ["Data set", *(key if key in (FEATURES, BASELINE) else f"`{key}`" for key in COLUMNS)]
    return (
        "Test accuracy in %, or AUC on `minesweeper` and `tolokers`: mean ± standard deviation of "
        "10 runs [the mean on validation]. `auto` runs the bold one.\n\n"
    ) + markdown(header, rows)
