"""A trained model together with the names and the scaling of its data."""

from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ngat_np.arrays import Array
from ngat_np.backend import Backend
from ngat_np.data.dataset import Split
from ngat_np.errors import InputError
from ngat_np.threads import use_threads
from ngat_np.models import model_name
from ngat_np.models.base import Model
from ngat_np.readers.notes import quote
from ngat_np.readers.table import as_typed
from ngat_np.readers.transfer import like
from ngat_np.runs import needs
from ngat_np.runs.explanation import Explanation, attention_of
from ngat_np.runs.folder import FILES, named, read_run, write_run
from ngat_np.runs.spreadsheet import write_csv
from ngat_np.runs.staging import staged
from ngat_np.tasks import task_data


class Predictor:
    """Predictor(run.model, data) answers in the data's ids and class names.

    For a model of links or of whole graphs, it is the subclass for that task.
    """

    item = "node"  # what a row of the predictions is about

    def __new__(cls, model: Model | None = None, data: Any = None) -> "Predictor":
        from ngat_np.runs.graph_predictor import GraphPredictor
        from ngat_np.runs.link_predictor import LinkPredictor

        kinds = {"links": LinkPredictor, "graphs": GraphPredictor}
        return super().__new__(kinds.get(getattr(model, "task", ""), cls))

    def __init__(self, model: Model, data: Any) -> None:
        self.model, self.data = model, named(task_data(model.task, data))
        self._trained_on = self.data
        classes_fit = model.task == "links" or model.n_classes == data.n_classes
        if model.n_features != data.n_features or not classes_fit:
            raise InputError("this is not the data that the model was trained on; see Predictor.on")

    @classmethod
    def load(
        cls, folder: str | PathLike[str], backend: str | Backend | None = None, *,
        model: str | type[Model] | None = None,
    ) -> "Predictor":  # fmt: skip
        """Open a saved run. If it was trained with a class or ops of yours, pass those again."""
        return cls(*read_run(Path(folder).expanduser(), backend, model))

    def save(self, folder: str | PathLike[str], overwrite: bool = False) -> None:
        """Write the model, the data that it was trained on, its predictions and embeddings."""
        with staged(Path(folder).expanduser(), FILES, overwrite) as new:
            Predictor(self.model, self._trained_on).write(new)

    def write(self, folder: Path) -> Array:
        """Write the run and what it predicts into an empty folder. Returns the embeddings."""
        probabilities, embeddings = needs.outputs(self.model, self.data)
        write_run(folder, self.model, self.data, needs.answers(probabilities))
        if (table := self._kept_predictions(probabilities)) is not None:
            write_csv(table, folder / "predictions.csv")
        np.save(folder / "embeddings.npy", embeddings)
        return embeddings

    def on(self, data: Any) -> "Predictor":
        """The same model on a new or grown graph with the same features, scaled as in training."""
        alike = like(
            named(task_data(self.model.task, data)), self._trained_on, self.model.uses_features
        )
        other = Predictor(self.model, alike)
        other._trained_on = self._trained_on
        return other

    def predictions(self) -> pd.DataFrame:
        """A row a node or graph: id, predicted, confidence, label, split, and each p(class).

        Label and split belong to the training, so a predictor from `on` leaves them out.
        """
        return self._by_class(self._probabilities())

    def _by_class(self, probabilities: Array) -> pd.DataFrame:
        data = self.data
        names = np.array([*data.classes, ""], object)
        columns = {
            "id": data.ids,
            "predicted": names[probabilities.argmax(axis=1)],
            "confidence": probabilities.max(axis=1),
        }
        if data is self._trained_on:
            columns |= {"label": names[data.labels], "split": np.full(len(data.ids), "", object)}
            for name, nodes in zip(Split._fields, data.split):
                columns["split"][nodes] = name
        by_class = {f"p({name})": p for name, p in zip(data.classes, probabilities.T)}
        return pd.DataFrame(columns | by_class)

    def embeddings(self) -> Array:
        """(N, any) what the classifier sees of each node, in the order of the predictions."""
        with use_threads(None):
            return self.model.embed(self.data)

    def attention(self) -> pd.DataFrame:
        """source, target, layer, weight. The weights into a target, itself included, sum to 1."""
        weights, _ = self._attention(layers_suffice=False)
        graph, ids, depth = self._nodes.graph, self._nodes.ids, len(weights)
        columns = {
            "source": pd.Categorical.from_codes(np.tile(graph.sources, depth), ids),
            "target": pd.Categorical.from_codes(np.tile(graph.targets, depth), ids),
            "layer": np.repeat(np.arange(1, depth + 1), graph.n_edges),
            "weight": weights.ravel(),
        }
        if graph.weights is not None:
            columns["edge_weight"] = np.tile(graph.weights, depth)
        return pd.DataFrame(columns)

    def explain(self, id: Any) -> Any:
        """One node's neighbours by attention and its layers by weight: print it, or `.plot()`."""
        data, node = self.data, self._row(id)
        of_edges, of_layers = self._attention(layers_suffice=True)
        probabilities = self._probabilities()
        edges = data.graph.edges_into(node) if len(of_edges) else slice(0)
        sources, weights = data.graph.sources[edges], of_edges[:, edges]
        columns = {
            "id": data.ids[sources],
            "predicted": [data.classes[k] for k in probabilities[sources].argmax(axis=1)],
            "weight": weights.sum(axis=0) / max(len(weights), 1),
        }
        if data.graph.weights is not None:
            columns["edge_weight"] = data.graph.weights[edges]
        table = pd.DataFrame(columns | {f"layer {k}": row for k, row in enumerate(weights, 1)})
        table = table.sort_values("weight", ascending=False, kind="stable", ignore_index=True)
        layers = of_layers[:, node]
        return Explanation(data.ids[node], data.classes, probabilities[node], table, layers)

    def __repr__(self) -> str:
        return f"Predictor({type(self.model.encoder).__name__} on {self.data})"

    @property
    def _nodes(self) -> Any:
        return self.data

    def _kept_predictions(self, probabilities: Array) -> pd.DataFrame | None:
        return self._by_class(probabilities)

    def _probabilities(self) -> Array:
        with use_threads(None):
            return self.model.predict(self.data)

    def _attention(self, layers_suffice: bool) -> tuple[Array, Array]:
        with use_threads(None):
            of_edges, of_layers = attention_of(self.model.encoder, self._nodes)
        if not (len(of_edges) or (layers_suffice and len(of_layers))):
            raise InputError(
                f"this {model_name(type(self.model.encoder))} has no attention over neighbours. "
                "docs/models.md says which models have, and docs/extending.md how yours reports it"
            )
        return of_edges, of_layers

    def _row(self, id: Any) -> int:
        name, ids = as_typed(id), self.data.ids.tolist()
        if name in ids:
            return ids.index(name)
        close = get_close_matches(name, ids[:20_000], n=1)
        hint = f"did you mean {quote(close[0])}?" if close else f"the first is {quote(ids[0])}"
        raise InputError(f"no {self.item} has the id {quote(name)}; {hint}")
