"""Data sets by name: three built in, the paper's five, and five where neighbours differ."""

from os import PathLike

from ngat_np.data.builtin import karate, synthetic
from ngat_np.data.coauthor import load_coauthor
from ngat_np.data.dataset import Dataset, Split
from ngat_np.data.heterophilous import FILES, load_heterophilous
from ngat_np.data.lookalikes import lookalikes
from ngat_np.data.planetoid import load_planetoid
from ngat_np.errors import choose

__all__ = ["DATASETS", "Dataset", "Split", "load", "synthetic"]

DATASETS = (
    "synthetic",
    "karate",
    "cora",
    "citeseer",
    "pubmed",
    "cs",
    "physics",
    *FILES,
    "lookalikes",
)


def load(name: str = "synthetic", data_dir: str | PathLike[str] | None = None) -> Dataset:
    """Read a data set from `data_dir`, $NGAT_DATA or the user's cache, downloading it once."""
    name = choose("data set", name, DATASETS)
    if name == "synthetic":
        return synthetic()
    if name == "karate":
        return karate()
    if name == "lookalikes":
        return lookalikes()
    if name in FILES:
        return load_heterophilous(name, data_dir)
    if name in ("cs", "physics"):
        return load_coauthor(name, data_dir)
    return load_planetoid(name, data_dir)
