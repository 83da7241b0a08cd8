"""A trained model together with the names and the scaling of its data."""

from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from ngat_np.arrays import Array
from ngat_np.backend import Backend
from ngat_np.data.dataset import Dataset, Split
from ngat_np.data.own.dataset import with_names
from ngat_np.data.own.notes import quote
from ngat_np.data.own.table import as_typed
from ngat_np.data.own.transfer import like
from ngat_np.errors import InputError
from ngat_np.kernels.runtime.threads import use_threads
from ngat_np.models import model_name
from ngat_np.models.base import Model
from ngat_np.runs.explanation import Explanation, attention_of
from ngat_np.runs.folder import FILES, read_run, write_run
from ngat_np.runs.spreadsheet import as_text
from ngat_np.runs.staging import staged


class Predictor:
    """Predictor(run.model, data) answers in the data's ids and class names."""

    def __init__(self, model: Model, data: Dataset) -> None:
        self.model, self.data = model, with_names(data)
        self._trained_on = self.data
        if (model.n_features, model.n_classes) != (data.n_features, data.n_classes):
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
            write_results(new, Predictor(self.model, self._trained_on))

    def on(self, data: Dataset) -> "Predictor":
        """The same model on a new or grown graph with the same features, scaled as in training."""
        alike = like(with_names(data), self._trained_on, self.model.uses_features)
        other = Predictor(self.model, alike)
        other._trained_on = self._trained_on
        return other

    def predictions(self) -> pd.DataFrame:
        """A row a node: id, predicted, confidence, label, split, and p(class) for each class.

        Label and split belong to the training, so a predictor from `on` leaves them out.
        """
        data, probabilities = self.data, self._probabilities()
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
        graph, ids = self.data.graph, self.data.ids
        return pd.DataFrame(
            {
                "source": pd.Categorical.from_codes(np.tile(graph.sources, len(weights)), ids),
                "target": pd.Categorical.from_codes(np.tile(graph.targets, len(weights)), ids),
                "layer": np.repeat(np.arange(1, len(weights) + 1), graph.n_edges),
                "weight": weights.ravel(),
            }
            | (
                {}
                if graph.weights is None
                else {"edge_weight": np.tile(graph.weights, len(weights))}
            )
        )

    def explain(self, id: Any) -> Explanation:
        """One node's neighbours by attention and its layers by weight: print it, or `.plot()`."""
        data, node = self.data, self._node(as_typed(id))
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
        return f"Predictor({type(self.model).__name__} on {self.data})"

    def _probabilities(self) -> Array:
        with use_threads(None):
            return self.model.predict(self.data)

    def _attention(self, layers_suffice: bool) -> tuple[Array, Array]:
        with use_threads(None):
            of_edges, of_layers = attention_of(self.model, self.data)
        if not (len(of_edges) or (layers_suffice and len(of_layers))):
            raise InputError(
                f"this {model_name(type(self.model))} has no attention over neighbours to show. "
                "docs/models.md says which models have, and docs/extending.md how yours reports it"
            )
        return of_edges, of_layers

    def _node(self, name: str) -> int:
        ids = self.data.ids.tolist()
        if name in ids:
            return ids.index(name)
        close = get_close_matches(name, ids[:20_000], n=1)
        hint = f"did you mean {quote(close[0])}?" if close else f"the first is {quote(ids[0])}"
        raise InputError(f"no node has the id {quote(name)}; {hint}")


def write_results(folder: Path, predictor: Predictor) -> Array:
    """Write a run and what it predicts. Returns the embeddings."""
    embeddings = predictor.embeddings()
    write_run(folder, predictor.model, predictor.data)
    write_csv(predictor.predictions(), folder / "predictions.csv")
    np.save(folder / "embeddings.npy", embeddings)
    return embeddings


def write_csv(table: pd.DataFrame, target: Path | IO[str]) -> None:
    """UTF-8 with commas, in which no id or class name can be taken for a formula."""
    text = table.select_dtypes(exclude="number")
    safe = table.assign(**{name: text[name].map(as_text) for name in text})
    safe.to_csv(target, index=False, float_format="%.6g", lineterminator="\n")
