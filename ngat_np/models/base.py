"""What the training loop asks of a model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_array, hstack

from ngat_np.arrays import ALL, Array, Params, Rows, Sparse
from ngat_np.backend import Backend
from ngat_np.data.dataset import Dataset
from ngat_np.data.positions import positions
from ngat_np.data.scaling import scale_rows
from ngat_np.errors import DirectedGraphError, InputError
from ngat_np.graph import Graph
from ngat_np.label_kinds import LabelKind, OneClass
from ngat_np.models.inputs import Inputs
from ngat_np.models.pieces import answer
from ngat_np.ops.activations import ActivationCache
from ngat_np.ops.glorot import glorot
from ngat_np.settings import Recipe

# The settings of a network that drops features, and then has layers of some width and activation.
NOISY_FEATURES = ("input_dropout", "node_dropout")
LAYERS = (*NOISY_FEATURES, "depth", "hidden", "activation")


class Stage(NamedTuple):
    """A stretch of training, with a fresh Adam."""

    moving: tuple[str, ...]  # the parameters that it changes
    lr: float
    epochs: int
    patience: int
    # (inputs, rng) -> loss and gradients, in place of the loss on the labels. Such a stage knows
    # no labels, so its best epoch is the one where this loss is lowest.
    unsupervised_loss: Callable[[Any, Generator], tuple[float, Params]] | None = None
    smoothing: int = 1  # epochs over which that loss is averaged first, if it is noisy


class Attention(NamedTuple):
    """Where a model looked in one pass. Layer k has heard from nodes up to k edges away.

    Args:
        edges: The weights (E,), or (E, M) with heads, in layers 1, 2 and so on.
        layers: (K, N) each node's weight for its layers 0 to K - 1, if the model has such.

    Example:
        >>> ng.Attention(edges=[np.array([0.25, 0.75])]).layers is None
        True
    """

    edges: Sequence[Array] = ()
    layers: Array | None = None


class Model(ABC):
    """A network: its parameters, its `forward`, and the `backward` that mirrors it.

    `params` is the only state. `forward` and `backward` change nothing.
    You write a subclass, and `ng.fit` makes the instance, which keeps these arguments by name.

    Args:
        recipe: The settings, such as `recipe.hidden`.
        ops: The table of ops to compute with.
        n_features: F, the width of a node's features.
        n_classes: C, the width of the logits.
        rng: The generator that `initial_params` is given.
        dtype: float32 in training, and float64 in a gradient check.
        n_edge_features: The width of `graph.edge_features`, or 0 without them.

    Example:
        >>> class Linear(ng.Model):
        ...     def initial_params(self, rng):
        ...         return {"w": ng.glorot(self.n_features, self.n_classes, rng)}
        ...
        ...     def forward(self, inputs, rows, rng=None):
        ...         return self.ops.embed(inputs.features[rows], self.params["w"])
        ...
        ...     def backward(self, d_logits, cache):
        ...         return {"w": self.ops.embed_backward(d_logits, cache)}
        >>> ng.check_model(Linear).passed
        True
    """

    uses_features = True
    uses_edge_features = False  # a user's class need not say so, if its own code reads them
    tied_to_graph = False  # if so, it learns a vector for each node, and answers on no other graph
    needs_symmetry = False  # if so, it refuses a directed graph
    nodes_only = False  # if so, it refuses to be the encoder of another task
    # If a class says so itself, training skips the nodes that cannot affect the loss. It is not
    # inherited, since a subclass may change a step so that it reads other nodes.
    works_on_blocks = False
    vectors_per_edge = 0  # that each layer keeps for its backward, for the estimate of memory
    task = "nodes"  # what its `forward` scores
    usual_task = "nodes"  # what it is trained for, unless `fit` or the data says otherwise
    unlabelled_task: str | None = None  # the same for data without labels, if that differs
    label_kind: LabelKind = OneClass(np.empty(0, int), Recipe())  # what the logits stand for
    trained_on: Any = None  # the data, with the split that the training had
    training_seed: int | None = None
    training_history: Any = None

    def __init__(
        self, recipe: Recipe, ops: Backend, n_features: int, n_classes: int, rng: Generator,
        dtype: Any = np.float32, n_edge_features: int = 0,
    ) -> None:  # fmt: skip
        self.recipe, self.ops, self.dtype = recipe, ops, dtype
        vars(self).update(recipe.own)  # given values for numbers that the class declares
        self.n_features, self.n_classes = self.n_positions + n_features, n_classes
        self.n_edge_features = n_edge_features  # F of `graph.edge_features`, or 0 without them
        self.square: list[str] = []  # names of the d × d weights
        self.running: list[str] = []  # names of those that are measured, not learned
        self.params = {name: np.array(p, dtype) for name, p in self.initial_params(rng).items()}

    @abstractmethod
    def initial_params(self, rng: Generator) -> Params:
        """The parameters before training."""

    @abstractmethod
    def forward(self, inputs: Any, rows: Rows, rng: Generator | None = None) -> tuple[Array, Any]:
        """Logits (R, C) of the R nodes in `rows`, and a cache. A generator turns dropout on.

        The cache's `embedding` (R, any), if it has one, is what the last layer classifies.
        """

    @abstractmethod
    def backward(self, d_logits: Array, cache: Any) -> Params:
        """The gradient of each parameter."""

    def attention(self, cache: Any) -> Attention:
        """The attention in the cache of a `forward` over all nodes. By default there is none."""
        return Attention()

    def layer_states(self, cache: Any) -> Sequence[Array]:
        """What each layer made of the nodes, (N, any) each: by default the cache's `states`."""
        return getattr(cache, "states", ())

    def statistics(self, cache: Any) -> Params:
        """What a training pass measured for the `running` parameters, which then follow it."""
        return {}

    @property
    def rounds(self) -> int | None:
        """How often `forward` mixes neighbours, if each time on `inputs.graph_for(k)`.

        Only then can the model be trained on samples.
        """
        return None

    @property
    def encoder(self) -> "Model":
        """The network that runs on the graph: this one, unless a task has put a head on top."""
        return self

    @property
    def n_positions(self) -> int:
        """How many of the `n_features` are positions, which come before the data's own columns."""
        recipe = self.recipe
        return recipe.position_size if self.uses_features and recipe.positions != "none" else 0

    def activate(self, x: Array) -> tuple[Array, ActivationCache]:
        """The activation σ that the recipe names, entry by entry."""
        return getattr(self.ops, self.recipe.activation)(x)

    def activate_backward(self, d_out: Array, cache: ActivationCache) -> Array:
        """Back through σ: d_x, in the shape of d_out."""
        return getattr(self.ops, f"{self.recipe.activation}_backward")(d_out, cache)

    def prepare(self, data: Dataset) -> Any:
        """The inputs of `forward`: all that can be worked out once, before training."""
        self.check_graph(data.graph)
        features = scale_rows(data.features.astype(self.dtype, copy=False), self.recipe.scaling)
        if self.n_positions:
            where = positions(data.graph, self.recipe.positions, self.n_positions)
            features = hstack([csr_array(where, dtype=self.dtype), features], format="csr")
        return Inputs(data.graph, features)

    def check_graph(self, graph: Graph) -> None:
        """Refuse a graph that the model's mathematics does not hold on."""
        if self.needs_symmetry and graph.directed:
            raise DirectedGraphError(
                f"{type(self).__name__} needs a symmetric graph, and this one is directed. "
                "Read it without its directions, or choose another model"
            )

    def evaluation_load(self, sizes: Array) -> Array:
        """For whole graphs of these sizes, how many nodes' worth of memory each takes."""
        return sizes

    def require_counts(self, *names: str) -> None:
        """Refuse a value of these own settings that is no whole number from 1."""
        for name in names:
            if not (isinstance(value := getattr(self, name), Integral) and int(value) >= 1):
                raise InputError(f"{name} must be a whole number, at least 1, not {value!r}")

    def stages(self) -> list[Stage]:
        """How to train: by default all parameters at once, on the labels."""
        recipe, learned = self.recipe, tuple(k for k in self.params if k not in self.running)
        return [Stage(learned, recipe.lr, recipe.epochs, recipe.patience)]

    def as_trained(self, data: Any) -> Any:
        """Other data in the terms of the training: matched by name, and scaled alike."""
        if self.trained_on is None or data is self.trained_on:
            return data
        from ngat_np.readers.transfer import like  # which imports pandas

        return like(data, self.trained_on, self.uses_features)

    def run_on(self, data: Any) -> tuple[Array, Array]:
        """The logits (N, C) and the embedding (N, any) of every node, without dropout."""
        logits, embedding = answer(self, self.prepare(data), ALL)
        return self.with_residuals(logits, data), embedding

    def with_residuals(self, logits: Array, data: Any) -> Array:
        """All nodes' logits (N, C), corrected by the errors of the training if the recipe asks."""
        then, rows = logits, getattr(data, "trained_as", None)
        if self.recipe.residuals and rows is not None and data is not self.trained_on:
            # A label goes with the features and edges that its node had in the training.
            then = answer(self, self.prepare(self.trained_on), ALL)[0][rows]
        return self.label_kind.corrected(logits, data, then)

    def predict(self, data: Any) -> Array:
        """(N, C) each node's probability of each class or label, or (N,) its number."""
        answers = self.label_kind.decode(self.run_on(self.as_trained(data))[0])
        return answers if self.label_kind.has_columns else answers[:, 0]

    def embed(self, data: Any) -> Array:
        """(N, any) final embedding of every node, or its logits if the cache has none."""
        return self.run_on(self.as_trained(data))[1]

    @classmethod
    def input_width(cls, data: Any) -> int:
        """The `n_features` that it is built with: the columns of what `prepare` makes."""
        return data.n_features

    @classmethod
    def state_width(cls, recipe: Recipe) -> int:
        """How many numbers a layer keeps for each node, for the estimate of memory."""
        return recipe.hidden

    def used_settings(self) -> set[str]:
        """The fields of the recipe that it reads, so that `fit` can warn of any other."""
        of_squares = {"init", "identity_decay"} if self.square else set()
        used = {"scaling", "lr", "weight_decay", "epochs", "patience", *of_squares}
        used |= {"positions"} if self.uses_features else set()
        return used | {"position_size"} if self.n_positions else used

    def decay(self, name: str) -> float:
        """The strength λ with which a parameter is pulled to 0, or to the identity."""
        return self.recipe.identity_decay if self.near_identity(name) else self.recipe.weight_decay

    def near_identity(self, name: str) -> bool:
        """Whether this is a d × d weight that the recipe pulls to the identity."""
        return name in self.square and self.recipe.identity_decay > 0

    def penalty_gradient(self, name: str) -> Array:
        """Weight decay: the gradient of the penalty λ/2 |W|², or of λ/2 |W - I|²."""
        param = self.params[name]
        if self.near_identity(name):
            return self.decay(name) * (param - np.eye(len(param), dtype=param.dtype))
        return self.decay(name) * param

    def square_weights(self, names: list[str], rng: Generator) -> Params:
        """A d × d weight for each name, started as the recipe says."""
        self.square += names
        recipe, d = self.recipe, self.recipe.hidden
        return {n: np.eye(d) if recipe.init == "identity" else glorot(d, d, rng) for n in names}

    def noisy_features(self, inputs: Inputs, rng: Generator | None) -> Sparse:
        """X (N, F) after the recipe's dropout, and with new signs for any eigenvectors."""
        rates = self.recipe.input_dropout, self.recipe.node_dropout
        return self.ops.drop_features(self.flip_signs(inputs.features, rng), *rates, rng)

    def flip_signs(self, features: Sparse, rng: Generator | None) -> Sparse:
        """In training, each eigenvector times 1 or -1: its negative is just as good."""
        if rng is None or self.recipe.positions != "laplacian":
            return features
        signs = np.ones(features.shape[1], features.dtype)
        signs[: self.n_positions] = rng.choice([-1, 1], self.n_positions)
        values = features.data * signs[features.indices]
        return csr_array((values, features.indices, features.indptr), features.shape)


def add_gradients(*parts: Params) -> Params:
    """A parameter that is used in several places gets the sum of their gradients."""
    total: Params = {}
    for part in parts:
        if not isinstance(part, dict):
            raise InputError(f"gradients come as a dict by name, not as {type(part).__name__}")
        for name, grad in part.items():
            total[name] = total[name] + grad if name in total else grad
    return total


def all_rows(d_rows: Array, rows: Rows, n_nodes: int) -> Array:
    """The backward of x[rows].

    Args:
        d_rows: (R, ...) the gradient of the rows that were taken.
        rows: Their numbers (R,), or a slice.
        n_nodes: N, the rows of x.

    Returns:
        d_x (N, ...). A row that was left out gets 0, and one that was taken twice gets the sum.

    Example:
        >>> ng.all_rows(np.array([1.0, 2.0, 4.0]), np.array([0, 2, 2]), 4)
        array([1., 0., 6., 0.])
    """
    d_x = np.zeros((n_nodes, *d_rows.shape[1:]), d_rows.dtype)
    if isinstance(rows, slice) or np.bincount(np.arange(n_nodes)[rows], minlength=1).max() < 2:
        d_x[rows] = d_rows
    else:
        np.add.at(d_x, rows, d_rows)  # which is far slower
    return d_x
