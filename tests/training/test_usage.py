"""What a model says that it reads of the recipe is what it reads."""

import warnings
from dataclasses import asdict

import numpy as np
import pytest

import ngat_np as ng
from ngat_np.gradcheck.cases import SMALL, small_dataset, small_graph_set
from ngat_np.label_kinds import LabelKind
from ngat_np.models import MODELS
from ngat_np.settings import Recipe
from ngat_np.tasks import TASKS
from ngat_np.training import loop

CASES = [
    *((name, "nodes", {}) for name in MODELS),
    *((name, "nodes", {"depth": 2}) for name in ("gcn", "gat", "lanczosnet")),
    *((name, "nodes", {"depth": 1, "aggregator": "max"}) for name in ("p-ngat", "ngat-plus")),
    *(("p-ngat", "nodes", {"sampler": name}) for name in ("neighbour", "ladies")),
    ("p-ngat", "nodes", {"consistency": 1}),
    ("p-ngat", "links", {}),
    ("gin", "graphs", {}),
    *((name, "embed", {}) for name in ("dgi", "deepwalk")),
]


@pytest.mark.parametrize(("name", "task", "settings"), CASES, ids=str)
def test_the_declared_settings_are_those_that_a_training_reads(name, task, settings, monkeypatch):
    monkeypatch.setattr(LabelKind, "check", lambda recipe: None)  # it reads all, only to refuse
    read = set()

    class Noting(Recipe):
        def __getattribute__(self, field):
            read.add(field)
            return super().__getattribute__(field)

    recipe, rng = Noting(**asdict(SMALL.changed(epochs=2, **settings))), np.random.default_rng(0)
    data = small_graph_set() if task == "graphs" else small_dataset()
    read.clear()
    model = TASKS[task].build(MODELS[name], recipe, ng.get_backend("numpy"), data, rng)
    work, run = TASKS[task](model, data, 0), loop.Run(model, 0)
    for stage in model.stages():
        loop.stop_early(run, stage, loop.descend(work, stage, rng), work)
    fields = read & SMALL.as_dict().keys()
    if not model.params:  # the loop reads these, but has nothing to apply them to
        fields -= {"averaging", "schedule", "passes", "consistency"}
    assert work.used_settings() == fields


def rate_of(model):
    return model.recipe.attention_dropout


class Indirect(ng.NGAT):
    def activate(self, x):
        return super().activate(x * (1 - rate_of(self)))


def test_a_users_class_may_read_a_setting_in_a_function_of_its_own():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        settings = {"attention_dropout": 0.1, "output_heads": 2, "heads": 2}
        ng.fit(small_dataset(), Indirect, backend="numpy", epochs=1, **settings)
    assert [str(one.message).split(" has ")[0] for one in caught] == ["the setting output_heads"]
