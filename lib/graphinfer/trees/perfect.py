"""The exact error of a perfect tree whose nodes share one rule."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, log_expit

from graphinfer._arguments import choice
from graphinfer.trees._inputs import MAX_DEPTH, bias, counts, log_odds, log_target, plain, shift
from graphinfer.trees._iteration import climb, first_depths, prepare
from graphinfer.trees.results import Error, fields_of
from graphinfer.trees.rules import Rule, by_rule, prepared


@dataclass(frozen=True)
class MapError(Error):
    """An `Error` whose root uses the maximum a posteriori rule.

    Attributes
    ----------
    threshold
        The count of ones at which the root's two likelihoods are equal. The root decides 1 above
        it, or below it where the levels beneath have swapped the meanings of 0 and 1.
    """

    threshold: Any


def error(
    rule: Rule | ArrayLike,
    delta: ArrayLike,
    depth: ArrayLike,
    *,
    centre: float = 0.5,
    root: Literal["same", "map"] = "same",
) -> Error:
    r"""Return the exact error of a perfect tree in which every node uses ``rule``.

    Each of the :math:`m^D` leaves holds one bit, which is 1 with probability :math:`p^* - \delta`
    under H0 and :math:`p^* + \delta` under H1. With parameter map :math:`f`, the error is
    :math:`(f^D(p^* - \delta) + 1 - f^D(p^* + \delta)) / 2`.

    Parameters
    ----------
    rule : Rule, or int or array of int
        A number stands for the majority of that many inputs.
    delta : float or array
        Half the gap between the hypotheses.
    depth : int or array
        Combining levels, up to 1,000,000. Depth 0 is one raw bit. The arrays broadcast.
    centre : float
        The midpoint :math:`p^*` of the hypotheses.
    root : {"same", "map"}
        Whether the root uses ``rule`` too, or chooses the likelier hypothesis given its inputs,
        with a coin for ties. The result is then a `MapError`.

    Raises
    ------
    ValueError
        If a hypothesis is no probability, or a MAP root is asked for at depth 0.

    Notes
    -----
    Where the rule fixes ``centre`` up to rounding error, it is taken to fix it exactly, and the
    result keeps about twelve digits however small ``delta`` is. Elsewhere the two probabilities
    carry the rounding error of floats, about 1e-16.

    Examples
    --------
    >>> from graphinfer.trees import boolean
    >>> print(error(boolean(2, lambda a, b: not (a and b)), 0.2, 10))
    The root errs with probability 0.00757.
    """
    map_root = choice("root", root, ["same", "map"]) == "map"
    depths = counts("depth, with a MAP root," if map_root else "depth", depth, map_root, MAX_DEPTH)
    step, base = bias(delta, centre), log_odds(centre)

    def solve(one: Rule, high: np.ndarray, levels: np.ndarray, *low: np.ndarray) -> np.ndarray:
        each = prepared(one, base)
        if not (base or map_root or np.count_nonzero(1 - one.ones[::-1] - one.ones)):
            return climb(each, high, levels, mirrored=True)
        offsets = climb(each, [low[0] if base else -high, high], levels - map_root)
        if not map_root:
            return fields_of(offsets[0], offsets[1], base)
        cut, (null, other) = _map_level(one.m, base, offsets)
        return np.vstack([fields_of(null, other, base), cut])

    low = [shift(-step, centre)] if base else []
    fields = by_rule(rule, solve, shift(step, centre), depths, *low)
    return (MapError if map_root else Error)(*map(plain, fields))


def likelihood_cut(m: int, null: Any, other: Any) -> np.ndarray:
    """Return the count of ones, among ``m`` bits, that is as likely under both log-odds."""
    null, other = np.clip(null, -1e300, 1e300), np.clip(other, -1e300, 1e300)
    gap = other - null
    with np.errstate(all="ignore"):
        faint = np.log1p(expit(null) * np.expm1(gap))
        zero = np.where(np.abs(gap) < 1, faint, log_expit(-null) - log_expit(-other))
        share = np.where(gap == 0, expit(null), zero / gap)
    return m * np.clip(share, 1e-12, 1 - 1e-12)  # A unanimous vote is never a tie.


def _map_level(m: int, base: float, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    cut = likelihood_cut(m, *(base + offsets))
    whole = np.round(cut)
    tied = (np.abs(cut - whole) < 1e-13 * m) & (0 < whole) & (whole < m)
    middle = np.where(tied, whole, np.floor(cut) + 0.5)
    direction = np.where(offsets[1] >= offsets[0], 1, -1)
    for key in np.unique(middle * direction):
        ones = (1 + np.sign(key) * np.sign(np.arange(m + 1) - abs(key))) / 2
        at = middle * direction == key
        offsets[:, at] = climb(prepare(ones, base), offsets[:, at])
    return cut, offsets


def majority_error(m: ArrayLike, delta: ArrayLike, depth: ArrayLike) -> Error:
    r"""Return the exact error of a perfect tree of majority votes, with coins for ties.

    This is `error` for the hypotheses :math:`1/2 \pm \delta`.

    Parameters
    ----------
    m : int or array
        Children of each node, from 1 to 10,001.
    delta : float or array
        From 0 to 1/2.
    depth : int or array
        Combining levels, up to 1,000,000, so there are ``m ** depth`` leaves.

    Examples
    --------
    >>> majority_error(3, 0.1, [0, 1, 5]).probability.round(4)
    array([0.4   , 0.352 , 0.0285])
    >>> round(majority_error(3, 1e-12, 76).log10, 1)
    -390.3
    """
    return error(m, delta, depth)


def min_depth(
    m: Rule | ArrayLike, delta: ArrayLike, epsilon: ArrayLike | Decimal, *, centre: float = 0.5
) -> Any:
    """Return the least depth at which a perfect tree errs with probability at most ``epsilon``.

    Parameters
    ----------
    m : int, array of int or Rule
        Children of each node, which takes their majority; or the rule that every node uses.
    delta, centre
        The hypotheses, as in `error`.
    epsilon : float, array or Decimal
        The target. A ``decimal.Decimal`` can give one that is too small for a float.

    Returns
    -------
    int, or an array of them

    Raises
    ------
    ValueError
        If no depth up to 1,000,000 reaches the target.

    Examples
    --------
    >>> from decimal import Decimal
    >>> min_depth(3, 0.1, 0.05), min_depth(3, 0.1, Decimal("1e-400"))
    (5, 14)
    """

    def solve(rule: Rule, step: np.ndarray, targets: np.ndarray) -> np.ndarray:
        starts = shift(-step, centre), shift(step, centre)
        found = first_depths(prepared(rule, log_odds(centre)), *starts, targets, MAX_DEPTH)
        for i in np.flatnonzero(found < 0)[:1]:
            if step[i] == 0:
                why = "the two hypotheses are the same"
            elif np.allclose(rule.ones, np.linspace(0, 1, rule.m + 1)):
                why = "each node passes on the error that it receives. Take m of at least 3"
            else:
                why = (
                    "its map does not drive the two hypotheses to 0 and 1. For a rule whose "
                    "repelling fixed point lies between them, see best_mixture"
                )
            raise ValueError(
                f"With delta = {step[i]:g} and centre = {centre:g}, this rule on {rule.m} inputs "
                f"never reaches the target error, at any depth up to {MAX_DEPTH:,}: {why}."
            )
        return found

    return plain(by_rule(m, solve, bias(delta, centre), log_target(epsilon)))
