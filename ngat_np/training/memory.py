"""How much memory a run will take, so that one too large is refused before it starts.

The counts are rough, and in numbers of four bytes. Python and its libraries come on top.
"""

from typing import Any

from ngat_np.models import Model
from ngat_np.settings import Recipe
from ngat_np.tasks import task_class

BYTES_A_ROW = 120  # of a long table, such as that of the attention, while it is made and written


def memory_needed(
    data: Any, kind: type[Model], recipe: Recipe, backend: str, task: str | None = None
) -> float:
    """The peak bytes of training, scoring and saving. benchmarks/reading.py checks NGAT's."""
    job = task_class(task, kind, data)
    nodes, classes = job.nodes_of(data), job.n_outputs(data)
    n, e = nodes.graph.n_nodes, nodes.graph.n_edges
    depth, d = recipe.depth, kind.state_width(recipe)
    outputs = recipe.embedding_size if job.head else classes  # for each node
    heads, last_heads = recipe.heads, recipe.output_heads

    states = n * d * (6 * depth + 2 * heads) + 4 * (e + n * heads) * depth
    last_layer = (3 * n * outputs + 6 * e) * last_heads
    states += kind.vectors_per_edge * e * (d * depth + outputs * last_heads)
    # Unlike the readable ops, the kernels need no further arrays of E × d.
    messages = 3 * e * max(d, outputs * last_heads) if backend == "numpy" else 0
    if backend == "numpy" and kind.uses_edge_features and nodes.graph.n_edge_features:
        messages += e * d * depth  # each layer keeps its own for the backward
    step = job.step_share(data, recipe) * (recipe.passes * (states + last_layer) + messages)
    if backend == "numba":  # the kernels hold on to spare arrays, to use them again
        step *= 1.7
    # A weight has a gradient in each pass, Adam's moments, and copies.
    weights = (9 + recipe.passes) * _parameters(data, kind, recipe, task)
    features = (8 + 2 * recipe.passes) * nodes.features.nnz
    answers = 6 * (n * outputs + len(data.labels) * classes)
    answers += 8 * min(n, 3000) * recipe.hidden * heads  # the embeddings that are drawn
    confusion = 30 * classes**2  # as an array, as JSON and as a picture
    return 4.0 * (step + weights + features + answers + confusion)


def memory_kept(data: Any, kind: type[Model], recipe: Recipe, task: str | None = None) -> float:
    """The bytes of one finished run: its parameters, and the history of a few hundred epochs."""
    return 4.0 * _parameters(data, kind, recipe, task) + 100_000


def _parameters(data: Any, kind: type[Model], recipe: Recipe, task: str | None) -> int:
    job, d = task_class(task, kind, data), kind.state_width(recipe)
    classes = job.n_outputs(data)
    outputs = recipe.embedding_size if job.head else classes
    merged = d * max(recipe.heads, recipe.depth, recipe.output_heads)  # what the classifier reads
    head = outputs * (outputs + classes) if job.head else 0
    return d * (kind.input_width(data) + recipe.depth * d + recipe.heads) + merged * outputs + head
