"""The fixed files of a folder of exercises, and of a Gradescope autograder."""

MANIFEST = """\
format = {}
seed = {}  # picks the test graphs and their numbers
time_limit = {:g}  # seconds for each exercise
edition = {}  # of the tests; kept, so that an upgrade takes no marks away

[points]
{}"""

README = """\
# Train a graph attention network by hand

Each file has a forward pass. You write its backward, at the end of the file. In this folder:

    python -m ngat_np.exercises check .          # all of them; plain `pytest` works too
    python -m ngat_np.exercises check . NAME     # one of them
    python -m ngat_np.exercises hint NAME        # then: hint NAME 2, hint NAME 3
    python -m ngat_np.exercises train .          # train NGAT with your functions

| File | You write | Points |
|---|---|---|
{rows}
Loops are as welcome as one-liners, and you may add to a forward's cache. What you import from
`ngat_np` is right, so a mistake in one exercise never fails another. Calling the package's
solution of the same exercise, or finite differences, is flagged.

## Notation

`d_x` is the gradient of the loss by `x`, and has the shape of `x`. There are N nodes, E edges,
d hidden features, K layers, M heads and C classes.

Edge `e` carries a message from node `graph.sources[e]` to node `graph.targets[e]`. Each edge is
stored in both directions, and each node has a self-loop.

| | Gives |
|---|---|
| `graph.n_nodes`, `graph.n_edges` | N and E |
| `graph.edges_into(i)` | the slice of edges whose target is node i |
| `graph.sum_by_target(values)` | (E, ...) added up for each target: (N, ...) |
| `graph.matrix(values)` | the sparse (N, N) matrix with `values[e]` at (target, source) |
| `graph.reverse` | for each edge, the number of the one that runs the other way |
"""

TESTS = '''\
"""One test an exercise. `pytest -k NAME` runs one."""

from pathlib import Path

import pytest

from ngat_np import exercises

HERE = Path(__file__).parent


@pytest.mark.parametrize("name", exercises.names(HERE))
def test_exercise(name):
    result = exercises.check(HERE, name)[name]
    if not result.passed:
        pytest.fail(str(result), pytrace=False)
'''

SETUP = """\
#!/usr/bin/env bash
# Gradescope runs this once, to build the image. ngat_np itself comes with the zip.
set -euo pipefail
root="${AUTOGRADER_DIR:-/autograder}"

# The default image, Ubuntu 22.04, has Python 3.10, and ngat_np needs 3.11.
python=python3
"$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' || python=python3.11
if ! "$python" -c 'import ensurepip' 2>/dev/null; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y "$python" "$python-venv"
fi
"$python" -m venv "$root/venv"
"$root/venv/bin/python" -m pip install --quiet --no-cache-dir \\
    numpy scipy pooch tqdm threadpoolctl numba matplotlib pandas networkx
"""

RUN_AUTOGRADER = """\
#!/usr/bin/env bash
set -euo pipefail
cd "${AUTOGRADER_DIR:-/autograder}"
export PYTHONPATH="$PWD/source" OPENBLAS_NUM_THREADS=1
exec "${AUTOGRADER_PYTHON:-$PWD/venv/bin/python}" -m ngat_np.exercises.gradescope
"""
