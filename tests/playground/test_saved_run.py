from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from own_tables import QUICK
from scipy.sparse import csr_array

import ngat_np as ng
from ngat_np.data.scaling import scale_rows
from ngat_np.models import MODELS
from ngat_np.models.base import Inputs
from ngat_np.models.grand_linear import GrandLinear
from ngat_np.playground.__main__ import main
from ngat_np.playground.saved_run import describe
from ngat_np.runs.influence import NoGradient, influence
from ngat_np.settings import Recipe


def small(graph):
    """Features that are multiples of 1/8, so that a small step is exact in float32."""
    n, rng = graph.n_nodes, np.random.default_rng(0)
    features = rng.integers(0, 9, (n, 4)) / 8
    return ng.Dataset("small", graph, features, np.arange(n) % 3, ([0, 1, 2], [3], [4]))


def ring(n=8):
    return ng.Graph.from_edges(np.arange(n), (np.arange(n) + 1) % n, n)


def untrained(kind, data, scaling="none", hidden=4, **more):
    rng, recipe = (
        np.random.default_rng(1),
        Recipe().changed(hidden=hidden, depth=3, scaling=scaling, **more),
    )
    model = kind(recipe, ng.get_backend("numpy"), kind.input_width(data), 3, rng, np.float64)
    model.params = {k: p + 0.3 * rng.normal(size=p.shape) for k, p in model.params.items()}
    return model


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


@pytest.mark.parametrize("name", MODELS)
def test_every_model_is_described(name):
    data = small(ring())
    predictor = ng.Predictor(untrained(MODELS[name], data), data)
    shown, row = describe(predictor, "2"), predictor.predictions().iloc[2]
    best = shown["classes"]["top"][0]
    assert best == {"name": row.predicted, "value": pytest.approx(row.confidence)}
    assert sorted(edge["name"] for edge in shown["edges"]["top"]) == ["1", "2", "3"]
    assert isinstance(shown["gradient"], str) != MODELS[name].uses_features


def test_a_hub_shows_its_strongest_edges_and_counts_the_rest():
    data = small(ng.Graph.from_edges([0] * 39, range(1, 40), 40))
    predictor = ng.Predictor(untrained(ng.NGAT, data), data)
    edges, expected = describe(predictor, "0")["edges"], predictor.explain("0").nodes
    assert [edge["name"] for edge in edges["top"]] == list(expected.id[:12])
    layers = expected[["layer 1", "layer 2"]]
    np.testing.assert_allclose([edge["attention"] for edge in edges["top"]], layers[:12])
    assert edges["more"] == 28 and edges["rest"] == pytest.approx(list(layers[12:].sum()))


def test_distance_runs_against_the_arrows_and_ignores_weights():
    chain = ng.Graph.from_edges(range(5), range(1, 6), 6, directed=True, weights=[9, 8, 7, 6, 5])
    data = small(chain)
    shown = describe(ng.Predictor(untrained(ng.NGAT, data), data), "3")
    hops = {node["name"]: node["hops"] for node in shown["gradient"]["nodes"]["top"]}
    assert hops == {"3": 0, "2": 1, "1": 2}
    assert {edge["name"]: edge["weight"] for edge in shown["edges"]["top"]} == {"2": 7, "3": 7}


def test_features_keep_their_names_when_scaling_reorders_them():
    n = 40
    nodes = pd.DataFrame({"id": range(n), "team": ["a", "b"] * 20, "age": np.arange(n) - 7.5})
    nodes = nodes.join(pd.DataFrame(np.eye(n, dtype=int)).add_prefix("word "))
    data = ng.from_tables(pd.DataFrame({"source": [0], "target": [1]}), nodes, "team")
    model = ng.fit(data, **QUICK).model
    nodes = describe(ng.Predictor(model, data), "5")["gradient"]["nodes"]["top"]
    assert {item["name"] for item in nodes[0]["features"]["top"]} == {"age", "word 5", "constant"}


@pytest.mark.parametrize("model", ["p-ngat", "gcn", "label-propagation"])
def test_in_a_browser_names_stay_text(model, visit, tmp_path):
    hub, classes = "</script><b>Tom & Zoë</b>", ["<i>{a}</i>", "*b* `c` <!--"]
    ids = [hub, "007", "北京", "x" * 5000, *(f"<u>{k}</u>" for k in range(26))]
    nodes = pd.DataFrame({"id": ids, "<s>f</s>": np.cos(np.arange(30)), "team": classes * 15})
    data = ng.from_tables(pd.DataFrame({"source": hub, "target": ids[1:]}), nodes, "team")
    quick = QUICK if MODELS[model].uses_features else {"backend": "numpy"}
    predictor = ng.Predictor(ng.fit(data, model, **quick).model, data)
    predictor.save(tmp_path / "run")
    assert main([str(tmp_path / "run"), "--node", hub, "--out", str(tmp_path / "a.html")]) == 0

    page = visit(tmp_path / "a.html", width=360)
    assert page.locator("#headline bdi").all_inner_texts() == [
        hub, predictor.predictions().predicted[0],
    ]  # fmt: skip
    assert sorted(page.locator("#classes bdi").all_inner_texts()) == sorted(classes)
    assert page.locator("u, s, bdi *").count() == 0
    assert "Left out: 18 of 30 edges" in page.inner_text("#edges-note")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    if model == "label-propagation":
        assert "reads no features" in page.inner_text("#method")
        return
    page.click("#influence-0")
    assert "alone" in page.inner_text("#whose") and "<s>f</s>" in page.inner_text("#features")
    if model == "p-ngat":
        page.keyboard.press("ArrowRight")
        shares = [float(text[:-1]) for text in page.locator("#fan .amount").all_inner_texts()]
        expected = 100 * predictor.explain(hub).nodes["layer 1"][:12]
        assert shares == pytest.approx(list(expected), rel=5e-3)
