import json
from pathlib import Path

import numpy as np
import pytest
from own_tables import IDS, read
from scipy.sparse import coo_array, csr_array, save_npz

from ngat_np import InputError

LISTS = [[0, 3], [1], [], [2, 3], [1], [0], [3]]
X = np.array([[k in row for k in range(4)] for row in LISTS], float)


def write_json(content):
    Path("x.json").write_text(content if isinstance(content, str) else json.dumps(content))
    return "x.json"


def test_every_form_gives_the_same_matrix():
    np.save("x.npy", X.astype(np.float16))
    np.savez("one.npz", X)
    np.savez("many.npz", y=np.ones(7), features=X)
    save_npz("csr.npz", csr_array(X))
    save_npz("coo.npz", coo_array(X))
    Path("rows.json").write_text(json.dumps(LISTS))
    by_id = dict(reversed(list(zip(IDS, LISTS))))
    files = ["x.npy", "one.npz", "many.npz", "csr.npz", "coo.npz", "rows.json", write_json(by_id)]
    for source in [*files, X, X.tolist(), csr_array(X), by_id]:
        np.testing.assert_array_equal(read(features=source).raw.values.toarray(), X)


def test_columns_can_be_added_to_a_matrix():
    values = read(features=X, columns="age").raw.values.toarray()
    assert values[0].tolist() == [34, 1, 0, 0, 1]


class Touch:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


@pytest.mark.parametrize("save, name", [(np.save, "x.npy"), (np.savez, "x.npz")])
def test_nothing_is_unpickled(save, name):
    save(name, np.array([Touch()] * 7))
    with pytest.raises(InputError, match="never unpickled"):
        read(features=name)
    assert not Path("unpickled").exists()


@pytest.mark.parametrize("name", ["x.npy", "x.npz"])
@pytest.mark.parametrize("content", [b"", b"1,2,3\n"])
def test_a_damaged_file(name, content):
    Path(name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name} is damaged"):
        read(features=name)


def test_a_sparse_matrix_with_an_index_out_of_range():
    parts = {"data": [1.0], "indices": [99], "indptr": [0] + [1] * 7, "shape": (7, 2)}
    np.savez("x.npz", format="csr", **parts)
    with pytest.raises(InputError, match="damaged"):
        read(features="x.npz")


@pytest.mark.parametrize(
    "source, message",
    [
        (X[:5], "5 rows for 7 nodes"),
        (X.astype(str), "should hold numbers"),
        (np.where(X > 0, np.inf, 0), "row 0: infinity"),
        ("age,income", "use --columns"),
    ],
)
def test_a_wrong_matrix(source, message):
    with pytest.raises(InputError, match=message):
        read(features=source)


@pytest.mark.parametrize(
    "content, message",
    [
        ('{"e": [1],\n oops}', "line 2: not JSON"),
        ('{"e": [1], "e": [2]}', "'e' is repeated"),
        ({"e": [0.5]}, "entry 'e'"),
        ({"e": [-1]}, "entry 'e'"),
        ({"e": [1], "nobody": [1]}, "node 'nobody'"),
        (dict(zip(IDS, X.astype(int).tolist())), "look like values"),
        ({"e": [2_000_000_000]}, "needs about 200.0 GB"),
        (3, "a list of indices"),
    ],
)
def test_wrong_index_lists(content, message):
    with pytest.raises(InputError, match=message):
        read(features=write_json(content), max_memory=1)


def test_repeats_and_missing_nodes_are_reported():
    data = read(features={"e": [1, 1]})
    assert data.raw.values.sum() == 1
    assert "1 repeat" in str(data.notes) and "lacks 6 nodes" in str(data.notes)


def test_shuffled_row_numbers_are_asked_about():
    tables, x = ("0,1\n", "id,topic\n2,a\n0,b\n1,a\n"), np.array([10, 20, 30])
    with pytest.raises(InputError, match="--feature-rows"):
        read(*tables, features=x)
    for rows, values in (("table", [10, 20, 30]), ("id", [30, 10, 20])):
        assert read(*tables, features=x, feature_rows=rows).raw.values.data.tolist() == values
