"""Comparing two block models: align the labels, weigh each parameter, and check the fit."""

from functools import partial

import numpy as np
import pandas as pd

from graphinfer._compiled import kernel
from graphinfer._graphs import Adjacency
from graphinfer.compare._block_fit import BlockFit, choose_blocks, fit_blocks
from graphinfer.compare._inputs import dense
from graphinfer.compare._parts import Account, Pair, Parts, toss_edges
from graphinfer.compare._residuals import cycles, overdispersion, require_fit

MAX_Z = 3.0
MIN_BLOCK = 9  # Nodes, in the two graphs together.
MAX_GAIN = 10.0  # A gain above this means that blocks are slices of a continuum.


def _likelihood_ratio(x: np.ndarray, m: np.ndarray, y: np.ndarray, n: np.ndarray) -> np.ndarray:
    """Return the deviance that counts of x in m and y in n add, if they share one rate."""
    pooled = (x + y + 1e-12) / (m + n + 1e-12)
    one, two = (k * np.log((k + 1e-12) / (size * pooled + 1e-12)) for k, size in ((x, m), (y, n)))
    return 2 * (one + two)


def _precision(x: np.ndarray, m: np.ndarray, y: np.ndarray, n: np.ndarray) -> np.ndarray:
    """Return Pearson's version of the same: the squared difference, times its precision."""
    return (x * n - y * m) ** 2 / (m * n * (x + y) + 1e-12)


def align(first: BlockFit, second: BlockFit, distance: str) -> tuple[float, np.ndarray]:
    """Return the least distance over all orders of the second fit's blocks, and that order."""
    term = _likelihood_ratio if distance == "likelihood_ratio" else _precision
    k = len(first.edges)
    # Entry [a, c, b, d] is the cost of matching cell (a, c) with cell (b, d).
    x, m = first.edges[:, :, None, None], first.pairs[:, :, None, None]
    y, n = second.edges, second.pairs
    cost = (term(x, m, y, n) + term(m - x, m, n - y, n)) / 2  # Ordered pairs count each tie twice.
    a, b = np.indices((k, k))
    cost[a, a, b, b] += term(
        first.nodes[a],
        np.array(len(first.membership)),
        second.nodes,
        np.array(len(second.membership)),
    )
    return _best_order(np.maximum(cost, 0).round(9))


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


def _check(matrices: list[np.ndarray], fits: list[BlockFit], chosen: bool) -> None:
    """Refuse aligned fits unless the blocks are real, and nothing but the blocks is left."""
    k = len(fits[0].edges)
    require = partial(require_fit, model=f"A model with {k} block(s)")
    z = np.zeros(2)
    for matrix, fit in zip(matrices, fits, strict=True):
        expected = fit.membership @ fit.values @ fit.membership.T
        found = overdispersion(matrix, expected, fit.membership), cycles(matrix, expected)[0]
        z += np.array(found) / np.sqrt(2)
    require(
        z[0] < MAX_Z, reason=f"nodes of one block differ too much in their ties (z = {z[0]:.1f})"
    )
    require(abs(z[1]) < MAX_Z, reason=f"it misses their number of triangles (z = {z[1]:.1f})")
    smallest = (fits[0].nodes + fits[1].nodes).min()
    require(smallest > MIN_BLOCK, reason="one block is only a few unusual nodes")
    gain = sum(fit_blocks(matrix, k + 1).bound() for matrix in matrices)
    gain -= sum(fit.bound() for fit in fits)
    require(gain < MAX_GAIN, reason=f"one more block adds {gain:.0f} to the log-likelihood")
    if not chosen and k > 1:
        fewer = sum(fit_blocks(matrix, k - 1).score() for matrix in matrices)
        require(
            fewer < sum(fit.score() for fit in fits), reason="fewer blocks describe them better"
        )


def _simulate(first: BlockFit, second: BlockFit, rng: np.random.Generator) -> Pair:
    pooled = BlockFit(
        np.vstack([first.membership, second.membership]),
        first.edges + second.edges,
        first.pairs + second.pairs,
    )
    sizes, values = pooled.sizes, pooled.values
    one, two = (rng.choice(len(sizes), len(fit.membership), p=sizes) for fit in (first, second))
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
    z = np.sign(rates[1] - rates[0]) * np.sqrt(
        _precision(x, m, y, n) + _precision(m - x, m, n - y, n)
    )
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
    graphs: tuple[Adjacency, Adjacency], *, distance: str, n_blocks: int | None, check_fit: bool
) -> Parts:
    """Set up the block-model test."""
    matrices = [dense(graph) for graph in graphs]
    first, second = choose_blocks(matrices, n_blocks)
    k = len(first.edges)
    first = first.reordered(np.argsort(-first.sizes, kind="stable"))
    second = second.reordered(align(first, second, distance)[1])
    if check_fit:
        _check(matrices, [first, second], n_blocks is None)
    return Parts(
        method=f"{distance.replace('_', '-')} distance between block models with {k} block(s), "
        "calibrated by simulating the pooled model",
        observed=(first, second),
        estimate=partial(fit_blocks, k=k),
        distance=lambda one, two: align(one, two, distance)[0],
        simulate=partial(_simulate, first, second),
        account=partial(_account, first, second),
    )
