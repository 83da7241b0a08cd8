"""The loss: a mean over the nodes whose label is not -1. You get d_loss, one number, which need
not be 1.

Write cross_entropy_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . cross_entropy
    python -m ngat_np.exercises hint cross_entropy
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, floats


class CrossEntropyCache(NamedTuple):
    probabilities: Array  # (N, C)
    labels: Array  # (N,); -1 where there is none


def cross_entropy(logits: Array, labels: Array) -> tuple[Array, CrossEntropyCache]:
    """How surprised the classifier is by the true labels, on average.

    Eq. 9-10: loss = mean of -ln softmax(logits)[label]. (N, C), (N,) -> a scalar. A label of -1
    masks its row out. Eq. 10 sums where this takes the mean, which is the scale that the
    customary weight decay of 5e-4 goes with.
    """
    logits, labels = floats(logits, (len(labels), -1)), np.reshape(labels, len(labels))
    shifted = logits - logits.max(axis=1, keepdims=True)
    log_probabilities = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    labelled = np.flatnonzero(labels >= 0)
    loss = -log_probabilities[labelled, labels[labelled]].mean()
    return loss, CrossEntropyCache(np.exp(log_probabilities), labels)


def cross_entropy_backward(d_loss: float, cache: CrossEntropyCache) -> Array:
    """Each logit's gradient is its probability, less 1 for the true class.

    d_logits = d_loss * (probabilities - one-hot) / number labelled, and 0 in masked rows: (N, C).
    """
    probabilities, labels = cache
    labelled = np.flatnonzero(labels >= 0)
    d_logits = np.zeros_like(probabilities)
    d_logits[labelled] = probabilities[labelled]
    d_logits[labelled, labels[labelled]] -= 1
    return d_logits * (float(d_loss) / len(labelled))
