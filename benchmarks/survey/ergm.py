"""Every public function of gi.ergm. Models that simulate are ones that suit the given graph."""

from functools import partial
from math import comb

import networkx as nx
import numpy as np

from benchmarks.survey import NO_GRAPH, Case, Input
from graphinfer import ergm
from graphinfer.ergm._result import Estimate

MARKOV = "edges + kstar(2) + triangle"
SOCIAL = "edges + gwdegree(0.5, fixed=TRUE) + gwesp(0.25, fixed=TRUE)"
CLOSURE = "edges + gwesp(0.25, fixed=TRUE)"
PATHS = "edges + gwdsp(0.25, fixed=TRUE)"
PEOPLE = "edges + nodematch('group') + nodefactor('group') + absdiff('age')"
NETWORKX = (("sparse", "networkx"), ("hubs", "networkx"), ("dense", "networkx"))
ARRAYS = (("sparse", "array"), ("hubs", "array"), ("dense", "array"))
DENSE = (("dense", "networkx"), ("dense", "array"))


def people(x: Input) -> nx.Graph:
    graph = x.network().copy()
    graph.add_nodes_from((v, {"group": "abcde"[v % 5], "age": 20 + v % 47}) for v in graph)
    return graph


def coef(x: Input) -> np.ndarray:
    """Return coefficients of CLOSURE that keep about the graph's density."""
    density = nx.density(x.network())
    return np.array([np.log(density / (1 - density)) - 0.2, 0.2])


def pseudolikelihood(x: Input) -> partial:
    formula = MARKOV if x.kind == "dense" else SOCIAL  # The geometric terms saturate when dense.
    return partial(ergm.fit, x.graph(), formula, method="mple", rng=1)


def simulate(sampler: str, x: Input) -> partial:
    options = {"n_samples": 100, "burn_in": 0, "thin": 10 * x.size, "sampler": sampler}
    formula = "edges + triangle" if sampler == "gibbs" else CLOSURE
    weights = coef(x) * [1, 0.01] if sampler == "gibbs" else coef(x)
    return partial(ergm.simulate, x.graph(), formula, weights, rng=1, **options)


def goodness_of_fit(x: Input) -> partial:
    names, n = ["edges", "gwesp.fixed.0.25"], len(x.network())
    fit = Estimate(coef(x), np.eye(2)).named(names, np.zeros(2), CLOSURE, "mple", n)
    return partial(ergm.goodness_of_fit, x.graph(), fit, n_samples=39, rng=1)


def graph_limit(form: str, x: Input) -> partial:
    counts = [comb(x.size, 2) * 0.3, 3 * comb(x.size, 3) * 0.3**2, comb(x.size, 3) * 0.3**3]
    return partial(ergm.graph_limit, counts, x.size, form=form)


CASES = [
    Case(
        "ergm.statistics",
        lambda x: partial(ergm.statistics, x.graph(), f"{SOCIAL} + triangle + cycle(4)"),
        1000,
    ),
    Case("ergm.fit, mple", pseudolikelihood, 1000),
    Case(
        "ergm.fit, mple with gwdsp",
        lambda x: partial(ergm.fit, x.graph(), PATHS, method="mple", rng=1),
        100,
        inputs=ARRAYS,
    ),
    Case(
        "ergm.fit, attributes",
        lambda x: partial(ergm.fit, people(x), PEOPLE),
        1000,
        inputs=NETWORKX,
    ),
    Case(
        "ergm.fit, mcmle",
        lambda x: partial(ergm.fit, x.graph(), CLOSURE, ess=100, rng=1),
        100,
        inputs=(("sparse", "networkx"), ("dense", "array")),
    ),
    Case(
        "ergm.fit, graph_limit",
        lambda x: partial(ergm.fit, x.graph(), MARKOV, method="graph_limit"),
        1000,
        inputs=DENSE,
    ),
    Case(
        "ergm.fit, exact",
        lambda x: partial(ergm.fit, nx.lollipop_graph(4, 2), CLOSURE, method="exact"),
        0,
        inputs=NO_GRAPH,
    ),
    Case(
        "ergm.simulate",
        lambda x: partial(ergm.simulate, x.graph(), CLOSURE, coef(x), n_samples=300, rng=1),
        100,
        inputs=(("sparse", "networkx"), ("hubs", "array"), ("dense", "array")),
    ),
    Case("ergm.simulate, tnt", partial(simulate, "tnt"), 100, inputs=ARRAYS),
    Case("ergm.simulate, metropolis", partial(simulate, "metropolis"), 100, inputs=ARRAYS),
    Case("ergm.simulate, gibbs", partial(simulate, "gibbs"), 1000, inputs=DENSE[1:]),
    Case("ergm.goodness_of_fit", goodness_of_fit, 100, inputs=(("hubs", "networkx"), DENSE[1])),
    Case("ergm.graph_limit", partial(graph_limit, "corrected"), 1000, inputs=NO_GRAPH),
    Case("ergm.graph_limit, printed", partial(graph_limit, "printed"), 1000, inputs=NO_GRAPH),
    Case(
        "ergm.enumerate_graphs",
        lambda x: partial(ergm.enumerate_graphs, 6, MARKOV),
        0,
        inputs=NO_GRAPH,
    ),
    *(
        Case(
            f"ergm.{convert.__name__}",
            lambda x, convert=convert: partial(convert, [-1, 0.4, 0.1], 100),
            0,
            inputs=NO_GRAPH,
        )
        for convert in (ergm.to_natural, ergm.to_density)
    ),
]
