"""Comparing two block models: align the labels, weigh each parameter, and check the fit."""

from functools import partial

import numpy as np
import pandas as pd

from graphinfer._compiled import kernel
from graphinfer._graphs import Adjacency
from graphinfer._resampling import spread
from graphinfer.compare._block_fit import BlockFit, choose_blocks, fit_blocks
from graphinfer.compare._inputs import dense
from graphinfer.compare._parts import Account, Pair, Parts, toss_edges
from graphinfer.compare._residuals import Residuals, require_fit

#: A fit's nodes in each block, and its edges and pairs between blocks.
Counts = tuple[np.ndarray, np.ndarray, np.ndarray]

MAX_Z = 3.0
MIN_BLOCK = 9  # Nodes, in the two graphs together.
MAX_GAIN = 10.0  # A gain above this means that blocks are slices of a continuum.


@kernel
def _gap(x: float, m: float, y: float, n: float, pearson: bool) -> float:
    """Return the deviance that counts of x in m and y in n add, if they share one rate.

    Pearson's version of it is the squared difference in rates, times its precision.
    """
    if pearson:
        return (x * n - y * m) ** 2 / (m * n * (x + y) + 1e-12)
    pooled = (x + y + 1e-12) / (m + n + 1e-12)
    one = x * np.log((x + 1e-12) / (m * pooled + 1e-12))
    return 2 * (one + y * np.log((y + 1e-12) / (n * pooled + 1e-12)))


@kernel
def _costs(first: Counts, second: Counts, pearson: bool) -> np.ndarray:
    """Return, at [a, c, b, d], the cost of matching cell (a, c) with cell (b, d)."""
    k, size, other = len(first[0]), first[0].sum(), second[0].sum()
    cost = np.empty((k, k, k, k))
    for a, c, b, d in np.ndindex(k, k, k, k):
        x, m, y, n = first[1][a, c], first[2][a, c], second[1][b, d], second[2][b, d]
        # Ordered pairs count each tie twice.
        total = (_gap(x, m, y, n, pearson) + _gap(m - x, m, n - y, n, pearson)) / 2
        if a == c and b == d:
            total += _gap(first[0][a], size, second[0][b], other, pearson)
        cost[a, c, b, d] = np.rint(max(total, 0) * 1e9) / 1e9  # So that rounding breaks no tie.
    return cost


def align(first: BlockFit, second: BlockFit, distance: str) -> tuple[float, np.ndarray]:
    """Return the least distance over all orders of the second fit's blocks, and that order."""
    one, two = ((fit.nodes, fit.edges, fit.pairs) for fit in (first, second))
    return _best_order(_costs(one, two, distance == "precision"))


@kernel
def _best_order(cost: np.ndarray) -> tuple[float, np.ndarray]:
    """Search the permutations depth first, abandoning any that already costs too much."""
    k = len(cost)
    order, best_order = np.full(k, -1), np.arange(k)
    spent, best, a = np.zeros(k + 1), np.inf, 0
    while a >= 0:
        order[a] += 1
        b = order[a]
        if b == k:
            order[a] = -1
            a -= 1
            continue
        total = spent[a] + cost[a, a, b, b]
        for c in range(a):
            total += np.inf if order[c] == b else 2 * cost[a, c, b, order[c]]
        if total < best and a == k - 1:
            best, best_order = total, order.copy()
        elif total < best:
            a += 1
            spent[a] = total
    return best, best_order


def _scores(matrix: np.ndarray, fit: BlockFit) -> tuple[float, float, float]:
    """Return two z-scores of the residuals, and what one more block adds to the log-likelihood."""
    left = Residuals(matrix, fit.membership @ fit.values @ fit.membership.T)
    gain = fit_blocks(matrix, len(fit.edges) + 1).bound() - fit.bound()
    return left.overdispersion(fit.membership), left.triangles(), gain


def _check(matrices: list[np.ndarray], fits: list[BlockFit], chosen: bool, workers: int) -> None:
    """Refuse aligned fits unless the blocks are real, and nothing but the blocks is left."""
    k = len(fits[0].edges)
    require = partial(require_fit, model=f"A model with {k} block(s)")
    one, two = np.array(
        list(spread(_scores, list(zip(matrices, fits, strict=True)), workers=workers))
    )
    z, gain = (one + two)[:2] / np.sqrt(2), one[2] + two[2]
    require(
        z[0] < MAX_Z, reason=f"nodes of one block differ too much in their ties (z = {z[0]:.1f})"
    )
    require(abs(z[1]) < MAX_Z, reason=f"it misses their number of triangles (z = {z[1]:.1f})")
    smallest = (fits[0].nodes + fits[1].nodes).min()
    require(smallest > MIN_BLOCK, reason="one block is only a few unusual nodes")
    require(gain < MAX_GAIN, reason=f"one more block adds {gain:.0f} to the log-likelihood")
    if not chosen and k > 1:
        fewer = sum(fit_blocks(matrix, k - 1).score() for matrix in matrices)
        require(
            fewer < sum(fit.score() for fit in fits), reason="fewer blocks describe them better"
        )


def _simulate(
    shares: np.ndarray, values: np.ndarray, sizes: tuple[int, int], rng: np.random.Generator
) -> Pair:
    one, two = (shares.cumsum()[:-1].searchsorted(rng.random(n), "right") for n in sizes)
    return toss_edges(values.take(one, 1), one, rng), toss_edges(values.take(two, 1), two, rng)


def _account(first: BlockFit, second: BlockFit) -> Account:
    a, b = np.triu_indices(len(first.edges))
    twice = np.where(a == b, 2, 1)
    x, m, y, n = (
        np.concatenate([nodes, cells[a, b] / twice])
        for fit in (first, second)
        for nodes, cells in (
            (fit.nodes, fit.edges),
            (fit.nodes * 0 + len(fit.membership), fit.pairs),
        )
    )
    rates = [np.concatenate([fit.sizes, fit.values[a, b]]) for fit in (first, second)]
    pooled = (x + y) / (m + n + 1e-12)
    z = (y * m - x * n) / np.sqrt(m * n * (m + n) * pooled * (1 - pooled) + 1e-12)
    names = [f"share of block {block + 1}" for block in range(len(first.edges))]
    names += [f"ties between {i + 1} and {j + 1}" for i, j in zip(a, b, strict=True)]
    table = pd.DataFrame(
        {"first": rates[0], "second": rates[1], "z": z}, index=pd.Index(names, name="parameter")
    )
    weight = first.pairs * second.pairs / (first.pairs + second.pairs + 1e-12) + 1e-12
    effect = float(np.sqrt(np.average((first.values - second.values) ** 2, weights=weight)))
    name = "the root mean square difference in tie probability between aligned blocks"
    return Account(effect, name, table, (first, second))


def parts(
    graphs: tuple[Adjacency, Adjacency],
    *,
    distance: str,
    n_blocks: int | None,
    check_fit: bool,
    workers: int,
) -> Parts:
    """Set up the block-model test."""
    matrices = [dense(graph) for graph in graphs]
    first, second = choose_blocks(matrices, n_blocks, workers)
    k = len(first.edges)
    first = first.reordered(np.argsort(-first.sizes, kind="stable"))
    second = second.reordered(align(first, second, distance)[1])
    if check_fit:
        _check(matrices, [first, second], n_blocks is None, workers)
    pooled = BlockFit(
        np.vstack([first.membership, second.membership]),
        first.edges + second.edges,
        first.pairs + second.pairs,
    )
    return Parts(
        method=f"{distance.replace('_', '-')} distance between block models with {k} block(s), "
        "calibrated by simulating the pooled model",
        observed=(first, second),
        estimate=partial(fit_blocks, k=k),
        distance=lambda one, two: align(one, two, distance)[0],
        simulate=partial(_simulate, pooled.sizes, pooled.values, (graphs[0].n, graphs[1].n)),
        account=partial(_account, first, second),
    )
