from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array
from small_models import ring, small, untrained

import ngat_np as ng
from ngat_np.gradcheck.cases import SMALL, small_dataset, small_graph_set
from ngat_np.models import MODELS
from ngat_np.models.inputs import Inputs
from ngat_np.training.checks import small_model, small_task

OPS = ng.get_backend("numpy")


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("p-ngat", {}),
        ("gatv2", {"positions": "walk"}),
        ("transformer", {"reach": "last", "reads": "degrees"}),
    ],
)
def test_it_is_the_size_of_the_jacobian_by_finite_differences(name, settings):
    model, inputs = small_model(OPS, name, **settings)
    found, squares = ng.sensitivity(model, small_dataset(), 2), np.zeros(8)
    z, cache = OPS.embed(inputs.features, model.params["w0"])

    def logits(first_state):
        model.ops = replace(OPS, embed=lambda *_: (first_state, cache))
        return model.forward(inputs, np.array([2]))[0]

    for node in (0, 5, 7):
        for nudge in 1e-6 * np.eye(z.size).reshape(8, -1, *z.shape)[node]:
            squares[node] += np.sum(((logits(z + nudge) - logits(z - nudge)) / 2e-6) ** 2)
    np.testing.assert_allclose(found[[0, 5, 7]], squares[[0, 5, 7]] ** 0.5, rtol=1e-4, atol=1e-8)


@pytest.mark.parametrize("name", [name for name, kind in MODELS.items() if kind.uses_features])
def test_every_model_with_features_has_it(name):
    model, _ = small_model(OPS, name, positions="walk", position_size=2)
    found = ng.sensitivity(model, small_dataset(), 2)
    assert np.flatnonzero(found).tolist() == [2] if name == "manireg" else found[[0, 1, 3]].any()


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


def test_a_model_from_nothing_has_it():
    data = small(ring())
    identities = np.zeros(data.graph.n_nodes)  # how many 3 × 3 identities are in each Jacobian
    identities[[1, 2, 3]] = 1, 2, 1
    found = ng.sensitivity(untrained(TwoWeights, data), data, 2)
    np.testing.assert_allclose(found, np.sqrt(3 * identities), atol=1e-6)


class Bent(TwoWeights):
    def prepare(self, data):
        return Inputs(data.graph, csr_array(np.log1p(data.features.toarray())))


class Skip(ng.NGAT):
    def forward(self, inputs, rows, rng=None):
        logits, cache = super().forward(inputs, rows, rng)
        return logits + inputs.features[rows].toarray()[:, :3], cache


@pytest.mark.parametrize("kind", [Bent, Skip])
def test_no_gradient_is_better_than_a_wrong_one(kind):
    data = small(ring())
    with pytest.raises(ng.InputError, match="does more with its features"):
        ng.sensitivity(untrained(kind, data), data, 2)


def test_in_a_set_it_stays_inside_the_nodes_graph():
    data = small_graph_set()
    model = small_task(OPS, "transformer", "graphs", SMALL.changed(reach="all")).model
    heard = np.flatnonzero(ng.sensitivity(model, data, data.starts[1]))
    assert heard.tolist() == list(range(*data.starts[1:3]))


@pytest.mark.parametrize(("name", "node"), [("gcn", 8), ("gcn", "a"), ("label-propagation", 0)])
def test_what_has_no_answer_is_refused(name, node):
    with pytest.raises(ng.InputError):
        ng.sensitivity(small_model(OPS, name)[0], small_dataset(), node)


def test_a_run_and_a_model_without_logits_are_refused():
    data = small_dataset()
    run = ng.fit(data, "dgi", task="embed", hidden=4, epochs=1, backend="numpy")
    with pytest.raises(ng.InputError, match="run.model"):
        ng.sensitivity(run, data, 2)
    with pytest.raises(ng.InputError, match="without labels"):
        ng.sensitivity(run.model, data, 2)
