"""Inputs on which an op could give a wrong number in silence."""

import copy

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_array

import ngat_np as ng
from ngat_np.data.scaling import scale_rows
from ngat_np.gradcheck.cases import op_arguments, small_graph

GRAPH, NUMPY = small_graph(), ng.get_backend("numpy")
ARGUMENTS = op_arguments(GRAPH)
Z = np.random.default_rng(0).standard_normal((8, 4))


@pytest.mark.parametrize(
    ("dtype", "size"), [("f4", 1e-25), ("f4", 1e25), ("f4", 1e-20), ("f8", 1e-200), ("f8", 1e200)]
)
def test_attention_does_not_depend_on_the_size_of_the_rows(ops, dtype, size):
    z, d_out = Z.astype(dtype), Z[::-1].astype(dtype)
    (out, cache), (scaled, scaled_cache) = (ops.node_attention(GRAPH, x) for x in (z, z * size))
    assert_allclose(scaled_cache.weights, cache.weights, rtol=1e-5)
    assert_allclose(scaled / size, out, atol=1e-5)
    d_z, scaled_d_z = (ops.node_attention_backward(d_out, c) for c in (cache, scaled_cache))
    assert_allclose(scaled_d_z, d_z, atol=1e-5)

    states = z.reshape(4, 2, 4)
    weights = [ops.nonparametric_attention(x)[1].weights for x in (states, states * size)]
    assert_allclose(*weights, rtol=1e-5)


@pytest.mark.parametrize("size", [1e-25, 1e25])
def test_features_of_any_size_are_scaled_to_length_1(size):
    scaled = scale_rows(csr_array(np.float32([[3, 4]]) * np.float32(size)), "length")
    assert_allclose(scaled.toarray(), [[0.6, 0.8]], rtol=1e-6)


@pytest.fixture(scope="module")
def star():
    leaves = np.arange(1, 10**6 + 1)
    return ng.Graph.from_edges(leaves, 0 * leaves, 10**6 + 1)


def test_a_hub_of_a_million_like_neighbours_takes_their_mean(ops, star):
    z = np.tile(np.float32([0.3, 0.7, 0.1, 0.9]), (star.n_nodes, 1))
    ends = z[:, :2].copy()
    ends[0] = 0.9
    for out, cache in [
        ops.node_attention(star, z),
        ops.scaled_attention(star, z, np.float32([0.7])),
        ops.additive_attention(star, z.reshape(-1, 2, 2), ends, ends, 0, None),
    ]:
        assert_allclose(cache.weights[star.edges_into(0)].sum(axis=0, dtype=float), 1, atol=1e-5)
        assert_allclose(out[0].ravel(), z[0], rtol=1e-5)
        assert out.dtype == np.float32
    assert_allclose(ops.convolve(star, z, 1)[0][0], z[0], rtol=1e-5)
    assert_allclose(ops.segment_sum([0, len(z)], z)[0][0] / len(z), z[0], rtol=1e-5)


@pytest.mark.parametrize("beta", [-50, -15, 15, 50, 1e4])
def test_agnns_layer_is_right_at_an_extreme_temperature(ops, beta):
    out, cache = ops.scaled_attention(GRAPH, Z.astype("f4"), np.float32([beta]))
    expected, exact = NUMPY.scaled_attention(GRAPH, Z, np.array([beta]))
    assert_allclose(out, expected, atol=1e-4)
    grads = ops.scaled_attention_backward(Z.astype("f4"), cache)
    for found, wanted in zip(grads, NUMPY.scaled_attention_backward(Z, exact)):
        assert_allclose(found, wanted, atol=2e-3)


@pytest.mark.parametrize("dtype", [bool, np.int8])
@pytest.mark.parametrize("name", ARGUMENTS)
@pytest.mark.slow_on_numba
def test_booleans_and_small_integers_count_as_the_numbers_that_they_are(ops, name, dtype):
    def as_type(kind):
        """The first array of floats, as whole numbers large enough to overflow int8."""
        args = list(copy.deepcopy(ARGUMENTS[name]))
        at = next(k for k, x in enumerate(args) if type(x) is np.ndarray and x.dtype == float)
        whole = np.abs(args[at]) > 0.2 if dtype is bool else np.tanh(args[at] / 2) * 60 + 61
        args[at] = whole.astype(dtype).astype(kind)
        return getattr(ops, name)(*args)[0]

    with np.errstate(all="ignore"):
        assert_allclose(as_type(dtype), as_type(np.float32), rtol=1e-5)


@pytest.mark.parametrize("name", ARGUMENTS)
def test_a_gradient_of_the_wrong_shape_is_refused(ops, name):
    forward, backward = ops.pair(name)
    out, cache = forward(*copy.deepcopy(ARGUMENTS[name]))
    out = np.asarray(out)
    wrong = [out[..., :1], out[:1], out.T, out[..., None]] if out.ndim else [np.ones((8, 1))]
    for d_out in (x for x in wrong if x.shape != out.shape):
        with pytest.raises((ValueError, TypeError), match="shape|scalar"):
            backward(d_out, cache)


def test_complex_numbers_are_refused(ops):
    with pytest.raises(ng.InputError, match="real numbers"):
        ops.node_attention(GRAPH, Z * 1j)
