"""Solutions of the other exercises as students write them. None is from the catalogue."""

import numpy as np
from diagnosis.verdicts import right, wrong

from ngat_np.ops.normalise import normalise_backward


@wrong("linear", "by w itself", "by x itself")
def test_no_transposes(g, cache):
    return np.dot(g, cache.w), np.dot(cache.x, g)


@wrong("linear", "d_w is the transpose")
def test_pytorch_layout(g, cache):
    return g.dot(cache.w.T), g.T.dot(cache.x)


@wrong("linear", "wrong order")
def test_weights_first(g, cache):
    return cache.x.T @ g, g @ cache.w.T


@wrong("linear", "d_w has the wrong shape: (3,) where (2, 3)")
def test_gradient_of_a_bias(g, cache):
    return g @ cache.w.T, g.sum(0)


@wrong("relu", "where the ReLU is off")
def test_negative_outputs(g, cache):
    return np.where(cache.out < 0, 0, g)


@wrong("relu", "d_out in place")
def test_zeroes_its_argument(g, cache):
    g[cache.out <= 0] = 0
    return g


@wrong("dropout", "scale is missing")
def test_mask_only(g, cache):
    return g if cache.keep is None else np.where(cache.keep, g, 0)


@wrong("dropout", "except when dropout is off")
def test_always_masks(g, cache):
    return g * cache.keep / (1 - cache.rate)


@wrong("cross_entropy", "cache.probabilities in place")
def test_subtracts_in_the_cache(g, cache):
    p = cache.probabilities
    for i, y in enumerate(cache.labels):
        if y == -1:
            p[i] = 0
        else:
            p[i, y] -= 1
    return g * p / np.count_nonzero(cache.labels != -1)


@wrong("cross_entropy", "label -1 as a class")
def test_no_mask(g, cache):
    p, y = cache
    return g * (p - np.eye(p.shape[1])[y]) / len(y)


@wrong("cross_entropy", "wrong sign")
def test_target_minus_prediction(g, cache):
    p, y = cache
    known = (y != -1)[:, None]
    return g * known * (np.eye(p.shape[1])[y] - p) / known.sum()


@wrong("normalise", "NaN or infinity at a zero row")
def test_rebuilds_z(g, cache):
    z = cache.u / cache.inverse_norms
    r = np.linalg.norm(z, axis=-1, keepdims=True)
    return g / r - z * (z * g).sum(-1, keepdims=True) / r**3


def heads_by_loop(g, cache, scale):
    h, theta, slopes, c = cache
    d_h, d_theta, d = np.zeros(h.shape), np.zeros(theta.shape), len(theta)
    for n, m in np.ndindex(c.shape[1:]):
        part, w = g[n, m * d : (m + 1) * d], c[:, n, m]
        d_s = (np.diag(w) - np.outer(w, w)) @ (h[:, n] @ part) * slopes[:, n, m] * scale
        d_h[:, n] += np.outer(w, part) + np.outer(d_s, theta[:, m])
        d_theta[:, m] += d_s @ h[:, n]
    return d_h, d_theta


@wrong("parametric_attention", "1/√d of the scores is missing")
def test_unscaled(g, cache):
    return heads_by_loop(g, cache, 1)


def layers_by_loop(g, cache, to_query):
    h, unit, c = cache
    d_u, d_h = np.zeros(h.shape), np.zeros(h.shape)
    out = (c[..., None] * h[:-1]).sum(0)
    for k in range(len(c)):
        d_s = (c[k] * ((h[k] - out) * g).sum(1))[:, None]
        d_h[k] = c[k][:, None] * g
        d_u[k] = d_s * unit.u[-1]
        d_u[-1] += to_query * d_s * unit.u[k]
    return d_h + normalise_backward(d_u, unit)


@wrong("nonparametric_attention", "query layer of Eq. 8")
def test_constant_query(g, cache):
    return layers_by_loop(g, cache, 0)


@wrong("adam", "no bias correction")
def test_plain_moments(w, g, m, v, t, lr):
    m, v = m + 0.1 * (g - m), v + 0.001 * (g * g - v)
    return w - lr * m / (v**0.5 + 1e-8), m, v


@wrong("adam", "under the square root")
def test_epsilon_inside(w, g, m, v, t, lr):
    m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
    return w - lr * m / (1 - 0.9**t) / np.sqrt(v / (1 - 0.999**t) + 1e-8), m, v


def model_by_loop(model, g, cache, read):
    d_read, grads = model.readout_backward(g, cache.readout)
    d_h = np.zeros_like(cache.states[0])
    for k in range(len(cache.layers) - 1, -1, -1):
        layer = cache.layers[k]
        if k in read:
            d_h[cache.rows] += d_read[k]
        d_h = model.ops.relu_backward(
            model.ops.dropout_backward(d_h, layer.dropout), layer.activate
        )
        if k:
            d_z = model.ops.node_attention_backward(d_h, layer.propagate)
            grads[f"w{k}"], d_h = layer.linear.x.T @ d_z, d_z @ layer.linear.w.T
    return {"w0": model.first_layer_backward(d_h, cache.layers[0].linear), **grads}


@wrong("model", "Only the last state")
def test_like_a_plain_stack(model, g, cache):
    return model_by_loop(model, g, cache, [len(cache.states) - 1])


@right("linear")
def test_list_of_einsums(g, cache):
    return [np.einsum("nc,dc", g, cache.w).T, np.einsum("nd,nc->dc", cache.x, g)]


@right("relu")
def test_nested_lists(g, cache):
    return [[d if o else 0 for d, o in zip(*rows)] for rows in zip(g, cache.out)]


@right("cross_entropy")
def test_single_precision(g, cache):
    d = np.zeros(cache.probabilities.shape, np.float32)
    for i in np.where(cache.labels != -1)[0]:
        d[i] = cache.probabilities[i]
        d[i, cache.labels[i]] -= 1
    return d * np.float32(g / (cache.labels != -1).sum())


@right("parametric_attention")
def test_head_by_head(g, cache):
    return heads_by_loop(g, cache, len(cache.theta) ** -0.5)


@right("nonparametric_attention")
def test_layer_by_layer(g, cache):
    return layers_by_loop(g, cache, 1)


@wrong("adam", "before its bias is corrected")
def test_correction_folded_into_lr(w, g, m, v, t, lr):
    m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
    return w - lr * np.sqrt(1 - 0.999**t) / (1 - 0.9**t) * m / (np.sqrt(v) + 1e-8), m, v


@right("model")
def test_one_loop(model, g, cache):
    return model_by_loop(model, g, cache, range(len(cache.states)))
