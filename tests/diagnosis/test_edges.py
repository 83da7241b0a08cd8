"""Solutions of the ops along edges as students write them. None is from the catalogue."""

import numpy as np
from diagnosis.verdicts import right, wrong

from ngat_np.ops.aggregate import aggregate_backward
from ngat_np.ops.cosine import cosine_scores_backward
from ngat_np.ops.edge_softmax import edge_softmax_backward
from ngat_np.ops.normalise import normalise_backward


def edges(graph):
    return enumerate(zip(graph.targets, graph.sources))


@wrong("aggregate", "`=` in a loop")
def test_assigns_in_a_loop(g, cache):
    graph, a, z = cache
    d_a, d_z = np.zeros(len(a)), np.zeros(z.shape)
    for e, (i, j) in edges(graph):
        d_a[e] = g[i] @ z[j]
        d_z[j] = a[e] * g[i]
    return d_a, d_z


@wrong("aggregate", "transpose is missing", "swapped in d_weights")
def test_arrows_reversed(g, cache):
    graph, a, z = cache
    d_a, d_z = np.zeros(len(a)), np.zeros(z.shape)
    for e, (j, i) in edges(graph):
        d_a[e] = g[i] @ z[j]
        d_z[j] += a[e] * g[i]
    return d_a, d_z


@wrong("aggregate", "d_weights is the right one divided by d")
def test_mean_for_sum(g, cache):
    graph, a, z = cache
    return (g[graph.targets] * z[graph.sources]).mean(1), graph.matrix(a).toarray().T @ g


@wrong("edge_softmax", "diagonal of the softmax Jacobian")
def test_like_a_sigmoid(g, cache):
    return np.array([(a - a * a) * d for a, d in zip(cache.weights, g)])


@wrong("edge_softmax", "all the edges of the graph")
def test_one_big_jacobian(g, cache):
    a = cache.weights
    return (np.diag(a) - np.outer(a, a)) @ g


@wrong("edge_softmax", "regular graphs")
def test_equal_neighbourhoods(g, cache):
    a, g = (x.reshape(cache.graph.n_nodes, -1) for x in (cache.weights, g))
    return (a * (g - (a * g).sum(1, keepdims=True))).ravel()


@wrong("edge_softmax")
def test_something_new(g, cache):
    return np.sin(g) * cache.weights


def cosine_by_edge(g, cache, to_source=1, project=1):
    u, inverse = cache.unit
    d_z = np.zeros_like(u)
    for e, (i, j) in edges(cache.graph):
        cos = project * u[i] @ u[j]
        d_z[i] += g[e] * (u[j] - cos * u[i]) * inverse[i]
        d_z[j] += to_source * g[e] * (u[i] - cos * u[j]) * inverse[j]
    return d_z


@wrong("cosine_scores", "target but not its source")
def test_one_end(g, cache):
    return cosine_by_edge(g, cache, to_source=0)


@wrong("cosine_scores", "norm as a constant")
def test_numerator_only(g, cache):
    return cosine_by_edge(g, cache, project=0)


@wrong("cosine_scores", "constant factor: 0.5 times")
def test_symmetrises(g, cache):
    m = cache.graph.matrix(g).toarray()
    return normalise_backward((m + m.T) / 2 @ cache.unit.u, cache.unit)


def dense_attention(g, cache, softmax, epsilon=None):
    graph, a, z = cache.aggregate
    a = graph.matrix(a).toarray()
    d_s = softmax(a, g @ z.T)
    r = np.linalg.norm(z, axis=1, keepdims=True)
    r = r + epsilon if epsilon else np.where(r == 0, np.inf, r)
    u = z / r
    d_u = (d_s + d_s.T) @ u
    return a.T @ g + (d_u - u * (u * d_u).sum(1, keepdims=True)) / r


def row_softmax(a, d_a):
    return a * d_a - a * (a * d_a).sum(1, keepdims=True)


@wrong("node_attention", "weights as constants")
def test_like_a_gcn(g, cache):
    return cache.aggregate.graph.matrix(cache.weights).T @ g


@wrong("node_attention", "In the softmax: you keep only the diagonal")
def test_dense_with_sigmoid_rule(g, cache):
    return dense_attention(g, cache, lambda a, d_a: a * (1 - a) * d_a)


@wrong("node_attention", "at a zero row, as when dividing by |z| + ε")
def test_adds_epsilon(g, cache):
    return dense_attention(g, cache, row_softmax, 1e-12)


@wrong("node_attention", "also the message")
def test_overwrites_d_z(g, cache):
    d_a, d_z = aggregate_backward(g, cache.aggregate)
    d_z = cosine_scores_backward(edge_softmax_backward(d_a, cache.softmax), cache.cosine)
    return d_z


@right("aggregate")
def test_scatter(g, cache):
    graph, a, z = cache
    d_z = np.zeros_like(z)
    np.add.at(d_z, graph.sources, a[:, None] * g[graph.targets])
    return (g @ z.T)[graph.targets, graph.sources], d_z


@right("edge_softmax")
def test_a_jacobian_for_each_node(g, cache):
    parts = map(cache.graph.edges_into, range(cache.graph.n_nodes))
    a = cache.weights
    return np.concatenate([(np.diag(a[s]) - np.outer(a[s], a[s])) @ g[s] for s in parts])


@right("cosine_scores")
def test_edge_by_edge(g, cache):
    return cosine_by_edge(g, cache)


@right("node_attention")
def test_dense(g, cache):
    return dense_attention(g, cache, row_softmax)
