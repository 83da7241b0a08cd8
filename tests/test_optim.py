import numpy as np
from numpy.testing import assert_allclose

from ngat_np.kernels.packed_adam import PackedAdam
from ngat_np.optim import Adam, adam_step


def test_two_steps_worked_by_hand(ops):
    start = {"w": np.array([1.0, -2.0, 3.0])}
    adam = Adam(start, 0.1, ops.adam_step)
    # Step 1: m̂ = g and v̂ = g², so each entry moves by lr against the sign of g.
    params = adam.step(start, {"w": np.array([1.0, -4.0, 0.0])})
    assert_allclose(params["w"], [0.9, -1.9, 3.0], atol=1e-8)
    # Step 2: m = (0.29, -0.36) over 0.19, and v = (0.004999, 0.015984) over 0.001999.
    params = adam.step(params, {"w": np.array([2.0, 0.0, 0.0])})
    assert_allclose(params["w"], [0.9 - 0.0965182, -1.9 + 0.0670058, 3.0], atol=1e-6)
    assert start["w"].tolist() == [1.0, -2.0, 3.0]


def test_vanishing_numbers_become_zero_before_they_are_denormal(ops):
    tiny = np.full(3, 1e-32, np.float32)
    assert not np.any(ops.adam_step(tiny, tiny, tiny, tiny, 1000, 0.01))


def test_packing_the_small_parameters_changes_no_bit():
    rng = np.random.default_rng(0)
    shapes = {"large": (100, 100), "odd": (3, 5), "number": (), "square": (4, 4)}
    plain = packed = {name: rng.standard_normal(shape) for name, shape in shapes.items()}
    optimisers = Adam(plain, 0.1), PackedAdam(plain, 0.1, adam_step)
    for _ in range(3):
        grads = {name: rng.standard_normal(shape) for name, shape in shapes.items()}
        plain, packed = optimisers[0].step(plain, grads), optimisers[1].step(packed, grads)
    assert list(packed) == list(plain)
    assert all(np.array_equal(packed[name], plain[name]) for name in shapes)
