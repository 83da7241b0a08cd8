"""DeepWalk by PecanPy's walks and gensim, for walks.py: walks_peer.py FOLDER WALKS THREADS

It imports nothing of ours, since PecanPy 2.0.9 needs an environment with NumPy 1.
"""

import json
import sys
import time
from pathlib import Path

import numba
import numpy as np
from gensim.models import Word2Vec
from pecanpy.pecanpy import FirstOrderUnweighted

if __name__ == "__main__":
    folder, per_node, threads = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    numba.set_num_threads(threads)
    walker = FirstOrderUnweighted(workers=threads, random_state=0)
    walker.read_edg(str(folder / "edges.tsv"), weighted=False, directed=False)
    start = time.perf_counter()
    walks = walker.simulate_walks(per_node, 39)  # steps, so 40 nodes
    walked = time.perf_counter()
    model = Word2Vec(
        walks, vector_size=128, window=10, sg=1, min_count=0, epochs=1, workers=threads
    )
    seconds = {"walks": walked - start, "training": time.perf_counter() - walked}
    np.save(folder / "peer.npy", model.wv[[str(node) for node in range(walker.num_nodes)]])
    print(json.dumps(seconds))
