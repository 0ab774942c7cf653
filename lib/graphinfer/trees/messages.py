"""Perfect trees whose messages have several bits."""

from functools import lru_cache
from itertools import combinations_with_replacement
from math import comb, exp, expm1, inf, log1p, sqrt

import numpy as np
from numba.extending import register_jitable
from numpy.typing import ArrayLike
from scipy.special import gammaln

from graphinfer._arguments import integer
from graphinfer._compiled import kernel
from graphinfer.trees._inputs import MAX_DEPTH, MAX_WIDTH, bias, counts, reals, shift
from graphinfer.trees._iteration import climb
from graphinfer.trees.design import MAX_LEVELS
from graphinfer.trees.pooled import vote
from graphinfer.trees.results import Error
from graphinfer.trees.rules import majority, prepared

MAX_TALLIES = 1_000

# A law is an array of three rows: for each symbol, its log probability under H0 and under H1, and
# their difference, which is carried apart so that a faint signal keeps its digits.


@lru_cache(8)
def _tallies(size: int, m: int) -> tuple[np.ndarray, np.ndarray]:
    """List the tallies of ``m`` symbols, with the logarithm of each one's number of orders."""
    draws = np.array(list(combinations_with_replacement(range(size), m)))
    tallies = (draws[:, :, None] == np.arange(size)).sum(1)
    return tallies, gammaln(m + 1) - gammaln(tallies + 1).sum(1)


def _combine(law: np.ndarray, m: int) -> np.ndarray:
    """Return the law of the tally of ``m`` independent symbols, in rising likelihood ratio."""
    tallies, orders = _tallies(law.shape[1], m)
    joint = (law[:, None, :] * tallies).sum(2)
    joint[:2] += orders
    joint[:2] -= np.logaddexp.reduce(joint[:2], axis=1, keepdims=True)  # Or rounding compounds.
    return joint[:, np.argsort(joint[2], kind="stable")]


def _quantise(law: np.ndarray, size: int) -> np.ndarray:
    """Join runs of symbols, so that at most ``size`` are left."""
    if law.shape[1] <= size:
        return law
    strong = bool(np.abs(law[2]).max() > 1)
    starts = _cuts(np.ascontiguousarray(law), size, strong)
    null, other = np.logaddexp.reduceat(law[:2], starts, axis=1)
    if strong:
        return np.stack([null, other, other - null])
    lift = np.add.reduceat(np.exp(law[0]) * np.expm1(law[2]), starts)
    ratio = np.log1p(lift / np.exp(null)) - np.log1p(lift.sum())  # Or rounding compounds.
    return np.stack([null, null + ratio, ratio])


@register_jitable
def _log_add(a: float, b: float) -> float:
    return max(a, b) + (log1p(exp(-abs(a - b))) if abs(a - b) < 37 else 0.0)


@kernel
def _cuts(law: np.ndarray, size: int, strong: bool) -> np.ndarray:
    """Start ``size`` runs of symbols with the least Bhattacharyya coefficient.

    This is dynamic programming, in which the last run never starts earlier for having more symbols
    or more runs before it. For a strong signal the costs are logarithms. For a faint one the
    coefficient is nearly 1, so they are its shortfall: minus the squared Hellinger distance.
    """
    n = law.shape[1]
    # For each first symbol, the run up to the current one: under H0, and under H1 or its excess.
    null, other, cost = np.empty(n), np.empty(n), np.empty(n)
    best, last = np.empty((size, n)), np.zeros((size, n), np.int64)
    for j in range(n):
        null[j] = other[j] = -inf if strong else 0.0
        mass, lowest = exp(law[0, j]), last[1, j - 1] if j else 0
        lift = mass * expm1(law[2, j])
        for i in range(j + 1):
            if 0 < i < lowest:
                continue
            if strong:
                null[i], other[i] = _log_add(null[i], law[0, j]), _log_add(other[i], law[1, j])
                cost[i] = (null[i] + other[i]) / 2
            else:
                null[i], other[i] = null[i] + mass, other[i] + lift
                scale = sqrt(null[i]) + sqrt(null[i] + other[i])
                cost[i] = -((other[i] / scale) ** 2) if scale else 0.0
        best[0, j] = cost[0]
        for runs in range(1, min(size, j + 1)):
            best[runs, j] = inf
            for i in range(max(runs, last[runs, j - 1], last[runs - 1, j]), j + 1):
                before = best[runs - 1, i - 1]
                total = _log_add(before, cost[i]) if strong else before + cost[i]
                if total < best[runs, j]:
                    best[runs, j], last[runs, j] = total, i
    starts = np.zeros(size, np.int64)
    for runs in range(size - 1, 0, -1):
        n = starts[runs] = last[runs, n - 1]
    return starts


def _decide(law: np.ndarray) -> tuple[float, float]:
    """Return the log-odds of deciding 1 under each hypothesis, with a coin for ties."""
    tied = np.abs(law[2]) <= 1e-12 * np.abs(law[2]).max()
    one = np.where(tied, 0.5, law[2] > 0)
    with np.errstate(divide="ignore"):
        sides = np.log([one, 1 - one])
    odds = np.subtract(*np.logaddexp.reduce(law[:2] + sides[:, None], axis=2))
    return odds[0], odds[1]


def message_error(
    m: int, delta: ArrayLike, depth: ArrayLike, *, bits: int, samples: int = 1
) -> Error:
    """Return the exact error of a perfect tree whose nodes send ``bits`` bits each.

    Each node sorts the tallies of its children's messages by likelihood ratio, and cuts them into
    ``2 ** bits`` runs that keep the most Hellinger distance (for a faint signal, the most Fisher
    information). The root decides by likelihood ratio. Each level is designed on its own, so the
    error is attainable, but need not be the least possible.

    Parameters
    ----------
    m : int
        Children of each node. Their messages may have at most 1,000 tallies, which allows m up to
        999 for one bit, 16 for two, 5 for three, 3 for four and 2 for five.
    delta : float or array
        The hypotheses are 1/2 -/+ delta, with delta from 1e-100 to below 1/2.
    depth : int or array
        Combining levels, up to 1,000. It broadcasts with ``delta``.
    bits : int
        The length of a message, from 1 to 5.
    samples : int
        Raw bits at each leaf, up to 999.

    Examples
    --------
    >>> [round(message_error(2, 0.05, 8, bits=b).probability, 3) for b in (1, 2, 3)]
    [0.252, 0.101, 0.062]
    """
    size = 2 ** integer("bits", bits, 1, 5)
    samples = integer("samples", samples, 1, MAX_TALLIES - 1)
    m = integer("m", m, 2, MAX_TALLIES - 1)
    if comb(m + size - 1, m) > MAX_TALLIES:
        raise ValueError(
            f"{m} messages of {bits} bits have more than {MAX_TALLIES:,} tallies. "
            "Use fewer children or fewer bits."
        )
    steps, depths = np.broadcast_arrays(
        reals("delta", delta, 1e-100, np.nextafter(0.5, 0)), counts("depth", depth, 0, MAX_LEVELS)
    )
    odds = np.empty((*steps.shape, 2))
    for step in np.unique(steps):
        at = steps == step
        rare, common, ratio = np.log(0.5 - step), np.log(0.5 + step), float(shift(step))
        law = _combine(np.array([[common, rare], [rare, common], [-ratio, ratio]]), samples)
        found = np.tile([-np.inf, np.inf], (depths[at].max() + 1, 1))
        for level in range(len(found)):
            found[level] = _decide(law)
            if level + 1 == len(found) or law[:2].min() < -1e300:
                break
            law = _combine(_quantise(law, size), m)
        odds[at] = found[depths[at]]
    return Error._from_odds(odds[..., 0], odds[..., 1])


def splitting_error(m: int, delta: ArrayLike, depth: ArrayLike, *, bits: int) -> Error:
    """Return the error when a tree with ``bits``-bit messages is run as that many one-bit trees.

    This is the reduction in section 2.5.1 of the dissertation. Each leaf has ``bits`` samples, one
    for each majority tree, and the final decision is the majority of the trees' verdicts.

    Parameters
    ----------
    m, delta, depth
        As in `majority_error`, for one m.
    bits : int
        The length of a message.

    Examples
    --------
    >>> print(splitting_error(3, 0.1, 4, bits=3))
    The root errs with probability 0.0285.
    """
    trees = np.array(integer("bits", bits, 1, MAX_WIDTH))
    one = climb(prepared(majority(m)), shift(bias(delta)), counts("depth", depth, 0, MAX_DEPTH))
    odds = vote(trees, one)
    return Error._from_odds(-odds, odds)
