"""The readable files that the kernels stand in for, as they were when the two last agreed.

A kernel may run only while its readable twin is untouched, or an edit would have no effect.
After changing both alike, renew this with `python -m ngat_np.kernels`, and run tests/kernels.
"""

from functools import cache

from ngat_np.kernels.runtime.sources import PACKAGE, fingerprint

FINGERPRINTS = {
    "graph.py": "2868c6dbedd8d1f9",
    "models/base.py": "c375fc1a803d127d",
    "models/inputs.py": "d300e8b6cf1f0302",
    "models/ngat.py": "efb69842da5f1cd8",
    "models/ngat_plus.py": "92d79d8fc18afb93",
    "models/readout.py": "3d2bb3af53b9bc7b",
    "ops/activations.py": "9e9c21d2ff739140",
    "ops/additive_attention.py": "35ead1f801d68ab6",
    "ops/aggregate.py": "8f18e5b602f7169a",
    "ops/batch_norm.py": "a6e5a606cdb0ae61",
    "ops/convolve.py": "c184826490a50cac",
    "ops/cosine.py": "776b3ac543788f3b",
    "ops/cross_entropy.py": "f8eace76cd51b0c6",
    "ops/dropout.py": "2125d13cdf88c5ba",
    "ops/edge_softmax.py": "60a8f97781598535",
    "ops/gin.py": "56b0db6e746ca59e",
    "ops/layer_attention.py": "b7b404cd8d23a707",
    "ops/layer_norm.py": "b0cfc163c8f1ecf7",
    "ops/layer_pooling.py": "f782788ce156a559",
    "ops/linear.py": "ca28c5c813e409f9",
    "ops/mlp.py": "a92f6d3357736c19",
    "ops/node_attention.py": "cfca49a20ce8fcec",
    "ops/normalise.py": "390c379cc07db763",
    "ops/pair_scores.py": "98685ddf03283728",
    "ops/renumber.py": "9d24a27bdcba6a8d",
    "ops/rescale.py": "c65a6b9032d529e0",
    "ops/softmax.py": "0a8938a8711fbad8",
    "optim.py": "d15d28a1787c2c17",
    "tasks/nodes.py": "7296abba4ebc3542",
    "tasks/objective.py": "0b53e1bae558c810",
}


@cache
def edited() -> list[str]:
    """Those of the files whose code has changed. Comments and docstrings do not count."""
    return [name for name, known in FINGERPRINTS.items() if fingerprint(PACKAGE / name) != known]
