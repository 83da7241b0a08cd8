"""Beyond the paper: what `--model auto` runs on each named data set, beside what it beat."""

from itertools import product
from typing import Any

import numpy as np

from ngat_np.arrays import Array
from ngat_np.claims import BENCHMARKS
from ngat_np.recipes.own_data import FEATURES_ONLY, KINDS, named_recipe
from ngat_np.settings import Recipe
from ngat_np.studies.auto import BEST
from ngat_np.studies.paper.grid import AS_WIDE, Arm, Cells, Grid
from ngat_np.studies.paper.tables import Runs, axis, cell, markdown, name

# fmt: off
_WORDS = {
    "depth": 2, "scaling": "length", "input_dropout": 0.3, "dropout": 0.5, "lr": 0.01,
    "weight_decay": 5e-4, "epochs": 200, "patience": 40, "monitor": "accuracy",
}
_FEW_COLUMNS = {
    "depth": 4, "input_dropout": 0, "dropout": 0, "lr": 0.02, "weight_decay": 0, "averaging": 0.9,
    "epochs": 400, "patience": 60, "monitor": "auc",
}
# The best of GCN, GraphSAGE and GAT on each graph beyond the paper's, by validation score.
# They come from the stages `baseline-*` of benchmarks/search.py.
RIVALS: dict[str, tuple[str, dict[str, Any]]] = {
    "wisconsin": ("sage", _WORDS | {
        "scaling": "none", "input_dropout": 0, "dropout": 0.2, "lr": 0.03, "weight_decay": 0.05,
        "averaging": 0.9, "epochs": 300, "patience": 50,
    }),
    "actor": ("sage", _WORDS | {"dropout": 0.2, "weight_decay": 0.01}),
    "chameleon": ("sage", _WORDS | {"depth": 5, "scaling": "none"}),
    "minesweeper": ("sage", _FEW_COLUMNS),
    "tolokers": ("sage", _FEW_COLUMNS | {"depth": 3}),
    "lookalikes": ("gcn", _FEW_COLUMNS | {
        "depth": 2, "dropout": 0.5, "weight_decay": 5e-4, "averaging": 0, "epochs": 200,
        "monitor": "accuracy",
    }),
}
# fmt: on

FEATURES, BASELINE = "Features alone", "Best baseline"
# The table's columns, and the data sets that each is run on.
COLUMNS: dict[str, tuple[str, ...]] = {
    FEATURES: (*KINDS,),
    BASELINE: (*BENCHMARKS, *RIVALS),
    "p-ngat": (*BENCHMARKS, *KINDS),
    "grand-linear": ("pubmed",),
    "mean-plus": (*KINDS,),
    "ngat-plus": ("cs", *KINDS),
    "dagnn": ("cora", "physics"),
    "resgcn": ("wisconsin", "chameleon", "tolokers"),
}
MORE_SEEDS = {("cora", "dagnn"): 20}  # it is level with the paper's claim, so ten would not tell
RANDOM = "random splits"
DAGNN_CLAIMS = {"cs": 92.8, "physics": 94.0}  # Liu, Gao & Ji 2020, over 100 such splits


def cells(grid: Grid) -> Cells:
    """(data set, model), and (RANDOM, data set) for DAGNN on its authors' kind of split."""
    found: Cells = {
        (dataset, model): grid.seeded(
            dataset, *_candidate(model, dataset), MORE_SEEDS.get((dataset, model), 10)
        )
        for dataset, model in product(grid.datasets(tuple(BEST)), COLUMNS)
        if dataset in COLUMNS[model]
    }
    for dataset in grid.datasets(tuple(DAGNN_CLAIMS)):
        found[RANDOM, dataset] = grid.jobs(dataset, Arm("dagnn"), split="balanced")
    return found


def _candidate(model: str, dataset: str) -> tuple[str, Recipe]:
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
    """From the runs of `cells`."""

    def entry(dataset: str, model: str) -> str:
        if not (found := runs.get((dataset, model))):
            return "–"
        test = cell(scores(found, "test"))
        count = f", {len(found)} runs" if len(found) != 10 else ""
        text = f"**{test}**" if model == BEST[dataset][0] else test
        return f"{text} [{scores(found, 'val').mean():.1f}{count}]"

    rows = [
        [name(dataset) if dataset in BENCHMARKS else f"`{dataset}`"]
        + [entry(dataset, model) for model in COLUMNS]
        for dataset in axis(runs, 0)
        if dataset != RANDOM
    ]
    random = [
        [name(dataset), cell(scores(found, "test"), DAGNN_CLAIMS.get(dataset)), len(found)]
        for (key, dataset), found in runs.items()
        if key == RANDOM
    ]
    header = ["Data set", *(key if key in (FEATURES, BASELINE) else f"`{key}`" for key in COLUMNS)]
    return (
        "Test accuracy in %, or AUC on `minesweeper` and `tolokers`: mean ± standard deviation of "
        "10 runs [the mean on validation]. `auto` runs the bold one.\n\n"
        f"{markdown(header, rows)}\n"
        "DAGNN with the recipe `paper` on random splits, each with 20 training and 30 validation "
        "nodes of every class, and all other nodes for the test.\n\n"
    ) + markdown(["Data set", "Test accuracy in % (its authors' claim)", "Splits"], random)
