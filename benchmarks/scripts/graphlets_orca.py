"""Count one graph's graphlets with a build of ORCA, and print the orbit sums and CPU seconds."""

import json
import sys
import time
from itertools import pairwise

import numpy as np

path, k, build = sys.argv[1], int(sys.argv[2]), sys.argv[3]
edges = np.ascontiguousarray(np.load(path), int)
n = int(edges.max()) + 1
if build == "networkx":
    import networkx as nx
    from orbit_count import node_orbit_counts

    graph = nx.empty_graph(n)
    graph.add_edges_from(edges.tolist())

    def orbits() -> np.ndarray:
        return node_orbit_counts(graph, k)
elif build == "C++":
    from orbit_count._orca import motif_counts

    def orbits() -> np.ndarray:
        return motif_counts("node", k, n, edges)
else:
    from orca import orca_nodes

    def orbits() -> np.ndarray:
        return orca_nodes(edges, n, graphlet_size=k)


times: list[float] = []
while len(times) < 20 and sum(times) < 0.5:
    start = time.process_time()
    totals = orbits().sum(axis=0)
    times.append(time.process_time() - start)

# Each graphlet's first orbit. A graphlet's orbits count each of its k nodes once.
FIRST = {
    4: [4, 6, 8, 9, 12, 14, 15],
    5: [15, 18, 22, 24, 27, 31, 34, 35, 39, 43, 45, 49, 51, 54, 56, 59, 62, 65, 68, 70, 72, 73],
}
memberships = [int(totals[a:b].sum()) for a, b in pairwise(FIRST[k])]
print(json.dumps({"seconds": min(times), "memberships": memberships}))
