"""Manifold regularisation (Belkin et al. 2006): the edges enter the loss, and not the model.

The model is a perceptron. Its recipe sets `laplacian`, the weight λ of the term fᵀ Δ f in Section
2.1, which tasks/objective.py adds to the loss. So a prediction needs no edge.
"""

from ngat_np.models.perceptron import Perceptron


class ManiReg(Perceptron):
    nodes_only = True  # no other task has the term
