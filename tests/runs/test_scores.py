import numpy as np
import pytest

import ngat_np as ng
from ngat_np.runs.scores import score


def test_worked_values():
    split = ["train"] * 4 + ["val"] + ["test"] * 5
    data = ng.from_arrays([[0, 1]], list("abbca" + "aaabb"), split=split)
    scores = score(np.array([0] * 5 + [0, 0, 1, 1, 1]), data)
    assert scores.confusion.tolist() == [[2, 1, 0], [0, 2, 0], [0, 0, 0]]
    assert scores.accuracy == 0.8
    assert scores.majority_accuracy == 0.4  # b is commonest in training, though not in test
    assert scores.macro_f1 == pytest.approx(0.8)  # c is neither true nor predicted
    assert "(a) a    2    1    0" in str(scores) and "Features only" not in str(scores)
