"""Whatever is swapped or overridden runs, on both backends."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import ngat_np as ng
from ngat_np.backend import READABLE, STEPS, both_ways
from ngat_np.gradcheck.cases import op_arguments, small_dataset, small_graph, small_graph_set
from ngat_np.training.checks import check_op

DATA, NUMPY = small_dataset(), ng.get_backend("numpy")
pytestmark = pytest.mark.filterwarnings("error::ngat_np.InputWarning")

# A training in which each op has a part; P-NGAT's for those that are not listed.
USED_BY = {
    "elu": {"activation": "elu"},
    "tanh": {"activation": "tanh"},
    "convolve": {"model": "gcn"},
    "scaled_attention": {"model": "agnn"},
    "additive_attention": {"model": "gat"},
    "nonparametric_attention": {"model": "np-ngat"},
    "last_layer": {"aggregator": "none"},
    **{f"{name}_layers": {"aggregator": name} for name in ("max", "mean", "concat")},
    "limit_norm": {"model": "vanilla-gnn"},
    **dict.fromkeys(("prelu", "infomax"), {"model": "dgi", "hidden": 16}),
    **dict.fromkeys(
        ("mlp", "gaussian_kernel", "degree_normalise", "lanczos", "matrix_powers", "filter_bank"),
        {"model": "adalnet", "hidden": 16},
    ),
    "consistency": {"recipe": "consistency"},
    "renumber": {"sampler": "neighbour"},
    "layer_norm": {"model": "ngat-plus"},
    # A bias before a normalisation has only rounding for a gradient, which Adam would enlarge.
    **dict.fromkeys(("gin_sum", "batch_norm"), {"model": "gin", "lr": 1e-5}),
    **dict.fromkeys(("rescale", "pair_scores", "binary_cross_entropy"), {"task": "links"}),
    **{
        f"{name}_pool": {"data": small_graph_set(), "pooling": name}
        for name in ("sum", "mean", "max", "attention")
    },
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
def test_every_entry_is_called_when_swapped_and_can_read_its_cache(name, ops):
    options = USED_BY.get(name.removesuffix("_backward"), {})
    expected, counts = losses(NUMPY, **options), []
    # On the readable table nothing is fused, so its count of calls is the full one.
    for table, function in (
        (NUMPY, READABLE[name]),
        (ops, READABLE[name]),
        (ops, getattr(ops, name)),
    ):
        calls = []
        found = losses(replace(table, **{name: spy(function, calls)}), **options)
        assert_allclose(found, expected, rtol=2e-3)
        counts.append(len(calls))
    assert counts[0] > 0
    assert counts == [pytest.approx(counts[0], abs=9 * (options.get("model") == "vanilla-gnn"))] * 3


@pytest.mark.parametrize(
    ("whole", "step"), [(whole, step) for whole in STEPS for step in both_ways(STEPS[whole])]
)
def test_an_op_calls_its_swapped_steps(whole, step, ops):
    calls = []
    table = replace(ops, **{step: spy(READABLE[step], calls)})
    assert check_op(table, whole) and calls
    calls.clear()
    assert check_op(replace(table, **{step: getattr(ops, step)}), whole) and not calls


def test_no_op_calls_an_entry_that_is_not_listed_as_its_step():
    for name, function in READABLE.items():
        codes = [
            function.__code__,
            *(c for c in function.__code__.co_consts if hasattr(c, "co_names")),
        ]
        called = {n for code in codes for n in code.co_names if function.__globals__.get(n)}
        whole = name.removesuffix("_backward")
        assert called & set(READABLE) <= {whole, *both_ways(STEPS.get(whole, ()))}, name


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


METHODS = [
    "forward",
    "backward",
    *both_ways(["layer", "propagate", "activate", "first_layer", "readout"]),
]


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
