"""How close `edge_dot` and `aggregate` come to the machine's limits: python benchmarks/hardware.py

Each does 2 d operations an edge. We count as its traffic every neighbour's row, the edge's source
and number, and each node's own row. The limits are BLAS on a large product, and NumPy's maximum of
an array that fits in no cache, both on every core.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from measure import in_turn, repeated

import ngat_np as ng
from ngat_np.data import synthetic
from ngat_np.studies.paper.tables import markdown
from ngat_np.threads import thread_count

WIDTH, SIDE, BYTES = 32, 2048, 2**30


def main() -> None:
    """Print each op's rates, and their shares of the limits."""
    graphs = {name: ng.load(name).graph for name in ("cora", "physics")}
    graphs["a million nodes"] = synthetic(10**6, 10**7).graph
    ops, rng, cores = ng.get_backend("numba"), np.random.default_rng(0), thread_count()
    square, large = rng.random((SIDE, SIDE), np.float32), np.ones(BYTES // 4, np.float32)
    with ops.training(None), ThreadPoolExecutor(cores) as pool:
        halves, rows = np.array_split(large, cores), np.array_split(square, cores)
        timers = {
            "memory": repeated(lambda: list(pool.map(np.max, halves)), 2),
            "arithmetic": repeated(lambda: list(pool.map(lambda x: x @ square, rows)), 2),
        }
        for name, graph in graphs.items():
            z, _ = ops.relu(rng.random((graph.n_nodes, WIDTH), np.float32))  # which aligns it
            weights, times = rng.random(graph.n_edges, np.float32), 10**7 // graph.n_edges + 1
            timers[name, "edge_dot"] = repeated(lambda g=graph, z=z: ops.edge_dot(g, z, z), times)
            timers[name, "aggregate"] = repeated(
                lambda g=graph, w=weights, z=z: ops.aggregate(g, w, z), times
            )
        seconds = in_turn(timers, 5)
    most_bytes, most_flops = BYTES / seconds.pop("memory"), 2 * SIDE**3 / seconds.pop("arithmetic")
    print(f"Limits: {most_bytes / 1e9:.0f} GB/s, {most_flops / 1e9:.0f} GFLOP/s")
    table = []
    for (name, op), spent in seconds.items():
        edges, nodes = graphs[name].n_edges, graphs[name].n_nodes
        traffic, flops = 4 * (edges * (WIDTH + 2) + nodes * WIDTH), 2 * WIDTH * edges
        rates = (traffic / spent, most_bytes), (flops / spent, most_flops)
        table.append([name, f"`{op}`", *(f"{x / 1e9:.0f} ({x / most:.0%})" for x, most in rates)])
    print(markdown(["Graph", "Op", "GB/s", "GFLOP/s"], table))


if __name__ == "__main__":
    main()
