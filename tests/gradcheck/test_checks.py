from dataclasses import fields, replace

import numpy as np
import pytest

import ngat_np as ng
from ngat_np import check_model
from ngat_np.gradcheck import __main__ as command
from ngat_np.gradcheck import check
from ngat_np.gradcheck.cases import small_graph
from ngat_np.training.checks import all_checks

NUMPY = ng.get_backend("numpy")
X = np.random.default_rng(0).standard_normal((5, 3))


@pytest.mark.parametrize(
    "name",
    [
        name if hasattr(NUMPY, name) else pytest.param(name, marks=pytest.mark.slow_on_numba)
        for name in all_checks()
    ],
)
def test_every_backward(ops, name):
    report = all_checks()[name](ops)
    assert report.error < 1e-6, str(report)
    assert report.skipped <= report.checked / 10


def test_no_backward_is_left_without_a_check():
    names = {
        f.name.removesuffix("_backward") for f in fields(NUMPY) if f.name.endswith("_backward")
    }
    assert names <= set(all_checks())


def square(x):
    return x**2, x


def test_one_slightly_wrong_entry_is_found():
    def backward(d_out, x):
        d_x = 2 * x * d_out
        d_x[3, 1] *= 1.0001
        return d_x

    report = check(square, backward, X)
    assert not report
    assert report.index == (3, 1)
    assert report.analytic == pytest.approx(1.0001 * report.numeric)


@pytest.mark.parametrize(
    ("backward", "message"),
    [
        (lambda d, x: (2 * x * d).T, "(3, 5)"),
        (lambda d, x: x * np.nan, "NaN"),
        (lambda d, x: (x, x), "2 gradients"),
        (lambda d, x: 2 * x, "relative error"),
    ],
)
def test_wrong_backwards_fail(backward, message):
    report = check(square, backward, X)
    assert not report
    assert message in str(report)


def test_a_zero_softmax_gradient_fails():
    graph = small_graph()
    assert not check(NUMPY.edge_softmax, lambda d, c: 0 * d, graph, np.zeros(graph.n_edges))


def test_kinks_are_skipped_and_counted():
    x = np.array([-1, 0, 1e-7, -3e-6, 8e-6, 0.5, 2, -2], np.float32)
    report = check(NUMPY.relu, NUMPY.relu_backward, x)
    assert report
    assert (report.checked, report.skipped) == (4, 4)


def test_a_random_forward_cannot_pass():
    rng = np.random.default_rng(0)
    assert "not smooth" in str(check(lambda x: (x * rng.random(), x), lambda d, x: d, X))


@pytest.mark.parametrize("name", ["relu_backward", "node_attention_backward"])
def test_a_planted_bug_fails_the_model_check(ops, name):
    assert not check_model("p-ngat", backend=replace(ops, **{name: lambda d_out, cache: d_out}))


def test_the_command_reports_success_and_failure(capsys, monkeypatch):
    assert command.main(["relu", "linear"]) == 0
    assert "All 4 checks" in capsys.readouterr().out
    broken = replace(NUMPY, relu_backward=lambda d_out, cache: d_out)
    monkeypatch.setattr(command, "get_backend", lambda name: broken)
    assert command.main(["relu"]) == 1
    assert command.main(["rleu"]) == 2
