import numpy as np
import pytest
from scipy.sparse import csr_array

from ngat_np.data.column_scaling import fit_scaling

rng = np.random.default_rng(0)
WORDS = rng.poisson(0.1, (200, 50)).astype(float)


def scaled(values):
    scaling = fit_scaling(csr_array(values))
    return scaling.kind, scaling.apply(csr_array(values)).toarray()


def test_worked_values():
    kind, out = scaled(np.array([[1.0], [3], [5], [np.nan], [7], [1005]]))
    assert kind == "measurements"  # median 5; distances 2, 2, 4 and 1000, whose upper median is 4
    np.testing.assert_allclose(out[:, 0], np.arcsinh([-1, -0.5, 0, 0, 0.5, 250]))
    assert (out[:, 1] == 1).all()


@pytest.mark.parametrize("factor, offset", [(1e-200, 0), (1e200, 0), (1, -1e6)])
def test_units_do_not_matter(factor, offset):
    values = rng.normal(size=(51, 3))
    np.testing.assert_allclose(scaled(values * factor + offset)[1], scaled(values)[1], atol=1e-6)


def test_awkward_columns_stay_finite():
    columns = [[7, 7, 7], [0, 0, 0], [np.nan] * 3, [1e308, -1e308, 1e308], [1e-300, 2e-300, 1e300]]
    out = scaled(np.array(columns).T)[1]
    assert np.abs(out).max() < 1000 and not out[:, :3].any()


def test_word_counts_are_left_to_the_recipe():
    kind, out = scaled(WORDS)
    assert kind == "counts" and (out == WORDS).all()


@pytest.mark.parametrize("column", [rng.integers(1, 9, 200), 1e6 * WORDS[:, 0], -WORDS[:, 0]])
def test_a_measurement_among_words_is_scaled_apart(column):
    kind, out = scaled(np.column_stack([column, WORDS]))
    assert kind == "mixed" and np.abs(out).max() < 3
    np.testing.assert_allclose(np.linalg.norm(out[:, :50], axis=1), WORDS.any(axis=1))


def test_sparse_measurements_stay_sparse():
    kind, out = scaled(-WORDS)
    assert kind == "measurements" and ((out[:, :50] != 0) == (WORDS != 0)).all()
