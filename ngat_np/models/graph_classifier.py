"""The head for whole graphs: encode every node, pool each graph's nodes, and classify that."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import ALL, Array, Params, Rows
from ngat_np.data.graph_set import GraphSet
from ngat_np.errors import InputError
from ngat_np.models.base import all_rows
from ngat_np.models.grand_linear import GrandLinear
from ngat_np.models.head import Head
from ngat_np.models.multiscale import MultiscaleModel
from ngat_np.models.pieces import runs_of
from ngat_np.ops.glorot import glorot
from ngat_np.ops.mlp import MLPCache

_MLP = ("head_w1", "head_b1", "head_w2", "head_b2")
_MIX_ALL_NODES = (GrandLinear, MultiscaleModel)  # by centring, and by one Lanczos basis for all
PIECE = 2**14  # nodes that are evaluated at a time


class GraphInputs(NamedTuple):
    nodes: Any  # the encoder's inputs
    starts: Array  # (G + 1,)


class GraphCache(NamedTuple):
    rows: Rows
    n_graphs: int
    encoder: Any
    pool: Any
    embedding: Array  # (R, d) the pooled vectors
    classify: MLPCache


class GraphClassifier(Head):
    task = "graphs"

    def __init__(self, *arguments: Any, **options: Any) -> None:
        """A sum over many nodes makes the first answers large, and their noise is never unlearned.

        `init_scale` below 1 lets the network start near a constant answer.
        """
        super().__init__(*arguments, **options)
        scale = self.recipe.init_scale
        self.params = {name: p * scale if p.ndim > 1 else p for name, p in self.params.items()}

    def initial_params(self, rng: Generator) -> Params:
        """A perceptron from d to C, and the query (d,) of attention pooling, at first 0: a mean."""
        if isinstance(self.encoder, _MIX_ALL_NODES):
            raise _mixes_graphs(self.encoder)
        d, c = self.recipe.embedding_size, self.n_classes
        params = dict(zip(_MLP, (glorot(d, d, rng), np.zeros(d), glorot(d, c, rng), np.zeros(c))))
        return params | ({"head_query": np.zeros(d)} if self.recipe.pooling == "attention" else {})

    def prepare(self, data: Any, graphs: Array | None = None) -> GraphInputs:
        """These graphs of a `GraphSet`, or all of them, as one block-diagonal graph."""
        nodes, starts = data.batch(np.arange(len(data)) if graphs is None else graphs)
        return GraphInputs(self.encoder.prepare(nodes), starts)

    def forward(
        self, inputs: GraphInputs, rows: Rows, rng: Generator | None = None
    ) -> tuple[Array, GraphCache]:
        """Logits (R, C) of the graphs in `rows`."""
        pool, _ = self.ops.pair(f"{self.recipe.pooling}_pool")
        query = [self.params["head_query"]] if "head_query" in self.own else []
        h, encoder_cache = self.encoder.forward(inputs.nodes, ALL, rng)
        pooled, pool_cache = pool(inputs.starts, h, *query)
        logits, classify_cache = self.ops.mlp(pooled[rows], *(self.params[name] for name in _MLP))
        cache = GraphCache(
            rows, len(pooled), encoder_cache, pool_cache, pooled[rows], classify_cache
        )
        return logits, cache

    def backward(self, d_logits: Array, cache: GraphCache) -> Params:
        """The same three steps, last to first."""
        _, pool_backward = self.ops.pair(f"{self.recipe.pooling}_pool")
        d_pooled, *d_mlp = self.ops.mlp_backward(d_logits, cache.classify)
        d_pooled = all_rows(d_pooled, cache.rows, cache.n_graphs)
        grads = dict(zip(_MLP, d_mlp))
        if "head_query" in self.own:
            d_h, grads["head_query"] = pool_backward(d_pooled, cache.pool)
        else:
            d_h = pool_backward(d_pooled, cache.pool)
        # The head's come last: an encoder may start from a 0 for each of the shared `params`.
        return self.encoder.backward(d_h, cache.encoder) | grads

    def node_shares(self, cache: GraphCache) -> Array | None:
        """(N,) each node's share in its graph's vector, unless the pooling weighs all alike."""
        if self.recipe.pooling == "max":  # the share of the columns that it won
            ones = np.ones((cache.n_graphs, self.recipe.embedding_size), self.dtype)
            return self.ops.max_pool_backward(ones, cache.pool).mean(axis=1)
        return cache.pool.shares[:, 0] if self.recipe.pooling == "attention" else None

    def pieces(self, data: GraphSet, graphs: Array) -> Iterator[GraphInputs]:
        """The inputs for these graphs, in their order, in batches that are small enough."""
        for some in runs_of(graphs, self.encoder.evaluation_load(np.diff(data.starts)), PIECE):
            yield self.prepare(data, some)

    def require_room(self, data: GraphSet) -> None:
        """Let the encoder refuse the largest graph and the largest batch before training starts."""
        sizes, train = np.diff(data.starts), data.split.train
        for graphs in np.array([sizes.argmax()]), train[np.argsort(-sizes[train])]:
            self.encoder.check_graph(data.batch(graphs[: self.recipe.batch_size])[0].graph)

    def require_independence(self, data: GraphSet) -> None:
        """Refuse an encoder that lets a graph's vector depend on the others in its batch."""
        graphs = np.arange(min(len(data), 4))
        together = self.forward(self.prepare(data, graphs), ALL)[1].embedding
        alone = [self.forward(self.prepare(data, graphs[[k]]), ALL)[1].embedding for k in graphs]
        if np.abs(np.concatenate(alone) - together).max() > 1e-3 * np.abs(together).max():
            raise _mixes_graphs(self.encoder)

    def run_on(self, data: GraphSet) -> tuple[Array, Array]:
        """The logits (G, C) and the pooled vector (G, d) of every graph."""
        passes = (self.forward(one, ALL) for one in self.pieces(data, np.arange(len(data))))
        logits, pooled = zip(*((logits, cache.embedding) for logits, cache in passes))
        return np.concatenate(logits), np.concatenate(pooled)


def _mixes_graphs(encoder: Any) -> InputError:
    return InputError(
        f"{type(encoder).__name__} mixes nodes that no edge joins, so a graph's class would depend "
        "on the others in its batch. Choose a model such as p-ngat, gcn or gin"
    )
