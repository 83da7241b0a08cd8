"""Dense matrices and a small data set, for transcribing a model's equations in a test."""

import numpy as np

from ngat_np import Dataset, Graph, Split, get_backend
from ngat_np.arrays import ALL
from ngat_np.training.checks import small_model


def adjacency(graph):
    return graph.matrix(np.ones(graph.n_edges)).toarray()


def symmetric(weights):
    degrees = weights.sum(axis=1)
    return weights / np.sqrt(np.outer(degrees, degrees))


def krylov_basis(matrix, size):
    """Gram-Schmidt on 1, S 1, S² 1, ..., by a QR decomposition."""
    columns = [np.linalg.matrix_power(matrix, n).sum(axis=1) for n in range(size)]
    q, r = np.linalg.qr(np.array(columns).T)
    return q * np.sign(np.diag(r))


def evaluated(name, **settings):
    """A small float64 model, its dense X and A, and its logits without dropout."""
    model, inputs = small_model(get_backend("numpy"), name, **settings)
    return model, inputs.features.toarray(), adjacency(inputs.graph), model.forward(inputs, ALL)[0]


def multiscale(model, x, a, long_scales):
    """Liao et al.'s layers: concatenate every scale of h, then apply one matrix."""
    scales = [np.linalg.matrix_power(symmetric(a), s) for s in model.short] + long_scales
    for k in range(model.recipe.depth):
        w = np.vstack([*model.params[f"w{k}"], *model.params[f"u{k}"]])
        out = np.hstack([scale @ x for scale in scales]) @ w + model.params[f"b{k}"]
        x = np.maximum(out, 0)
    return out


def filter_mlp(params, x):
    hidden = np.maximum(x @ params["filter_w1"] + params["filter_b1"], 0)
    return hidden @ params["filter_w2"] + params["filter_b2"]


def two_cliques(size=6):
    """Two cliques joined by one edge, one class each; features hint at the class."""
    labels = np.arange(2 * size) % 2
    sources, targets = np.nonzero(labels[:, None] == labels)
    graph = Graph.from_edges([*sources, 0], [*targets, 1], len(labels))
    features = np.eye(2, 4)[labels] + 0.3 * np.random.default_rng(0).random((len(labels), 4))
    split = Split(*np.split(np.arange(len(labels)), [4, 8]))
    return Dataset("cliques", graph, features, labels, split)
