"""The gradient of a prediction with respect to the features, from any model's own `backward`.

`backward` gives the gradients of weights only. But a model that starts with X W has d_W = Xᵀ d_z,
where z = X W. So give each node one more feature that no other has, with weights of 0. That
changes no answer, and the gradient of those weights is Iᵀ d_z = d_z. Then d_X = d_z Wᵀ.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack

from ngat_np.arrays import Array, Sparse
from ngat_np.data.dataset import Dataset
from ngat_np.data.scaling import scale_rows
from ngat_np.models.base import Model

_MARK = 0.375  # in place of 1, at which a square or a threshold would pass for linear
_CHUNK = 50_000  # stored features at a time, so that no (stored, d) array is made


class NoGradient(Exception):
    """The model does not read its features in the way that this needs. The message says why."""


def influence(model: Model, data: Dataset, node: int, d_logits: Array) -> Sparse:
    """x × ∂(d_logits · the node's logits)/∂x, for the features x as scaled: (C,) -> (N, F)."""
    if not model.uses_features:
        raise NoGradient("This model reads no features, so there is no gradient to follow.")
    n, rows = data.graph.n_nodes, np.array([node])
    x = scale_rows(data.features.astype(model.dtype), model.recipe.scaling)
    wide, axes = _widened(model, n)
    marked = replace(data, features=csr_array(hstack([x, _MARK * eye_array(n, dtype=x.dtype)])))
    logits, cache = wide.forward(wide.prepare(marked), rows)
    before, _ = model.forward(model.prepare(data), rows)
    if not axes or not np.allclose(logits, before, rtol=1e-3, atol=1e-4):
        raise _not_linear(model)
    grads = wide.backward(d_logits[None].astype(model.dtype), cache)

    entries, d_x = x.tocoo(), np.zeros(x.nnz)
    for name, axis in axes.items():
        w = np.moveaxis(model.params[name], axis, 0).reshape(model.n_features, -1)
        d_w, d_marks = np.vsplit(
            np.moveaxis(grads[name], axis, 0).reshape(len(w) + n, -1), [len(w)]
        )
        d_z = d_marks / _MARK
        if np.abs(d_w - x.T @ d_z).max() > 1e-3 * (abs(x).T @ np.abs(d_z)).max():
            raise _not_linear(model)
        for start in range(0, x.nnz, _CHUNK):
            part = slice(start, start + _CHUNK)
            d_x[part] += np.einsum("kd,kd->k", d_z[entries.row[part]], w[entries.col[part]])
    return csr_array((entries.data * d_x, (entries.row, entries.col)), x.shape)


def _widened(model: Model, extra: int) -> tuple[Model, dict[str, int]]:
    """The same model with more features, and the axis along which each weight has grown."""
    recipe, rng = replace(model.recipe, scaling="none"), np.random.default_rng(0)
    sizes = model.n_features + extra, model.n_classes
    wide = type(model)(recipe, model.ops, *sizes, rng, model.dtype)
    axes = {}
    for name, param in model.params.items():
        growth = np.subtract(wide.params[name].shape, param.shape)
        # A weight without a second axis scales or shifts the features; it does not sum them.
        if growth.any() and (param.ndim < 2 or growth[growth != 0].tolist() != [extra]):
            raise _not_linear(model)
        if growth.any():
            axes[name] = int(growth.argmax())
        wide.params[name] = np.pad(param, [(0, more) for more in growth])
    return wide, axes


def _not_linear(model: Model) -> NoGradient:
    return NoGradient(
        f"{type(model).__name__} does more with its features than multiply them by weights, so "
        "their gradient cannot be read off its backward."
    )
