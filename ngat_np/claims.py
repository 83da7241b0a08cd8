"""The figures that Hu & Zhang 2022 report, accuracies in %. Claims, not our results."""

from collections.abc import Mapping, Sequence

BENCHMARKS = ("cora", "citeseer", "pubmed", "cs", "physics")

TABLE1_EDGES = (5429, 4732, 44338, 81894, 247962)

TABLE2 = {
    "gcn": (81.6, 70.6, 78.5, 89.8, 91.1),
    "gat": (83.2, 72.3, 79.2, 90.1, 92.1),
    "agnn": (83.8, 71.0, 79.8, 90.9, 91.5),
    "jknet": (82.6, 72.4, 77.9, 91.4, 92.4),
    "np-ngat": (84.9, 72.7, 80.8, 91.0, 92.6),
    "p-ngat": (85.1, 72.6, 81.1, 91.7, 93.2),
    # Quoted there from these models' own papers.
    "dgi": (82.3, 71.8, 76.8),
    "sgc": (81.0, 71.9, 78.9),
    "lanczosnet": (79.5, 66.2, 78.3),
    "adalnet": (80.4, 68.7, 78.1),
}

# Not in the paper: the first two as run by Yang et al. 2016, and ChebNet by Kipf & Welling 2017.
ELSEWHERE = {
    "label-propagation": (68.0, 45.3, 63.0),
    "manireg": (59.5, 60.1, 70.7),
    "chebnet": (81.2, 69.8, 74.4),
}

TABLE3 = {
    "gcn": (79.0, 67.5, 76.2),
    "gat": (80.1, 68.4, 77.0),
    "agnn": (80.4, 68.2, 76.6),
    "jknet": (80.9, 69.7, 77.2),
    "np-ngat": (82.4, 69.7, 78.8),
    "p-ngat": (82.8, 70.2, 78.9),
}

TABLE4 = {
    "none": (80.4, 69.4, 78.2),
    "max": (83.6, 72.1, 80.8),
    "mean": (84.2, 71.7, 80.4),
    "concat": (84.4, 72.2, 79.9),
    "attention": (85.1, 72.6, 81.1),
}

TABLE5 = {"right": (854, 3.91, 89.4), "wrong": (146, 3.24, 46.4)}

DEEP = {10: 84.6, 20: 84.4}  # Section 5.4: P-NGAT on Cora, by depth


def claim(row: str, dataset: str, table: Mapping[str, Sequence[float]] = TABLE2) -> float | None:
    """The paper's figure for this row and data set, if it has one."""
    return dict(zip(BENCHMARKS, table.get(row, ()))).get(dataset)
