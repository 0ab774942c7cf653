"""The public functions of `graphinfer.compare`. Models are fitted whether they suit or not."""

from functools import partial
from typing import Any

import numpy as np

import graphinfer as gi
from benchmarks.survey import NO_GRAPH, Case, Input

#: For tests beside whose resamples converting a graph costs little.
THREE = (("sparse", "networkx"), ("hubs", "array"), ("dense", "array"))


def two_sample(x: Input, **options: Any) -> partial:
    return partial(gi.compare.two_sample, x.graph(1), x.graph(2), rng=1, **options)


def model(name: str, size: int, resamples: int, **options: Any) -> Case:
    label = ", ".join([name, *options.values(), f"{resamples} resamples"])
    prepare = partial(two_sample, model=name, n_resamples=resamples, check_fit=False, **options)
    return Case(f"compare.two_sample, {label}", prepare, size, inputs=THREE)


def matched(x: Input) -> partial:
    return partial(gi.compare.matched, x.graph(1), x.graph(2), rng=1)


def groups(x: Input, **options: Any) -> partial:
    graphs = [Input(40, x.kind, x.form).graph(seed) for seed in range(x.size)]
    return partial(gi.compare.groups, graphs[::2], graphs[1::2], rng=1, **options)


def graphon_distance(x: Input) -> partial:
    halves = np.random.default_rng(1).random((2, x.size, x.size)) / 2
    return partial(gi.compare.graphon_distance, *(halves + halves.swapaxes(1, 2)))


def density_distance(x: Input) -> partial:
    densities = np.random.default_rng(1).dirichlet(np.ones(x.size), 2)
    return partial(gi.compare.density_distance, *densities, 1.0, kind="kl")


def plane(x: Input) -> partial:
    z = np.random.default_rng(1).normal(size=(x.size, 2)) @ [1, 1j]
    return partial(gi.compare.Plane(hyperbolic=True).kernel, z[:, None], z, 0.5)


CASES = [
    Case("compare.two_sample", two_sample, 300),
    Case(
        "compare.two_sample, beyond density",
        partial(two_sample, beyond_density=True),
        300,
        inputs=THREE,
    ),
    model("blocks", 100, 99),
    model("graphon", 100, 99),
    model("graphon", 100, 59, distance="infimum_l2"),
    model("euclidean", 50, 59),
    model("hyperbolic", 50, 59),
    Case("compare.matched", matched, 60),
    Case("compare.groups", groups, 100, "graphs", THREE),
    Case("compare.groups, unmatched", partial(groups, matched=False), 100, "graphs", THREE),
    Case("compare.simplify", lambda x: partial(gi.compare.simplify, x.graph()), 1000),
    Case("compare.graphon_distance", graphon_distance, 4, "steps", NO_GRAPH),
    Case("compare.density_distance", density_distance, 10_000, "points", NO_GRAPH),
    Case("compare.Plane.kernel", plane, 100, "points", NO_GRAPH),
]
