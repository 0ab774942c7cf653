"""Exact errors in trees.

We know of no package that computes these errors, so most rows are times against a fixed limit.
The two with a peer compare with the few lines that a reader would write: iterating SciPy's binomial
tail, and mpmath at 30 digits. The SciPy loop loses errors below 1e-308 and
most digits of a tiny bias, so it is checked to agree only to 0.001; mpmath is checked to 1e-9.
Times are CPU seconds after compilation. The large trees are synthetic,
every node has a sample, and the times include converting and checking the graph.
"""

from collections.abc import Iterator
from functools import partial

import mpmath
import networkx as nx
import numpy as np
from scipy import sparse, special

from benchmarks.harness import Row, seconds
from graphinfer import trees


def with_scipy(delta: np.ndarray, depth: int) -> np.ndarray:
    errors = [0.5 - delta]
    for _ in range(depth - 1):
        errors.append(special.betainc(2, 2, errors[-1]))
    return np.column_stack(errors)


def with_mpmath(delta: np.ndarray, depth: np.ndarray) -> list[float]:
    found = []
    with mpmath.workdps(30):
        for step, levels in zip(delta, depth, strict=True):
            p = 0.5 - mpmath.mpf(step)
            for _ in range(levels):
                p = p * p * (3 - 2 * p)
            found.append(float(mpmath.log10(p)))
    return found


def perfect_trees(rng: np.random.Generator) -> Iterator[Row]:
    delta = np.geomspace(1e-12, 0.4, 1000)
    grid = partial(trees.majority_error, 3, delta[:, None], np.arange(100))
    np.testing.assert_allclose(grid().probability, with_scipy(delta, 100), atol=1e-3)
    job = "grid of 1,000 biases by 100 depths, m = 3"
    yield Row(job, seconds(grid), target=1)
    theirs = seconds(partial(with_scipy, delta, 100), 20)
    yield Row(
        f"{job}, beside SciPy", seconds(grid, 20), peer="a SciPy loop", theirs=theirs, target=2
    )

    delta, depth = 10 ** rng.uniform(-12, -0.4, 10**5), rng.integers(100, size=10**5)
    for m in (3, 101):
        job = f"100,000 unrelated (bias, depth) pairs, m = {m}"
        yield Row(job, seconds(partial(trees.majority_error, m, delta, depth)), target=1)
    few = delta[:1000], depth[:1000]
    np.testing.assert_allclose(trees.majority_error(3, *few).log10, with_mpmath(*few), rtol=1e-9)
    ours, theirs = partial(trees.majority_error, 3, *few), partial(with_mpmath, *few)
    job = "1,000 unrelated pairs, m = 3"
    yield Row(job, seconds(ours), peer="an mpmath loop", theirs=seconds(theirs), target=2)
    job = "least depths for 100,000 biases, m = 3"
    yield Row(job, seconds(partial(trees.min_depth, 3, delta, 1e-6)), target=1)
    yield Row("one error, m = 3", seconds(partial(trees.majority_error, 3, 0.1, 5), 20))
    graded = partial(trees.message_error, 3, 0.01, 30, bits=4)
    yield Row("four-bit messages through 30 levels, m = 3", seconds(graded, 2))


def large_trees(rng: np.random.Generator, n: int = 10**6) -> Iterator[Row]:
    nodes = np.arange(1, n)
    shapes = {
        "path": nodes - 1,
        "star": 0 * nodes,
        "ternary tree": (nodes - 1) // 3,
        "random tree": (rng.random(n - 1) * nodes).astype(int),
        "tree with hubs": (rng.random(n - 1) ** 8 * nodes).astype(int),
    }
    solve = partial(trees.tree_error, root=0, delta=0.05, centre=0.48, sensors="all")
    solve(nx.star_graph(3))
    for name, parents in shapes.items():
        array = sparse.csr_array((np.ones(n - 1), (parents, nodes)), shape=(n, n))
        # The hubs have too many unlike children for the likelihood-ratio rule.
        for rule in ["majority"] if "hubs" in name else ["majority", "likelihood"]:
            job = f"{name} of 1,000,000 nodes, {rule}, sparse array"
            yield Row(job, seconds(partial(solve, array, rule=rule), 1), target=10)
        if name in ("path", "random tree"):
            graph = nx.Graph(zip(map(str, parents), map(str, nodes), strict=True))
            job = f"{name} of 1,000,000 nodes, majority, networkx with text ids"
            yield Row(job, seconds(partial(solve, graph, root="0"), 1), target=10)


def rows() -> Iterator[Row]:
    rng = np.random.default_rng(1)
    yield from perfect_trees(rng)
    yield from large_trees(rng)
