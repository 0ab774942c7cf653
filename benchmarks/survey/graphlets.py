"""Graphlets."""

from functools import partial

import networkx as nx

import graphinfer as gi
from benchmarks.survey import NO_GRAPH, Case, Input


def sampling(k: int, start: str, given: Input) -> partial:
    """Take 100 samples for each node."""
    samples = 100 * given.size
    return partial(gi.graphlets.estimate, given.graph(), k, n_samples=samples, start=start, rng=1)


def one_set(given: Input) -> partial:
    nodes = list(nx.bfs_tree(given.network(), 0, depth_limit=2))[:4]
    return partial(gi.graphlets.lifting_probability, given.graph(), nodes)


def densities(_: Input) -> partial:
    counts = {f"G{i}": 1000 - i for i in range(30)}
    return partial(gi.graphlets.convert, counts, to="density", n=100)


HUBS = (("hubs", "array"),)
CASES = [
    Case("graphlets.count, k = 3", lambda x: partial(gi.graphlets.count, x.graph(), 3), 2000),
    Case("graphlets.count, k = 4", lambda x: partial(gi.graphlets.count, x.graph(), 4), 2000),
    Case("graphlets.count, k = 5", lambda x: partial(gi.graphlets.count, x.graph(), 5), 2000),
    Case("graphlets.estimate, k = 4", partial(sampling, 4, "balanced"), 2000),
    Case("graphlets.estimate, k = 6", partial(sampling, 6, "balanced"), 2000, inputs=HUBS),
    Case("graphlets.estimate, by walks", partial(sampling, 4, "walk"), 2000, inputs=HUBS),
    Case("graphlets.lifting_probability", one_set, 2000),
    Case(
        "graphlets.lifting_probabilities",
        lambda x: partial(gi.graphlets.lifting_probabilities, x.graph(), 3),
        100,
    ),
    Case("graphlets.convert", densities, 0, inputs=NO_GRAPH),
    Case("graphlets.catalogue", lambda _: partial(gi.graphlets.catalogue, 6), 0, inputs=NO_GRAPH),
    Case("graphlets.shape", lambda _: partial(gi.graphlets.shape, "G141"), 0, inputs=NO_GRAPH),
]
