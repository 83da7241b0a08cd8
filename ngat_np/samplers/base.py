"""From a batch of nodes outward, one block of edges for each round of mixing."""

from abc import ABC, abstractmethod

from numpy.random import Generator

from ngat_np.arrays import Array, Sparse
from ngat_np.backend import Backend
from ngat_np.block import Choice, cut_block
from ngat_np.graph import Graph
from ngat_np.models.inputs import Sample
from ngat_np.settings import Recipe


class Sampler(ABC):
    """A sampler only says which edges into some targets to keep, and what chance each had."""

    size_setting: str  # the field of the recipe that says how much it keeps

    def __init__(self, graph: Graph, recipe: Recipe, ops: Backend) -> None:
        self.graph, self.recipe, self.ops = graph, recipe, ops

    @abstractmethod
    def choose(self, targets: Array, hop: int, rng: Generator) -> Choice:
        """Edges into `targets`, among them every self-loop. Hop 0 ends at the batch itself."""

    def sample(self, batch: Array, rounds: int, features: Sparse, rng: Generator) -> Sample:
        """The last round computes the batch, and each earlier one the sources of the next."""
        blocks: dict[int, Graph] = {}
        nodes = batch
        for hop in range(rounds):
            choice = self.choose(nodes, hop, rng)
            blocks[rounds - hop], nodes = cut_block(self.graph, nodes, choice, self.ops.renumber)
        return Sample(blocks, features[nodes])
