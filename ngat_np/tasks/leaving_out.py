"""What a prediction rests on, found by leaving things out and running the model again.

    effect of x = the lead with everything - the lead without x

The lead is the number that stands for the prediction; see `LabelKind.lead`. This asks nothing of
a model but its forward pass. x times the gradient would be cheaper, but it is near 0 wherever a
model normalises x, however much x matters.
"""

import heapq
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ngat_np.arrays import ALL, Array
from ngat_np.data.dataset import Dataset
from ngat_np.data.graph_set import GraphSet, unlabelled
from ngat_np.models import Model
from ngat_np.models.contract import claims_blocks
from ngat_np.models.graph_classifier import GraphClassifier, GraphInputs
from ngat_np.models.pieces import answer

# A search may take WORK / (edges + stored features) forward passes, within these bounds.
WORK, PASSES = 10_000_000, (64, 256)


class Effects(NamedTuple):
    """What was left out singly and had an effect, the largest by size first."""

    items: Array  # (K,) numbers of nodes or of features
    values: Array  # (K,)
    grouped: int  # how many others were left out only in groups that had an effect


def search(items: Array, effect: Callable[[Array], float], passes: int) -> Effects:
    """Leave out each item, or with too many for that, find the strongest by halving groups.

    The likeliest items come first, so those are left out singly, and the rest in growing groups.
    A group's effect is divided by the root of its size, as a sum of small, random effects grows.
    """
    singles: dict[int, float] = {}
    groups: list[tuple[float, int, int]] = []

    def leave_out(start: int, stop: int) -> None:
        if value := effect(items[start:stop]):
            if stop - start == 1:
                singles[start] = value
            else:
                heapq.heappush(groups, (-abs(value) / (stop - start) ** 0.5, start, stop))

    n, first = len(items), passes // 4
    ends = np.arange(1, (n if n <= passes else first) + 1)
    if n > passes:
        ends = np.r_[ends, np.geomspace(first, n, first).round()]
    cuts = np.unique([0, *ends]).astype(int).tolist()
    for start, stop in zip(cuts, cuts[1:]):
        leave_out(start, stop)
    for _ in range((passes - len(cuts) + 1) // 2):
        if groups:
            _, start, stop = heapq.heappop(groups)
            leave_out(start, (start + stop) // 2)
            leave_out((start + stop) // 2, stop)
    order = sorted(singles, key=lambda at: -abs(singles[at]))
    grouped = sum(stop - start for _, start, stop in groups)
    return Effects(items[order], np.array([singles[at] for at in order]), grouped)


class _Lead:
    """The lead of one prediction, whose `logits` (C,) are those with nothing left out."""

    def __init__(self, model: Model, logits: Array, names: Sequence[str]) -> None:
        self.model, self.logits = model, logits.astype(float)
        self.factors, self.words = model.label_kind.lead(self.logits, names)
        self.rounding = 8 * np.finfo(logits.dtype).eps * (np.abs(self.factors) @ np.abs(logits))

    def lost(self, logits: Array) -> float:
        """How much smaller the lead is in these logits (C,)."""
        change = float(self.factors @ (self.logits - logits))
        return change if abs(change) > self.rounding else 0.0

    def caption(self, effects: Effects, thing: str = "node") -> str:
        """The heading of a table of these effects."""
        if self.model.tied_to_graph:
            return "The model only looks up the node's vector, so no other node has an effect now."
        if not len(effects.items):
            return f"No single {thing} changes {self.words} when it is left out."
        heading = f"Effect: how much {self.words} falls when one {thing} is left out"
        grouped = f"\n({effects.grouped:,} others were left out only in groups)"
        return heading + grouped * bool(effects.grouped)


class NodeLead(_Lead):
    """The effects of nodes and of features on the prediction for one node."""

    def __init__(self, model: Model, data: Any, node: int) -> None:
        from scipy.sparse.csgraph import shortest_path  # which is slow to import

        graph = data.graph
        self.model, self.data, self.node = model, data, node
        super().__init__(model, self._logits(data, node), data.classes)
        # A row of the matrix lists a node's sources, so this walks against the arrows.
        hops = shortest_path(graph.matrix(np.ones(graph.n_edges)), "D", indices=node)
        self.hops = np.where(np.isfinite(hops), hops, -1).astype(int)  # -1 if no path leads here
        self.kept = np.arange(graph.n_nodes)  # the number in the whole graph of each node of `data`
        if claims_blocks(model) and model.rounds is not None and not model.recipe.residuals:
            # Farther nodes do not matter. One more hop keeps the degrees, by which GCN divides.
            near = np.flatnonzero(hops <= model.rounds + 1)
            part = unlabelled(data.name, graph.keep_nodes(near), data.features[near])
            at = int(near.searchsorted(node))
            if not self.lost(self._logits(part, at)):
                self.data, self.node, self.kept = part, at, near
        self.passes = _passes(self.data)

    def of_nodes(self) -> Effects:
        """A node that is left out loses its features and, if it is another node, its edges."""
        graph, x = self.data.graph, self.data.features
        owners = np.repeat(np.arange(graph.n_nodes), np.diff(x.indptr))

        def effect(nodes: Array) -> float:
            gone = np.isin(np.arange(graph.n_nodes), nodes)
            blank, gone[self.node] = gone[owners], False
            rest = graph.keep_edges(~gone[graph.sources] & ~gone[graph.targets])
            return self._without(blank, graph=rest)

        hops = self.hops[self.kept]
        nearest = np.lexsort((hops, hops < 0))
        found = search(nearest[:0] if self.model.tied_to_graph else nearest, effect, self.passes)
        return found._replace(items=self.kept[found.items])

    def of_features(self, node: int | None = None) -> Effects:
        """A feature that is left out becomes 0, in this node or else in all of them."""
        x = self.data.features
        owners = np.repeat(self.kept, np.diff(x.indptr))
        within = np.ones(x.nnz, bool) if node is None else owners == node
        nearness = np.abs(x.data) * 0.1 ** self.hops[owners].clip(0, 20)
        sizes = np.bincount(x.indices[within], nearness[within], x.shape[1])
        used = np.count_nonzero(sizes) if self.model.uses_features else 0
        return search(
            np.argsort(-sizes, kind="stable")[:used],
            lambda columns: self._without(within & np.isin(x.indices, columns)),
            self.passes if node is None else self.passes // 2,
        )

    def _without(self, blank: Array, **changes: Any) -> float:
        """The lead that is lost without the stored features of this mask."""
        x = self.data.features
        features = csr_array((np.where(blank, 0, x.data), x.indices, x.indptr), x.shape)
        return self.lost(self._logits(replace(self.data, features=features, **changes), self.node))

    def _logits(self, data: Dataset, node: int) -> Array:
        if self.model.recipe.residuals:  # which spread from the errors at all training nodes
            return self.model.run_on(data)[0][node]
        return answer(self.model, self.model.prepare(data), np.array([node]))[0][0]


class GraphLead(_Lead):
    """The effects of its nodes on the prediction for one whole graph."""

    model: GraphClassifier

    def __init__(self, model: GraphClassifier, data: GraphSet, graph: int) -> None:
        self.model, (self.data, _) = model, data.batch(np.array([graph]))
        self.nodes = np.arange(self.data.graph.n_nodes)
        super().__init__(model, self._logits(self.nodes), data.classes)

    def of_nodes(self) -> Effects:
        """A node that is left out is removed with its edges, unless it is the only one."""
        return search(
            self.nodes if len(self.nodes) > 1 else self.nodes[:0],
            lambda gone: self.lost(self._logits(np.delete(self.nodes, gone))),
            _passes(self.data),
        )

    def _logits(self, kept: Array) -> Array:
        rest = unlabelled("", self.data.graph.keep_nodes(kept), self.data.features[kept])
        inputs = GraphInputs(self.model.encoder.prepare(rest), np.array([0, len(kept)]))
        return self.model.forward(inputs, ALL)[0][0]


def _passes(data: Dataset) -> int:
    return int(np.clip(WORK // (data.graph.n_edges + data.features.nnz), *PASSES))
