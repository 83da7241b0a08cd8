"""Adam (Kingma & Ba 2014), by hand."""

from collections.abc import Callable

import numpy as np

from ngat_np.arrays import Array, floats

BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8
# Weight decay shrinks unused weights into float32's denormal range, where many processors are
# far slower. Anything this small has long stopped mattering, so it is set to 0.
TINY = 1e-15


def adam_step(
    param: Array, grad: Array, m: Array, v: Array, step: int, lr: float
) -> tuple[Array, Array, Array]:
    """Move each entry against its average gradient, in steps scaled to that gradient's size.

    m and v are running means of grad and grad². They start at 0, so early on they are too small
    by a factor 1 - β^step, which m̂ and v̂ divide out: param -= lr m̂ / (√v̂ + ε). `step` counts
    from 1. Returns the new param, m and v, all of one shape.
    """
    grad = floats(grad, np.shape(param))
    m = BETA1 * m + (1 - BETA1) * grad
    v = BETA2 * v + (1 - BETA2) * grad**2
    m_hat = m / (1 - BETA1**step)
    v_hat = v / (1 - BETA2**step)
    param = param - lr * m_hat / (np.sqrt(v_hat) + EPSILON)
    return flush(param, TINY), flush(m, TINY), flush(v, TINY**2)


def flush(x: Array, threshold: float) -> Array:
    """x, with the entries smaller than the threshold set to 0."""
    return x * (np.abs(x) >= threshold)


class Adam:
    """The optimiser. It keeps m and v for each parameter, and never writes into a parameter array.

    Args:
        params: The parameters by name, which give m and v their shapes.
        lr: The learning rate.
        update: The function that moves one parameter.

    Example:
        >>> params = {"w": np.array([1.0])}
        >>> ng.Adam(params, lr=0.1).step(params, grads={"w": np.array([5.0])})
        {'w': array([0.9])}
    """

    def __init__(
        self, params: dict[str, Array], lr: float, update: Callable[..., tuple] = adam_step
    ) -> None:
        self.lr = lr
        self.update = update
        self.steps = 0
        self.m = {name: np.zeros_like(param) for name, param in params.items()}
        self.v = {name: np.zeros_like(param) for name, param in params.items()}

    def step(self, params: dict[str, Array], grads: dict[str, Array]) -> dict[str, Array]:
        """The parameters after one update."""
        self.steps += 1
        updated = {}
        for name, param in params.items():
            updated[name], self.m[name], self.v[name] = self.update(
                param, grads[name], self.m[name], self.v[name], self.steps, self.lr
            )
        return updated
