"""Each part of the loop against a transcription of it, so that none can be switched off unseen."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

import ngat_np as ng
from ngat_np import train
from ngat_np.data import synthetic
from ngat_np.models.base import Stage
from ngat_np.ops.softmax import softmax
from ngat_np.settings import Recipe

DATA = synthetic(140)
BASE = Recipe(depth=2, lr=0.02, epochs=5, patience=5, weight_decay=0)
pytestmark = pytest.mark.filterwarnings("error::ngat_np.InputWarning")


def by_hand(recipe, seed):
    """Training loss, validation loss and evaluated weights of each epoch, in float64."""
    rng, (train, val, _), y = np.random.default_rng(seed), DATA.split, np.eye(7)[DATA.labels]
    model = ng.NGAT(recipe, ng.get_backend("numpy"), DATA.n_features, 7, rng, np.float64)
    inputs, w, n, s = model.prepare(DATA), model.params, len(y), recipe.passes
    m, v, mean = dict.fromkeys(w, 0), dict.fromkeys(w, 0), dict.fromkeys(w, 0)
    for t in range(1, recipe.epochs + 1):
        model.params, weight = w, recipe.consistency * min(t / recipe.ramp, 1)
        passes = [model.forward(inputs, slice(None), rng) for _ in range(s)]
        target = np.mean([softmax(logits) for logits, _ in passes], 0) ** (1 / recipe.temperature)
        target /= target.sum(1, keepdims=True)
        loss, g = 0, {name: recipe.weight_decay * p for name, p in w.items()}
        if recipe.identity_decay:
            g["w1"] = recipe.identity_decay * (w["w1"] - np.eye(32))
        for logits, cache in passes:
            p = softmax(logits)
            loss += (
                -np.log((p * y)[train].sum(1)).mean() + weight * ((p - target) ** 2).sum() / n
            ) / s
            d_p = 2 * weight * (p - target) / n
            d_logits = p * (d_p - (p * d_p).sum(1, keepdims=True))
            d_logits[train] += (p - y)[train] / len(train)
            g = {name: g[name] + d / s for name, d in model.backward(d_logits, cache).items()}
        m = {k: 0.9 * m[k] + 0.1 * g[k] for k in w}
        v = {k: 0.999 * v[k] + 0.001 * g[k] ** 2 for k in w}
        step = {k: m[k] / (1 - 0.9**t) / (np.sqrt(v[k] / (1 - 0.999**t)) + 1e-8) for k in w}
        w = {k: w[k] - recipe.lr * step[k] for k in w}
        share = max(1 - recipe.averaging, 1 / t)
        model.params = mean = {k: (1 - share) * mean[k] + share * w[k] for k in w}
        yield loss, -np.log((model.predict(DATA) * y)[val].sum(1)).mean(), mean


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"weight_decay": 0.1},
        {"identity_decay": 2, "weight_decay": 0.1},
        {"averaging": 0.7},
        {"passes": 3},
        {"consistency": 5, "passes": 2, "ramp": 3, "temperature": 0.5},
    ],
    ids=str,
)
def test_fit_takes_the_steps_that_the_recipe_describes(ops, changes):
    run = ng.fit(DATA, recipe=BASE, seed=2, backend=ops, **changes)
    train_loss, val_loss, weights = zip(*by_hand(BASE.changed(**changes), 2))
    assert_allclose(run.history.train_loss, train_loss, rtol=1e-4)
    assert_allclose(run.history.val_loss, val_loss, rtol=1e-4)
    assert run.best_epoch == np.argmin(val_loss) + 1
    assert_allclose(run.model.params["theta"], weights[run.best_epoch - 1]["theta"], atol=1e-4)


def test_the_monitor_picks_the_epoch_and_the_scores_are_that_epochs(ops):
    best = {}
    for monitor in ("loss", "accuracy"):
        run = ng.fit(DATA, recipe=BASE, backend=ops, monitor=monitor, epochs=40, patience=40)
        loss, accuracy = np.array(run.history.val_loss), np.array(run.history.val_accuracy)
        order = np.lexsort((loss, -accuracy * (monitor == "accuracy")))
        assert run.best_epoch == order[0] + 1 < run.epochs == 40
        right = run.model.predict(DATA).argmax(axis=1) == DATA.labels
        assert run.val_accuracy == right[DATA.split.val].mean()
        assert run.test_accuracy == right[DATA.split.test].mean()
        best[monitor] = run.best_epoch
    assert best["loss"] != best["accuracy"]


def test_a_stage_moves_only_its_parameters_at_its_rate_and_stops_on_its_loss(ops):
    class TwoStages(ng.NGAT):
        def stages(self):
            losses = iter([3.0, 1.0, 2.0, 2.0, 0.0])

            def unsupervised(inputs, rng):
                return next(losses), {"theta": np.ones_like(self.params["theta"])}

            return [Stage(("theta",), 0.25, 9, 2, unsupervised), Stage(("classifier",), 0.5, 1, 1)]

    start = ng.NGAT(BASE, ops, DATA.n_features, 7, np.random.default_rng(0)).params
    run = ng.fit(DATA, TwoStages, BASE, backend=ops)
    moved = {name: np.abs(p - start[name]).max() for name, p in run.model.params.items()}
    assert (run.epochs, run.best_epoch) == (5, 5)
    assert moved == pytest.approx({"w0": 0, "w1": 0, "theta": 0.5, "classifier": 0.5}, abs=1e-4)


@pytest.mark.parametrize(
    ("model", "ignored"),
    [
        ("p-ngat", {"attention_dropout": 0.3}),
        ("p-ngat", {"output_heads": 2}),
        ("p-ngat", {"temperature": 0.1}),
        ("p-ngat", {"ramp": 5}),
        ("np-ngat", {"heads": 2}),
        ("gcn", {"aggregator": "max"}),
        ("gcn", {"init": "identity"}),
        ("gcn", {"identity_decay": 1}),
        ("sgc", {"activation": "tanh"}),
        ("dgi", {"depth": 3}),
        ("label-propagation", {"lr": 0.1}),
        ("label-propagation", {"consistency": 1}),
        ("label-propagation", {"averaging": 0.9}),
    ],
)
def test_a_setting_that_the_model_ignores_gets_a_warning(ops, model, ignored):
    limit = {} if model == "label-propagation" else {"epochs": 2}
    with pytest.warns(ng.InputWarning) as caught:
        run = ng.fit(DATA, model, backend=ops, **limit, **ignored)
    assert [re.findall(r"setting (\w+)", str(w.message)) for w in caught] == [list(ignored)]
    assert caught[0].filename == __file__
    assert type(run.model.recipe) is Recipe
    assert run.history.val_loss == ng.fit(DATA, model, backend=ops, **limit).history.val_loss


@pytest.mark.parametrize(
    ("model", "used"),
    [("gat", {"attention_dropout": 0.3}), ("dgi", {"weight_decay": 0.1, "input_dropout": 0.5})],
)
def test_a_setting_that_takes_effect_gets_none(ops, model, used):
    runs = [ng.fit(DATA, model, backend=ops, epochs=4, **settings) for settings in (used, {})]
    assert runs[0].history.val_loss != runs[1].history.val_loss


def test_the_command_warns_in_one_line(ops, capsys):
    flags = f"karate --attention-dropout 0.3 --epochs 2 --runs 2 --backend {ops.name}"
    assert train.main(flags.split()) == 0
    assert capsys.readouterr().err.count("warning: the setting attention_dropout has no") == 1
