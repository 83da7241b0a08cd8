"""No file imports itself by any way round. `lint-imports` checks the order of the levels."""

from graphlib import TopologicalSorter

import grimp


def test_there_is_no_circle_not_even_through_a_function_or_a_type():
    imports = grimp.build_graph("ngat_np", cache_dir=None)
    # The package's own __init__ only names the public interface, and loads it on first use.
    modules = imports.modules - {"ngat_np"}
    assert len(modules) > 100
    edges = {name: imports.find_modules_directly_imported_by(name) for name in modules}
    TopologicalSorter(edges).prepare()  # raises CycleError, which lists the circle
