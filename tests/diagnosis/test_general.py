"""Wrong solutions that no one entry of the catalogue describes."""

from functools import partial

import numpy as np
import pytest
from diagnosis.verdicts import right, wrong

from ngat_np import exercises
from ngat_np.diagnosis.problem import together
from ngat_np.exercises.bank.electives import ELECTIVES
from ngat_np.exercises.catalogue import CATALOGUE
from ngat_np.ops.aggregate import aggregate_backward
from ngat_np.ops.cosine import cosine_scores_backward
from ngat_np.ops.edge_softmax import edge_softmax_backward
from ngat_np.ops.normalise import normalise_backward


@pytest.mark.parametrize("name", [name for name in exercises.names() if name in CATALOGUE])
def test_without_a_slip_the_catalogues_solution_is_right(name):
    assert exercises.check_function(name, partial(CATALOGUE[name][0].solution, frozenset())).passed


@wrong("cross_entropy", "do not divide by the number", "d_loss to be 1")
def test_two_known_mistakes(g, cache):
    p, y = cache
    return (y >= 0)[:, None] * (p - np.eye(p.shape[1])[y])


@wrong("cosine_scores", "target but not its source", "norm as a constant")
def test_known_mistakes_in_two_steps(g, cache):
    return cache.graph.matrix(g) @ cache.unit.u * cache.unit.inverse_norms


@wrong("dropout", "mask is missing", "Besides that, your d_x is off by a constant factor: 3")
def test_a_known_mistake_and_a_factor(g, cache):
    return np.add(g, np.add(g, g)) / (1 - cache.rate)


@wrong("dropout", "different answer each time")
def test_a_new_mask(g, cache):
    return g * (np.random.random(g.shape) > cache.rate) / (1 - cache.rate)


@wrong("distance_kernel", "wherever an index repeats", "`d_gaps` has the wrong sign")
def test_repeats_lost_and_a_sign(g, cache):
    graph, gaps, widths, scores = cache
    d_gaps = (-g * scores**2)[:, None] * 2 * gaps / widths**2
    d_z = np.zeros((graph.n_nodes, len(widths)))
    d_z[graph.targets] += d_gaps
    np.add.at(d_z, graph.sources, d_gaps)
    return d_z, -(d_gaps * gaps).sum(0)


@wrong("normalise", "runs along the wrong axis, or is broadcast")
def test_a_crash_is_traced_to_its_cause(g, cache):
    along = np.sum(g * cache.u, axis=-1)
    return (g - along * cache.u) * cache.inverse_norms


def by_node(a, g):
    return a * (g - np.mean(a * g))


@wrong("edge_softmax", "`np.mean` should be `sum`")
def test_a_slip_in_a_helper_under_a_while_loop(g, cache):
    parts, node = [], 0
    while node < cache.graph.n_nodes:
        edges = cache.graph.edges_into(node)
        parts, node = [*parts, by_node(cache.weights[edges], g[edges])], node + 1
    return np.concatenate(parts)


@wrong("parametric_attention", "overwrites what is there")
def test_each_head_overwrites_the_last(g, cache):
    h, theta, slopes, c = cache
    d_h, d_theta, d = np.zeros_like(h), np.zeros_like(theta), len(theta)
    for m in range(theta.shape[1]):
        part, w = g[:, m * d : (m + 1) * d], c[..., m]
        d_c = (h * part).sum(-1)
        d_s = (w * (d_c - (w * d_c).sum(0)) * slopes[..., m] / d**0.5)[..., None]
        d_h = w[..., None] * part + d_s * theta[:, m]
        d_theta[:, m] = (h * d_s).sum((0, 1))
    return d_h, d_theta


@wrong("pair_scores", "`d_z[a] = g[k] * z[b]` overwrites", "`d_z[b] = g[k] * z[a]` overwrites")
def test_one_slip_made_twice(g, cache):
    z, d_z = cache.z, np.zeros_like(cache.z)
    for k, (a, b) in enumerate(cache.pairs):
        d_z[a] = g[k] * z[b]
        d_z[b] = g[k] * z[a]
    return d_z


LAYER_NORM = '''import numpy as np
def layer_norm(x):
    """x (N, d) -> (N, d)."""
    inverse = 1 / np.sqrt(x.var(1, keepdims=True) + 0.1)
    y = (x - x.mean(1, keepdims=True)) * inverse
    return np.tanh(y), (x, y, inverse)
'''


def by_y(g, cache):
    return g / np.cosh(cache[1]) ** 2


def by_x(q, cache, mean=1, spread=1):
    _, y, inverse = cache
    return inverse * (q - mean * q.mean(1)[:, None] - spread * y * (q * y).mean(1)[:, None])


@pytest.mark.parametrize(
    ("backward", "phrases"),
    [
        (lambda g, c: by_x(by_y(g, c), c, spread=0), ["treat `inverse` as a constant"]),
        (lambda g, c: by_y(g, c) * c[2], ["`inverse` as a const", "`x.mean(1, keepdims=True)` as"]),
        (lambda g, c: by_x(g, c), ["passes `np.tanh(y)` unchanged"]),
        (lambda g, c: by_x(by_y(g, c), c, mean=-1), ["has the wrong sign"]),
        (lambda g, c: by_x(by_y(g, c), c) / c[2], ["Each row of your d_x is the right one times"]),
        (lambda g, c: by_x(by_y(g, c), c) / np.linalg.norm(c[0], axis=1)[:, None], ["by the norm"]),
        (lambda g, c: by_x(by_y(1, c), c), ["does not depend on d_out"]),
        (lambda g, c: np.cos(g) * c[1], []),
    ],
)
def test_an_added_exercise_is_diagnosed_from_numbers_alone(backward, phrases):
    found = exercises.check_function("layer_norm", backward, given=LAYER_NORM).mistakes
    assert len(found) == len(phrases) and all(map(str.__contains__, found, phrases)), found


def test_a_factor_of_the_degree():
    def backward(g, cache):
        d_a, d_z = aggregate_backward(g, cache)
        return d_a, d_z / np.sqrt(cache.graph.degrees)[:, None]

    (finding,) = exercises.check_function("aggregate", lambda *x: backward(*x)).mistakes
    assert "divided by the square root of each node's degree" in finding


@right("cross_entropy")
def test_none_for_the_labels(g, cache):
    p, y = cache
    return g * (y >= 0)[:, None] * (p - np.eye(p.shape[1])[y]) / np.sum(y >= 0), None


@right("gin_sum")
def test_a_plain_float_for_one_number(g, cache):
    graph, h, epsilon = cache
    return graph.sum_by_source(g[graph.targets]) + epsilon * g, float(np.vdot(g, h))


def on_a_block(g, cache, ends):
    graph, a, z = cache.aggregate
    unit, d_z = cache.cosine.unit, np.zeros_like(z)
    d_s = edge_softmax_backward((g @ z.T)[graph.targets, graph.sources], cache.softmax)
    d_u = np.zeros_like(z)
    for e, (i, j) in enumerate(zip(graph.targets, graph.sources)):
        d_z[j] += a[e] * g[i]
        d_u[i] += ends[0] * d_s[e] * unit.u[j]
        d_u[j] += ends[1] * d_s[e] * unit.u[i]
    return d_z + normalise_backward(d_u, unit)


@right("block_attention")
def test_a_block_edge_by_edge(g, cache):
    return on_a_block(g, cache, (1, 1))


def test_a_block_is_not_symmetric_and_is_shown_as_a_block():
    result = exercises.check_function("block_attention", lambda g, c: on_a_block(g, c, (2, 0)))
    assert "no reverse edge" in result.headline and "a block that computes 1 node" in str(result)
    assert str(type(result).from_plain(result.plain())) == str(result) and result.figure()


def test_the_steps_that_a_block_changes_may_not_be_called():
    def backward(g, cache):
        d_a, d_z = aggregate_backward(g, cache.aggregate)
        return d_z + cosine_scores_backward(edge_softmax_backward(d_a, cache.softmax), cache.cosine)

    assert exercises.check_function("block_attention", backward).flags


@pytest.mark.parametrize("name", ELECTIVES)
def test_each_mistake_of_an_elective_is_told_from_the_others(name):
    for mistake in (m for m in CATALOGUE[name] if "." not in m.name):
        assert exercises.check_function(name, together(mistake)).mistakes == [mistake.message]
