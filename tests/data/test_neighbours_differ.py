from dataclasses import replace

import numpy as np
import pytest

import ngat_np as ng
from ngat_np.data.heterophilous import ManySplits
from ngat_np.data.lookalikes import club_of, lookalikes
from ngat_np.gradcheck.cases import small_dataset


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("wisconsin", (251, 450, 1703, 5)),
        ("actor", (7600, 26659, 932, 5)),
        ("chameleon", (890, 8854, 2325, 5)),
        ("minesweeper", (10000, 39402, 7, 2)),
        ("tolokers", (11758, 519000, 10, 2)),
    ],
)
def test_the_published_graphs_and_their_ten_splits(real_data, name, sizes):
    data = ng.load(name)
    assert tuple(data.summary().values())[1:] == sizes
    assert len({data.for_seed(seed).split.test.tobytes() for seed in range(20)}) == 10


def test_a_seed_picks_a_published_split_unless_the_user_has_set_one():
    small = small_dataset()
    first, (a, b, c) = small.split, small.split
    data = ManySplits("two", small.graph, small.features, small.labels, first, (first, (b, c, a)))
    assert [len(data.for_seed(seed).split.test) for seed in range(3)] == [2, 4, 2]
    assert replace(data, split=(c, a, b)).for_seed(1).split.test.tolist() == b.tolist()


def test_lookalikes_keys_tell_the_club_and_no_club_is_in_two_parts():
    data = ng.load("lookalikes")
    assert (data.graph.n_nodes, data.n_features, data.n_classes) == (3000, 15, 3)
    assert [len(set(club_of(part))) for part in data.split] == [150, 75, 75]
    sources, targets, keys = data.graph.sources, data.graph.targets, data.features.toarray()[:, :12]
    true = club_of(sources) == club_of(targets)
    assert np.mean((np.linalg.norm(keys[sources] - keys[targets], axis=1) < 2) == true) > 0.99
    assert np.mean(data.labels[sources] == data.labels[targets], where=~true) < 0.35

    only_true = lookalikes(20, false_edges=0).graph
    assert np.array_equal(club_of(only_true.sources), club_of(only_true.targets))
    with pytest.raises(ng.InputError, match="at least 12 clubs"):
        lookalikes(3)
