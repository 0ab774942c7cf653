"""Choosing the rules: the best shared mixture, and the best threshold for each level."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
from scipy.special import bdtrc

from graphinfer._arguments import choice, integer, level, number
from graphinfer.trees._inputs import MAX_WIDTH, hypotheses
from graphinfer.trees._iteration import Map, climb, prepare
from graphinfer.trees.perfect import likelihood_cut
from graphinfer.trees.results import Error
from graphinfer.trees.rules import Rule, majority, mixture, threshold

MAX_LEVELS = 1_000
MAX_SEARCH = 20_000_000  # Candidates times inputs, over all levels


@dataclass(frozen=True)
class Schedule:
    """One threshold for each level of a perfect tree.

    Attributes
    ----------
    thresholds : tuple of int
        From the leaves' parents to the root.
    error : Error
        Arrays with the error of the message that leaves each level, from 0 to the root.
    """

    thresholds: tuple[int, ...]
    error: Error


def best_mixture(m: int, centre: float) -> Rule:
    """Return the rule with the largest slope at ``centre`` among those that fix it.

    It mixes two adjacent thresholds. This is the Neyman-Pearson lemma: the rule is the locally
    most powerful test whose size is ``centre``. A decreasing rule can be steeper in absolute value.

    Parameters
    ----------
    m : int
        Inputs, from 2 to 10,001.
    centre : float
        The midpoint of the hypotheses, strictly between 0 and 1.

    Examples
    --------
    >>> rule = best_mixture(3, 0.3)
    >>> rule.ones.round(3), round(rule.slope(0.3), 3)
    (array([0.  , 0.19, 1.  , 1.  ]), 1.3)
    """
    m, centre = integer("m", m, 2, MAX_WIDTH), level(centre, "centre")
    if centre >= 0.5:  # Work with the small tail, whose digits are all there.
        return majority(m) if centre == 0.5 else Rule(1 - best_mixture(m, 1 - centre).ones[::-1])
    tails = np.append(1.0, bdtrc(np.arange(m + 1), m, centre))
    k = int(np.count_nonzero(tails >= centre)) - 1
    weight = float((centre - tails[k + 1]) / (tails[k] - tails[k + 1]))
    return mixture(m, {k: weight, k + 1: 1 - weight})


def best_thresholds(
    m: int,
    delta: float,
    depth: int,
    *,
    centre: float = 0.5,
    method: Literal["exact", "greedy"] = "exact",
) -> Schedule:
    """Choose one threshold for each level of a perfect tree, to make the root's error least.

    Parameters
    ----------
    m : int
        Children of each node, from 1 to 10,001.
    delta, centre : float
        The hypotheses, as in `error`.
    depth : int
        Combining levels, up to 1,000.
    method : {"exact", "greedy"}
        The exact search keeps, at each level, every pair of false-alarm and miss rates that no
        other pair beats on both. The greedy one makes each level's own error least.

    Raises
    ------
    ValueError
        If the exact search would try more than ``2e7 / m`` candidates.

    Notes
    -----
    The levels' probabilities carry a rounding error of about 1e-16, so results have a relative
    error of about ``1e-16 / delta``.

    Examples
    --------
    >>> best = best_thresholds(2, 0.1, 4)
    >>> best.thresholds, best.error.probability.round(3)
    ((1, 2, 2, 1), array([0.4  , 0.4  , 0.352, 0.335, 0.28 ]))
    """
    m, depth = integer("m", m, 1, MAX_WIDTH), integer("depth", depth, 0, MAX_LEVELS)
    path = [hypotheses(number("delta", delta), centre)]
    exact = choice("method", method, ["exact", "greedy"]) == "exact"
    chosen = _search(m, path[0], depth) if exact else []
    for i in range(depth):
        if not exact:
            chosen.append(max(1, int(np.ceil(likelihood_cut(m, *path[-1]) - 1e-13 * m))))
        path.append(climb(_gate(m, chosen[i]), path[-1]))
    return Schedule(tuple(chosen), Error._from_odds(*np.transpose(path)))


@lru_cache(32)
def _gate(m: int, k: int) -> Map:
    return prepare(threshold(m, k).ones)


def _search(m: int, start: np.ndarray, depth: int) -> list[int]:
    front, work = start[:, None], 0
    history: list[np.ndarray] = []
    for _ in range(depth):
        work += m * m * (front.shape[1] + 20)  # Preparing a rule costs as much as 20 candidates.
        if work > MAX_SEARCH:
            raise ValueError(
                f"The exact search for m = {m} is too large beyond depth {len(history)}. "
                'Use method="greedy", or a smaller depth.'
            )
        grown = np.stack([climb(_gate(m, k + 1), front) for k in range(m)], -1)
        null, other = grown.reshape(2, -1)
        order = np.lexsort((-other, null))
        record = np.maximum.accumulate(other[order])
        kept = np.sort(order[np.append(True, record[1:] > record[:-1])])
        front = np.stack([null[kept], other[kept]])
        history.append(kept)
    final = Error._from_odds(*front)
    loss = final.log10 if final.advantage.max() > 0.1 else -final.advantage
    at = int(np.argmax(loss <= loss.min() * (1 - 1e-10)))  # The first of any mirror images
    chosen = []
    for kept in reversed(history):
        at, k = divmod(int(kept[at]), m)
        chosen.append(k + 1)
    return chosen[::-1]
