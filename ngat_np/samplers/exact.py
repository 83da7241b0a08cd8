"""The one sample that loses nothing: each layer runs only where the scored nodes depend on it."""

from functools import cached_property
from typing import Any

from ngat_np.arrays import Rows
from ngat_np.models import NGAT, Model
from ngat_np.models.inputs import Inputs, Sample
from ngat_np.rewiring import defined_in


class Focus:
    """Gives the fused layer its regions. Any other model, or a changed NGAT, gets the graph."""

    def __init__(self, model: Model, inputs: Any) -> None:
        self.model, self.inputs = model, inputs

    def on(self, rows: Rows) -> Any:
        """Inputs for a `forward` that is asked for these rows alone."""
        if not self._is_possible():
            return self.inputs
        from ngat_np.kernels.region import regions

        graph, features = self.inputs
        found: Any = regions(graph, rows, self.model.rounds or 0, self._places)
        return Sample(found, features)

    def _is_possible(self) -> bool:
        """Rows are left unset, so only code that is known not to read them may run."""
        model, files = self.model, ("ngat_np.models.ngat", "ngat_np.models.readout")
        readers = "first_layer", "readout"
        return bool(
            isinstance(model, NGAT)
            and model.rounds
            and model.layer_pair is model.ops.fused_layer
            and all(defined_in(getattr(model, name), files, name) for name in readers)
            and isinstance(self.inputs, Inputs)
            and self.inputs.graph.is_plain
        )

    @cached_property
    def _places(self) -> Any:
        from ngat_np.kernels.region import places

        return places(self.inputs.graph)
