import inspect
import os
import subprocess
import sys

import numpy as np
import pytest
from cells import slow

from ngat_np import InputError, exercises
from ngat_np.data import synthetic
from ngat_np.exercises.__main__ import main
from ngat_np.exercises.bank.builtin import BUILTIN
from ngat_np.exercises.handouts.handout import TODO


def solve(folder, name, body):
    (file,) = folder.glob(f"[0-9][0-9]_{name}.py")
    lines = "\n".join(f"    {line}" for line in body.splitlines())
    file.write_text(file.read_text("utf-8").replace(TODO, lines), "utf-8")
    return file


@pytest.fixture(scope="module")
def key(tmp_path_factory):
    folder = tmp_path_factory.mktemp("key")
    exercises.new(folder, only=list(BUILTIN), solutions=True)
    return folder


@pytest.mark.usefixtures("no_worker")
def test_a_new_folder_has_the_real_forwards_and_nothing_started(tmp_path):
    exercises.new(tmp_path)
    count = len(exercises.names())
    assert exercises.check(tmp_path).summary() == f"0 passed, 0 failed, {count} not started"
    text, exercise = (tmp_path / "06_edge_softmax.py").read_text("utf-8"), BUILTIN["edge_softmax"]
    assert inspect.getsource(exercise.forward) in text
    assert inspect.getsource(exercise.reference).splitlines()[-1] not in text


def test_the_solutions_pass_unflagged(key):
    results = exercises.check(key, seed=5)
    assert results.passed and not any(result.flags for result in results.values()), results


def test_new_restores_what_is_missing_and_overwrites_nothing(tmp_path):
    exercises.new(tmp_path, only=["linear=2,relu=0.5", "adam"], seed=4)
    (tmp_path / "01_linear.py").rename(tmp_path / "linear.py")
    (tmp_path / "02_relu.py").write_text("my work")
    (tmp_path / "03_adam.py").unlink()
    exercises.new(tmp_path, solutions=True)
    assert (tmp_path / "02_relu.py").read_text() == "my work"
    assert (tmp_path / "03_adam.py").exists() and not (tmp_path / "01_linear.py").exists()
    with pytest.raises(InputError, match="other settings"):
        exercises.new(tmp_path, seed=5)


@pytest.mark.slow
def test_each_accident_fails_its_own_exercise_at_its_line(tmp_path):
    folder = tmp_path / "José"
    accidents = {
        "linear": ("return d_out @ (", "SyntaxError"),
        "relu": ("import sys; sys.exit()", "called exit()"),
        "dropout": ("while True: pass", "endless loop"),
        "cross_entropy": ("import time; time.sleep(99)", "endless loop"),
        "aggregate": ("return input()", "EOFError"),
        "edge_softmax": ("return d_weights[999]", "IndexError"),
    }
    exercises.new(folder, only=[*accidents, "cosine_scores", "adam", "normalise"])
    manifest = folder / "exercises.toml"
    manifest.write_text(manifest.read_text().replace("time_limit = 10", "time_limit = 0.7"))
    for name, (line, _) in accidents.items():
        solve(folder, name, line)
    solve(folder, "normalise", "import os; os._exit(1)")
    (folder / "08_adam.py").write_text("x = 1")
    solve(
        folder,
        "cosine_scores",
        "m = cache.graph.matrix(d_scores)\n"
        "return normalise_backward((m + m.T) @ cache.unit.u, cache.unit)",
    )

    results = exercises.check(folder)
    for name, (line, cause) in accidents.items():
        problem = results[name].problem
        assert cause in problem and f"_{name}.py, line" in problem and line in problem, problem
    assert "Python ended" in results["normalise"].problem
    assert "no function adam_step" in results["adam"].problem
    assert results.summary() == "1 passed, 8 failed, 0 not started"


@pytest.mark.usefixtures("no_worker")
def test_a_cache_may_be_changed_but_not_the_output(tmp_path):
    exercises.new(tmp_path, only=["relu", "linear"])
    (tmp_path / "01_relu.py").write_bytes(
        b"\xef\xbb\xbfdef relu(x): return x.clip(0), {'x': x}\r\n"
        b"def relu_backward(g, cache): return g * (cache['x'] > 0)\r\n"
    )
    (tmp_path / "02_linear.py").write_text(
        "def linear(x, w): return 0 * x @ w, (x, w)\n"
        "def linear_backward(g, cache): return 0 * cache[0], 0 * cache[1]\n"
    )
    results = exercises.check(tmp_path)
    assert results["relu"].passed and "no longer gives" in results["linear"].problem


FORMAT_1_MODEL = """
from collections import namedtuple
from ngat_np.arrays import Array, Rows
from ngat_np.models.base import Inputs, Params, all_rows
from ngat_np.models.readout import ReadoutCache
from ngat_np.ops.dropout import draw_mask
from ngat_np.optim import flush

Layer = namedtuple("Layer", "linear activate dropout")

def model_forward(model, inputs, rows, rng=None):
    h, linear = model.first_layer(inputs, rng)
    h, activate = model.activate(h)
    h, dropout = model.ops.dropout(h, model.recipe.embedding_dropout, rng)
    states, layers = [h], [Layer(linear, activate, dropout)]
    for k in range(1, model.recipe.depth):
        w = model.params[f"w{k}"]
        h, cache = model.layer_pair[0](inputs.graph, h, w, model.recipe.dropout, rng)
        states, layers = [*states, h], [*layers, cache]
    logits, readout = model.readout(states, rows, rng)
    return logits, (rows, inputs.graph.n_nodes, layers, readout)

def model_backward(model, d_logits, cache):
    rows, n, layers, readout = cache
    d_states, grads = model.readout_backward(d_logits, readout)
    d_h = all_rows(d_states[-1], rows, n)
    for k in range(len(layers) - 1, 0, -1):
        d_h, grads[f"w{k}"] = model.layer_backward(d_h, layers[k])
        d_h[rows] += d_states[k - 1]
    d_h = model.ops.dropout_backward(d_h, layers[0].dropout)
    d_h = model.activate_backward(d_h, layers[0].activate)
    return grads | {"w0": model.first_layer_backward(d_h, layers[0].linear)}
"""


@pytest.mark.usefixtures("no_worker")
def test_what_a_folder_of_format_1_calls_still_works(tmp_path):
    (tmp_path / "exercises.toml").write_text("\ufeffformat = 1\n[Points]\nModel = 2\n", "utf-8")
    (tmp_path / "13_model.py").write_text(FORMAT_1_MODEL)
    assert exercises.check(tmp_path)["model"].passed
    both = exercises.train(tmp_path, synthetic(140), model="np-ngat", epochs=2)
    assert both.used == {"model"} and both.yours.model.aggregator == "nonparametric"
    np.testing.assert_allclose(both.yours.history.val_loss, both.reference.history.val_loss, 1e-5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format = 2", "later ngat_np"),
        ("format = 1\n[points]", "lists no exercise"),
        ("format = 1\n[points]\nrelu = 1,5", "line 3"),
        ("format = 1\n[points]\nrelu = -1", "points of relu"),
        ("format = 1\n[points]\nrelo = 1", "did you mean 'relu'"),
        ("format = 1\nsead = 1\n[points]\nrelu = 1", "did you mean 'seed'"),
        ("format = 1\nseed = 0.5\n[points]\nrelu = 1", "seed must be"),
    ],
)
def test_a_bad_manifest_is_named(tmp_path, capsys, text, message):
    (tmp_path / "exercises.toml").write_text(text)
    assert main(["check", str(tmp_path)]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.usefixtures("no_worker")
@slow
def test_the_command_draws_a_failure_and_pytest_agrees(tmp_path, capsys):
    assert main(["new", str(tmp_path), "--only", "relu", "linear"]) == 0
    solve(tmp_path, "relu", "return d_out")
    solve(tmp_path, "linear", "return d_out @ cache.w.T, cache.x.T @ d_out")
    assert main(["check", str(tmp_path)]) == 1
    assert "1 passed, 1 failed" in capsys.readouterr().out
    assert [file.name for file in (tmp_path / "feedback").iterdir()] == ["relu.png"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest"],
        cwd=tmp_path,
        env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
    )
    assert b"1 failed, 1 passed" in done.stdout and b"where the ReLU is off" in done.stdout


@pytest.mark.parametrize(
    ("model", "unused"), [("p-ngat", "nonparametric"), ("np-ngat", "parametric")]
)
@pytest.mark.usefixtures("no_worker")
def test_training_with_right_functions_follows_the_reference(key, model, unused):
    both = exercises.train(key, synthetic(140), model=model, epochs=4)
    assert set(BUILTIN) - both.used == {f"{unused}_attention"}
    np.testing.assert_allclose(both.yours.history.val_loss, both.reference.history.val_loss, 1e-5)


@pytest.mark.usefixtures("no_worker")
def test_training_reaches_a_wrong_step_inside_the_packages_node_attention(tmp_path):
    exercises.new(tmp_path, only=["normalise", "relu"])
    solve(tmp_path, "normalise", "return 1000 * d_u")
    both = exercises.train(tmp_path, synthetic(140), epochs=4)
    assert "Yours, wrong    normalise" in str(both) and "Not started     relu" in str(both)
    assert not np.allclose(both.yours.history.val_loss, both.reference.history.val_loss, 1e-5)
    assert len(both.figure().axes[0].lines) == 2


@pytest.mark.usefixtures("no_worker")
def test_training_reports_an_overflow_and_a_crash(tmp_path):
    exercises.new(tmp_path, only=["relu"])
    file = solve(tmp_path, "relu", "return d_out * np.nan")
    assert "not finite at epoch 1" in str(exercises.train(tmp_path, synthetic(140), epochs=2))
    file.write_text(file.read_text("utf-8").replace("np.nan", "np.ones(99)[len(d_out)]"), "utf-8")
    with pytest.raises(InputError, match=r"IndexError.*\n.*01_relu.py, line"):
        exercises.train(tmp_path, synthetic(140), epochs=2)


def test_only_the_variable_self_is_renamed(tmp_path):
    exercises.new(tmp_path, only=["gin_sum", "model"])
    assert "the 1 is the self-loop" in (tmp_path / "01_gin_sum.py").read_text("utf-8")
    assert "model.readout(" in (tmp_path / "02_model.py").read_text("utf-8")


def test_a_file_that_a_full_disk_cut_short_is_not_kept(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert main(["new", str(tmp_path), "--only", "relu"]) == 2
    assert not list(tmp_path.iterdir())


@pytest.mark.usefixtures("no_worker")
def test_an_experiment_that_cannot_get_its_data_fails_no_answer(tmp_path):
    exercises.new(tmp_path, only=["relu"])
    file = solve(tmp_path, "relu", "return d_out * (cache.out > 0)")
    file.write_text(f"x = open('no such file')\nprint(x)\n{file.read_text('utf-8')}", "utf-8")
    assert exercises.check(tmp_path).passed
