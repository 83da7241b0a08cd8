"""Record how a model learns: its gradients, its answers, and what its layers make of the graph.

Nothing here draws a random number or changes a parameter, so a watched training is the same one.
"""

import copy
import math
from typing import Any

import numpy as np

from ngat_np.arrays import ALL, Array, Params
from ngat_np.backend import Backend
from ngat_np.errors import InputError
from ngat_np.graph import Graph
from ngat_np.metrics import Metrics
from ngat_np.models import Model
from ngat_np.tasks import Task
from ngat_np.training.run import Run


class Watcher:
    """`step` sees each training step, and `epoch` then adds the epoch's figures to the history."""

    def __init__(self, task: Task) -> None:
        self.task, self.noted = task, list[tuple[Array, Array]]()
        task.noted = self.noted
        self.graph, self.inputs = task.watched_part()
        self.norms: list[dict[str, float]] = []  # for each step of this epoch
        self.layers: dict[str, dict[int, float]] = {}

    def step(self, grads: Params) -> None:
        """The gradients of the loss, without weight decay, before Adam follows them."""
        if not self.norms:
            self.layers = measure_layers(self.task.model.encoder, self.graph, self.inputs)
        self.norms.append({k: float(np.linalg.norm(np.float64(g))) for k, g in grads.items()})

    def epoch(self, run: Run) -> None:
        """Means over the steps. What a stage does not move or does not score is NaN."""
        history, model = run.history, run.model
        for name in model.params:
            if name not in model.running:
                norm = np.mean([norms.get(name, math.nan) for norms in self.norms])
                history.gradient_norms.setdefault(name, []).append(float(norm))
        name, score = history.val[-1].leading, math.nan
        if self.noted:
            score = self.task.score_answers(*map(np.concatenate, zip(*self.noted)))[name]
        history.train.append(Metrics({name: score}))
        for measure, by_layer in self.layers.items():
            for k, value in by_layer.items():
                getattr(history, measure).setdefault(k, []).append(value)
        self.norms.clear()
        self.noted.clear()


def measure_layers(model: Model, graph: Graph, inputs: Any) -> dict[str, dict[int, float]]:
    """Each measure by layer, from a pass of its own over all nodes, with the step's weights.

    The step's own pass would not do. Dropout makes equal states differ, and on blocks a late layer
    has so few nodes that hardly an edge joins two of them.
    """
    spy, model = _Spy(model.ops, graph), copy.copy(model)
    model.ops = spy  # type: ignore[assignment]
    _, cache = model.forward(inputs, ALL)
    states, weights = model.layer_states(cache), model.attention(cache).edges
    weights = weights if len(weights) else spy.weights
    weights = [_rows(a, graph.n_edges, model, "attention", "edge") for a in weights]
    first = max(len(weights) + 1 - len(states), 0)  # attention k makes state k
    numbered = dict(enumerate(states, first)) or spy.states
    layers = {k: _rows(h, graph.n_nodes, model, "state", "node") for k, h in numbered.items()}
    return {
        "attention_entropy": {k: attention_entropy(graph, a) for k, a in enumerate(weights, 1)},
        "dead_units": {k: dead_units(h) for k, h in layers.items()},
        "dirichlet_energy": {k: dirichlet_energy(graph, h) for k, h in layers.items()},
    }


def attention_entropy(graph: Graph, weights: Array) -> float:
    """-Σ_j a_ij ln a_ij / ln(degree of i), averaged over the nodes with a choice and the heads.

    From the weights (E, M). It is 1 for the plain mean, and 0 if each node hears just one other.
    """
    from scipy.special import entr  # slow to import

    choosing, sizes = graph.degrees > 1, np.abs(weights)
    if not choosing.any():
        return math.nan
    totals = np.add.reduceat(sizes, graph.indptr[:-1])
    shares = sizes / np.where(totals > 0, totals, 1)[graph.targets]  # a gate need not sum to 1
    entropies = np.add.reduceat(entr(shares), graph.indptr[:-1])
    return float(np.mean(entropies[choosing] / np.log(graph.degrees[choosing, None])))


def dead_units(h: Array) -> float:
    """The share of the columns of h (N, d) that are the same at every node, as a ReLU's at 0."""
    return float(np.mean(np.ptp(h, axis=0) <= 1e-6 * np.abs(h).max(axis=0)))


def dirichlet_energy(graph: Graph, h: Array) -> float:
    """Σ w_ij |h_i - h_j|² / Σ w_ij (|h_i|² + |h_j|²), over the edges that are no self-loops.

    It is 0 if neighbours have the same state and 1 if theirs are orthogonal, at any size of h.
    """
    w = graph.edge_weights(float) * (graph.sources != graph.targets)
    if not w.any():
        return math.nan
    squares = np.einsum("nd,nd->n", h, h)
    size = np.sum(w * (squares[graph.targets] + squares[graph.sources]))
    alike = 2 * np.sum(h * (graph.matrix(w) @ h))  # which needs no array of E × d
    return float(max(1 - alike / size, 0)) if size else 0.0


def _rows(x: Array, count: int, model: Model, what: str, item: str) -> Array:
    """As float64 (count, any), with any heads side by side."""
    if np.shape(x)[:1] != (count,):
        raise InputError(
            f"to be watched, each {what} of {type(model).__name__} needs a row for each {item}: "
            f"{count} here, but its shape is {np.shape(x)}"
        )
    return np.asarray(x, float).reshape(count, -1)


class _Spy:
    """A table of ops that keeps what its activations and softmaxes return.

    Those stand in for the states or the attention, if a user's class does not report them.
    """

    ACTIVATIONS = "relu", "leaky_relu", "elu", "tanh"
    ATTENTIONS = "edge_softmax", "node_attention", "scaled_attention", "additive_attention"

    def __init__(self, ops: Backend, graph: Graph) -> None:
        self._ops, self._graph = ops, graph
        self.states: dict[int, Array] = {}  # by layer; the one after attention k is k or later
        self.weights: list[Array] = []

    def __getattr__(self, name: str) -> Any:
        op = getattr(self._ops, name)

        def call(*args: Any, **keywords: Any) -> Any:
            out, cache = op(*args, **keywords)
            if name in self.ACTIVATIONS and np.shape(out)[:1] == (self._graph.n_nodes,):
                following = max(self.states, default=-1) + 1
                self.states[max(following, len(self.weights))] = out
            elif np.shape(getattr(cache, "weights", 0))[:1] == (self._graph.n_edges,):
                self.weights.append(cache.weights)
            return out, cache

        return call if name in (*self.ACTIVATIONS, *self.ATTENTIONS) else op
