"""Edges without a node table: nothing but their ids shows whether they were read rightly."""

from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from own_tables import EDGES, NODES, links, read

import ngat_np as ng

PAIRS = [(k, (k + step) % 30) for step in (7, 11) for k in range(30)][5:]


def each(form, pairs=PAIRS):
    return "".join(form.format(a, b, w=1 + a % 4) + "\n" for a, b in pairs)


def alone(text, **choices):
    Path("edges.txt").write_text(text)
    return ng.from_tables("edges.txt", **choices)


def assert_is_the_graph(data):
    found = {frozenset(int("".join(filter(str.isdigit, n))) for n in pair) for pair in links(data)}
    assert found == set(map(frozenset, PAIRS)) and len(data.ids) == 30


ORDINARY = {
    "7 beside 7.0": each("{},{}.0"),
    "a space and then tabs": "% sym positive\n% 55 30 30\n" + each("{} {}\t{w}\t1100000000"),
    "many times": "".join(f"{a} {b} 1 {1100000000 + 7 * k}\n" for k, (a, b) in enumerate(PAIRS)),
    "a title of three words": "Calls in May\n" + each("{} {}") + "// the end\n",
    "exponents": each("{:.1E},{}"),
    "a tab and then a space": each("{}\t{} {w}"),
    "tabs in some lines": each("n{} n{}", PAIRS[:20]) + each("n{}\tn{}", PAIRS[20:]),
    "tabs after commas": each("{},\t{}\t"),
    "comments": each("{} {}", PAIRS[:9]) + "# more\n#1 2\n" + each("{} {}", PAIRS[9:]) + '% 5" end',
    "comments among names": "from,to\n" + each("n{},n{}") + "# the end, at last\n",
    "a header in a comment": "# source target\n" + each("{} {}"),
    "an unknown header": "user1,user2\n" + each("u{},u{}"),
    "a title": "Calls in May\n\n" + each("{},{}"),
    "a title with spaces": "Calls in May\nsource target\n" + each("{} {}"),
    "brackets in names": each("Toy Story ({}),Toy Story ({})"),
    "hashtags": each("#t{},#t{}"),
    "attributes": each("{} {} {{'weight': {w}}}"),
    "a remark on some lines": each("n{} n{} old", PAIRS[:9]) + each("n{} n{}", PAIRS[9:]),
    "triples": each("e{}\tlikes{w}\te{}"),
    "named triples": "head,relation,tail\n" + each("e{},r{w},e{}"),
}


@pytest.mark.parametrize("way", ORDINARY)
def test_ordinary_files_are_read(way):
    assert_is_the_graph(alone(ORDINARY[way]))


ODD = {
    "tuples": (each("({}, {})"), r"line 1: '\(5' is no id"),
    "attributes with commas": (each("n{} n{} {{'a': 1, 'b': {w}}}"), "is no id"),
    "two separators": (each("u{} u{},{w}"), "is no id"),
    "rounded by a spreadsheet": (each("1.2{:03}E+17,1.2{:03}E+17"), "was rounded"),
    "cut to 15 digits": (each("1234567890123{:02}000,1234567890123{:02}000"), "was rounded"),
    "leading zeros": (each("{:03},{}"), "spelt in two ways: '0.*' and '\\d+'"),
    "a total": (each("{},{}") + "Total,55\n", "line 56: 'Total' is unlike"),
    "a gap": (each("{},{}") + "3,NA\n4,NA\n", "line 56: 'NA' is unlike"),
    "a gap in many rows": (each("{},{}") + "3,n/a\n4,n/a\n5,n/a\n", "line 56: 'n/a' is unlike"),
    "a name with a space": (each("c{} c{}") + "New York c3\n", "line 56: 'New' seems to be part"),
    "a footer": (each("v{} v{}") + "end of\n", "line 56: 'end' is unlike"),
    "the header again": ("from,to\na,b\nb,c\nfrom,to\nc,d\n", "line 4: 'from' is unlike"),
    "margins": (pd.crosstab(*np.transpose(PAIRS), margins=True).to_csv(), "'All', adds up"),
}


@pytest.mark.parametrize("way", ODD)
def test_odd_ids_stop_the_reader_unless_they_are_meant(way):
    text, message = ODD[way]
    with pytest.raises(ng.InputError, match=f"(?s){message}.*exact_ids=True"):
        alone(text)
    assert alone(text, exact_ids=True).reading["exact_ids"]


@pytest.mark.parametrize("kind, size", [(np.float64, 2**60), (np.float32, 2**25)])
def test_ids_that_a_float_cannot_hold(kind, size):
    with pytest.raises(ng.InputError, match="was rounded"):
        ng.from_tables(pd.DataFrame(size + np.array(PAIRS)).astype(kind))


def test_ids_that_only_look_odd():
    assert alone("1e+05,7\n100000,8\n").ids.tolist() == ["7", "8", "100000"]
    assert len(alone(each("{},{}").replace("\n", ",x\n") + "3,4,y\n").ids) == 30
    assert len(alone(each("{0},genre_{w}").replace("_1", "")).ids) == 34
    assert len(alone(each("n{},n{}") + "root,n1\nroot,n2\n").ids) == 31
    assert len(alone(each("{},{}") + "hub,1\nhub,2\n3,hub\n").ids) == 31
    assert len(read("7,007\n", "id,topic\n7,a\n007,b\n8,a\n").ids) == 3
    assert len(ng.from_networkx(nx.grid_2d_graph(3, 3)).ids) == 9


@pytest.mark.parametrize(
    "first, rest",
    [("30 55", each("{} {}")), ("30 30 55", each("{} {}")), ("30 110", each("{} {}")),
     ("0,1", each("{},{}"))],
    ids=["counts", "three counts", "counts of both ways", "pandas"],
)  # fmt: skip
def test_a_first_line_that_may_be_no_edge(first, rest):
    with pytest.raises(ng.InputError, match='(?s)line 1: is .* an edge, or.*header="yes"'):
        alone(f"{first}\n{rest}")
    assert_is_the_graph(alone(f"{first}\n{rest}", header="yes"))
    assert "56 rows" in str(alone(f"{first}\n{rest}", header="no").notes)


FROM_0 = sorted((k, k + step) for k in range(20) for step in (2, 3))
FROM_1 = [(a + 1, b + 1) for a, b in FROM_0]


@pytest.mark.parametrize(
    "rows",
    [FROM_1, sorted(FROM_0 + [(b, a) for a, b in FROM_0]), [(*pair, 0.5) for pair in FROM_0]],
    ids=["nodes count from 1", "both directions", "weights"],
)
def test_the_header_of_pandas_above_sorted_edges(rows):
    text = pd.DataFrame(rows).to_csv(index=False)
    with pytest.raises(ng.InputError, match="the header that pandas writes"):
        alone(text)
    assert alone(text, header="yes").graph.n_links == 40


@pytest.mark.parametrize("ids", ["abcd", "1234"])
def test_the_header_of_pandas_above_a_few_edges_of_listed_nodes(ids):
    edges = pd.DataFrame(zip(ids, ids[1:])).to_csv(index=False)
    nodes = pd.DataFrame({"id": list(ids), "topic": list("xyxy")}).to_csv(index=False)
    with pytest.raises(ng.InputError, match="the header that pandas writes"):
        read(edges, nodes, None)
    assert read(edges, nodes, None, header="yes").graph.n_links == 3


@pytest.mark.parametrize("graph", [nx.karate_club_graph(), nx.path_graph(30), nx.cycle_graph(30)])
@pytest.mark.parametrize("both_ways", [False, True])
def test_edges_that_start_with_0_and_1(graph, both_ways):
    text = each("{},{}", (graph.to_directed() if both_ways else graph).edges)
    assert alone(text).graph.n_links == len(graph.edges)


@pytest.mark.parametrize("rest", ["a,b\nb,c\nc,a\n", "a,b;c\nb,c;d\nc,a;d\n"])
def test_a_header_of_words_above_words(rest):
    with pytest.raises(ng.InputError, match="'who knows' an edge, or a header"):
        alone("who,knows\n" + rest)
    assert "who" not in alone("who,knows\n" + rest, header=True).ids


@pytest.mark.parametrize("form", ["{0} {1}0{w} {1}", "p{0}\tlives_in{w}\tcity{w}{w}{1}"])
def test_triples_that_cannot_be_told_are_asked_about(form):
    with pytest.raises(ng.InputError, match="could all hold the ends"):
        alone(each(form))


@pytest.mark.parametrize("row", ["Total,262,9,", "Σ 1,262,,sport", "Saved on Monday by me,,,"])
def test_a_row_of_totals_or_a_note_in_the_node_table(row):
    with pytest.raises(ng.InputError, match="(?s)line 9: .* looks like a total.*--exact-ids"):
        read(nodes=NODES + row)
    assert len(read(nodes=NODES + row, exact_ids=True).ids) == 8


@pytest.mark.parametrize("row", ["Gesamt,27,", "Mittel,4.5,a"])
def test_a_sum_or_a_mean_on_top(row):
    rows = "".join(f"{k},{k + 2},{'ab'[k % 2]}\n" for k in range(6))
    with pytest.raises(ng.InputError, match="line 2: .* looks like a total"):
        read("0,1\n2,3\n4,5\n", f"id,v,topic\n{row}\n{rows}")


def test_other_last_rows_are_nodes():
    assert len(read(nodes=NODES + "h,30,5,sport\nSum Ting,31,6,").ids) == 9
    assert len(read("1,2\n3,4\n", "id,x,topic\n1,5,a\n2,6,b\n3,7,a\n4,9,b\nnew,8,\n").ids) == 5
    assert len(read(EDGES + "g,Summe\n", NODES + "Summe,262,5,").ids) == 8


def test_a_word_may_be_added_to_numbered_nodes_but_a_stray_line_may_not():
    nodes = "id,topic\n" + "".join(f"{k},{'ab'[k % 2]}\n" for k in range(30))
    assert read(each("{},{}") + "3,newcomer\n", nodes, unlisted="add").ids[-1] == "newcomer"
    for line in ("3,NA\n", "Rows,55\n"):
        with pytest.raises(ng.InputError, match="line 56: .* is unlike"):
            read(each("{},{}") + line, nodes, unlisted="add")
