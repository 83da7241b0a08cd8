"""A trained model together with the names and the scaling of its data."""

import math
from collections.abc import Callable
from copy import copy
from difflib import get_close_matches
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ngat_np.arrays import Array
from ngat_np.backend import Backend
from ngat_np.data.chemistry import rdkit
from ngat_np.data.molecules import Molecule, Molecules
from ngat_np.data.notes import quote
from ngat_np.data.sides import ITEM_PREFIX
from ngat_np.errors import InputError
from ngat_np.models.base import Model
from ngat_np.readers.cells import as_typed
from ngat_np.readers.pairs import read_pairs
from ngat_np.readers.transfer import is_unchanged, like
from ngat_np.runs import needs
from ngat_np.runs.curves import curves_table
from ngat_np.runs.explanation import Explanation
from ngat_np.runs.folder import FILES, named, read_run, write_run
from ngat_np.runs.molecule_explanation import explain_molecule
from ngat_np.runs.spreadsheet import write_csv
from ngat_np.runs.staging import staged
from ngat_np.tasks import task_class, tasks_with
from ngat_np.tasks.base import Outputs, attention_of, no_attention
from ngat_np.threads import use_threads


class Predictor:
    """A trained model that answers in the data's ids and class names, for any task.

    Args:
        model: The `model` of a run.
        data: That of the training, or any other with the same features. Those are matched by
            name, and scaled as in training.

    Raises:
        InputError: If the data lacks a feature that the model was trained with.

    Example:
        >>> data = ng.load("karate")
        >>> predictor = ng.Predictor(ng.fit(data, epochs=5).model, data)
        >>> predictor.save("my-run")
        >>> len(ng.Predictor.load("my-run").predictions())
        34
    """

    def __init__(self, model: Model, data: Any) -> None:
        self.task = task_class(model.task, type(model), data)
        if model.trained_on is None:  # one that was built by hand
            width = model.n_positions + model.encoder.input_width(data)
            if (model.n_features, model.n_classes) != (width, self.task.n_outputs(data)):
                raise InputError("this data does not have the model's features and classes")
            model = copy(model)
            model.trained_on = data
        self.model, self.given, self._curves = model, data, b""
        alike = model.as_trained(data)
        self._is_own = alike is model.trained_on or is_unchanged(alike, model.trained_on)
        self.data = named(model.trained_on) if self._is_own else alike

    @classmethod
    def load(
        cls, folder: str | PathLike[str], backend: str | Backend | None = None, *,
        model: str | type[Model] | None = None, max_memory: float | None = math.inf,
    ) -> "Predictor":  # fmt: skip
        """Open a saved run. If it was trained with a class or ops of yours, pass those again.

        With `max_memory`, in GB or None for all there is, a run that needs more is refused.
        """
        folder = Path(folder).expanduser()
        loaded = read_run(folder, backend, model, max_memory)
        predictor = cls(loaded, loaded.trained_on)
        if (folder / "curves.csv").is_file():  # it cannot be made again, so a new save copies it
            predictor._curves = (folder / "curves.csv").read_bytes()
        return predictor

    def save(self, folder: str | PathLike[str], overwrite: bool = False) -> None:
        """Write the model, the data that it was trained on, its predictions and embeddings."""
        own = Predictor(self.model, self.model.trained_on)
        with staged(Path(folder).expanduser(), FILES, overwrite) as new:
            own.write(new)
            for name, write in own.by_products().items():
                write(new / name)
            if self._curves:
                (new / "curves.csv").write_bytes(self._curves)

    def write(self, folder: Path) -> None:
        """Write all that `load` needs into an empty folder."""
        answers = needs.answers(self.model, self._outputs.probabilities)
        write_run(folder, self.model, self.data, answers)

    def by_products(self) -> dict[str, Callable[[Path], None]]:
        """What writes each of the run's files that can be made again."""
        files = {"embeddings.npy": lambda to: np.save(to, self._outputs.embeddings)}
        if self.task.can_list(self.data):
            files["predictions.csv"] = lambda to: write_csv(self.predictions(), to)
        for name, columns in self.task.tables(self.data, self._outputs).items():
            files[name] = partial(write_csv, pd.DataFrame(columns))
        if self.model.training_history:  # one that was loaded has none
            run = self.model.training_seed, self.model.training_history
            files["curves.csv"] = lambda to: write_csv(curves_table([run]), to)
        return files

    def on(self, data: Any) -> "Predictor":
        """The same model on a new or grown graph with the same features."""
        other = Predictor(self.model, self.model.trained_on)
        other.given, other._is_own = data, False
        other.data = like(data, self.model.trained_on, self.model.uses_features)
        return other

    def predictions(self, *args: Any, **options: Any) -> pd.DataFrame:
        """A table with a row for each node or graph, as in a run folder's predictions.csv.

        The columns are id, predicted, confidence, label, split, and p(class) for each class. Label
        and split are those of the training, so they are left out for any other data.
        For links, the table holds what `missing` gives for each node in turn, and for the task
        embed what `nearest` gives. `top=` then says how many rows each node gets.
        """
        known = self.data, self._outputs, self._is_own
        return pd.DataFrame(self.task.predictions(*known, *args, **options))

    def embeddings(self) -> Array:
        """(N, any) what the classifier sees of each node, in the order of the predictions."""
        return self._outputs.embeddings.copy()

    def missing(self, id: Any, top: int = 10) -> pd.DataFrame:
        """The likeliest links that this node does not have: source, target, score, probability."""
        missing = self._question("missing")
        return pd.DataFrame(missing(self.data, self._outputs, np.array([self._row(id)]), top))

    def nearest(self, id: Any, top: int = 10) -> pd.DataFrame:
        """For embed, the nodes whose vectors are nearest to its: id, neighbour, cosine, linked."""
        nearest = self._question("nearest")
        return pd.DataFrame(nearest(self.data, self._outputs, np.array([self._row(id)]), top))

    def score(self, pairs: str | PathLike[str] | Any) -> pd.DataFrame:
        """Score these pairs of ids as links. They may be a file, a data frame or a list.

        The columns are those of `missing`, and `linked`, which says whether the link exists.
        """
        score = self._question("score")
        numbers = read_pairs(pairs, self.data.ids, self.data.sides)
        return pd.DataFrame(score(self.model, self.data, self._outputs, numbers))

    def attention(self) -> pd.DataFrame:
        """source, target, layer, weight. The weights into a target, itself included, sum to 1."""
        nodes = self.task.nodes_of(self.data)
        with use_threads(None):
            weights, _ = attention_of(self.model.encoder, nodes)
        if not len(weights):
            raise no_attention(self.model.encoder)
        graph, ids, depth = nodes.graph, nodes.ids, len(weights)
        columns = {
            "source": pd.Categorical.from_codes(np.tile(graph.sources, depth), ids),
            "target": pd.Categorical.from_codes(np.tile(graph.targets, depth), ids),
            "layer": np.repeat(np.arange(1, depth + 1), graph.n_edges),
            "weight": weights.ravel(),
        }
        if graph.weights is not None:
            columns["edge_weight"] = np.tile(graph.weights, depth)
        return pd.DataFrame(columns)

    def explain(self, id: Any) -> Explanation:
        """A node's neighbours and layers, or a graph's nodes, by weight: print it, or `.plot()`.

        A molecule is given by its id, or by any SMILES.
        """
        if isinstance(self.data, Molecules):
            with use_threads(None):
                return explain_molecule(self.model, *self._molecule(as_typed(id)))
        data, explain, row = self.data, self._question("explain"), self._row(id)
        with use_threads(None):
            caption, columns, layers = explain(self.model, data, self._outputs, row)
        nodes = pd.DataFrame(columns)
        if "weight" in nodes:  # effects come sorted
            nodes = nodes.sort_values("weight", ascending=False, kind="stable", ignore_index=True)
        chances = self._outputs.probabilities[row]
        kind = self.model.label_kind
        return Explanation(data.ids[row], data.classes, chances, caption, nodes, layers, kind)

    def __repr__(self) -> str:
        return f"Predictor({type(self.model.encoder).__name__} on {self.data})"

    @cached_property
    def _outputs(self) -> Outputs:
        with use_threads(None):
            return self.task.outputs(self.model, self.data)

    def _question(self, name: str) -> Any:
        """The task's method of that name."""
        if not hasattr(self.task, name):
            raise InputError(
                f"{name} is for a model of {tasks_with(name)}, and this one was trained for "
                f"{self.task.name}"
            )
        return getattr(self.task, name)

    def _molecule(self, name: str) -> tuple[Molecules, int]:
        if name in self.data.ids:
            return self.data, self._row(name)
        rdkit()
        try:
            new = Molecules.of(self.data.name, [Molecule.of(name)], [name])
        except ValueError as error:
            raise InputError(f"{self._unknown(name)}\nNor is it a valid SMILES: {error}.") from None
        return like(new, self.model.trained_on), 0

    def _row(self, id: Any) -> int:
        name, ids = as_typed(id), self.data.ids.tolist()
        for known in (name, ITEM_PREFIX + name):  # a user goes before the item with the same id
            if known in ids:
                return ids.index(known)
        raise InputError(self._unknown(name))

    def _unknown(self, name: str) -> str:
        ids = self.data.ids.tolist()
        close = get_close_matches(name, ids[:20_000], n=1)
        hint = f"did you mean {quote(close[0])}?" if close else f"the first is {quote(ids[0])}"
        item = "node" if self.task.nodes_of(self.data) is self.data else self.task.item
        return f"no {item} has the id {quote(name)}; {hint}"
