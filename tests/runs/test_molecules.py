"""A model of molecules, from the command that trains it to the picture of a new molecule."""

import io
import json
import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from molecule_tables import molecule_table

import ngat_np as ng
from ngat_np import predict, train

TABLE = molecule_table().rename(columns={"smiles": "Structure"})
SMALL = {"backend": "numpy", "hidden": 8, "embedding_size": 8, "depth": 3}


@pytest.fixture(scope="module")
def data():
    return ng.from_smiles(TABLE, "structure", "logS")


@pytest.fixture(scope="module")
def run(data):
    return ng.fit(data, epochs=60, lr=0.02, **SMALL)


@pytest.fixture(scope="module")
def saved(run, data, tmp_path_factory):
    ng.Predictor(run.model, data).save(folder := tmp_path_factory.mktemp("molecules") / "run")
    return str(folder)


def predicted(capsys, *arguments):
    assert predict.main(list(map(str, arguments))) == 0
    return pd.read_csv(io.StringIO(capsys.readouterr().out))


def test_the_defaults_learn_from_the_bonds(run):
    assert type(run.model.encoder).__name__ == "NGATPlus" and "edge1" in run.model.params
    assert run.test["r2"] > 0.8


def test_the_command_trains_on_a_table_and_says_how_it_split(tmp_path, capsys):
    TABLE.to_csv(path := tmp_path / "m.csv", index=False)
    flags = f"--graphs {path} --smiles Structure --label kind --scaffold-split --json --epochs 1"
    assert train.main([*flags.split(), "--backend", "numpy"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["model"], printed["dataset"]["split"]) == ("ngat-plus", "scaffold")


@pytest.mark.parametrize("source", ["--graphs m.csv --smiles Structure --label logS", "esol"])
def test_the_features_of_the_bonds_can_be_left_out(source, data, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(train, "load", lambda *_: data)
    TABLE.to_csv("m.csv", index=False)
    flags = f"{source} --edge-features none --epochs 1 --depth 2 --backend numpy --out run"
    assert train.main(flags.split()) == 0 and "ngat-plus" in capsys.readouterr().out
    assert "edge1" not in ng.Predictor.load("run").model.params
    assert len(predicted(capsys, "run", "--smiles", "CCO")) == 1


def test_a_saved_run_answers_alike_for_any_spelling(run, data, saved, tmp_path, capsys):
    expected = run.model.predict(data)[:2]
    typed = predicted(capsys, saved, "--smiles", "c1ccc(CO)cc1", "C1=CC=CC=C1CCl", "[Xe]")
    assert np.allclose(typed.predicted[:2], expected, atol=1e-4) and typed.smiles[2] == "[Xe]"
    for header in ("Structure", "SMILES"):
        (path := tmp_path / "new.csv").write_text(f"id,{header}\na,OCc1ccccc1\nb,C(\n")
        table = predicted(capsys, saved, "--graphs", path, "--skip-bad-smiles")
        assert table.id.tolist() == ["a"] and np.isclose(table.predicted[0], expected[0], atol=1e-4)


def test_a_repeat_of_a_training_molecule_is_not_scored(run, data):
    seen = [f"{smiles}.O" for smiles in data.smiles[data.split.train]]
    other = ng.from_smiles([*seen, "CCF", "CCBr"], label=np.arange(len(seen) + 2) / 7)
    assert ng.assess(ng.Predictor(run.model, data).on(other)).tested <= 2


def test_any_smiles_is_explained_and_drawn(saved, tmp_path, capsys):
    picture = tmp_path / "salt.png"
    assert predict.main([saved, "--explain", "OCC#N.[K+]", "--plot", str(picture)]) == 0
    printed = capsys.readouterr().out
    assert "element is K" in printed and "N4" in printed and picture.stat().st_size > 5000
    atoms = ng.Predictor.load(saved).explain("OCc1ccccc1").nodes
    assert np.allclose(atoms[["weight", "layer 1", "layer 2"]].sum(), 1) and len(atoms) == 8


@pytest.mark.parametrize(
    ("model", "pooling", "panels"),
    [("gin", "sum", [""]), ("mean-plus", "max", ["share in the pooling"])],
)
def test_a_model_without_attention_draws_what_it_has(data, model, pooling, panels):
    other = ng.fit(data, model, pooling=pooling, epochs=1, **SMALL)
    figure = ng.Predictor(other.model, data).explain("C").plot()
    assert [ax.get_title() for ax in figure.axes if not ax.axison] == panels


@pytest.mark.parametrize(
    ("command", "flags", "message"),
    [
        (train, "karate --scaffold-split", "karate has none"),
        (train, "--smiles x", "name it with --graphs"),
        (predict, "RUN --smiles C(", "--skip-bad-smiles"),
        (predict, "RUN --explain aspirin", "no graph has the id"),
        (predict, "RUN --explain CC(", "Nor is it a valid SMILES"),
        (train, "m.csv --label y", "a table of SMILES, go in --graphs"),
    ],
)
def test_mistakes_are_named(saved, capsys, command, flags, message):
    assert command.main([saved if word == "RUN" else word for word in flags.split()]) == 2
    assert message in capsys.readouterr().err


def test_the_rate_falls_along_a_cosine(data):
    rates = []

    def update(param, grad, m, v, step, lr):
        rates.append(lr)
        return param, m, v

    ops = replace(ng.get_backend("numpy"), adam_step=update)
    ng.fit(data, epochs=4, lr=1.0, **SMALL | {"backend": ops})
    expected = [1, (1 + math.sqrt(0.5)) / 2, 0.5, (1 - math.sqrt(0.5)) / 2]
    assert np.allclose(list(dict.fromkeys(rates)), expected)


def test_init_scale_shrinks_the_matrices_alone(data):
    whole, half = (
        ng.fit(data, epochs=1, lr=1e-12, sharpness=2, init_scale=scale, **SMALL).model.params
        for scale in (1, 0.5)
    )
    assert all(np.allclose(half[k], p / 2 if p.ndim > 1 else p) for k, p in whole.items())


@pytest.mark.parametrize("directed", [False, True])
def test_a_batch_has_the_rows_and_the_transpose_of_its_graphs(directed):
    import networkx as nx

    graphs = [nx.gnp_random_graph(n, 0.4, n, directed) for n in (5, 1, 7, 4)]
    whole = ng.from_graphs(graphs, None, directed=directed)
    nodes, _ = whole.batch(np.array([3, 0, 1, 3]))
    plain = ng.Graph(nodes.graph.indptr, nodes.graph.sources, directed)
    assert all(map(np.array_equal, nodes.graph.transpose, plain.transpose))
    assert not (nodes.features != whole.nodes.features[nodes.graph.nodes]).nnz
