from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from transcribing import evaluated, symmetric, two_cliques

import ngat_np as ng
from ngat_np.gradcheck.cases import small_dataset
from ngat_np.models.embedder import PROBE

ENCODER = "w0", "b0", "slope", "discriminator"


def encode(p, x, a):
    out = symmetric(a) @ x @ p["w0"] + p["b0"]
    return np.where(out > 0, out, p["slope"] * out)


def train(data, **settings):
    """The run, and the parameters after each epoch."""
    seen = []
    settings |= {"hidden": 8, "on_epoch": lambda run: seen.append(run.model.params)}
    return ng.fit(data, "dgi", backend="numpy", **settings), seen


def same(one, other, names):
    return [np.array_equal(one[name], other[name]) for name in names]


def test_forward_is_a_probe_on_the_encoder():
    model, x, a, logits = evaluated("dgi")
    p = model.params
    np.testing.assert_allclose(logits, encode(p, x, a) @ p["classifier"] + p["bias"])


def test_contrast_sets_the_graph_against_shuffled_features():
    model, x, a, _ = evaluated("dgi", input_dropout=0, node_dropout=0)
    p = model.params
    real, fake = encode(p, x, a), encode(p, np.random.default_rng(5).permutation(x), a)
    chances = expit(np.vstack([real, fake]) @ p["discriminator"] @ expit(real.mean(axis=0)))
    loss, _ = model.contrast(model.prepare(small_dataset()), np.random.default_rng(5))
    assert loss == pytest.approx(-np.log([chances[:8], 1 - chances[8:]]).mean())


def test_the_encoder_is_fitted_first_and_frozen_at_its_lowest_loss():
    run, seen = train(two_cliques(), epochs=40, lr=0.01)
    best = seen[np.argmin(run.history.train_loss[:20])]
    assert run.epochs == 40 and run.best_epoch > 20 and run.test_accuracy == 1
    assert all(same(seen[0], seen[19], PROBE)) and not any(same(seen[0], seen[19], ENCODER))
    assert all(same(best, run.model.params, ENCODER))
    assert not any(same(best, run.model.params, PROBE))


def test_no_label_reaches_the_encoder():
    data = two_cliques()
    relabelled = replace(data, labels=np.arange(12) // 3 % 2)
    one, other = (train(d, epochs=60, patience=3)[0].model.params for d in (data, relabelled))
    assert all(same(one, other, ENCODER)) and not any(same(one, other, PROBE))


@pytest.mark.parametrize("epochs", [1, 2, 3])
def test_the_stages_share_the_epochs_and_the_probe_always_gets_one(epochs):
    run, _ = train(two_cliques(), epochs=epochs)
    assert run.epochs == epochs and run.model.params["bias"].any()
