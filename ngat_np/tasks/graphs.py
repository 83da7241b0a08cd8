"""Predict the labels of whole graphs, a mini-batch of them at a time."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import ALL, Array, Params
from ngat_np.data.graph_set import GraphSet
from ngat_np.data.molecules import Molecules
from ngat_np.graph import Graph
from ngat_np.metrics import Metrics
from ngat_np.models import GAT, NGAT, Model
from ngat_np.models.graph_classifier import PIECE, GraphClassifier
from ngat_np.models.pieces import runs_of
from ngat_np.recipes.named import look_up
from ngat_np.recipes.published import Table
from ngat_np.settings import Recipe
from ngat_np.tasks.base import Columns, Outputs, Reasons, shuffled_batches, without_consistency
from ngat_np.tasks.labelled import Labelled
from ngat_np.tasks.leaving_out import GraphLead

FEW_STEPS = 10  # in an epoch; a running mean remembers about as many

# fmt: off
# Xu et al. 2019: five layers with the input, and one of the widths and batch sizes that they try.
PAPER = {
    "depth": 5, "hidden": 32, "batch_size": 128, "embedding_dropout": 0, "dropout": 0,
    "lr": 0.01, "weight_decay": 0, "epochs": 350, "patience": 50, "monitor": "accuracy",
}
# docs/whole-graphs.md says how these were chosen.
TUNED: Table = {
    "*": PAPER | {"batch_size": 64, "lr": 0.005, "averaging": 0.9, "epochs": 200, "patience": 30},
    "proteins": {"depth": 3, "output_dropout": 0.5},
    # Its classes' positions differ only a little, and normalising each column brings that out.
    "csl": {"depth": 3, "norm": "batch", "pooling": "mean", "epochs": 100, "patience": 50},
}
# For `Molecules`; docs/molecules.md says how these were chosen.
FOR_MOLECULES = PAPER | {
    "depth": 4, "embedding_size": 64, "pooling": "mixed", "init_scale": 0.35, "lr": 0.003,
    "schedule": "cosine", "weight_decay": 1e-3, "epochs": 100, "patience": 100, "monitor": "loss",
}
# A sum over the nodes starts far from a scaled number, and squared error punishes that hard.
FOR_NUMBERS = {"init_scale": 0.1}
# NGAT of depth 1 is its embedding alone, so it pools nodes that have heard from no neighbour.
NO_EDGES = {"depth": 1, "aggregator": "none"}
# fmt: on


class Graphs(Labelled):
    name, item = "graphs", "graph"
    settings = "pooling", "batch_size", "init_scale"
    takes, head = GraphSet, GraphClassifier
    model: GraphClassifier

    def __init__(self, model: GraphClassifier, data: GraphSet, seed: int) -> None:
        self.model, self.data = model, data

    @cached_property
    def training_graphs(self) -> Array:
        """Their numbers, once the model has shown that it can be trained on them in batches."""
        self.model.require_room(self.data)
        self.model.require_independence(self.data)
        return self.data.split.train

    @cached_property
    def validation(self) -> list[Any]:
        """The inputs that every epoch is scored on."""
        return list(self.model.pieces(self.data, self.data.split.val))

    @classmethod
    def from_table(cls, name: str, model: type[Model], data: GraphSet) -> Recipe:
        """Every model gets the same training, so that a comparison shows the models."""
        if without_consistency(name, cls.name) == "paper":
            return Recipe().changed(**PAPER)
        eighth = max(len(data) // 8, 8)  # as a batch, so that a small set's epoch has a few steps
        if not isinstance(data, Molecules):
            recipe = look_up(TUNED, data.name)
            if data.label_kind != "number":
                return recipe
            return recipe.changed(**FOR_NUMBERS, batch_size=min(eighth, recipe.batch_size))
        recipe = Recipe().changed(**FOR_MOLECULES | {"batch_size": min(eighth, 128)})
        if issubclass(model, GAT):  # whose `hidden` is one head's width
            return recipe.changed(hidden=recipe.hidden // recipe.heads)
        return recipe

    @staticmethod
    def nodes_of(data: GraphSet) -> Any:
        """Those of all graphs together."""
        return data.nodes

    @staticmethod
    def step_share(data: GraphSet, recipe: Recipe) -> float:
        """That of a batch of the largest graphs, or of a piece that is evaluated at once."""
        sizes = np.sort(np.diff(data.starts))
        return min(max(sizes[-recipe.batch_size :].sum(), PIECE + sizes[-1]) / sizes.sum(), 1)

    def batches(self, rng: Generator) -> list[Array]:
        """Each training graph once."""
        return shuffled_batches(self.training_graphs, self.model.recipe.batch_size, rng)

    def loss_and_gradients(self, batch: Array, epoch: int, rng: Generator) -> tuple[float, Params]:
        """The loss of the graphs' labels."""
        model, kind = self.model, self.model.label_kind
        logits, cache = model.forward(model.prepare(self.data, batch), ALL, rng)
        self.note_answers(logits, self.data.labels[batch])
        loss, loss_cache = kind.loss(model.ops, logits, self.data.labels[batch])
        grads = model.backward(kind.loss_backward(model.ops, 1.0, loss_cache), cache)
        return float(loss), grads | model.statistics(cache)

    def watched_part(self) -> tuple[Graph, Any]:
        """As many of the training graphs as are evaluated at a time, drawn once."""
        graphs = np.random.default_rng(0).permutation(self.data.split.train)
        loads = self.model.encoder.evaluation_load(np.diff(self.data.starts))
        nodes, _ = self.data.batch(runs_of(graphs, loads, PIECE)[0])
        return nodes.graph, self.model.encoder.prepare(nodes)

    def statistics(self) -> Params:
        """On a small set, one more pass over the training graphs, with the weights as they are.

        Running means would there be many epochs old, and a fitted model would validate at chance.
        """
        model, rng = self.model, np.random.default_rng(0)  # which leaves the training's draws alone
        if not model.running or len(batches := self.batches(rng)) >= FEW_STEPS:
            return {}
        inputs = (model.prepare(self.data, batch) for batch in batches)
        found = [model.statistics(model.forward(one, ALL, rng)[1]) for one in inputs]
        return {name: np.mean([one[name] for one in found], axis=0) for name in model.running}

    def evaluate(self, part: str) -> Metrics:
        """A few thousand nodes at a time."""
        model, graphs = self.model, getattr(self.data.split, part)
        if not len(graphs):
            return Metrics()
        pieces = self.validation if part == "val" else model.pieces(self.data, graphs)
        logits = np.concatenate([model.forward(inputs, ALL)[0] for inputs in pieces])
        return self.measure(logits, self.data.labels[graphs])

    @classmethod
    def features_only(cls, data: GraphSet) -> Recipe | None:
        """The usual training. Without a test part it would have nothing to say."""
        return cls.recipe("tuned", NGAT, data).changed(**NO_EDGES) if len(data.split.test) else None

    @classmethod
    def predictions(cls, data: Any, outputs: Outputs, with_truth: bool) -> Columns:
        """Molecules have their SMILES last."""
        smiles = {"smiles": data.smiles} if isinstance(data, Molecules) else {}
        return super().predictions(data, outputs, with_truth) | smiles

    @staticmethod
    def explain(model: GraphClassifier, data: Any, outputs: Outputs, graph: int) -> Reasons:
        """The graph's nodes by their weight in the pooling. For max, that is the columns won.

        A sum or a mean weighs all alike, so there they go by their effect.
        """
        ids = data.nodes.ids[data.starts[graph] : data.starts[graph + 1]]
        _, cache = model.forward(model.prepare(data, np.array([graph])), ALL)
        shares, pooling = model.node_shares(cache), model.recipe.pooling
        if shares is None:
            lead = GraphLead(model, data, graph)
            found = lead.of_nodes()
            return Reasons(lead.caption(found), {"id": ids[found.items], "effect": found.values})
        return Reasons(f"Nodes by their share in {pooling} pooling", {"id": ids, "weight": shares})
