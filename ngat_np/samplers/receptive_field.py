"""The one sample that loses nothing: each layer runs only where the scored nodes depend on it."""

from functools import cached_property
from typing import Any

from ngat_np.arrays import Rows
from ngat_np.models import NGAT, Model
from ngat_np.models.inputs import Inputs, Sample
from ngat_np.rewiring import defined_in

_FILES = "ngat_np.models.ngat", "ngat_np.models.readout", "ngat_np.models.base"
_READERS = "first_layer", "noisy_features", "readout", "statistics"  # of the inputs or the states


class Focus:
    """Gives the fused layer its regions. Any other model, or a changed NGAT, gets the graph."""

    def __init__(self, model: Model, inputs: Any) -> None:
        self.model, self.inputs = model, inputs
        self._found: list[tuple[Rows, Sample]] = []

    def on(self, rows: Rows) -> Any:
        """Inputs for a `forward` that is asked for these rows alone."""
        if not self._is_possible():
            return self.inputs
        for known, sample in self._found:
            if known is rows:
                return sample
        from ngat_np.kernels.region import regions

        graph, features = self.inputs
        # Only the fused layer gets these, and it takes a region in place of a graph.
        blocks: Any = regions(graph, rows, self.model.rounds or 0, self._places)
        self._found.append((rows, sample := Sample(blocks, features)))
        return sample

    def _is_possible(self) -> bool:
        """Rows are left unset, so only code that is known not to read them may run."""
        model = self.model
        return bool(
            isinstance(model, NGAT)
            and model.rounds
            and model.layer_pair is model.ops.fused_layer
            and all(defined_in(getattr(model, name), _FILES, name) for name in _READERS)
            and type(self.inputs) is Inputs
            and self.inputs.graph.is_plain
        )

    @cached_property
    def _places(self) -> Any:
        from ngat_np.kernels.region import places

        return places(self.inputs.graph)
