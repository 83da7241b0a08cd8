"""Check the PyTorch Geometric code that notebook 19 shows: python benchmarks/notebook_peer.py

It has to give the walkthrough's gradients from the same weights. Needs the extra `bench`.
"""

import json
from pathlib import Path

import numpy as np
import torch

import ngat_np as ng
from ngat_np import walkthrough
from ngat_np.ops.cross_entropy import cross_entropy, cross_entropy_backward

NOTEBOOK = Path(__file__).parents[1] / "notebooks" / "19_from_here_to_autograd.ipynb"


def shown_code() -> dict:
    """The names that the cell tagged `pytorch` defines."""
    cells = json.loads(NOTEBOOK.read_text("utf-8"))["cells"]
    (cell,) = (cell for cell in cells if "pytorch" in cell["metadata"].get("tags", ()))
    exec("".join(cell["source"][1:-1]), names := {})  # between the lines of backticks
    return names


def main() -> None:
    """Print each gradient's relative difference, and fail if one is more than rounding."""
    data, rng, shown = ng.load("synthetic"), np.random.default_rng(0), shown_code()
    rows, graph = data.split.train, data.graph
    params = {  # away from the identity, which would hide a transpose
        name: param + rng.normal(0, 0.1, param.shape).astype(np.float32)
        for name, param in walkthrough.initial_params(data, rng).items()
    }
    logits, cache = walkthrough.forward(params, data, rows, rng=None)
    d_logits = cross_entropy_backward(1.0, cross_entropy(logits, data.labels[rows])[1])
    ours = walkthrough.backward(d_logits, cache, data, rows)

    edge_index = np.stack([graph.sources, graph.targets]).astype(int)
    inputs = map(torch.tensor, (data.features.toarray(), edge_index, rows, data.labels))
    theirs = shown["gradients"](shown["NGAT"](params).eval(), *inputs)
    for name, grad in ours.items():
        error = np.linalg.norm(grad - theirs[name].numpy()) / np.linalg.norm(grad)
        print(f"{name:10}  {error:.0e}")
        if not error < 1e-4:
            raise SystemExit("The notebook's code computes something else.")


if __name__ == "__main__":
    main()
