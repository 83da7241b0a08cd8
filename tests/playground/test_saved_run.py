from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from own_tables import QUICK
from small_models import ring, small, untrained

import ngat_np as ng
from ngat_np.models import MODELS
from ngat_np.playground.__main__ import main
from ngat_np.playground.saved_run import describe


@pytest.mark.parametrize("name", MODELS)
def test_every_model_is_described(name):
    data = small(ring())
    predictor = ng.Predictor(untrained(MODELS[name], data, hidden=8), data)  # of 4, all may be dead
    shown, row = describe(predictor, "3"), predictor.predictions().iloc[3]
    best = shown["classes"]["top"][0]
    assert best == {"name": row.predicted, "value": pytest.approx(row.confidence)}
    assert sorted(edge["name"] for edge in shown["edges"]["top"]) == ["2", "3", "4"]
    assert bool(shown["effects"]["nodes"]["top"]) != MODELS[name].tied_to_graph
    assert bool(shown["effects"]["features"]["top"]) == MODELS[name].uses_features


@pytest.mark.parametrize(
    ("kind", "labels", "lead"),
    [
        ("number", np.arange(8) * 1.5, "the predicted number"),
        ("several", np.eye(8)[:, :3], "logit"),
    ],
)
def test_other_kinds_of_label(kind, labels, lead):
    data = replace(small(ring()), labels=labels, label_kind=kind)
    shown = describe(ng.Predictor(ng.fit(data, **QUICK).model, data), "2")
    assert lead in shown["effects"]["lead"] and shown["effects"]["nodes"]["top"]
    assert shown["truth"].startswith(f"Its label is {3 if kind == 'number' else 2},")
    assert len(shown["classes"]["top"]) == (0 if kind == "number" else 3)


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
    hops = {node["name"]: node["hops"] for node in shown["effects"]["nodes"]["top"]}
    assert hops == {"3": 0, "2": 1, "1": 2}
    assert {edge["name"]: edge["weight"] for edge in shown["edges"]["top"]} == {"2": 7, "3": 7}


def test_features_keep_their_names_when_scaling_reorders_them():
    n = 40
    nodes = pd.DataFrame({"id": range(n), "team": ["a", "b"] * 20, "age": np.arange(n) - 7.5})
    nodes = nodes.join(pd.DataFrame(np.eye(n, dtype=int)).add_prefix("word "))
    data = ng.from_tables(pd.DataFrame({"source": [0], "target": [1]}), nodes, "team")
    model = ng.fit(data, **QUICK).model
    nodes = describe(ng.Predictor(model, data), "5")["effects"]["nodes"]["top"]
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
    assert "Not shown: 18 of 30 edges" in page.inner_text("#edges-note")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    cut = "all => all.filter(name => name.scrollWidth > name.clientWidth + 1).length"
    assert page.locator(".label").evaluate_all(cut) == 0
    assert page.is_visible("#constant") == (model != "label-propagation")
    if model == "label-propagation":
        assert "No single feature" in page.inner_text("#features-note")
        return
    page.click("#influence-0")
    assert "alone" in page.inner_text("#whose") and "<s>f</s>" in page.inner_text("#features")
    if model == "p-ngat":
        page.keyboard.press("ArrowRight")
        shares = [float(text[:-1]) for text in page.locator("#fan .amount").all_inner_texts()]
        expected = 100 * predictor.explain(hub).nodes["layer 1"][:12]
        assert shares == pytest.approx(list(expected), rel=5e-3)


def test_a_saved_run_in_firefox(firefox, tmp_path):
    data = small(ring())
    ng.Predictor(ng.fit(data, **QUICK).model, data).save(tmp_path / "run")
    assert main([str(tmp_path / "run"), "--node", "2", "--out", str(tmp_path / "a.html")]) == 0
    firefox.open(tmp_path / "a.html")
    firefox.find("#influence-0").click()
    assert "alone" in firefox.find("#whose").text
    assert firefox.find("#fan path").rect["width"] > 20
