"""The entries of the backend that have a kernel."""

from ngat_np.arrays import Op
from ngat_np.kernels import (
    aggregate_edges,
    batch_norm,
    cross_entropy,
    edge_softmax,
    edges,
    elementwise,
    layer_attention,
    layer_norm,
    linear,
    mlp,
    node_attention,
    normalise,
    pair_scores,
    random_walks,
    renumber,
    segment,
    skip_gram,
)

_PAIRS = {
    linear: ("linear", "embed"),
    elementwise: ("relu", "leaky_relu", "elu", "tanh", "dropout"),
    normalise: ("normalise",),
    edges: ("edge_dot", "aggregate"),
    aggregate_edges: ("aggregate_edges",),
    edge_softmax: ("edge_softmax",),
    segment: ("segment_sum", "segment_max", "edge_add"),
    node_attention: ("node_attention", "scaled_attention"),
    layer_attention: ("parametric_attention",),
    mlp: ("mlp",),
    layer_norm: ("layer_norm",),
    batch_norm: ("batch_norm",),
    pair_scores: ("pair_scores",),
    skip_gram: ("skip_gram",),
    cross_entropy: ("cross_entropy",),
}
KERNELS: dict[str, Op] = {
    **{
        entry: getattr(file, entry)
        for file, names in _PAIRS.items()
        for name in names
        for entry in (name, f"{name}_backward")
    },
    "random_walks": random_walks.random_walks,
    "renumber": renumber.renumber,
    "drop_features": elementwise.drop_features,
    "adam_step": elementwise.adam_step,
}
