"""Resampling on two cores.

These are wall-clock times, the medians of seven runs with each function's `workers` set to 1 and
to 2 in turn. BLAS may use as many threads, as it does on a user's machine. The scan, the epidemics
and the lifting run on a graph of 20,000 nodes with hubs. The comparisons are of graphs of 600 nodes
and density 0.1, and the ERGM is of 100 nodes. Checking and converting the input, and fitting the
observed graphs, take one core, so short jobs gain less.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial

import networkx as nx
import numpy as np
from threadpoolctl import threadpool_limits

import graphinfer as gi
from benchmarks.harness import Row, in_turns, seconds


def _on(cores: int, job: Callable[..., object]) -> float:
    with threadpool_limits(cores, "blas"):
        return seconds(partial(job, rng=1, workers=cores), 1, time.perf_counter)


def rows() -> Iterator[Row]:
    G, H = (nx.to_scipy_sparse_array(nx.gnp_random_graph(600, 0.1, seed=s)) for s in (1, 2))
    big = nx.to_scipy_sparse_array(nx.barabasi_albert_graph(20_000, 4, seed=1))
    cases = np.random.default_rng(1).poisson(0.5, 20_000)
    rates = {"transmission": 0.3, "recovery": 3, "background": 0.1}
    model = (100, "edges + triangle", [-1, 0.02])
    jobs = {
        "`scan.hotspots`": partial(gi.scan.hotspots, big, cases, n_resamples=4999),
        "`sis.simulate`": partial(gi.sis.simulate, {1: big}, **rates, n_runs=500),
        "`graphlets.estimate`": partial(gi.graphlets.estimate, big, 4, n_samples=4_000_000),
        "`ergm.simulate`": partial(gi.ergm.simulate, *model, n_samples=10_000),
        "`compare.two_sample`": partial(gi.compare.two_sample, G, H),
        "`compare.two_sample`, blocks, 199 resamples,": partial(
            gi.compare.two_sample, G, H, model="blocks", n_resamples=199
        ),
        "`compare.matched`": partial(gi.compare.matched, G, H),
        "`compare.matched`, 199 resamples,": partial(gi.compare.matched, G, H, n_resamples=199),
    }
    for name, job in jobs.items():
        job()  # Compile.
        one, two = in_turns(partial(_on, 1, job), partial(_on, 2, job))
        yield Row(f"{name} on two cores", two, peer="one core", theirs=one, target=1.7)
