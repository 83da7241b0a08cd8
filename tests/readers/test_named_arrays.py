from pathlib import Path

import numpy as np
import pytest
from own_tables import links
from scipy.sparse import coo_array

import ngat_np as ng

RING = np.array([np.arange(20), (np.arange(20) + 1) % 20])
Y = np.arange(20) % 2


@pytest.mark.parametrize("y", [2 * Y - 1, 2.0 * Y - 1, 2 * np.eye(2)[Y] - 1, Y[None]])
def test_forms_of_two_classes(y):
    np.savez("graph.npz", edge_index=RING, y=y)
    assert ng.from_file("graph.npz").labels.tolist() == Y.tolist()


def test_a_test_mask_alone_is_kept():
    split = ng.from_pyg({"edge_index": RING, "y": Y, "test_mask": np.arange(20) < 6}).split
    assert split.test.tolist() == list(range(6))
    assert sorted([*split.train, *split.val]) == list(range(6, 20))


def test_an_edge_index_of_two_edges():
    data = ng.from_pyg({"edge_index": np.array([[0, 1], [2, 3]])})
    assert sorted(links(data)) == [("0", "2"), ("1", "3")]


def test_weights_follow_a_sparse_matrix_in_its_stored_order():
    matrix = coo_array((np.ones(3), ([2, 0, 1], [0, 1, 2])))
    graph = ng.from_arrays(matrix, weights=np.array([5, 6, 7]), directed=True).graph
    found = dict(zip(zip(graph.sources, graph.targets), graph.weights))
    assert [found[edge] for edge in [(2, 0), (0, 1), (1, 2)]] == [5, 6, 7]


def test_a_damaged_header_of_an_array_gets_a_message():
    np.save("edges.npy", RING)
    Path("edges.npy").write_bytes(Path("edges.npy").read_bytes().replace(b"}", b"|", 1))
    with pytest.raises(ng.InputError, match=r"edges\.npy is damaged"):
        ng.from_tables("edges.npy")
