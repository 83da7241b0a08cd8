"""Whatever is swapped or overridden runs, on both backends."""

import dis
import pickle
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import ngat_np as ng
from ngat_np.backend import READABLE
from ngat_np.gradcheck.cases import (
    op_arguments,
    small_dataset,
    small_graph,
    small_graph_set,
    with_edge_features,
)
from ngat_np.training.checks import check_op

DATA, NUMPY = small_dataset(), ng.get_backend("numpy")
pytestmark = pytest.mark.filterwarnings("error::ngat_np.InputWarning")
STEPS = {name: list(function.__kwdefaults__ or ()) for name, function in READABLE.items()}

# A training in which each op has a part; P-NGAT's for those that are not listed.
USED_BY = {
    "elu": {"activation": "elu"},
    "tanh": {"activation": "tanh"},
    "convolve": {"model": "gcn"},
    "laplacian_loss": {"model": "manireg"},
    "chebyshev": {"model": "chebnet"},
    "scaled_attention": {"model": "agnn"},
    **dict.fromkeys(("edge_add", "leaky_relu", "additive_attention"), {"model": "gat"}),
    "nonparametric_attention": {"model": "np-ngat"},
    "last_layer": {"aggregator": "none"},
    **{f"{name}_layers": {"aggregator": name} for name in ("max", "mean", "concat")},
    "limit_norm": {"model": "vanilla-gnn"},
    **dict.fromkeys(("prelu", "infomax"), {"model": "dgi", "hidden": 16}),
    **dict.fromkeys(
        ("mlp", "gaussian_kernel", "degree_normalise", "lanczos", "matrix_powers", "filter_bank"),
        {"model": "adalnet", "hidden": 16},
    ),
    **dict.fromkeys(("random_walks", "skip_gram"), {"model": "deepwalk", "hidden": 4}),
    "consistency": {"recipe": "consistency"},
    "squared_error": {"data": replace(DATA, labels=DATA.labels + 0.5, label_kind="number")},
    "renumber": {"sampler": "neighbour"},
    "layer_norm": {"model": "ngat-plus"},
    "aggregate_edges": {
        "model": "ngat-plus",
        "data": small_dataset(with_edge_features(DATA.graph)),
    },
    # A bias before a normalisation has only rounding for a gradient, which Adam would enlarge.
    **dict.fromkeys(("gin_sum", "batch_norm"), {"model": "gin", "lr": 1e-5}),
    **dict.fromkeys(("rescale", "pair_scores", "binary_cross_entropy"), {"task": "links"}),
    **{
        f"{name}_pool": {"data": small_graph_set(), "pooling": name}
        for name in ("sum", "mean", "mixed", "max", "attention")
    },
    **{f"segment_{name}": {"data": small_graph_set(), "pooling": name} for name in ("sum", "max")},
}


def spy(function, calls):
    def call(*args):
        calls.append(args)
        return function(*args)

    return call


def losses(table, data=DATA, **options):
    history = ng.fit(data, backend=table, epochs=2, **options).history
    return history.train_loss + history.val_loss


@pytest.mark.parametrize("name", READABLE)
def test_every_entry_is_called_when_swapped_and_can_read_its_cache(name):
    options, calls = USED_BY.get(name.removesuffix("_backward"), {}), []
    table = replace(ng.get_backend("numba"), **{name: spy(READABLE[name], calls)})
    assert_allclose(losses(table, **options), losses(NUMPY, **options), rtol=2e-3)
    assert calls


@pytest.mark.parametrize(("whole", "step"), [(op, step) for op in STEPS for step in STEPS[op]])
def test_an_op_calls_its_swapped_steps(whole, step, ops):
    calls, whole = [], whole.removesuffix("_backward")
    table = replace(ops, **{step: spy(getattr(ops, step), calls)})
    arguments = op_arguments(small_graph())[whole]
    forward, backward = table.pair(whole)
    backward(*forward(*arguments))
    assert calls
    calls.clear()
    forward, backward = replace(table, **{step: getattr(ops, step)}).pair(whole)
    backward(*forward(*arguments))
    assert not calls


def test_a_swapped_step_may_keep_a_cache_of_its_own(ops):
    def squashed(graph, q, k):
        scores, dot = ops.edge_dot(graph, q, k)
        return np.tanh(scores), {"dot": dot, "slope": np.cosh(scores) ** -2}

    def squashed_backward(d_scores, cache):
        return ops.edge_dot_backward(d_scores * cache["slope"], cache["dot"])

    table = replace(ops, edge_dot=squashed, edge_dot_backward=squashed_backward)
    assert check_op(table, "node_attention")
    assert losses(table) != pytest.approx(losses(ops))


def test_an_op_calls_other_entries_only_as_its_steps_and_comes_after_them():
    order = list(READABLE)
    for name, function in READABLE.items():
        assert {
            x.argval for x in dis.get_instructions(function) if x.opname == "LOAD_GLOBAL"
        }.isdisjoint(order)
        assert all(order.index(step) < order.index(name) for step in STEPS[name])
        assert all(function.__kwdefaults__[step] is READABLE[step] for step in STEPS[name])


def test_swaps_add_up_and_survive_pickling(ops):
    table = replace(replace(ops, cosine_scores=flat_scores), relu=NUMPY.elu)
    graph, z = op_arguments(small_graph())["node_attention"]
    for one in (table, pickle.loads(pickle.dumps(table))):
        assert one.swapped == ["relu", "cosine_scores"]
        assert_allclose(one.node_attention(graph, z)[0], NUMPY.convolve(graph, z, 1)[0])


def flat_scores(graph, z):
    return np.zeros(graph.n_edges), None


def test_a_swapped_op_that_the_model_never_calls_gets_a_warning(ops):
    with pytest.warns(ng.InputWarning, match="your cosine_scores has no effect: gcn"):
        losses(replace(ops, cosine_scores=flat_scores), model="gcn")


def test_an_entry_must_be_a_function(ops):
    with pytest.raises(ng.InputError, match="relu must be a function"):
        replace(ops, relu=None)


PAIRS = "layer", "propagate", "activate", "first_layer", "readout"
METHODS = ["forward", "backward", *PAIRS, *(f"{name}_backward" for name in PAIRS)]


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("how", ["subclass", "patch"])
def test_an_overridden_method_is_called_every_time(name, how, ops, monkeypatch):
    calls, counts, model = [], [], ng.NGAT
    method = spy(getattr(ng.NGAT, name), calls)
    if how == "patch":
        monkeypatch.setattr(ng.NGAT, name, method)
    else:
        model = type("Mine", (ng.NGAT,), {name: method})
    for table in (NUMPY, ops):
        losses(table, model=model)
        counts.append(len(calls))
    assert counts[1] == 2 * counts[0] > 0


def test_a_wrong_layer_backward_fails_the_check(ops):
    class Wrong(ng.NGAT):
        def layer_backward(self, d_out, cache):
            d_h, d_w = super().layer_backward(d_out, cache)
            return d_h, d_w.T

    assert not ng.check_model(Wrong, backend=ops).passed


def test_an_overridden_backward_can_read_the_steps_caches(ops):
    class Readable(ng.NGAT):
        def propagate_backward(self, d_out, cache):
            return NUMPY.node_attention_backward(d_out, cache), {}

    assert ng.check_model(Readable, backend=ops).passed
