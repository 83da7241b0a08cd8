import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from own_tables import read

import ngat_np as ng
from ngat_np import InputError
from ngat_np.data.splits import stratified_split


def labelled(labels, parts=None, name="split", **choices):
    rows = [f"n{k},{label}" for k, label in enumerate(labels)]
    if parts:
        rows = [f"{row},{part}" for row, part in zip(rows, parts)]
    header = f"id,topic,{name}" if parts else "id,topic"
    return read("n0,n1\n", "\n".join([header, *rows]), **choices)


def test_spellings_of_a_class_are_merged_and_reported():
    labels = ["Sport", "sport", "Sport", "10", "2", "2.0", ""]
    data = labelled(labels)
    assert (data.classes, data.labels.tolist()) == (["2", "10", "Sport"], [2, 2, 2, 1, 0, 0, -1])
    assert "'Sport', 'sport' are taken as one class" in str(data.notes)
    assert labelled(labels, exact_labels=True).n_classes == 5


@pytest.mark.parametrize("labels", [["AA", "Aa", "aa"] * 3, ["Sport", "sport", "art"] * 3])
def test_spellings_that_are_no_slip_are_asked_about(labels):
    with pytest.raises(InputError, match="(?s)letter case.*--merge-case.*--exact-labels"):
        labelled(labels)
    assert labelled(labels, exact_labels=True).n_classes == 3
    assert labelled([*labels, "art"], merge_case=True).n_classes == 2


@pytest.mark.parametrize("none", ["NA", "N/A", "#N/A", "nan", "NULL", "<NA>", "?"])
def test_what_programs_write_for_a_gap_is_no_class(none):
    assert labelled(["a", none, "a", "b"]).labels.tolist() == [0, -1, 0, 1]
    assert none in labelled(["a", none, "a", "b"], exact_labels=True).classes


@pytest.mark.parametrize("word", ["NA", "Na", "None", "unknown", "-1", "-", "n.a.", "#VALUE!"])
def test_a_word_that_may_mean_no_label_is_asked_about(word):
    labels = ["EU", word, "EU", "AS"]
    with pytest.raises(InputError, match="--exact-labels if it is a class, or --unlabelled"):
        labelled(labels)
    assert labelled(labels, unlabelled=word).labels.tolist() == [1, -1, 1, 0]


@pytest.mark.parametrize(
    "labels, kind",
    [
        (np.arange(300) % 140 * 50 + 250, "number"),
        (np.arange(300) % 11 / 2, "number"),
        (np.arange(900) % 60 + 18, "number"),  # ages
        ([f'"{k},{k}5"' for k in range(30)] * 3, "number"),
        (["art", "law", "art|law"] * 9, "several"),
        (["\"['art', 'law']\"", "['zoo']", "[]"] * 9, "several"),
        (["1", "2", "3", '"1,2"', '"2,3"'] * 9, "several"),
        ([100 * (k // 3) + k % 3 for k in range(30)] * 10, "class"),  # codes
        ([f"0{k * 7}" for k in range(1, 30)] * 3, "class"),
        (['"(0, 5]"', '"(5, 9]"', '"(9, 12]"', '"(12, 20]"'] * 3, "class"),
    ],
    ids=range(10),
)
def test_the_kind_of_a_column_is_found_and_can_be_overruled(labels, kind):
    data = labelled(labels)
    assert data.label_kind == kind and (kind == "class" or "--label-kind class" in str(data.notes))
    for choice in ({"exact_labels": True}, {"label_kind": "class"}):
        assert labelled(labels, **choice).n_classes == len(set(labels))


def test_grades_stay_classes_and_the_summary_names_the_flag():
    grades = [1, 2, 3, 4, 5, ""] * 4
    assert labelled(grades).n_classes == 5 and "--label-kind number" in str(labelled(grades).notes)
    assert_array_equal(labelled(grades, label_kind="number").labels, [1, 2, 3, 4, 5, np.nan] * 4)


@pytest.mark.parametrize("form", ["${}", "{} %", "{}€"])
def test_a_unit_that_all_numbers_share_is_passed_over(form):
    values = np.arange(90) % 30 * 2.5
    assert_array_equal(labelled([form.format(x) for x in values]).labels, values)
    with pytest.raises(InputError, match="is not a finite number"):
        labelled([*(form.format(x) for x in values), "£3"])


def test_a_number_that_may_stand_for_a_gap_is_asked_about():
    prices = [*np.arange(20) * 2.5, -999, -999]
    with pytest.raises(InputError, match="is -999 a value"):
        labelled(prices)
    assert np.isnan(labelled(prices, unlabelled="-999").labels).sum() == 2
    assert labelled(prices, unlabelled="NA").labels.min() == -999
    with pytest.raises(InputError, match="line 22, column 'topic': 'ask' is not a finite number"):
        labelled([*prices[:20], "ask"])
    assert ng.from_arrays([[0, 1]], np.arange(-8, 8) / 2).labels[6] == -1  # a value like any other


@pytest.mark.parametrize(
    "cells",
    [
        ["art|law", "law", "none", ""],
        ["law; Art", "law", "none", "NA"],
        ['"art, law"', "law", "[]", ""],
        ["['art' 'law']", "['law']", "[]", ""],
        ["[1 1]", "[0 1]", "[0 0]", ""],
        ["\"['art, old', 'law']\"", "['law']", "[]", ""],
    ],
)
def test_ways_to_write_several_labels_in_a_cell(cells):
    data = labelled(cells * 3, label_kind="several")
    assert_array_equal(data.labels, [[1, 1], [0, 1], [0, 0], [np.nan] * 2] * 3)


@pytest.mark.parametrize("separator", ["/", " + ", " ", "::", ";", ", "])
def test_a_separator_counts_where_its_pieces_are_labels_too(separator):
    first = "law|art" if separator in (";", ", ") else "art"
    cells = [first, "art", "law", "c++", f'"art{separator}law{separator}c++"']
    data = labelled(cells * 3, label_kind="several")
    assert data.classes == ["art", "c++", "law"] and data.labels[4].all()


@pytest.mark.parametrize("cell", ['"art|law, civil"', "civil law", "art/craft"])
def test_a_label_keeps_a_separator_whose_pieces_are_no_labels(cell):
    data = labelled(["art", "law", cell] * 3, label_kind="several")
    assert set(data.classes) == {"art", "law", *cell.strip('"').split("|")}


def test_several_labels_as_columns_a_matrix_or_lists():
    nodes = "id,art,law\n" + "".join(f"a{k},yes,1\nb{k},No,\nc{k},,\nd{k},0,0\n" for k in range(4))
    expected = np.array([[1, 1], [0, np.nan], [np.nan] * 2, [0, 0]] * 4)
    for label in (["art", "law"], "art,law"):
        data = read("a0,b0\n", nodes, label)
        assert_array_equal(data.labels, expected)
        assert data.classes == ["art", "law"] and not data.columns
    assert_array_equal(ng.from_arrays([[0, 1]], expected).labels, expected)
    assert ng.from_arrays([[0, 1]], [["a", "b"], ["b"], []] * 3).labels[:3].sum() == 3
    with pytest.raises(InputError, match="line 2, column 'law': '7' is not 1, 0"):
        read("a0,b0\n", nodes.replace("yes,1", "yes,7"), "art,law")
    with pytest.raises(InputError, match="'law' never says no"):
        read("a0,b0\n", nodes.replace(",0\n", ",\n"), "art,law")
    with pytest.raises(InputError, match="kind number is one column"):
        read("a0,b0\n", nodes, "art,law", label_kind="number")


@pytest.mark.parametrize("kind", ["number", "several"])
def test_a_feature_that_gives_such_labels_away_is_refused(kind):
    x = np.random.default_rng(0).random((60, 3))
    labels = np.exp(9 * x[:, 1]) if kind == "number" else x[:, 1:] + [0, 1] * x[::-1, :2] > 0.5
    with pytest.raises(InputError, match="column 1 .* gives the label away"):
        ng.from_arrays([[0, 1]], labels, x)
    assert ng.from_arrays([[0, 1]], labels, x[:, [0]]).label_kind == kind


@pytest.mark.parametrize(
    "labels", [range(40), range(-2, 3), [-1, 1], "+-", ['"Salem, OR"', '"Bend, OR"', "Reno"]]
)
def test_classes_that_only_look_odd(labels):
    assert labelled([*labels] * 4).n_classes == len(labels)


@pytest.mark.parametrize(
    "labels, message",
    [
        (["a", "a", ""], "only one class, 'a'"),
        (["", ""], "has no labels"),
        (["a", "b"], "too few nodes a class"),
        (["c0", *(f"c{k}" for k in range(40))], "40 different values for 41"),
    ],
)
def test_labels_that_cannot_be_learned(labels, message):
    with pytest.raises(InputError, match=f"(?s)nodes.csv, column 'topic'.*{message}.*--label"):
        labelled(labels)


def test_the_split_is_stratified_seeded_and_copes_with_small_classes():
    labels = np.random.default_rng(0).permutation(np.repeat(range(-1, 5), [7, 100, 5, 3, 2, 1]))
    split = stratified_split(labels, seed=0)
    sizes = [np.bincount(labels[part], minlength=5).tolist() for part in split]
    assert sizes == [[60, 3, 1, 1, 1], [20, 1, 1, 1, 0], [20, 1, 1, 0, 0]]
    assert np.array_equal(split.test, stratified_split(labels, seed=0).test)
    assert not np.array_equal(split.test, stratified_split(labels, seed=1).test)


@pytest.mark.parametrize("name", ["Split", "fold"])
def test_a_split_column_is_used(name):
    parts = ["Train", "training", "valid", "TEST", "test", ""]
    data = labelled(["a", "b", "a", "b", "", "a"], parts, name)
    assert [part.tolist() for part in data.split] == [[0, 1], [2], [3]]
    assert "no label" in str(data.notes) and "no part" in str(data.notes)


def test_missing_validation_nodes_come_from_training():
    data = labelled("ab" * 6, ["train"] * 10 + ["test"] * 2)
    assert list(map(len, data.split)) == [8, 2, 2] and data.split.test.tolist() == [10, 11]


@pytest.mark.parametrize(
    "parts, message",
    [(["train", "train", "tset", "val"], "line 4, column 'split': 'tset'"),
     (["train", "test", "train", "val"], "two classes")],
)  # fmt: skip
def test_a_wrong_split_is_named(parts, message):
    with pytest.raises(InputError, match=f"(?s){message}.*--ignore split"):
        labelled("abab", parts)
    assert len(labelled("abab", parts, ignore="split").split.train) == 2


def test_none_is_a_class_beside_mild_and_severe():
    assert labelled(["none", "mild", "severe"] * 2).classes == ["mild", "none", "severe"]


def test_whole_graphs_take_numbers_and_several_labels(tmp_path):
    files = {"A": "1, 2\n3, 4", "graph_indicator": "1\n1\n2\n2\n3\n4\n5"}
    files |= {"graph_labels": "0\n1\n0\n1\n0", "graph_attributes": "1.5\n-1\n2\n7\n3"}
    for name, text in files.items():
        (tmp_path / f"S_{name}.txt").write_text(text)
    assert ng.from_graphs(tmp_path).label_kind == "class"
    assert ng.from_graphs(tmp_path, label_kind="number").labels.tolist() == [1.5, -1, 2, 7, 3]
    matrix = np.eye(5, 2) + np.eye(5, 2, 1)
    assert_array_equal(ng.from_graphs([nx.path_graph(3)] * 5, matrix).labels, matrix)


@pytest.mark.parametrize(
    "labels", [np.arange(24) / 7, np.arange(24) % 2, np.tri(24, 3) * [1, 0, 1]]
)
def test_a_graphs_label_may_be_wrapped_in_axes_of_length_one(labels):
    wrapped = labels.reshape(24, 1, -1)
    graphs = [nx.Graph([(0, 1)], y=one.tolist()) for one in wrapped]
    for given in (True, wrapped, wrapped[:, 0]):
        assert_array_equal(ng.from_graphs(graphs, given).labels, labels)
