"""Watching records what its definitions say, for any training, and changes nothing."""

import json

import numpy as np
import pandas as pd
import pytest

import ngat_np as ng
from ngat_np import train
from ngat_np.gradcheck.cases import small_graph_set
from ngat_np.models import MODELS
from ngat_np.tasks import nodes
from ngat_np.training.watch import attention_entropy, dead_units, dirichlet_energy

CLUB, QUICK = ng.load("karate"), {"backend": "numpy", "epochs": 3}
CASES = [
    *((name, {}) for name in MODELS),
    *(("p-ngat", {"sampler": x, "batch_size": 3}) for x in ("neighbour", "fastgcn", "ladies")),
    ("p-ngat", {"recipe": "consistency", "averaging": 0.9}),
    ("p-ngat", {"backend": "numba"}),
    ("gat", {"task": "links", "link_dropout": 0.3}),
    ("gin", {"data": small_graph_set(), "batch_size": 2}),
]


@pytest.mark.filterwarnings("ignore:the setting epochs")
@pytest.mark.parametrize(("model", "options"), CASES)
def test_any_training_is_watched_and_stays_the_same(model, options):
    options = {"data": CLUB, "model": model} | QUICK | options
    run, unwatched = ng.fit(**options, watch=True), ng.fit(**options)
    history, params = run.history, run.model.params
    assert history.train_loss == unwatched.history.train_loss and not unwatched.history.watched()
    assert all(np.array_equal(params[name], p) for name, p in unwatched.model.params.items())
    assert list(history.gradient_norms) == [k for k in params if k not in run.model.running]
    assert {len(values) for values in history.columns().values()} == {run.epochs}
    assert 0 <= history.train_accuracy[-1] <= 1
    assert history.dirichlet_energy and np.isfinite(list(history.dirichlet_energy.values())).all()


def test_the_figures_are_those_of_the_step_though_it_runs_on_blocks():
    run = ng.fit(CLUB, "p-ngat", "plain", watch=True, depth=2, weight_decay=1, **QUICK)
    start = ng.NGAT(run.model.recipe, run.model.ops, 34, 2, np.random.default_rng(0))
    inputs, rows = start.prepare(CLUB), CLUB.split.train
    logits, cache = start.forward(inputs, rows)
    _, loss = start.ops.cross_entropy(logits, CLUB.labels[rows])
    for name, grad in start.backward(start.ops.cross_entropy_backward(1.0, loss), cache).items():
        assert run.history.gradient_norms[name][0] == pytest.approx(np.linalg.norm(grad), 1e-4)
    assert run.history.train_accuracy[0] == np.mean(logits.argmax(axis=1) == CLUB.labels[rows])
    energy = dirichlet_energy(CLUB.graph, cache.states[1].astype(float))
    assert run.history.dirichlet_energy[1][0] == pytest.approx(energy)


def test_the_measures_are_their_definitions(uneven_graph):
    graph, h = uneven_graph, np.random.default_rng(0).normal(size=(8, 4))
    w = graph.edge_weights(float) * (graph.sources != graph.targets)
    a, b = h[graph.targets], h[graph.sources]
    expected = w @ ((a - b) ** 2).sum(axis=1) / (w @ (a**2 + b**2).sum(axis=1))
    assert dirichlet_energy(graph, h) == pytest.approx(expected)
    assert dirichlet_energy(graph, 0 * h) == 0
    assert attention_entropy(graph, np.ones((graph.n_edges, 2))) == pytest.approx(1)
    assert attention_entropy(graph, 1.0 * (graph.sources == graph.targets)[:, None]) == 0
    assert dead_units(h * [1e-9, 1, 0, 0] + [0, 0, 0, -1]) == 0.5


def test_a_large_graph_on_samples_is_measured_on_a_part(monkeypatch):
    monkeypatch.setattr(nodes, "LARGE", 10)
    monkeypatch.setattr(nodes, "WATCHED_NODES", 5)
    run = ng.fit(CLUB, "gat", sampler="neighbour", watch=True, **QUICK)
    assert nodes.Nodes(run.model, CLUB, 0).watched_part()[0].n_nodes < 12
    assert list(run.history.attention_entropy) == [1, 2]


class Bare(ng.Model):
    def initial_params(self, rng):
        return {"w": ng.glorot(self.n_features, self.n_classes, rng)}

    def forward(self, inputs, rows, rng=None):
        z, embed = self.ops.embed(inputs.features, self.params["w"])
        z, attend = self.ops.node_attention(inputs.graph, z)
        z, squash = self.ops.tanh(z)
        return z[rows], (rows, len(z), embed, attend, squash)

    def backward(self, d_logits, cache):
        rows, n, embed, attend, squash = cache
        d_z = self.ops.tanh_backward(ng.all_rows(d_logits, rows, n), squash)
        return {"w": self.ops.embed_backward(self.ops.node_attention_backward(d_z, attend), embed)}


def test_a_model_that_reports_nothing_is_watched_through_its_ops():
    history = ng.fit(CLUB, Bare, watch=True, **QUICK).history
    assert list(history.attention_entropy) == list(history.dead_units) == [1]
    wrong = type("Wrong", (Bare,), {"layer_states": lambda self, cache: [np.ones((3, 2))]})
    with pytest.raises(ng.InputError, match="a row for each node"):
        ng.fit(CLUB, wrong, watch=True, **QUICK)
    with pytest.raises(ng.InputError, match="watch=True"):
        ng.plot_watch(ng.fit(CLUB, Bare, **QUICK))


class ActivatesFirst(Bare):
    def forward(self, inputs, rows, rng=None):
        self.ops.relu(inputs.features.toarray())
        self.ops.node_attention(inputs.graph, inputs.features.toarray())
        return super().forward(inputs, rows, rng)


class KeepsATuple(ng.NGAT):
    def propagate(self, graph, z):
        out, cache = super().propagate(graph, z)
        return out, (cache,)

    def propagate_backward(self, d_out, cache):
        return super().propagate_backward(d_out, *cache)


def test_a_state_is_numbered_by_the_attentions_before_it():
    history = ng.fit(CLUB, ActivatesFirst, watch=True, **QUICK).history
    assert (list(history.attention_entropy), list(history.dead_units)) == ([1, 2], [0, 2])


def test_attention_is_seen_though_only_the_states_are_reported():
    mine, ours = (ng.fit(CLUB, x, watch=True, **QUICK).history for x in (KeepsATuple, "p-ngat"))
    assert list(mine.attention_entropy) == [1, 2, 3, 4, 5]
    assert mine.attention_entropy[1] == pytest.approx(ours.attention_entropy[1])


def test_the_command_keeps_the_picture_and_the_numbers(tmp_path, capsys):
    flags = [
        "karate",
        "--recipe",
        "plain",
        "--watch",
        "--runs",
        "2",
        "--epochs",
        "3",
        "--backend",
        "numpy",
        "--out",
    ]
    assert train.main([*flags, str(tmp_path)]) == 0
    assert "Dead units" in capsys.readouterr().out and (tmp_path / "watch.png").is_file()
    assert len(json.loads((tmp_path / "metrics.json").read_text())["watch"]["dead_units[5]"]) == 3
    runs = [ng.fit(CLUB, "p-ngat", "plain", seed, watch=True, **QUICK) for seed in (0, 1)]
    kept = pd.read_csv(tmp_path / "curves.csv").query("seed == 1")
    for name, values in runs[1].history.columns().items():
        assert np.allclose(kept[name], values, rtol=1e-5)
    lines = ng.plot_curves({"folder": tmp_path, "runs": runs}, "train_loss").axes[0].lines
    mean = np.mean([run.history.train_loss for run in runs], axis=0)
    assert np.allclose(lines[1].get_ydata(), mean) and np.allclose(lines[3].get_ydata(), mean)
    figure = ng.plot_curves({"file": tmp_path / "curves.csv"}, ["train_loss", "val_auc"])
    assert len(figure.axes) == 2 and np.allclose(figure.axes[0].lines[1].get_ydata(), mean)
