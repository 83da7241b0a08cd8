import numpy as np
import pytest

from ngat_np import InputError, exercises
from ngat_np.diagnosis.cases import cases_for
from ngat_np.exercises.bank.custom import EXTRA, shipped
from ngat_np.gradcheck import check
from ngat_np.ops.aggregate import aggregate_backward
from ngat_np.ops.edge_softmax import edge_softmax_backward


def distance_kernel_backward(d_out, cache):
    graph, gaps, widths, scores = cache
    d_gaps = (-d_out * scores**2)[:, None] * 2 * gaps / widths**2
    return graph.sum_by_target(d_gaps - d_gaps[graph.reverse]), -(d_gaps * gaps).sum(0)


def gatv2_scores_backward(d_out, cache):
    graph, z, w_target, w_source, a, sums = cache
    slopes = np.where(sums > 0, 1, 0.2)
    d_sums = np.outer(d_out, a) * slopes
    t, s = graph.sum_by_target(d_sums), graph.sum_by_target(d_sums[graph.reverse])
    return t @ w_target.T + s @ w_source.T, z.T @ t, z.T @ s, d_out @ (slopes * sums)


def dot_product_attention_backward(d_out, cache):
    d_weights, d_values = aggregate_backward(d_out, cache.aggregate)
    d_scores = edge_softmax_backward(d_weights, cache.softmax)
    matrix = cache.graph.matrix(d_scores / cache.keys.shape[1] ** 0.5)
    return matrix @ cache.keys, matrix.T @ cache.queries, d_values


@pytest.mark.parametrize("name", EXTRA)
def test_the_three_without_a_key_can_be_solved_and_failed(name):
    solution = globals()[f"{name}_backward"]
    exercise = shipped()[name]
    assert check(exercise.forward, solution, *cases_for(exercise, 0)[-1].args)
    result = exercises.check_function(name, solution)
    assert result.passed and not result.flags

    def halved(d_out, cache):
        first, *others = solution(d_out, cache)
        return first / 2, *others

    (finding,) = exercises.check_function(name, halved).mistakes
    assert "constant factor: 0.5 times" in finding


GATE = '''"""Let each node decide how much of itself to keep."""
import numpy as np


def gate(z, w):
    """z (N, d), w (d,) -> (N, d)."""
    return z * np.tanh(z @ w)[:, None]


# The secret is the product rule.
def gate_backward(d_out, cache):
    z, w = cache
    t = np.tanh(z @ w)
    d_s = (d_out * z).sum(1) * (1 - t**2)
    return d_out * t[:, None] + np.outer(d_s, w), d_s @ z
'''


@pytest.mark.usefixtures("no_worker")
def test_an_instructors_exercise_is_handed_out_without_its_solution(tmp_path):
    (tmp_path / "gate.py").write_text(GATE)
    options = {"only": ["relu"], "add": [f"{tmp_path / 'gate.py'}=3"]}
    exercises.new(tmp_path / "hw", **options)
    exercises.new(tmp_path / "key", solutions=True, **options)
    (tmp_path / "gate.py").unlink()

    handed_out = "".join(file.read_text() for file in (tmp_path / "hw").rglob("*.py"))
    assert "np.tanh(z @ w)[:, None]" in handed_out
    assert "secret" not in handed_out and "np.outer" not in handed_out
    assert "gate = 3" in (tmp_path / "hw/exercises.toml").read_text()
    assert "name to each step" in exercises.hint("gate", folder=tmp_path / "hw")
    assert exercises.check(tmp_path / "key").summary() == "2 passed, 0 failed, 0 not started"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("def gate(", "def door(", "with the file's name, gate"),
        (", w (d,)", "", "must give the shape of w"),
        ("w (d,)", "w (M,)", "fails on its docstring's shapes"),
        ("return z * np", "return np.random.rand() * z * np", "cannot measure d_z"),
        ("import numpy as np", "import numpy as", "line 2"),
    ],
)
def test_a_forward_that_cannot_be_used_writes_nothing(tmp_path, old, new, message):
    (tmp_path / "gate.py").write_text(GATE.replace(old, new))
    with pytest.raises(InputError, match=message):
        exercises.new(tmp_path / "hw", add=[tmp_path / "gate.py"])
    assert not (tmp_path / "hw").exists()
