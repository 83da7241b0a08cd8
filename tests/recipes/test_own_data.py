import pytest
from own_tables import communities

import ngat_np as ng
from ngat_np.recipes import get_recipe, recipe_for


def test_wild_columns_train_well_and_the_graph_helps():
    data = ng.from_tables(*communities(), "team")
    scores = ng.assess(ng.fit(data, backend="numpy", epochs=60), data)
    assert scores.accuracy > 0.85
    assert scores.majority_accuracy < scores.features_only_accuracy < scores.accuracy - 0.1


def test_the_graph_alone_gives_a_useful_model():
    data = ng.from_tables(*communities(), "team", columns=[])
    assert ng.fit(data, backend="numpy", epochs=30).test_accuracy > 0.85


@pytest.mark.parametrize("recipe", ["paper", "tuned", "consistency"])
@pytest.mark.parametrize("model", ["p-ngat", "gcn"])
def test_only_a_users_data_changes_the_recipe(recipe, model):
    assert recipe_for(recipe, model, ng.from_tables(*communities(30), "team")).scaling == "none"
    assert recipe_for(recipe, model, ng.load("karate")) == get_recipe(recipe, model, "karate")
