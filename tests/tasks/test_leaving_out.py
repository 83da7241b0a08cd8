from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from graph_sets import rings_and_cliques

import ngat_np as ng
from ngat_np.tasks.leaving_out import NodeLead, search

N = 12
CHAIN = np.arange(N - 1), np.arange(1, N)


def on_a_chain(labels=np.arange(N) % 3, **more):  # noqa: B008
    features = np.random.default_rng(0).random((N, 4))
    split = range(6), [6, 7, 8], [9, 10, 11]
    return ng.Dataset("chain", ng.Graph.from_edges(*CHAIN, N), features, labels, split, **more)


def without(data, node):
    kept = (CHAIN[0] != node) & (CHAIN[1] != node)
    return replace(data, graph=ng.Graph.from_edges(CHAIN[0][kept], CHAIN[1][kept], N))


@pytest.mark.parametrize("name", ["gcn", "sage", "ngat-plus", "chebnet"])
def test_an_effect_is_what_the_lead_loses_on_the_whole_graph(name):
    data = on_a_chain()
    model = ng.fit(data, name, backend="numpy", epochs=3, depth=2).model
    second, first = model.predict(data)[5].argsort()[-2:]

    def lead(changed):
        logits = model.run_on(changed)[0][5]
        return logits[first] - logits[second]

    def blanked(where):
        features = data.features.toarray()
        features[where] = 0
        return replace(data, features=features)

    def assert_finds(found, changed):
        values = np.bincount(found.items, found.values, len(changed))
        np.testing.assert_allclose(values, [lead(data) - lead(x) for x in changed], atol=1e-5)
        assert len(found.items) > 2 and (np.diff(np.abs(found.values)) <= 0).all()

    ours = NodeLead(model, ng.Predictor(model, data).data, 5)
    assert_finds(ours.of_nodes(), [blanked(5) if k == 5 else without(data, k) for k in range(N)])
    assert_finds(ours.of_features(), [blanked(np.s_[:, k]) for k in range(4)])
    assert_finds(ours.of_features(4), [blanked((4, k)) for k in range(4)])


def test_the_node_that_decides_counts_for_the_prediction_under_layer_normalisation():
    """In pairs of nodes, only the first has a feature that tells the class of both."""
    labels, first = np.arange(80) // 2 % 2, np.arange(0, 80, 2)
    features = np.zeros((80, 3))
    features[first, labels[first]], features[first + 1, 2] = 1, 1
    graph, split = ng.Graph.from_edges(first, first + 1, 80), np.split(np.arange(80), [40, 60])
    data = ng.Dataset("pairs", graph, features, labels, split)
    model = ng.fit(data, "ngat-plus", backend="numpy", epochs=40, norm="layer", depth=2).model
    for node in (77, 79):
        found = NodeLead(model, ng.Predictor(model, data).data, node).of_nodes()
        assert model.predict(data)[node].argmax() == labels[node]
        assert found.items[0] == node - 1 and found.values[0] > 0


@pytest.mark.parametrize("residuals", [0, 0.8])
def test_the_effect_on_a_number_is_in_its_units(residuals):
    data = on_a_chain(1000.0 * np.arange(N), label_kind="number")
    model = ng.fit(data, "gcn", backend="numpy", epochs=3, residuals=residuals).model
    effects = ng.Predictor(model, data).explain(6).nodes.set_index("id").effect
    expected = model.predict(data)[6] - model.predict(without(data, 5))[6]
    assert effects["5"] == pytest.approx(expected, rel=1e-3)


def test_the_search_finds_a_few_among_thousands_within_its_passes():
    values, calls = np.random.default_rng(0).normal(0, 1e-3, 5000), []
    values[[3, 700, 4321]] = 1, -3, 2

    def effect(items):
        calls.append(items)
        return values[items].sum()

    found = search(np.arange(5000), effect, 128)
    assert list(found.items[:3]) == [700, 4321, 3] and len(calls) <= 128
    assert (found.values == values[found.items]).all() and len(found.items) + found.grouped == 5000


def test_a_graph_under_sum_pooling_is_explained_by_effects():
    data = rings_and_cliques()
    model = ng.fit(data, "gin", backend="numpy", epochs=1, pooling="sum").model
    explanation = ng.Predictor(model, data).explain(1)
    assert sorted(explanation.nodes.id) == list("56789") and "left out" in str(explanation)
    assert explanation.nodes.effect.std() < 1e-4 < explanation.nodes.effect.abs().min()  # all alike


def test_a_molecule_without_attention_is_explained_by_its_atoms_effects():
    pytest.importorskip("rdkit")
    smiles = [f"{'C' * k}{end}" for k in range(1, 11) for end in "ON"]
    table = pd.DataFrame({"smiles": smiles, "kind": ["alcohol", "amine"] * 10})
    data = ng.from_smiles(table, smiles="smiles", label="kind")
    model = ng.fit(data, "gin", backend="numpy", epochs=1, pooling="sum").model
    explanation = ng.Predictor(model, data).explain("OCCN")
    assert len(explanation.nodes.effect) == 4 and "one atom is left out" in str(explanation)
