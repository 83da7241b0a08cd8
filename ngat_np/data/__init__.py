"""Data sets by name. docs/reference.md says what each is, and whose."""

from os import PathLike
from typing import Any

from ngat_np.data.blogcatalog import load_blogcatalog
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
    "blogcatalog",
    *SETS,
    *MOLECULES,
    *PUZZLES,
)


def load(name: str = "synthetic", data_dir: str | PathLike[str] | None = None) -> Any:
    """Read a named data set. If its files are missing, they are downloaded once.

    Args:
        name: One of the data sets in docs/reference.md.
        data_dir: The folder of the files; by default `$NGAT_DATA`, or else your cache folder.

    Returns:
        A `Dataset`, or a `GraphSet` if it consists of many graphs.

    Raises:
        InputError: If the name is unknown, or a file cannot be had or has the wrong checksum.

    Example:
        >>> ng.load("karate").graph.n_nodes
        34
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
    if name == "blogcatalog":
        return load_blogcatalog(data_dir)
    if name in SETS:
        return load_graph_list(name, data_dir)
    if name in MOLECULES:
        return load_molecules(name, data_dir)
    if name in FILES:
        return load_heterophilous(name, data_dir)
    if name in ("cs", "physics"):
        return load_coauthor(name, data_dir)
    return load_planetoid(name, data_dir)
