from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array
from small_models import ring, small, untrained

import ngat_np as ng
from ngat_np.data.scaling import scale_rows
from ngat_np.models import MODELS
from ngat_np.models.base import Inputs
from ngat_np.models.grand_linear import GrandLinear
from ngat_np.runs.influence import NoGradient, influence


def assert_is_the_gradient(model, data):
    d_logits, x, step = np.array([1.0, 0, -1]), data.features.toarray().astype(float), 2.0**-16
    shares = influence(model, data, 2, d_logits).toarray()
    assert np.abs(shares).max() > 1e-4

    def lead(features):
        inputs = model.prepare(replace(data, features=features))
        if isinstance(model, GrandLinear):  # whose scale for each column counts as fixed
            fixed = model.prepare(data)
            ratios = features / np.where(x, x, 1)
            inputs = fixed._replace(features=csr_array(fixed.features * ratios))
        return model.forward(inputs, np.array([2]))[0][0] @ d_logits

    for direction in np.random.default_rng(2).choice([-1, 1], (3, *x.shape)):
        slope = (lead(x + step * direction * x) - lead(x - step * direction * x)) / (2 * step)
        assert (shares * direction).sum() == pytest.approx(slope, rel=2e-3, abs=1e-6)


@pytest.mark.parametrize("name", [name for name, kind in MODELS.items() if kind.uses_features])
def test_the_gradient_of_every_model_against_finite_differences(name):
    data = small(ring())
    assert_is_the_gradient(untrained(MODELS[name], data, hidden=8), data)  # of 4, all may be dead


def test_the_gradient_with_directions_and_weights(uneven_graph):
    data = small(uneven_graph)
    assert_is_the_gradient(untrained(ng.NGAT, data), data)


def test_degrees_are_not_taken_for_features():
    data = small(ring())
    assert_is_the_gradient(untrained(MODELS["ngat-plus"], data, reads="both"), data)
    with pytest.raises(NoGradient, match="reads no features"):
        influence(untrained(MODELS["ngat-plus"], data, reads="degrees"), data, 2, np.ones(3))


def test_a_second_use_of_the_features_is_not_overlooked():
    class Skip(ng.NGAT):
        def forward(self, inputs, rows, rng=None):
            logits, cache = super().forward(inputs, rows, rng)
            return logits + inputs.features[rows].toarray()[:, :3], cache

    data = small(ring())
    with pytest.raises(NoGradient):
        influence(untrained(Skip, data), data, 2, np.array([1.0, -1, 0]))


class TwoWeights(ng.Model):
    """Calls no op, and keeps one of its weights the other way round."""

    def initial_params(self, rng):
        return {"own": np.ones((self.n_features, 3)), "theirs": np.ones((3, self.n_features))}

    def forward(self, inputs, rows, rng=None):
        graph, x = inputs
        own, theirs = x[rows], (graph.matrix(np.ones(graph.n_edges)) @ x)[rows]
        return own @ self.params["own"] + theirs @ self.params["theirs"].T, (own, theirs)

    def backward(self, d_logits, cache):
        return {"own": cache[0].T @ d_logits, "theirs": (cache[1].T @ d_logits).T}


def test_the_gradient_of_a_model_from_nothing():
    data = small(ring())
    assert_is_the_gradient(untrained(TwoWeights, data), data)


def test_the_gradient_is_that_of_the_scaled_features():
    data = small(ring())
    model = untrained(TwoWeights, data, "sum")  # linear, so its shares add up to the lead
    logits, _ = model.forward(model.prepare(data), np.array([2]))
    lead = influence(model, data, 2, np.array([1.0, -1, 0])).sum()
    assert lead == pytest.approx(logits[0, 0] - logits[0, 1], rel=1e-6)


@pytest.mark.parametrize(
    "change", [lambda x: scale_rows(x, "length"), lambda x: csr_array(np.log1p(x.toarray()))]
)
def test_no_gradient_is_better_than_a_wrong_one(change):
    class Bent(TwoWeights):
        def prepare(self, data):
            return Inputs(data.graph, change(data.features))

    data = small(ring())
    with pytest.raises(NoGradient, match="Bent does more"):
        influence(untrained(Bent, data), data, 2, np.array([1.0, -1, 0]))
