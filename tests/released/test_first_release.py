"""What users made with release 0.1.0 (commit 9128670) opens, and gives the same answers.

That release wrote everything in `0.1.0/`. Never write it again: it stands for users' old files.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import ngat_np as ng
from ngat_np import exercises
from ngat_np.studies.paper.probes import ProbingRunner
from ngat_np.studies.sweep import Results

RELEASED = Path(__file__).parent / "0.1.0"
LOSSES = json.loads((RELEASED / "losses.json").read_text())
KEYLESS = {"distance_kernel", "gatv2_scores", "dot_product_attention"}


@pytest.mark.parametrize("name", ["own_data_run", "gat_run"])
def test_a_run_folder_predicts_and_embeds_as_it_did(name, ops, tmp_path):
    kept = pd.read_csv(RELEASED / name / "predictions.csv", dtype={"id": str, "predicted": str})
    ng.Predictor.load(RELEASED / name, ops.name).save(tmp_path / "again")
    for folder in (RELEASED / name, tmp_path / "again"):
        predictor = ng.Predictor.load(folder)
        now = predictor.predictions()
        assert (now.id.tolist(), now.predicted.tolist()) == (list(kept.id), list(kept.predicted))
        assert now.split.tolist() == kept.split.fillna("").tolist()
        assert_allclose(now.filter(like="p("), kept.filter(like="p("), atol=1e-5)
        embeddings = np.load(RELEASED / name / "embeddings.npy")
        assert_allclose(predictor.embeddings(), embeddings, atol=1e-5)


def test_an_exercise_folder_is_judged_and_trains_as_it_did(tmp_path):
    folder = shutil.copytree(RELEASED / "exercises", tmp_path / "hw")
    results = exercises.check(folder)
    assert len(results) == 17
    assert {name for name, result in results.items() if not result.passed} == KEYLESS
    assert {results[name].status for name in KEYLESS} == {"not started"}
    assert not any(result.flags for result in results.values())
    comparison = exercises.train(folder, "karate", epochs=4)
    assert {"model", "edge_softmax", "normalise", "adam"} <= comparison.used
    yours, reference = comparison.yours.history, comparison.reference.history
    assert_allclose(yours.train_loss + yours.val_loss, LOSSES["p-ngat"], atol=1e-5)
    assert_allclose(reference.train_loss, yours.train_loss, atol=1e-5)


def test_an_exercise_folders_own_tests_still_run(tmp_path):
    folder = shutil.copytree(RELEASED / "exercises", tmp_path / "hw")
    command = [sys.executable, "-m", "pytest", "-q", "-k", "gate and not aggregate"]
    assert "1 passed" in subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout


def test_rows_of_results_are_found_again_and_rerun_alike(tmp_path):
    results = Results(shutil.copy(RELEASED / "runs.csv", tmp_path / "runs.csv"))
    assert [job.model for job in results] == ["p-ngat", "gcn", "p-ngat"]
    for job, kept in results.items():
        now = ProbingRunner().run(job)[1]
        for key in ("epochs_run", "best_epoch", "val_accuracy", "test_accuracy", "spread"):
            assert now.get(key, np.nan) == pytest.approx(kept[key], abs=3e-3, nan_ok=True)
        assert kept["details"].keys() <= now["details"].keys()


# `gat` then drew its dropout masks for a subgraph, and now draws those of the whole graph.
@pytest.mark.parametrize("name", [name for name in LOSSES if name != "gat"])
def test_a_seed_gives_the_losses_that_it_gave(name):
    options = {"model": name}
    if name == "consistency":
        options = {"recipe": name, "averaging": 0.5, "ramp": 2}
    limit = {} if name == "label-propagation" else {"epochs": 4}
    history = ng.fit(ng.load("karate"), backend="numpy", **options, **limit).history
    assert_allclose(history.train_loss + history.val_loss, LOSSES[name], atol=1e-4)
