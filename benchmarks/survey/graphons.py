"""Every public function of gi.graphons."""

from functools import partial

import numpy as np

from benchmarks.survey import NO_GRAPH, Case
from graphinfer import graphons

BETA = (-1, 0.4, 0.1)


def smooth(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return 0.1 + 0.8 * x * y


def values(steps: int) -> np.ndarray:
    return smooth(*np.meshgrid(*[np.linspace(0, 1, steps)] * 2))


CASES = [
    Case(
        "graphons.StepGraphon",
        lambda x: partial(graphons.StepGraphon, values(x.size)),
        200,
        "steps",
        NO_GRAPH,
    ),
    Case(
        "graphons.sample, a function",
        lambda x: partial(graphons.sample, smooth, x.size, rng=1),
        500,
        inputs=NO_GRAPH,
    ),
    Case(
        "graphons.sample, steps",
        lambda x: partial(graphons.sample, values(5), x.size, rng=1),
        500,
        inputs=NO_GRAPH,
    ),
    Case("graphons.density", lambda x: partial(graphons.density, "4-cycle", x.graph()), 1000),
    Case(
        "graphons.density, steps",
        lambda x: partial(graphons.density, "4-cycle", values(x.size)),
        100,
        "steps",
        NO_GRAPH,
    ),
    Case(
        "graphons.density, a 4-clique in a function",
        lambda x: partial(graphons.density, "4-clique", smooth),
        0,
        inputs=NO_GRAPH,
    ),
    Case("graphons.cut_norm", lambda x: partial(graphons.cut_norm, x.graph(), 0.3), 200),
    Case(
        "graphons.cut_norm, exact",
        lambda x: partial(graphons.cut_norm, values(20), 0.3),
        0,
        inputs=NO_GRAPH,
    ),
    Case("graphons.rate", lambda x: partial(graphons.rate, x.graph(), 0.3), 200),
    Case("graphons.free_energy", lambda x: partial(graphons.free_energy, x.graph(), BETA), 200),
    Case("graphons.psi", lambda x: partial(graphons.psi, BETA), 0, inputs=NO_GRAPH),
]
