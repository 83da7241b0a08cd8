import numpy as np
import pytest
from own_tables import read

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
    "labels, message",
    [
        (np.arange(300) % 140 * 50 + 250, "looks like a quantity: 140 different numbers"),
        (np.arange(300) % 11 / 2, "looks like a quantity"),
        (["art", "law", "art|law"] * 9, r"line 4, column 'topic': 'art\|law' looks like several"),
    ],
    ids=range(3),
)
def test_labels_of_another_task(labels, message):
    with pytest.raises(InputError, match=f"(?s){message}.*--exact-labels"):
        labelled(labels)
    assert labelled(labels, exact_labels=True).n_classes == len(set(labels))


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
