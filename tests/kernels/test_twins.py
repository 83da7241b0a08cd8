import copy
import gc
from dataclasses import fields

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import ngat_np as ng
from ngat_np.data import synthetic
from ngat_np.gradcheck.cases import op_arguments, small_arrows, small_block, small_graph
from ngat_np.kernels.exp import exp_of_cosines, exp_of_negatives
from ngat_np.kernels.layer import fused_layer, fused_layer_backward
from ngat_np.kernels.runtime import threads
from ngat_np.kernels.runtime.memory import empty, recycling
from ngat_np.kernels.runtime.team import for_blocks
from ngat_np.training.checks import small_model

NUMPY, NUMBA = ng.get_backend("numpy"), ng.get_backend("numba")
KERNELS = {f.name for f in fields(NUMBA)[1:] if getattr(NUMBA, f.name) != getattr(NUMPY, f.name)}
PAIRS = sorted(name for name in KERNELS if f"{name}_backward" in KERNELS)
NO_BACKWARD = "drop_features", "adam_step", "renumber"
DATA = synthetic(1100)


@pytest.fixture(autouse=True)
def many_blocks(monkeypatch):
    monkeypatch.setattr(threads, "BLOCK_WORK", 50)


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


@pytest.mark.parametrize("width", [4, 3], ids=["in registers", "in BLAS"])
def test_a_product_of_many_rows_agrees(width, monkeypatch):
    monkeypatch.setattr("ngat_np.kernels.linear.SMALL", 0)
    rng = np.random.default_rng(0)
    arguments = rng.standard_normal((4, 1001)).T, rng.standard_normal((4, width))
    assert_twins(NUMBA.pair("linear"), NUMPY.pair("linear"), arguments)


@given(st.lists(st.integers(0, 2**31 - 1), min_size=1, unique=True), st.lists(st.integers(0, 40)))
def test_renumbering_twins_agree(targets, others):
    targets, sources = np.array(targets), np.array(others + targets[::2])
    for ops in (NUMPY, NUMBA):
        local, nodes = ops.renumber(targets, sources)
        assert nodes.tolist() == list(dict.fromkeys([*targets, *sources]))
        assert nodes[local].tolist() == sources.tolist()


@pytest.mark.parametrize("rate", [0, 0.3])
def test_the_fused_layer_is_its_four_steps(rate, awkward_graph):
    model, _ = small_model(NUMPY, "p-ngat")
    rng = np.random.default_rng(0)
    for graph in (awkward_graph, DATA.graph, small_arrows(), small_block()):
        h = rng.standard_normal((graph.n_sources, 4))
        h[1::3] = 0
        arguments = graph, h, rng.standard_normal((4, 4)), rate, rng
        assert_twins((fused_layer, fused_layer_backward), model.layer_pair, arguments)
    assert small_model(NUMBA, "p-ngat")[0].layer_pair[0] is fused_layer


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_series_is_exp_to_rounding(dtype):
    scores = np.linspace(-2, 0, 1001, dtype=dtype)
    expected = np.exp(scores.astype(np.float64) + 1)
    for_blocks(exp_of_cosines, np.array([0, len(scores)]), scores)
    assert_allclose(scores, expected, rtol=4 * np.finfo(dtype).eps)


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


@pytest.mark.parametrize("dtype, error", [(np.float32, 1e-6), (np.float64, 1e-13)])
def test_the_squared_series_is_exp_down_to_minus_forty(dtype, error):
    scores = np.append(np.linspace(-40, 0, 1001, dtype=dtype), dtype(np.nan))
    expected = np.exp(scores.astype(np.float64))
    for_blocks(exp_of_negatives, np.array([0, len(scores)]), scores)
    assert_allclose(scores, expected, rtol=error)


def test_the_short_formula_is_tanh_to_rounding():
    sizes = np.concatenate([np.geomspace(1e-30, 1e30, 500), np.linspace(0, 12, 5000), [np.inf]])
    x = np.concatenate([sizes, -sizes, [np.nan]]).astype("f4")
    out = ng.get_backend("numba").tanh(x)[0]
    np.testing.assert_allclose(out, np.tanh(x.astype(float)), rtol=5e-7)
    assert np.nanmax(np.abs(out)) == 1
