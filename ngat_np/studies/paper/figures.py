"""The paper's figures, from finished runs."""

import numpy as np
from matplotlib.figure import Figure

from ngat_np import claims
from ngat_np.plots import results
from ngat_np.studies.paper.tables import Runs, accuracies, axis, name


def fig4(runs: Runs) -> Figure:
    """Accuracy against the number of labels."""
    counts = axis(runs, 1)
    lines = {
        f"{name(arm.model)}, {arm.recipe}": [accuracies(runs[arm, count]) for count in counts]
        for arm in axis(runs, 0)
    }
    return results.by_labels(counts, lines)


def fig5(runs: Runs) -> Figure:
    """Accuracy and oversmoothing against depth."""
    depths = axis(runs, 2)

    def panels(key: str, trained: bool, scale: int = 1) -> dict[str, results.Lines]:
        return {
            name(dataset): {
                name(model): [
                    scale * np.array([run[key] for run in runs[dataset, model, depth, trained]])
                    for depth in depths
                ]
                for model in axis(runs, 1)
            }
            for dataset in axis(runs, 0)
        }

    rows = {
        "test accuracy (%)": panels("test_accuracy", True, 100),
        "mean cosine distance\nafter one epoch": panels("spread", False),
        "mean cosine distance\nafter training": panels("spread", True),
    }
    return results.by_depth(depths, rows)


def fig6(runs: Runs) -> Figure:
    """t-SNE and layer importance of deep P-NGATs."""
    rows = {}
    for (depth,), found in runs.items():
        accuracy, details = accuracies(found), [run["details"] for run in found]
        title = (
            f"{depth} layers: {accuracy.mean():.1f} ± {accuracy.std(ddof=1):.1f}%, "
            f"{len(found)} runs\n(the paper's claim: {claims.DEEP[depth]}%)"
        )
        mean = np.array([one["mean"] for one in details])
        rows[title] = details[0]["tsne"], np.array(details[0]["eq11"]), mean
    return results.deep_models(rows)
