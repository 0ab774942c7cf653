"""Graphlets.

Each time is the least of up to 20 runs. Our time is the whole call on a sparse array, checks
included, unless the row says networkx. The peer is ORCA: its C++ code as the PyPI package
orbit-count 0.1.0 builds it, and the Python port orca-graphlets 0.1.4. Each is timed in the same
run, from an array of edges in memory, and must give the same counts, modulo 2^32 because
orbit-count returns 32-bit integers that overflow at hubs. The rows beside orbit-count give both
sides the same networkx graph, with numbered nodes and no weights, and call orbit-count's public
function, `node_orbit_counts`; the others call its C++ routine alone. ORCA does more than we do,
since it counts for every node separately. At k = 5 it is left out on the other graphs with large
degrees, to keep the run short. The other peer is igraph's `motifs_randesu`, on a graph that is
already built. It lists every subgraph, so it gets only the smaller graphs. Below about a hundred
edges our time is mostly fixed, and most of that goes to making the Series.

The power-law graph is networkx's `powerlaw_cluster_graph(20000, 5, 0.5, seed=1)`, with 99,957
edges. Other graphs come from GRAPHINFER_BENCH_DATA, if it holds them. The graph of ten million
edges is synthetic, with a million nodes and hubs (an end's chance falls as its rank to the power
-0.5). It is counted in a fresh process, whose peak memory includes building the graph. Lifting is
timed on two million samples, intervals included.
"""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

import graphinfer as gi
from benchmarks.harness import Row, run_igraph, run_script, seconds

EXTRA = (
    "flomarriage molecule ecoli2 faux.mesa.high faux.magnolia.high ia-email-univ polblogs "
    "as-caida facebook"
).split()


def least(count: partial, array: sparse.csr_array) -> float:
    return seconds(count, 20 if array.nnz < 2e4 else 3)


def counted(name: str, graph: nx.Graph, k: int) -> tuple[str, sparse.csr_array, pd.Series, float]:
    """Return the job's name, the graph as an array, our counts and our time."""
    array = nx.to_scipy_sparse_array(graph, weight=None)
    count = partial(gi.graphlets.count, array, k)
    return f"count, k = {k}, {name}", array, count(), least(count, array)


def beside_igraph(name: str, graph: nx.Graph, k: int) -> Row:
    job, array, counts, ours = counted(name, graph, k)
    shapes = [nx.to_numpy_array(gi.graphlets.shape(one), dtype=int) for one in counts.index]
    peer = run_igraph("graphlets", sparse.triu(array), shapes=shapes)
    assert counts.tolist() == peer["answer"], job
    return Row(job, ours, peer="igraph", theirs=peer["seconds"], target=2)


def timed(name: str, graph: nx.Graph, k: int, build: str = "", target: float = 2) -> Row:
    job, array, counts, ours = counted(name, graph, k)
    if build == "networkx":
        graph = nx.empty_graph(len(graph))
        graph.add_edges_from(np.transpose(sparse.triu(array).nonzero()).tolist())
        job, ours = f"{job}, from networkx", least(partial(gi.graphlets.count, graph, k), array)
    if not build:
        return Row(job, ours)
    with TemporaryDirectory() as folder:
        path = Path(folder, "edges.npy")
        np.save(path, np.transpose(sparse.triu(array).nonzero()))
        peer = run_script("graphlets_orca.py", path, k, build, peer="orca")
    assert not ((k * counts - peer["memberships"]) % 2**32).any(), job
    label = {"C++": "C++ ORCA", "networkx": "orbit-count", "Python": "orca-graphlets"}[build]
    return Row(job, ours, peer=label, theirs=peer["seconds"], target=target)


def other_graphs() -> Iterator[tuple[str, nx.Graph]]:
    yield "karate", nx.karate_club_graph()
    yield "Les Miserables", nx.les_miserables_graph()
    yield "uniform random, 20,000 nodes", nx.gnm_random_graph(20_000, 100_000, seed=1)
    yield "dense random, 300 nodes", nx.gnp_random_graph(300, 0.4, seed=1)
    for name in EXTRA:
        path = Path(os.environ.get("GRAPHINFER_BENCH_DATA", ""), name, "edges.csv")
        if path.exists():
            yield name, nx.from_pandas_edgelist(pd.read_csv(path))


def igraph_rows() -> Iterator[Row]:
    for k in (4, 5):
        yield beside_igraph("karate", nx.karate_club_graph(), k)
        yield beside_igraph("Les Miserables", nx.les_miserables_graph(), k)
        yield beside_igraph("uniform random, 500 nodes", nx.gnm_random_graph(500, 2500, seed=1), k)
    graph = nx.powerlaw_cluster_graph(1000, 5, 0.5, seed=1)
    yield beside_igraph("power law, 1,000 nodes", graph, 4)


def rows() -> Iterator[Row]:
    graph = nx.powerlaw_cluster_graph(20_000, 5, 0.5, seed=1)
    four = timed("power law", graph, 4, "C++", 3)
    yield four
    yield timed("power law", graph, 4, "Python", 100)
    yield timed("power law", graph, 5, "C++", 10)
    ours = seconds(partial(gi.graphlets.count, graph, 4))
    yield Row("count, k = 4, power law, from networkx", ours, peer=four.peer, theirs=four.theirs)
    yield timed("power law", graph, 4, "networkx")

    for name, other in other_graphs():
        yield timed(name, other, 4, "C++")
        quick = sum(degree**3 for _, degree in other.degree) < 5e7
        yield timed(name, other, 5, "C++" if quick else "")
        yield timed(name, other, 4, "networkx")
        if other.number_of_edges() < 2000:
            yield timed(name, other, 5, "networkx")
    yield timed("three hubs that share 100,000 leaves", nx.complete_bipartite_graph(3, 10**5), 5)

    yield from igraph_rows()

    large = run_script("graphlets_large.py")
    yield Row("count, k = 4, ten million edges", large["seconds"])
    yield Row("count, k = 4, ten million edges: memory", large["gigabytes"], "GB", target=4)

    array = nx.to_scipy_sparse_array(graph)
    for k, start in (
        (3, "balanced"),
        (4, "balanced"),
        (4, "degree"),
        (5, "balanced"),
        (6, "balanced"),
    ):
        lift = partial(gi.graphlets.estimate, array, k, start=start, rng=1, workers=1)
        lift()
        yield Row(
            f"estimate, k = {k}, {start} start, power law",
            2 / seconds(partial(lift, n_samples=2_000_000), 2),
            "million samples/s",
            target=3 if k == 4 else None,
            higher_is_better=True,
        )
