"""The default model: densities of edges, two-stars and triangles, with a jackknife covariance.

A resample of nodes is held as the number of copies of each node, and counted on the observed
graph. So no resampled graph is built, and many resamples share one pass over the triangles.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from graphinfer._compiled import kernel
from graphinfer._graphs import Adjacency, adjacency
from graphinfer.compare._inputs import NAMES
from graphinfer.compare._parts import Account, Parts, shuffled_decks

SHAPES = ("edge", "two-star", "triangle")
POWERS = np.array([1, 1 / 2, 1 / 3])
MAX_PATHS = 2_000_000_000
#: Each node may add this relative error to a sum of squares, and variances are raised by at least
#: that. If nodes are of only two kinds the three counts are perfectly correlated, and rounding
#: could otherwise leave a covariance with a negative determinant.
ROUNDING = 1e-15


class Densities(NamedTuple):
    """Estimated densities, their jackknife covariance, and the density of a single copy.

    The estimates from several resamples are stacked along a first axis.
    """

    values: np.ndarray
    covariance: np.ndarray
    unit: np.ndarray

    def at(self, rows: int | slice) -> "Densities":
        return Densities(self.values[rows], self.covariance[rows], self.unit[rows])


class Counter:
    """Counts subgraphs in a graph, or in resamples of its nodes."""

    def __init__(self, graph: Adjacency) -> None:
        self.n = graph.n
        # Pointing each edge at its end of higher degree keeps the rows of hubs short.
        degrees = graph.degrees
        tails = np.repeat(np.arange(graph.n, dtype=np.int32), degrees)
        rank = degrees * graph.n + np.arange(graph.n)
        upward = rank[tails] < rank[graph.indices]
        out = np.bincount(tails[upward], minlength=graph.n)
        self.indptr = np.concatenate([[0], np.cumsum(out)])
        self.indices = graph.indices[upward]
        if (paths := int(out[self.indices].sum())) > MAX_PATHS:
            raise ValueError(
                f"Counting this graph's triangles means following {paths:,} two-step paths, and "
                f"the limit is {MAX_PATHS:,}. Compare subgraphs on random samples of the nodes."
            )

    def densities(self) -> Densities:
        """Estimate from the graph itself."""
        return self.resampled(np.ones((self.n, 1))).at(0)

    def resampled(self, copies: np.ndarray) -> Densities:
        """Estimate from each column of ``copies``."""
        return Densities(*_jackknife(_memberships(self.indptr, self.indices, copies), copies))


@kernel
def _deal(decks: np.ndarray, n: int, cut: int) -> np.ndarray:
    """Cut each deck into two hands, and count each hand's copies of each node in a column."""
    copies = np.zeros((n, 2 * len(decks)))
    for b in range(len(decks)):
        for at in range(decks.shape[1]):
            copies[decks[b, at], 2 * b + (at >= cut)] += 1
    return copies


@kernel
def _memberships(indptr: np.ndarray, indices: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """Count the edges, two-stars and triangles that hold a copy of each node, in each resample."""
    n, lanes = copies.shape
    counts = np.zeros((3, n, lanes))
    degree, stars, triangles = counts[0], counts[1], counts[2]
    marked = np.zeros(n, np.uint8)
    shared = np.empty(n + 1, np.int32)
    third, both = np.empty(lanes), np.empty(lanes)
    for i in range(n):
        row = indices[indptr[i] : indptr[i + 1]]
        for j in row:
            marked[j] = 1
        for j in row:
            for b in range(lanes):
                degree[i, b] += copies[j, b]
            for b in range(lanes):
                degree[j, b] += copies[i, b]
            found = 0
            for k in indices[indptr[j] : indptr[j + 1]]:
                shared[found] = k
                found += int(marked[k])
            if found == 0:
                continue
            for b in range(lanes):
                third[b] = 0
                both[b] = copies[i, b] * copies[j, b]
            for k in shared[:found]:
                for b in range(lanes):
                    third[b] += copies[k, b]
                    triangles[k, b] += both[b]
            for b in range(lanes):
                triangles[i, b] += copies[j, b] * third[b]
            for b in range(lanes):
                triangles[j, b] += copies[i, b] * third[b]
        for j in row:
            marked[j] = 0
    for i in range(n):
        for b in range(lanes):
            stars[i, b] += degree[i, b] * (degree[i, b] - 1) / 2
        for j in indices[indptr[i] : indptr[i + 1]]:
            for b in range(lanes):
                stars[i, b] += copies[j, b] * (degree[j, b] - 1)
            for b in range(lanes):
                stars[j, b] += copies[i, b] * (degree[i, b] - 1)
    return counts


@kernel
def _jackknife(counts: np.ndarray, copies: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return the fields of `Densities`, with one row for each resample."""
    nodes, lanes = copies.shape
    size, mean, scatter = np.zeros(lanes), np.zeros((3, lanes)), np.zeros((3, 3, lanes))
    for i in range(nodes):
        for b in range(lanes):
            size[b] += copies[i, b]
        for s in range(3):
            for b in range(lanes):
                mean[s, b] += copies[i, b] * counts[s, i, b]
    for s in range(3):
        for b in range(lanes):
            mean[s, b] /= size[b]
    for i in range(nodes):
        for s in range(3):
            for t in range(s + 1):
                for b in range(lanes):
                    product = (counts[s, i, b] - mean[s, b]) * (counts[t, i, b] - mean[t, b])
                    scatter[s, t, b] += copies[i, b] * product
    values, covariance, unit = np.empty((lanes, 3)), np.empty((lanes, 3, 3)), np.empty((lanes, 3))
    for b in range(lanes):
        n = size[b]
        triples = (n - 1) * (n - 2) / 2
        through = (n - 1, 3 * triples, triples)  # Possible copies that hold a given node,
        without = (triples, triples * (n - 3), triples * (n - 3) / 3)  # and that avoid it.
        for s in range(3):
            values[b, s] = mean[s, b] / through[s]
            # Allow for one more copy, so that a count of zero is not taken to be free of error.
            members = 2 if s == 0 else 3
            scatter[s, s, b] += max(members, nodes * ROUNDING * scatter[s, s, b])
            unit[b, s] = members / (n * through[s])
            for t in range(s + 1):
                entry = (n - 1) / n * scatter[s, t, b] / (without[s] * without[t])
                covariance[b, s, t] = covariance[b, t, s] = entry
    return values, covariance, unit


def _roots(estimate: Densities, beyond_density: bool) -> tuple[np.ndarray, np.ndarray]:
    """Take the square root of the two-star density and the cube root of the triangle density.

    All three are then in proportion to the tie probabilities, and their errors are nearer normal.
    """
    padded = estimate.values + estimate.unit
    roots = padded**POWERS
    slopes = (POWERS * roots / padded)[..., None] * np.eye(3)
    if beyond_density:
        edge = roots[..., :1]
        roots = roots[..., 1:] / edge
        slopes = (slopes[..., 1:, :] - roots[..., None] * slopes[..., :1, :]) / edge[..., None]
    return roots, slopes @ estimate.covariance @ slopes.swapaxes(-1, -2)


def wald(first: Densities, second: Densities, beyond_density: bool) -> np.ndarray:
    """Return the squared difference of two estimates, or stacks, in units of its covariance."""
    (one, spread), (two, other) = _roots(first, beyond_density), _roots(second, beyond_density)
    gap = (one - two)[..., None]
    return (gap * np.linalg.solve(spread + other, gap)).sum(axis=(-2, -1))


def _pair_by_pair(distance: Callable[..., float], first: Densities, second: Densities) -> list:
    return [float(distance(first.at(i), second.at(i))) for i in range(len(first.values))]


def _chance_of_first(observed: tuple[Densities, Densities], sizes: tuple[int, int]) -> float:
    """Weigh each graph, as a source of resamples, by the volume of its estimate's uncertainty.

    A rare hub often falls in one graph only. Resamples of the other cannot show what that does,
    and with equal weights the test rejects a true null hypothesis too often. If ties are coin
    tosses the volume falls as n^4, so that factor keeps a graph from winning by being small.
    """
    one, two = (
        n**4 * np.sqrt(np.linalg.det(_roots(estimate, False)[1]))
        for estimate, n in zip(observed, sizes, strict=True)
    )
    return float(one / (one + two))


def _resampled(
    counters: list[Counter],
    chance: float | None,
    distances: Callable[..., Any],
    size: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Deal each pair from the first graph with the given chance, and else from the second.

    With no chance, deal a pair from each and keep the larger distance. That is for graphs that
    may differ in density under the null hypothesis, so that neither can stand for the other.
    """
    sizes = counters[0].n, counters[1].n
    used = np.ones((2, size), bool)
    if chance is not None:
        used[0] = rng.random(size) < chance
        used[1] = ~used[0]
    drawn = [
        counter.resampled(
            _deal(shuffled_decks(counter.n, sum(sizes), count, rng), counter.n, sizes[0])
        )
        for counter, count in zip(counters, used.sum(axis=1), strict=True)
        if count
    ]
    hands = Densities(*map(np.concatenate, zip(*drawn, strict=True)))
    null = np.full((2, size), -np.inf)
    null[used] = distances(hands.at(np.s_[::2]), hands.at(np.s_[1::2]))
    return null.max(axis=0)


def _account(first: Densities, second: Densities, beyond_density: bool) -> Account:
    (one, spread), (two, other) = _roots(first, beyond_density), _roots(second, beyond_density)
    precision = np.linalg.inv(spread + other)
    scores = {
        "z": (two - one) / np.sqrt(np.diag(spread + other)),
        "z given the others": precision @ (two - one) / np.sqrt(np.diag(precision)),
    }
    one, two = (
        found.values[1:] / found.values[0] ** np.array([2, 3]) if beyond_density else found.values
        for found in (first, second)
    )
    relative = 2 * (two - one) / np.where(one + two > 0, one + two, 1)
    names = ("two-star / edge²", "triangle / edge³") if beyond_density else SHAPES
    table = pd.DataFrame(
        {"first": one, "second": two, "relative difference": relative, **scores},
        index=pd.Index(names, name="density"),
    )
    name = "the largest difference in a density, relative to its mean"
    return Account(float(np.abs(relative).max()), name, table, (first, second))


def parts(
    graphs: tuple[Adjacency, Adjacency], *, beyond_density: bool, own: Callable[..., float] | None
) -> Parts:
    """Set up the default test, with the user's ``own`` distance if there is one."""
    for graph, name in zip(graphs, NAMES, strict=True):
        if beyond_density and not len(graph.indices):
            raise ValueError(f"{name} has no edges, so it has no structure beyond its density.")
    counters = [Counter(graph) for graph in graphs]
    observed = counters[0].densities(), counters[1].densities()
    distance: Callable[..., Any] = partial(wald, beyond_density=beyond_density)
    chance = None if beyond_density else _chance_of_first(observed, (graphs[0].n, graphs[1].n))
    return Parts(
        method="Wald distance between subgraph densities, calibrated by resampling nodes",
        observed=observed,
        estimate=lambda matrix: Counter(adjacency(matrix)).densities(),
        distance=distance,
        simulate=None,
        account=partial(_account, *observed, beyond_density),
        shortcut=partial(
            _resampled, counters, chance, partial(_pair_by_pair, own) if own else distance
        ),
        batch=int(np.clip(2_000_000 // max(graph.n for graph in graphs), 2, 32)),
    )
