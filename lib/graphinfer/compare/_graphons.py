"""Comparing two graphons: sort them by degree, or search over their relabellings."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from graphinfer._arguments import choice, integer, number
from graphinfer._compiled import kernel
from graphinfer._graphs import Adjacency
from graphinfer.compare._block_fit import MAX_BLOCKS, choose_blocks, fit_blocks
from graphinfer.compare._inputs import dense
from graphinfer.compare._parts import Account, Parts, resample_nodes
from graphinfer.compare._spectral import neighbours
from graphinfer.graphons import StepGraphon

MAX_STEPS = 40
RANDOM_STARTS = 10


def graphon_distance(first: Any, second: Any, *, p: float = 2, relabel: str = "infimum") -> float:
    r"""Return the :math:`L_p` distance between two step graphons.

    Parameters
    ----------
    first, second : StepGraphon or square array
        An array is read as equal steps. At most 40 steps each.
    p : float
        The exponent, from 1 to 20.
    relabel : {"infimum", "sorted", "none"}
        ``"sorted"`` first orders each graphon's steps by degree, which is ambiguous where degrees
        tie. ``"infimum"`` minimises over measure-preserving maps, which may split steps. That is
        a Gromov-Wasserstein problem, solved here by local search from 12 starts, so the result
        is an upper bound that is never above the sorted distance.

    Examples
    --------
    >>> within, between = [[0.8, 0.2], [0.2, 0.8]], [[0.2, 0.8], [0.8, 0.2]]
    >>> round(graphon_distance(within, between, relabel="sorted"), 3)
    0.6
    >>> round(graphon_distance(within, between), 3)
    0.424
    """
    p = number("p", p, 1, 20)
    choice("relabel", relabel, ("infimum", "sorted", "none"))
    one, two = (w if isinstance(w, StepGraphon) else StepGraphon(w) for w in (first, second))
    integer("The number of steps", max(len(one.sizes), len(two.sizes)), 1, MAX_STEPS)
    return _match(one, two, p, relabel)[0]


def _in_order(first: StepGraphon, second: StepGraphon, by_degree: bool) -> np.ndarray:
    """Return how far each two steps overlap, when both sets are laid out along [0, 1]."""
    ends = []
    for w in (first, second):
        order = np.argsort(by_degree * (w.values @ w.sizes).round(12), kind="stable")
        ends.append(np.cumsum(w.sizes[order])[np.argsort(order)])
    starts = np.maximum.outer(ends[0] - first.sizes, ends[1] - second.sizes)
    return np.maximum(np.minimum.outer(*ends) - starts, 0)


def _match(
    first: StepGraphon, second: StepGraphon, p: float, relabel: str
) -> tuple[float, np.ndarray]:
    """Return the distance, and the coupling: how much of each step goes to each other step."""
    shape = len(first.sizes), len(second.sizes)
    cost = np.abs(first.values[:, None, :, None] - second.values[:, None, :]) ** p
    cost = cost.reshape(shape[0] * shape[1], -1)
    plans = [_in_order(first, second, relabel != "none").ravel()]
    if relabel == "infimum" and min(shape) > 1:
        import ot

        def transport(prices: np.ndarray) -> np.ndarray:
            prices = (prices / (prices.max() + 1e-300)).round(10).reshape(shape)
            return ot.emd(*sizes, prices, center_dual=False, check_marginals=False).ravel()

        sizes = first.sizes.copy(), second.sizes.copy()
        corners = map(transport, np.random.default_rng(0).random((RANDOM_STARTS, len(cost))))
        plans += [np.outer(*sizes).ravel(), *np.unique(np.round(list(corners), 14), axis=0)]
        for plan in plans:  # Frank and Wolfe's method: each step solves a transport problem.
            for _ in range(30):
                gradient = cost @ plan
                step = transport(gradient) - plan
                slope, curve = gradient @ step, step @ cost @ step
                if min(slope, 2 * slope + curve) > -1e-7 * (gradient @ plan) - 1e-300:
                    break
                plan += step * (min(1, -slope / curve) if curve > 0 else 1)
    totals = np.array([max(plan @ cost @ plan, 0) for plan in plans])
    best = np.argmax(totals <= totals.min() * (1 + 1e-9))
    return float(totals[best] ** (1 / p)), plans[best].reshape(shape)


def histogram(matrix: np.ndarray, bins: int) -> StepGraphon:
    """Average the ties within equal bins of nodes, sorted by degree.

    Nodes of one degree share their places equally, so the order of the nodes plays no part.
    """
    counts, ties = _by_degree(*neighbours(matrix))
    cuts = np.arange(bins + 1) * (len(matrix) / bins)
    below = ((cuts - (counts.cumsum() - counts)[:, None]) / counts[:, None]).clip(0, 1)
    share = below[:, 1:] - below[:, :-1]  # Of each degree's nodes, in each bin.
    pairs = (len(matrix) / bins) ** 2 - share.T * counts @ share
    return _steps(share.T @ ties @ share / np.maximum(pairs, 1e-6), None)


@kernel
def _by_degree(indptr: np.ndarray, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Count the nodes of each degree that occurs, and the ties between each two degrees."""
    n = len(indptr) - 1
    level, levels = np.zeros(n, np.int64), 0
    for i in range(n):
        level[indptr[i + 1] - indptr[i]] = 1
    for degree in range(n):
        level[degree], levels = levels, levels + level[degree]
    counts, ties = np.zeros(levels), np.zeros((levels, levels))
    for i in range(n):
        own = level[indptr[i + 1] - indptr[i]]
        counts[own] += 1
        for j in indices[indptr[i] : indptr[i + 1]]:
            ties[own, level[indptr[j + 1] - indptr[j]]] += 1
    return counts, ties


def _steps(values: np.ndarray, sizes: np.ndarray | None) -> StepGraphon:
    return StepGraphon(np.clip((values + values.T) / 2, 0, 1), sizes)


def _fitted(matrix: np.ndarray, k: int) -> StepGraphon:
    fit = fit_blocks(matrix, k)
    return _steps(fit.values, fit.sizes + 1e-9)


def _account(first: StepGraphon, second: StepGraphon, p: int, relabel: str) -> Account:
    distance, plan = _match(first, second, p, relabel)
    a, b = np.nonzero(plan > 1e-6)
    gaps = np.abs(first.values[np.ix_(a, a)] - second.values[np.ix_(b, b)]) ** p
    shares = plan[a, b] * (gaps @ plan[a, b])
    table = pd.DataFrame(
        {
            "first step": a + 1,
            "second step": b + 1,
            "share of nodes": plan[a, b],
            "share of distance": shares / (shares.sum() or 1),
        }
    )
    name = f"the L{p} distance between the estimated graphons"
    return Account(distance, name, table, (first, second))


def parts(graphs: tuple[Adjacency, Adjacency], *, distance: str, n_blocks: int | None) -> Parts:
    """Set up the graphon test.

    Simulating from a pooled step function would leave out the variation within each step, and
    reject true nulls far too often. So this test resamples nodes.
    """
    matrices = dense(graphs[0]), dense(graphs[1])
    relabel, p = distance.split("_l")[0], int(distance[-1])
    if relabel == "sorted":
        n = min(graph.n for graph in graphs)
        k = min(round(n ** (1 / 3)), MAX_BLOCKS) if n_blocks is None else n_blocks
        estimate = partial(histogram, bins=integer("n_blocks", k, 1, min(n // 2, MAX_BLOCKS)))
        between = f"histograms of {k} bins sorted by degree"
    else:
        k = len(choose_blocks(matrices, n_blocks)[0].edges)
        estimate = partial(_fitted, k=k)
        between = f"the nearest relabellings of {k} fitted block(s)"
    observed = estimate(matrices[0]), estimate(matrices[1])
    return Parts(
        method=f"L{p} distance between {between}, calibrated by resampling nodes",
        observed=observed,
        estimate=estimate,
        distance=lambda one, two: _match(one, two, p, relabel)[0],
        simulate=partial(resample_nodes, matrices),
        account=partial(_account, *observed, p, relabel),
    )
