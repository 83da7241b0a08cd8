import numpy as np
import pytest
from numpy.testing import assert_allclose

import ngat_np as ng
from ngat_np.arrays import ALL
from ngat_np.models import MODELS, pieces
from ngat_np.settings import Recipe

DATA = ng.data.synthetic(700, 900)


def build(kind, ops):
    recipe, rng = Recipe(depth=4, hidden=8), np.random.default_rng(0)
    return kind(recipe, ops, DATA.n_features, DATA.n_classes, rng)


@pytest.mark.parametrize("name", ["p-ngat", "np-ngat", "lgcn", "gcn", "sage"])
@pytest.mark.parametrize("rows", [ALL, np.array([650, 400, 699])], ids=["all", "three"])
@pytest.mark.parametrize("fits_whole", [False, True])
def test_pieces_give_the_answer_of_the_whole(name, rows, fits_whole, ops):
    model = build(MODELS[name], ops)
    inputs = model.prepare(DATA)
    logits, cache = model.forward(inputs, rows)
    found = pieces.in_pieces(model, inputs, rows, 600, fits_whole)
    assert_allclose(found[0], logits, atol=1e-6)
    assert_allclose(found[1], cache.embedding, atol=1e-6)


@pytest.fixture
def large(monkeypatch):
    """Every graph counts as large. Gives the sizes of the graphs that a layer ran on."""
    for name, value in {"LARGE": 0, "PIECE": 300, "LAYER_BYTES": 0}.items():
        monkeypatch.setattr(pieces, name, value)

    class Watched(ng.NGAT):
        sizes = []

        def propagate(self, graph, z):
            self.sizes.append(graph.n_edges)
            return super().propagate(graph, z)

    return Watched


def test_a_large_graph_is_never_taken_whole_when_sampling(large):
    run = ng.fit(DATA, large, backend="numpy", sampler="ladies", batch_size=5, depth=2, epochs=1)
    run.model.predict(DATA)
    assert max(large.sizes) < 400 < DATA.graph.n_edges


def test_a_changed_model_still_runs_as_it_is_written(large):
    class Doubled(ng.NGAT):
        def forward(self, inputs, rows, rng=None):
            logits, cache = super().forward(inputs, rows, rng)
            return 2 * logits, cache

    class Centred(ng.NGAT):
        def propagate(self, graph, z):
            return super().propagate(graph, z - z.mean(axis=0))

    class Square(ng.NGAT):
        def propagate(self, graph, z):
            out, cache = super().propagate(graph, z)
            return out + z, cache

    for kind in (Doubled, Centred, Square, MODELS["jknet"], MODELS["gat"]):
        model = build(kind, ng.get_backend("numpy"))
        inputs = model.prepare(DATA)
        assert_allclose(pieces.answer(model, inputs, ALL)[0], model.forward(inputs, ALL)[0])
