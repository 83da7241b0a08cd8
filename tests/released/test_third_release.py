"""What users made with release 0.3.0 opens, and gives the same answers.

That release wrote everything in `0.3.0/`, from generated data. Never write it again: it stands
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

RELEASED = Path(__file__).parent / "0.3.0"
RUNS = "edge_features", "number", "several", "transformer", "molecules", "links", "ratings", "embed"


@pytest.mark.parametrize("name", RUNS)
@pytest.mark.slow_on_numba
def test_a_run_folder_predicts_and_embeds_as_it_did(name, ops, tmp_path):
    stored = RELEASED / f"{name}_run"
    ng.Predictor.load(stored, ops.name).save(tmp_path / "again")
    kept, now = (pd.read_csv(one / "predictions.csv") for one in (stored, tmp_path / "again"))
    pd.testing.assert_frame_equal(now[kept.columns], kept, atol=1e-4, rtol=1e-4)
    for folder in (stored, tmp_path / "again"):
        embeddings = ng.Predictor.load(folder, ops.name).embeddings()
        assert_allclose(embeddings, np.load(stored / "embeddings.npy"), rtol=1e-4, atol=1e-5)


def test_a_sweep_goes_on_in_its_table_and_keeps_every_row(tmp_path):
    table = shutil.copy(RELEASED / "sweep.csv", tmp_path / "sweep.csv")
    ng.sweep("karate", "gcn", seeds=[5], epochs=5, backend="numpy", jobs=1, out=table)
    kept, now = pd.read_csv(RELEASED / "sweep.csv"), pd.read_csv(table)
    columns = ["version", "model", "seed", "lr", "best_epoch", "val_accuracy", "test_accuracy"]
    assert len(now) == len(kept) + 1
    assert len(now[columns].merge(kept[columns])) == len(kept)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "count", "unsolved"),
    [
        ("exercises", 27, {"distance_kernel", "gatv2_scores", "dot_product_attention"}),
        ("variant_exercises", 1, set()),
        ("notebook_exercises", 2, {"linear"}),
    ],
)
def test_an_exercise_folder_is_judged_as_it_was(name, count, unsolved, tmp_path):
    results = exercises.check(shutil.copytree(RELEASED / name, tmp_path / "hw"))
    assert len(results) == count
    assert {name for name, result in results.items() if not result.passed} == unsolved
    assert all(results[name].status == "not started" for name in unsolved)
    assert not any(result.flags for result in results.values())
