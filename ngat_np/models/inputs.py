"""What a model's `forward` is given: the whole graph, or a sample of it for each layer."""

from typing import NamedTuple

from ngat_np.arrays import Sparse
from ngat_np.errors import InputError
from ngat_np.graph import Graph


class Inputs(NamedTuple):
    graph: Graph
    features: Sparse  # (N, F), scaled

    def graph_for(self, k: int) -> Graph:
        """The edges of the k-th round of mixing, counted from 1: here always the same."""
        return self.graph


class Sample(NamedTuple):
    """Each round computes fewer nodes than the one before, and they are always the first rows."""

    blocks: dict[int, Graph]  # by round
    features: Sparse  # (S, F) of the first block's sources

    def graph_for(self, k: int) -> Graph:
        """The edges of the k-th round of mixing, counted from 1."""
        if k not in self.blocks:
            raise InputError(
                f"the model asks for graph_for({k}), but its `rounds` is {len(self.blocks)}"
            )
        return self.blocks[k]

    @property
    def graph(self) -> Graph:
        """A sample has none."""
        raise InputError(
            "with a sampler each layer has edges of its own, so the model must read "
            "inputs.graph_for(k) in place of inputs.graph; see docs/sampling.md"
        )
