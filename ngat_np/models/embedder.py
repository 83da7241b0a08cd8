"""A model that learns a vector for each node without labels, and may then classify the vectors.

The encoder is trained first, on a loss of its own. If there are labels, it is then frozen, and a
linear classifier, the probe, is fitted on its vectors. The task `embed` stops before that.
"""

from abc import abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, Rows
from ngat_np.errors import InputError
from ngat_np.models.base import Model, Params, Stage
from ngat_np.ops.dropout import DropoutCache
from ngat_np.ops.glorot import glorot
from ngat_np.ops.linear import LinearCache

PROBE = "classifier", "bias"


class EmbedderCache(NamedTuple):
    states: list[Array]  # the vectors (R, d), as its one layer
    embedding: Array  # (R, d)
    encode: Any
    dropout: DropoutCache | None = None
    classify: LinearCache | None = None


class Embedder(Model):
    """Built with no classes, it has no probe, and `forward` gives the vectors."""

    unlabelled_task = "embed"
    probe_lr = 0.1  # at DGI's own 0.01, the probe is far from fitted when its epochs end
    probe_epochs = 100

    @abstractmethod
    def encoder_params(self, rng: Generator) -> Params:
        """All parameters but the probe's."""

    @abstractmethod
    def contrast(self, inputs: Any, rng: Generator) -> tuple[float, Params]:
        """The loss without labels on one random draw, and the encoder's gradients."""

    @abstractmethod
    def encode(self, inputs: Any, rows: Rows) -> tuple[Array, Any]:
        """The vectors (R, d) of these nodes, and a cache."""

    @abstractmethod
    def encode_backward(self, d_h: Array, cache: Any) -> Params:
        """The gradient of each of the encoder's parameters."""

    def initial_params(self, rng: Generator) -> Params:
        """The encoder's, and the probe's classifier (d, C) and bias (C,)."""
        params, d, c = self.encoder_params(rng), self.recipe.hidden, self.n_classes
        return params | {"classifier": glorot(d, c, rng), "bias": np.zeros(c)} if c else params

    def forward(
        self, inputs: Any, rows: Rows, rng: Generator | None = None
    ) -> tuple[Array, EmbedderCache]:
        """The probe's logits (R, C)."""
        h, encode_cache = self.encode(inputs, rows)
        if not self.n_classes:
            return h, EmbedderCache([h], h, encode_cache)
        dropped, dropout_cache = self.ops.dropout(h, self.recipe.output_dropout, rng)
        logits, classify_cache = self.ops.linear(dropped, self.params["classifier"])
        cache = EmbedderCache([h], h, encode_cache, dropout_cache, classify_cache)
        return logits + self.params["bias"], cache

    def backward(self, d_logits: Array, cache: EmbedderCache) -> Params:
        """Every gradient, though the second stage follows only the probe's."""
        if not self.n_classes:
            return self.encode_backward(d_logits, cache.encode)
        d_dropped, d_classifier = self.ops.linear_backward(d_logits, cache.classify)
        grads = self.encode_backward(
            self.ops.dropout_backward(d_dropped, cache.dropout), cache.encode
        )
        return grads | {"classifier": d_classifier, "bias": d_logits.sum(axis=0)}

    def predict(self, data: Any) -> Array:
        """The probe's answers, if there is one."""
        if not self.n_classes:
            raise InputError("this model was trained without labels; `embed` gives its vectors")
        return super().predict(data)

    def stages(self) -> list[Stage]:
        """The probe gets the last of the recipe's epochs, and the encoder those before."""
        (whole,), given = super().stages(), dict(self.recipe.own)
        encoder = tuple(name for name in whole.moving if name not in PROBE)
        first = whole._replace(moving=encoder, unsupervised_loss=self.contrast)
        if not self.n_classes:
            if idle := [name for name in given if name.startswith("probe_")]:
                raise InputError(f"{idle[0]} is for the classifier, which this task does not train")
            return [first]
        self.require_counts("probe_epochs")
        last = min(self.probe_epochs, (whole.epochs + 1) // 2)
        if given.get("probe_epochs", last) > last:
            raise InputError(f"probe_epochs can be at most half of the {whole.epochs} epochs")
        if self.probe_lr <= 0:
            raise InputError(f"probe_lr must be above 0, not {self.probe_lr}")
        return [first._replace(epochs=whole.epochs - last), Stage(PROBE, self.probe_lr, last, last)]

    def decay(self, name: str) -> float:
        """The encoder's gradient starts out so weak that decay would shrink it to 0."""
        return self.recipe.weight_decay if name in PROBE else 0.0

    def used_settings(self) -> set[str]:
        """Those of every model and the width, and the probe's if there is one."""
        used = super().used_settings() | {"hidden"}
        return used | {"output_dropout"} if self.n_classes else used - {"weight_decay"}
