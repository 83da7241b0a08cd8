"""Learn a vector for each node from the graph alone: no labels, no split, and nothing to test."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.sparse import eye_array

from ngat_np.arrays import ALL, Array, Params
from ngat_np.backend import Backend
from ngat_np.data.dataset import Dataset
from ngat_np.errors import InputError
from ngat_np.graph import Graph
from ngat_np.metrics import Metrics
from ngat_np.models import MODELS, Model, model_name
from ngat_np.models.embedder import Embedder
from ngat_np.ops.normalise import normalise
from ngat_np.recipes.own_data import recipe_for
from ngat_np.settings import Recipe
from ngat_np.tasks.base import Columns, Outputs, Task, without_consistency
from ngat_np.tasks.pairs import MAX_NODES, best_unknown


class Embed(Task):
    name, item = "embed", "node"
    usual_model, needs_labels = "deepwalk", False
    reported = ()

    def __init__(self, model: Any, data: Dataset, seed: int) -> None:
        self.model, self.graph, self.inputs = model, data.graph, model.prepare(data)

    @classmethod
    def from_table(cls, name: str, model: type[Model], data: Any) -> Recipe:
        """The model's recipe for nodes, without the epochs of its classifier."""
        recipe = recipe_for(without_consistency(name, cls.name), _embedder(model), data)
        return recipe.changed(epochs=recipe.epochs - Embedder.probe_epochs)

    @classmethod
    def build(
        cls, kind: type[Model], recipe: Recipe, ops: Backend, data: Any, rng: Generator,
        dtype: Any = np.float32,
    ) -> Model:  # fmt: skip
        """The encoder, with no classifier on top."""
        model = super().build(_embedder(kind), recipe, ops, data, rng, dtype)
        model.task = cls.name
        return model

    @staticmethod
    def n_outputs(data: Any) -> int:
        """None."""
        return 0

    def batches(self, rng: Generator) -> Iterator[Any]:
        """One step. The model draws its own walks or shuffles."""
        yield self.inputs

    def loss_and_gradients(self, batch: Any, epoch: int, rng: Generator) -> tuple[float, Params]:
        """The model's loss without labels."""
        model: Any = self.model
        return model.contrast(batch, rng)

    def evaluate(self, part: str) -> Metrics:
        """Nothing is held out."""
        return Metrics()

    def used_settings(self) -> set[str]:
        """There is no validation figure to monitor."""
        return super().used_settings() - {"monitor"}

    def watched_part(self) -> tuple[Graph, Any]:
        """The whole graph."""
        return self.graph, self.inputs

    @staticmethod
    def sizes(data: Dataset, seed: int) -> tuple[int, ...]:
        """Every node is trained on."""
        return data.graph.n_nodes, 0, 0

    @staticmethod
    def with_test_part(model: Model, alike: Any, given: Any, whole: bool) -> Any:
        """There is none."""
        return alike

    @classmethod
    def outputs(cls, model: Model, data: Dataset) -> Outputs:
        """The vectors. In place of probabilities, their directions, by which nearness goes."""
        vectors, _ = model.forward(model.prepare(data), ALL)
        return Outputs(normalise(vectors)[0], vectors)

    @staticmethod
    def can_list(data: Dataset) -> bool:
        """Up to MAX_NODES."""
        return data.graph.n_nodes <= MAX_NODES

    @classmethod
    def predictions(cls, data: Any, outputs: Outputs, with_truth: bool, top: int = 10) -> Columns:
        """`nearest` for every node in turn."""
        if not cls.can_list(data):
            raise InputError(
                f"every node's nearest neighbours are listed for up to {MAX_NODES:,} nodes, and "
                f"this graph has {len(data.ids):,}. Ask for one node's"
            )
        return cls.nearest(data, outputs, np.arange(len(data.ids)), top)

    @staticmethod
    def nearest(data: Any, outputs: Outputs, nodes: Array, top: int) -> Columns:
        """The other nodes with the highest cosine. A vector of zeros is near to none."""
        unit, graph = outputs.probabilities, data.graph
        placed = np.count_nonzero(unit, axis=1) > 0
        if not len(nodes := nodes[placed[nodes]]):
            raise InputError("a node without edges has a vector of zeros, which is near to none")
        itself = eye_array(graph.n_nodes, format="csr")
        best, cosines = best_unknown(unit, nodes, np.flatnonzero(placed), itself, top)
        rows, _ = places = np.nonzero(cosines > -np.inf)
        a, b, edges = nodes[rows], best[places], graph.matrix(np.ones(graph.n_edges, bool))
        linked = edges[a, b] | edges[b, a] if len(a) else []
        columns = {"id": data.ids[a], "neighbour": data.ids[b], "cosine": cosines[places]}
        return columns | {"linked": linked}

    @staticmethod
    def tables(data: Any, outputs: Outputs) -> dict[str, Columns]:
        """The vectors with their ids."""
        columns = {f"x{k}": column for k, column in enumerate(outputs.embeddings.T)}
        return {"embeddings.csv": {"id": data.ids} | columns}


def _embedder(kind: type[Model]) -> type[Model]:
    if not issubclass(kind, Embedder):
        *others, last = (name for name, model in MODELS.items() if issubclass(model, Embedder))
        raise InputError(
            f"{model_name(kind)} cannot learn without labels or links to predict. "
            f"For the task embed, choose {', '.join(others)} or {last}"
        )
    return kind
