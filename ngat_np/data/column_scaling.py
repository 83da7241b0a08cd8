"""Put a user's features on a scale that trains well, and keep that scale for new nodes.

Word counts are left for the recipe, which scales each row. Every other column is a measurement:
x becomes asinh((x - centre) / spread), with the median as centre and the median distance from it
as spread. That is linear for usual values and logarithmic for wild ones, and a column that is
mostly 0 stays sparse. A gap becomes 0, the median. The models have no bias, so measurements come
with one more column, of ones.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from ngat_np.arrays import Array, Sparse
from ngat_np.data.scaling import scale_rows

MIN_WORDS, MAX_DENSITY, MAX_RATIO = 32, 0.3, 30  # what columns must be like to be word counts
UNUSED = np.inf  # the spread of a column that is taken as all 0


class Scaling(NamedTuple):
    centre: Array  # (F,)
    spread: Array  # (F,)
    measured: Array  # (F,) False for a word count

    @property
    def kind(self) -> str:
        """Which features there are: none, counts, measurements, or mixed."""
        if not len(self.measured):
            return "none"
        return (
            "measurements" if self.measured.all() else "mixed" if self.measured.any() else "counts"
        )

    def apply(self, values: Sparse) -> Sparse:
        """(N, F) with NaN for gaps -> (N, F), or (N, F + 1) if there are measurements."""
        shifted = _shifted(values, self.centre)
        shifted.data[(self.spread == UNUSED)[shifted.indices]] = 0
        shifted.eliminate_zeros()
        if not self.measured.any():
            return shifted
        counts, measurements = [], shifted
        if not self.measured.all():
            counts = [scale_rows(shifted[:, ~self.measured], "length")]
            measurements = shifted[:, self.measured]
        with np.errstate(over="ignore"):
            ratios = measurements.data / self.spread[self.measured][measurements.indices]
        measurements.data = np.arcsinh(np.nan_to_num(ratios))
        ones = csr_array(np.ones((values.shape[0], 1)))
        return csr_array(hstack([*counts, measurements, ones]))


def unscaled(width: int) -> Scaling:
    """The scaling that changes nothing."""
    return Scaling(np.zeros(width), np.ones(width), np.zeros(width, bool))


def fit_scaling(values: Sparse) -> Scaling:
    """Tell counts from measurements, and find the centre and spread of each column of (N, F)."""
    n, width = values.shape
    measured = np.ones(width, bool)
    if width >= MIN_WORDS:
        measured = ~_word_counts(_shifted(values, np.zeros(width)))
    centre, spread, columns = np.zeros(width), np.ones(width), values.tocsc()
    for column in np.flatnonzero(np.diff(columns.indptr)):
        stored = columns.data[columns.indptr[column] : columns.indptr[column + 1]]
        known = stored[~np.isnan(stored)]
        if measured[column] and 2 * len(stored) >= n:  # else most are 0, and so is the median
            known = np.concatenate([known, np.zeros(n - len(stored))])
            centre[column] = np.quantile(known, 0.5, method="lower") if len(known) else 0
        with np.errstate(over="ignore"):
            spread[column] = _median_size(np.nan_to_num(known - centre[column]))
    return Scaling(centre, spread, measured)


def _word_counts(values: Sparse) -> Array:
    """(F,) whether a column is one of many that are sparse, not negative and of one size."""
    n, width = values.shape
    density = np.bincount(values.indices, minlength=width) / n
    size = _typical_size(values)
    ratio = size / (np.median(size[density > 0]) if values.nnz else 1)
    words = (density == 0) | ((density < 0.9) & (ratio < MAX_RATIO) & (ratio > 1 / MAX_RATIO))
    words[values.indices[(values.data < 0) | (values.data > 1e9)]] = False
    return words & (words.sum() >= MIN_WORDS and density[words].mean() <= MAX_DENSITY)


def _shifted(values: Sparse, centre: Array) -> Sparse:
    """x - centre, with 0 for a gap."""
    shifted = values - csr_array(np.ones((values.shape[0], 1))) @ csr_array(centre[None])
    shifted.data = np.nan_to_num(shifted.data)
    shifted.eliminate_zeros()
    return shifted


def _typical_size(values: Sparse) -> Array:
    """(F,) the median size of each column."""
    columns, size = values.tocsc(), np.ones(values.shape[1])
    for column in np.flatnonzero(np.diff(columns.indptr)):
        size[column] = _median_size(columns.data[slice(*columns.indptr[column : column + 2])])
    return size


def _median_size(x: Array) -> float:
    """The median |x| of those that are not 0, or 1 if all are."""
    sizes = np.abs(x[x != 0])
    return np.partition(sizes, len(sizes) // 2)[len(sizes) // 2] if len(sizes) else 1.0
