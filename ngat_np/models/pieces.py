"""A model's exact answer on a large graph, worked out layer by layer and piece by piece.

`forward` keeps every layer's cache for a backward. Evaluation has none, so it can finish a layer,
keep only its output, and take the nodes a few at a time. No edge is left out.
"""

from contextlib import suppress
from itertools import islice, takewhile
from typing import Any

import numpy as np

from ngat_np.arrays import ALL, Array, Rows
from ngat_np.block import cut_block, whole_neighbourhoods, within_reach
from ngat_np.graph import Graph
from ngat_np.models.inputs import Inputs, Sample

LARGE = 2**21  # stored edges, above which a graph is evaluated in this way
PIECE = 2**17  # edges in one piece
LAYER_BYTES = 2**29  # a layer that needs no more than this takes the graph in one piece


def answer(model: Any, inputs: Any, rows: Rows) -> tuple[Array, Array]:
    """The logits (R, C) and the embedding (R, any) of these nodes, without dropout."""
    if isinstance(inputs, Inputs) and inputs.graph.n_edges > LARGE and _can_be_cut(model, inputs):
        return in_pieces(model, inputs, rows, PIECE, _fits(model, inputs.graph))
    logits, cache = model.forward(inputs, rows)
    return logits, getattr(cache, "embedding", logits)


def in_pieces(
    model: Any, inputs: Inputs, rows: Rows, size: int, fits_whole: bool = False
) -> tuple[Array, Array]:
    """The same answer, from the model's `state` and `conclude`, in pieces of `size` edges."""
    graph, features = inputs
    rows = rows if rows is ALL else np.arange(graph.n_nodes)[rows]
    h = model.state(0, inputs, None)
    states = [h[rows]]
    held: Rows = ALL  # h has a row for each of the nodes in `held`
    for k, needed in enumerate(_needed(graph, rows, model.rounds), start=1):
        if needed is ALL and fits_whole:
            h = model.state(k, inputs, h)
        else:
            outs = []
            for targets in runs_of(np.arange(graph.n_nodes)[needed], graph.degrees, size):
                choice = whole_neighbourhoods(graph, targets)
                block, sources = cut_block(graph, targets, choice, model.ops.renumber)
                outs.append(model.state(k, Sample({k: block}, features), _pick(h, held, sources)))
            h, held = np.concatenate(outs), needed
        states.append(_pick(h, held, rows))
    starts = range(0, len(states[0]), step := max(size // 8, 1))
    parts = [model.conclude([state[at : at + step] for state in states]) for at in starts]
    logits, embeddings = zip(*parts)
    return np.concatenate(logits), np.concatenate(embeddings)


def _needed(graph: Graph, rows: Rows, rounds: int) -> list[Rows]:
    """The nodes that each round has to compute: round k those within K - k edges of `rows`."""
    hops = islice(within_reach(graph, np.sort(np.arange(graph.n_nodes)[rows])), rounds)
    needed = list(takewhile(lambda nodes: graph.degrees[nodes].sum() < graph.n_edges / 8, hops))
    return [*[ALL] * (rounds - len(needed)), *reversed(needed)]


def _pick(h: Array, held: Rows, nodes: Any) -> Array:
    """The rows of these nodes, where h has those of the sorted nodes in `held`, or of all."""
    return h[nodes] if isinstance(held, slice) else h[np.searchsorted(held, nodes)]


def runs_of(items: Array, sizes: Array, size: int) -> list[Array]:
    """The items in their order, cut into runs whose `sizes[item]` add up to about `size`."""
    piece = np.cumsum(sizes[items]) // size
    return np.split(items, np.flatnonzero(np.diff(piece)) + 1)


def _fits(model: Any, graph: Graph) -> bool:
    """The readable ops keep a vector for each edge, and the kernels only for each node."""
    d = model.recipe.hidden
    per_edge = 2 if model.ops.is_kernel("node_attention") else 3 * d
    return 4 * (4 * graph.n_nodes * d + per_edge * graph.n_edges) <= LAYER_BYTES


def _can_be_cut(model: Any, inputs: Inputs) -> bool:
    """Whether the pieces give what `forward` gives, tried on a corner of the graph.

    They may not once a user has changed the model, and then its own `forward` has to run.
    """
    if model.rounds is None or not hasattr(model, "state"):
        return False
    graph, features = inputs
    modest = np.flatnonzero((graph.degrees > 2) & (graph.degrees <= 2 * graph.degrees.mean() + 2))
    corner, nodes = graph.around(modest[:4] if len(modest) else np.zeros(1, int))
    small = Inputs(corner, features[nodes])
    expected = model.forward(small, ALL)[0]
    with suppress(ValueError, IndexError):  # a layer that takes N sources for granted
        found = in_pieces(model, small, ALL, max(corner.n_edges // 3, 1))[0]
        return bool(np.abs(found - expected).max() <= 1e-4 * np.abs(expected).max())
    return False
