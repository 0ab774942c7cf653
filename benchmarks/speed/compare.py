"""Two-sample tests.

Every test has 199 resamples, and our times include choosing and checking the model. The peer is
graspologic's `latent_distribution_test` in two dimensions, or `latent_position_test` for matched
nodes. It permutes embedded points, where our model-based tests refit two graphs in every resample.

The graphs are synthetic. Each pair comes from two different sources, and at 1,000 nodes both tools
must reject. The tests use different statistics, so their p-values are not expected to agree.
"""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np

import graphinfer as gi
from benchmarks import network_pairs as sources
from benchmarks.harness import Row, run_script, seconds

PEER = "graspologic 3.4.4"
OPTIONS = {"n_resamples": 199, "rng": 1, "workers": 1}
#: The pair of graphs, the model, and the least speed-up that is asked of it.
JOBS = [
    ("blocks_200", "densities", None),
    ("blocks_200", "blocks", None),
    ("plane_200", "euclidean", None),
    ("blocks_1000", "densities", 20),
    ("blocks_1000", "blocks", 3),
    ("plane_1000", "densities", 20),
    ("plane_1000", "euclidean", 1),
]


def pair(scenario: str, n: int) -> np.ndarray:
    rng = np.random.default_rng(n)
    return np.array([sources.graph(source(n, rng), rng) for source in sources.SCENARIOS[scenario]])


def rows() -> Iterator[Row]:
    pairs = {
        f"{name}_{n}": pair(scenario, n)
        for name, scenario in (("blocks", "sbm_prop"), ("plane", "lsm_two"))
        for n in (200, 1000)
    }
    pairs["matched_200"] = pairs["blocks_200"]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "pairs.npz"
        np.savez(path, warm_up=pair("sbm_prop", 50), **pairs)
        theirs = run_script("compare_graspologic.py", path, *pairs, peer="graspologic")

    for name, model, target in JOBS:
        test = partial(gi.compare.two_sample, *pairs[name], model=model, **OPTIONS)
        rejected = test(n_resamples=19).rejected
        assert target is None or (rejected and theirs[name]["pvalue"] <= 0.05), name
        source, n = name.split("_")
        job = f"{model} test, {int(n):,} nodes from a {source.rstrip('s')} model"
        yield Row(job, seconds(test, 1), peer=PEER, theirs=theirs[name]["seconds"], target=target)
    graphs = [nx.from_numpy_array(matrix, edge_attr=None) for matrix in pairs["blocks_1000"]]
    yield Row(
        "densities test, 1,000 nodes as networkx graphs",
        seconds(partial(gi.compare.two_sample, *graphs, **OPTIONS)),
        peer=PEER,
        theirs=theirs["blocks_1000"]["seconds"],
        target=20,
    )
    yield Row(
        "matched test, 200 nodes",
        seconds(partial(gi.compare.matched, *pairs["matched_200"], **OPTIONS)),
        peer=PEER,
        theirs=theirs["matched_200"]["seconds"],
    )
    for name, (time, memory) in run_script("compare_large.py").items():
        job = f"densities test, 100,000 nodes of mean degree 10, {name}"
        yield Row(job, time)
        yield Row(f"{job}: peak memory", memory, "MB", note="an n-by-n array of bits is 1,250 MB")
