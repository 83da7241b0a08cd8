import numpy as np
import pytest
from transcribing import evaluated, two_cliques

import ngat_np as ng
from ngat_np.arrays import ALL
from ngat_np.gradcheck.cases import small_dataset
from ngat_np.models.vanilla_gnn import fixed_point


@pytest.mark.parametrize("stretch", [1, 1000])
def test_states_are_the_fixed_point_from_any_start_however_large_the_weights(stretch):
    model, x, a, _ = evaluated("vanilla-gnn", activation="tanh")
    p = model.params
    p["w"] *= stretch
    w = 0.9 * p["w"] / max(np.linalg.norm(p["w"], 2), 1)
    h = 50 * np.random.default_rng(0).standard_normal((8, 4))
    for _ in range(400):
        h = np.tanh(x @ p["w0"] + a / a.sum(axis=1, keepdims=True) @ h @ w)
    logits, cache = model.forward(model.prepare(small_dataset()), ALL)
    np.testing.assert_allclose(cache.embedding, h, atol=1e-11)
    np.testing.assert_allclose(logits, h @ p["classifier"], atol=1e-11)


def test_the_slowest_contraction_still_arrives():
    x, changes = fixed_point(lambda x: 1 + 0.9 * x, np.zeros(1), 0.9)
    assert x[0] == pytest.approx(10, abs=1e-10)
    assert changes[:3] == pytest.approx([1, 0.9, 0.81])


def test_it_learns():
    assert ng.fit(two_cliques(), "vanilla-gnn", backend="numpy", epochs=20).test_accuracy == 1


def test_divergence_gets_the_usual_message():
    with pytest.raises(ng.InputError, match="not finite"):
        ng.fit(two_cliques(), "vanilla-gnn", backend="numpy", lr=3e38)
