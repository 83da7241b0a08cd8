import csv
import io

import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ngat_np.runs.spreadsheet import as_text, write_csv


@pytest.mark.parametrize(
    "cell",
    ["=1+1", "+A1", "-2+3", "@SUM(A1)", "  =1", "\t1", "\r=1", "＝1+1", "-inf", "-5\n=1", "--5"],
)
def test_a_formula_gets_an_apostrophe(cell):
    assert as_text(cell) == "'" + cell


@pytest.mark.parametrize(
    "cell",
    ["", "ada", "007", "-5", "+3.5", "-0,5", "-.5", "-1e-3", "-", "a=b", "a@b.org", "O'Neil", "李"],
)
def test_ordinary_text_and_numbers_come_back_as_typed(cell):
    assert as_text(cell) == cell


@settings(max_examples=100)
@given(st.lists(st.text() | st.text('\r\n",=a \0%'), min_size=1, max_size=5))
@example(["a\r=1+1", "a\r=1+1", ""])
def test_any_text_comes_back_as_one_cell(texts):
    table, file = pd.DataFrame({"=" + texts[0]: texts, "p": 1 / 3}), io.StringIO(newline="")
    write_csv(table, file)
    file.seek(0)
    rows = [[as_text(text), "0.333333"] for text in texts]
    assert list(csv.reader(file)) == [["'=" + texts[0], "p"], *rows]


def test_numbers_gaps_and_categories(tmp_path):
    table = {"n": [1, 12345678], "x": [None, -1e-7], "c": pd.Categorical(["Zoë\n", None])}
    write_csv(pd.DataFrame(table), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes().decode() == 'n,x,c\n1,,"Zoë\n"\n12345678,-1e-07,\n'
