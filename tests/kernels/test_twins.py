import copy
import gc
import tracemalloc
from dataclasses import fields

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import ngat_np as ng
from ngat_np.data import synthetic
from ngat_np.gradcheck.cases import op_arguments, small_block, small_graph
from ngat_np.kernels import segment
from ngat_np.kernels.exp import exponentiate
from ngat_np.kernels.runtime import blocks
from ngat_np.kernels.runtime.memory import empty, recycling
from ngat_np.kernels.runtime.team import for_blocks
from ngat_np.training.checks import WITH_HEADS

NUMPY, NUMBA = ng.get_backend("numpy"), ng.get_backend("numba")
KERNELS = {f.name for f in fields(NUMBA)[1:] if NUMBA.is_kernel(f.name)}
PAIRS = sorted(name for name in KERNELS if f"{name}_backward" in KERNELS)
NO_BACKWARD = "drop_features", "adam_step", "renumber", "random_walks"  # see tests/ops for the last
DATA = synthetic(1100)


@pytest.fixture(autouse=True)
def many_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_WORK", 50)


def both_ways(forward, backward, arguments):
    out, cache = forward(*copy.deepcopy(arguments))
    grads = backward(np.random.default_rng(5).standard_normal(out.shape), cache)
    return [out, *(grads if isinstance(grads, tuple) else [grads])]


def assert_twins(fast, readable, arguments):
    for a, b in zip(both_ways(*fast, arguments), both_ways(*readable, arguments), strict=True):
        assert_allclose(a, b, rtol=1e-10, atol=1e-10)


def test_every_kernel_is_compared_here():
    compared = {*PAIRS, *(f"{name}_backward" for name in PAIRS), *NO_BACKWARD}
    assert compared == KERNELS
    assert "node_attention" in PAIRS


@pytest.mark.parametrize("name", PAIRS)
def test_twins_agree(name, awkward_graph):
    for graph in (awkward_graph, DATA.graph):
        assert_twins(NUMBA.pair(name), NUMPY.pair(name), op_arguments(graph)[name])


def large_arrows():
    rng = np.random.default_rng(0)
    ends = (rng.random((2, 5000)) ** 4 * 700).astype(int)  # with hubs, in and out
    return ng.Graph.from_edges(*ends, 700, directed=True, weights=rng.random(5000))


@pytest.mark.parametrize("name", PAIRS)
def test_twins_agree_without_symmetry(name, uneven_graph):
    for graph in (uneven_graph, small_block(), large_arrows()):
        assert_twins(NUMBA.pair(name), NUMPY.pair(name), op_arguments(graph)[name])


@pytest.mark.parametrize(
    "shape", [(4, 3), (64, 96), (4, 67)], ids=["one tile", "several tiles", "in BLAS"]
)
def test_a_product_of_many_rows_agrees(shape, monkeypatch):
    monkeypatch.setattr("ngat_np.kernels.linear.SMALL", 0)
    rng = np.random.default_rng(0)
    arguments = rng.standard_normal((shape[0], 1001)).T, rng.standard_normal(shape)
    assert_twins(NUMBA.pair("linear"), NUMPY.pair("linear"), arguments)


@given(st.lists(st.integers(0, 2**31 - 1), min_size=1, unique=True), st.lists(st.integers(0, 40)))
def test_renumbering_twins_agree(targets, others):
    targets, sources = np.array(targets), np.array(others + targets[::2])
    for ops in (NUMPY, NUMBA):
        local, nodes = ops.renumber(targets, sources)
        assert nodes.tolist() == list(dict.fromkeys([*targets, *sources]))
        assert nodes[local].tolist() == sources.tolist()


@pytest.mark.parametrize("name", WITH_HEADS)
def test_twins_agree_with_heads(name):
    for graph in (small_graph(), small_block(), large_arrows()):
        arguments = op_arguments(graph, heads=(3,))[name]
        assert_twins(NUMBA.pair(name), NUMPY.pair(name), arguments)


@pytest.mark.parametrize("widths", [(4, 5, 3), (64, 64, 64)], ids=["not square", "several tiles"])
def test_perceptrons_agree(widths):
    a, b, c = widths
    rng, shapes = np.random.default_rng(0), [(203, a), (a, b), (b,), (b, c), (c,)]
    assert_twins(NUMBA.pair("mlp"), NUMPY.pair("mlp"), list(map(rng.standard_normal, shapes)))


@pytest.mark.parametrize("d", [1, 6])
def test_the_dot_products_of_heads_of_any_width_agree(d):
    arguments = small_graph(), *np.random.default_rng(0).standard_normal((2, 8, 2, d))
    assert_twins(NUMBA.pair("edge_dot"), NUMPY.pair("edge_dot"), arguments)


@pytest.mark.parametrize("value", [np.inf, -np.inf, np.nan])
@pytest.mark.parametrize("name", PAIRS)
def test_twins_agree_on_infinities_and_nan(name, value):
    if name == "skip_gram" and np.isinf(value):
        pytest.skip("its slopes are then 0, and whether 0 × inf counts is up to SciPy")
    arguments = op_arguments(small_graph())[name]
    places = [k for k, x in enumerate(arguments) if type(x) is np.ndarray and x.dtype == float]
    for place in [*places, "d_out"]:
        found = []
        for ops in (NUMBA, NUMPY):
            (forward, backward), spoiled = ops.pair(name), copy.deepcopy(arguments)
            if place != "d_out":
                spoiled[place].flat[1 % spoiled[place].size] = value
            with np.errstate(all="ignore"):
                out, cache = forward(*spoiled)
                d_out = np.random.default_rng(5).standard_normal(np.shape(out))
                if place == "d_out":
                    d_out.flat[0] = value
                grads = backward(d_out, cache)
            found.append([out, *(grads if isinstance(grads, tuple) else [grads])])
        for a, b in zip(*found, strict=True):
            assert_allclose(a, b, rtol=1e-10, atol=1e-10, err_msg=f"spoiled {place}")


@pytest.mark.parametrize("name", ["relu", "leaky_relu", "elu", "tanh"])
def test_activations_agree_at_the_ends_of_float32(name):
    x = np.float32([-np.inf, -1e30, -100, -1, 0, 2, 100, 1e30, np.inf, np.nan])
    assert_allclose(getattr(NUMBA, name)(x)[0], getattr(NUMPY, name)(x)[0], rtol=1e-6)


def test_a_score_of_minus_infinity_masks_its_edge(ops):
    scores = np.zeros(small_graph().n_edges, np.float32)
    scores[1] = -np.inf
    assert ops.edge_softmax(small_graph(), scores)[0][:5].tolist() == [0.25, 0, 0.25, 0.25, 0.25]


@pytest.mark.parametrize("name", ["edge_dot", "aggregate"])
def test_no_array_has_a_vector_for_each_edge(name):
    n = 200
    graph = ng.Graph.from_edges(*np.triu_indices(n, 1), n)
    forward, backward = NUMBA.pair(name)
    z = np.ones((n, 32), np.float32)
    first = z if name == "edge_dot" else np.ones(graph.n_edges, np.float32)
    backward(*forward(graph, first, z))  # compiles
    tracemalloc.start()
    backward(*forward(graph, first, z))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert graph.n_edges * 4 <= peak < graph.n_edges * 32


@pytest.mark.parametrize("name", ["sum_by_target", "sum_by_source", "max_by_target"])
def test_a_graphs_sums_run_on_the_kernels_in_training(name, monkeypatch):
    calls, reduce = [], segment._reduce
    monkeypatch.setattr(segment, "_reduce", lambda *args: calls.append(1) or reduce(*args))
    graph = large_arrows()
    values = np.random.default_rng(0).standard_normal((3, graph.n_edges)).T
    with NUMPY.training(None):
        expected = getattr(graph, name)(values)
    with NUMBA.training(None):
        assert_allclose(getattr(graph, name)(values), expected)
        assert getattr(graph, name)(values.astype(int)).dtype == int
    assert len(calls) == 1


@pytest.mark.parametrize("rates", [(0.5, 0), (0, 0.5), (0.3, 0.6)])
def test_feature_dropout_twins_agree(rates):
    fast, readable = (
        ops.drop_features(DATA.features, *rates, np.random.default_rng(0)) for ops in (NUMBA, NUMPY)
    )
    assert_allclose(fast.toarray(), readable.toarray(), rtol=1e-6)
    assert fast.sum() == pytest.approx(DATA.features.sum(), rel=0.1)


def test_adam_twins_agree():
    arrays = np.random.default_rng(0).random((4, 50, 3))
    assert_allclose(NUMBA.adam_step(*arrays, 3, 0.1), NUMPY.adam_step(*arrays, 3, 0.1))


def test_kernels_take_strided_arrays_and_refuse_wrong_shapes():
    graph, z = small_graph(), np.random.default_rng(0).random((4, 8)).T
    out, cache = NUMBA.node_attention(graph, z)
    assert_allclose(out, NUMPY.node_attention(graph, z)[0])
    with pytest.raises(ValueError, match="shape"):
        NUMBA.node_attention(graph, z[:7])
    with pytest.raises(ValueError, match="shape"):
        NUMBA.node_attention_backward(out[:7], cache)


def test_memory_is_reused_only_when_no_view_is_left():
    with recycling():
        first = empty((10, 4), np.dtype("f4"))
        address, view = first.ctypes.data, first.T[1:]
        del first
        second = empty((10, 4), np.dtype("f4"))
        assert not np.shares_memory(second, view)
        del view
        gc.collect()
        assert empty((10, 4), np.dtype("f4")).ctypes.data == address


def test_the_pool_stays_bounded_when_every_batch_has_another_size():
    rng, f4 = np.random.default_rng(0), np.dtype("f4")
    with recycling() as pool:
        for _ in range(300):
            batch = [empty((int(2 ** rng.uniform(18, 23)),), f4) for _ in range(2)]
            spare = sum(len(loan.block) for loans in pool.spare.values() for loan in loans)
            assert spare + sum(x.nbytes for x in batch) <= pool.held <= 1.25 * 4 * 2**25


def test_the_series_is_exp_to_the_rounding_of_its_argument():
    x = np.append(np.linspace(-86, 88, 5001, dtype="f4"), np.float32([np.nan, -np.inf, -200]))
    expected = np.exp(x.astype(np.float64))
    for_blocks(exponentiate, np.array([0, len(x)]), x)
    assert_allclose(x, expected, rtol=5e-6, atol=1e-50)


def test_the_short_formula_is_tanh_to_rounding():
    sizes = np.concatenate([np.geomspace(1e-30, 1e30, 500), np.linspace(0, 12, 5000), [np.inf]])
    x = np.concatenate([sizes, -sizes, [np.nan]]).astype("f4")
    out = ng.get_backend("numba").tanh(x)[0]
    np.testing.assert_allclose(out, np.tanh(x.astype(float)), rtol=5e-7)
    assert np.nanmax(np.abs(out)) == 1
