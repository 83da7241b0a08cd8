"""The one seam: a frozen table of op functions, through which every model computes.

`dataclasses.replace(ops, cosine_scores=mine)` gives a table with one function swapped. Whatever
is swapped runs: the ops that are made of it call it, and their kernels step aside.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from functools import cache, cached_property, partial
from typing import Any

from ngat_np import segments
from ngat_np.arrays import Op, Params
from ngat_np.errors import InputError, InputWarning, choose
from ngat_np.kernels.mirrored import edited
from ngat_np.kernels.packed_adam import PackedAdam
from ngat_np.kernels.runtime.memory import recycling
from ngat_np.ops.activations import (
    elu,
    elu_backward,
    leaky_relu,
    leaky_relu_backward,
    relu,
    relu_backward,
    tanh,
    tanh_backward,
)
from ngat_np.ops.additive_attention import additive_attention, additive_attention_backward
from ngat_np.ops.aggregate import aggregate, aggregate_backward
from ngat_np.ops.aggregate_edges import aggregate_edges, aggregate_edges_backward
from ngat_np.ops.batch_norm import batch_norm, batch_norm_backward
from ngat_np.ops.binary_cross_entropy import binary_cross_entropy, binary_cross_entropy_backward
from ngat_np.ops.chebyshev import chebyshev, chebyshev_backward
from ngat_np.ops.consistency import consistency, consistency_backward
from ngat_np.ops.contraction import limit_norm, limit_norm_backward
from ngat_np.ops.convolve import convolve, convolve_backward
from ngat_np.ops.cosine import cosine_scores, cosine_scores_backward
from ngat_np.ops.cross_entropy import cross_entropy, cross_entropy_backward
from ngat_np.ops.dropout import drop_features, dropout, dropout_backward
from ngat_np.ops.edge_add import edge_add, edge_add_backward
from ngat_np.ops.edge_dot import edge_dot, edge_dot_backward
from ngat_np.ops.edge_softmax import edge_softmax, edge_softmax_backward
from ngat_np.ops.filter_bank import filter_bank, filter_bank_backward
from ngat_np.ops.gin import gin_sum, gin_sum_backward
from ngat_np.ops.graph_kernel import (
    degree_normalise,
    degree_normalise_backward,
    gaussian_kernel,
    gaussian_kernel_backward,
)
from ngat_np.ops.graph_pooling import (
    attention_pool,
    attention_pool_backward,
    max_pool,
    max_pool_backward,
    mean_pool,
    mean_pool_backward,
    mixed_pool,
    mixed_pool_backward,
    sum_pool,
    sum_pool_backward,
)
from ngat_np.ops.infomax import infomax, infomax_backward
from ngat_np.ops.lanczos import lanczos, lanczos_backward
from ngat_np.ops.laplacian import laplacian_loss, laplacian_loss_backward
from ngat_np.ops.layer_attention import (
    nonparametric_attention,
    nonparametric_attention_backward,
    parametric_attention,
    parametric_attention_backward,
)
from ngat_np.ops.layer_norm import layer_norm, layer_norm_backward
from ngat_np.ops.layer_pooling import (
    concat_layers,
    concat_layers_backward,
    last_layer,
    last_layer_backward,
    max_layers,
    max_layers_backward,
    mean_layers,
    mean_layers_backward,
)
from ngat_np.ops.linear import embed, embed_backward, linear, linear_backward
from ngat_np.ops.matrix_powers import matrix_powers, matrix_powers_backward
from ngat_np.ops.mlp import mlp, mlp_backward
from ngat_np.ops.node_attention import (
    node_attention,
    node_attention_backward,
    scaled_attention,
    scaled_attention_backward,
)
from ngat_np.ops.normalise import normalise, normalise_backward
from ngat_np.ops.pair_scores import pair_scores, pair_scores_backward
from ngat_np.ops.prelu import prelu, prelu_backward
from ngat_np.ops.random_walks import random_walks
from ngat_np.ops.renumber import renumber
from ngat_np.ops.rescale import rescale, rescale_backward
from ngat_np.ops.segment import segment_max, segment_max_backward, segment_sum, segment_sum_backward
from ngat_np.ops.skip_gram import skip_gram, skip_gram_backward
from ngat_np.ops.squared_error import squared_error, squared_error_backward
from ngat_np.optim import Adam, adam_step
from ngat_np.threads import use_threads

BACKENDS = ("numba", "numpy")


@dataclass(frozen=True, repr=False)
class Backend:
    """Each entry is the function of that name in `ops/`, or its twin in `kernels/`.

    An op comes after the steps that it is made of.
    """

    name: str = "numpy"
    linear: Op = linear
    linear_backward: Op = linear_backward
    embed: Op = embed
    embed_backward: Op = embed_backward
    relu: Op = relu
    relu_backward: Op = relu_backward
    leaky_relu: Op = leaky_relu
    leaky_relu_backward: Op = leaky_relu_backward
    elu: Op = elu
    elu_backward: Op = elu_backward
    tanh: Op = tanh
    tanh_backward: Op = tanh_backward
    dropout: Op = dropout
    dropout_backward: Op = dropout_backward
    normalise: Op = normalise
    normalise_backward: Op = normalise_backward
    edge_dot: Op = edge_dot
    edge_dot_backward: Op = edge_dot_backward
    edge_add: Op = edge_add
    edge_add_backward: Op = edge_add_backward
    edge_softmax: Op = edge_softmax
    edge_softmax_backward: Op = edge_softmax_backward
    aggregate: Op = aggregate
    aggregate_backward: Op = aggregate_backward
    aggregate_edges: Op = aggregate_edges
    aggregate_edges_backward: Op = aggregate_edges_backward
    segment_sum: Op = segment_sum
    segment_sum_backward: Op = segment_sum_backward
    segment_max: Op = segment_max
    segment_max_backward: Op = segment_max_backward
    cosine_scores: Op = cosine_scores
    cosine_scores_backward: Op = cosine_scores_backward
    convolve: Op = convolve
    convolve_backward: Op = convolve_backward
    chebyshev: Op = chebyshev
    chebyshev_backward: Op = chebyshev_backward
    laplacian_loss: Op = laplacian_loss
    laplacian_loss_backward: Op = laplacian_loss_backward
    node_attention: Op = node_attention
    node_attention_backward: Op = node_attention_backward
    scaled_attention: Op = scaled_attention
    scaled_attention_backward: Op = scaled_attention_backward
    additive_attention: Op = additive_attention
    additive_attention_backward: Op = additive_attention_backward
    parametric_attention: Op = parametric_attention
    parametric_attention_backward: Op = parametric_attention_backward
    nonparametric_attention: Op = nonparametric_attention
    nonparametric_attention_backward: Op = nonparametric_attention_backward
    last_layer: Op = last_layer
    last_layer_backward: Op = last_layer_backward
    max_layers: Op = max_layers
    max_layers_backward: Op = max_layers_backward
    mean_layers: Op = mean_layers
    mean_layers_backward: Op = mean_layers_backward
    concat_layers: Op = concat_layers
    concat_layers_backward: Op = concat_layers_backward
    layer_norm: Op = layer_norm
    layer_norm_backward: Op = layer_norm_backward
    limit_norm: Op = limit_norm
    limit_norm_backward: Op = limit_norm_backward
    prelu: Op = prelu
    prelu_backward: Op = prelu_backward
    infomax: Op = infomax
    infomax_backward: Op = infomax_backward
    random_walks: Op = random_walks
    skip_gram: Op = skip_gram
    skip_gram_backward: Op = skip_gram_backward
    mlp: Op = mlp
    mlp_backward: Op = mlp_backward
    gaussian_kernel: Op = gaussian_kernel
    gaussian_kernel_backward: Op = gaussian_kernel_backward
    degree_normalise: Op = degree_normalise
    degree_normalise_backward: Op = degree_normalise_backward
    lanczos: Op = lanczos
    lanczos_backward: Op = lanczos_backward
    matrix_powers: Op = matrix_powers
    matrix_powers_backward: Op = matrix_powers_backward
    filter_bank: Op = filter_bank
    filter_bank_backward: Op = filter_bank_backward
    sum_pool: Op = sum_pool
    sum_pool_backward: Op = sum_pool_backward
    mean_pool: Op = mean_pool
    mean_pool_backward: Op = mean_pool_backward
    mixed_pool: Op = mixed_pool
    mixed_pool_backward: Op = mixed_pool_backward
    max_pool: Op = max_pool
    max_pool_backward: Op = max_pool_backward
    attention_pool: Op = attention_pool
    attention_pool_backward: Op = attention_pool_backward
    gin_sum: Op = gin_sum
    gin_sum_backward: Op = gin_sum_backward
    batch_norm: Op = batch_norm
    batch_norm_backward: Op = batch_norm_backward
    rescale: Op = rescale
    rescale_backward: Op = rescale_backward
    pair_scores: Op = pair_scores
    pair_scores_backward: Op = pair_scores_backward
    binary_cross_entropy: Op = binary_cross_entropy
    binary_cross_entropy_backward: Op = binary_cross_entropy_backward
    cross_entropy: Op = cross_entropy
    cross_entropy_backward: Op = cross_entropy_backward
    squared_error: Op = squared_error
    squared_error_backward: Op = squared_error_backward
    consistency: Op = consistency
    consistency_backward: Op = consistency_backward
    drop_features: Op = drop_features
    renumber: Op = renumber
    adam_step: Op = adam_step

    def __post_init__(self) -> None:
        """Give each op its steps from this table, unless a kernel may stand in for it."""
        for name, readable in READABLE.items():
            if not callable(getattr(self, name)):
                raise InputError(f"{name} must be a function, not {getattr(self, name)!r}")
            if name in self.swapped:
                continue
            if self.is_kernel(name) and _relies_on(name).isdisjoint(self.swapped):
                continue
            steps = {step: getattr(self, step) for step in _steps(name)}
            plain = all(function is READABLE[step] for step, function in steps.items())
            object.__setattr__(self, name, readable if plain else Composed(readable, **steps))

    @cached_property
    def swapped(self) -> list[str]:
        """The entries that are not the package's."""
        return [
            name
            for name, readable in READABLE.items()
            if (function := getattr(self, name)) is not readable
            and not (isinstance(function, Composed) and function.func is readable)
            and not self.is_kernel(name)
        ]

    def is_kernel(self, name: str) -> bool:
        """Whether this entry is the package's kernel of that name, and no wrapper around it."""
        function = getattr(self, name)
        module = getattr(function, "__globals__", {}).get("__name__", "")
        return module.startswith("ngat_np.kernels.") and function.__name__ == name

    def pair(self, name: str) -> tuple[Op, Op]:
        """The forward of that name, and its backward."""
        return getattr(self, name), getattr(self, f"{name}_backward")

    def adam(self, params: Params, lr: float) -> Adam:
        """An optimiser that takes this table's `adam_step`."""
        kind = PackedAdam if self.is_kernel("adam_step") else Adam
        return kind(params, lr, self.adam_step)

    @contextmanager
    def training(self, threads: int | None) -> Iterator[None]:
        """While this is open, the kernels have threads, reuse memory, and serve a graph's sums."""
        fast: Any = None
        if self.is_kernel("segment_sum") and self.is_kernel("segment_max"):
            from ngat_np.kernels import segment as fast
        token = segments.KERNELS.set(fast)
        try:
            with use_threads(threads), recycling():
                yield
        finally:
            segments.KERNELS.reset(token)

    def __repr__(self) -> str:
        return f"Backend({self.name!r}{''.join(f', your {name}' for name in self.swapped)})"


READABLE: dict[str, Any] = {item.name: item.default for item in fields(Backend)[1:]}


class Composed(partial):
    """A readable op, with the entries of a table as its steps."""


def _steps(name: str) -> list[str]:
    """The entries that this op is made of: its parameters after the `*`."""
    return list(READABLE[name].__kwdefaults__ or ())


@cache
def _relies_on(name: str) -> set[str]:
    """All that a kernel would bypass, and the other half of its pair, which shares its cache."""
    forward = name.removesuffix("_backward")
    pair = {forward, f"{forward}_backward"} & READABLE.keys()
    return pair.union(*(_relies_on(step) for half in pair for step in _steps(half)))


def get_backend(name: str | Backend = "numba") -> Backend:
    """A table of ops, which a model has as `self.ops`.

    Args:
        name: "numpy" for the readable ops, or "numba" for the kernels and the ops that need none.
            If numba cannot be used, or an op's file was edited, it warns and gives "numpy".

    Returns:
        The table. `dataclasses.replace(ops, relu=mine)` is one with a function of yours.

    Raises:
        InputError: If the name is neither of the two.

    Example:
        >>> out, cache = ng.get_backend("numpy").relu(np.array([-1.0, 2.0]))
        >>> out
        array([0., 2.])
    """
    if isinstance(name, Backend):
        return name
    return _numpy() if choose("backend", name, BACKENDS) == "numpy" else _numba()


@cache
def _numpy() -> Backend:
    return Backend()


@cache
def _numba() -> Backend:
    if changed := edited():
        message = f"you edited {', '.join(changed)}, so the readable ops run, and not the kernels"
        warnings.warn(message, InputWarning, stacklevel=3)
        return _numpy()
    failed = "numba cannot be imported"
    try:
        import numba

        failed = f"the kernels do not work with numba {numba.__version__}"
        from ngat_np.kernels.table import KERNELS
    except Exception as error:  # a broken install, or a change inside numba, raises all sorts
        if isinstance(error.__context__, KeyboardInterrupt):
            raise
        cause = str(error).strip().partition("\n")[0]
        message = f"{failed} ({cause}), so the slower NumPy ops run"
        warnings.warn(message, InputWarning, stacklevel=3)
        return _numpy()
    for name, kernel in KERNELS.items():  # so that `help` shows the mathematics
        kernel.__doc__ = READABLE[name].__doc__
    return Backend("numba", **KERNELS)
