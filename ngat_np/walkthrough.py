"""All of P-NGAT in one file: parameters, forward, loss, backward and Adam.

    python -m ngat_np.walkthrough [DATASET]

Every step is a function in `ops/` that returns its output and a cache, and has a backward that
takes the gradient of that output and the cache. Follow any name to see its equation. A test holds
this file equal, bit for bit, to `fit(data, recipe="paper", backend="numpy")` on every node. (`fit`
skips the nodes that cannot affect the loss, which changes only the rounding.)

Shapes: N nodes, F features, d = HIDDEN, K = DEPTH, M = HEADS, C classes, R nodes that are scored.
`d_x` is the gradient of the loss with respect to `x`, and has the shape of `x`.
"""

import sys
from typing import Any

import numpy as np
from numpy.random import Generator

from ngat_np import __version__
from ngat_np.arrays import Array, Params
from ngat_np.data import Dataset, load
from ngat_np.errors import InputError
from ngat_np.ops.activations import relu, relu_backward
from ngat_np.ops.cross_entropy import cross_entropy, cross_entropy_backward
from ngat_np.ops.dropout import dropout, dropout_backward
from ngat_np.ops.glorot import glorot
from ngat_np.ops.layer_attention import parametric_attention, parametric_attention_backward
from ngat_np.ops.linear import embed, embed_backward, linear, linear_backward
from ngat_np.ops.node_attention import node_attention, node_attention_backward
from ngat_np.optim import adam_step

# The paper's settings (Section 5.2).
DEPTH, HIDDEN, HEADS = 6, 32, 4
DROPOUT, WEIGHT_DECAY, LEARNING_RATE = 0.5, 5e-4, 0.005
EPOCHS, PATIENCE = 500, 20


def initial_params(data: Dataset, rng: Generator) -> Params:
    """Random weights, but the identity in layers 1 to K - 1, so that they start by only mixing."""
    params = {"w0": glorot(data.n_features, HIDDEN, rng)}  # (F, d)
    for k in range(1, DEPTH):
        params[f"w{k}"] = np.eye(HIDDEN)  # (d, d)
    params["theta"] = glorot(HIDDEN, HEADS, rng)  # (d, M)
    params["classifier"] = glorot(HEADS * HIDDEN, data.n_classes, rng)  # (M * d, C)
    return {name: param.astype(np.float32) for name, param in params.items()}


def forward(
    params: Params, data: Dataset, rows: Array, rng: Generator | None
) -> tuple[Array, dict[str, Any]]:
    """The logits (R, C) of the nodes in `rows`, and each step's cache. `rng` turns dropout on."""
    cache: dict[str, Any] = {}
    states: list[Array] = []
    for k in range(DEPTH):
        if k == 0:  # Eq. 1: layer 0 turns each node's features into d numbers
            z, cache["embed"] = embed(data.features, params["w0"])
        else:  # Eq. 2-5: each later layer mixes a node with its neighbours
            z, cache[f"linear{k}"] = linear(states[-1], params[f"w{k}"])
            z, cache[f"attention{k}"] = node_attention(data.graph, z)
        h, cache[f"relu{k}"] = relu(z)
        h, cache[f"dropout{k}"] = dropout(h, DROPOUT, rng)
        states.append(h)  # (N, d)

    # Eq. 6-7: each node weighs its K states. Eq. 9: a linear map gives each class a score.
    stacked = np.stack([h[rows] for h in states])  # (K, R, d)
    merged, cache["merge"] = parametric_attention(stacked, params["theta"])  # (R, M * d)
    logits, cache["classify"] = linear(merged, params["classifier"])
    return logits, cache


def backward(d_logits: Array, cache: dict[str, Any], data: Dataset, rows: Array) -> Params:
    """The gradient of each parameter: the steps of `forward`, from the last to the first."""
    grads = {}
    d_merged, grads["classifier"] = linear_backward(d_logits, cache["classify"])
    d_stacked, grads["theta"] = parametric_attention_backward(d_merged, cache["merge"])

    d_h = np.zeros((data.graph.n_nodes, HIDDEN), np.float32)  # the last state feeds no layer
    for k in reversed(range(DEPTH)):
        d_h[rows] += d_stacked[k]  # state k was used twice: in layer k + 1, and in the merging
        d_h = dropout_backward(d_h, cache[f"dropout{k}"])
        d_z = relu_backward(d_h, cache[f"relu{k}"])
        if k == 0:
            grads["w0"] = embed_backward(d_z, cache["embed"])
        else:
            d_z = node_attention_backward(d_z, cache[f"attention{k}"])
            d_h, grads[f"w{k}"] = linear_backward(d_z, cache[f"linear{k}"])
    return grads


def evaluate(params: Params, data: Dataset, rows: Array) -> tuple[float, float]:
    """The loss and the accuracy on these nodes, without dropout."""
    logits, _ = forward(params, data, rows, rng=None)
    loss, _ = cross_entropy(logits, data.labels[rows])
    return float(loss), float(np.mean(logits.argmax(axis=1) == data.labels[rows]))


def train(data: Dataset, seed: int = 0) -> Params:
    """Descend on the training nodes, and return the parameters that validate best."""
    rng, rows = np.random.default_rng(seed), data.split.train
    params = initial_params(data, rng)
    m = {name: np.zeros_like(param) for name, param in params.items()}  # Adam's running means
    v = {name: np.zeros_like(param) for name, param in params.items()}
    best_params, best_loss, best_epoch = dict(params), np.inf, 0

    for epoch in range(1, EPOCHS + 1):
        logits, cache = forward(params, data, rows, rng)
        loss, loss_cache = cross_entropy(logits, data.labels[rows])  # Eq. 10
        d_logits = cross_entropy_backward(1.0, loss_cache)  # 1.0 is d_loss / d_loss
        for name, grad in backward(d_logits, cache, data, rows).items():
            grad = grad + WEIGHT_DECAY * params[name]  # the gradient of the penalty λ/2 |W|²
            params[name], m[name], v[name] = adam_step(
                params[name], grad, m[name], v[name], epoch, LEARNING_RATE
            )

        val_loss, accuracy = evaluate(params, data, data.split.val)
        if epoch % 10 == 0:
            print(f"epoch {epoch:3}: loss {loss:.3f}, validation accuracy {accuracy:.1%}")
        if val_loss < best_loss:
            best_params, best_loss, best_epoch = dict(params), val_loss, epoch
        if epoch - best_epoch >= PATIENCE:
            break
    return best_params


if __name__ == "__main__":
    if sys.argv[1:] == ["--version"]:
        print(f"ngat_np {__version__}")
        sys.exit()
    try:
        if len(sys.argv) > 2 or sys.argv[-1].startswith("-"):
            raise InputError("python -m ngat_np.walkthrough [DATASET] has no options: edit it")
        dataset = load(*sys.argv[1:])
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    print(dataset)
    print(f"test accuracy {evaluate(train(dataset), dataset, dataset.split.test)[1]:.1%}")
