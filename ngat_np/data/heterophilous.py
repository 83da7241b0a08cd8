"""Five graphs whose neighbours often differ in class, as Platonov et al. 2023 publish them."""

from dataclasses import dataclass
from os import PathLike

import numpy as np

from ngat_np.data import sources
from ngat_np.data.dataset import Dataset, Split
from ngat_np.data.download import fetch
from ngat_np.graph import Graph

FILES = {
    "wisconsin": "wisconsin.npz",
    "actor": "actor.npz",
    "chameleon": "chameleon_filtered.npz",  # without the duplicate nodes, which leak test labels
    "minesweeper": "minesweeper.npz",
    "tolokers": "tolokers.npz",
}


@dataclass(frozen=True, eq=False, repr=False)
class ManySplits(Dataset):
    """A data set that was published with several splits."""

    splits: tuple[Split, ...]

    def for_seed(self, seed: int) -> Dataset:
        """Seed S takes split S mod 10, unless `split` was replaced by one that is not published."""
        first = all(map(np.array_equal, self.split, self.splits[0]))
        split = self.splits[seed % len(self.splits)] if first else self.split
        return Dataset(self.name, self.graph, self.features, self.labels, split)


def load_heterophilous(name: str, data_dir: str | PathLike[str] | None) -> Dataset:
    """The graph with its ten published splits, of which the first is in force."""
    (path,) = fetch([FILES[name]], sources.HETEROPHILOUS_URL, data_dir)
    with np.load(path, allow_pickle=False) as file:
        features, labels, edges = file["node_features"], file["node_labels"], file["edges"]
        masks = zip(*(file[f"{part}_masks"] for part in Split._fields))
    splits = tuple(Split(*map(np.flatnonzero, three)) for three in masks)
    graph = Graph.from_edges(edges[:, 0], edges[:, 1], len(labels))
    return ManySplits(name, graph, features, labels, splits[0], splits)
