"""LanczosNet (Liao et al. 2019): multi-scale layers whose long scales filter Ritz values.

Lanczos gives Â ≈ V diag(r) Vᵀ with L Ritz values r, so Â^t ≈ V diag(r^t) Vᵀ. In place of r^t,
an MLP turns the P powers of each Ritz value into that value's entry in each of P filters.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, Sparse
from ngat_np.data.dataset import Dataset
from ngat_np.graph import Graph
from ngat_np.models.base import Params
from ngat_np.models.multiscale import FILTER, MultiscaleModel, Spectrum
from ngat_np.ops.mlp import MLPCache


class RitzInputs(NamedTuple):
    graph: Graph
    features: Sparse  # (N, F)
    vectors: Array  # (N, L) V
    powers: Array  # (L, P) r^t for each long scale t


class LanczosNet(MultiscaleModel):
    short = (1, 2, 5, 7)
    long = (10, 20, 30)

    def initial_params(self, rng: Generator) -> Params:
        """The layers, and an MLP from P numbers to P."""
        return super().initial_params(rng) | self.filter_params(len(self.long), rng)

    def prepare(self, data: Dataset) -> RitzInputs:
        """Â is fixed, so Lanczos runs once. The eigenvalues of T = Qᵀ Â Q are the Ritz values."""
        graph, features = super().prepare(data)
        weights, _ = self.ops.degree_normalise(graph, graph.edge_weights(float))
        basis, _ = self.ops.lanczos(graph, weights, self.lanczos_steps)
        values, rotation = np.linalg.eigh(basis.T @ (graph.matrix(weights) @ basis))
        vectors, powers = basis @ rotation, values[:, None] ** np.array(self.long)
        return RitzInputs(graph, features, vectors.astype(self.dtype), powers.astype(self.dtype))

    def spectrum(self, inputs: RitzInputs) -> tuple[Spectrum, MLPCache]:
        """V, and the diagonal filters G_p = diag(column p of the MLP's output)."""
        gains, mlp_cache = self.ops.mlp(inputs.powers, *(self.params[name] for name in FILTER))
        filters = gains.T[:, :, None] * np.eye(len(gains), dtype=gains.dtype)
        return Spectrum(inputs.vectors, filters), mlp_cache

    def spectrum_backward(self, d_basis: Array, d_filters: Array, cache: MLPCache) -> Params:
        """V is data, so only the filters' diagonals pass a gradient on."""
        _, *grads = self.ops.mlp_backward(np.einsum("pll->lp", d_filters), cache)
        return dict(zip(FILTER, grads))
