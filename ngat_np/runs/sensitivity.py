"""The gradient of one node's output by every node's first state, from any model's own `backward`.

`backward` gives the gradients of weights only. But nearly every model starts with z = X W, and
there are two ways to get d_z.

1. Listen: d_z is what the model passes to `ops.embed_backward`.
2. If it does not go through that op, mark the nodes: give each one more feature that no other has,
   with weights of 0. No answer changes, and by d_W = Xᵀ d_z those weights' gradient is Iᵀ d_z.

Each way checks that the model reads its features as it assumes, and gives None if not.
"""

from copy import copy
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack

from ngat_np.arrays import Array, Sparse
from ngat_np.data.dataset import Dataset
from ngat_np.data.graph_set import GraphSet
from ngat_np.errors import InputError
from ngat_np.models.base import Inputs, Model

_MARK = 0.375  # in place of 1, at which a square or a threshold would pass for linear


def sensitivity(model: Model, data: Any, node: int) -> Array:
    """How far one node's output follows the first state z = X W of each node.

    Args:
        model: A trained model. For links and whole graphs its output is the node's vector, and
            otherwise the node's logits.
        data: One graph, or a set of graphs, whose nodes are then counted through all of them.
        node: The node's number.

    Returns:
        (N,) for each node j the Frobenius norm of ∂output / ∂z_j, which is 0 out of reach.

    Raises:
        InputError: If there is no such node, or the model has no such first state.

    Example:
        >>> rings = ng.load("rings")
        >>> model = ng.fit(rings, "gcn", depth=2, epochs=1, backend="numpy").model
        >>> (ng.sensitivity(model, rings, 0)[:4] > 0).tolist()
        [True, True, True, False]
    """
    if not isinstance(model, Model):
        raise InputError(f"pass a model, such as run.model, and not a {type(model).__name__}")
    if model.task == model.encoder.unlabelled_task:
        raise InputError("this model was trained without labels, so it has no logits to follow")
    data, model = model.as_trained(data), model.encoder
    sizes = np.zeros((data.nodes if isinstance(data, GraphSet) else data).graph.n_nodes)
    if not (isinstance(node, Integral) and 0 <= node < len(sizes)):
        raise InputError(f"node must be a number from 0 to {len(sizes) - 1}, not {node!r}")
    first = 0
    if isinstance(data, GraphSet):  # only the node's own graph matters
        graph = np.searchsorted(data.starts, [node], side="right") - 1
        first, data = data.starts[graph[0]], data.batch(graph)[0]
    for d_logits in np.eye(model.n_classes):  # one backward for each row of the Jacobian
        for d_z in _first_gradients(model, data, node - first, d_logits):
            sizes[first : first + len(d_z)] += np.square(d_z, dtype=float).sum(axis=1)
    return np.sqrt(sizes)


def _first_gradients(model: Model, data: Dataset, node: int, d_logits: Array) -> list[Array]:
    """d_z (N, any) for each product z = X W that the model starts with."""
    if not model.uses_features:
        raise InputError("This model reads no features, so there is no gradient to follow.")
    rows, d_logits = np.array([node]), d_logits[None].astype(model.dtype)
    inputs = model.prepare(data)
    task = rows, model.forward(inputs, rows)[0], d_logits
    if found := _by_listening(model, inputs, *task) or _by_marking(model, data, *task):
        return found
    raise InputError(
        f"{type(model).__name__} does more with its features than multiply them by weights, "
        "so their gradient cannot be read off its backward."
    )


def _by_listening(
    model: Model, inputs: Any, rows: Array, logits: Array, d_logits: Array
) -> list[Array] | None:
    fewest = 0 if model.recipe.reads == "degrees" else model.n_features
    if not isinstance(inputs, Inputs) or inputs.features.shape[1] < fewest:
        return None
    # Only `embed` sees the real features, so any other use of them changes the logits.
    x, blank = inputs.features, csr_array(inputs.features.shape, dtype=model.dtype)
    caches, found = [], []

    def embed(features: Sparse, w: Array) -> tuple[Array, Any]:
        z, cache = model.ops.embed(x if features is blank else features, w)
        if features is blank:
            caches.append(cache)
        return z, cache

    def embed_backward(d_z: Array, cache: Any) -> Array:
        if any(cache is one for one in caches):
            found.append(d_z.copy())
        return model.ops.embed_backward(d_z, cache)

    listening = copy(model)
    listening.ops = replace(model.ops, embed=embed, embed_backward=embed_backward)
    with np.errstate(all="ignore"):
        again, cache = listening.forward(inputs._replace(features=blank), rows)
    if not _same(again, logits):
        return None
    listening.backward(d_logits, cache)
    return found if 0 < len(found) == len(caches) else None


def _by_marking(
    model: Model, data: Dataset, rows: Array, logits: Array, d_logits: Array
) -> list[Array] | None:
    x = Model.prepare(model, data).features  # scaled, and behind the positions if there are any
    (n, width), own = x.shape, x[:, model.n_positions :]
    recipe, rng = replace(model.recipe, scaling="none"), np.random.default_rng(0)
    wide = type(model)(recipe, model.ops, own.shape[1] + n, model.n_classes, rng, model.dtype)
    axes = {}  # along which each weight has grown
    for name, param in model.params.items():
        growth = np.subtract(wide.params[name].shape, param.shape)
        # A weight without a second axis scales or shifts the features; it does not sum them.
        if growth.any() and (param.ndim < 2 or growth[growth != 0].tolist() != [n]):
            return None
        if growth.any():
            axes[name] = int(growth.argmax())
        wide.params[name] = np.pad(param, [(0, more) for more in growth])

    marked = replace(data, features=csr_array(hstack([own, _MARK * eye_array(n, dtype=x.dtype)])))
    again, cache = wide.forward(wide.prepare(marked), rows)
    if not axes or not _same(again, logits):
        return None
    grads, found = wide.backward(d_logits, cache), []
    for name, axis in axes.items():
        d_w = np.moveaxis(grads[name], axis, 0).reshape(width + n, -1)
        d_z = d_w[width:] / _MARK
        if np.abs(d_w[:width] - x.T @ d_z).max() > 1e-3 * (abs(x).T @ np.abs(d_z)).max():
            return None
        found.append(d_z)

    # With those weights at 0, the features must have no way left to reach the logits.
    wide.params |= {name: np.zeros_like(wide.params[name]) for name in axes}
    blank = replace(data, features=csr_array(marked.features.shape))
    ends = [wide.forward(wide.prepare(one), rows)[0] for one in (marked, blank)]
    return found if _same(*ends) else None


def _same(a: Array, b: Array) -> bool:
    return np.allclose(a, b, rtol=1e-3, atol=1e-4)
