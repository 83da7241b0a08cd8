"""The gradient of a prediction with respect to the features, from any model's own `backward`.

`backward` gives the gradients of weights only. But nearly every model starts with z = X W, so
d_X = d_z Wᵀ, and all that is missing is d_z. There are two ways to get it.

1. Listen: d_z is what the model passes to `ops.embed_backward`.
2. If it does not go through that op, mark the nodes: give each one more feature that no other has,
   with weights of 0. No answer changes, and by d_W = Xᵀ d_z those weights' gradient is Iᵀ d_z.

Each way checks that the model reads its features as it assumes, and gives None if not.
"""

from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack

from ngat_np.arrays import Array, Sparse
from ngat_np.data.dataset import Dataset
from ngat_np.data.scaling import scale_rows
from ngat_np.models.base import Inputs, Model

_MARK = 0.375  # in place of 1, at which a square or a threshold would pass for linear
_CHUNK = 50_000  # stored features at a time, so that no (stored, d) array is made

Products = tuple[Sparse, list[tuple[Array, Array]]]  # X, and W and d_z for each z = X W


class NoGradient(Exception):
    """The model does not read its features in a way that we can follow. The message says why."""


def influence(model: Model, data: Dataset, node: int, d_logits: Array) -> Sparse:
    """x × ∂(d_logits · the node's logits)/∂x, for the features x as scaled: (C,) -> (N, F)."""
    if not model.uses_features or model.recipe.reads == "degrees":
        raise NoGradient("This model reads no features, so there is no gradient to follow.")
    rows, d_logits = np.array([node]), d_logits[None].astype(model.dtype)
    inputs = model.prepare(data)
    task = rows, model.forward(inputs, rows)[0], d_logits
    found = _by_listening(model, inputs, *task) or _by_marking(model, data, *task)
    if not found:
        raise NoGradient(
            f"{type(model).__name__} does more with its features than multiply them by weights, "
            "so their gradient cannot be read off its backward."
        )
    x = found[0].tocoo()
    d_x = np.zeros(x.nnz)
    for w, d_z in found[1]:
        for start in range(0, x.nnz, _CHUNK):
            part = slice(start, start + _CHUNK)
            d_x[part] += np.einsum("kd,kd->k", d_z[x.row[part]], w[x.col[part]])
    return csr_array((x.data * d_x, (x.row, x.col)), x.shape)[:, : data.n_features]


def _by_listening(
    model: Model, inputs: Any, rows: Array, logits: Array, d_logits: Array
) -> Products | None:
    if not isinstance(inputs, Inputs) or inputs.features.shape[1] < model.n_features:
        return None
    # Only `embed` sees the real features, so any other use of them changes the logits.
    x, blank = inputs.features, csr_array(inputs.features.shape, dtype=model.dtype)
    weights, products = {}, []

    def embed(features: Sparse, w: Array) -> tuple[Array, Any]:
        z, cache = model.ops.embed(x if features is blank else features, w)
        if features is blank:
            weights[id(cache)] = w
        return z, cache

    def embed_backward(d_z: Array, cache: Any) -> Array:
        if id(cache) in weights:
            products.append((weights[id(cache)], d_z.copy()))
        return model.ops.embed_backward(d_z, cache)

    listening = copy(model)
    listening.ops = replace(model.ops, embed=embed, embed_backward=embed_backward)
    with np.errstate(all="ignore"):
        again, cache = listening.forward(inputs._replace(features=blank), rows)
    if not _same(again, logits):
        return None
    listening.backward(d_logits, cache)
    return (x, products) if 0 < len(products) == len(weights) else None


def _by_marking(
    model: Model, data: Dataset, rows: Array, logits: Array, d_logits: Array
) -> Products | None:
    n, width = data.features.shape
    recipe, rng = replace(model.recipe, scaling="none"), np.random.default_rng(0)
    wide = type(model)(recipe, model.ops, width + n, model.n_classes, rng, model.dtype)
    axes = {}  # along which each weight has grown
    for name, param in model.params.items():
        growth = np.subtract(wide.params[name].shape, param.shape)
        # A weight without a second axis scales or shifts the features; it does not sum them.
        if growth.any() and (param.ndim < 2 or growth[growth != 0].tolist() != [n]):
            return None
        if growth.any():
            axes[name] = int(growth.argmax())
        wide.params[name] = np.pad(param, [(0, more) for more in growth])

    x = scale_rows(data.features.astype(model.dtype), model.recipe.scaling)
    marked = replace(data, features=csr_array(hstack([x, _MARK * eye_array(n, dtype=x.dtype)])))
    again, cache = wide.forward(wide.prepare(marked), rows)
    if not axes or not _same(again, logits):
        return None
    grads, products = wide.backward(d_logits, cache), []
    for name, axis in axes.items():
        d_w = np.moveaxis(grads[name], axis, 0).reshape(width + n, -1)
        d_z = d_w[width:] / _MARK
        if np.abs(d_w[:width] - x.T @ d_z).max() > 1e-3 * (abs(x).T @ np.abs(d_z)).max():
            return None
        products.append((np.moveaxis(model.params[name], axis, 0).reshape(width, -1), d_z))

    # With those weights at 0, the features must have no way left to reach the logits.
    wide.params |= {name: np.zeros_like(wide.params[name]) for name in axes}
    blank = replace(data, features=csr_array(marked.features.shape))
    ends = [wide.forward(wide.prepare(one), rows)[0] for one in (marked, blank)]
    return (x, products) if _same(*ends) else None


def _same(a: Array, b: Array) -> bool:
    return np.allclose(a, b, rtol=1e-3, atol=1e-4)
