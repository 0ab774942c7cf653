"""Monte Carlo runs that draw real samples and pass real messages up a tree."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np

from graphinfer._arguments import integer, number
from graphinfer._graphs import GraphLike
from graphinfer._resampling import MAX_RESAMPLES, Seed, batches
from graphinfer.trees._inputs import bias
from graphinfer.trees._passing import random_pass
from graphinfer.trees.irregular import Sensors, rooted
from graphinfer.trees.rules import Rule, as_rule

MAX_LEAVES = 20_000_000
MAX_DRAWS = 10**10


@dataclass(frozen=True)
class Simulation:
    """The share of wrong decisions in ``n_runs`` runs under each hypothesis.

    Attributes
    ----------
    probability, standard_error : float
        The mean of the two rates, and its estimated standard error (0 if no run went wrong).
    false_alarm, miss : float
        The share of runs that decided 1 under H0, and 0 under H1.
    n_runs : int
    """

    probability: float
    standard_error: float
    false_alarm: float
    miss: float
    n_runs: int


def _rates(
    ones: Callable[[float, int, np.random.Generator], int],
    size: int,
    delta: float,
    centre: float,
    n_runs: int,
    rng: Seed,
    workers: int,
) -> Simulation:
    step = float(bias(number("delta", delta), centre))
    n_runs = integer("n_runs", n_runs, 1, MAX_RESAMPLES)
    if n_runs * size > MAX_DRAWS:
        raise ValueError(
            f"{n_runs:,} runs of this tree pass the limit of {MAX_DRAWS:,} messages. "
            f"Use n_runs of at most {MAX_DRAWS // size:,}, or compute the exact error."
        )

    def task(runs: int, stream: np.random.Generator) -> tuple[int, int]:
        return ones(centre - step, runs, stream), runs - ones(centre + step, runs, stream)

    wrong = batches(task, n_runs, batch=max(1, 10**6 // size), rng=rng, workers=workers)
    alarm, miss = (np.sum(list(wrong), axis=0) / n_runs).tolist()
    spread = ((alarm * (1 - alarm) + miss * (1 - miss)) / n_runs) ** 0.5 / 2
    return Simulation((alarm + miss) / 2, spread, alarm, miss, n_runs)


def simulate(
    rule: Rule | int,
    delta: float,
    depth: int,
    *,
    centre: float = 0.5,
    n_runs: int = 10_000,
    rng: Seed = None,
    workers: int = -1,
) -> Simulation:
    """Estimate the error of a perfect tree by applying ``rule`` to random bits, level by level.

    It uses no parameter map, so it is an independent check on `error`.

    Parameters
    ----------
    rule, delta, depth, centre
        As in `error`, but not arrays. The tree may have up to 2e7 leaves.
    n_runs : int
        Runs under each hypothesis. Times the leaves, at most 1e10.
    rng, workers
        The seed, and the number of cores (-1 for all). The result depends on the seed alone.

    Examples
    --------
    >>> run = simulate(3, 0.1, 1, rng=1)
    >>> abs(run.probability - 0.352) < 3 * run.standard_error
    True
    """
    node, depth = as_rule(rule), integer("depth", depth, 0, 24)
    leaves = node.m**depth
    if leaves > MAX_LEAVES:
        raise ValueError(
            f"This tree has {leaves:.3g} leaves, and a simulation takes at most {MAX_LEAVES:,}. "
            "The function error gives the exact answer at any depth."
        )
    certain = np.isin(node.ones, (0, 1)).all()

    def ones(p: float, runs: int, stream: np.random.Generator) -> int:
        bits = stream.random(runs * leaves) < p
        for _ in range(depth):
            seen = bits.reshape(node.m, -1).sum(0, np.int16)
            bits = (0.5 if certain else stream.random(len(seen))) < node.ones[seen]
        return int(np.count_nonzero(bits))

    return _rates(ones, leaves, delta, centre, n_runs, rng, workers)


def simulate_tree(
    tree: GraphLike,
    root: Hashable,
    delta: float,
    *,
    centre: float = 0.5,
    sensors: Sensors = "leaves",
    n_runs: int = 10_000,
    rng: Seed = None,
    workers: int = -1,
) -> Simulation:
    """Estimate the error of any rooted tree of majority votes, as a check on `tree_error`.

    Parameters
    ----------
    tree, root, delta, centre, sensors
        As in `tree_error`.
    n_runs, rng, workers
        As in `simulate`. The runs times the nodes may be at most 1e10.

    Examples
    --------
    >>> import networkx as nx
    >>> run = simulate_tree(nx.star_graph(3), 0, 0.1, rng=1)
    >>> abs(run.probability - 0.352) < 3 * run.standard_error
    True
    """
    shape = rooted(tree, root, sensors)

    def ones(p: float, runs: int, stream: np.random.Generator) -> int:
        return random_pass(shape.first, shape.senses, p, runs, stream)

    return _rates(ones, len(shape.senses), delta, centre, n_runs, rng, workers)
