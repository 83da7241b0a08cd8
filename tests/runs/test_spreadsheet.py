import pytest

from ngat_np.runs.spreadsheet import as_text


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
