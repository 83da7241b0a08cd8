import multiprocessing
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import eye_array
from threadpoolctl import threadpool_info

import ngat_np as ng
from ngat_np.data import synthetic
from ngat_np.kernels.runtime import team
from ngat_np.recipes import RECIPES
from ngat_np.tasks.nodes import Nodes
from ngat_np.threads import use_threads
from ngat_np.training import Interrupted

DATA = synthetic(1400)


def losses(**options):
    history = ng.fit(DATA, epochs=6, **options).history
    return history.train_loss + history.val_loss


@pytest.mark.parametrize("recipe", RECIPES)
def test_both_backends_give_one_loss_curve(recipe):
    assert_allclose(losses(recipe=recipe), losses(recipe=recipe, backend="numpy"), rtol=2e-4)


def test_only_the_seed_changes_a_result_not_the_thread_count(monkeypatch):
    monkeypatch.setattr("ngat_np.kernels.runtime.blocks.BLOCK_WORK", 500)
    one = losses(threads=1, recipe="consistency")
    assert one == losses(threads=2, recipe="consistency") == losses(threads=5, recipe="consistency")
    assert one != losses(threads=1, recipe="consistency", seed=1)


def test_trainings_in_two_threads_agree_and_leave_the_hosts_settings():
    alone, before = losses(), threadpool_info()
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda _: losses(threads=2), range(2))) == [alone, alone]
    assert threadpool_info() == before


@pytest.mark.skipif(sys.platform != "linux", reason="fork is only safe on Linux")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_training_works_after_a_fork():
    expected = losses(threads=2)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(losses(threads=2) != expected), daemon=True
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_an_error_in_a_helper_thread_reaches_the_caller():
    with use_threads(2), pytest.raises(ZeroDivisionError):
        team.for_blocks(lambda start, stop: 1 / (3 - start), np.arange(5))


@pytest.mark.parametrize("averaging", [0, 0.5])
def test_early_stopping_restores_the_best_state(averaging):
    run = ng.fit(DATA, recipe="paper", patience=5, averaging=averaging)
    assert run.best_epoch == np.argmin(run.history.val_loss) + 1 == run.epochs - 5
    loss, accuracy, *_ = Nodes(run.model, DATA, 0).evaluate("val").values()
    assert (loss, accuracy) == (min(run.history.val_loss), run.val_accuracy)


def test_test_labels_do_not_steer_training():
    labels = DATA.labels.copy()
    labels[DATA.split.test] = 0
    runs = [ng.fit(d, recipe="consistency", epochs=5) for d in (DATA, replace(DATA, labels=labels))]
    assert np.array_equal(runs[0].model.params["w0"], runs[1].model.params["w0"])


def test_ctrl_c_keeps_the_best_state():
    def interrupt(run):
        if run.epochs == 4:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as stop:
        ng.fit(DATA, on_epoch=interrupt)
    assert stop.value.run.test_accuracy == ng.fit(DATA, epochs=4).test_accuracy


def test_a_loss_that_is_not_finite_names_the_epoch(ops):
    with pytest.raises(ng.InputError, match=r"not finite at epoch \d"):
        ng.fit(DATA, backend=ops, lr=1e30)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dropout": 1}, "dropout must be"),
        ({"lr": float("nan")}, "lr must be"),
        ({"depth": 2.5}, "whole number"),
        ({"dpeth": 2}, "did you mean 'depth'"),
        ({"model": "ngat"}, "unknown model"),
        ({"backend": "torch"}, "unknown backend"),
        ({"threads": 0}, "threads"),
        ({"seed": -1}, "seed"),
    ],
)
def test_impossible_settings_are_named(options, message):
    with pytest.raises(ng.InputError, match=message):
        ng.fit(DATA, **options)


def test_on_the_generated_graph_edges_matter_and_a_deep_plain_network_oversmooths():
    data = ng.load("synthetic")
    no_edges = replace(data, graph=ng.Graph.from_edges([], [], data.graph.n_nodes))
    no_words = replace(data, features=eye_array(data.graph.n_nodes))

    def accuracy(data, model, depth):
        return ng.fit(data, model, "paper", depth=depth).test_accuracy

    shallow = accuracy(data, "ngcn", 4)
    assert shallow > 0.7
    assert shallow > max(accuracy(no_edges, "ngcn", 4), accuracy(no_words, "ngcn", 4)) + 0.1
    assert accuracy(data, "ngcn", 25) + 0.2 < accuracy(data, "p-ngat", 25)


def test_tuned_learns_cora(real_data):
    assert ng.fit(ng.load("cora")).test_accuracy > 0.81
