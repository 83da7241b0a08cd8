"""Laws that a right answer obeys. Most say: what leaves the output alone has no gradient."""

from typing import Any

import numpy as np

from ngat_np.diagnosis.cases import Case
from ngat_np.diagnosis.problem import Law, Values


def _loss(case: Case) -> float:
    return np.sum(case.out * case.d_out)


def scales_with(name: str, position: int) -> Law:
    """Euler's theorem, for an output that is proportional to one of the arguments."""
    return Law(
        f"Doubling {name} doubles the output, so Σ {name} * d_{name} = Σ out * d_out.",
        lambda case, answer: (np.sum(case.args[position] * answer[f"d_{name}"]), _loss(case)),
    )


def _state_balance(case: Case, answer: Values) -> tuple[Any, Any]:
    states, theta = case.args
    return np.sum(states * answer["d_states"]) - np.sum(theta * answer["d_theta"]), _loss(case)


def _query_balance(case: Case, answer: Values) -> tuple[Any, Any]:
    _, h, query = case.args
    return np.sum(h * answer["d_h"]) - query @ answer["d_query"], _loss(case)


def _message_balance(case: Case, answer: Values) -> tuple[Any, Any]:
    _, _, z, _, w = case.args
    return np.sum(z * answer["d_z"]) + np.sum(w * answer["d_w"]), _loss(case)


def _reply_balance(case: Case, answer: Values) -> tuple[Any, Any]:
    _, h, w = case.args
    return np.sum(h * answer["d_h"]) - np.sum(w * answer["d_w"]), np.sum(h * case.d_out)


def _towards_truth(case: Case, answer: Values) -> tuple[Any, Any]:
    return np.sign(answer["d_scores"] * case.d_out), 1 - 2 * case.args[1]


def _weight_balance(case: Case, answer: Values) -> tuple[Any, Any]:
    w0, theta = (np.sum(case.args[0].params[name] * answer[name]) for name in ("w0", "theta"))
    return w0 - theta, _loss(case)


def _first_step(case: Case, answer: Values) -> tuple[Any, Any]:
    param, grad, _, _, step, lr = case.args
    return (np.sign(grad) * (param - answer["param"]), lr) if step == 1 else (0, 0)


PERPENDICULAR = Law(
    "Stretching z_i changes no direction and so no cosine: its gradient is perpendicular to it, "
    "z_i · d_z_i = 0.",
    lambda case, answer: (np.sum(case.args[-1] * answer["d_z"], axis=-1), 0),
)
NEIGHBOURHOOD_SUM = Law(
    "Raising all the scores of a neighbourhood alike changes no weight, so their gradients sum "
    "to zero.",
    lambda case, answer: (case.graph.sum_by_target(answer["d_scores"]), 0),
)
ROW_SUM = Law(
    "Raising all the logits of a node alike changes no probability, so each row of d_logits sums "
    "to zero.",
    lambda case, answer: (answer["d_logits"].sum(axis=1), 0),
)
UNLABELLED = Law(
    "A node without a label is not in the loss, so its row of d_logits is zero.",
    lambda case, answer: (answer["d_logits"][case.args[1] < 0], 0),
)
QUERY = Law(
    "Only the direction of the query h_K counts, so its gradient is perpendicular to it.",
    lambda case, answer: (np.sum(case.args[0][-1] * answer["d_states"][-1], axis=-1), 0),
)
STATE_BALANCE = Law(
    "Doubling the states and halving theta keeps the scores and doubles the output, so "
    "Σ states * d_states - Σ theta * d_theta = Σ out * d_out.",
    _state_balance,
)
WEIGHT_BALANCE = Law(
    "Doubling w0 and halving theta doubles the logits, so "
    "Σ w0 * d_w0 - Σ theta * d_theta = Σ logits * d_logits.",
    _weight_balance,
)
QUERY_BALANCE = Law(
    "Doubling h and halving the query keeps the attention and doubles the output, so "
    "Σ h * d_h - Σ query * d_query = Σ out * d_out.",
    _query_balance,
)
MESSAGE_BALANCE = Law(
    "Doubling z and w keeps the attention and doubles the messages, so "
    "Σ z * d_z + Σ w * d_w = Σ out * d_out.",
    _message_balance,
)
REPLY_BALANCE = Law(
    "Doubling h and halving w keeps the replies, so Σ h * d_h - Σ w * d_w = Σ h * d_out.",
    _reply_balance,
)
SHIFT_PASSES = Law(
    "A number that is added to a whole row of h reaches the output by the residual path alone, so "
    "each row of d_h has the sum of that of d_out.",
    lambda case, answer: (answer["d_h"].sum(axis=1), case.d_out.sum(axis=1)),
)
SQUARE = Law(
    "Doubling z makes each score four times as large, so Σ z * d_z = 2 Σ scores * d_scores.",
    lambda case, answer: (np.sum(case.args[1] * answer["d_z"]), 2 * _loss(case)),
)
TABLE_BALANCE = Law(
    "Doubling a column of u and halving that of v changes no score, so in each column "
    "Σ u * d_u = Σ v * d_v.",
    lambda case, answer: (
        np.sum(case.args[3] * answer["d_u"], axis=0),
        np.sum(case.args[4] * answer["d_v"], axis=0),
    ),
)
TOWARDS_TRUTH = Law(
    "A higher score lowers the loss if the truth is 1, and raises it if it is 0: the sign of "
    "d_scores * d_loss is -1 or 1 accordingly.",
    _towards_truth,
)
FIRST_STEP = Law(
    "Adam's first step moves each weight against its gradient by lr, however large the gradient.",
    _first_step,
)
