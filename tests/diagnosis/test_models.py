"""`check_model` on users' models, right and with a planted mistake."""

import runpy
from dataclasses import replace

import numpy as np
import pytest
from graph_sets import rings_and_cliques
from IPython.core.interactiveshell import InteractiveShell

import ngat_np as ng
from ngat_np.diagnosis.models import mending

SOURCE = """
from types import SimpleNamespace

import numpy as np

import ngat_np as ng


def bend_backward(d_out, out):
    return d_out * (1 - out**2)


class Mine(ng.Model):
    keep = 0.3

    def initial_params(self, rng):
        shapes = {"w0": (self.n_features, 4), "key": (4, 4), "out": (4, self.n_classes), "e": (1,)}
        return {name: rng.normal(0, 0.5, shape) for name, shape in shapes.items()}

    def mix(self, graph, h):
        c = SimpleNamespace(graph=graph, h=h, k=h @ self.params["key"])
        c.logs = np.log(graph.edge_weights(float))
        scores, c.dot = self.ops.edge_dot(graph, h, c.k)
        c.a, c.share = self.ops.edge_softmax(graph, scores + self.params["e"] * c.logs)
        c.plain = graph.matrix(np.ones(graph.n_edges))
        c.out = np.tanh(graph.matrix(c.a) @ h + c.plain @ h / 9)
        return self.keep * h + c.out, c

    def mix_backward(self, d_out, c):
        d_sum = bend_backward(d_out, c.out)
        d_a = np.sum(d_sum[c.graph.targets] * c.h[c.graph.sources], axis=1)
        d_scores = self.ops.edge_softmax_backward(d_a, c.share)
        d_q, d_k = self.ops.edge_dot_backward(d_scores, c.dot)
        d_h = self.keep * d_out + d_q + d_k @ self.params["key"].T
        d_h += c.graph.matrix(c.a).T @ d_sum + c.plain.T @ d_sum / 9
        return d_h, {"key": c.h.T @ d_k, "e": np.array([c.logs @ d_scores])}

    def forward(self, inputs, rows, rng=None):
        h, embed = self.ops.embed(inputs.features, self.params["w0"])
        h, drop = self.ops.dropout(h, self.recipe.dropout, rng)
        h, mix = self.mix(inputs.graph, h)
        logits, linear = self.ops.linear(h[rows], self.params["out"])
        return logits, (rows, h.shape, embed, drop, mix, linear)

    def backward(self, d_logits, cache):
        rows, shape, embed, drop, mix, linear = cache
        d_h = np.zeros(shape)
        d_h[rows], d_w = self.ops.linear_backward(d_logits, linear)
        d_h, grads = self.mix_backward(d_h, mix)
        d_w0 = self.ops.embed_backward(self.ops.dropout_backward(d_h, drop), embed)
        return grads | {"w0": d_w0, "out": d_w}
"""


@pytest.fixture(autouse=True)
def quick_search(monkeypatch):
    monkeypatch.setattr(mending, "RIVALS", 0.1)
    monkeypatch.setattr(mending, "EFFORT", 30)  # a slow machine must find the same


@pytest.fixture
def written(tmp_path):
    def write(*changes):
        text = SOURCE
        for old, new in zip(changes[::2], changes[1::2]):
            assert text.count(old) == 1
            text = text.replace(old, new)
        (tmp_path / "mine.py").write_text(text)
        return runpy.run_path(str(tmp_path / "mine.py"))["Mine"]

    return write


def line_of(text):
    return SOURCE[: SOURCE.index(text)].count("\n") + 1


@pytest.mark.parametrize("task", ["nodes", "links", "graphs"])
def test_a_right_model_passes_and_the_report_says_on_what(written, task):
    report = ng.check_model(written(), task=task)
    assert report.passed and not report.findings and not report.idle
    assert "an undirected graph, a directed graph and a weighted graph" in str(report)


@pytest.mark.parametrize(
    ("old", "new", "pair", "kind", "where"),
    [
        ("d_sum[c.graph.targets]", "d_sum[c.graph.sources]", "mix", "wrong end", "an undirected"),
        ("c.plain.T @", "c.plain @", "mix", "needs a transpose", "a directed"),
        ("[c.logs @ d_scores]", "[-c.logs @ d_scores]", "mix", "wrong sign", "a weighted"),
        ("self.keep * d_out", "d_out", "mix", "lacks the factor `self.keep`", "an undirected"),
        (" + d_q +", " +", "mix", "lacks the term `d_q`", "an undirected"),
        ("c.h.T @ d_k", "c.h.T @ d_k / 1.7", "mix", "should not divide", "an undirected"),
        ("(1 - out**2)", "(1 + out**2)", "mix", "should subtract", "an undirected"),
        ("self.ops.dropout_backward(d_h, drop)", "d_h", "forward", "dropout_b", "an undirected"),
    ],
)
def test_a_mistake_is_named_with_its_pair_and_its_line(written, old, new, pair, kind, where):
    mine = written(old, new)
    codes = mine.mix_backward.__code__, mine.backward.__code__
    report = ng.check_model(mine)
    assert not report and report.failed_on.startswith(where)
    assert report.findings[0].startswith(f"The first wrong pair is {pair} and")
    assert "mine.py" in report.findings[1] and f"line {line_of(old)}:" in report.findings[1]
    assert kind in report.findings[1]
    assert codes == (mine.mix_backward.__code__, mine.backward.__code__)


def test_with_two_mistakes_it_names_the_pair_and_no_line(written, monkeypatch):
    monkeypatch.setattr(mending, "EFFORT", 0.5)
    report = ng.check_model(written(" + d_q +", " - d_q +", "c.h.T @ d_k", "d_k.T @ c.h"))
    assert "mix and mix_backward" in report.findings[0] and "cannot be told" in report.findings[1]


def test_a_class_in_a_notebooks_cell_that_calls_super():
    shell = InteractiveShell()
    shell.run_cell(
        "import ngat_np as ng\n"
        "class Half(ng.NGAT):\n"
        "    def propagate(self, graph, z):\n"
        "        return super().propagate(graph, 0.37 * z)\n"
        "    def propagate_backward(self, d_out, cache):\n"
        "        d_z, grads = super().propagate_backward(d_out, cache)\n"
        "        return 0.73 * d_z, grads\n"
    )
    text = str(ng.check_model(shell.user_ns["Half"]))
    assert "propagate_backward" in text and "multiplied by 0.5068" in text and "line 7" in text


def test_a_wrong_shape_names_the_op_the_shapes_and_the_line(written):
    mine = written("edge_dot(graph, h, c.k)", "edge_dot(graph, h, c.k[:, :3])")
    text = str(ng.check_model(mine))
    assert "in edge_dot, expected an array of shape (8, 3), not (8, 4)" in text
    assert f"In mix, line {line_of('edge_dot(graph')}: scores, c.dot" in text
    with pytest.raises(ng.InputError, match="in edge_dot, expected"):
        ng.fit(ng.load("karate"), mine, backend="numpy")


def test_a_model_for_undirected_graphs_says_so_and_passes(written):
    mine = written("c.plain.T @", "c.plain @", "keep = 0.3", "keep, needs_symmetry = 0.3, True")
    report = ng.check_model(mine)
    assert report and report.refused == ("a directed graph",)


def test_a_mistake_that_only_the_users_data_shows(written):
    class Wide(written()):
        def backward(self, d_logits, cache):
            grads = super().backward(d_logits, cache)
            grads["w0"][5:] *= 2
            return grads

    assert ng.check_model(Wide)
    assert ng.check_model(Wide, data=ng.load("karate")).failed_on == "a part of your data"
    assert "a part of your data" in ng.check_model(written(), data=rings_and_cliques()).covered


def test_a_backward_without_effect_is_no_pass():
    class Unused(ng.NGAT):
        def propagate_backward(self, d_out, cache):
            return -7 * d_out, {}

    report = ng.check_model(Unused, depth=1)
    assert not report and "propagate_backward had no effect" in str(report)


def test_a_forward_without_its_backward_and_one_that_keeps_state():
    class Lone(ng.NGAT):
        def activate(self, x):
            return super().activate(2 * x)

    class Forgetful(ng.NGAT):
        def activate(self, x):
            self.x = x
            return x**2, None

        def activate_backward(self, d_out, cache):
            return 2 * self.x * d_out

    assert "has no activate_backward of its own" in str(ng.check_model(Lone))
    assert "leaves `self.x` on the model" in str(ng.check_model(Forgetful))


@pytest.mark.parametrize("rounds", [1, 3])
def test_wrong_rounds_fail(rounds):
    report = ng.check_model(type("Miscounted", (ng.NGAT,), {"rounds": rounds}))
    assert not report and f"rounds is {rounds}" in str(report)


def test_a_claim_of_blocks_is_checked_forward_and_backward():
    class Residual(ng.NGAT):
        works_on_blocks = True

        def propagate(self, graph, z):
            out, cache = super().propagate(graph, z)
            return out + z[: graph.n_nodes], cache

        def propagate_backward(self, d_out, cache):
            return super().propagate_backward(d_out, cache)[0] + d_out, {}

    class Centred(ng.NGAT):
        works_on_blocks = True

        def propagate(self, graph, z):
            return super().propagate(graph, z - z.mean(axis=0))

    assert ng.check_model(Residual).failed_on == "sampled blocks"
    assert "says works_on_blocks, but" in str(ng.check_model(Centred))


def test_an_encoder_that_depends_on_its_batch_is_refused():
    class Centred(ng.NGAT):
        def propagate(self, graph, z):
            return super().propagate(graph, z - z.mean(axis=0))

    with pytest.raises(ng.InputError, match="others in its batch"):
        ng.check_model(Centred, task="graphs")


def test_a_swapped_op_is_named():
    table = replace(ng.get_backend("numpy"), relu_backward=lambda d_out, cache: np.array(d_out))
    assert "your table's relu and relu_backward" in str(ng.check_model("p-ngat", backend=table))


def test_an_encoder_that_starts_from_zeros_leaves_the_heads_gradients_alone():
    class Zeros(ng.NGAT):
        def backward(self, d_logits, cache):
            zeros = {name: np.zeros_like(p) for name, p in self.params.items()}
            return zeros | super().backward(d_logits, cache)

    assert ng.check_model(Zeros, task="graphs")


def test_a_right_readout_is_not_blamed_for_another_pair():
    class Mean(ng.NGAT):
        default_aggregator = "mean"

        def readout(self, states, rows, rng):
            x = sum(h[rows] for h in states)
            return x @ self.params["classifier"], x

        def readout_backward(self, d_logits, x):
            d_x = d_logits @ self.params["classifier"].T
            return [d_x] * self.recipe.depth, {"classifier": x.T @ d_logits}

        def activate_backward(self, d_out, cache):
            return -super().activate_backward(d_out, cache)

    findings = ng.check_model(Mean).findings
    assert "pair is activate and" in findings[0] and "wrong sign" in findings[1]


def test_no_line_is_blamed_where_finite_differences_cannot_judge(written):
    report = ng.check_model(written("return logits, (", "return logits.astype('f4'), ("))
    assert "not smooth" in str(report) and not report.findings


def test_two_rates_that_were_mixed_up_show(written):
    wrong = "drop._replace(rate=self.recipe.input_dropout)"
    assert not ng.check_model(written("(d_h, drop)", f"(d_h, {wrong})"), hidden=4).passed


@pytest.mark.parametrize("name", ["activation", "backward_propagate", "propagate_grad"])
def test_a_step_under_another_name_stops_the_check(name):
    with pytest.raises(ng.InputError, match="overrides nothing"):
        ng.check_model(type("Mine", (ng.NGAT,), {name: lambda self: None}))


def test_helpers_and_a_pair_that_is_switched_off_are_no_fault():
    names = "get_attention", "propagate_old", "gate", "gate_backward"
    assert ng.check_model(type("Mine", (ng.NGAT,), dict.fromkeys(names, lambda self: None)))
