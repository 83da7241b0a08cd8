import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from own_tables import communities

import ngat_np as ng
from ngat_np.models import MODELS
from ngat_np.recipes import recipe_for

VERSION_1 = Path(__file__).parents[1] / "released" / "0.1.0" / "own_data_run"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(VERSION_1, tmp_path / "run")


def edit(folder, change):
    about = json.loads((folder / "run.json").read_text())
    (folder / "run.json").write_text(json.dumps(change(about)))


@pytest.mark.parametrize("model", MODELS)
def test_every_model_predicts_the_same_after_loading_and_on_the_same_tables(model, tmp_path):
    edges, nodes = communities(30)
    data = ng.from_tables(edges, nodes, "team")
    recipe = recipe_for("tuned", model, data).changed(hidden=8, epochs=3)
    before = ng.Predictor(ng.fit(data, model, recipe, task="nodes", backend="numpy").model, data)
    before.save(tmp_path / "run")
    after = ng.Predictor.load(tmp_path / "run")
    assert after.predictions().equals(before.predictions())
    np.testing.assert_array_equal(after.embeddings(), np.load(tmp_path / "run/embeddings.npy"))
    again = after.on(ng.from_tables(edges, nodes.drop(columns="team"))).predictions()
    assert again.equals(before.predictions().drop(columns=["label", "split"]))


def test_a_run_of_version_1_opens_and_predicts_as_it_did():
    kept = pd.read_csv(VERSION_1 / "predictions.csv")
    predictor = ng.Predictor.load(VERSION_1)
    for one in (predictor, predictor.on(ng.from_tables(*communities(12)))):
        now = one.predictions()
        assert now.id.tolist() == kept.id.tolist()
        np.testing.assert_allclose(now.filter(like="p("), kept.filter(like="p("), atol=1e-5)


def test_a_setting_that_the_run_lacks_takes_its_default(folder):
    edit(folder, lambda about: about | {"settings": {"depth": 3, "hidden": 4}})
    assert ng.Predictor.load(folder).model.recipe.heads == 4


@pytest.mark.parametrize(
    "change, message",
    [
        ({"version": 99}, "format version 99.*upgrade"),
        ({"format": "other"}, "not written by ngat_np"),
        ({"model": "newer"}, "upgrade"),
        ({"settings": {"depth": 2}}, "does not fit"),
        ({"classes": None}, "damaged"),
    ],
)
def test_a_run_that_cannot_be_used(folder, change, message):
    edit(folder, lambda about: about | change)
    with pytest.raises(ng.InputError, match=message):
        ng.Predictor.load(folder)


@pytest.mark.parametrize("name", ["run.json", "ids.json", "model.npz", "scaling.npz", "data.npz"])
def test_a_file_that_is_cut_short(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:50])
    with pytest.raises(ng.InputError, match="damaged"):
        ng.Predictor.load(folder)


def test_a_pickle_is_not_loaded(folder):
    np.savez(folder / "model.npz", w0=np.array([{}]))
    with pytest.raises(ng.InputError, match="model.npz is damaged"):
        ng.Predictor.load(folder)
