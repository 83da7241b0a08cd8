"""Correct a prediction by the errors at the training nodes near it (Jia & Benson 2020).

What the features do not explain is often shared by neighbours. Take the residuals r = y - output as
Gaussian, with the inverse covariance Γ = I - α S, where S = D^-½ A D^-½. Given those of the
training nodes T, the likeliest ones of the other nodes U then solve Γ_UU r_U = -Γ_UT r_T. In
words, each is α times a weighted mean of its neighbours' residuals.
"""

import numpy as np
from scipy.sparse import diags_array, eye_array

from ngat_np.arrays import Array
from ngat_np.graph import Graph


def spread(graph: Graph, train: Array, residuals: Array, alpha: float) -> Array:
    """(N,) residuals from those (T,) of the training nodes. An edge counts in both directions."""
    from scipy.sparse.linalg import cg  # slow to import

    edges = graph.matrix(graph.edge_weights(float) * (graph.sources != graph.targets))
    edges = edges + edges.T
    degrees = edges.sum(axis=1)
    scale = diags_array(np.where(degrees > 0, degrees, 1) ** -0.5)
    others = np.setdiff1d(np.arange(graph.n_nodes), train)
    rows = (eye_array(graph.n_nodes) - alpha * scale @ edges @ scale).tocsr()[others]
    r = np.zeros(graph.n_nodes)
    r[train] = residuals
    r[others] = cg(rows[:, others], -(rows @ r), rtol=1e-7)[0]
    return r
