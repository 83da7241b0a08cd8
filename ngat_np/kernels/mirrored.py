"""The readable files that the kernels stand in for, as they were when the two last agreed.

A kernel may run only while its readable twin is untouched, or an edit would have no effect.
After changing both alike, renew this with `python -m ngat_np.kernels`, and run tests/kernels.
"""

from functools import cache

from ngat_np.kernels.runtime.sources import PACKAGE, fingerprint

FINGERPRINTS = {
    "graph.py": "",
    "ops/activations.py": "",
    "ops/aggregate.py": "",
    "ops/batch_norm.py": "",
    "ops/cosine.py": "",
    "ops/cross_entropy.py": "",
    "ops/dropout.py": "",
    "ops/edge_add.py": "",
    "ops/edge_dot.py": "",
    "ops/edge_softmax.py": "",
    "ops/layer_attention.py": "",
    "ops/layer_norm.py": "",
    "ops/linear.py": "",
    "ops/node_attention.py": "",
    "ops/normalise.py": "",
    "ops/pair_scores.py": "",
    "ops/renumber.py": "",
    "ops/segment.py": "",
    "ops/softmax.py": "",
    "optim.py": "",
    "segments.py": "",
}


@cache
def edited() -> list[str]:
    """Those of the files whose code has changed. Comments and docstrings do not count."""
    return [name for name, known in FINGERPRINTS.items() if fingerprint(PACKAGE / name) != known]
