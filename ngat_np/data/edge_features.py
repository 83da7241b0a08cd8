"""How the columns of a user's edges become `graph.edge_features`, and do so again for new edges.

A column of categories becomes a 0/1 column for each. Numbers are scaled as a node's measurements
are (see column_scaling.py), unless they are all 0 or 1. So 0 stands for a usual value, and that is
what a gap and an unlisted self-loop get.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ngat_np.arrays import Array
from ngat_np.data.column_scaling import UNUSED, Scaling, fit_scaling, unscaled
from ngat_np.graph import Graph


@dataclass(frozen=True, eq=False)
class EdgeColumns:
    """The F features: first the numbers, and then the categories of each column."""

    numbers: list[str]
    categories: dict[str, list[str]]
    scaling: Scaling
    # The R rows that the user listed. A saved run does not keep them.
    ends: Array | None = None  # (2, R) sources and targets
    values: Array | None = None  # (R, F) before scaling, NaN for a gap

    @property
    def names(self) -> list[str]:
        """What to call each column of `graph.edge_features`."""
        kinds = [f"{name} is {term}" for name, terms in self.categories.items() for term in terms]
        return self.numbers + kinds

    def fitted(self, seen: Any = slice(None)) -> "EdgeColumns":
        """With the scaling that these of the rows give. What is 0 in all of them is not used."""
        assert self.values is not None
        values, scaling = self.values[seen], unscaled(len(self.names))
        known = np.nan_to_num(values)
        scaling.measured[:] = ((known != 0) & (known != 1)).any(axis=0)
        for k in np.flatnonzero(scaling.measured):
            (scaling.centre[k],), (scaling.spread[k],), _ = fit_scaling(csr_array(values[:, [k]]))
        scaling.spread[~known.any(axis=0)] = UNUSED
        return replace(self, scaling=scaling)

    def put_on(self, graph: Graph) -> Graph:
        """The graph with these features. An edge that several rows name gets their mean."""
        assert self.ends is not None and self.values is not None
        (sources, targets), (centre, spread, measured) = self.ends, self.scaling
        with np.errstate(over="ignore"):
            merged = graph.mean_on_edges(sources, targets, np.nan_to_num(self.values - centre))
            ratios = np.nan_to_num(merged / spread)
        ratios[:, measured] = np.arcsinh(ratios[:, measured])
        return replace(graph, edge_features=ratios)

    def plain(self) -> dict[str, Any]:
        """As lists, for JSON, which has no infinity: an unused column has the spread 0."""
        centre, spread, measured = self.scaling
        scaling = centre, np.where(spread == UNUSED, 0, spread), measured
        names = {"numbers": self.numbers, "categories": self.categories}
        return names | {name: x.tolist() for name, x in zip(Scaling._fields, scaling)}

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> "EdgeColumns":
        """What `plain` described."""
        centre, spread, measured = (np.array(plain[name]) for name in Scaling._fields)
        scaling = Scaling(centre, np.where(spread == 0, UNUSED, spread), measured)
        return cls(plain["numbers"], plain["categories"], scaling)
