import dense
import numpy as np
from numpy.testing import assert_allclose

from ngat_np.arrays import ALL
from ngat_np.gradcheck.cases import small_dataset
from ngat_np.ops.softmax import softmax
from ngat_np.tasks.objective import loss_and_gradients
from ngat_np.training.checks import check_params, small_model

DATA = small_dataset()


def test_it_classifies_the_standardised_smoothed_features(ops):
    model, inputs = small_model(ops, "grand-linear")
    a, p = dense.adjacency(DATA.graph), model.params
    mean = a / a.sum(axis=1, keepdims=True)
    x = sum(np.linalg.matrix_power(0.8 * mean, k) for k in range(4)) @ DATA.features.toarray()
    x = (x - x.mean(axis=0)) / np.sqrt(x.var(axis=0) + 0.1 * x.var(axis=0).mean())
    assert_allclose(model.forward(inputs, ALL)[0], x * p["gain"].T @ p["w"] + p["bias"])


def test_consistency_counts_only_the_confident_nodes(ops):
    train, labels = DATA.split.train, DATA.labels[DATA.split.train]
    quiet = dict(input_dropout=0, node_dropout=0, temperature=0.5)
    model, inputs = small_model(ops, "grand-linear", **quiet)
    p = softmax(model.forward(inputs, ALL)[0])
    target, top = p**2 / (p**2).sum(axis=1, keepdims=True), p.max(axis=1)

    def loss(model, rng=None, weight=1.0, target=None):
        return loss_and_gradients(model, inputs, train, labels, weight, rng, target)

    model.recipe = model.recipe.changed(confidence=np.median(top))
    supervised = loss(model, weight=0)[0]
    gaps = np.square(p - target).sum(axis=1)
    assert_allclose(loss(model)[0] - supervised, gaps[top > np.median(top)].mean())
    assert check_params(
        model,
        lambda model, rng: loss(model, rng, target=target.T),
        lambda _, d_loss, grads: {name: d_loss * grad for name, grad in grads.items()},
    )
    model.recipe = model.recipe.changed(confidence=0.999999)
    assert loss(model)[0] == supervised
