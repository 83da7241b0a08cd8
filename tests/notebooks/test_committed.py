"""Every notebook as it is committed."""

import ast
import json
import re

import nbformat
import pytest
from cells import (
    FALLBACK,
    FOLDER,
    NOTEBOOKS,
    changed_in_place,
    code_cells,
    each_notebook,
    outputs,
    printed,
    read,
    script,
    shared_names,
    solution_in,
    tagged,
)

WITH_EXERCISES = [path for path in NOTEBOOKS if tagged(read(path), "your-turn")]


def test_the_course_page_lists_every_notebook():
    page = (FOLDER.parent / "docs/course.md").read_text("utf-8")
    assert set(re.findall(r"\(\.\./notebooks/(\w+\.ipynb)\)", page)) == {p.name for p in NOTEBOOKS}
    assert WITH_EXERCISES[:8] == NOTEBOOKS[:8]


@each_notebook
def test_is_committed_small_and_cleanly_run(path):
    notebook = read(path)
    nbformat.validate(notebook)
    assert path.stat().st_size < 1_000_000
    cells = code_cells(notebook)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert any("image/png" in output.get("data", {}) for output in outputs(cells))
    assert not any(output.output_type == "error" for output in outputs(cells))
    assert not printed(cells, "stderr")
    assert FALLBACK not in printed(cells, "stdout")


@each_notebook
def test_a_sliders_picture_is_saved_apart_from_the_widget(path):
    """JupyterLab prefers an output's widget to its picture, also when the widget is gone."""
    for output in outputs(code_cells(read(path))):
        if "application/vnd.jupyter.widget-view+json" in output.get("data", {}):
            assert len(output.data) == 2 and not output.data["text/plain"], "run it again"


@each_notebook
def test_names_no_folder_of_the_machine_that_ran_it(path):
    text = re.sub(r"[A-Za-z0-9+/]{200,}", "", json.dumps(read(path)))  # without the pictures
    assert not re.findall(r"(?<![\w.])/(?:home|root|tmp|usr|work|Users)/|site-packages", text)


@each_notebook
def test_its_links_lead_to_files(path):
    prose = "\n".join(cell.source for cell in read(path).cells if cell.cell_type == "markdown")
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
        assert (FOLDER / target).exists(), target
    for target in re.findall(r"`(ngat_np/[\w/]+\.py)`", prose):
        assert (FOLDER.parent / target).exists(), target


@each_notebook
def test_no_cell_takes_over_what_another_made(path):
    assert shared_names(map(script, code_cells(read(path)))) == []


@each_notebook
def test_an_interrupted_training_leaves_no_half_filled_dict_to_other_cells(path):
    trees = [ast.parse(script(cell)) for cell in code_cells(read(path))]
    for tree in trees:
        loops = [n for n in tree.body if isinstance(n, ast.For) and "fit(" in ast.unparse(n)]
        others = [n for other in trees if other is not tree for n in ast.walk(other)]
        read_elsewhere = {n.id for n in others if isinstance(n, ast.Name)}
        assert not any(changed_in_place(loop) & read_elsewhere for loop in loops)


@pytest.mark.parametrize(
    ("cells", "shared"),
    [
        (["c = 1", "print(c)", "c = 2"], ["c"]),
        (["times = {}", "times['a'] = 1"], ["times"]),
        (["laps = []", "def lap(): laps.append(1)"], ["laps"]),
        (["for k in (): pass", "def view(): return k", "for k in (): pass"], ["k"]),
        (["for k in (): print(k)", "for k in (): print(k)", "[k for k in ()]"], []),
        (["c = 1", "def f():\n c = [2]\n c[0] = 3"], []),
    ],
)
def test_shared_names_are_found(cells, shared):
    assert shared_names(cells) == shared


@pytest.mark.parametrize("path", WITH_EXERCISES, ids=lambda path: path.stem)
def test_each_exercise_is_open_and_its_folded_solution_passes(path):
    notebook, names = read(path), {}
    turns, solutions = tagged(notebook, "your-turn"), tagged(notebook, "solution")
    assert len(turns) == len(solutions)
    exec(script(code_cells(notebook)[1]), names)
    for turn, solution in zip(turns, solutions):
        start, _, call = turn.source.rpartition("\n")
        exec(start, names)
        assert not eval(call, names).passed
        assert solution.source.startswith("<details>")
        exec(solution_in(solution), names)
        result = eval(call, names)
        assert result.passed and not result.flags, result


@pytest.mark.parametrize(
    ("number", "helper", "total"),
    [
        (1, "sum_by_target", "sum_by_target(graph, values)"),
        (2, "gather_backward", "gather_backward(graph, values, graph.targets)"),
    ],
)
def test_an_answer_may_use_the_notebooks_own_helper(number, helper, total):
    names = {}
    for cell in code_cells(read(NOTEBOOKS[number])):
        if helper not in names:
            exec(script(cell).replace("course.explore", "(lambda *_, **__: None)"), names)

    def answer(d_weights, cache):
        graph, weights = cache
        mean = eval(total, names, {"graph": graph, "values": weights * d_weights})
        return weights * (d_weights - mean[graph.targets])

    assert names["check_function"]("edge_softmax", answer).passed
