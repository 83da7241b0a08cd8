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

"""

NOTATION = """\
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

NOTEBOOK_INTRO = """\
# Train a graph attention network by hand

Each exercise gives a forward pass. Write its backward in place of `raise NotImplementedError`, and
run the cell below it: it checks your answer and names the likely mistake. Hand in this notebook.

Loops are as welcome as one-liners, and you may add to a forward's cache, or add cells of your own.
Calling the package's solution of the same exercise, or finite differences, is flagged.

"""

NOTEBOOK_SETUP = """\
# If ngat_np is missing, as on Colab, upload its wheel and run: %pip install ngat_np-*.whl
from IPython.display import display

from ngat_np import exercises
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

packages="numpy scipy pooch tqdm threadpoolctl numba matplotlib pandas networkx filelock"
umask 022  # students' code runs as another user, who has to read all this

# ngat_np needs 3.11. Ubuntu 22.04 has 3.10, and its package python3.11 is a release candidate.
fit='import sys, ensurepip; v = sys.version_info; sys.exit(v < (3, 11) or v[3] != "final")'
for python in python3 python3.13 python3.12 python3.11; do
    if "$python" -c "$fit" 2>/dev/null && "$python" -m venv "$root/venv"; then
        "$root/venv/bin/python" -m pip install --quiet --no-cache-dir $packages
        exit
    fi
done

# No such Python: let uv fetch one. That needs only some pip, from the image's package manager.
if ! python3 -m pip --version >/dev/null 2>&1; then
    if command -v apt-get >/dev/null; then
        apt-get update
        DEBIAN_FRONTEND=noninteractive apt-get install -y python3-pip
    else
        "$(command -v dnf || command -v microdnf || command -v yum)" install -y python3-pip
    fi
fi
python3 -m pip install --quiet --target "$root/pip" pip  # an old pip cannot read uv's wheel
PYTHONPATH="$root/pip" python3 -m pip install --quiet --target "$root/uv" uv
export UV_PYTHON_INSTALL_DIR="$root/python" UV_NO_CACHE=1
"$root/uv/bin/uv" venv --clear --python 3.12 "$root/venv"
"$root/uv/bin/uv" pip install --quiet --python "$root/venv/bin/python" $packages
"""

RUN_AUTOGRADER = """\
#!/usr/bin/env bash
cd "${AUTOGRADER_DIR:-/autograder}" || exit
mkdir -p results
chmod go-rwx results  # students' code runs as another user
chmod go-w . source
# This stands if Python cannot even start.
echo '{"score": 0, "output": "The autograder did not start. Tell your instructor.", "tests": []}' \\
    >results/results.json
export PYTHONPATH="$PWD/source" OPENBLAS_NUM_THREADS=1
"${AUTOGRADER_PYTHON:-$PWD/venv/bin/python}" -m ngat_np.exercises.gradescope
exit 0
"""
