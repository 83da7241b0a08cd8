"""NGAT with its limits lifted. docs/models.md has the ablation that supports each part.

In NGAT one matrix makes both the scores and the messages, two neighbours' weights differ by at
most e², and a node's own state is averaged away. A layer here is

    x   = h, normalised by row (or by column)
    a   = softmax over the neighbourhood of β cos(x_i W_key, x_j W_key)
    out = h + dropout(σ(x W_own + (Σ_j a_ij x_j) W_heard + b))

If the edges have features e, the cosine becomes cos + e_ij u, so that a kind of edge can be heard
more or less, and the message x_j becomes relu(x_j + e_ij W_edge).

Read each forward downward and its backward upward: they are the same steps.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.sparse import hstack

from ngat_np.arrays import Array, Params, Rows, sum_rows
from ngat_np.data.dataset import Dataset
from ngat_np.data.degrees import DEGREE_COLUMNS, degree_features
from ngat_np.graph import Graph
from ngat_np.models.base import LAYERS, Attention, Inputs, Model, all_rows
from ngat_np.ops.activations import ActivationCache
from ngat_np.ops.aggregate import AggregateCache
from ngat_np.ops.aggregate_edges import AggregateEdgesCache
from ngat_np.ops.batch_norm import BatchNormCache, Moments
from ngat_np.ops.cosine import CosineCache
from ngat_np.ops.dropout import DropoutCache
from ngat_np.ops.edge_softmax import EdgeSoftmaxCache
from ngat_np.ops.glorot import glorot
from ngat_np.ops.layer_norm import LayerNormCache
from ngat_np.ops.linear import EmbedCache, LinearCache

KEY_WIDTH = 16


class ScoreCache(NamedTuple):
    project: LinearCache
    cosine: CosineCache
    beta: Array  # (1,)
    scores: Array  # (E,)
    edge_features: Array | None  # (E, F)


class StepCache(NamedTuple):
    norm: LayerNormCache | BatchNormCache | None
    score: ScoreCache | None
    softmax: EdgeSoftmaxCache
    aggregate: AggregateCache | AggregateEdgesCache
    own: LinearCache
    heard: LinearCache
    activate: ActivationCache
    dropout: DropoutCache

    @property
    def weights(self) -> Array:
        """(E,) the attention a of each edge."""
        return self.softmax.weights


class PlusCache(NamedTuple):
    rows: Rows
    states: list[Array]  # K times (N, d)
    first: tuple[EmbedCache, ActivationCache, DropoutCache]
    steps: list[StepCache]  # steps[k - 1] is layer k
    embedding: Array  # (R, d)
    last: tuple[LayerNormCache | None, DropoutCache, LinearCache]


class NGATPlus(Model):
    """An embedding, K - 1 layers that each add to the state, and a classifier."""

    uses_edge_features = True

    def initial_params(self, rng: Generator) -> Params:
        """The embedding's, then "own1", "heard1" and so on for each layer, and the classifier's."""
        d, reads = self.recipe.hidden, self.recipe.reads
        width = self.n_positions if reads == "degrees" else self.n_features
        width += 0 if reads == "features" else DEGREE_COLUMNS
        params = {"w0": glorot(width, d, rng), "bias0": np.zeros(d)}
        for k in range(1, self.recipe.depth):
            layer = self.step_params(rng)
            if self.recipe.norm == "batch":
                layer |= {"mean": np.zeros(d), "variance": np.ones(d)}
                self.running += [f"mean{k}", f"variance{k}"]
            params |= {f"{name}{k}": p for name, p in layer.items()}
            self.step_names = list(layer)
        return params | {
            "classifier": glorot(d, self.n_classes, rng),
            "bias": np.zeros(self.n_classes),
        }

    def step_params(self, rng: Generator) -> Params:
        """One layer's. Two halves of one Glorot matrix, since their products are added."""
        d = self.recipe.hidden
        own, heard = np.split(glorot(2 * d, d, rng), 2)
        w = {"own": own, "heard": heard, "bias": np.zeros(d), **self.score_params(rng)}
        if self.n_edge_features:
            w["edge"] = glorot(self.n_edge_features, d, rng)
        return w

    def score_params(self, rng: Generator) -> Params:
        """W_key, and ln β: in the logarithm, Adam's small steps can still double β or halve it."""
        d = self.recipe.hidden
        w = {"key": glorot(d, min(d, KEY_WIDTH), rng), "log_beta": np.log([self.recipe.sharpness])}
        if self.n_edge_features:
            w["edge_score"] = np.zeros(self.n_edge_features)  # u: at first no edge is preferred
        return w

    def decay(self, name: str) -> float:
        """Only what scales a state is decayed. A cosine does not depend on the size of W_key."""
        free = "bias", "key", "log_beta", "edge_score"
        return 0.0 if name.startswith(free) else super().decay(name)

    def prepare(self, data: Dataset) -> Inputs:
        """The features, the degrees or both, as the recipe says."""
        inputs = super().prepare(data)
        if self.recipe.reads == "features":
            return inputs
        kept = self.n_positions if self.recipe.reads == "degrees" else self.n_features
        columns = inputs.features[:, :kept], degree_features(data.graph).astype(self.dtype)
        return inputs._replace(features=hstack(columns, format="csr"))

    def forward(
        self, inputs: Inputs, rows: Rows, rng: Generator | None = None
    ) -> tuple[Array, PlusCache]:
        """Classify the nodes in `rows`: logits (R, C)."""
        ops, params, recipe = self.ops, self.params, self.recipe
        h, embed = ops.embed(self.noisy_features(inputs, rng), params["w0"])
        h, activate = self.activate(h + params["bias0"])
        h, first_dropout = ops.dropout(h, recipe.embedding_dropout, rng)

        states, steps = [h], []
        for k in range(1, recipe.depth):
            graph, w = inputs.graph_for(k), self.weights_of(k)
            h, step_cache = self.step(graph, h, w, recipe.dropout, rng)
            states.append(h)
            steps.append(step_cache)

        embedding, norm = self.normalise(h[rows])
        dropped, last_dropout = ops.dropout(embedding, recipe.output_dropout, rng)
        logits, classify = ops.linear(dropped, params["classifier"])
        first, last = (embed, activate, first_dropout), (norm, last_dropout, classify)
        return logits + params["bias"], PlusCache(rows, states, first, steps, embedding, last)

    def backward(self, d_logits: Array, cache: PlusCache) -> Params:
        """The same steps, last to first."""
        ops, grads = self.ops, {"bias": sum_rows(d_logits)}
        (embed, activate, first_dropout), (norm, last_dropout, classify) = cache.first, cache.last
        d_rows, grads["classifier"] = ops.linear_backward(d_logits, classify)
        d_rows = self.normalise_backward(ops.dropout_backward(d_rows, last_dropout), norm)
        d_h = all_rows(d_rows, cache.rows, len(cache.states[-1]))

        for k in reversed(range(1, self.recipe.depth)):
            d_h, d_w = self.step_backward(d_h, cache.steps[k - 1])
            grads |= {f"{name}{k}": grad for name, grad in d_w.items()}

        d_h = self.activate_backward(ops.dropout_backward(d_h, first_dropout), activate)
        return grads | {"bias0": sum_rows(d_h), "w0": ops.embed_backward(d_h, embed)}

    def weights_of(self, k: int) -> Params:
        """The parameters of layer k, under the names that `step_params` gave them."""
        return {name: self.params[f"{name}{k}"] for name in self.step_names}

    def step(
        self, graph: Graph, h: Array, w: Params, rate: float, rng: Generator | None
    ) -> tuple[Array, StepCache]:
        """One layer: listen to the neighbours, and add what was learned. (N, d) -> (N, d)."""
        ops, n = self.ops, graph.n_nodes  # in a sampled block, only the first n get a new state
        x, norm = self.normalise(h, w, rng)
        scores, score = self.score(graph, x, w)
        weights, softmax = ops.edge_softmax(graph, scores)
        if self.n_edge_features:
            mixed, aggregate = ops.aggregate_edges(graph, weights, x, w["edge"])
        else:
            mixed, aggregate = ops.aggregate(graph, weights, x)
        total, own = ops.linear(x[:n], w["own"])
        from_others, heard = ops.linear(mixed, w["heard"])
        total += from_others  # in place, since a new array costs more than the sum
        total += w["bias"]
        change, activate = self.activate(total)
        change, dropout = ops.dropout(change, rate, rng)
        cache = StepCache(norm, score, softmax, aggregate, own, heard, activate, dropout)
        return h[:n] + change, cache

    def step_backward(self, d_out: Array, cache: StepCache) -> tuple[Array, Params]:
        """x is used three times and h twice, so their gradients are sums: d_h (N, d), and d_w."""
        ops, n = self.ops, len(d_out)
        d_sum = self.activate_backward(ops.dropout_backward(d_out, cache.dropout), cache.activate)
        d_w = {"bias": sum_rows(d_sum)}
        d_mixed, d_w["heard"] = ops.linear_backward(d_sum, cache.heard)
        d_x_own, d_w["own"] = ops.linear_backward(d_sum, cache.own)
        if self.n_edge_features:
            d_weights, d_x, d_w["edge"] = ops.aggregate_edges_backward(d_mixed, cache.aggregate)
        else:
            d_weights, d_x = ops.aggregate_backward(d_mixed, cache.aggregate)
        d_scores = ops.edge_softmax_backward(d_weights, cache.softmax)
        d_x_scores, d_w_scores = self.score_backward(d_scores, cache.score)
        d_x += d_x_scores
        d_x[:n] += d_x_own
        d_h = self.normalise_backward(d_x, cache.norm)
        d_h[:n] += d_out
        return d_h, d_w | d_w_scores

    def score(self, graph: Graph, x: Array, w: Params) -> tuple[Array, Any]:
        """β times the cosine of the keys at each edge's two ends, plus β e u: (N, d) -> (E,)."""
        keys, project = self.ops.linear(x, w["key"])
        matches, cosine = self.ops.cosine_scores(graph, keys)
        if self.n_edge_features:
            matches = matches + graph.required_edge_features() @ w["edge_score"]
        beta = np.exp(w["log_beta"])
        scores = beta * matches
        return scores, ScoreCache(project, cosine, beta, scores, graph.edge_features)

    def score_backward(self, d_scores: Array, cache: Any) -> tuple[Array | float, Params]:
        """d_x (N, d), d_key, d_ln β = Σ_e d_score score, and d_u = Σ_e β d_score e."""
        d_matches = cache.beta * d_scores
        d_w = {"log_beta": np.sum(d_scores * cache.scores, keepdims=True)}
        if self.n_edge_features:
            d_w["edge_score"] = d_matches @ cache.edge_features
        d_keys = self.ops.cosine_scores_backward(d_matches, cache.cosine)
        d_x, d_w["key"] = self.ops.linear_backward(d_keys, cache.project)
        return d_x, d_w

    def normalise(
        self, h: Array, w: Params | None = None, rng: Generator | None = None
    ) -> tuple[Array, Any]:
        """Each column if the layer's w has running moments for that, and otherwise each row."""
        if w and "mean" in w:
            moments = None if rng else Moments(w["mean"], w["variance"])
            return self.ops.batch_norm(h, np.ones_like(h[0]), np.zeros_like(h[0]), moments)
        return (h, None) if self.recipe.norm == "none" else self.ops.layer_norm(h)

    def normalise_backward(self, d_out: Array, cache: Any) -> Array:
        """d_h (N, d)."""
        if hasattr(cache, "moments"):
            return self.ops.batch_norm_backward(d_out, cache)[0]
        return d_out if cache is None else self.ops.layer_norm_backward(d_out, cache)

    def statistics(self, cache: PlusCache) -> Params:
        """The moments that batch normalisation measured, for evaluation to use."""
        return {
            f"{name}{k}": value
            for k, step in enumerate(cache.steps, start=1)
            if isinstance(step.norm, BatchNormCache)
            for name, value in step.norm.moments._asdict().items()
        }

    def attention(self, cache: PlusCache) -> Attention:
        """The weights of the edges in each layer."""
        return Attention([step.weights for step in cache.steps])

    @property
    def rounds(self) -> int | None:
        """Every layer but the embedding mixes neighbours."""
        return self.recipe.depth - 1

    def state(self, k: int, inputs: Inputs, h: Array) -> Array:
        """Layer k alone and without dropout, so that a large graph can go through in pieces."""
        if k == 0:
            z = self.ops.embed(inputs.features, self.params["w0"])[0]
            return self.activate(z + self.params["bias0"])[0]
        return self.step(inputs.graph_for(k), h, self.weights_of(k), 0.0, None)[0]

    def conclude(self, states: list[Array]) -> tuple[Array, Array]:
        """The logits and the embedding of nodes whose states were worked out in pieces."""
        embedding = self.normalise(states[-1])[0]
        logits = self.ops.linear(embedding, self.params["classifier"])[0]
        return logits + self.params["bias"], embedding

    @property
    def works_on_blocks(self) -> bool:  # type: ignore[override]
        """Batch normalisation measures the rows that it is given, so it needs them all."""
        return self.recipe.norm != "batch"

    def used_settings(self) -> set[str]:
        """The sharpness is that of the attention, which the plain mean lacks."""
        used = super().used_settings() | {*LAYERS, "reads", "norm"}
        used |= {"embedding_dropout", "output_dropout"}
        used |= {"sharpness"} if "log_beta1" in self.params else set()
        return used | {"dropout"} if self.recipe.depth > 1 else used


class MeanPlus(NGATPlus):
    """The same network with the plain mean in place of attention, to show what attention adds."""

    works_on_blocks = NGATPlus.works_on_blocks

    def score_params(self, rng: Generator) -> Params:
        """None."""
        return {}

    def score(self, graph: Graph, x: Array, w: Params) -> tuple[Array, Any]:
        """Equal scores give equal weights."""
        return np.zeros(graph.n_edges, x.dtype), None

    def score_backward(self, d_scores: Array, cache: Any) -> tuple[Array | float, Params]:
        """The scores depend on nothing."""
        return 0.0, {}

    def attention(self, cache: PlusCache) -> Attention:
        """None."""
        return Attention()
