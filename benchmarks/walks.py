"""The tables of docs/embeddings.md.

    python benchmarks/walks.py [blogcatalog] [cora] [citeseer] [pubmed]
    python benchmarks/walks.py --peer PYTHON [--walks 80]

Finished runs are kept, so it can be stopped and resumed. The second form times DeepWalk against
PecanPy and gensim, which that Python must have; the first then scores their vectors too.
"""

import argparse
import json
import subprocess
import time
from pathlib import Path

import numpy as np
from joblib import Memory
from measure import kept, mean_and_spread
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

import ngat_np as ng
from ngat_np.models.deepwalk import DeepWalk
from ngat_np.threads import thread_count

SEEDS = {"blogcatalog": 2, "cora": 3, "citeseer": 3, "pubmed": 2}
SHUFFLES = 5
FOLDER = kept("walks")
remembered = Memory(FOLDER, verbose=0).cache


@remembered
def trained(dataset: str, model: str, seed: int) -> tuple[dict[str, float], np.ndarray]:
    """The test metrics of the model with its own classifier, and its vectors."""
    data = ng.load(dataset)
    run = ng.fit(data, model, seed=seed, threads=1)
    return dict(run.test), run.model.embed(data)


@remembered
def protocol(vectors: np.ndarray, share: float) -> np.ndarray:
    """Micro- and macro-F1 on BlogCatalog, means over the shuffles: told how many labels, and not.

    Perozzi et al. fit a logistic regression for each label to a random share of the nodes. Each
    other node then gets its likeliest labels, as many as it truly has. Without that knowledge it
    gets the likeliest, and any other above the one threshold that suits the labelled nodes best.
    """
    labels, found = ng.load("blogcatalog").labels == 1, []
    for shuffle in range(SHUFFLES):
        order = np.random.default_rng(1 + shuffle).permutation(len(labels))
        train, test = np.split(order, [int(share * len(order))])
        logits = np.full(labels.shape, -np.inf)
        for k in np.flatnonzero(labels[train].any(axis=0)):
            fitted = LogisticRegression(max_iter=300).fit(vectors[train], labels[train, k])
            logits[:, k] = fitted.decision_function(vectors)
        ranks = (-logits).argsort(axis=1).argsort(axis=1)
        guesses = [(ranks == 0) | (logits > cut) for cut in np.arange(-2.5, 0.1, 0.25)]
        fits = [f1_score(labels[train], one[train], average="micro") for one in guesses]
        answers = ranks < labels.sum(axis=1, keepdims=True), guesses[np.argmax(fits)]
        found.append([
            f1_score(labels[test], one[test], average=average, zero_division=0)
            for one in answers for average in ("micro", "macro")
        ])  # fmt: skip
    return np.mean(found, axis=0)


def cells(runs: list) -> str:
    """Each column's mean over the runs, and its spread if there are several."""
    shown = (mean_and_spread(x) if len(x) > 1 else f"{100 * x[0]:.1f}" for x in zip(*runs))
    return " | ".join(shown)


def blogcatalog() -> None:
    """Micro-F1 and macro-F1: told the number of labels, and not told."""
    vectors = {}
    for model, count in ("deepwalk", SEEDS["blogcatalog"]), ("node2vec", 1):
        tests, vectors[model] = zip(*(trained("blogcatalog", model, s) for s in range(count)))
        own = [(test["micro_f1"], test["macro_f1"]) for test in tests]
        print(f"| {model}, its own classifier | {cells(own)} |", flush=True)
    first = vectors["deepwalk"][0]  # longer vectors weaken the regression's penalty
    vectors |= {f"deepwalk's first run at length {k}": [k * first] for k in (1, 3)}
    for file, name in ("ours.npy", "ours as timed"), ("peer.npy", "gensim as timed"):
        if (FOLDER / file).is_file():
            vectors[name] = [np.load(FOLDER / file)]
    for share in 0.5, 0.1:
        for name, runs in vectors.items():
            scores = cells([protocol(one, share) for one in runs])
            print(f"| {name}, {share:.0%} labelled, {len(runs)} runs | {scores} |", flush=True)


def speed(python: str, per_node: int) -> None:
    """Seconds from the graph in memory to the vectors, with the same walks a node on each side."""
    data = ng.load("blogcatalog")
    edges = np.column_stack([data.graph.sources, data.graph.targets])
    np.savetxt(FOLDER / "edges.tsv", edges[edges[:, 0] < edges[:, 1]], "%d", "\t")
    ng.fit(data, "deepwalk", task="embed", epochs=1)  # loads the kernels
    for count in dict.fromkeys([80, per_node]):  # the recipe's number too
        start = time.perf_counter()
        run = ng.fit(data, "deepwalk", task="embed", epochs=round(count / DeepWalk.starts))
        ours = time.perf_counter() - start
        print(f"ngat_np, {count} walks a node, {thread_count()} threads: {ours:.1f} s", flush=True)
    np.save(FOLDER / "ours.npy", run.model.embed(data))
    script = Path(__file__).with_name("walks_peer.py")
    command = [python, *map(str, (script, FOLDER, per_node, thread_count()))]
    theirs = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    print("PecanPy: {walks:.1f} s, gensim: {training:.1f} s".format(**theirs))
    print(f"{sum(theirs.values()) / ours:.1f} times as long")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("datasets", nargs="*", default=list(SEEDS))
    parser.add_argument("--peer", metavar="PYTHON")
    parser.add_argument("--walks", type=int, default=80)
    args = parser.parse_args()
    if args.peer:
        raise SystemExit(speed(args.peer, args.walks))
    for name in args.datasets:
        if name == "blogcatalog":
            blogcatalog()
            continue
        runs = [[trained(name, "deepwalk", seed)[0]["accuracy"]] for seed in range(SEEDS[name])]
        print(f"| {name} | {cells(runs)} |", flush=True)
