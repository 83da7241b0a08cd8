"""Every notebook, run with no data and no network, and then played with."""

import copy
import re

import nbformat
import pytest
from cells import (
    FALLBACK,
    NOTEBOOKS,
    code_cells,
    each_notebook,
    outputs,
    printed,
    read,
    script,
    slow,
    solution_in,
    tagged,
)
from offline import offline  # noqa: F401
from running import execute

# The same call of `fit` on the same data gives the same run, so the second one is spared.
FIT_ONCE = """
def fit_once(ng=__import__("ngat_np")):
    fit, runs = ng.fit, {}

    def remembering(data, *more, **settings):
        if (key := (id(data), repr(more), repr(settings))) not in runs:
            runs[key] = fit(data, *more, **settings), data  # kept, so that its id is not reused
        return runs[key][0]

    ng.fit = remembering

fit_once()
"""

# Drawing takes most of a notebook's time, and the second pass compares only what is printed.
DRAW = 'get_ipython().display_formatter.formatters["image/png"].enabled = {}'

# A slider shows its view's error in place of the picture, so the cell must raise it itself.
MOVE_SLIDERS = """
import gc, ipywidgets
ipywidgets.Output.__exit__ = lambda *_: None
for slider in [x for x in gc.get_objects() if type(x) is ipywidgets.SelectionSlider]:
    for slider.index in (len(slider.options) - 1, 0):
        pass
"""


def shown(cell):
    texts = printed([cell], "stdout"), *(output.data["text/plain"] for output in results(cell))
    return [re.sub(r"In\[\d+\]", "In[]", text) for text in texts]  # a report names the cell


def results(cell):
    return [output for output in outputs([cell]) if output.output_type == "execute_result"]


@slow
@each_notebook
@pytest.mark.usefixtures("offline")
def test_runs_offline_and_then_any_cell_again(path, tmp_path):
    first = code_cells(read(path))
    again = copy.deepcopy(first)
    # Going back up, each cell meets whatever all the later ones have left behind.
    notebook = nbformat.v4.new_notebook()
    before, between, after = map(
        nbformat.v4.new_code_cell, (FIT_ONCE, DRAW.format(False), DRAW.format(True) + MOVE_SLIDERS)
    )
    notebook.cells = [before, *first, between, *again[::-1], after]
    execute(notebook, tmp_path)
    assert not printed(notebook.cells, "stderr")
    wants_data = sum("course.load_" in cell.source for cell in first)
    assert printed(first, "stdout").count(FALLBACK) == wants_data
    if not any("timeit" in cell.source for cell in first):
        assert list(map(shown, again)) == list(map(shown, first))


@slow
def test_without_the_keys_attention_loses_its_lead():
    notebook, names = read(NOTEBOOKS[12]), {}
    (solution,) = map(solution_in, tagged(notebook, "solution"))
    wanted = "%matplotlib", "clubs = ", "scrambled = "
    for cell in code_cells(notebook):
        if cell.source.startswith(wanted):
            exec(script(cell).replace("scrambled = None", solution), names)
    assert names["after"].test_accuracy < names["runs"]["mean-plus"][0].test_accuracy + 0.05
    assert names["after"].test_accuracy < names["before"].test_accuracy - 0.1
