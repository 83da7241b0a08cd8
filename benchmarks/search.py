"""Choose the recipes' settings on validation data: python benchmarks/search.py [STAGE ...]

The test labels are removed before training. Rows go to figures/search.csv, so the search
resumes, and with all rows there it only prints each stage's ranking.
"""

import sys
from pathlib import Path

import numpy as np
from search_stages import STAGES

from ngat_np.models import MODELS
from ngat_np.settings import Recipe
from ngat_np.training.sweep import Bench, Job, Results, run_missing


def main(names: list[str]) -> None:
    """Run these stages, and print their candidates from best to worst."""
    results = Results(Path(__file__).parents[1] / "figures" / "search.csv")
    for name in names or STAGES:
        datasets, seeds, base, candidates = STAGES[name]
        model = name if name in MODELS else "p-ngat"
        groups = [
            [
                Job(dataset, model, Recipe(**base | changes), seed, "hidden-test")
                for dataset in datasets
                for seed in range(seeds)
            ]
            for changes in candidates
        ]
        run_missing([job for group in groups for job in group], results, Bench())
        print(f"\n{name}: validation accuracy on {', '.join(datasets)}, {seeds} seeds; epochs")
        means = [
            [
                np.mean([results[job][key] for job in group])
                for key in ("val_accuracy", "epochs_run")
            ]
            for group in groups
        ]
        for (accuracy, epochs), changes in sorted(zip(means, candidates), key=lambda x: -x[0][0]):
            print(f"{100 * accuracy:6.2f} {epochs:5.0f}  {changes or 'the base'}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
