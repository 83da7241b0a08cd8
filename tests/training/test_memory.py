"""The estimate by which a run that is too large is refused."""

import tracemalloc

import pytest

import ngat_np as ng
from ngat_np.models import MODELS
from ngat_np.training.memory import memory_needed


@pytest.mark.parametrize("model", ["gat", "gatv2"])
def test_the_estimate_is_near_the_peak_on_a_graph_of_many_edges(model):
    data = ng.data.synthetic(1000, 40_000)
    tracemalloc.start()
    run = ng.fit(data, model, depth=4, epochs=1, backend="numpy")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 0.8 * peak < memory_needed(data, MODELS[model], run.model.recipe, "numpy") < 2 * peak
