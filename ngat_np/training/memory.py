"""How much memory a run will take, so that one too large is refused before it starts."""

from ngat_np.data.dataset import Dataset
from ngat_np.models import Model
from ngat_np.settings import Recipe


def memory_needed(data: Dataset, kind: type[Model], recipe: Recipe, backend: str) -> float:
    """Roughly the peak bytes of training and predicting. benchmarks/reading.py checks NGAT's."""
    n, e, depth = data.graph.n_nodes, data.graph.n_edges, recipe.depth
    d = kind.state_width(recipe)
    states = recipe.passes * (n * d * (5 * depth + 2 * recipe.heads) + 3 * e * depth)
    messages = 3 * e * d if backend == "numpy" else 0  # the kernels keep nothing of size E × d
    weights = 10 * d * (data.n_features + depth * d)  # with gradients, Adam's moments and copies
    return 4.0 * (states + messages + weights + 10 * data.features.nnz + 8 * n * data.n_classes)
