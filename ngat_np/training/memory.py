"""How much memory a run will take, so that one too large is refused before it starts."""

from typing import Any

from ngat_np.models import Model
from ngat_np.settings import Recipe
from ngat_np.tasks import task_class


def memory_needed(
    data: Any, kind: type[Model], recipe: Recipe, backend: str, task: str | None = None
) -> float:
    """Roughly the peak bytes of training and predicting. benchmarks/reading.py checks NGAT's."""
    job = task_class(task, kind, data)
    nodes = job.nodes_of(data)
    n, e, depth = nodes.graph.n_nodes, nodes.graph.n_edges, recipe.depth
    d, share = kind.state_width(recipe), job.step_share(data, recipe)
    states = recipe.passes * (n * d * (6 * depth + 2 * recipe.heads) + 4 * e * depth)
    if job.head:  # the nodes' vectors, rescaled or pooled, and the gradients of both
        states += 5 * n * recipe.embedding_size
    messages = 3 * e * d if backend == "numpy" else 0  # the kernels keep nothing of size E × d
    weights = 10 * d * (data.n_features + depth * d)  # with gradients, Adam's moments and copies
    rest = weights + 10 * nodes.features.nnz + 8 * n * data.n_classes
    return 4.0 * (share * (states + messages) + rest)
