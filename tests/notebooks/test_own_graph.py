"""Notebook 8 with a student's files in its marked cell, and nothing else changed."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cells import NOTEBOOKS, code_cells, read, script, slow, solution_in, tagged

import ngat_np as ng

N = 60
CASES = {
    "some unlabelled": {},
    "all labelled": {"unlabelled": 0},
    "numbers as ids and classes": {"ids": np.arange(N) + 100, "classes": [3, 7]},
    "ids in a later column": {"columns": ["x", "who", "topic"]},
    "no features": {"columns": ["id", "topic"]},
    "edges to unlisted nodes": {"listed": N - 5, "options": {"unlisted": "add"}},
    "edge columns by name": {"ends": ["a", "b"], "options": {"source": "b", "target": "a"}},
    "directed and weighted": {"options": {"directed": True, "weights": "calls"}},
    "chinese": {"ids": [f"学生{i}" for i in range(N)], "classes": ["数学", "物理"]},
    "large enough for the kernels": {"n": 2500},
}


def write_files(
    n=N, ids=None, classes=("maths", "physics"), unlabelled=6, listed=None,
    columns=("id", "x", "topic"), ends=("source", "target"), options=None,
):  # fmt: skip
    rng, kind = np.random.default_rng(0), np.arange(n) % 2
    ids = np.array([f"p{i}" for i in range(n)] if ids is None else ids)
    topic = [str(classes[k]) if i >= unlabelled else "" for i, k in enumerate(kind)]
    nodes = pd.DataFrame({"id": ids, "x": kind + rng.normal(0, 0.5, n), "topic": topic})
    nodes.assign(who=ids)[:listed][list(columns)].to_csv("people.csv", index=False)
    who = np.repeat(np.arange(n), 3)
    whom = (who + 2 * rng.integers(1, 9, len(who))) % n
    links = pd.DataFrame(dict(zip(ends, (ids[who], ids[whom]))))
    links.assign(calls=rng.integers(1, 4, len(who))).to_csv("links.csv", index=False)
    return f'edges, nodes, label = "links.csv", "people.csv", "topic"\noptions = {options or {}}'


@pytest.fixture
def run_with(tmp_path, monkeypatch):
    """Run the notebook, with its exercises solved, on the files of a case. Return its names."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(ng, "fit", lambda *data, fit=ng.fit, **how: fit(*data, **how, epochs=25))

    def run(**case):
        notebook, names = read(NOTEBOOKS[8]), {}
        (marked,) = tagged(notebook, "your-data")
        marked.source += "\n" + write_files(**case) + "\ndel friends, students, club, n"
        for solution in map(solution_in, tagged(notebook, "solution")):
            start = solution.partition(" = ")[0] + " = "
            (cell,) = [cell for cell in code_cells(notebook) if cell.source.startswith(start)]
            cell.source = solution + cell.source.partition("\n")[2]
        with pd.option_context("display.float_format", None):
            for cell in code_cells(notebook):
                exec(script(cell), names)
        return names

    return run


@slow
def test_a_question_names_the_options_and_has_no_traceback(run_with):
    with pytest.raises(ng.InputError, match=r'options\["unlisted"\] = "add"') as asked:
        run_with(listed=N - 5)
    assert asked.value._render_traceback_() == [str(asked.value)]


@slow
def test_its_own_run_is_replaced_but_never_a_file_of_the_users(run_with):
    run_with()
    run_with(unlabelled=3)
    mine = Path("my_run/predictions.csv")
    mine.write_text(mine.read_text() + "my note")
    for _ in ("beside a run", "alone"):
        with pytest.raises(ng.InputError, match="is there from before"):
            run_with()
        assert mine.read_text().endswith("my note")
        Path("my_run/run.json").unlink(missing_ok=True)


@slow
@pytest.mark.parametrize("case", CASES)
def test_everything_follows_from_the_marked_cell(case, run_with, capsys):
    names = run_with(**CASES[case])
    assert names["newcomer"](["nobody"]) is None
    assert set(names["shuffled"].ids) == set(names["data"].ids)
    assert names["with_edges"](names["links"]).graph.n_edges == names["data"].graph.n_edges
    assert len(ng.Predictor.load("my_run", "numpy").predictions()) == CASES[case].get("n", N)
    assert names["run"].model.ops.name == ("numba" if "n" in CASES[case] else "numpy")
    assert ("That does it." in capsys.readouterr().out) == (case != "no features")
