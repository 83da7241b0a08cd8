import numpy as np
import pytest

import ngat_np as ng

PARTS = [[0, 3], [1], [2, 4]]
MASKS = [np.isin(range(5), part) for part in PARTS]


def with_split(split):
    return ng.Dataset("x", ng.Graph.from_edges([0], [1], 5), np.eye(5), np.arange(5) % 2, split)


@pytest.mark.parametrize("parts", [PARTS, MASKS, np.array(MASKS, int)])
@pytest.mark.parametrize("wrap", [tuple, ng.Split._make, lambda p: dict(zip(ng.Split._fields, p))])
def test_a_split_is_three_masks_or_three_lists_of_nodes(parts, wrap):
    assert [part.tolist() for part in with_split(wrap(parts)).split] == PARTS


@pytest.mark.parametrize(
    "split, message",
    [
        (PARTS[:2], "three parts"),
        ([mask[:4] for mask in MASKS], "4 entries for 5 nodes"),
        ([[0.5], [1], [2]], "train must be a mask or node numbers"),
        ([[0], [5], [2]], "does not exist: 5, in val"),
        ([[0], [0], [2]], "a node twice"),
    ],
)
def test_a_wrong_split_is_named(split, message):
    with pytest.raises(ng.InputError, match=message):
        with_split(split)
