"""Scaling of each node's feature row, so that long documents do not outweigh short ones."""

import numpy as np
from scipy.sparse import csr_array

from ngat_np.arrays import Sparse


def scale_rows(features: Sparse, scaling: str) -> Sparse:
    """Rows of (N, F) as they are ("none"), with |entries| of "sum" 1, or of "length" 1."""
    if scaling == "none":
        return features
    power = 1 if scaling == "sum" else 2
    # In float64, where no square of a float32 overflows or vanishes.
    entries = np.abs(features.data, dtype=np.float64) ** power, features.indices, features.indptr
    sizes = (csr_array(entries, features.shape).sum(axis=1) ** (1 / power)).astype(features.dtype)
    divisors = np.repeat(np.where(sizes > 0, sizes, 1), np.diff(features.indptr))
    return csr_array((features.data / divisors, features.indices, features.indptr), features.shape)
