import networkx
import numpy as np
import pandas as pd
import pytest

import ngat_np as ng

PAIRS = np.unique(np.random.default_rng(0).integers(1, [31, 61], (500, 2)), axis=0)


def read(tmp_path, header, form="{},{}", pairs=PAIRS, **choices):
    lines = [header, *(form.format(*pair) for pair in pairs)]
    (tmp_path / "edges.txt").write_text("\n".join(lines))
    return ng.from_tables(tmp_path / "edges.txt", **choices)


def assert_two_sides(data):
    assert np.bincount(data.sides).tolist() == [30, 60] and data.graph.n_links == len(PAIRS)
    ends = data.sides[data.graph.sources] + data.sides[data.graph.targets]
    assert (ends == 1).sum() == 2 * len(PAIRS)


@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("% bip unweighted\n% 400 30 60", "{} {}"),
        ("% bip positive", "{}\t{}\t5\t881250949"),
        ("source,target", "u{},f{}"),
        ("user,item", "u{},f{}"),
        ("Movie ID;rating;User ID", "f{1};4;u{0}"),
    ],
)
def test_sides_that_are_declared_or_plain_need_no_flag(tmp_path, header, form):
    assert_two_sides(read(tmp_path, header, form))
    assert read(tmp_path, header, form, bipartite=False).sides is None


@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("userId,movieId,rating", "{},{},4"),
        ("userId,movieId", "{}.0,{}"),
        ("student_id,course_id", "{},{}"),
        ("", "{}\t{}\t4\t881250949"),
    ],
)
def test_sides_that_are_only_likely_are_asked_about(tmp_path, header, form):
    with pytest.raises(ng.InputError, match="bipartite=True.*bipartite=False"):
        read(tmp_path, header, form)
    assert_two_sides(read(tmp_path, header, form, bipartite=True))
    assert len(read(tmp_path, header, form, bipartite=False).ids) == 60


@pytest.mark.parametrize(
    "header", ["user_id,friend_id", "follower_id,followee_id", "user1_id,user2_id", "a_id,b_id"]
)
def test_two_roles_of_one_kind_are_one_side(tmp_path, header):
    assert read(tmp_path, header, pairs=PAIRS % 30).sides is None


def test_a_star_is_one_side():
    assert ng.from_arrays([(0, k) for k in range(1, 50)]).sides is None


def test_arrays_networkx_and_pajek(tmp_path):
    assert_two_sides(ng.from_arrays(PAIRS, bipartite=True))
    graph = networkx.Graph()
    graph.add_nodes_from([0, 2], bipartite=1)
    graph.add_nodes_from([1, 3], bipartite=0)
    graph.add_edges_from([(0, 1), (1, 2), (2, 3)])
    assert ng.from_networkx(graph).sides.tolist() == [1, 1, 0, 0]
    with pytest.raises(ng.InputError, match="which nodes are the users"):
        ng.from_networkx(networkx.path_graph(4), bipartite=True)
    (tmp_path / "two.net").write_text("*Vertices 5 2\n*Edges\n1 3\n4 1\n2 5\n")
    for data in (ng.from_file(tmp_path / "two.net", None), ng.from_tables(tmp_path / "two.net")):
        assert data.sides.tolist() == [0, 0, 1, 1, 1]


def test_a_node_table_must_say_which_side_it_lists(tmp_path):
    def with_nodes(name):
        nodes = pd.DataFrame({name: range(1, 61), "year": range(1901, 1961)})
        return read(tmp_path, "userId,movieId", nodes=nodes, bipartite=True)

    assert_two_sides(data := with_nodes("movieId"))
    assert data.ids[0] == "item:1" and data.raw.values[0, 0] == 1901
    with pytest.raises(ng.InputError, match="which does a row stand for"):
        with_nodes("id")


def test_edges_in_both_directions_are_no_two_sides(tmp_path):
    with pytest.raises(ng.InputError, match="both directions"):
        read(tmp_path, "source,target", pairs=[*PAIRS, *PAIRS[:, ::-1]], bipartite=True)


def test_it_is_said_that_the_split_ignores_time(tmp_path):
    data = read(tmp_path, "user,item,timestamp", "u{},f{},1600000000")
    assert "held out by chance, not by time" in str(data.notes)


@pytest.mark.parametrize("gap", ["", "0"])
@pytest.mark.parametrize("prefix", ["", "film"])
@pytest.mark.parametrize("corner", [None, "userId"])
def test_a_table_of_users_by_items_is_called_that(tmp_path, gap, prefix, corner):
    wide = pd.DataFrame(PAIRS).assign(stars=4).pivot(index=0, columns=1, values="stars")
    wide.add_prefix(prefix).rename_axis(corner).to_csv(tmp_path / "wide.csv", na_rep=gap)
    with pytest.raises(ng.InputError, match="a row for each user and a column for each item"):
        ng.from_tables(tmp_path / "wide.csv", bipartite=True)


def test_lists_of_items_and_wide_pairs_are_no_such_table(tmp_path):
    assert_two_sides(read(tmp_path, "", "{},{},4,4,4", bipartite=True))
    lists = [" ".join(map(str, [user, *PAIRS[PAIRS[:, 0] == user, 1]])) for user in range(1, 31)]
    (tmp_path / "lists.txt").write_text("\n".join(lists))
    assert_two_sides(ng.from_tables(tmp_path / "lists.txt", bipartite=True))
