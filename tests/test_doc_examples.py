"""The Python examples on the pages about tasks and samplers run as they stand."""

import re
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[1] / "docs"


@pytest.mark.filterwarnings("error::ngat_np.InputWarning")
@pytest.mark.parametrize(
    "page",
    [
        "sampling.md",
        "links.md",
        "recommending.md",
        "whole-graphs.md",
        "labels.md",
        "edge-features.md",
        "embeddings.md",
        "molecules.md",
    ],
)
@pytest.mark.slow
def test_the_example_trains(page):
    names = {}
    exec(
        "\n".join(re.findall(r"```python\n(.*?)```", (DOCS / page).read_text("utf-8"), re.S)), names
    )
    run = names.get("run") or names["runs"][0]
    assert min(run.history.train_loss) < run.history.train_loss[0]


@pytest.mark.filterwarnings("error::ngat_np.InputWarning")
@pytest.mark.parametrize("page", ["watching.md", "comparing.md"])
def test_the_example_draws(page):
    names = {}
    for block in re.findall(r"```python\n(.*?)```", (DOCS / page).read_text("utf-8"), re.S):
        exec(block, names)
    assert names["figure"].axes[0].lines
