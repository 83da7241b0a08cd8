"""What the training loop, the reports and the predictor ask of a task."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import ALL, Array, Params, floats
from ngat_np.backend import Backend
from ngat_np.data.dataset import Dataset
from ngat_np.data.notes import Notes
from ngat_np.errors import InputError, choose
from ngat_np.graph import Graph
from ngat_np.metrics import Metrics
from ngat_np.models import Model, from_nothing, model_name
from ngat_np.recipes import RECIPES
from ngat_np.recipes.general import plain, with_dropout
from ngat_np.settings import Recipe

Columns = dict[str, Any]  # a table, by the names of its columns


class Outputs(NamedTuple):
    """What a trained model makes of some data, with a row for each node or graph."""

    probabilities: Array  # (R, C); for a number, (R, 1) the number itself
    embeddings: Array  # (R, any)


class Reasons(NamedTuple):
    """What one prediction rests on."""

    caption: str
    nodes: Columns  # "id", then "weight" or else "effect", and any others
    layers: Array = np.empty(0)  # (K,) the weight of layers 0 to K - 1


class Task(ABC):
    """An instance is one model in training on one data set. The class answers all else.

    A task may also answer the predictor's questions `explain`, `missing`, `nearest` and `score`.
    """

    name: str
    item: str  # what is counted in a split: "node", "link"
    takes: type = Dataset
    head: Any = None  # the subclass of `Head` that goes on top of the model, if one does
    usual_model = "p-ngat"  # what is trained unless the user names a model
    needs_labels = True
    settings: tuple[str, ...] = ()  # the fields of the recipe that it and its head read
    reported: tuple[str, ...]  # the metrics in a summary, the most telling first
    rules: dict[str, tuple[str, str]] = {}  # the title of each baseline, and what it goes by

    model: Model
    inputs: Any  # what the model prepared of the data
    sampler: Any = None
    noted: list[tuple[Array, Array]] | None = None  # while it is watched, each step's answers

    # Training

    @abstractmethod
    def __init__(self, model: Model, data: Any, seed: int) -> None: ...

    @classmethod
    def recipe(cls, name: str, model: type[Model], data: Any) -> Recipe:
        """The named recipe, as it suits this task, model and data."""
        if (name := choose("recipe", name, RECIPES)) == "plain":
            return plain(cls.from_table("tuned", model, data), model)
        recipe = cls.from_table(name, model, data)
        return with_dropout(recipe) if from_nothing(model) and name != "paper" else recipe

    @classmethod
    @abstractmethod
    def from_table(cls, name: str, model: type[Model], data: Any) -> Recipe:
        """The task's own settings for `paper`, `tuned` or `consistency`."""

    @staticmethod
    def for_seed(data: Any, seed: int) -> Any:
        """The data as a training with this seed sees it."""
        return data.for_seed(seed)

    @classmethod
    def build(
        cls, kind: type[Model], recipe: Recipe, ops: Backend, data: Any, rng: Generator,
        dtype: Any = np.float32,
    ) -> Model:  # fmt: skip
        """A new network of that class, under the task's head."""
        cls.check_split(data)
        of_edges = cls.nodes_of(data).graph.n_edge_features
        arguments = recipe, ops, kind.input_width(data), cls.n_outputs(data), rng, dtype, of_edges
        return cls.head(kind, *arguments) if cls.head else kind(*arguments)

    @classmethod  # noqa: B027
    def check_split(cls, data: Any) -> None:
        """Refuse data that cannot be trained on."""

    @staticmethod
    @abstractmethod
    def n_outputs(data: Any) -> int:
        """How many answers the model tells apart."""

    @staticmethod
    def nodes_of(data: Any) -> Any:
        """The `Dataset` that holds the data's nodes and edges."""
        return data

    @staticmethod
    def step_share(data: Any, recipe: Recipe) -> float:
        """Roughly the share of the nodes' states that one step holds in memory."""
        return 1.0

    @abstractmethod
    def batches(self, rng: Generator) -> Iterable[Any]:
        """What each step of one epoch is taken on."""

    @abstractmethod
    def loss_and_gradients(self, batch: Any, epoch: int, rng: Generator) -> tuple[float, Params]:
        """The loss of a step and its gradients, with the model's `statistics` among them."""

    @abstractmethod
    def evaluate(self, part: str) -> Metrics:
        """How the model does, without dropout, on the part "val" or "test"."""

    def statistics(self) -> Params:
        """The model's `running` parameters measured anew, if their running means would lag."""
        return {}

    def used_settings(self) -> set[str]:
        """The fields of the recipe that this training reads."""
        return self.model.used_settings() | {"averaging", "monitor", "schedule", *self.settings}

    # Watching

    def note_answers(self, logits: Array, truth: Array) -> None:
        """A training step calls this with what it is about to be scored on."""
        if self.noted is not None:
            self.noted.append((logits.copy(), truth))

    def score_answers(self, logits: Array, truth: Array) -> Metrics:
        """How good the noted answers were. By default, a logit above 0 says yes."""
        return Metrics(accuracy=float(np.mean((logits > 0) == truth)))

    @abstractmethod
    def watched_part(self) -> tuple[Graph, Any]:
        """The graph on which the layers are measured, and the encoder's inputs for it."""

    # Reporting

    @staticmethod
    @abstractmethod
    def sizes(data: Any, seed: int) -> tuple[int, ...]:
        """How many items are trained, validated and tested on."""

    @classmethod
    def baselines_for(cls, model: Model, data: Any, seed: int) -> dict[str, Metrics]:
        """How each of the `rules`, which need no training, does on the test part."""
        return {}

    @classmethod
    def reported_for(cls, model: Model) -> tuple[str, ...]:
        """The metrics in a summary, which may depend on what the model was trained for."""
        return cls.reported

    @classmethod
    def features_only(cls, data: Any) -> Recipe | None:
        """The recipe with which NGAT sees no edge, if that is a baseline here."""
        return None

    @staticmethod
    def edges_help(data: Any) -> bool:
        """Whether that is known of this data, so that a summary needs no baselines."""
        return False

    @staticmethod
    def published(model: Model, data: Any) -> Notes:
        """What others report for this model and data."""
        return Notes()

    @staticmethod
    @abstractmethod
    def with_test_part(model: Model, alike: Any, given: Any, whole: bool) -> Any:
        """Data on whose test part the model can fairly be scored. See readers/transfer.py."""

    @staticmethod
    def has_learned(val: Metrics) -> bool:
        """Whether these validation scores clear a run whose best epoch was its first."""
        return False

    @classmethod
    def same_answer(cls, model: Model, data: Any) -> str:
        """The answer that the model gives to everything, if it has only one."""
        return ""

    @classmethod
    def tested(cls, model: Model, data: Any) -> tuple[Array, Array] | None:
        """The answers (R, C) on the test part and its labels, if it has labels."""
        return None

    # Predicting

    @classmethod
    @abstractmethod
    def outputs(cls, model: Model, data: Any) -> Outputs:
        """From one pass without dropout."""

    @classmethod
    @abstractmethod
    def predictions(cls, data: Any, outputs: Outputs, with_truth: bool) -> Columns:
        """The table of all predictions, in the data's ids."""

    @staticmethod
    def tables(data: Any, outputs: Outputs) -> dict[str, Columns]:
        """Any other tables that a saved run holds, by the names of their files."""
        return {}

    @staticmethod
    def can_list(data: Any) -> bool:
        """Whether `predictions` can be made for data of this size."""
        return True


def shuffled_batches(items: Array, size: int, rng: Generator) -> list[Array]:
    """All items in a new order, in equal batches of at most `size`, so that none is tiny."""
    return np.array_split(rng.permutation(items), -(-len(items) // size))


def without_consistency(name: str, task: str) -> str:
    """The recipe's name, unless it is the one whose loss needs unlabelled nodes."""
    if name == "consistency":
        raise InputError(f"the recipe consistency is for nodes; for {task}, use tuned or paper")
    return name


def attention_of(model: Model, data: Dataset) -> tuple[Array, Array]:
    """What the model reports of a pass without dropout: (L, E) for edges, (K, N) for layers."""
    n, e = data.graph.n_nodes, data.graph.n_edges
    edges, layers = model.attention(model.forward(model.prepare(data), ALL)[1])
    edges = [np.mean(one, axis=1) if np.ndim(one) == 2 else one for one in edges]  # over heads
    of_edges = floats(edges, (-1, e)) if len(edges) else np.empty((0, e))
    return of_edges, np.empty((0, n)) if layers is None else floats(layers, (-1, n))


def no_attention(model: Model) -> InputError:
    """The error for a question about attention that the model does not have."""
    if model.rounds == 0:
        return InputError(
            f"this {model_name(type(model))} has depth 1, so it goes by the features alone and "
            "looks at no edge. To see attention, train one with more layers"
        )
    return InputError(
        f"this {model_name(type(model))} has no attention over neighbours. "
        "docs/models.md says which models have, and docs/extending.md how yours reports it"
    )
