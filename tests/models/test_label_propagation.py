from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from transcribing import adjacency, two_cliques

import ngat_np as ng
from ngat_np.gradcheck.cases import small_dataset
from ngat_np.models.label_propagation import harmonic


def fitted(data, recipe="tuned"):
    return ng.fit(data, "label-propagation", recipe, backend="numpy")


def test_harmonic_scores_fall_evenly_along_a_path_and_stay_0_out_of_reach():
    graph = ng.Graph.from_edges([0, 1, 2, 3, 5], [1, 2, 3, 4, 6], 8)
    f = harmonic(graph, np.array([4, 0]), np.array([[0.0], [1.0]]))
    np.testing.assert_allclose(f[:, 0], [1, 0.75, 0.5, 0.25, 0, 0, 0, 0], atol=1e-9)


def test_predictions_are_repeated_averaging_then_class_mass_normalisation():
    data = small_dataset()
    train, a = data.split.train, adjacency(data.graph)
    one_hot, f = np.eye(3)[data.labels[train]], np.zeros((8, 3))
    for _ in range(500):
        f = a @ f / a.sum(axis=1, keepdims=True)
        f[train] = one_hot
    rest = [1, 3, 5, 6]
    f[rest] *= (one_hot.sum(axis=0) + 1) / f[rest].sum(axis=0)
    expected = f / f.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(fitted(data).model.predict(data), expected, atol=1e-5)


def test_only_the_graph_and_the_training_labels_count():
    data = two_cliques()
    labels = np.concatenate([data.labels[:4], 1 - data.labels[4:]])
    other = replace(data, labels=labels, features=np.ones((12, 1)))
    np.testing.assert_array_equal(*(fitted(d).model.predict(d) for d in (data, other)))


def test_a_node_that_no_label_reaches_has_equal_chances():
    data = replace(two_cliques(), graph=ng.Graph.from_edges([], [], 12))
    np.testing.assert_allclose(fitted(data).model.predict(data)[4:], 0.5)


@pytest.mark.parametrize("recipe", ["paper", "tuned", "consistency"])
def test_one_epoch_is_enough(recipe):
    run = fitted(two_cliques(), recipe)
    assert (run.epochs, run.test_accuracy) == (1, 1)


def test_a_graph_without_training_nodes_is_refused():
    strangers = ng.from_tables(pd.DataFrame({"source": ["ada"], "target": ["bo"]}))
    with pytest.raises(ng.InputError, match="needs training nodes"):
        fitted(two_cliques()).model.predict(strangers)
