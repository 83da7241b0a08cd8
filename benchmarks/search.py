"""Choose the recipes' settings on validation data: python benchmarks/search.py [STAGE ...]

The test labels are removed before training. Rows go to figures/search.csv, so the search
resumes, and with all rows there it only prints each stage's ranking.
"""

import sys
from pathlib import Path

import numpy as np
from gcnii import GCNII
from search_stages import STAGES
from search_stages_baselines import BASELINE_STAGES
from search_stages_plus import PLUS_STAGES
from search_stages_spectral import SPECTRAL_STAGES
from search_variants import VARIANTS

from ngat_np.models import MODELS
from ngat_np.settings import Recipe
from ngat_np.studies.paper.beyond import scores
from ngat_np.studies.sweep import Job, Results, Runner, run_missing

ALL_STAGES = (
    {name: ([name if name in MODELS else "p-ngat"], *stage) for name, stage in STAGES.items()}
    | PLUS_STAGES
    | BASELINE_STAGES
    | SPECTRAL_STAGES
)


def main(names: list[str]) -> None:
    """Run these stages, and print their candidates from best to worst."""
    results = Results(Path(__file__).parents[1] / "figures" / "search.csv")
    for name in names or ALL_STAGES:
        models, datasets, seeds, base, candidates = ALL_STAGES[name]
        groups = {
            f"{model} {changes or ''}": [
                Job(dataset, model, Recipe(**base | changes), seed, "hidden-test")
                for dataset in datasets
                for seed in range(seeds)
            ]
            for model in models
            for changes in candidates
        }
        run_missing(sum(groups.values(), []), results, Runner(classes=VARIANTS | {"gcnii": GCNII}))
        print(f"\n{name}: validation score on {', '.join(datasets)}, {seeds} seeds; epochs")
        lines = []
        for label, group in groups.items():
            rows = [results[job] for job in group]
            epochs = np.mean([row["epochs_run"] for row in rows])
            lines.append(f"{scores(rows, 'val').mean():6.2f} {epochs:5.0f}  {label}")
        print(*sorted(lines, reverse=True), sep="\n", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
