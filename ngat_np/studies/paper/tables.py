"""The paper's tables in Markdown, from finished runs. Its claims stand in brackets."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ngat_np import claims
from ngat_np.arrays import Array
from ngat_np.studies.comparing import difference, mean_and_spread
from ngat_np.studies.paper.grid import BASELINES, NGATS, Arm

Runs = dict[tuple[Any, ...], list[dict[str, Any]]]  # a study's cells, with a row for each seed

# fmt: off
NAMES = {
    "cora": "Cora", "citeseer": "Citeseer", "pubmed": "PubMed", "cs": "CS", "physics": "Physics",
    "label-propagation": "Label propagation", "lanczosnet": "LanczosNet",
    "adalnet": "AdaLanczosNet", "jknet": "JK-Net", "manireg": "ManiReg", "chebnet": "ChebNet",
}
# fmt: on


def name(key: str) -> str:
    """A model or data set as the paper spells it."""
    return NAMES.get(key, key.upper())


def accuracies(runs: list[dict[str, Any]]) -> Array:
    """Test accuracy of each run, in %."""
    return 100 * np.array([run["test_accuracy"] for run in runs])


def axis(runs: Runs, position: int) -> list[Any]:
    """The values at one position of the cells' keys, in order."""
    return list(dict.fromkeys(key[position] for key in runs))


def markdown(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """A table."""
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def cell(values: Array, claimed: float | None = None, digits: int = 1) -> str:
    """mean ± standard deviation (claim)."""
    mean, spread = mean_and_spread(values)
    text = f"{mean:.{digits}f} ± {spread:.{digits}f}"
    return text if claimed is None else f"{text} ({claimed:.{digits}f})"


def caption(runs: Runs, what: str = "Test accuracy in %") -> str:
    """What the numbers are."""
    counts = " or ".join(map(str, sorted({len(rows) for rows in runs.values()})))
    return f"{what}: mean ± standard deviation of {counts} runs (the paper's claim).\n\n"


def table1(runs: Runs) -> str:
    """The data sets."""
    rows = []
    for (dataset,), (run,) in runs.items():
        size, claimed = run["details"], claims.TABLE1_EDGES[claims.BENCHMARKS.index(dataset)]
        counts = f"{size['nodes']:,}", f"{size['edges']:,} ({claimed:,})", f"{size['features']:,}"
        split = " / ".join(map(str, size["split"]))
        rate = f"{size['split'][0] / size['nodes']:.3f}"
        rows.append([name(dataset), *counts, size["classes"], split, rate])
    header = "Data set", "Nodes", "Edges (the paper's)", "Features", "Classes"
    return markdown([*header, "Train / validation / test", "Label rate"], rows) + (
        "\nWe count distinct undirected edges between different nodes. The paper counts rows of "
        "the raw citation lists, where a mutual citation is two rows and a self-citation one.\n"
    )


def _by_arm(runs: Runs, claimed: Mapping[str, Sequence[float]]) -> str:
    datasets = axis(runs, 1)

    def entry(arm: Arm, dataset: str) -> str:
        if (arm, dataset) not in runs:
            return "–"
        figure = claims.claim(arm.model, dataset, claimed) if arm.recipe == "paper" else None
        return cell(accuracies(runs[arm, dataset]), figure)

    rows = [
        [name(arm.model), f"`{arm.recipe}`", *(entry(arm, dataset) for dataset in datasets)]
        for arm in axis(runs, 0)
    ]
    return caption(runs) + markdown(["Model", "Recipe", *map(name, datasets)], rows)


def table2(runs: Runs) -> str:
    """Accuracy on the standard splits, and the t-tests."""
    return f"{_by_arm(runs, {**claims.TABLE2, **claims.ELSEWHERE})}\n{t_tests(runs)}"


def t_tests(runs: Runs) -> str:
    """The paper says that both NGATs beat all four baselines everywhere, at p < 0.05."""

    def entry(arm: Arm, dataset: str) -> str:
        ours = accuracies(runs[arm, dataset])
        others = [accuracies(runs[Arm(model), dataset]) for model in BASELINES]
        gaps = [difference(ours, other, paired=False) for other in others]
        gap, _, _, p = min(gaps)
        beaten = sum(one.difference > 0 and one.p < 0.05 for one in gaps)
        return f"{beaten}; {gap:+.1f}, " + ("p < 0.001" if p < 0.001 else f"p = {p:.3f}")

    datasets = axis(runs, 1)
    rows = [
        [name(arm.model), f"`{arm.recipe}`", *(entry(arm, dataset) for dataset in datasets)]
        for arm in axis(runs, 0)
        if arm.model in NGATS
    ]
    return (
        "Student's two-sided t-test against GCN, GAT, AGNN and JK-Net under `paper`: how many of "
        "the four are beaten at p < 0.05; the lead over the best of them, and its p.\n\n"
    ) + markdown(["Model", "Recipe", *map(name, datasets)], rows)


def table3(runs: Runs) -> str:
    """Accuracy on random splits."""
    return _by_arm(runs, claims.TABLE3)


def table4(runs: Runs) -> str:
    """The layer aggregators."""

    def entry(recipe: str, kind: str, dataset: str) -> str:
        claimed = claims.claim(kind, dataset, claims.TABLE4) if recipe == "paper" else None
        return cell(accuracies(runs[recipe, kind, dataset]), claimed)

    datasets = axis(runs, 2)
    rows = [
        [kind, f"`{recipe}`", *(entry(recipe, kind, dataset) for dataset in datasets)]
        for recipe in axis(runs, 0)
        for kind in axis(runs, 1)
    ]
    return caption(runs) + markdown(["Aggregator", "Recipe", *map(name, datasets)], rows)


def table5(runs: Runs) -> str:
    """Neighbours of the rightly and the wrongly classified."""
    rows = []
    for (recipe,), found in runs.items():
        for case, claimed in claims.TABLE5.items():
            columns = (np.array([run["details"][case] for run in found]) * [1, 1, 100]).T
            rows.append([f"{case}ly", f"`{recipe}`", *map(cell, columns, claimed, (0, 2, 1))])
    header = ["Classified", "Recipe", "Nodes", "Neighbours", "Neighbours of the same class, %"]
    return caption(runs, "P-NGAT on Cora's test nodes") + markdown(header, rows)
