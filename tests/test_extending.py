"""docs/extending.md, run as a reader would, and what can go wrong on the way."""

import json
import re
import shlex
import sys
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import ngat_np as ng
from ngat_np import predict, train
from ngat_np.models import GCN
from ngat_np.recipes import get_recipe

PAGE = (Path(__file__).parents[1] / "docs" / "extending.md").read_text("utf-8")
BLOCKS = re.findall(r"```python\n(.*?)```", PAGE, re.S)
CLUB = ng.load("karate")
QUICK = {"backend": "numpy", "epochs": 3}


@pytest.fixture(autouse=True)
def in_a_folder_with_the_pages_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("mine.py").write_text(BLOCKS[0])


def defined(source=BLOCKS[0]):
    names = {}
    exec(source, names)
    return names["Mine"]


@pytest.mark.filterwarnings("error::ngat_np.InputWarning")
def test_the_page_runs_without_a_private_name(capsys):
    names = {}
    for block in BLOCKS:
        exec(block, names)
    assert "Neighbours by attention" in capsys.readouterr().out
    reference = (Path(__file__).parents[1] / "docs" / "reference.md").read_text("utf-8")
    assert all(f"`{name}`" in reference for name in re.findall(r"from (ngat_np\S*)", PAGE))
    assert not re.findall(r"\._[a-z]", "".join(BLOCKS))
    assert ng.fit(CLUB, names["Skipping"], **QUICK).epochs == 3  # and no warning
    weights = ng.Predictor.load("my-run", model=names["Mine"]).attention()
    assert weights.groupby(["layer", "target"], observed=True).weight.std().mean() > 0.01
    assert sum(map(bool, BLOCKS[0].partition("class")[2].splitlines())) <= 21

    plain = ng.Predictor(ng.fit(CLUB, names["Neighbours"], **QUICK).model, CLUB)
    plain.save("plain")
    again = ng.Predictor.load("plain", model=names["Neighbours"])
    assert again.predictions().equals(plain.predictions())
    with pytest.raises(ng.InputError, match="Neighbours has no attention"):
        again.attention()
    assert again.explain(0).nodes.effect.abs().max() > 0


def test_the_pages_commands_run(capsys):
    commands = re.findall(r"^python -m (ngat_np\.\w+) (.*)", PAGE, re.M)
    assert len(commands) == 3
    for module, flags in commands:
        module += ".__main__" * module.endswith("gradcheck")
        assert import_module(module).main(shlex.split(flags)) == 0
    printed = capsys.readouterr().out
    assert "Mine, recipe tuned" in printed and "Neighbours by attention" in printed
    assert predict.main(["my-run"]) == 2
    assert "--model FILE.py:Mine" in capsys.readouterr().err


def test_the_new_parameter_learns_and_its_attention_is_what_is_reported(ops):
    model = ng.fit(CLUB, defined(), backend=ops, epochs=5, depth=2, weight_decay=0).model
    assert np.abs(model.params["a"] - 1).max() > 1e-3
    p, graph = model.params, CLUB.graph
    z = np.maximum(p["w0"], 0) @ p["w1"]
    z /= np.linalg.norm(z, axis=1, keepdims=True)
    exps = np.exp((z[graph.targets] * z[graph.sources]) @ p["a"])
    expected = exps / graph.sum_by_target(exps)[graph.targets]
    np.testing.assert_allclose(ng.Predictor(model, CLUB).attention().weight, expected, rtol=1e-4)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('{"a": d_a}', '{"a": -d_a}', "of a: backward"),
        ('{"a": d_a}', "{}", "no gradient for the parameter 'a'"),
        ('{"a": d_a}', '{"b": d_a}', "'b', which is no parameter"),
        ('{"a": d_a}', '{"a": d_a[:1]}', r"shape \(1,\), not \(4,\)"),
        (" + d_key", "", "w0, w1, w2, a. Right: theta"),
        (', {"a": d_a}', "", "propagate_backward must return d_z, grads"),
        ('{"a": d_a}', "d_z", "grads is a dict"),
        ("return out, cache", "return out", "propagate must return out, cache"),
    ],
)
def test_a_mistake_fails_the_check_by_name(old, new, message, ops):
    report = ng.check_model(defined(BLOCKS[0].replace(old, new)), backend=ops)
    assert not report.passed
    assert re.search(message, str(report))


def test_training_refuses_a_gradient_that_would_broadcast(ops):
    wrong = defined(BLOCKS[0].replace("d_a}", "d_a[:1]}"))
    with pytest.raises(ng.InputError, match="gradient of shape"):
        ng.fit(CLUB, wrong, backend=ops)


def test_a_parameter_without_effect_is_named():
    class Idle(ng.NGAT):
        def initial_params(self, rng):
            return super().initial_params(rng) | {"spare": 1.0}

        def backward(self, d_logits, cache):
            return super().backward(d_logits, cache) | {"spare": 0.0}

    assert "does not depend on spare" in str(ng.check_model(Idle))


def test_a_check_leaves_a_trained_model_as_it_was(ops):
    model = ng.fit(CLUB, defined(), backend=ops, epochs=2).model
    before, kept = dict(vars(model)), {name: p.copy() for name, p in model.params.items()}
    assert ng.check_model(model).passed
    assert all(vars(model)[name] is value for name, value in before.items())
    assert all(np.array_equal(model.params[name], p) for name, p in kept.items())


def test_a_run_never_loads_as_something_else(ops):
    mine = defined()
    ng.Predictor(ng.fit(CLUB, mine, backend=ops, epochs=5).model, CLUB).save("run")
    ng.Predictor(ng.fit(CLUB, backend=ops, epochs=2).model, CLUB).save("stock")
    edited = defined(BLOCKS[0].replace("(graph, scores)", "(graph, -99 * scores)"))
    for folder, model, message in [
        ("run", None, "your class Mine"),
        ("run", ng.NGAT, "holds the model Mine, not p-ngat"),
        ("run", edited, "does not predict what it did"),
        ("stock", mine, "holds the model p-ngat, not Mine"),
        ("stock", type("p-ngat", (ng.NGAT,), {}), "holds the model p-ngat"),
    ]:
        with pytest.raises(ng.InputError, match=message):
            ng.Predictor.load(folder, model=model)


def test_loading_imports_nothing_that_a_folder_names():
    ng.Predictor(ng.fit(CLUB, **QUICK).model, CLUB).save("run")
    Path("trap.py").write_text("open('sprung', 'w')")
    about = json.loads(Path("run/run.json").read_text())
    for change in ({"model": "trap.py:X"}, {"model": "trap.py:X", "needs": {"class": "trap.X"}}):
        Path("run/run.json").write_text(json.dumps(about | change))
        assert predict.main(["my-run"]) == 2
    assert not Path("sprung").exists()


def test_a_run_with_a_swapped_forward_needs_it_again_but_not_a_swapped_backward(ops):
    def scores(graph, z):
        out, cache = ops.cosine_scores(graph, z)
        return -9 * out, cache

    table = replace(ops, cosine_scores=scores)
    before = ng.Predictor(ng.fit(CLUB, backend=table, epochs=3).model, CLUB)
    before.save("run")
    with pytest.raises(ng.InputError, match="your cosine_scores"):
        ng.Predictor.load("run")
    with pytest.raises(ng.InputError, match="does not predict what it did"):
        ng.Predictor.load("run", replace(ops, cosine_scores=lambda *a: ops.cosine_scores(*a)))
    assert ng.Predictor.load("run", table).predictions().equals(before.predictions())

    table = replace(ops, node_attention_backward=lambda d_out, cache: d_out)
    ng.Predictor(ng.fit(CLUB, backend=table, epochs=3).model, CLUB).save("backward")
    assert not ng.Predictor.load("backward").model.ops.swapped


def test_a_stock_run_that_predicts_otherwise_is_not_loaded_in_silence(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(
            ng.NGAT, "propagate", lambda self, graph, z: self.ops.node_attention(graph, 9 * z)
        )
        ng.Predictor(ng.fit(CLUB, **QUICK).model, CLUB).save("run")
    with pytest.raises(ng.InputError, match="does not predict what it did"):
        ng.Predictor.load("run")


def test_a_subclass_takes_its_ancestors_recipe():
    run = ng.fit(CLUB, type("Mine", (GCN,), {}), **QUICK)
    assert run.model.recipe == get_recipe("tuned", "gcn").changed(epochs=3)


@pytest.mark.parametrize(
    ("model", "message"), [(ng.Model, "no backward and forward"), (int, "subclass of ng.Model")]
)
def test_what_is_no_model_is_refused(model, message):
    with pytest.raises(ng.InputError, match=message):
        ng.fit(CLUB, model)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("mine.py", "", "", "try mine.py:Mine"),
        ("mine.py:Nine", "", "", "try mine.py:Mine"),
        ("yours.py:Mine", "", "", "no Python file yours.py"),
        ("mine.py:Mine", "(ng.NGAT):", "(ng.NGAT)", "mine.py, line 8"),
        ("mine.py:Mine", "ops.normalise(z)", "ops.normalize(z)", "mine.py, line 17"),
    ],
)
def test_a_mistake_in_a_file_is_two_lines(name, old, new, message, capsys):
    Path("mine.py").write_text(BLOCKS[0].replace(old, new))
    assert train.main(["karate", "--model", name, "--backend", "numpy"]) == 2
    error = capsys.readouterr().err
    assert message in error and error.count("\n") <= 2


@pytest.mark.parametrize("name", ["propogate", "Layer", "cosine_scores", "propagation"])
def test_a_method_that_overrides_nothing_stops_the_run(name):
    with pytest.raises(ng.InputError, match=f"Mine.{name} overrides nothing"):
        ng.fit(CLUB, type("Mine", (ng.NGAT,), {name: lambda self: None}), **QUICK)


def test_an_attribute_that_is_a_near_miss_gets_a_warning():
    with pytest.warns(ng.InputWarning, match="did you mean works_on_blocks"):
        ng.fit(CLUB, type("Mine", (ng.NGAT,), {"works_on_block": True}), **QUICK)


def test_a_forward_that_ignores_its_rows_is_told_so():
    class Everyone(ng.NGAT):
        def forward(self, inputs, rows, rng=None):
            return super().forward(inputs, slice(None), rng)

    assert "nodes in `rows`" in str(ng.check_model(Everyone))
    with pytest.raises(ng.InputError, match="nodes in `rows`"):
        ng.fit(CLUB, Everyone, **QUICK)


@pytest.mark.parametrize("name", ["w0", "w1"])
def test_an_overridden_decay_takes_effect(name):
    stiff = type("Stiff", (ng.NGAT,), {"decay": lambda self, n: 100.0 * (n == name)})
    free = type("Free", (ng.NGAT,), {"decay": lambda self, n: 0.0})
    assert (
        ng.fit(CLUB, stiff, **QUICK).history.val_loss
        != ng.fit(CLUB, free, **QUICK).history.val_loss
    )


def test_a_check_warns_of_a_swap_that_it_never_calls():
    table = replace(ng.get_backend("numpy"), cosine_scores_backward=lambda *_: 0)
    with pytest.warns(ng.InputWarning, match="your cosine_scores_backward has no effect"):
        assert ng.check_model("gcn", backend=table)


def test_a_readout_with_a_cache_of_its_own_can_be_explained():
    class Last(ng.NGAT):
        def readout(self, states, rows, rng):
            logits, cache = super().readout(states, rows, rng)
            return logits, [cache]

        def readout_backward(self, d_logits, cache):
            return super().readout_backward(d_logits, cache[0])

    predictor = ng.Predictor(ng.fit(CLUB, Last, **QUICK).model, CLUB)
    assert len(predictor.explain(0).nodes) == 17 and predictor.embeddings().shape == (34, 2)
