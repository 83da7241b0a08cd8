import logging

import numpy as np
import pytest
from ipywidgets import SelectionSlider
from offline import offline  # noqa: F401

from ngat_np import Graph, course


@pytest.mark.usefixtures("offline")
def test_without_cora_one_line_says_so(capfd):
    assert course.load_cora().name == "synthetic"
    out, err = capfd.readouterr()
    assert len(out.splitlines()) == 1 and "Cora cannot be had" in out and not err
    assert logging.root.manager.disable == logging.NOTSET


def test_with_cora_nothing_is_said(real_data, capfd):
    assert course.load_cora().name == "cora"
    assert capfd.readouterr() == ("", "")


def test_mutags_columns_are_the_elements_that_the_course_names(real_data):
    counts = dict(zip(course.ELEMENTS, course.load_mutag().nodes.features.sum(axis=0)))
    # As counted in the TU edition, whose notes name the elements.
    assert counts == {"C": 2395, "N": 345, "O": 593, "F": 12, "I": 1, "Cl": 23, "Br": 2}


def test_a_molecule_comes_back_as_it_went_in():
    bonds, atoms = [[(0, 1)], [(0, 1), (0, 2)]] * 3, [["C", "Cl"], ["N", "O", "O"]] * 3
    graph, elements = course.molecule(course.as_molecules(bonds, atoms, [0, 1] * 3), 3)
    assert (graph.degrees.tolist(), elements) == ([3, 2, 2], ["N", "O", "O"])


def test_a_slider_starts_at_the_default_and_its_picture_shows_without_widgets(monkeypatch):
    page, sliders = {}, {}

    def slider(**options):
        return sliders.setdefault(options["description"], SelectionSlider(**options))

    def display(*items, display_id=None, raw):
        page.update({display_id or len(page) + k: item for k, item in enumerate(items)})

    def texts():
        return [output["text/plain"] for output in page.values()]

    monkeypatch.setattr("IPython.display.display", display)
    monkeypatch.setattr("IPython.display.update_display", display)
    monkeypatch.setattr("ipywidgets.SelectionSlider", slider)
    course.explore(lambda a, b=20: (a + b, a * b), a=range(1, 4), b=[10, 20])
    assert texts() == ["", "21", "20", course.SLIDER_ADVICE]
    sliders["a"].value = 3
    assert texts() == [
        "",
        "23",
        "60",
        course.SLIDER_ADVICE,
        "23",
        "60",
    ]  # the last are the screen's


def test_the_filled_equation_has_the_numbers_worked_by_hand():
    graph = Graph.from_edges([0, 0, 0, 1, 3], [1, 2, 3, 2, 4], 5)
    z = np.array([[4.0, 3], [3, 4], [2, 0], [-4, 3], [-3, 0]])
    text = course.filled_equation(graph, z, 4).data.replace("\\ ", " ").replace("\\,", " ")
    assert "(e_{43}, e_{44}) &= (0.80, 1.00)" in text
    assert "{2.23 + 2.72} = (0.45, 0.55)" in text
    assert "0.45 (-4, 3) + 0.55 (-3, 0) = (-3.45, 1.35)" in text
