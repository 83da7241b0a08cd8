"""Predict the nodes' labels from those of a few: on the whole graph at once, or on samples."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import ALL, Array, Params, Rows
from ngat_np.claims import BENCHMARKS, claim
from ngat_np.data.dataset import Dataset
from ngat_np.data.notes import Notes
from ngat_np.errors import InputError, choose
from ngat_np.graph import Graph
from ngat_np.metrics import Metrics
from ngat_np.models import Model, model_name
from ngat_np.models.inputs import Inputs
from ngat_np.models.pieces import LARGE, answer
from ngat_np.recipes.own_data import FEATURES_ONLY, feature_kind, recipe_for
from ngat_np.samplers import SAMPLERS, Sampler
from ngat_np.samplers.receptive_field import ReceptiveField
from ngat_np.settings import Recipe
from ngat_np.tasks.base import Outputs, Reasons, attention_of, shuffled_batches
from ngat_np.tasks.labelled import Labelled
from ngat_np.tasks.leaving_out import NodeLead
from ngat_np.tasks.objective import loss_and_gradients

UNLABELLED = 4  # random nodes for each labelled one in a sample, for the consistency loss
WATCHED_NODES = 2**13  # about, of a large graph that is trained on samples


class Batch(NamedTuple):
    inputs: Any
    train: Rows  # the rows that have labels
    labels: Array
    everyone: Rows  # the rows that the consistency loss is taken over


class Nodes(Labelled):
    name, item = "nodes", "node"
    settings = "passes", "consistency", "laplacian", "sampler", "residuals"

    def __init__(self, model: Model, data: Dataset, seed: int) -> None:
        self.model, self.data, self.inputs = model, data, model.prepare(data)
        self.sampler = self._sampler()

    @classmethod
    def from_table(cls, name: str, model: type[Model], data: Any) -> Recipe:
        """The recipes were made for this task."""
        return recipe_for(name, model, data)

    @staticmethod
    def step_share(data: Dataset, recipe: Recipe) -> float:
        """A sample's, or that of evaluating in pieces, which keeps one array a layer, not five."""
        if recipe.sampler == "none" or data.graph.n_edges <= LARGE:
            return 1
        sampled = max(recipe.batch_size * (1 + recipe.fanout), recipe.layer_size)
        return float(np.clip(sampled / data.graph.n_nodes, 1 / 5, 1))

    def batches(self, rng: Generator) -> Iterator[Batch]:
        """The whole graph once, or a sample around each batch of the training nodes."""
        data, model = self.data, self.model
        if self.sampler is None:
            train = data.split.train
            yield Batch(self.inputs, train, data.labels[train], ALL)
            return
        for train in shuffled_batches(data.split.train, model.recipe.batch_size, rng):
            nodes = train
            if model.recipe.consistency:
                others = rng.integers(data.graph.n_nodes, size=UNLABELLED * len(train))
                nodes = np.concatenate([train, np.setdiff1d(others, train)])
            sample = self.sampler.sample(nodes, model.rounds or 0, self.inputs.features, rng)
            yield Batch(sample, np.arange(len(train)), data.labels[train], slice(len(nodes)))

    def loss_and_gradients(self, batch: Batch, epoch: int, rng: Generator) -> tuple[float, Params]:
        """The labels' loss, plus the consistency loss, whose weight rises over the first epochs."""
        recipe, (inputs, train, labels, everyone) = self.model.recipe, batch
        weight = recipe.consistency and recipe.consistency * min(1, epoch / recipe.ramp)
        if not (weight or recipe.laplacian or self.sampler):  # only the training nodes are scored
            field = self.training_field
            inputs, train, rng = field.inputs, field.rows, field.generator(rng)
        return loss_and_gradients(
            self.model, inputs, train, labels, weight, rng, None, everyone, self.note_answers
        )

    def watched_part(self) -> tuple[Graph, Any]:
        """The whole graph, or some training nodes and their neighbours if that is too large."""
        graph, train = self.data.graph, self.data.split.train
        if not self.sampler or graph.n_edges <= LARGE:
            return graph, self.inputs
        modest = train[np.argsort(graph.degrees[train], kind="stable")]  # a hub would bring all
        count = np.searchsorted(np.cumsum(graph.degrees[modest]), WATCHED_NODES) + 1
        part, nodes = graph.around(modest[:count])
        return part, Inputs(part, self.inputs.features[nodes])

    def evaluate(self, part: str) -> Metrics:
        """On the whole graph, also after training on samples."""
        model, rows = self.model, getattr(self.data.split, part)
        if not len(rows):
            return Metrics()
        if model.recipe.residuals:  # which needs the errors at all training nodes
            logits = model.with_residuals(answer(model, self.inputs, ALL)[0], self.data)[rows]
        elif self.sampler:
            logits, _ = answer(model, self.inputs, rows)
        elif part == "val":  # which comes again in every epoch
            logits, _ = model.forward(self.validation_field.inputs, self.validation_field.rows)
        else:
            logits, _ = model.forward(self.inputs, rows)
        return self.measure(logits, self.data.labels[rows])

    @cached_property
    def training_field(self) -> ReceptiveField:
        """The part of the graph that the training nodes depend on."""
        return ReceptiveField(self.model, self.inputs, self.data.split.train, training=True)

    @cached_property
    def validation_field(self) -> ReceptiveField:
        """The part of the graph that the validation nodes depend on."""
        return ReceptiveField(self.model, self.inputs, self.data.split.val, training=False)

    def used_settings(self) -> set[str]:
        """Also those of the consistency loss and of the sampler, if they are on."""
        used = super().used_settings()
        if not self.model.params:  # nothing is learned, so it does not matter how
            return used - {"averaging", "schedule", "passes", "consistency"}
        used |= {"temperature", "confidence", "ramp"} if self.model.recipe.consistency else set()
        return used | {"batch_size", self.sampler.size_setting} if self.sampler else used

    @classmethod
    def features_only(cls, data: Dataset) -> Recipe | None:
        """A perceptron, if there are features."""
        settings = FEATURES_ONLY.get(feature_kind(data))
        return Recipe(**settings) if settings else None

    @staticmethod
    def edges_help(data: Dataset) -> bool:
        """They do on the paper's graphs, and on the two for a first try."""
        return data.name in (*BENCHMARKS, "synthetic", "karate")

    @staticmethod
    def published(model: Model, data: Dataset) -> Notes:
        """The paper's accuracy."""
        if claimed := claim(model_name(type(model)), data.name):
            return Notes([("Paper's claim", f"{claimed:.1f}% (Hu & Zhang 2022, Table 2)")])
        return Notes()

    @staticmethod
    def explain(model: Model, data: Any, outputs: Outputs, node: int) -> Reasons:
        """The node's layers, and its neighbours by mean attention or else the nodes by effect."""
        of_edges, of_layers = attention_of(model, data)

        def named(nodes: Array) -> dict[str, Any]:
            predicted = model.label_kind.predicted(outputs.probabilities[nodes], data.classes)
            return {"id": data.ids[nodes], "predicted": predicted}

        if not len(of_edges):
            lead = NodeLead(model, data, node)
            found = lead.of_nodes()
            effects = {"effect": found.values, "edges away": lead.hops[found.items]}
            return Reasons(lead.caption(found), named(found.items) | effects, of_layers[:, node])
        edges = data.graph.edges_into(node)
        sources, weights = data.graph.sources[edges], of_edges[:, edges]
        columns = named(sources) | {"weight": weights.mean(axis=0)}
        if data.graph.weights is not None:
            columns["edge_weight"] = data.graph.weights[edges]
        columns |= {f"layer {k}": row for k, row in enumerate(weights, 1)}
        caption = f"Neighbours by attention (equal weights would be {1 / len(sources):.3f})"
        if model.recipe.residuals:
            caption += ". The errors at training nodes nearby also count, and are not shown"
        return Reasons(caption, columns, of_layers[:, node])

    def _sampler(self) -> Sampler | None:
        model = self.model
        name = choose("sampler", model.recipe.sampler, ["none", *SAMPLERS])
        if name == "none":
            return None
        if model.rounds is None:
            raise InputError(
                f"{model_name(type(model))} cannot be trained on samples. Leave out the sampler, "
                "or choose a model that docs/sampling.md lists, such as p-ngat, gcn or sage"
            )
        if model.recipe.laplacian:
            raise InputError(
                "the Laplacian term needs the whole graph; leave it or the sampler out"
            )
        return SAMPLERS[name](self.data.graph, model.recipe, model.ops)
