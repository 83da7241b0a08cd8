"""One step of Adam, with step counted from 1. m and v are running means of grad and grad², with
memories BETA1 and BETA2. Correct both for their start at 0, then move param by lr m̂ / (√v̂ +
EPSILON). Calling flush is optional: it is there for speed.

Write adam_step at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . adam
    python -m ngat_np.exercises hint adam
"""

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.optim import flush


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
