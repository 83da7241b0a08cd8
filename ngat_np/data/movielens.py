"""Who rated which film: the small MovieLens of 2018 (Harper & Konstan 2015)."""

from os import PathLike

import numpy as np

from ngat_np.data import sources
from ngat_np.data.column_scaling import unscaled
from ngat_np.data.dataset import NO_SPLIT
from ngat_np.data.download import fetch
from ngat_np.data.own import OwnData
from ngat_np.data.sides import ITEM, ITEM_PREFIX, USER
from ngat_np.graph import Graph


def load_movielens(data_dir: str | PathLike[str] | None) -> OwnData:
    """Every rating is a link, whatever its stars. The users come first, and then the films."""
    import pandas as pd

    files = fetch(["ratings.csv", "movies.csv"], sources.MOVIELENS_URL, data_dir)
    ratings, movies = map(pd.read_csv, files)
    users, rater = np.unique(ratings.userId, return_inverse=True)
    films, rated = np.unique(ratings.movieId, return_inverse=True)
    graph = Graph.from_edges(rater, len(users) + rated, len(users) + len(films))
    ids = [*map(str, users), *(f"{ITEM_PREFIX}{film}" for film in films)]
    titles = [""] * len(users) + movies.set_index("movieId").title[films].tolist()
    return OwnData(
        "movielens", graph, graph.matrix(np.ones(graph.n_edges)), np.full(len(ids), -1),
        NO_SPLIT, np.array(ids, object), [], [], unscaled(0),
        sides=np.repeat(np.array([USER, ITEM], np.int8), [len(users), len(films)]),
        titles=np.array(titles, object),
    )  # fmt: skip
