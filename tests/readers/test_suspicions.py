import numpy as np
import pandas as pd
import pytest
from own_tables import EDGES, NODES, read

import ngat_np as ng

RNG = np.random.default_rng(0)
Y = np.repeat([0, 1, 2], 100)  # in order, as files often are
NOISY = np.where(RNG.random(300) < 0.04, RNG.integers(3, size=300), Y)
NOISE = RNG.normal(size=300)
RING = pd.DataFrame({"source": range(300), "target": np.roll(range(300), 1)})


def checks(data):
    return " ".join(text for topic, text in data.notes if topic == "Check")


def with_column(values, labels=Y, **choices):
    return ng.from_tables(RING, pd.DataFrame({"v": values, "y": labels}), "y", **choices)


@pytest.mark.parametrize("values", [NOISY, Y + NOISE / 9, Y == 1, (Y * 7 + 3 * (NOISE > 0)) % 13])
def test_a_feature_that_all_but_determines_the_label(values):
    assert 'v gives the label away, or nearly; if it should not: ignore="v"' in checks(
        with_column(values)
    )
    assert "in column 1 " in checks(ng.from_arrays(RING, Y, np.c_[NOISE, values]))


def test_categories_finer_than_the_classes():
    finer = [f"{k}-{RNG.integers(15)}" for k in Y]
    assert "v gives" in checks(with_column(finer, categories="v"))


@pytest.mark.parametrize("values", [Y + NOISE / 2, NOISE, NOISE > 0, np.ones(300)])
def test_a_feature_that_only_helps(values):
    assert not checks(with_column(values))


@pytest.mark.parametrize("row", ["Summe,2040,114000.5,", "合計,,9,", "Σ 1,262,,sport"])
def test_a_row_of_totals_in_any_language(row):
    assert "line 9" in checks(read(nodes=NODES + row))


def test_other_last_rows_are_nodes():
    assert not checks(read(nodes=NODES + "h,30,5,sport\nn17,31,6,"))
    assert not checks(read(EDGES + "g,Summe\n", NODES + "Summe,262,5,"))


@pytest.mark.parametrize(
    "labels, message",
    [
        (np.arange(300) % 140 * 50 + 250, "looks like a quantity: 140 different numbers"),
        (np.arange(300) % 120 / 8, "looks like a quantity"),
        (["art", "law", "art|law"] * 100, r"row 2, column 'y': 'art\|law' looks like several"),
        (["['a', 'b']", "['b', 'a']", "['a']"] * 100, "looks like several"),
    ],
    ids=range(4),
)
def test_labels_of_another_task(labels, message):
    with pytest.raises(ng.InputError, match=f"(?s){message}.*exact_labels=True"):
        with_column(NOISE, labels)
    assert with_column(NOISE, labels, exact_labels=True).n_classes == len(set(labels))


@pytest.mark.parametrize("labels", [np.arange(300) % 40, ["Salem, OR", "Bend, OR", "Reno"] * 100])
def test_classes_that_only_look_so(labels):
    assert with_column(NOISE, labels).n_classes == len(set(labels))


@pytest.mark.parametrize("labels", [np.arange(300) % 25 + 1990, np.arange(300) % 11 / 2])
def test_years_and_half_stars_are_classes_as_in_the_first_release(labels):
    data = with_column(NOISE, labels)
    assert data.n_classes == len(set(labels)) and "looks like a quantity" in checks(data)


def test_a_total_on_top_and_a_mean_below():
    rows = "".join(f"{k},{k + 2},{'ab'[k % 2]}\n" for k in range(6))
    found = checks(read("0,1\n2,3\n4,5\n", f"id,v,topic\nGesamt,27,\n{rows}Mittel,4.5,a\n"))
    assert "line 2: 'Gesamt'" in found and "line 9: 'Mittel'" in found


def test_a_lone_mask_is_pointed_out():
    nodes = pd.DataFrame({"is_test": NOISE > 1, "y": Y})
    assert 'split="is_test"' in checks(ng.from_tables(RING, nodes, "y"))


def test_a_split_column_of_train_alone_leaves_the_rest_out_as_in_the_first_release():
    split = with_column(np.where(NOISE > 0, "train", ""), split="v").split
    assert sorted([*split.train, *split.val, *split.test]) == np.flatnonzero(NOISE > 0).tolist()


def test_python_is_told_the_keyword_and_a_command_the_flag():
    with pytest.raises(ng.InputError, match="--unlisted add"):
        read(EDGES + "e,--id\n")
    with pytest.raises(ng.InputError, match="(?s)node '--id'.*Pass unlisted=\"add\""):
        ng.from_tables("edges.csv", "nodes.csv", "topic")
