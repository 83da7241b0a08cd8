"""Adam for a model with many small parameters, each of which would cost a call of its own."""

from typing import Any

import numpy as np

from ngat_np.arrays import Params
from ngat_np.optim import Adam

SMALL = 2**13  # entries


class PackedAdam(Adam):
    """Adam treats every entry alone, so the small parameters can go through it end to end."""

    def __init__(self, params: Params, lr: float, update: Any) -> None:
        small = [name for name, param in params.items() if param.size <= SMALL]
        small.sort(key=lambda name: params[name].size % 16 > 0)  # the others keep their alignment
        ends = np.cumsum([0] + [params[name].size for name in small]).tolist()
        self._places = dict(zip(small, map(slice, ends, ends[1:])))
        super().__init__(self._packed(params), lr, update)

    def step(self, params: Params, grads: Params) -> Params:
        """The parameters after one update."""
        new, places = super().step(self._packed(params), self._packed(grads)), self._places
        return {
            name: new[""][places[name]].reshape(param.shape) if name in places else new[name]
            for name, param in params.items()
        }

    def _packed(self, arrays: Params) -> Params:
        large = {name: x for name, x in arrays.items() if name not in self._places}
        small = [arrays[name] for name in self._places]
        return large | ({"": np.concatenate(small, axis=None)} if small else {})
