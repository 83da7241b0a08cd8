import numpy as np
import pytest
from own_tables import read

from ngat_np import InputError
from ngat_np.readers import cells, numbers

TEXTS = ["a", " a", "", "é", "abcdefgh", "abcdefghi", "abcdefghj", "b\xa0", "b"]


@pytest.mark.parametrize("mixer", [cells._MIXER, np.uint64(0)], ids=["hashed", "all collide"])
def test_bytes_are_grouped_as_their_texts_are(mixer, monkeypatch):
    monkeypatch.setattr(cells, "_MIXER", mixer)
    column = np.random.default_rng(0).choice(TEXTS, 200)
    codes, texts = cells.distinct(np.char.encode(column))
    assert texts[codes].tolist() == [text.strip() for text in column] and len(texts) == 7


def test_a_late_long_cell_is_not_cut():
    ids = [*map(str, range(100)), "é" * 40 + "a", "é" * 40 + "b"]
    nodes = "id,topic\n" + "".join(f"{name},{k % 2}\n" for k, name in enumerate(ids))
    data = read("0,1\n" * 100 + f"{ids[-1]},{ids[-2]}", nodes)
    assert data.ids.tolist() == ids and data.graph.n_links == 2


def test_long_columns_of_numbers_read_as_short_ones(monkeypatch):
    nodes = 'id,x,topic\na,1e3,p\nb,,q\nc,-.125 ,p\nd,"{}",q\n'
    monkeypatch.setattr(numbers, "MANY", 0)
    for cell, value in (("7", 7), ("1,234.5", 1234.5), ("NA", np.nan)):
        found = read("a,b\n", nodes.format(cell)).raw.values.toarray().ravel()
        np.testing.assert_array_equal(found, [1000, np.nan, -0.125, value])
    with pytest.raises(InputError, match="line 5"):
        read("a,b\n", nodes.format("1\n2"))
