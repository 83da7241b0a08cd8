"""What is measured on a trained model besides its accuracy."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ngat_np.arrays import ALL, Array
from ngat_np.data import Dataset
from ngat_np.models.base import Model
from ngat_np.ops.normalise import normalise
from ngat_np.ops.softmax import softmax
from ngat_np.studies.sweep import Job, Runner
from ngat_np.training import Run


def spread(embedding: Array) -> float:
    """The mean cosine distance over all pairs of non-zero rows of (N, d); 0 is fully smoothed.

    The mean of u_i · u_j is |mean u|², so no pair has to be formed.
    """
    u = normalise(embedding.astype(np.float64))[0]
    u = u[u.any(axis=1)]
    return float(1 - np.square(u.mean(axis=0)).sum()) if len(u) else 0.0


def sizes(model: Model, data: Dataset) -> dict[str, Any]:
    """Table 1."""
    return {**data.summary(), "split": [len(part) for part in data.split]}


def neighbours(model: Model, data: Dataset) -> dict[str, Any]:
    """Table 5: count, mean degree and mean share of like neighbours, for right and wrong nodes."""
    graph, labels = data.graph, data.labels
    degrees = graph.degrees - 1  # without the self-loop
    alike = graph.sum_by_target((labels[graph.sources] == labels[graph.targets]).astype(int)) - 1
    test = data.split.test
    right = model.predict(data).argmax(axis=1)[test] == labels[test]
    return {
        case: [
            len(nodes),
            round(float(degrees[nodes].mean()), 3),
            round(float(np.mean(alike[nodes] / np.maximum(degrees[nodes], 1))), 4),
        ]
        for case, nodes in (("right", test[right]), ("wrong", test[~right]))
    }


def layer_importance(model: Model, data: Dataset) -> dict[str, Any]:
    """Eq. 11 as written, a softmax of sums over nodes and heads, and the plain mean."""
    weights = model.forward(model.prepare(data), ALL)[1].readout.merge.weights.astype(np.float64)
    return {
        "eq11": softmax(weights.sum(axis=(1, 2))).round(4).tolist(),
        "mean": weights.mean(axis=(1, 2)).round(4).tolist(),
    }


def importance_and_tsne(model: Model, data: Dataset) -> dict[str, Any]:
    """Layer importance, and t-SNE coordinates of the test nodes, listed class by class."""
    from sklearn.manifold import TSNE

    test = data.split.test
    points = TSNE(random_state=0).fit_transform(model.embed(data)[test]).astype(float).round(1)
    classes = [points[data.labels[test] == c].tolist() for c in range(data.n_classes)]
    return layer_importance(model, data) | {"tsne": classes}


PROBES: dict[str, Callable[[Model, Dataset], dict[str, Any]]] = {
    "sizes": sizes,
    "neighbours": neighbours,
    "importance": layer_importance,
    "tsne": importance_and_tsne,
}


class ProbingRunner(Runner):
    """The runner of the paper's studies."""

    def measure(self, job: Job, run: Run, data: Dataset) -> dict[str, Any]:
        """The scores, the spread of the embeddings, and the job's probe."""
        return super().measure(job, run, data) | {
            "spread": round(spread(run.model.embed(data)), 4),
            "details": PROBES[job.probe](run.model, data) if job.probe else {},
        }
