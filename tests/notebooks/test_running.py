"""Every notebook, run with no data and no network, and then played with."""

import copy

import nbformat
import pytest
from cells import FALLBACK, code_cells, each_notebook, outputs, printed, read, slow
from nbclient import NotebookClient
from offline import offline  # noqa: F401

# A slider shows its view's error in place of the picture, so the cell must raise it itself.
MOVE_SLIDERS = """
import gc, ipywidgets
ipywidgets.Output.__exit__ = lambda *_: None
for slider in [x for x in gc.get_objects() if type(x) is ipywidgets.SelectionSlider]:
    for slider.index in (len(slider.options) - 1, 0):
        pass
"""


def shown(cell):
    return printed([cell], "stdout"), [output.data["text/plain"] for output in results(cell)]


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
    notebook.cells = [*first, *again[::-1], nbformat.v4.new_code_cell(MOVE_SLIDERS)]
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    assert not printed(notebook.cells, "stderr")
    wants_data = sum("course.load_" in cell.source for cell in first)
    assert printed(first, "stdout").count(FALLBACK) == wants_data
    if not any("timeit" in cell.source for cell in first):
        assert list(map(shown, again)) == list(map(shown, first))
