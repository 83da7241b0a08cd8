import numpy as np
import pytest

from ngat_np.metrics import Confusion, Metrics
from ngat_np.runs.scores import Scores
from ngat_np.tasks import Nodes


def scores_of(confusion, **metrics):
    return Scores(
        Nodes, confusion.counts.sum(), Metrics(confusion.metrics() | metrics), {}, confusion
    )


def test_worked_values():
    scores = scores_of(Confusion.of([0, 0, 0, 1, 1], [0, 0, 1, 1, 1], list("abc")))
    assert scores.confusion.tolist() == [[2, 1, 0], [0, 2, 0], [0, 0, 0]]
    assert scores.macro_f1 == pytest.approx(0.8)  # c is neither true nor predicted
    assert "(a) a    2    1    0" in str(scores) and "Features only" not in str(scores)


def test_a_rare_class_is_not_hidden_by_accuracy():
    fraud = Confusion(["fine", "fraud"], np.array([[95, 0], [4, 1]]))
    assert "'fraud': 1 found of 5 test nodes; balanced accuracy 60.0%" in str(scores_of(fraud))
    assert "sort the predictions" in str(scores_of(fraud, auc=0.9))
    assert "sort the predictions" not in str(scores_of(fraud, auc=0.4))
    assert "Rarest" not in str(scores_of(Confusion(["a", "b"], np.array([[9, 1], [4, 4]]))))
