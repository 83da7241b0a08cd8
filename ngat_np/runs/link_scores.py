"""How well a model finds held-out links, beside two rules that need no training."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ngat_np.arrays import Array, Sparse
from ngat_np.data.dataset import Dataset
from ngat_np.data.links import split_links
from ngat_np.data.notes import Notes, count
from ngat_np.data.own import with_names
from ngat_np.data.scaling import scale_rows
from ngat_np.graph import Graph
from ngat_np.tasks.marks import auc, average_precision
from ngat_np.training import Run

_RULES = {
    "adamic_adar": ("Adamic-Adar", "common neighbours, the rarer the better"),
    "feature_cosine": ("Feature cosine", "no edges"),
}


@dataclass(frozen=True, repr=False)
class LinkScores:
    """Means over the runs, on the test pairs. Printed, it is a short report."""

    auc: float
    ap: float
    baselines: dict[str, dict[str, float]]  # "auc" and "ap" of each rule
    n_links: int  # in the test part

    def details(self) -> Notes:
        """The baselines, as lines to print."""
        notes = Notes()
        for rule, marks in self.baselines.items():
            title, what = _RULES[rule]
            notes.add(title, f"AUC {marks['auc']:.1%}, precision {marks['ap']:.1%} ({what})")
        error = math.sqrt(0.25 / self.n_links)  # an AUC's standard error is at most this
        if error > 0.025:
            tested = count(self.n_links, "test link")
            notes.add("Noise", f"up to ± {100 * error:.0f} points, with {tested}")
        return notes

    def __repr__(self) -> str:
        own = [("Test AUC", f"{self.auc:.1%}"), ("Avg. precision", f"{self.ap:.1%}")]
        return str(Notes([*own, *self.details()]))


def link_scores(runs: Sequence[Run], data: Dataset) -> LinkScores:
    """Each run's seed gives the rules the same edges and test pairs as the run had."""
    marks: dict[str, list[tuple[float, float]]] = {}
    for run in runs:
        seen, _, _, (pairs, truth) = split_links(data, run.seed)
        rules = {"adamic_adar": adamic_adar(seen.graph, pairs)}
        if with_names(data).scaling.kind != "none":
            unit = scale_rows(seen.features, "length")
            rules["feature_cosine"] = _dots(unit, unit, pairs)
        for rule, scores in rules.items():
            both = auc(scores, truth), average_precision(scores, truth)
            marks.setdefault(rule, []).append(both)
    means = {k: dict(zip(("auc", "ap"), np.mean(x, axis=0).tolist())) for k, x in marks.items()}
    ours = np.mean([(run.test_auc, run.test_ap) for run in runs], axis=0)
    return LinkScores(float(ours[0]), float(ours[1]), means, int(truth.sum()))


def adamic_adar(graph: Graph, pairs: Array) -> Array:
    """(P,) Σ 1 / ln(degree) over the neighbours that the two share (Adamic & Adar 2003)."""
    edges = graph.matrix(graph.sources != graph.targets)
    links = (edges + edges.T).astype(float)
    rarity = 1 / np.log(np.maximum(links.sum(axis=0), 2))  # a common neighbour has two or more
    return _dots(links, links.multiply(rarity).tocsr(), pairs)


def _dots(left: Sparse, right: Sparse, pairs: Array) -> Array:
    """A few thousand pairs at a time, since each copies two rows."""
    parts = np.array_split(pairs, len(pairs) // 2048 + 1)
    return np.concatenate([left[p[:, 0]].multiply(right[p[:, 1]]).sum(axis=1) for p in parts])
