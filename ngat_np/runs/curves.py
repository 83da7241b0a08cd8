"""The learning curves of some runs as one table, which a run folder keeps as curves.csv."""

from collections.abc import Iterable

import pandas as pd

from ngat_np.training import History


def curves_table(runs: Iterable[tuple[int | None, History]]) -> pd.DataFrame:
    """A row for each epoch of each (seed, history). `run` tells a seed's folds apart."""
    tables = []
    for number, (seed, history) in enumerate(runs, start=1):
        table = pd.DataFrame({k: pd.Series(v, dtype=float) for k, v in history.columns().items()})
        place = {"run": number, "seed": seed, "epoch": table.index + 1}
        tables.append(pd.concat([pd.DataFrame(place), table], axis="columns"))
    return pd.concat(tables, ignore_index=True)
