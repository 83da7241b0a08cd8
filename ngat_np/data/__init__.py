"""Data sets by name. docs/reference.md says what each is, and whose."""

from os import PathLike
from typing import Any

from ngat_np.data.builtin import karate, synthetic
from ngat_np.data.coauthor import load_coauthor
from ngat_np.data.dataset import Dataset, Split
from ngat_np.data.graph_lists import SETS, load_graph_list
from ngat_np.data.heterophilous import FILES, load_heterophilous
from ngat_np.data.lookalikes import lookalikes
from ngat_np.data.molecules import MOLECULES, load_molecules
from ngat_np.data.movielens import load_movielens
from ngat_np.data.planetoid import load_planetoid
from ngat_np.data.puzzles import PUZZLES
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
    "movielens",
    *SETS,
    *MOLECULES,
    *PUZZLES,
)


def load(name: str = "synthetic", data_dir: str | PathLike[str] | None = None) -> Any:
    """Read a data set from `data_dir`, $NGAT_DATA or the user's cache, downloading it once.

    It is a `Dataset`, or a `GraphSet` if it consists of many graphs.
    """
    name = choose("data set", name, DATASETS)
    if name == "synthetic":
        return synthetic()
    if name == "karate":
        return karate()
    if name == "lookalikes":
        return lookalikes()
    if name == "movielens":
        return load_movielens(data_dir)
    if name in PUZZLES:
        return PUZZLES[name]()
    if name in SETS:
        return load_graph_list(name, data_dir)
    if name in MOLECULES:
        return load_molecules(name, data_dir)
    if name in FILES:
        return load_heterophilous(name, data_dir)
    if name in ("cs", "physics"):
        return load_coauthor(name, data_dir)
    return load_planetoid(name, data_dir)
