import os
import signal

import pytest
from hypothesis import settings

import ngat_np as ng
from ngat_np.gradcheck.cases import small_arrows

settings.register_profile("seeded", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("seeded")
# A shell starts a background job with Ctrl-C ignored, and some tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)

AWKWARD = {
    "no edges": ([], [], 5),
    "one node": ([], [], 1),
    "star": ([0] * 8, range(1, 9), 9),
    "repeats and loops": ([0, 0, 1, 2, 2, 3], [1, 1, 0, 2, 3, 4], 5),
    "isolated nodes": ([0, 1, 2], [1, 2, 0], 6),
}


def pytest_collection_modifyitems(items):
    """Compiling takes most of the time, so the quick run leaves out the kernels' rarer forms."""
    if os.environ.get("NGAT_NOTEBOOKS"):
        return
    for item in items:
        on_numba = hasattr(item, "callspec") and item.callspec.params.get("ops") == "numba"
        if item.get_closest_marker("slow") or (
            on_numba and item.get_closest_marker("slow_on_numba")
        ):
            item.add_marker(pytest.mark.skip(reason="set NGAT_NOTEBOOKS=1 to run the slow tests"))


@pytest.fixture(params=["numpy", "numba"])
def ops(request):
    return ng.get_backend(request.param)


@pytest.fixture(params=AWKWARD)
def awkward_graph(request):
    return ng.Graph.from_edges(*AWKWARD[request.param])


@pytest.fixture(params=["directed", "weighted", "both"])
def uneven_graph(request):
    """Eight nodes, with directions, weights or both."""
    arrows = small_arrows()
    weights = None if request.param == "directed" else arrows.weights
    directed = request.param != "weighted"
    return ng.Graph.from_edges(
        arrows.sources, arrows.targets, 8, directed=directed, weights=weights
    )


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("NGAT_DATA"):
        pytest.skip("set NGAT_DATA to the folder of the real data sets")
    return os.environ["NGAT_DATA"]
