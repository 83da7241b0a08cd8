from itertools import product

import numpy as np
import pytest
from scipy.special import log_expit

import ngat_np as ng
from ngat_np.gradcheck.cases import op_arguments, small_graph
from ngat_np.ops.random_walks import END

WALKS, _, NOISE, U, V = op_arguments(small_graph())["skip_gram"]


@pytest.mark.parametrize("window", [1, 2, 9])
@pytest.mark.parametrize(("dtype", "scale"), [(float, 1), (np.float32, 1), (np.float32, 300)])
def test_the_loss_is_the_weighted_mean_of_its_pairs(ops, window, dtype, scale):
    losses, weights = [], []
    for (w, i), j in product(np.ndindex(WALKS.shape), range(WALKS.shape[1])):
        if 0 < abs(i - j) <= window and END not in WALKS[w, [i, j]]:
            scores = scale * V @ U[WALKS[w, i]]
            losses.append(-log_expit(scores[WALKS[w, j]]) - log_expit(-scores[NOISE[w, j]]).sum())
            weights.append(window + 1 - abs(i - j))
    loss, _ = ops.skip_gram(WALKS, window, NOISE, (scale * U).astype(dtype), V.astype(dtype))
    assert loss == pytest.approx(np.average(losses, weights=weights), rel=1e-5)


def test_walks_without_a_pair_teach_nothing(ops):
    loss, cache = ops.skip_gram(WALKS[2:], 2, NOISE[2:], U, V)
    assert loss == 0 and not np.any(ops.skip_gram_backward(1.0, cache))


def test_what_would_be_read_out_of_bounds_is_refused(ops):
    for walks, noise in (WALKS + 4, NOISE), (WALKS, NOISE - 8), (WALKS, NOISE[:2]):
        with pytest.raises(ng.InputError, match="noise"):
            ops.skip_gram(walks, 2, noise, U, V)
