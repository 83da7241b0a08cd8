"""The line of Python behind each table of the page, read from the files as they are now."""

import ast
import inspect
from collections.abc import Callable
from pathlib import Path

from ngat_np.ops.activations import relu, relu_backward
from ngat_np.ops.aggregate import aggregate, aggregate_backward
from ngat_np.ops.cosine import cosine_scores_backward
from ngat_np.ops.cross_entropy import cross_entropy, cross_entropy_backward
from ngat_np.ops.edge_dot import edge_dot
from ngat_np.ops.edge_softmax import edge_softmax, edge_softmax_backward
from ngat_np.ops.layer_attention import parametric_attention, parametric_attention_backward
from ngat_np.ops.linear import embed, embed_backward, linear, linear_backward
from ngat_np.ops.node_attention import node_attention_backward
from ngat_np.ops.normalise import normalise, normalise_backward
from ngat_np.optim import adam_step

# A table's name on the page: its function, and the variables that are assigned there, or "return".
LINES: dict[str, tuple[Callable, str]] = {
    "pre": (embed, "out"),
    "h0": (relu, "out"),
    "z": (linear, "return"),
    "norm": (normalise, "norms"),
    "u": (normalise, "u"),
    "s": (edge_dot, "scores"),
    "a": (edge_softmax, "weights"),
    "mix": (aggregate, "out"),
    "h1": (relu, "out"),
    "t": (parametric_attention, "scores"),
    "c": (parametric_attention, "weights"),
    "out": (parametric_attention, "heads"),
    "logit": (linear, "return"),
    "p": (cross_entropy, "log_probabilities"),
    "loss": (cross_entropy, "loss"),
    "d_logit": (cross_entropy_backward, "d_logits return"),
    "d_wc": (linear_backward, "return"),
    "d_out": (linear_backward, "return"),
    "d_c": (parametric_attention_backward, "d_weights"),
    "d_t": (parametric_attention_backward, "d_scores"),
    "d_h1": (parametric_attention_backward, "return"),
    "d_h0_merge": (parametric_attention_backward, "return"),
    "d_theta": (parametric_attention_backward, "d_theta"),
    "d_mix": (relu_backward, "return"),
    "d_a": (aggregate_backward, "d_weights"),
    "d_z_message": (aggregate_backward, "d_z"),
    "mean": (edge_softmax_backward, "mean"),
    "d_s": (edge_softmax_backward, "return"),
    "d_u": (cosine_scores_backward, "as_target, d_u"),
    "along": (normalise_backward, "along"),
    "d_z_score": (normalise_backward, "return"),
    "d_z": (node_attention_backward, "return"),
    "d_w1": (linear_backward, "return"),
    "d_h0": (linear_backward, "return"),
    "d_pre": (relu_backward, "return"),
    "d_w0": (embed_backward, "return"),
    "d_x": (linear_backward, "return"),
}
LINES |= {
    f"{kind}_{weight}": (adam_step, variable)
    for weight in ("w0", "w1", "theta", "wc")
    for kind, variable in (("m", "m"), ("v", "v"), ("new", "param"))
}


def python_lines() -> dict[str, dict[str, str]]:
    """For each table: where its line is, the line, and the function before and after it."""
    return {name: excerpt(*where) for name, where in LINES.items()}


def excerpt(function: Callable, variables: str) -> dict[str, str]:
    """A function without its docstring, cut around the statements that make these variables.

    If a student has renamed them, the whole body stands in for the line.
    """
    lines, first = inspect.getsourcelines(function)
    definition = ast.parse("".join(lines)).body[0]
    assert isinstance(definition, ast.FunctionDef)
    body = definition.body[bool(ast.get_docstring(definition)) :]
    found = [one for name in variables.split() for one in _making(name, body)] or body
    start, stop = found[0].lineno - 1, found[-1].end_lineno
    file = Path(*function.__module__.split(".")[1:]).with_suffix(".py").as_posix()
    return {
        "place": f"{file}, line {first + start}, in {function.__name__}",
        "before": "".join(
            lines[: definition.body[0].lineno - 1] + lines[body[0].lineno - 1 : start]
        ),
        "line": "".join(lines[start:stop]),
        "after": "".join(lines[stop:]),
    }


def _making(variable: str, body: list[ast.stmt]) -> list[ast.stmt]:
    """The statements that assign to it or to a part of it."""
    return [
        statement
        for statement in body
        if ast.unparse(statement).replace("[", " ").split()[0] == variable
    ]
