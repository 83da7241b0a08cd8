"""AdaLanczosNet (Liao et al. 2019): LanczosNet on a graph whose edge weights are learned.

The weights change at every step, so Lanczos runs inside `forward`, and `backward` goes through it.
Eigenvectors have no stable gradient, so the filters are made from powers of T itself.
"""

from typing import NamedTuple

from numpy.random import Generator

from ngat_np.arrays import Array
from ngat_np.models.base import Inputs, Params
from ngat_np.models.multiscale import FILTER, MultiscaleModel, Spectrum
from ngat_np.ops.activations import ActivationCache
from ngat_np.ops.aggregate import AggregateCache
from ngat_np.ops.glorot import glorot
from ngat_np.ops.graph_kernel import DegreeCache, GaussianCache
from ngat_np.ops.lanczos import LanczosCache
from ngat_np.ops.linear import EmbedCache, LinearCache
from ngat_np.ops.matrix_powers import PowersCache
from ngat_np.ops.mlp import MLPCache


class AdaptiveCache(NamedTuple):
    given: Array  # (E,) the graph's weights, which multiply the learned ones
    embed: EmbedCache
    activate: ActivationCache
    kernel: GaussianCache  # `kernel.weights` is the learned weight of each edge (E,)
    normalise: DegreeCache
    lanczos: LanczosCache
    aggregate: AggregateCache
    project: LinearCache
    powers: PowersCache
    mlp: MLPCache


class AdaLanczosNet(MultiscaleModel):
    short = (1, 2, 5)
    long = (10, 20)
    kernel_width = 16

    def initial_params(self, rng: Generator) -> Params:
        """The layers, an MLP from P matrices (L, L) to P others, and the kernel's embedding."""
        self.require_counts("kernel_width")
        return {
            **super().initial_params(rng),
            **self.filter_params(len(self.long) * self.lanczos_steps**2, rng),
            "kernel": glorot(self.n_features, self.kernel_width, rng),
        }

    def spectrum(self, inputs: Inputs) -> tuple[Spectrum, AdaptiveCache]:
        """Features -> edge weights S -> Q -> T = Qᵀ S Q -> its powers -> symmetric filters."""
        ops, params, graph = self.ops, self.params, inputs.graph
        given = graph.edge_weights(self.dtype)
        given = (given / given.max()).astype(self.dtype)
        z, embed_cache = ops.embed(inputs.features, params["kernel"])
        z, activate_cache = self.activate(z)
        closeness, kernel_cache = ops.gaussian_kernel(graph, z)
        weights, normalise_cache = ops.degree_normalise(graph, given * closeness)
        basis, lanczos_cache = ops.lanczos(graph, weights, self.lanczos_steps)
        spread, aggregate_cache = ops.aggregate(graph, weights, basis)
        t, project_cache = ops.linear(basis.T, spread)
        powers, powers_cache = ops.matrix_powers(t, self.long)
        flat, mlp_cache = ops.mlp(powers.reshape(1, -1), *(params[name] for name in FILTER))
        # Adam moves all L² entries of a filter at once; undivided, a few steps make it explode.
        halves = flat.reshape(powers.shape) / t.size
        return Spectrum(basis, halves + halves.swapaxes(1, 2)), AdaptiveCache(
            given, embed_cache, activate_cache, kernel_cache, normalise_cache, lanczos_cache,
            aggregate_cache, project_cache, powers_cache, mlp_cache,
        )  # fmt: skip

    def spectrum_backward(self, d_basis: Array, d_filters: Array, cache: AdaptiveCache) -> Params:
        """Q is used in the layers and on both sides of T; S in Lanczos and in the middle of T."""
        ops = self.ops
        d_halves = (d_filters + d_filters.swapaxes(1, 2)) / self.lanczos_steps**2
        d_flat, *filter_grads = ops.mlp_backward(d_halves.reshape(1, -1), cache.mlp)
        d_t = ops.matrix_powers_backward(d_flat.reshape(d_filters.shape), cache.powers)
        d_left, d_spread = ops.linear_backward(d_t, cache.project)
        d_weights, d_right = ops.aggregate_backward(d_spread, cache.aggregate)
        d_weights = d_weights + ops.lanczos_backward(d_basis + d_left.T + d_right, cache.lanczos)
        d_closeness = cache.given * ops.degree_normalise_backward(d_weights, cache.normalise)
        d_z = ops.gaussian_kernel_backward(d_closeness, cache.kernel)
        d_z = self.activate_backward(d_z, cache.activate)
        return dict(zip(FILTER, filter_grads)) | {"kernel": ops.embed_backward(d_z, cache.embed)}
