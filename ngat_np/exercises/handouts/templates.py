"""The fixed files of a folder of exercises."""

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
solution of the same exercise, or finite differences, is flagged, and your
instructor then decides on the points.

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
| `graph.sum_by_source(values)` | the same for each source |
| `graph.degrees` | (N,) the number of edges into each node, with its self-loop |
| `graph.matrix(values)` | the sparse (N, N) matrix with `values[e]` at (target, source) |
| `graph.reverse` | for each edge, the number of the one that runs the other way |
"""

NOTEBOOK_INTRO = """\
# Train a graph attention network by hand

Each exercise gives a forward pass. Write its backward in place of `raise NotImplementedError`, and
run the cell below it: it checks your answer and names the likely mistake. Hand in this notebook.

Loops are as welcome as one-liners, and you may add to a forward's cache, or add cells of your own.
Calling the package's solution of the same exercise, or finite differences, is flagged, and your
instructor then decides on the points.

"""

NOTEBOOK_SETUP = """\
# If ngat_np is missing, as on Colab, upload its wheel and run: %pip install ngat_np-*.whl
from ngat_np import exercises
"""

NOTEBOOK_END = """\
## Your mark, and training

Save this notebook, and run either of these lines in a new cell. The first runs the saved file from
the top, as grading will, and gives your mark. The second trains a network with your functions.

```python
exercises.check("homework.ipynb")
```

```python
exercises.train("homework.ipynb")
```

On Colab, first download the notebook and upload it to the session's files.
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
