"""The one sample that loses nothing: each layer runs only where the scored nodes depend on it.

Layer k of K matters only within K - k edges of the nodes that are scored. Those nodes and edges
are their receptive field, and a model that says `works_on_blocks` is given nothing else.
"""

import copy
import warnings
from functools import cached_property
from itertools import cycle, islice
from typing import Any

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, Rows
from ngat_np.block import cut_block, ranges, whole_neighbourhoods, within_reach
from ngat_np.errors import InputWarning
from ngat_np.graph import Graph
from ngat_np.masks import MaskGenerator
from ngat_np.models import Model
from ngat_np.models.contract import claims_blocks
from ngat_np.models.inputs import Inputs, Sample

WORTHWHILE = 0.8  # of the edges; blocks that hold more than this cost memory and save little
Shape = tuple[int, ...]


class ReceptiveField:
    """What a model's `forward` needs for the logits of some nodes, in training or in evaluation."""

    def __init__(self, model: Model, inputs: Any, rows: Array, training: bool) -> None:
        self.whole, self.inputs = inputs, inputs
        self.rows: Rows = rows
        self.mask_shapes: list[Shape] = []  # of the masks that a pass over the whole graph draws
        self.fault = ""  # why a model that says `works_on_blocks` gets the whole graph after all
        # The claim is the class's, and does not cover an op that a user has swapped in.
        if not claims_blocks(model) or model.ops.swapped or type(inputs) is not Inputs:
            return
        self.fault = self._try_blocks(model, rows, training)
        if self.fault:
            message = f"{type(model).__name__} says works_on_blocks, but {self.fault}"
            warnings.warn(f"{message}, so every node is computed", InputWarning, stacklevel=2)

    def generator(self, rng: Generator) -> Generator:
        """The same stream of numbers, from which each node gets the masks that it always would."""
        return rng if self.inputs is self.whole else _PartOfEachMask(rng, self)

    def _cut(self, model: Model, rows: Array) -> Sample:
        """A block for each round, from the last to the first, with every edge into its targets."""
        graph, nodes, size = self.whole.graph, rows, 0
        blocks: dict[int, Graph] = {}
        for k in range(model.rounds or 0, 0, -1):
            if len(nodes) > size:  # or else the field has stopped growing, and one block serves
                size, choice = len(nodes), whole_neighbourhoods(graph, nodes)
                block, nodes = cut_block(graph, nodes, choice, model.ops.renumber)
            blocks[k] = block
        self.nodes = nodes  # the nodes of every layer are the first of these
        return Sample(blocks, self.whole.features[nodes])

    def _try_blocks(self, model: Model, rows: Array, training: bool) -> str:
        """Take the blocks if one pass on them equals one on the whole graph, or else say why not.

        The claim may be false, if only because a student has edited the model's file.
        """
        if model.rounds is None:
            return "it has no `rounds` (see docs/sampling.md)"
        graph = self.whole.graph
        edges = [graph.degrees[x].sum() for x in islice(within_reach(graph, rows), model.rounds)]
        if len(rows) == graph.n_nodes or sum(edges) > WORTHWHILE * len(edges) * graph.n_edges:
            return ""
        sample, model, rng = self._cut(model, rows), copy.copy(model), np.random.default_rng(0)
        # A gate that starts at 0 could hide a step that reads other nodes.
        model.params = {
            name: p if p.any() else rng.uniform(0, 0.1, p.shape).astype(p.dtype)
            for name, p in model.params.items()
        }

        def results(inputs: Any, rows: Rows, rng: Generator) -> list[Array]:
            logits, cache = model.forward(inputs, rows, rng if training else None)
            if not training:
                return [logits]
            grads = model.backward(np.cos(logits), cache)
            return [logits, np.concatenate([grads[name] for name in sorted(grads)], axis=None)]

        expected = results(self.whole, rows, _Noting(np.random.default_rng(0), self.mask_shapes))
        if not np.isfinite(expected[0]).all():
            return ""  # training is about to stop anyway
        try:
            rng = _PartOfEachMask(np.random.default_rng(0), self)
            found = results(sample, slice(len(rows)), rng)
            gaps = [np.linalg.norm(a - b) for a, b in zip(found, expected)]
        except Exception as error:  # such as adding a layer's S inputs to its N outputs
            return f"on blocks it fails ({type(error).__name__}: {str(error).strip()})"
        # Rounding can move an entry across a ReLU's kink, which shows more in the gradients.
        limits = [share * np.linalg.norm(x) for share, x in zip((1e-4, 1e-2), expected)]
        if not np.less_equal(gaps, limits).all():
            return (
                "on blocks it gives another result (does it read other nodes, or draw random "
                "numbers other than through `dropout`?)"
            )
        self.inputs, self.rows = sample, slice(len(rows))
        return ""

    def part_of(self, whole: Shape, part: Shape) -> Array | None:
        """Which rows of an array over the graph's features, nodes or edges this field has."""
        graph, features = self.whole
        if whole == (features.nnz,) and part == self._entries.shape:
            return self._entries
        if whole[:1] == (graph.n_nodes,):
            return self.nodes[: part[0]]
        return self._edges[: part[0]] if whole[:1] == (graph.n_edges,) else None

    @cached_property
    def _entries(self) -> Array:
        starts = self.whole.features.indptr
        return ranges(starts[self.nodes], np.diff(starts)[self.nodes])

    @cached_property
    def _edges(self) -> Array:
        return whole_neighbourhoods(self.whole.graph, self.nodes).edges


class _Noting(MaskGenerator):
    """Notes the shape of each mask."""

    def __init__(self, rng: Generator, shapes: list[Shape]) -> None:
        super().__init__(rng.bit_generator)
        self.shapes = shapes

    def mask(self, shape: Shape, rate: float) -> Array:
        self.shapes.append(shape)
        return super().mask(shape, rate)


class _PartOfEachMask(MaskGenerator):
    """Draws each mask for the whole graph and keeps the field's rows, so a seed means one thing."""

    def __init__(self, rng: Generator, field: ReceptiveField) -> None:
        super().__init__(rng.bit_generator)
        self.field, self.shapes = field, cycle(field.mask_shapes)

    def mask(self, shape: Shape, rate: float) -> Array:
        whole = next(self.shapes, ())
        rows = self.field.part_of(whole, shape)
        if rows is None or shape != (len(rows), *whole[1:]):  # the scored rows alone, say
            return super().mask(shape, rate)
        return super().mask(whole, rate).take(rows, axis=0)
