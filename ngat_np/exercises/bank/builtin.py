"""The exercises whose solutions are the package's own source, from easy to hard."""

from collections.abc import Callable
from dataclasses import replace
from inspect import getfullargspec
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ngat_np.arrays import ALL, Array, Op
from ngat_np.backend import get_backend
from ngat_np.diagnosis.problem import ZERO_ROW, Args, Draw
from ngat_np.exercises.bank import laws
from ngat_np.exercises.bank.exercise import Exercise
from ngat_np.exercises.bank.hints import HINTS
from ngat_np.exercises.catalogue import CATALOGUE
from ngat_np.gradcheck import cases
from ngat_np.models.base import Inputs
from ngat_np.models.ngat import NGAT
from ngat_np.optim import adam_step

OPS = get_backend("numpy")
_ZERO = "A zero vector has no direction, and by convention no gradient goes through its cosines."


def from_op(
    name: str, arguments: Callable[[Draw], Args], returns: dict[str, str], task: str,
    pair: tuple[Op | None, Op] | None = None, **more: Any,
) -> Exercise:  # fmt: skip
    """The exercise of writing the backward of that name in the table of ops, or of `pair`."""
    forward, reference = pair or OPS.pair(name)

    def names(function: Op) -> tuple[str, ...]:
        """Without the keyword-only ones, which are the op's steps."""
        return tuple("model" if p == "self" else p for p in getfullargspec(function).args)

    return Exercise(
        name=name, task=task, hints=HINTS[name], forward=forward, reference=reference,
        arguments=arguments, inputs=names(forward or reference), parameters=names(reference),
        returns=returns, mistakes=CATALOGUE.get(name, ()), **more,
    )  # fmt: skip


def _zero_row(*args: Any) -> Args:
    """Zero the first vector, as a ReLU or dropout can; among states, one query as well."""
    z = args[-1].copy()
    z[(0,) * (z.ndim - 1)] = 0
    if z.ndim == 3 and z.shape[1] > 1:
        z[-1, -1] = 0
    return *args[:-1], z


def _logits_and_labels(draw: Draw) -> Args:
    labels = draw.rng.integers(draw.size("C"), size=draw.size("N"))
    labels[2::3] = -1
    return draw("N, C"), labels


def _adam_arguments(draw: Draw) -> Args:
    step = 2 * draw.size("N") - 1
    m, v = draw("N, d") * (step > 1), abs(draw("N, d")) * (step > 1)
    return draw("N, d"), draw("N, d"), m, v, step, draw.size("d") / 10


def _tiny_gradient(param: Array, grad: Array, m: Array, v: Array, step: int, lr: float) -> Args:
    """So late that folding the bias correction into lr, as Kingma & Ba allow, changes nothing."""
    return param, grad * 1e-5, m * 1e-5, v * 1e-10, 30_000, lr


def _tiny_and_early(param: Array, grad: Array, m: Array, v: Array, step: int, lr: float) -> Args:
    """Only here does it show whether ε is added before the bias correction, or after."""
    return param, grad * 1e-6, m * 1e-7, v * 1e-15, 2, lr


class ExerciseNGAT(NGAT):
    """NGAT as a student's `model_forward` and `model_backward` meet it."""

    @property
    def layer_pair(self) -> tuple[Op, Op]:
        """How the files that releases 0.1.0 and 0.2.0 handed out reach a layer and its backward."""
        return self.layer, self.layer_backward


def _model_arguments(draw: Draw) -> Args:
    depth, hidden, heads = draw.size("K"), draw.size("d") + 2, draw.size("M")
    recipe = cases.SMALL.changed(depth=depth, hidden=hidden, heads=heads)
    model = ExerciseNGAT(recipe, OPS, 3, 2, draw.rng, np.float64)
    # Mostly positive, or the ReLUs would leave too little of so small a network.
    model.params = {name: p + 0.15 for name, p in model.params.items()}
    inputs = Inputs(draw.graph, csr_array(draw("N, 3") + 0.5))
    rows = draw.rng.permutation(draw.size("N"))[: draw.size("N") // 2 + 1]
    return model, inputs, rows, draw.rng.spawn(1)[0]


_LATE = {"the gradient is tiny": _tiny_gradient}
_EXERCISES = [
    from_op(
        "linear",
        lambda draw: (draw("N, d"), draw("d, C")),
        {"d_x": "N, d", "d_w": "d, C"},
        "The dense layer, out = x w. You get d_out (N, C).",
        laws=(laws.scales_with("x", 0), laws.scales_with("w", 1)),
    ),
    from_op(
        "relu",
        lambda draw: (draw("N, d"),),
        {"d_x": "N, d"},
        "The activation, out = max(x, 0). You get d_out (N, d).",
        laws=(laws.scales_with("x", 0),),
    ),
    from_op(
        "dropout",
        lambda draw: (draw("N, d"), draw.size("d") / 10 + 0.1, draw.rng.spawn(1)[0]),
        {"d_x": "N, d"},
        "Inverted dropout. You get d_out (N, d). In evaluation nothing is dropped, and "
        "cache.keep is None.",
        laws=(laws.scales_with("x", 0),),
        corners={"dropout is off and cache.keep is None": lambda x, rate, rng: (x, rate, None)},
    ),
    from_op(
        "cross_entropy",
        _logits_and_labels,
        {"d_logits": "N, C"},
        "The loss: a mean over the nodes whose label is not -1. You get d_loss, one number, "
        "which need not be 1.",
        laws=(laws.ROW_SUM, laws.UNLABELLED),
    ),
    from_op(
        "aggregate",
        lambda draw: (draw.graph, draw("E"), draw("N, d")),
        {"d_weights": "E,", "d_z": "N, d"},
        "Each node takes a weighted sum of its neighbours. You get d_out (N, d). The edges "
        "i → j and j → i have different weights.",
        laws=(laws.scales_with("weights", 1), laws.scales_with("z", 2)),
    ),
    from_op(
        "edge_softmax",
        lambda draw: (draw.graph, draw("E")),
        {"d_scores": "E,"},
        "A softmax over the edges into each node. You get d_weights (E,).",
        laws=(laws.NEIGHBOURHOOD_SUM,),
    ),
    from_op(
        "normalise",
        lambda draw: (draw("N, d"),),
        {"d_z": "N, d"},
        "Scale each row to length 1. You get d_u (N, d). A zero row gets a zero gradient. Eq. 8 "
        "hands in three axes, so work along the last one.",
        laws=(laws.PERPENDICULAR,),
        corners={ZERO_ROW: _zero_row, "z has three axes": lambda z: (np.stack([z, z + 0.25], 1),)},
    ),
    from_op(
        "cosine_scores",
        lambda draw: (draw.graph, draw("N, d")),
        {"d_z": "N, d"},
        "The cosine between the two ends of each edge. You get d_scores (E,). cache.unit holds "
        f"u (N, d) and inverse_norms (N, 1), and you may call normalise_backward. {_ZERO}",
        laws=(laws.PERPENDICULAR,),
        corners={ZERO_ROW: _zero_row},
    ),
    from_op(
        "node_attention",
        lambda draw: (draw.graph, draw("N, d")),
        {"d_z": "N, d"},
        "Attention over the neighbours as a whole, in which z is used three times. You get "
        f"d_out (N, d), and you may call the backward of each step. {_ZERO}",
        laws=(laws.scales_with("z", 1),),
        off_limits=("scaled_attention_backward", "block_attention_backward"),
        corners={ZERO_ROW: _zero_row},
    ),
    from_op(
        "parametric_attention",
        lambda draw: (draw("K, N, d"), draw("d, M")),
        {"d_states": "K, N, d", "d_theta": "d, M"},
        "Attention over the layers with learned scores. You get d_out (N, M * d), and you may "
        "call softmax_backward(d_p, p, axis).",
        laws=(laws.STATE_BALANCE,),
    ),
    from_op(
        "nonparametric_attention",
        lambda draw: (draw("K, N, d"),),
        {"d_states": "K, N, d"},
        "Attention over the layers with the last one as the query. You get d_out (N, d), and "
        f"you may call softmax_backward(d_p, p, axis) and normalise_backward. {_ZERO}",
        laws=(laws.QUERY, laws.scales_with("states", 0)),
        corners={ZERO_ROW: _zero_row},
    ),
    from_op(
        "adam",
        _adam_arguments,
        {"param": "N, d", "m": "N, d", "v": "N, d"},
        "One step of Adam, with step counted from 1. m and v are running means of grad and "
        "grad², with memories BETA1 and BETA2. Correct both for their start at 0, then move "
        "param by lr m̂ / (√v̂ + EPSILON). Calling flush is optional: it is there for speed.",
        (None, adam_step),
        laws=(laws.FIRST_STEP,),
        corners={**_LATE, "the gradient is tiny and the step early": _tiny_and_early},
    ),
    from_op(
        "model",
        _model_arguments,
        {},
        "P-NGAT's whole backward. You get d_logits (R, C) for the R nodes in cache.rows. "
        "model.readout_backward(d_logits, cache.readout) gives d_states (K, R, d) and a dict "
        "with the gradients of theta and classifier. Add w0 (F, d) and w1, w2, ... (d, d). "
        "A layer is linear, node_attention, activate and dropout, and cache.layers[k] has a cache "
        "for each. Undo them with model.ops and model.activate_backward, or all four with "
        "model.layer_backward(d_out, cache.layers[k]), which gives d_h and d_w. "
        "model.first_layer_backward(d_out, cache.layers[0].linear) gives the gradient of w0.",
        (NGAT.forward, NGAT.backward),
        laws=(laws.WEIGHT_BALANCE,),
        corners={"rows is a slice of all nodes": lambda model, x, rows, rng: (model, x, ALL, rng)},
    ),
]
BUILTIN = {exercise.name: exercise for exercise in _EXERCISES}
FIRST_EDITION = {"adam": replace(BUILTIN["adam"], corners=_LATE)}
