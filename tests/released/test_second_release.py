"""What users made with release 0.2.0 (commit e1c082d) opens, and gives the same answers.

That release wrote everything in `0.2.0/`, from generated data. Never write it again: it stands
for users' old files.
"""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import ngat_np as ng
from ngat_np import exercises

RELEASED = Path(__file__).parent / "0.2.0"
UNSOLVED = {"distance_kernel", "gatv2_scores", "dot_product_attention", "gate"}
TEXT = dict.fromkeys(("id", "predicted", "source", "target"), str)


def both_copies(name, ops, tmp_path):
    """The run as it was stored, and as today's release stores it again."""
    ng.Predictor.load(RELEASED / name, ops.name).save(tmp_path / "again")
    return [ng.Predictor.load(folder, ops.name) for folder in (RELEASED / name, tmp_path / "again")]


@pytest.mark.parametrize("name", ["nodes_run", "weighted_run", "gat_run", "graphs_run"])
def test_a_run_folder_classifies_and_embeds_as_it_did(name, ops, tmp_path):
    kept = pd.read_csv(RELEASED / name / "predictions.csv", dtype=TEXT)
    for predictor in both_copies(name, ops, tmp_path):
        now = predictor.predictions()
        assert (now.id.tolist(), now.predicted.tolist()) == (list(kept.id), list(kept.predicted))
        assert now.split.tolist() == kept.split.fillna("").tolist()
        assert_allclose(now.filter(like="p("), kept.filter(like="p("), atol=1e-5)
        embeddings = np.load(RELEASED / name / "embeddings.npy")
        assert_allclose(predictor.embeddings(), embeddings, rtol=1e-4, atol=1e-5)


def test_a_run_on_links_scores_as_it_did(ops, tmp_path):
    kept = pd.read_csv(RELEASED / "links_run" / "predictions.csv", dtype=TEXT)
    for predictor in both_copies("links_run", ops, tmp_path):
        now = predictor.score(list(zip(kept.source, kept.target)))
        assert_allclose(now.score, kept.score, atol=1e-4)
        embeddings = np.load(RELEASED / "links_run" / "embeddings.npy")
        assert_allclose(predictor.embeddings(), embeddings, atol=1e-5)


def test_a_sweep_goes_on_in_its_table_and_keeps_every_row(tmp_path):
    table = shutil.copy(RELEASED / "sweep.csv", tmp_path / "sweep.csv")
    ng.sweep("karate", "gcn", seeds=[5], epochs=5, backend="numpy", jobs=1, out=table)
    kept, now = pd.read_csv(RELEASED / "sweep.csv"), pd.read_csv(table)
    columns = ["version", "model", "seed", "lr", "best_epoch", "val_accuracy", "test_accuracy"]
    assert len(now) == len(kept) + 1
    assert len(now[columns].merge(kept[columns])) == len(kept)


def test_an_exercise_folder_is_judged_and_trains_as_it_did(tmp_path):
    folder = shutil.copytree(RELEASED / "exercises", tmp_path / "hw")
    results = exercises.check(folder)
    assert len(results) == 23
    assert {name for name, result in results.items() if not result.passed} == UNSOLVED
    assert {results[name].status for name in UNSOLVED} == {"not started"}
    assert not any(result.flags for result in results.values())
    comparison = exercises.train(folder, "karate", epochs=4)
    assert {"model", "edge_softmax", "normalise", "adam"} <= comparison.used
    yours, reference = comparison.yours.history, comparison.reference.history
    assert_allclose(yours.train_loss, reference.train_loss, atol=1e-5)


def test_a_homework_notebook_is_judged_as_it_was(tmp_path):
    results = exercises.check(shutil.copytree(RELEASED / "notebook_exercises", tmp_path / "hw"))
    assert [result.passed for result in results.values()] == [True] * 5
