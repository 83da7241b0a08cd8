import ast
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import ngat_np as ng
from ngat_np import walkthrough


@pytest.mark.parametrize(("data", "seed"), [(ng.load("karate"), 0), (ng.data.synthetic(350), 3)])
def test_it_is_fit_bit_for_bit(data, seed):
    every_node = type("EveryNode", (ng.NGAT,), {})  # skipping nodes changes the order of sums
    run = ng.fit(data, every_node, "paper", seed, backend="numpy")
    skipping = ng.fit(data, "p-ngat", "paper", seed, backend="numpy", epochs=10)
    assert np.allclose(skipping.history.train_loss, run.history.train_loss[:10], rtol=1e-4)
    with threadpool_limits(1):  # as in `fit`, since BLAS may round by its number of threads
        params = walkthrough.train(data, seed)
    assert 1 < run.best_epoch < run.epochs
    assert params.keys() == run.model.params.keys()
    assert all(np.array_equal(params[name], p) for name, p in run.model.params.items())
    assert walkthrough.evaluate(params, data, data.split.test)[1] == run.test_accuracy


def test_it_is_short_and_has_no_class():
    source = Path(walkthrough.__file__).read_text("utf-8")
    assert len(source.splitlines()) <= 150
    assert not any(isinstance(node, ast.ClassDef) for node in ast.walk(ast.parse(source)))


@pytest.mark.parametrize(
    ("argument", "status", "text"), [("karate", 0, "test accuracy"), ("karat", 2, "did you mean")]
)
def test_it_is_a_command(argument, status, text):
    command = [sys.executable, "-m", "ngat_np.walkthrough", argument]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == status and text in done.stdout + done.stderr
