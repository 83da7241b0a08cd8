"""The head for links: encode every node, and score a pair by the dot product of its vectors."""

from typing import Any, NamedTuple, NoReturn

from numpy.random import Generator

from ngat_np.arrays import ALL, Array, Params
from ngat_np.data.dataset import Dataset
from ngat_np.errors import InputError
from ngat_np.models.head import Head
from ngat_np.models.pieces import answer
from ngat_np.ops.pair_scores import PairScoresCache
from ngat_np.ops.rescale import RescaleCache


class LinkCache(NamedTuple):
    encoder: Any
    rescale: RescaleCache | None
    pairs: PairScoresCache


class LinkScorer(Head):
    task = "links"

    def initial_params(self, rng: Generator) -> Params:
        """A dot product has none."""
        return {}

    def prepare(self, data: Dataset) -> Any:
        """The encoder's inputs."""
        return self.encoder.prepare(data)

    def forward(
        self, inputs: Any, rows: Any, rng: Generator | None = None
    ) -> tuple[Array, LinkCache]:
        """The score (P,) of each pair in `rows` (P, 2). Its sigmoid is the chance of a link."""
        z, encoder_cache = self.encoder.forward(inputs, ALL, rng)
        z, rescale_cache = self.rescale(z)
        scores, pairs_cache = self.ops.pair_scores(rows, z)
        return scores, LinkCache(encoder_cache, rescale_cache, pairs_cache)

    def backward(self, d_logits: Array, cache: LinkCache) -> Params:
        """From the gradient (P,) of the scores to that of each parameter."""
        d_z = self.ops.pair_scores_backward(d_logits, cache.pairs)
        if cache.rescale:
            d_z = self.ops.rescale_backward(d_z, cache.rescale)
        return self.encoder.backward(d_z, cache.encoder)

    def rescale(self, z: Array) -> tuple[Array, RescaleCache | None]:
        """Give all vectors (N, d) the recipe's length, if it has one.

        Else a node with few edges learns a short vector, and scores low with everyone.
        """
        return self.ops.rescale(z, self.recipe.length) if self.recipe.length else (z, None)

    def embed(self, data: Dataset) -> Array:
        """(N, d) the vectors whose dot products are the scores, with all of the graph's edges."""
        return self.vectors(self.prepare(self.as_trained(data)))

    def vectors(self, inputs: Any) -> Array:
        """(N, d) the same from what `prepare` made."""
        return self.rescale(answer(self.encoder, inputs, ALL)[0])[0]

    def predict(self, data: Dataset) -> NoReturn:
        """There are N² pairs, so a user has to say which."""
        raise InputError(
            "this model scores links, not classes: use ng.Predictor(run.model, data), and then "
            "its missing(id) or score(pairs)"
        )
