"""What LanczosNet and AdaLanczosNet share: K layers that see several distances at once.

    h ← σ(Σ_s Â^s h w_s + Σ_p Q G_p Qᵀ h u_p + b)

The S short scales are exact. The P long ones go through L Lanczos vectors Q (N, L), where a
learned filter G_p (L, L) stands in for a high power of Â. The last layer gives the logits.
"""

from abc import abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, Rows, Sparse
from ngat_np.errors import InputError
from ngat_np.graph import Graph
from ngat_np.models.base import LAYERS, Model, Params, all_rows
from ngat_np.ops.activations import ActivationCache
from ngat_np.ops.convolve import ConvolveCache
from ngat_np.ops.dropout import DropoutCache
from ngat_np.ops.filter_bank import FilterBankCache
from ngat_np.ops.glorot import glorot
from ngat_np.ops.linear import EmbedCache, LinearCache

FILTER = ("filter_w1", "filter_b1", "filter_w2", "filter_b2")  # the MLP that makes the filters


class Spectrum(NamedTuple):
    basis: Array  # (N, L) Q
    filters: Array  # (P, L, L) G


class ScalesCache(NamedTuple):
    h: Array | Sparse  # (N, d_in); sparse in the first layer
    multiply: tuple[LinearCache | EmbedCache, ...]  # one for each short scale
    convolve: ConvolveCache
    basis: Array  # (N, L)
    bank: FilterBankCache
    filtered: Array  # (L, d_out)


class MultiscaleCache(NamedTuple):
    rows: Rows
    states: list[Array]  # each hidden state, and the logits of all nodes
    spectrum: tuple[Any, ...]  # the subclass's cache
    between: list[tuple[ActivationCache, DropoutCache]]  # before layer k + 1
    layers: list[ScalesCache]
    embedding: Array  # (R, d) the last hidden state


class MultiscaleModel(Model):
    needs_symmetry = True  # for Lanczos
    short: tuple[int, ...]  # rising
    long: tuple[int, ...]
    lanczos_steps = 20  # L
    filter_width = 128

    @abstractmethod
    def spectrum(self, inputs: Any) -> tuple[Spectrum, Any]:
        """Q and G, and a cache."""

    @abstractmethod
    def spectrum_backward(self, d_basis: Array, d_filters: Array, cache: Any) -> Params:
        """The gradients of the parameters that made Q and G."""

    def filter_params(self, size: int, rng: Generator) -> Params:
        """An MLP from `size` numbers to as many."""
        width = self.filter_width
        first, second = glorot(size, width, rng), glorot(width, size, rng)
        return dict(zip(FILTER, (first, np.zeros(width), second, np.zeros(size))))

    def initial_params(self, rng: Generator) -> Params:
        """For each layer w (S, d_in, d_out), u (P, d_in, d_out) and b (d_out,)."""
        if self.recipe.depth < 2:
            raise InputError("depth must be at least 2 here: a hidden layer and the output")
        self.require_counts("lanczos_steps", "filter_width")
        widths = [self.n_features, *[self.recipe.hidden] * (self.recipe.depth - 1), self.n_classes]
        params, s, scales = {}, len(self.short), len(self.short) + len(self.long)
        for k, (d_in, d_out) in enumerate(zip(widths, widths[1:])):
            # The paper concatenates the scales before one matrix, of which these are the blocks.
            blocks = glorot(scales * d_in, d_out, rng).reshape(scales, d_in, d_out)
            params[f"w{k}"], params[f"u{k}"] = blocks[:s], blocks[s:]
            params[f"b{k}"] = np.zeros(d_out)
        return params

    def layer(self, k: int, graph: Graph, spectrum: Spectrum, h: Any) -> tuple[Array, ScalesCache]:
        """Layer k before its activation: (N, d_in) -> (N, d_out)."""
        ops, params, (basis, filters) = self.ops, self.params, spectrum
        multiply = ops.linear if k else ops.embed
        z, multiply_caches = zip(*(multiply(h, w) for w in params[f"w{k}"]))
        terms, out = dict(zip(self.short, z)), 0
        for s in range(self.short[-1], 0, -1):  # Horner's rule: Â (z_1 + Â (z_2 + ...))
            out, convolve_cache = ops.convolve(graph, out + terms[s] if s in terms else out)
        filtered, bank_cache = ops.filter_bank(filters, (h.T @ basis).T, params[f"u{k}"])
        cache = ScalesCache(h, multiply_caches, convolve_cache, basis, bank_cache, filtered)
        return out + basis @ filtered + params[f"b{k}"], cache

    def layer_backward(
        self, k: int, d_out: Array, cache: ScalesCache
    ) -> tuple[Any, Spectrum, Params]:
        """d_h (None for the features), d_Q and d_G, and the gradients of w, u and b."""
        ops, grads = self.ops, {f"b{k}": d_out.sum(axis=0)}
        d_filtered = cache.basis.T @ d_out
        d_filters, d_x, grads[f"u{k}"] = ops.filter_bank_backward(d_filtered, cache.bank)
        d_spectrum = Spectrum(d_out @ cache.filtered.T + cache.h @ d_x.T, d_filters)
        d_terms = [d_out]  # d_terms[s] = Â^s d_out
        for _ in range(self.short[-1]):
            d_terms.append(ops.convolve_backward(d_terms[-1], cache.convolve))
        d_z = [d_terms[s] for s in self.short]
        if k == 0:
            d_w = np.stack(list(map(ops.embed_backward, d_z, cache.multiply)))
            return None, d_spectrum, grads | {"w0": d_w}
        d_h_short, d_w_short = zip(*map(ops.linear_backward, d_z, cache.multiply))
        d_h = sum(d_h_short) + cache.basis @ d_x
        return d_h, d_spectrum, grads | {f"w{k}": np.stack(d_w_short)}

    def forward(
        self, inputs: Any, rows: Rows, rng: Generator | None = None
    ) -> tuple[Array, MultiscaleCache]:
        """Classify the nodes in `rows`: logits (R, C)."""
        spectrum, spectrum_cache = self.spectrum(inputs)
        out, layer_cache = self.layer(0, inputs.graph, spectrum, self.noisy_features(inputs, rng))
        states, between, layers = [], [], [layer_cache]
        for k in range(1, self.recipe.depth):
            h, activate_cache = self.activate(out)
            h, dropout_cache = self.ops.dropout(h, self.recipe.dropout, rng)
            out, layer_cache = self.layer(k, inputs.graph, spectrum, h)
            between.append((activate_cache, dropout_cache))
            layers.append(layer_cache)
            states.append(h)
        cache = MultiscaleCache(rows, [*states, out], spectrum_cache, between, layers, h[rows])
        return out[rows], cache

    def backward(self, d_logits: Array, cache: MultiscaleCache) -> Params:
        """The same steps, last to first. All layers share Q and G, so their gradients add up."""
        grads: Params = {}
        d_out, d_spectra = all_rows(d_logits, cache.rows, len(cache.states[-1])), []
        for k in reversed(range(self.recipe.depth)):
            d_h, d_spectrum, layer_grads = self.layer_backward(k, d_out, cache.layers[k])
            d_spectra.append(d_spectrum)
            grads |= layer_grads
            if k:
                activate_cache, dropout_cache = cache.between[k - 1]
                d_h = self.ops.dropout_backward(d_h, dropout_cache)
                d_out = self.activate_backward(d_h, activate_cache)
        d_basis, d_filters = (np.sum(parts, axis=0) for parts in zip(*d_spectra))
        return grads | self.spectrum_backward(d_basis, d_filters, cache.spectrum)

    def used_settings(self) -> set[str]:
        """Those of every model, and its own."""
        return super().used_settings() | {*LAYERS, "dropout"}
