from pathlib import Path

import numpy as np
import pytest

import ngat_np as ng
from ngat_np.readers.pairs import read_pairs

IDS = np.array([*map(str, range(6)), "u6", "u7"], object)


def pairs_in(text):
    Path("pairs.csv").write_text(text)
    return read_pairs("pairs.csv", IDS).tolist()


@pytest.mark.parametrize(
    "text",
    ["2,3\n4,5\n", "2.0,3.0\n4.0,5.0\n", "von;nach\n2;3\n4;5\n", ",0,1\n0,2,3\n1,4,5\n",
     ",a,b\n0,2,3\n1,4,5\n", "target,source\n3,2\n5,4\n"],
)  # fmt: skip
def test_pairs_as_they_are_saved(text):
    assert pairs_in(text) == [[2, 3], [4, 5]]


@pytest.mark.parametrize("first", ["77,88", "u77,u88"])
def test_a_wrong_first_pair_is_no_header(first):
    with pytest.raises(ng.InputError, match="line 1, column 1: no node has the id"):
        pairs_in(f"{first}\nu6,u7\n")


def test_no_flag_is_advised_that_pairs_lack():
    with pytest.raises(ng.InputError, match=r"looks like a title(.|\n)*Delete it$"):
        pairs_in("Pairs\nu6,u7\n")
