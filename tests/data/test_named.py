import pickle

import numpy as np
import pytest
from scipy.sparse import csr_array

import ngat_np as ng
from ngat_np.data import planetoid, synthetic
from ngat_np.data.scaling import scale_rows


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "sizes", "n_train"),
    [
        ("cora", (2708, 5278, 1433, 7), 140),
        ("citeseer", (3327, 4552, 3703, 6), 120),
        ("pubmed", (19717, 44324, 500, 3), 60),
        ("cs", (18333, 81894, 6805, 15), 300),
        ("physics", (34493, 247962, 8415, 5), 100),
    ],
)
def test_the_papers_data_sets(real_data, name, sizes, n_train):
    data = ng.load(name)
    assert tuple(data.summary().values())[1:] == sizes
    assert tuple(map(len, data.split)) == (n_train, 500, 1000)
    assert set(np.bincount(data.labels[data.split.train])) == {20}
    # Test rows in the wrong order would make neighbours' labels agree only by chance.
    into_test = np.isin(data.graph.targets, data.split.test)
    ends = data.graph.sources[into_test], data.graph.targets[into_test]
    assert np.mean(data.labels[ends[0]] == data.labels[ends[1]]) > 0.75


def test_blogcatalog(real_data):
    data = ng.load("blogcatalog")
    assert tuple(data.summary().values())[1:] == (10312, 333983, 0, 39)
    assert data.labels.sum() == 14476 and tuple(map(len, data.split)) == (4125, 1031, 5156)


def test_citeseers_blank_nodes_are_kept_and_unlabelled(real_data):
    data = ng.load("citeseer")
    assert (data.labels == -1).sum() == 15
    assert data.features[data.labels == -1].nnz == 0
    assert (data.graph.degrees == 1).sum() == 48


def test_built_in_graphs():
    assert ng.load("Karate").summary() == dict(
        name="karate", nodes=34, edges=78, features=34, classes=2
    )
    assert np.array_equal(synthetic(500).graph.sources, synthetic(500).graph.sources)
    assert not np.array_equal(
        synthetic(500).features.indices, synthetic(500, seed=1).features.indices
    )
    assert synthetic(5000, 50_000).graph.n_links == pytest.approx(50_000, rel=0.05)


def test_scaling_leaves_empty_rows_alone():
    features = csr_array([[3.0, -4.0], [0, 0]])
    assert scale_rows(features, "sum").toarray().tolist() == [[3 / 7, -4 / 7], [0, 0]]
    assert scale_rows(features, "length").toarray().tolist() == [[0.6, -0.8], [0, 0]]


def test_a_pickle_with_anything_else_is_refused(tmp_path):
    (tmp_path / "file").write_bytes(pickle.dumps(range(3)))
    with pytest.raises(ng.InputError, match="may not contain builtins.range"):
        planetoid._unpickle(tmp_path / "file")


def test_movielens_keeps_users_and_films_apart(real_data):
    data = ng.load("movielens")
    assert np.bincount(data.sides).tolist() == [610, 9724] and data.graph.n_links == 100_836
    assert data.titles[data.ids == "item:1"] == ["Toy Story (1995)"]
