"""A damaged run folder gets a message that names the file."""

import shutil

import numpy as np
import pytest

import ngat_np as ng


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    data, folder = ng.load("karate"), tmp_path_factory.mktemp("saved")
    ng.Predictor(ng.fit(data, backend="numpy", epochs=1, depth=2).model, data).save(folder)
    return folder


@pytest.mark.parametrize(
    "name, text",
    [
        ("run.json", "[" * 100_000),
        ("ids.json", "[" * 100_000),
        ("ids.json", str(list(range(34)))),
        ("ids.json", '{"a": 1}'),
        ("ids.json", "[" + ", ".join(['"a"'] * 34) + "]"),
    ],
    ids=["nested run", "nested ids", "numbers", "no list", "repeats"],
)
def test_json(saved, tmp_path, name, text):
    folder = shutil.copytree(saved, tmp_path / "run")
    (folder / name).write_text(text)
    with pytest.raises(ng.InputError, match=f"{name} is damaged"):
        ng.Predictor.load(folder)


def test_a_flipped_bit_is_noticed_or_harmless(saved, tmp_path):
    folder, rng = shutil.copytree(saved, tmp_path / "run"), np.random.default_rng(0)
    whole, expected = (saved / "data.npz").read_bytes(), ng.Predictor.load(saved).embeddings()
    noticed = 0
    for at in [*rng.integers(len(whole), size=60), *range(len(whole) - 90, len(whole))]:
        damaged = bytearray(whole)
        damaged[at] ^= 1 << rng.integers(8)
        (folder / "data.npz").write_bytes(damaged)
        try:
            assert np.array_equal(ng.Predictor.load(folder).embeddings(), expected)
        except ng.InputError as error:
            noticed += "damaged" in str(error)
    assert noticed > 60


@pytest.mark.parametrize("name, old, new", [("ids.json", '"7"', '"x"'), ("run.json", '"1"', '"3"')])
def test_a_changed_name_is_noticed(saved, tmp_path, name, old, new):
    folder = shutil.copytree(saved, tmp_path / "run")
    (folder / name).write_text((folder / name).read_text().replace(old, new))
    with pytest.raises(ng.InputError, match=f"{name} is damaged"):
        ng.Predictor.load(folder)


@pytest.mark.parametrize("name", ["run.json", "ids.json", "model.npz", "scaling.npz", "data.npz"])
def test_a_missing_file_is_named(saved, tmp_path, name):
    (shutil.copytree(saved, tmp_path / "run") / name).unlink()
    with pytest.raises(ng.InputError, match=name):
        ng.Predictor.load(tmp_path / "run")
