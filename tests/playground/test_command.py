import json
import re
from pathlib import Path

import pytest
from graph_sets import rings_and_cliques
from own_tables import QUICK, write_communities

import ngat_np as ng
from ngat_np.ops.edge_softmax import edge_softmax_backward
from ngat_np.playground.__main__ import main
from ngat_np.playground.source import LINES, excerpt, python_lines

ROOT = Path(__file__).parents[2]
RENEW = "python -m ngat_np.playground --out docs/playground.html --overwrite"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save_run(model="p-ngat"):
    write_communities(30)
    data = ng.from_tables("edges.csv", "nodes.csv", "team")
    ng.Predictor(ng.fit(data, model, **QUICK).model, data).save("run")


def test_the_committed_copy_is_what_the_command_writes():
    assert main([]) == 0
    written = Path("playground.html").read_text("utf-8")
    is_current = written == (ROOT / "docs/playground.html").read_text("utf-8")
    assert is_current, f"docs/playground.html quotes ops/, and is out of date. Run {RENEW}"
    assert len(written.encode()) < 1_000_000


def test_each_line_is_where_the_page_says():
    for name, code in python_lines().items():
        file, number = re.match(r"(.*), line (\d+)", code["place"]).groups()
        lines = (ROOT / "ngat_np" / file).read_text("utf-8").splitlines(keepends=True)
        assert "".join(lines[int(number) - 1 :]).startswith(code["line"])
        assert code["line"].split()[0] == LINES[name][1].split()[0], name
        assert code["before"].startswith("def ") and '"""' not in code["before"]


def test_a_renamed_variable_shows_the_whole_function():
    code = excerpt(edge_softmax_backward, "renamed")
    assert "mean = " in code["line"] and "return " in code["line"]


def test_a_file_is_replaced_only_when_asked(capsys):
    Path("page[1].html").write_text("mine")
    assert main(["--out", "page[1].html"]) == 2
    assert "--overwrite" in capsys.readouterr().err
    assert Path("page[1].html").read_text() == "mine"
    assert main(["--out", "page[1].html", "--overwrite"]) == 0
    assert Path("page[1].html").read_text("utf-8").startswith("<!doctype html>")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--node 3", "--node is for a saved run"),
        ("--model gat", "--model is for a saved run"),
        ("--backend numpy", "--backend is for a saved run"),
        ("--out run/run.json --overwrite", "ends in .html"),
        ("elsewhere --node 3", "is not a saved run"),
        ("run", "--node 'n000'"),
        ("run --node n0004", "did you mean"),
    ],
)
def test_mistakes(line, message, capsys):
    save_run()
    assert main(line.split()) == 2
    assert message in capsys.readouterr().err
    assert not list(Path().glob("*.html"))


@pytest.mark.parametrize("task", ["links", "graphs"])
def test_other_tasks_are_refused(task, capsys):
    data = rings_and_cliques() if task == "graphs" else ng.load("karate")
    ng.Predictor(ng.fit(data, task=task, backend="numpy", epochs=1).model, data).save("run")
    assert main(["run", "--node", "0"]) == 2
    assert f"the task '{task}'" in capsys.readouterr().err


def test_a_class_of_ones_own(capsys):
    class Mine(ng.NGAT):
        pass

    save_run(Mine)
    Path("mine.py").write_text("import ngat_np as ng\nclass Mine(ng.NGAT): pass\n")
    assert main(["run", "--node", "n004"]) == 2
    assert "--model FILE.py:Mine" in capsys.readouterr().err
    assert main(["run", "--node", "n004", "--model", "mine.py:Mine"]) == 0
    assert '"about": "Mine on your graph' in Path("playground.html").read_text("utf-8")


@pytest.mark.parametrize("name", ["gat_run", "own_data_run"])
def test_runs_of_the_first_release(name):
    folder = ROOT / "tests/released/0.1.0" / name
    node = json.loads((folder / "ids.json").read_text())[1]
    assert main([str(folder), "--node", node, "--backend", "numpy"]) == 0
    assert '"hops"' in Path("playground.html").read_text("utf-8")
