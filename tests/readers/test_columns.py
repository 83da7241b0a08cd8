import numpy as np
import pytest
from own_tables import NODES, read

from ngat_np import InputError


def column_of(cells, **choices):
    rows = "".join(f"n{k};{cell};{'ab'[k % 2]}\n" for k, cell in enumerate([*cells, "0", "0"]))
    data = read("n0,n1\n", "id;x;topic\n" + rows, **choices)
    return data.raw.values.toarray()[:-2, 0]


@pytest.mark.parametrize(
    "cells, values",
    [
        (["1e3", "-.5", "+2", "−3"], [1000, -0.5, 2, -3]),
        (["1,5", "1.234,5", "2,250"], [1.5, 1234.5, 2.25]),
        (["1,234.5", "2,000", "1 000", "1'000"], [1234.5, 2000, 1000, 1000]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["0.125", "1.250"], [0.125, 1.25]),
        (["True", "FALSE", "yes", "No"], [1, 0, 1, 0]),
        (["", "NA", "nan", "#N/A", "?", "1"], [np.nan] * 5 + [1]),
    ],
)
def test_numbers_as_people_write_them(cells, values):
    np.testing.assert_array_equal(column_of(cells), values)


@pytest.mark.parametrize("cell, point, comma", [("1,234", 1234, 1.234), ("1.234", 1.234, 1234)])
def test_a_number_with_two_readings_is_asked_about(cell, point, comma):
    with pytest.raises(InputError, match="(?s)line 2, column 'x'.*--decimal"):
        column_of([cell])
    assert column_of([cell], decimal="point") == [point]
    assert column_of([cell], decimal="comma") == [comma]


@pytest.mark.parametrize("cell", ["forty", "inf", "1e999", "41 years", "#DIV/0!"])
def test_text_in_a_numeric_column(cell):
    nodes = NODES.replace("NA,41", f"NA,{cell}")
    with pytest.raises(InputError, match=f"(?s)line 3, column 'age': '{cell}'.*--ignore age"):
        read(nodes=nodes)
    assert read(nodes=nodes, ignore="AGE").columns == ["income"]


WIDE = "id,w1,w2,age,town,user_id,topic\na,1,0,3,Rome,71,x\nb,0,1,4,Oslo,72,y\nc,1,1,5,1984,73,x\n"


@pytest.mark.parametrize(
    "choices, columns",
    [
        ({}, ["w1", "w2", "age"]),
        ({"columns": "AGE, user_id"}, ["age", "user_id"]),
        ({"columns": ["w*"]}, ["w1", "w2"]),
        ({"ignore": "w*"}, ["age"]),
        ({"columns": "none"}, []),
        ({"columns": []}, []),
        ({"features": np.eye(3)}, []),
    ],
)
def test_each_column_is_a_feature_or_said_to_be_ignored(choices, columns):
    data = read("a,b\n", WIDE, **choices)
    assert data.columns == columns
    ignored = " ".join(text for topic, text in data.notes if topic == "Ignored")
    for name in ("w1", "w2", "age", "town", "user_id"):
        assert (name in ignored) != (name in columns)


@pytest.mark.parametrize(
    "choices, message",
    [
        ({"columns": "height"}, "no column 'height'"),
        ({"ignore": "height"}, "no column 'height'"),
        ({"columns": "topic"}, "is the label"),
        ({"columns": "town"}, "line 2, column 'town': 'Rome'"),
        ({"id": "topic"}, "the same column"),
        ({"colums": "age"}, "did you mean 'columns'"),
        ({"unlisted": "keep"}, "choose from add, drop"),
        ({"source": "a"}, "both --source and --target"),
    ],
)
def test_a_wrong_choice_is_named(choices, message):
    with pytest.raises(InputError, match=message):
        read("a,b\n", WIDE, **choices)
