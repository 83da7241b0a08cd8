"""What a recipe consists of. The command makes a flag from each field."""

import math
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any

from ngat_np.errors import InputError, choose

LARGEST = 10**12  # far above any setting that can be trained, and safe to compute with


def setting(default: Any, text: str, low: float = 0, below: float = math.inf) -> Any:
    """A number with low <= value < below."""
    return field(default=default, metadata={"help": text, "low": low, "below": below})


def option(text: str, *choices: str) -> Any:
    """One of a few words; the first is the default."""
    return field(default=choices[0], metadata={"help": text, "choices": choices})


def word(default: str, text: str) -> Any:
    """A name from a table further up in the package, which checks it."""
    return field(default=default, metadata={"help": text})


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Every hyper-parameter. The defaults are those of the paper's Section 5.2."""

    depth: int = setting(6, "layers K; NGAT counts its embedding", low=1)
    hidden: int = setting(32, "hidden width d", low=1)
    heads: int = setting(4, "attention heads M", low=1)
    output_heads: int = setting(1, "heads that GAT's last layer averages", low=1)
    aggregator: str = option(
        "how the K states are merged; auto is the model's usual way",
        *("auto", "attention", "nonparametric", "none", "max", "mean", "concat"),
    )
    activation: str = option("σ in Eq. 1 and 4", "relu", "elu", "tanh")
    scaling: str = option("scale each node's features to sum or length 1", "none", "sum", "length")
    init: str = option("how the d × d weights start", "glorot", "identity")
    init_scale: float = setting(1.0, "for whole graphs, scale the first matrices by this", low=1e-6)
    reads: str = option("what ngat-plus is told of each node", "features", "degrees", "both")
    norm: str = option("how ngat-plus normalises the states", "layer", "batch", "none")
    reach: str = option("transformer layers that hear all nodes", "edges", "last", "all")
    positions: str = option("features that say where a node lies", "none", "walk", "laplacian")
    position_size: int = setting(16, "steps of that walk, or eigenvectors", low=1, below=129)
    sharpness: float = setting(1.0, "the β from which ngat-plus's attention starts", low=1e-6)

    input_dropout: float = setting(0.0, "dropout on the entries of X", below=1)
    node_dropout: float = setting(0.0, "dropout on whole rows of X", below=1)
    embedding_dropout: float = setting(0.5, "dropout after the embedding", below=1)
    dropout: float = setting(0.5, "dropout between layers", below=1)
    output_dropout: float = setting(0.0, "dropout before the classifier", below=1)
    attention_dropout: float = setting(0.0, "dropout on GAT's attention weights", below=1)

    lr: float = setting(0.005, "Adam's learning rate", low=1e-12)
    schedule: str = option("the rate stays, or falls to 0 over the epochs", "constant", "cosine")
    weight_decay: float = setting(5e-4, "λ in the penalty λ/2 |W|²")
    identity_decay: float = setting(0.0, "if above 0, pull d × d weights to I this hard, not to 0")
    averaging: float = setting(0.0, "use a running mean of the weights, with this memory", below=1)

    class_weights: str = option(
        "weigh a case by 1 / √(its class's size), by 1 / size, or as validates best",
        *("none", "sqrt", "balanced", "auto"),
    )
    residuals: float = setting(0.0, "for a number: spread the training errors this far", below=1)
    laplacian: float = setting(0.0, "weight of the loss that pulls neighbours' outputs together")
    consistency: float = setting(0.0, "weight of the consistency loss")
    passes: int = setting(1, "noisy passes in each training step", low=1)
    temperature: float = setting(0.3, "sharpening of the consistency target", low=0.01)
    confidence: float = setting(0.0, "consistency counts only nodes predicted this surely", below=1)
    ramp: int = setting(100, "epochs over which the consistency weight rises", low=1)

    sampler: str = word("none", "train on samples: neighbour, fastgcn or ladies")
    batch_size: int = setting(64, "nodes in a sampled step, or whole graphs in a step", low=1)
    fanout: int = setting(10, "neighbours that `neighbour` keeps; halved at each hop", low=1)
    layer_size: int = setting(512, "nodes that `fastgcn` and `ladies` draw for a layer", low=1)
    embedding_size: int = setting(32, "width of a node's vector, for links and graphs", low=1)
    length: float = setting(0.0, "if above 0, scale each vector to this before scoring links")
    link_dropout: float = setting(0.0, "share of links that a step hides, and learns from", below=1)
    negatives: int = setting(1, "items drawn against each link of a user", low=1)
    pooling: str = option(
        "how a graph's nodes are merged; mixed is half sums and half means",
        *("sum", "mean", "mixed", "max", "attention"),
    )

    epochs: int = setting(500, "most epochs to train", low=1)
    patience: int = setting(20, "stop after this many epochs without improvement", low=1)
    monitor: str = option(
        "the validation figure that picks the epoch",
        *("loss", "accuracy", "auc", "rmse", "mae", "r2", "micro_f1", "macro_f1", "recall", "ndcg"),
    )

    # (name, value) for numbers that the model's class declares; see models/own_settings.py.
    own: tuple[tuple[str, float], ...] = ()

    def __post_init__(self) -> None:
        for item in SETTINGS.values():
            value, rules = getattr(self, item.name), item.metadata
            if "choices" in rules:
                object.__setattr__(self, item.name, choose(item.name, value, rules["choices"]))
                continue
            if item.type is str:
                object.__setattr__(self, item.name, str(value).strip().lower())
                continue
            whole = item.type is int
            if isinstance(value, Integral) and abs(int(value)) > LARGEST:
                raise InputError(f"{item.name} must be at most {LARGEST:,}")
            fits = isinstance(value, Integral if whole else Real)
            if not (fits and rules["low"] <= value < rules["below"]):
                limit = f" and below {rules['below']}" if rules["below"] < math.inf else ""
                raise InputError(
                    f"{item.name} must be a {'whole' if whole else 'finite'} number, "
                    f"at least {rules['low']}{limit}, not {value!r}"
                )
            object.__setattr__(self, item.name, int(value) if whole else float(value))

    def changed(self, **changes: Any) -> "Recipe":
        """A copy with these fields changed."""
        own = tuple((name, changes.get(name, value)) for name, value in self.own)
        rest = {k: v for k, v in changes.items() if k in SETTINGS or k not in dict(own)}
        named = {choose("setting", name, SETTINGS): value for name, value in rest.items()}
        return replace(self, own=own, **named)

    def as_dict(self) -> dict[str, Any]:
        """The settings that every recipe has."""
        return {name: getattr(self, name) for name in SETTINGS}


SETTINGS = {item.name: item for item in fields(Recipe) if item.name != "own"}
