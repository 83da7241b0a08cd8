"""The tables on recommending in docs/links.md: python benchmarks/recommending.py [trials]

`trials` compares models and settings on the validation links alone. Finished runs are kept.
"""

import sys
import time
from functools import cache

import numpy as np
from joblib import Memory
from measure import kept, mean_and_spread

import ngat_np as ng
from ngat_np.data.links import pair_numbers, without_links
from ngat_np.studies.paper.tables import markdown

SHARES, SEEDS = (1.0, 0.3, 0.1), 3
TRIALS = {
    "`lightgcn`": {},
    "with one rival (BPR)": {"negatives": 1},
    "`gae`": {"model": "gae", "epochs": 20},
    "`p-ngat`": {"model": "p-ngat", "epochs": 20},
}
remembered = Memory(kept("recommending"), verbose=0).cache


@cache
def thinned(share: float) -> ng.Dataset:
    """MovieLens with a random share of its ratings."""
    data = ng.load("movielens")
    ends = data.graph.sources, data.graph.targets
    links = np.random.default_rng(0).permutation(pair_numbers(*ends)[ends[0] < ends[1]])
    return without_links(data, links[round(share * len(links)) :])


@remembered
def trial(share: float, settings: dict) -> float:
    """Validation recall with seed 0."""
    return ng.fit(thinned(share), threads=1, **settings).val_recall


@remembered
def result(share: float, seed: int) -> dict[str, float]:
    """Test scores of the default and of the baselines, and the processor time of the training."""
    data, start = thinned(share), time.process_time()
    run = ng.fit(data, seed=seed, threads=1)
    seconds, rules = time.process_time() - start, ng.assess(run).baselines
    return {
        "recall": run.test_recall,
        "popular: recall": rules["popular"]["recall"],
        "NDCG": run.test_ndcg,
        "popular: NDCG": rules["popular"]["ndcg"],
        "AUC": run.test_auc,
        "degree product: AUC": rules["degree_product"]["auc"],
        "seconds": seconds,
    }


if __name__ == "__main__":
    ng.fit(thinned(SHARES[-1]), epochs=1, threads=1)  # so that compiling is not timed
    for share in SHARES[:2] if sys.argv[1:] == ["trials"] else SHARES:
        if sys.argv[1:] == ["trials"]:
            rows = [[name, f"{100 * trial(share, its):.1f}"] for name, its in TRIALS.items()]
        else:
            runs = [result(share, seed) for seed in range(SEEDS)]
            seconds = np.mean([run.pop("seconds") for run in runs])
            rows = [[name, mean_and_spread([run[name] for run in runs])] for name in runs[0]]
            rows.append(["seconds", f"{seconds:.0f}"])
        print(markdown([f"{share:.0%} of the ratings", ""], rows), flush=True)
