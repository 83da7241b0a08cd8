"""numba's compiler, without the steps that do nothing for plain loops over arrays."""

from operator import attrgetter
from typing import Any

from numba.core import codegen, compiler

# If numba renames one of these, it runs again, and that only costs time.
_UNUSED = "WithLifting", "InlineClosureLikes", "InlineOverloads", "NopythonRewrites"

attrgetter("_optimize_functions", "_optimize_final_module", "_finalize_final_module")(
    codegen.JITCodeLibrary  # they are private, so their loss should show on import
)


class _Library(codegen.JITCodeLibrary):
    """Optimises a kernel once, as a whole, and not function by function before that."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout


class Unfinished(_Library):
    """Keeps a part's instructions as they were first written down."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class Pipeline(compiler.Compiler):
    def define_pipelines(self) -> list[Any]:
        if self.state.library is None:
            self.state.library = _Library(self.state.targetctx.codegen(), "kernel")
            self.state.library.enable_object_caching()
        steps = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        steps.passes = [step for step in steps.passes if step[0].__name__ not in _UNUSED]
        return [steps]
