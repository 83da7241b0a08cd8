"""What sampling costs and saves: python benchmarks/sampling.py [PART ...]

The parts are accuracy, size and race. The first can be stopped and resumed; the others need an
idle machine.
"""

import sys
from dataclasses import replace

import numpy as np
from measure import in_turn, kept, mean_and_spread, python, repeated

import ngat_np as ng
from ngat_np.data.splits import random_split
from ngat_np.kernels.runtime.memory import recycling
from ngat_np.samplers import SAMPLERS
from ngat_np.studies.paper.tables import markdown, name
from ngat_np.tasks.nodes import Nodes
from ngat_np.threads import use_threads
from ngat_np.training.loop import descend

SEEDS = {"cora": 5, "pubmed": 10, "physics": 3}
_FIT = """
import sys, ngat_np as ng
ng.fit(ng.data.synthetic(10**6, 10**7, 0), sampler=sys.argv[1], epochs=3)
"""


def accuracy() -> None:
    """Test accuracy of P-NGAT with the default recipe."""
    rows, samplers = [], ["none", *SAMPLERS]
    for dataset, seeds in SEEDS.items():
        runs = ng.sweep(dataset, seeds=range(seeds), sampler=samplers, out=kept("sampling.csv"))
        cells = [mean_and_spread(runs.test_accuracy[runs.sampler == one]) for one in samplers]
        rows.append([name(dataset), str(seeds), *cells])
    print(markdown(["Data set", "Runs", "Full batch", *SAMPLERS], rows))


def size() -> None:
    """Peak memory on a million nodes, and a step's time there against a tenth of the size."""
    for sampler in ("none", "neighbour"):
        print(f"sampler {sampler}: {python('-c', _FIT, sampler).megabytes:,.0f} MB", flush=True)

    def timer(n: int):
        data = ng.data.synthetic(n, 10 * n, 0)
        model = ng.fit(data, sampler="neighbour", epochs=1).model
        steps = -(-len(data.split.train) // model.recipe.batch_size)
        stage = model.stages()[0]._replace(epochs=1000)
        epochs = descend(Nodes(model, data, 0), stage, np.random.default_rng(0))
        return lambda: [seconds / steps for seconds in repeated(lambda: next(epochs), 5)()]

    with use_threads(None), recycling():
        small, large = in_turn({n: timer(n) for n in (10**5, 10**6)}, 5).values()
    print(f"a step: {1e3 * small:.0f} ms and {1e3 * large:.0f} ms, {large / small:.2f} times")


class Reached(Exception):
    """Ends a training that is good enough."""


def race(goal: float = 0.9, limit: float = 45) -> None:
    """Seconds of training and validation until the validation accuracy reaches the goal."""
    few = ng.data.synthetic(10**6, 10**7, 0)
    many = replace(few, split=random_split(few.labels, 0, (10_000, 500, 0)))

    def watch(run) -> None:
        if run.val_accuracy >= goal or sum(run.history.seconds) > limit:
            raise Reached(run)

    for data in (few, many):
        for sampler in ("none", *SAMPLERS):
            try:
                run = ng.fit(data, sampler=sampler, monitor="accuracy", on_epoch=watch)
            except Reached as end:
                (run,) = end.args
            print(
                f"{len(data.split.train):,} labels, {sampler}: {run.val_accuracy:.1%} after "
                f"{run.epochs} epochs and {sum(run.history.seconds):.0f} s",
                flush=True,
            )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, size, race)}
    for part in sys.argv[1:] or parts:
        parts[part]()
