import numpy as np
import pytest

from ngat_np.diagnosis.problem import together
from ngat_np.exercises import check_function
from ngat_np.exercises.catalogue import CATALOGUE
from ngat_np.ops.cosine import cosine_scores_backward
from ngat_np.ops.edge_softmax import edge_softmax_backward

OWN = [mistake for mistake in CATALOGUE["edge_attention"] if "." not in mistake.name]


def test_an_answer_with_a_loop_passes():
    def backward(d_out, cache):
        graph, e, cosine, softmax, a, m = cache
        d_z, d_w, d_a = np.zeros_like(d_out), 0, np.zeros_like(a)
        for k, (j, i) in enumerate(zip(graph.sources, graph.targets)):
            d_a[k], passed = d_out[i] @ m[k], np.where(m[k] > 0, a[k] * d_out[i], 0)
            d_z[j] += passed
            d_w = d_w + np.outer(e[k], passed)
        d_scores = edge_softmax_backward(d_a, softmax)
        return d_z + cosine_scores_backward(d_scores, cosine), d_scores @ e, d_w

    result = check_function("edge_attention", backward)
    assert result.passed and not result.flags, result


@pytest.mark.parametrize("mistake", OWN, ids=lambda mistake: mistake.name)
def test_each_mistake_is_told_from_all_the_others(mistake):
    assert check_function("edge_attention", together(mistake)).mistakes == [mistake.message]
