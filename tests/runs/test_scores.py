import numpy as np
import pytest

import ngat_np as ng
from ngat_np.metrics import Confusion, Metrics
from ngat_np.runs.scores import Scores
from ngat_np.tasks import Nodes


def scores_of(confusion, **metrics):
    metrics = Metrics(confusion.metrics() | metrics)
    return Scores(Nodes, ng.Model, confusion.counts.sum(), metrics, {}, by_class=confusion)


def of_counts(counts, classes):
    return Confusion.of(*np.divmod(np.repeat(np.arange(4), np.ravel(counts)), 2), classes)


def test_worked_values():
    scores = scores_of(Confusion.of([0, 0, 0, 1, 1], [0, 0, 1, 1, 1], list("abc")))
    assert scores.confusion.tolist() == [[2, 1, 0], [0, 2, 0], [0, 0, 0]]
    assert scores.macro_f1 == pytest.approx(0.8)  # c is neither true nor predicted
    assert "(a) a    2    1    0" in str(scores) and "Features only" not in str(scores)


def test_a_rare_class_is_not_hidden_by_accuracy():
    fraud = of_counts([[95, 0], [4, 1]], ["fine", "fraud"])
    assert "'fraud': 1 found of 5 test nodes; balanced accuracy 60.0%" in str(scores_of(fraud))
    assert "sort the predictions" in str(scores_of(fraud, auc=0.9))
    assert "sort the predictions" not in str(scores_of(fraud, auc=0.4))
    assert "Rarest" not in str(scores_of(of_counts([[9, 1], [4, 4]], ["a", "b"])))


def test_precision_recall_and_f1_of_each_class():
    scores = scores_of(Confusion.of([0, 0, 0, 1, 1], [0, 0, 1, 1, 1], list("abc")))
    expected = [[1, 2 / 3, 0.8, 3], [2 / 3, 1, 0.8, 2], [np.nan, np.nan, np.nan, 0]]
    np.testing.assert_allclose(scores.per_class, expected)
    assert "a      1.000   0.667  0.800       3" in str(scores) and "nan" not in str(scores)


def test_the_majority_is_that_of_the_part_that_is_scored():
    split = ["train"] * 4 + ["val"] + ["test"] * 5
    data = ng.from_arrays([[0, 1]], list("abbca" + "aaabb"), split=split)
    assert Nodes.baselines_for(ng.Model, data, 0) == {"majority": {"accuracy": 0.6}}


def test_a_run_says_when_it_did_not_learn():
    class Dead(ng.NGAT):
        def initial_params(self, rng):
            return {name: 0 * p for name, p in super().initial_params(rng).items()}

    data = ng.load("karate")
    assert "did not learn: it always predicts '0'" in str(ng.assess(ng.fit(data, Dead, epochs=3)))
    assert ng.fit(data, "gcn", epochs=1, lr=0.5).did_not_learn() == "its best epoch was the first"
    assert (
        ng.fit(data, "gcn").did_not_learn()
        == ng.fit(data, "label-propagation").did_not_learn()
        == ""
    )
