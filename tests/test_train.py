import json
import subprocess
import sys
from pathlib import Path

import networkx
import numpy as np
import pandas as pd
import pytest
from own_tables import write_communities

import ngat_np as ng
from ngat_np import predict, train
from ngat_np.runs import scores
from ngat_np.settings import SETTINGS

QUICK = ["--backend", "numpy", "--epochs", "4"]


@pytest.fixture(autouse=True)
def own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return [*write_communities(), "--label", "team"]


@pytest.fixture
def no_pictures(monkeypatch):
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_: None)


def as_json(capsys, *flags, status=0):
    assert train.main([*QUICK, *flags, "--json"]) == status
    return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)


def press_ctrl_c(monkeypatch, module, seed, epoch):
    name = "fit" if module is train else "train"
    real = getattr(module, name)

    def fit(*args, on_epoch, **options):
        def watch(run):
            if (run.seed, run.epochs) == (seed, epoch):
                raise KeyboardInterrupt

        return real(*args, on_epoch=watch, **options)

    monkeypatch.setattr(module, name, fit)


def test_help_lists_every_setting_without_the_slow_imports():
    command = [sys.executable, "-X", "importtime", "-m", "ngat_np.train", "--help"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported and not imported & {"numba", "pandas", "matplotlib", "networkx"}
    assert all(f"--{item.name.replace('_', '-')} " in done.stdout for item in SETTINGS.values())


def test_json_agrees_with_fit(capsys):
    metrics = as_json(capsys, "Karate", "--runs", "3", "--seed", "5", "--depth", "3")
    sizes = {"nodes": 34, "edges": 78, "features": 34, "classes": 2}
    assert metrics["dataset"] == {"name": "karate", **sizes}
    assert (metrics["model"], metrics["recipe"]) == ("p-ngat", "tuned")
    runs = [
        ng.fit(ng.load("karate"), seed=s, backend="numpy", epochs=4, depth=3) for s in (5, 6, 7)
    ]
    for printed, run in zip(metrics["runs"], runs, strict=True):
        assert printed["seconds_per_epoch"] > 0
        for key in ("seed", "epochs", "val_accuracy", "test_accuracy"):
            assert printed[key] == getattr(run, key)
    accuracies = [run.test_accuracy for run in runs]
    assert metrics["test_accuracy_mean"] == pytest.approx(np.mean(accuracies))
    assert metrics["test_accuracy_std"] == pytest.approx(np.std(accuracies, ddof=1))


def test_the_default_is_the_generated_graph_on_the_kernels(capsys):
    assert train.main(["--epochs", "2"]) == 0
    out = capsys.readouterr().out
    assert "(generated)" in out and "on numba" in out and "(1 run)" in out and "claim" not in out


def test_the_papers_claim_is_labelled(capsys, monkeypatch):
    karate = ng.load("karate")
    cora = ng.Dataset("cora", karate.graph, karate.features, karate.labels, karate.split)
    monkeypatch.setattr(train, "load", lambda *_: cora)
    assert train.main(["cora", *QUICK, "--runs", "2"]) == 0
    out = capsys.readouterr().out
    assert "Paper's claim  85.1%" in out and "standard deviation of 2 runs" in out


def test_own_tables_from_reading_to_the_run_folder(own, capsys):
    assert train.main([*own, *QUICK, "--out", "run", "--runs", "3"]) == 0
    out = capsys.readouterr().out
    for said in (
        "ids in id", "2 columns: huge, tiny", "blue (18), green (18), red (18)", "undirected",
        "Features only", "Majority class 33.3%", "Macro-F1", "(c) red",
    ):  # fmt: skip
        assert said in out
    for name in ("curves", "confusion", "embeddings"):
        assert Path(f"run/{name}.png").read_bytes().startswith(b"\x89PNG")
    table, metrics = (
        pd.read_csv("run/predictions.csv"),
        json.loads(Path("run/metrics.json").read_text()),
    )
    assert list(table)[:3] == ["id", "predicted", "confidence"]
    assert len(table) == len(np.load("run/embeddings.npy")) == 60 and table.label.isna().sum() == 6

    best = max(metrics["runs"], key=lambda run: run["val_accuracy"])
    assert metrics["kept_seed"] == best["seed"]
    right = (table.predicted == table.label).groupby(table.split).mean()
    assert (right["val"], right["test"]) == (best["val_accuracy"], best["test_accuracy"])
    assert np.trace(metrics["confusion"]) == 12 * best["test_accuracy"]


def test_the_run_kept_is_the_best_on_validation(own, capsys, monkeypatch):
    def fit(*args, **options):
        run = ng.fit(*args, **options)
        run.val["accuracy"], run.test["accuracy"] = [(0.5, 0.9), (0.7, 0.1), (0.6, 0.8)][run.seed]
        return run

    monkeypatch.setattr(train, "fit", fit)
    assert as_json(capsys, *own, "--runs", "3")["kept_seed"] == 1


def test_a_named_data_set_is_saved_too_and_not_replaced_unasked(capsys, no_pictures):
    metrics = as_json(capsys, "karate", "--out", "a/run")
    assert metrics == json.loads(Path("a/run/metrics.json").read_text())
    assert train.main(["karate", *QUICK, "--out", "a/run", "--model", "gcn"]) == 2
    assert "--overwrite" in capsys.readouterr().err
    assert predict.main(["a/run"]) == 0
    assert capsys.readouterr().out == Path("a/run/predictions.csv").read_text()
    as_json(capsys, "karate", "--out", "a/run", "--model", "gcn", "--overwrite")
    assert json.loads(Path("a/run/run.json").read_text())["model"] == "gcn"


def test_no_test_nodes_and_no_features(capsys, no_pictures):
    Path("cora.content").write_text("a\tx\nb\ty\nc\tx\nd\ty\n")
    Path("cora.cites").write_text("a\tc\nb\td\n")
    flags = ["--edges", "cora.cites", "--nodes", "cora.content"]
    metrics = as_json(capsys, *flags, "--runs", "2", "--out", "run")
    assert metrics["test_accuracy_mean"] is metrics["features_only_accuracy"] is None
    assert train.main([*flags, *QUICK]) == 0
    out = capsys.readouterr().out
    assert "no labelled test nodes" in out and "nan" not in out and "claim" not in out


def test_a_graph_file(capsys, no_pictures):
    networkx.write_graphml(networkx.karate_club_graph(), "club.graphml")
    metrics = as_json(capsys, "--graph", "club.graphml", "--label", "club", "--out", "run")
    assert metrics["class_names"] == ["Mr. Hi", "Officer"] and metrics["dataset"]["edges"] == 78
    assert predict.main(["run", "--graph", "club.graphml", "--out", "again.csv"]) == 0
    assert pd.read_csv("again.csv").confidence.equals(pd.read_csv("run/predictions.csv").confidence)


def test_ctrl_c_keeps_the_best_state_so_far(capsys, monkeypatch, no_pictures):
    press_ctrl_c(monkeypatch, train, seed=1, epoch=2)
    metrics = as_json(capsys, "karate", "--runs", "3", "--out", "run", status=130)
    assert metrics["interrupted"] and [run["epochs"] for run in metrics["runs"]] == [4, 2]
    assert len(ng.Predictor.load("run").predictions()) == 34


def test_ctrl_c_during_the_baseline_keeps_the_model(own, capsys, monkeypatch):
    press_ctrl_c(monkeypatch, scores, seed=0, epoch=2)
    metrics = as_json(capsys, *own, status=130)
    assert len(metrics["runs"]) == 1 and metrics["features_only_accuracy"] is None


def test_ctrl_c_before_training_leaves_nothing(capsys, monkeypatch):
    def load(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(train, "load", load)
    assert train.main(["--out", "run"]) == 130
    assert capsys.readouterr().err == "Stopped.\n" and not Path("run").exists()


@pytest.mark.parametrize(
    "line, message",
    [
        ("corra", "did you mean 'cora'"),
        ("--model gta", "unknown model"),
        ("--recipe best", "unknown recipe"),
        ("--dropout 1", "dropout must be"),
        ("--runs 0", "runs must be"),
        ("karate --seed -1", "seed must be"),
        ("karate --threads 0", "threads must be"),
        ("karate --lr 1e30", "not finite at epoch"),
        ("karate --hidden 1000000 --max-memory 8", "training needs about"),
        ("karate --model gat --output-heads 100000000", "training needs about"),
        ("karate --task links --embedding-size 100000000", "training needs about"),
        ("karate --runs 100000000", "training needs about"),
        ("--out nodes.csv", "is a file"),
        ("nodes.csv", "--edges and --nodes"),
        ("--edges edges.csv --label team", "both --edges and --nodes"),
        ("karate --label team", "--label is for your own graph"),
        ("--edges edges.csv --nodes nodes.csv", "--label"),
        ("--edges edges.csv --nodes gone.csv --label team", "gone.csv: No such file"),
        ("--edges edges.csv --graph g.gml --label team", "not both"),
        ("cora --edges edges.csv --nodes nodes.csv --label team", "not both"),
    ],
)
def test_a_mistake_is_a_short_message(line, message, capsys):
    assert train.main([*line.split(), *QUICK]) == 2
    out, err = capsys.readouterr()
    said = err[err.index("error: ") :]
    assert message in said and len(said.strip().splitlines()) <= 2 and not out


def test_a_damaged_data_set(capsys):
    Path("ms_academic_cs.npz").write_text("<html>")
    assert train.main(["cs", "--data-dir", "."]) == 2
    assert "ms_academic_cs.npz is damaged" in capsys.readouterr().err


def test_a_flag_that_is_given_twice_is_a_mistake(capsys):
    with pytest.raises(SystemExit, match="2"):
        train.main(["karate", "--model", "gcn", "--model=gat"])
    assert "--model is given twice" in capsys.readouterr().err


def test_a_dead_run_stands_beside_the_majority_even_on_a_known_graph(capsys):
    assert train.main(["karate", "--model", "gcn", "--epochs", "1", "--backend", "numpy"]) == 0
    assert "did not learn" in (out := capsys.readouterr().out) and "Majority class" in out


def test_an_input_is_not_replaced_even_with_overwrite(own, capsys):
    np.save("embeddings.npy", np.eye(60))
    assert train.main([*own, "--features", "embeddings.npy", "--out", ".", "--overwrite"]) == 2
    assert "is an input" in capsys.readouterr().err


def test_a_run_folder_does_not_name_the_folders_of_its_inputs(tmp_path, no_pictures):
    flags = ["--edges", str(tmp_path / "edges.csv"), "--nodes", f"../{tmp_path.name}/nodes.csv"]
    assert train.main([*flags, "--label", "team", *QUICK, "--out", "run"]) == 0
    kept = b"".join(path.read_bytes() for path in Path("run").iterdir())
    assert b"nodes.csv" in kept and tmp_path.name.encode() not in kept


@pytest.mark.parametrize(
    "step, status",
    [
        ("ngat_np.runs.scores.train", 2),
        ("ngat_np.runs.reporting.Report.summary", 2),
        ("ngat_np.plots.predictions.embedding_map", 0),
        ("ngat_np.runs.predictor.write_csv", 0),
    ],
)
def test_a_later_step_does_not_lose_the_training(
    own, capsys, monkeypatch, no_pictures, step, status
):
    def fail(*_, **__):
        raise MemoryError("too large")

    monkeypatch.setattr(step, fail)
    assert train.main([*own, *QUICK, "--out", "run"]) == status
    assert "too large" in capsys.readouterr().err
    assert len(ng.Predictor.load("run").predictions()) == 60


def test_a_run_whose_folder_was_taken_meanwhile_is_saved_elsewhere(
    capsys, monkeypatch, tmp_path, no_pictures
):
    def fit(*args, **options):
        Path("predictions.csv").write_text("mine")
        return ng.fit(*args, **options)

    monkeypatch.setattr(train, "fit", fit)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert train.main(["karate", *QUICK, "--out", "."]) == 2
    (spare,) = tmp_path.glob("ngat-run-*")
    assert f"saved in {spare}" in capsys.readouterr().err and ng.Predictor.load(spare)
    assert Path("predictions.csv").read_text() == "mine"


def test_a_split_that_is_not_used_is_not_warned_of(capsys):
    Path("ring.csv").write_text("a,b\n" + "".join(f"{k},{(k + 1) % 30}\n" for k in range(30)))
    teams = ["rare", *["red", "blue"] * 14, "red"]
    pd.DataFrame({"id": range(30), "team": teams}).to_csv("teams.csv", index=False)
    flags = ["--edges", "ring.csv", "--nodes", "teams.csv", "--label", "team", *QUICK]
    for task, is_used in (("nodes", True), ("links", False)):
        assert train.main([*flags, "--task", task]) == 0
        assert ("in the split for 'rare'" in capsys.readouterr().out) == is_used
