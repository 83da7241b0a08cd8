"""The classifier's loss in one call, where NumPy makes a dozen on a few short rows."""

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.kernels.runtime.compiler import kernel
from ngat_np.kernels.runtime.parts import greatest
from ngat_np.ops import cross_entropy as readable
from ngat_np.ops.cross_entropy import CrossEntropyCache


@kernel
def _loss(logits: Array, labels: Array, probabilities: Array) -> tuple[float, int]:
    """The sum of the labelled rows' losses, and their number; -1 if a label is no class."""
    (n, n_classes), total, count = logits.shape, 0.0, 0
    for i in range(n):
        top, exps = logits[i, 0], logits.dtype.type(0)
        for c in range(n_classes):
            top = greatest(top, logits[i, c])
        for c in range(n_classes):
            probabilities[i, c] = np.exp(logits[i, c] - top)
            exps += probabilities[i, c]
        for c in range(n_classes):
            probabilities[i, c] /= exps
        if labels[i] >= n_classes:
            return total, -1
        if labels[i] >= 0:
            total, count = total + np.log(exps) + (top - logits[i, labels[i]]), count + 1
    return total, count


def cross_entropy(logits: Array, labels: Array) -> tuple[Array, CrossEntropyCache]:
    """Eq. 9-10: (N, C), (N,) -> a scalar. Unusual input is left to the readable op."""
    logits = floats(logits, (len(labels), -1))
    if isinstance(labels, np.ndarray) and labels.dtype == np.int64 and labels.ndim == 1:
        probabilities = np.empty_like(logits)
        total, count = _loss(logits, labels, probabilities) if logits.size else (0, 0)
        if count > 0:
            return logits.dtype.type(total / count), CrossEntropyCache(probabilities, labels)
    return readable.cross_entropy(logits, labels)


def cross_entropy_backward(d_loss: float, cache: CrossEntropyCache) -> Array:
    """d_logits (N, C). If every row has a label, none need be picked out."""
    probabilities, labels = cache
    if not len(labels) or labels.min() < 0:
        return readable.cross_entropy_backward(d_loss, cache)
    d_logits = probabilities.copy()
    d_logits[np.arange(len(labels)), labels] -= 1
    return d_logits * (float(d_loss) / len(labels))
