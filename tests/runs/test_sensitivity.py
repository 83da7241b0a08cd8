from dataclasses import replace

import numpy as np
import pytest

import ngat_np as ng
from ngat_np.gradcheck.cases import SMALL, small_dataset, small_graph_set
from ngat_np.models import MODELS
from ngat_np.runs.influence import influence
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
    assert ng.sensitivity(model, small_dataset(), 2)[[0, 1, 3]].any()


def test_the_influence_of_the_features_leaves_out_the_positions():
    data, (model, _) = small_dataset(), small_model(OPS, "sgc", positions="walk", position_size=2)
    model.params["w0"][:2], model.params["b"][:] = 0, 0
    logit = model.forward(model.prepare(data), np.array([2]))[0][0, 0]
    assert influence(model, data, 2, np.eye(3)[0]).sum() == pytest.approx(logit)


def test_in_a_set_it_stays_inside_the_nodes_graph():
    data = small_graph_set()
    model = small_task(OPS, "transformer", "graphs", SMALL.changed(reach="all")).model
    heard = np.flatnonzero(ng.sensitivity(model, data, data.starts[1]))
    assert heard.tolist() == list(range(*data.starts[1:3]))


@pytest.mark.parametrize(("name", "node"), [("gcn", 8), ("gcn", "a"), ("label-propagation", 0)])
def test_what_has_no_answer_is_refused(name, node):
    with pytest.raises(ng.InputError):
        ng.sensitivity(small_model(OPS, name)[0], small_dataset(), node)
