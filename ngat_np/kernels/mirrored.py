"""The readable files that the kernels stand in for, as they were when the two last agreed.

A kernel may run only while its readable twin is untouched, or an edit would have no effect.
After changing both alike, renew this with `python -m ngat_np.kernels`, and run tests/kernels.
"""

from functools import cache

from ngat_np.kernels.runtime.sources import PACKAGE, fingerprint

FINGERPRINTS = {
    "graph.py": "0eb0d6d8a72ed32f",
    "ops/activations.py": "747f5367d79deef3",
    "ops/aggregate.py": "c20030adfb7c3a54",
    "ops/aggregate_edges.py": "603c00f4decdf3bc",
    "ops/batch_norm.py": "a6e5a606cdb0ae61",
    "ops/cosine.py": "ee428965d0c0fca2",
    "ops/cross_entropy.py": "f8eace76cd51b0c6",
    "ops/dropout.py": "19aaf9f841f12fa7",
    "ops/edge_add.py": "1d85f0c47e4abdae",
    "ops/edge_dot.py": "078684a86da0c435",
    "ops/edge_softmax.py": "60a8f97781598535",
    "ops/layer_attention.py": "512547eb96699f11",
    "ops/layer_norm.py": "b0cfc163c8f1ecf7",
    "ops/linear.py": "438863690051517d",
    "ops/mlp.py": "9cb10e4e32d1565d",
    "ops/node_attention.py": "866282a887624dbb",
    "ops/normalise.py": "390c379cc07db763",
    "ops/pair_scores.py": "98685ddf03283728",
    "ops/binary_cross_entropy.py": "c4c749040892ba18",
    "ops/random_walks.py": "a84e5eb6a78a0303",
    "ops/skip_gram.py": "0396334ddb0f26c6",
    "ops/renumber.py": "9d24a27bdcba6a8d",
    "ops/segment.py": "f595144b9c63a105",
    "ops/softmax.py": "0a8938a8711fbad8",
    "optim.py": "d15d28a1787c2c17",
    "segments.py": "0f6677df1530b6c1",
}


@cache
def edited() -> list[str]:
    """Those of the files whose code has changed. Comments and docstrings do not count."""
    return [name for name, known in FINGERPRINTS.items() if fingerprint(PACKAGE / name) != known]
