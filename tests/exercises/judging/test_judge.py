import sys

import numpy as np
import pytest

from ngat_np import InputError, exercises
from ngat_np.diagnosis.cases import cases_for
from ngat_np.exercises import check_function, hint
from ngat_np.exercises.bank.builtin import BUILTIN
from ngat_np.ops.edge_softmax import edge_softmax, edge_softmax_backward
from ngat_np.ops.linear import linear_backward


def untouched(d_out, cache):
    raise NotImplementedError


@pytest.mark.parametrize("function", [untouched, lambda d, c: None, lambda d, c: (None, None)])
def test_not_started(function):
    result = check_function("linear", function)
    assert (result.status, result.passed) == ("not started", False)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda d, c: 1 / 0, "ZeroDivisionError"),
        (lambda d, c: sys.exit(3), "called exit()"),
        (lambda d: d, "takes 1 positional argument"),
        (lambda d, c: d, "Return d_x, d_w: 2 in all, not 1"),
        (lambda d, c: ("x", "y"), "d_x must be an array of numbers"),
    ],
)
def test_what_is_no_answer_fails_without_raising(function, message):
    result = check_function("linear", function)
    assert result.status == "failed" and message in str(result)
    assert not result.mistakes


def test_an_endless_loop_is_stopped_at_its_line(monkeypatch):
    def spin(d_out, cache):
        while True: print("again")  # noqa: E701  # fmt: skip

    monkeypatch.setattr(exercises, "TIME_LIMIT", 0.3)
    tracer = sys.gettrace()
    text = str(check_function("relu", spin))
    assert "endless loop" in text and "while True" in text
    assert sys.gettrace() is tracer


def wrong_from_degree(degree):
    def backward(d, cache):
        graph, a = cache
        d_scores = a * (d - graph.sum_by_target(a * d)[graph.targets])
        return d_scores + (graph.degrees[graph.targets] >= degree)

    return backward


@pytest.mark.parametrize("degree", [1, 2, 3, 4, 5])
def test_the_example_is_the_smallest_graph_and_marks_the_wrong_edges(degree):
    result = check_function("edge_softmax", wrong_from_degree(degree))
    graph = result.example.graph
    assert (graph.n_nodes, graph.n_links) == (degree, degree - 1)
    into_hub = np.flatnonzero(graph.degrees[graph.targets] == degree).tolist()
    assert result.example.wrong_along("E") == into_hub
    assert str(result).count("<- wrong") == len(into_hub)
    assert "sum to zero. In the example you get" in result.law


def test_the_example_can_be_worked_again_from_its_text():
    example = check_function("edge_softmax", wrong_from_degree(3)).example
    given = {}
    exec("\n".join(example.given()), given)
    _, cache = edge_softmax(example.graph, np.array(given["scores"]))
    np.testing.assert_allclose(
        edge_softmax_backward(np.array(given["d_weights"]), cache), example.expected
    )


def test_the_example_names_the_gradient_that_came_in_and_no_step():
    assert list(check_function("node_attention", lambda g, c: -g).example.inputs) == ["z", "d_out"]


def test_no_law_is_named_if_none_is_broken():
    result = check_function("edge_softmax", lambda d, cache: 2 * edge_softmax_backward(d, cache))
    assert not result.passed and not result.law


def test_the_drawing_marks_the_wrong_nodes_only():
    def backward(d_out, cache):
        return d_out * (cache.out > 0) + (np.arange(len(d_out)) == 1)[:, None]

    discs = check_function("relu", backward).figure().axes[0].patches
    assert [disc.get_facecolor() != (1, 1, 1, 1) for disc in discs] == [False, True]


def test_rich_output_has_the_drawing_and_escapes_what_was_printed():
    def backward(d_out, cache):
        print("<b>hello</b>")
        return -d_out

    html = check_function("relu", backward)._repr_html_()
    assert "data:image/png" in html and "&lt;b&gt;hello" in html and "<b>hello" not in html


def numeric(f, x, step):
    unit = np.eye(x.size).reshape(-1, *x.shape) * step
    return np.reshape([(f(x + h) - f(x - h)) / (2 * step) for h in unit], x.shape)


@pytest.mark.parametrize("step", [1e-4, 1e-5, 1e-6])
def test_finite_differences_of_a_rewritten_forward_are_flagged(step):
    def backward(g, cache):
        x, w = cache
        d_x = numeric(lambda x: np.sum(g * (x @ w)), x, step)
        return d_x, numeric(lambda w: np.sum(g * (x @ w)), w, step)

    assert check_function("linear", backward).flags == ["appears to use finite differences"]


def test_a_jacobian_from_many_calls_of_the_forward_is_flagged():
    def backward(g, cache):
        s, steps = np.log(cache.weights), 1e-5 * np.eye(len(g))
        up, down = (
            np.array([edge_softmax(cache.graph, s + h)[0] for h in k * steps]) for k in (1, -1)
        )
        return (up - down) / 2e-5 @ g

    assert check_function("edge_softmax", backward).flags == ["appears to use finite differences"]


def test_calling_the_solution_is_flagged():
    result = check_function("linear", lambda *args: linear_backward(*args))
    assert result.passed and result.flags == ["calls the package's own solution"]


def test_another_seed_gives_other_graphs():
    def graphs(seed):
        return [case.graph.sources.tolist() for case in cases_for(BUILTIN["aggregate"], seed)]

    assert graphs(1) != graphs(2)


@pytest.mark.parametrize("name", exercises.names())
def test_three_different_hints(name):
    assert len({hint(name, step).partition(": ")[2] for step in (1, 2, 3)}) == 3


def test_unknown_names_and_steps():
    assert hint("06_Edge-Softmax.py") == hint("edge_softmax")
    with pytest.raises(InputError, match="did you mean 'normalise'"):
        hint("normalize")
    with pytest.raises(InputError, match="1, 2 and 3"):
        hint("relu", 4)


GATED = '''import numpy as np
def gated(graph, x, gate):
    """x (N, d), gate (N, d) -> (N, d)."""
    return x * np.sign(gate)
'''


@pytest.mark.parametrize(
    ("backward", "passes"),
    [
        (lambda g, c: (g * np.sign(c[2]), None), True),
        (lambda g, c: (None, g * np.sign(c[2]), None), True),
        (lambda g, c: (None, g * np.sign(c[2])), False),
    ],
)
def test_none_is_right_where_the_gradient_is_zero(backward, passes):
    assert check_function("gated", backward, given=GATED).passed == passes


def test_none_alone_is_right_for_a_step():
    step = GATED.replace("x * np.sign(gate)", "np.sign(x * gate)")
    assert check_function("gated", lambda g, c: None, given=step).passed


@pytest.mark.parametrize(("scale", "error"), [(1e-3, 3e-6), (1, 3e-5), (1e6, 50)])
def test_a_row_that_is_marked_wrong_looks_wrong(scale, error):
    given = f'def f(x):\n    "x (N,) -> (N,)"\n    return {scale} * x'
    rows = check_function("f", lambda g, c: scale * g + error, given=given).example.rows()
    wrong = [(expected, actual) for _, expected, actual, is_wrong in rows if is_wrong]
    assert wrong and all(expected != actual for expected, actual in wrong)
