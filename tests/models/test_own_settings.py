"""A number that a class declares, through `fit`, the check, a sweep, the command and a folder."""

import json
import sys

import numpy as np
import pytest

import ngat_np as ng
from ngat_np import train
from ngat_np.gradcheck import __main__ as gradcheck
from ngat_np.gradcheck.cases import small_graph_set
from ngat_np.tasks import TASKS

SOURCE = """
import ngat_np as ng

class Blend(ng.Model):
    alpha, K, mixes, idle, scaling, temperature, words = 0.1, 1, True, 3, 1.0, 1.0, "text"

    def initial_params(self, rng):
        return {"w": self.scaling * ng.glorot(self.n_features, self.n_classes, rng)}

    def forward(self, inputs, rows, rng=None):
        z, embed = self.ops.embed(inputs.features, self.params["w"])
        mean, mix = self.ops.convolve(inputs.graph, z)
        out = self.K * (self.alpha * z + self.mixes * mean) / self.temperature
        return out[rows], (rows, len(z), embed, mix)

    def backward(self, d_logits, cache):
        rows, n, embed, mix = cache
        d_out = self.K * ng.all_rows(d_logits, rows, n) / self.temperature
        d_z = 0.1 * d_out + self.mixes * self.ops.convolve_backward(d_out, mix)  # right at 0.1 only
        return {"w": self.ops.embed_backward(d_z, embed)}
"""
CLUB, QUICK = ng.load("karate"), {"backend": "numpy", "epochs": 2}


def defined(source=SOURCE):
    exec(source, names := {})
    return names["Blend"]


Blend = defined()
pytestmark = pytest.mark.filterwarnings("error::ngat_np.InputWarning")


@pytest.mark.parametrize("task", ["nodes", "links"])
def test_a_value_acts_as_a_subclass_would_and_leaves_the_class_alone(task):
    run = ng.fit(CLUB, Blend, task=task, alpha=np.float64(0.7), K=2.0, **QUICK)
    same = ng.fit(CLUB, defined(SOURCE.replace("0.1, 1,", "0.7, 2,")), task=task, **QUICK)
    again = ng.fit(CLUB, Blend, run.model.recipe, task=task, backend="numpy")
    assert run.history.train_loss == same.history.train_loss == again.history.train_loss
    assert (Blend.alpha, type(run.model.encoder.K), type(run.model.encoder)) == (0.1, int, Blend)


def test_a_name_that_the_recipe_has_too():
    model = ng.fit(CLUB, Blend, temperature=2, scaling=3, **QUICK).model
    assert (model.temperature, model.recipe.temperature, model.scaling) == (2, 2, 3)
    model = ng.fit(CLUB, Blend, scaling="length", **QUICK).model
    assert (model.scaling, model.recipe.scaling) == (1, "length")


@pytest.mark.parametrize(
    ("model", "setting", "message"),
    [
        (Blend, {"alpah": 1}, "did you mean 'alpha'"),
        (Blend, {"alpha": "high"}, "alpha must be a finite number"),
        (Blend, {"alpha": np.nan}, "alpha must be a finite number"),
        (Blend, {"alpha": 1, "Alpha": 2}, "alpha is given twice"),
        (type("Fixed", (Blend,), {"n_classes": 2}), {"n_classes": 3}, "cannot be set"),
        (Blend, {"mixes": 2}, "True or False"),
        (Blend, {"words": 2}, "Blend.words cannot be set"),
        ("gcn", {"works_on_blocks": False}, "cannot be set"),
        ("gcn", {"alpha": 1}, "unknown setting"),
        ("vanilla-gnn", {"contraction": 1}, "between 0 and 1"),
        ("dgi", {"probe_epochs": 2}, "at most half"),
        ("dgi", {"probe_lr": -1}, "above 0"),
        ("adalnet", {"lanczos_steps": 0.5}, "whole number"),
    ],
)
def test_a_wrong_setting_is_refused(model, setting, message):
    with pytest.raises(ng.InputError, match=message):
        ng.fit(CLUB, model, **setting, **QUICK)


def test_a_setting_that_nothing_reads_is_named():
    with pytest.warns(ng.InputWarning, match="idle has no effect"):
        run = ng.fit(CLUB, Blend, idle=4, **QUICK)
    with pytest.warns(ng.InputWarning, match="GCN does not declare it"):
        ng.fit(CLUB, "gcn", run.model.recipe, backend="numpy")
    assert ng.fit(CLUB, "gcn", power=1, **QUICK).model.power == 1


class Wide(ng.NGAT):
    hidden = 8

    def initial_params(self, rng):
        hidden = self.recipe.hidden
        return super().initial_params(rng) | {"w1": np.eye(hidden)}


class Stubborn(Blend):
    def initial_params(self, rng):
        self.alpha = np.float32(0.1)
        return super().initial_params(rng)


def test_a_value_that_is_lost_is_named():
    with pytest.warns(ng.InputWarning, match="Wide.hidden = 8 has no effect.* has 32"):
        ng.fit(CLUB, Wide, **QUICK)
    assert ng.fit(CLUB, Wide, hidden=8, **QUICK).model.params["w1"].shape == (8, 8)
    with pytest.warns(ng.InputWarning, match="alpha is 0.5, but Stubborn's own code"):
        ng.fit(CLUB, Stubborn, alpha=0.5, **QUICK)
    ng.fit(CLUB, Stubborn, alpha=0.1, **QUICK)


def test_plain_also_ends_a_dropout_that_the_class_declares():
    drops = type("Drops", (Blend,), {"dropout": 0.5})
    assert ng.fit(CLUB, drops, "plain", **QUICK).model.dropout == 0


def test_the_check_runs_with_the_value():
    assert ng.check_model(Blend, K=2)
    assert not ng.check_model(Blend, alpha=0.2)
    assert not ng.check_model(ng.fit(CLUB, Blend, alpha=0.2, **QUICK).model)


def test_a_sweep_tells_values_apart_and_finds_them_again(tmp_path):
    out = tmp_path / "sweep.csv"
    for alphas in ([0.1, 5], [5, 0.1, 9]):
        frame = ng.sweep(CLUB, ["sgc", Blend], alpha=alphas, out=out, jobs=1, **QUICK)
    assert frame.model.tolist() == ["sgc", "Blend", "Blend", "Blend"]
    assert frame.alpha.fillna(-1).tolist() == [-1, 5, 0.1, 9]
    assert len(out.read_text().splitlines()) == 1 + 4
    direct = ng.fit(CLUB, Blend, alpha=5, **QUICK)
    assert frame.test_accuracy[1] == round(direct.test_accuracy, 4)
    assert len(ng.compare(frame)) == 4


def test_the_command_sets_it_and_the_folder_keeps_it(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "mine.py").write_text(SOURCE)
    flags = ["karate", "--model", f"{tmp_path}/mine.py:Blend", "--backend", "numpy", "--epochs=2"]
    assert train.main([*flags, "--set", "alpha=0.2", "--set", "mixes=false", "--json"]) == 0
    own = json.loads(capsys.readouterr().out)["own_settings"]
    assert (own["alpha"], own["mixes"], own["K"]) == (0.2, False, 1)
    check = [flags[2], "--backend", "numpy", "--set"]
    assert [gradcheck.main([*check, x]) for x in ("K=2", "alpha=0.2", "beta=1")] == [0, 1, 2]
    assert gradcheck.main(["relu", *check, "K=2"]) == 2
    for wrong in ("alpha", "alpha=x", "beta=1", "epochs=3", "seed=1"):
        assert train.main([*flags, "--set", wrong]) == 2

    ng.Predictor(ng.fit(CLUB, Blend, alpha=0.2, **QUICK).model, CLUB).save(tmp_path / "run")
    other_defaults = defined(SOURCE.replace("0.1, 1,", "0.7, 2,"))
    loaded = ng.Predictor.load(tmp_path / "run", model=other_defaults).model
    assert (loaded.alpha, loaded.K) == (0.2, 1)


@pytest.mark.parametrize("task", [task for name, task in TASKS.items() if name != "embed"])
def test_a_model_from_nothing_gets_dropout_and_plain_has_none(task):
    data = small_graph_set() if task.name == "graphs" else CLUB
    assert task.recipe("tuned", Blend, data).dropout >= 0.2
    assert task.recipe("tuned", type("Mine", (ng.NGAT,), {}), data).dropout == 0
    plain = task.recipe("plain", Blend, data).as_dict()
    assert not any(value for name, value in plain.items() if name.endswith(("dropout", "decay")))
    assert plain["patience"] == 200


@pytest.mark.parametrize("rows", [[3, 0], [1, 1, -3], slice(1, 3), np.arange(4) > 1, []])
def test_all_rows_is_the_backward_of_indexing(rows):
    picks = np.eye(4)[rows]
    d_rows = np.random.default_rng(0).normal(size=(len(picks), 2, 3))
    assert np.allclose(ng.all_rows(d_rows, rows, 4), np.tensordot(picks.T, d_rows, 1))
