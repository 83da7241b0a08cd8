"""The entries of the backend that have a kernel."""

from collections.abc import Callable
from typing import Any

from ngat_np.kernels import (
    additive_attention,
    convolve,
    edges,
    elementwise,
    layer_attention,
    layer_norm,
    linear,
    node_attention,
    renumber,
)

KERNELS: dict[str, Callable[..., Any]] = {
    "additive_attention": additive_attention.additive_attention,
    "additive_attention_backward": additive_attention.additive_attention_backward,
    "convolve": convolve.convolve,
    "convolve_backward": convolve.convolve_backward,
    "dropout": elementwise.dropout,
    "dropout_backward": elementwise.dropout_backward,
    "relu": elementwise.relu,
    "relu_backward": elementwise.relu_backward,
    "parametric_attention": layer_attention.parametric_attention,
    "parametric_attention_backward": layer_attention.parametric_attention_backward,
    "layer_norm": layer_norm.layer_norm,
    "layer_norm_backward": layer_norm.layer_norm_backward,
    "embed": linear.embed,
    "embed_backward": linear.embed_backward,
    "linear": linear.linear,
    "linear_backward": linear.linear_backward,
    "node_attention": node_attention.node_attention,
    "node_attention_backward": node_attention.node_attention_backward,
    "scaled_attention": node_attention.scaled_attention,
    "scaled_attention_backward": node_attention.scaled_attention_backward,
    "cosine_scores": edges.cosine_scores,
    "cosine_scores_backward": edges.cosine_scores_backward,
    "edge_softmax": edges.edge_softmax,
    "edge_softmax_backward": edges.edge_softmax_backward,
    "aggregate": edges.aggregate,
    "aggregate_backward": edges.aggregate_backward,
    "renumber": renumber.renumber,
    "drop_features": elementwise.drop_features,
    "adam_step": elementwise.adam_step,
}
