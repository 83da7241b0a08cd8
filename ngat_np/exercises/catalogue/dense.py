"""Mistakes in the ops that know no graph."""

from typing import Any

import numpy as np

from ngat_np.arrays import Array
from ngat_np.exercises.catalogue.entry import Slips, enter

LINEAR = {
    "w_not_transposed": "A transpose is missing: d_x multiplies by w itself, which fits only when "
    "w is square.",
    "x_not_transposed": "A transpose is missing: d_w multiplies by x itself, which fits only when "
    "x is square.",
    "mean_over_rows": "Your d_w is the mean over the rows, not their sum. The loss has taken the "
    "mean already.",
    "inverted": "Your d_x undoes the product with an inverse of w. A gradient goes back through "
    "the transpose.",
    "last_row": "Your d_w comes from the last row alone. Every row uses w, so add up their shares.",
}


def linear(slips: Slips, d_out: Array, cache: Any) -> Any:
    x, w = cache
    back = np.linalg.pinv(w) if "inverted" in slips else w if "w_not_transposed" in slips else w.T
    rows = slice(-1 if "last_row" in slips else 0, None)
    d_w = (x if "x_not_transposed" in slips else x[rows].T) @ d_out[rows]
    return d_out @ back, d_w / len(x) if "mean_over_rows" in slips else d_w


RELU = {
    "always_open": "The gradient also passes where the ReLU is off. Note that out >= 0 holds "
    "everywhere.",
    "relu_of_gradient": "You gate by the sign of d_out. It is the sign of the input that opens "
    "the gate.",
    "also_by_gradient": "You also drop the negative entries of d_out. Only the sign of the input "
    "opens the gate.",
    "slope_alone": "You return the slope alone. The chain rule multiplies it by d_out.",
    "output_as_slope": "You multiply by the output, not by the slope, which is 0 or 1.",
    "inverted": "Your gate is the wrong way round: it opens where the ReLU is off.",
}


def relu(slips: Slips, d_out: Array, cache: Any) -> Array:
    slope = (d_out if "relu_of_gradient" in slips else cache.out) > 0
    slope = (slope ^ ("inverted" in slips)) | ("always_open" in slips)
    if "also_by_gradient" in slips:
        slope = slope & (d_out > 0)
    if "output_as_slope" in slips:
        slope = cache.out
    return slope * (1.0 if "slope_alone" in slips else d_out)


DROPOUT = {
    "no_scale": "The dropout scale is missing: the forward divides what it keeps by 1 - rate.",
    "no_mask": "The mask is missing: an entry that was dropped cannot have changed the loss.",
    "mask_inverted": "Your mask is the wrong way round: keep is True for the entries that stay.",
    "scale_inverted": "You multiply by 1 - rate. A backward repeats the forward's factor; it does "
    "not undo it.",
    "rate_as_keep": "You divide by rate, the share that is dropped. The share that is kept is "
    "1 - rate.",
    "drawn_share": "You divide by the share that this one mask kept. The forward divides by "
    "1 - rate, the share that is expected.",
}


def dropout(slips: Slips, d_out: Array, cache: Any) -> Array:
    keep, rate = cache
    if keep is None:
        return d_out
    kept = rate if "rate_as_keep" in slips else keep.mean() if "drawn_share" in slips else 1 - rate
    scale = 1 if "no_scale" in slips else kept if "scale_inverted" in slips else 1 / (kept or 1)
    return d_out * (1 if "no_mask" in slips else keep ^ ("mask_inverted" in slips)) * scale


CROSS_ENTROPY = {
    "no_mean": "The loss is a mean, and you do not divide by the number of labelled nodes.",
    "mean_over_all": "You divide by the number of all nodes, but the mean is over the labelled "
    "ones.",
    "mean_over_classes": "You divide by the number of classes. The mean is over nodes alone.",
    "d_loss_ignored": "You take d_loss to be 1. It is not when the loss is one of several terms.",
    "no_label_as_last_class": "You treat label -1 as a class, and NumPy reads it as the last. It "
    'means "no label".',
    "last_class_left_in": "Nodes with label -1 get a gradient as if their class were the last, "
    "which is how NumPy reads -1. They are not in the loss.",
    "labels_subtracted": "You subtract the labels' numbers. What is needed is a 1 at the label.",
    "predicted_class": "You take the 1 from the predicted class. It belongs to the true one.",
    "unlabelled_rows_kept": "Nodes without a label keep their probabilities as a gradient. They "
    "are not in the loss.",
    "class_zero_dropped": "You take class 0 for no label. Only -1 means that there is none.",
    "no_one_hot": "You return the probabilities, and never take the 1 from the true class.",
    "true_class_only": "Only the true class gets a gradient. Through the softmax, every logit of "
    "the row changes the loss.",
    "by_probabilities": "You stop at the gradient of the probabilities, -1 / p. It still has to go "
    "back through the softmax.",
    "softmax_twice": "You take a softmax of the cache's probabilities, which are one already.",
    "whole_columns": "You take the 1 from whole columns, as `d[:, labels]` does. Pair each row "
    "with its own label: d[rows, labels[rows]].",
}


def cross_entropy(slips: Slips, d_loss: float, cache: Any) -> Array:
    p, labels = cache
    n, classes = p.shape
    labelled = labels >= ("class_zero_dropped" in slips)
    if "predicted_class" in slips:
        labels = np.where(labelled, p.argmax(1), labels)
    if slips & {"no_label_as_last_class", "last_class_left_in"}:
        labels = labels % classes
    if "softmax_twice" in slips:
        p = np.exp(p) / np.exp(p).sum(1, keepdims=True)
    known = labels[:, None] >= ("class_zero_dropped" in slips)
    one_hot = known & (labels[:, None] == np.arange(classes))
    if "labels_subtracted" in slips:
        one_hot = known * labels[:, None]
    if "whole_columns" in slips:
        one_hot = known & one_hot.any(0)
    d = p * (known | ("unlabelled_rows_kept" in slips)) - one_hot * ("no_one_hot" not in slips)
    d = -1 / p * one_hot if "by_probabilities" in slips else d
    d = d * one_hot if "true_class_only" in slips else d
    count = n if slips & {"mean_over_all", "no_label_as_last_class"} else max(labelled.sum(), 1)
    count = 1 if "no_mean" in slips else count
    count *= classes if "mean_over_classes" in slips else 1
    return d * (1 if "d_loss_ignored" in slips else d_loss) / count


NORMALISE = {
    "constant_norm": "You take the norm as a constant. It depends on z too, which gives a second "
    "term.",
    "not_divided": "You do not divide by the norm: the factor 1 / |z| is missing.",
    "norm_inverted": "You multiply by the norm where you should divide. The cache holds 1 / |z|, "
    "not |z|.",
    "norm_squared": "You divide by |z|², where the quotient rule leaves |z|.",
    "diagonal_only": "You keep only the diagonal of the Jacobian, 1 - u². Through the norm, each "
    "entry of z moves every entry of u.",
    "one_sum_for_all_rows": "Your dot product d_u · u adds up all the rows. Each row has its own.",
    "along_z": "You remove (d_u · z) z, which is |z|² times too much. Project on the unit vector.",
    "part_added": "You add the part along u, which has to be removed.",
}


def normalise(slips: Slips, d_u: Array, cache: Any) -> Array:
    u, inverse = cache
    along = d_u * u
    if "diagonal_only" not in slips:
        along = along.sum(None if "one_sum_for_all_rows" in slips else -1, keepdims=True)
    if "along_z" in slips:
        along = along / inverse**2
    along = along * (0 if "constant_norm" in slips else -1 if "part_added" in slips else 1)
    powers = {"not_divided": 0, "norm_inverted": -1, "norm_squared": 2}
    return (d_u - along * u) * inverse ** next((powers[s] for s in powers if s in slips), 1)


# The dense softmax is no exercise itself, but a step of both layer attentions.
SOFTMAX = {
    "softmax_diagonal": "You keep only the diagonal of the softmax Jacobian, c (1 - c). A layer's "
    "score also lowers the weights of the other layers.",
    "constant_denominator": "You take the softmax's denominator as a constant. It holds the "
    "scores too.",
    "wrong_axis": "You sum along the last axis, but the softmax runs over the layers, axis 0.",
    "unweighted_sum": "You subtract the plain sum of the weights' gradients. Each term should be "
    "weighted by its c.",
    "skipped": "This step is missing. You use the gradient of the weights as that of the scores.",
}


def softmax(slips: Slips, d_p: Array, p: Array) -> Array:
    if "skipped" in slips:
        return d_p
    mean = d_p if "unweighted_sum" in slips else p * d_p
    if "softmax_diagonal" not in slips:
        mean = mean.sum(-1 if "wrong_axis" in slips else 0, keepdims=True)
    return p * (d_p - mean * ("constant_denominator" not in slips))


enter("linear", linear, LINEAR)
enter("relu", relu, RELU)
enter("dropout", dropout, DROPOUT)
enter("cross_entropy", cross_entropy, CROSS_ENTROPY)
enter("normalise", normalise, NORMALISE)
enter("softmax", softmax, SOFTMAX)
