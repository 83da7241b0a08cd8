import json

import numpy as np
import pytest
from own_tables import write_communities

import ngat_np as ng
from ngat_np import train
from ngat_np.data.lookalikes import lookalikes
from ngat_np.studies.auto import BEST, FEATURES_ALONE, ORDINARY, candidates_for, epoch_cost
from ngat_np.training import Interrupted

QUICK = dict(backend="numpy", hidden=8)


def noisy_edges(classes=3):
    """The features tell the class, and the edges nothing."""
    rng, labels = np.random.default_rng(0), np.arange(150) % classes
    features = np.eye(classes)[labels] + rng.normal(0, 0.3, (150, classes))
    return ng.from_arrays(rng.integers(150, size=(600, 2)), labels, features)


def test_the_winner_is_no_worse_than_the_features_alone_and_is_an_ordinary_run(tmp_path, capsys):
    data = noisy_edges()
    run = ng.fit(data, "Auto", epochs=25, **QUICK)
    assert run.val_accuracy == max(one.val_accuracy for one in run.race.runs.values())
    assert run.val_accuracy >= run.race.runs[FEATURES_ALONE].val_accuracy > 0.8
    assert "   kept" in capsys.readouterr().out.splitlines()[1]
    assert np.array_equal(
        ng.fit(data, type(run.model), run.model.recipe, backend="numpy").model.predict(data),
        run.model.predict(data),
    )
    ng.Predictor(run.model, data).save(tmp_path / "run")
    assert len(ng.Predictor.load(tmp_path / "run").predictions()) == 150
    assert "loses" not in str(ng.assess(run, data))
    assert "try --model auto" in str(ng.assess(run.race.runs[ORDINARY], data))


def test_the_race_keeps_to_its_budget_when_the_ordinary_run_is_short():
    data = noisy_edges()
    race = ng.fit(data, "auto", patience=1, lr=0.05, **QUICK).race
    candidates = candidates_for(data, "tuned", None, {})
    costs = {label: epoch_cost(data, candidate) for label, candidate in candidates.items()}
    most = {label: run.model.recipe.epochs for label, run in race.runs.items()}
    assert max(most[label] for label in most if label != ORDINARY) < 200  # all were cut short
    spent = {label: run.epochs * costs[label] for label, run in race.runs.items()}
    assert sum(spent.values()) <= 6 * spent[ORDINARY]


def test_the_table_says_who_was_cut_short_and_the_features_alone_are_not():
    race = ng.fit(noisy_edges(), "auto", epochs=6, **QUICK).race
    short = {label for label, run in race.runs.items() if run.epochs < 6}
    assert short and FEATURES_ALONE not in short
    assert {row["entrant"] for row in race.rows() if row["cut_short"]} == short
    assert str(race).count("cut short") == len(short)


def test_a_setting_that_suits_only_some_candidates_names_the_others_and_loses_none():
    with pytest.warns(ng.InputWarning) as caught:
        race = ng.fit(
            noisy_edges(), "auto", epochs=1, dropout=0.3, aggregator="attention", **QUICK
        ).race
    assert len(race.runs) == 8
    named = {str(one.message).split("'")[1] for one in caught if "dropout" in str(one.message)}
    assert named == {FEATURES_ALONE, "dagnn"}


def test_a_candidate_that_diverges_is_left_out(monkeypatch):
    forward = ng.models.NGATPlus.forward

    def diverging(*arguments):
        logits, cache = forward(*arguments)
        return logits * np.nan, cache

    monkeypatch.setattr(ng.models.NGATPlus, "forward", diverging)
    with pytest.warns(
        ng.InputWarning, match="'(ngat-plus|resgcn|transformer).*left out: the loss is not finite"
    ):
        race = ng.fit(noisy_edges(), "auto", epochs=1, **QUICK).race
    assert race.runs.keys() == {ORDINARY, "p-ngat, shallow", "dagnn", FEATURES_ALONE}


def test_a_name_in_place_of_data_gets_the_message_of_any_fit():
    with pytest.raises(ng.InputError, match="data comes from ng.load"):
        ng.fit("karate", "auto")


def test_without_features_the_degrees_race_and_win_where_roles_are_the_classes():
    rng, labels = np.random.default_rng(0), np.arange(200) % 2
    busy = np.repeat(np.arange(200), 1 + 9 * labels)
    data = ng.from_arrays(np.c_[busy, rng.integers(200, size=len(busy))], labels)
    race = ng.fit(data, "auto", epochs=20, **QUICK).race
    assert set(race.ranking[:2]) == {"ngat-plus on the degrees", "resgcn"}  # Â reveals them too
    assert race.metrics[-1] == "auc" and race.winner.test_auc > 0.95
    assert FEATURES_ALONE not in race.runs


def test_ctrl_c_keeps_the_best_so_far():
    seen = []

    def press(run):
        if seen.append(run) or len(seen) == 5:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as stop:
        ng.fit(noisy_edges(), "auto", epochs=3, on_epoch=press, **QUICK)
    assert len(stop.value.run.race.runs) == 2
    assert stop.value.run.race.cut_short == {FEATURES_ALONE}

    seen.clear()
    with pytest.raises(Interrupted) as stop:
        ng.fit(lookalikes(12), "auto", on_epoch=press, **QUICK)
    assert stop.value.run.race is None  # a named data set has none


def test_a_named_data_set_runs_what_validated_best():
    run = ng.fit(lookalikes(12), "auto", epochs=2, **QUICK)
    assert run.race is None
    assert type(run.model) is ng.models.MODELS[BEST["lookalikes"][0]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (dict(depth=3), "several depths"),
        (dict(reads="both"), "what ngat-plus reads"),
        (dict(task="links"), "the labels of the nodes"),
    ],
)
def test_what_auto_cannot_honour_is_refused(arguments, message):
    with pytest.raises(ng.InputError, match=message):
        ng.fit(noisy_edges(), "auto", **arguments)


def test_the_command_races_once_and_trains_the_winner_again(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    flags = [*write_communities(), "--label", "team", "--backend", "numpy", "--epochs", "3"]
    assert train.main([*flags, "--model", "auto", "--runs", "2", "--json"]) == 0
    metrics = json.loads(capsys.readouterr().out)
    assert len(metrics["race"]) == 8 and len(metrics["runs"]) == 2
    assert metrics["runs"][0]["val_accuracy"] == metrics["race"][0]["val_accuracy"]
    assert train.main([*flags, "--model", "auto"]) == 0
    assert "Race on the validation nodes" in capsys.readouterr().out
