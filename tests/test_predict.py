import io
from pathlib import Path

import pandas as pd
import pytest
from own_tables import QUICK, write_communities

import ngat_np as ng
from ngat_np.predict import main


@pytest.fixture(autouse=True)
def tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = write_communities(30)
    data = ng.from_tables("edges.csv", "nodes.csv", "team")
    ng.Predictor(ng.fit(data, **QUICK).model, data).save("run")
    return flags


def test_the_same_predictions_without_the_tables(capsys):
    Path("nodes.csv").unlink()
    assert main(["run"]) == 0
    assert capsys.readouterr().out == Path("run/predictions.csv").read_text()


def test_grown_tables(tables, capsys):
    for name, row in (("nodes.csv", "late,1e9,0,a new class\n"), ("edges.csv", "late,n001\n")):
        Path(name).write_text(Path(name).read_text() + row)
    assert main(["run", *tables]) == 0
    out, err = capsys.readouterr()
    table = pd.read_csv(io.StringIO(out))
    assert len(table) == 31 and table.predicted.iloc[-1] in ("red", "green", "blue")
    assert "1 of them new to the model" in err


def test_explain_and_export(capsys):
    assert main(["run", "--explain", "n004", "--attention", "a[1].csv", "--out", "to/p.csv"]) == 0
    out = capsys.readouterr().out
    assert out.startswith("n004: predicted") and "n004 (itself)" in out and "layer 0" in out
    assert Path("run/explain-n004.png").read_bytes().startswith(b"\x89PNG")
    assert Path("a[1].csv").read_text().startswith("source,target,layer,weight\nn000,n000,1,")
    assert Path("to/p.csv").read_text() == Path("run/predictions.csv").read_text()
    assert main(["run", "--attention", "a[1].csv"]) == 2
    assert main(["run", "--attention", "a[1].csv", "--overwrite"]) == 0


@pytest.mark.parametrize(
    "line, message",
    [
        ("nowhere", "not a saved run"),
        ("run --explain N004", "did you mean 'n004'"),
        ("run --out nodes.csv", "--overwrite"),
        ("run --out run", "not a file"),
        ("run --out a.csv --attention a.csv", "named twice"),
        ("run --edges edges.csv --nodes nodes.csv --out nodes.csv --overwrite", "is an input"),
        ("run --out run/model.npz --overwrite", "is an input"),
        ("run --label team", "--label is for your own graph"),
        ("run --max-memory 0.0001", "needs about"),
        ("run --top 3", "--task links"),
        ("run --edges edges.csv", "both --edges and --nodes"),
        ("run --plot a.png", "needs --explain"),
        ("run --explain n004 --plot a.doc", ".png, .svg or .pdf"),
    ],
)
def test_a_mistake_is_a_short_message(line, message, capsys):
    assert main(line.split()) == 2
    out, err = capsys.readouterr()
    assert message in err and len(err.splitlines()) <= 2 and not out


def test_a_picture_is_drawn_again_only_over_its_own_kind():
    assert main(["run", "--explain", "n004"]) == main(["run", "--explain", "n004"]) == 0
    Path("run/explain-n004.png").write_text("mine")
    assert main(["run", "--explain", "n004"]) == 2
    assert Path("run/explain-n004.png").read_text() == "mine"
