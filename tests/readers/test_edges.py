import pandas as pd
import pytest
from own_tables import EDGES, IDS, NODES, assert_is_the_sample, links, read

from ngat_np import InputError, from_tables

ROWS = EDGES.partition("\n")[2]


@pytest.mark.parametrize("header", ["", "from,to\n", "Node 1,Node 2\n", "fan,idol\n"])
def test_with_any_header_or_none(header):
    assert_is_the_sample(read(header + ROWS))


def test_spaces_and_comments():
    data = read("# FromNodeId ToNodeId\n1 2\n2  3\n", "id,topic\n1,a\n2,b\n3,a\n")
    assert links(data) == [("1", "2"), ("2", "3")]


def test_a_hashtag_is_an_id_and_not_a_comment():
    data = read("#a,#b\n#b,#c\n", "id,topic\n#a,x\n#b,y\n#c,x\n")
    assert links(data) == [("#a", "#b"), ("#b", "#c")]


def test_every_row_is_accounted_for():
    more = "007,NA\nNA,007\ne,e\ne,nobody\n"
    data = read("Source,Target,Weight\n" + (ROWS + more).replace("\n", ",2\n"), unlisted="drop")
    assert_is_the_sample(data)
    for remark in (
        "10 rows", "1 row dropped", "1 row repeated", "1 row merged with the reverse",
        "1 row from a node to itself", "made undirected: 6 edges", "of the edges: Weight",
    ):  # fmt: skip
        assert remark in str(data.notes)


def test_unclear_ends_are_asked_for():
    edges = "kind,fan,idol\n" + "".join(f"likes,{row}\n" for row in ROWS.splitlines())
    with pytest.raises(InputError, match="--source and --target"):
        read(edges)
    assert_is_the_sample(read(edges, source="Fan", target="Idol"))
    assert_is_the_sample(read(edges, source=2, target=3))
    assert_is_the_sample(read(edges.partition("\n")[2], source="2", target="3"))


@pytest.mark.parametrize(
    "edges, message",
    [
        (EDGES + "e,nobody\n", "(?s)edges.csv, line 8: node 'nobody' is not.*--unlisted add"),
        ("e,nobody\n" + ROWS, "line 1: node 'nobody'"),
        ("98,99\n" + ROWS, "line 1: node '98'"),
        (EDGES.replace("007", "7"), "the table has '007'"),
        (EDGES.replace("Zoë,e", "zoë,e"), "the table has 'Zoë'"),
        (EDGES + "e,\n", "line 8, column 'target': an edge needs two ends"),
        ("007\nNA\n", "one column"),
    ],
)
def test_a_wrong_edge_is_named(edges, message):
    with pytest.raises(InputError, match=message):
        read(edges)


def test_unlisted_nodes_can_be_added():
    data = read(EDGES + "e,nobody\n", unlisted="add")
    assert data.ids.tolist() == [*IDS, "nobody"] and data.labels[-1] == -1
    assert ("e", "nobody") in links(data)
    assert data.features.toarray()[-1].tolist() == [0, 0, 1]


def test_the_message_leads_to_the_column_that_the_edges_mean():
    edges, nodes = "0,1\n1,2\n", "id,days,topic,new_id\n501,7,a,2\n502,9,b,0\n503,7,a,1\n"
    for choices in ({}, {"unlisted": "add"}):
        with pytest.raises(InputError, match="pass --id new_id"):
            read(edges, nodes, **choices)
    data = read(edges, nodes, id="new_id")
    assert data.ids.tolist() == ["2", "0", "1"] and data.columns == ["days"]


def test_two_columns_that_could_be_the_id():
    with pytest.raises(InputError, match="column 1 or to column 'paper'; choose with --id"):
        read("0,1\n1,2\n", ",paper,topic\n0,2,a\n1,0,b\n2,1,a\n")
    assert read("1,2\n", "id,rank,topic\n1,3,a\n2,1,b\n3,2,a\n").columns == ["rank"]


def test_the_id_is_found_by_its_values():
    assert read("p,q\n", "x,topic,paper\n1,a,p\n1,b,q\n2,a,r\n").ids.tolist() == ["p", "q", "r"]


@pytest.mark.parametrize(
    "row, message",
    [("NA,1,2,music", "line 9, column 'id': the id 'NA' is repeated from line 3"),
     (",1,2,music", "line 9, column 'id': the id is empty")],
)  # fmt: skip
def test_a_wrong_id_is_named(row, message):
    with pytest.raises(InputError, match=message):
        read(nodes=NODES + row)


@pytest.mark.parametrize("as_frame", [False, True])
def test_a_row_that_is_repeated_exactly_is_merged(as_frame):
    data = read(nodes=NODES + "NA,41,23000.25,sport\n")
    if as_frame:
        nodes = pd.read_csv("nodes.csv", keep_default_na=False).rename(columns={"id": "user_id"})
        data = from_tables("edges.csv", nodes, "topic")
    assert_is_the_sample(data)
    assert "1 row repeated exactly" in str(data.notes)


def test_python_is_told_the_keyword_and_a_command_the_flag():
    with pytest.raises(InputError, match="--unlisted add"):
        read(EDGES + "e,--id\n")
    with pytest.raises(InputError, match="(?s)node '--id'.*Pass unlisted=\"add\""):
        from_tables("edges.csv", "nodes.csv", "topic")
