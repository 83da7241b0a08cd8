"""`ng.compare` on frames whose answers are known."""

import numpy as np
import pandas as pd
import pytest

import ngat_np as ng


def runs(model, scores, seeds=None, dataset="a", metric="test_accuracy", **more):
    seeds = range(len(scores)) if seeds is None else seeds
    return pd.DataFrame({"dataset": dataset, "model": model, "seed": seeds, metric: scores} | more)


def test_runs_are_paired_by_seed_and_not_by_row():
    frame = pd.concat([runs("z", [0.1, 0.5, 0.9]), runs("b", [0.93, 0.52, 0.11], [2, 1, 0])])
    first, second = ng.compare(frame).to_dict("records")
    assert (first["model"], first["mean"], first["spread"]) == ("z", 0.5, pytest.approx(0.4))
    assert np.isnan(first["p"])
    # The differences are 0.01, 0.02 and 0.03, and t has a closed form at two degrees of freedom.
    t, reach = 2 * 3**0.5, 4.302653 * 0.01 / 3**0.5
    found = [second[name] for name in ("difference", "low", "high", "p")]
    assert found == pytest.approx([0.02, 0.02 - reach, 0.02 + reach, 1 - t / (2 + t**2) ** 0.5])
    assert ng.compare(frame, paired=False).p[1] > 0.9


def test_each_data_set_has_its_own_first_and_its_own_metric():
    links = {"dataset": "b", "metric": "test_auc", "test_ap": 0.5}
    parts = runs("x", [0.5, 0.6]), runs("x", [0.5, 0.6], alpha=1), runs("y", [0.7], **links)
    table = ng.compare(pd.concat([*parts, runs("x", [0.9], **links)]))
    assert table.metric.tolist() == ["test_accuracy"] * 2 + ["test_auc"] * 2
    assert table.difference.fillna(-1).tolist() == pytest.approx([-1, 0, -1, 0.2])
    assert table.p.fillna(-1).tolist() == [-1, 1, -1, -1]


@pytest.mark.parametrize("name", ["p", "low", "mean"])
def test_a_setting_with_the_name_of_a_figure_is_kept(name):
    table = ng.compare(pd.concat([runs("x", [0.5, 0.6], **{name: value}) for value in (3, 4)]))
    assert table[f"{name} (setting)"].tolist() == [3, 4]
    assert (table.p[1], table.low[1], table["mean"][1]) == (1, 0, 0.55)


def test_a_failed_run_is_left_out_with_a_warning():
    frame = pd.concat([runs("x", [0.1, 0.5, 0.6]), runs("y", [np.nan, 0.6, 0.8], error="lr")])
    with pytest.warns(ng.InputWarning, match=r"\(model y\) and .* \(model x\) .* for 2 of"):
        table = ng.compare(frame)
    assert (table.runs.tolist(), table.difference[1]) == ([3, 2], pytest.approx(0.15))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0.5],), "frame of ng.sweep"),
        ((runs("x", [0.5]), "accuracy"), "choose from test_accuracy"),
        ((runs("x", [0.5, 0.6], [0, 0]),), "tells them apart"),
    ],
)
def test_what_cannot_be_compared_is_refused(arguments, message):
    with pytest.raises(ng.InputError, match=message):
        ng.compare(*arguments)
