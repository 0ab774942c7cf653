"""Bounds on the error and on the depth, and the exponent that they share."""

from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from graphinfer.trees._inputs import MAX_DEPTH, MAX_WIDTH, bias, counts, log_odds, log_target, plain
from graphinfer.trees._iteration import climb
from graphinfer.trees.rules import Rule, by_rule, prepared


def error_lower_bound(
    rule: Rule | ArrayLike, delta: ArrayLike, depth: ArrayLike, *, centre: float = 0.5
) -> Any:
    r"""Return :math:`1/2 - \Lambda^D \delta`, a floor under the error of a perfect tree.

    :math:`\Lambda` is the steepest slope of the rule's map. This is Theorem 2.4.1 of the
    dissertation, and for majority its Theorem 2.3.1. It says nothing once it is negative.

    Parameters
    ----------
    rule, delta, depth, centre
        As in `error`. The root must use the same rule as the other nodes.

    Examples
    --------
    >>> round(error_lower_bound(3, 0.1, 2), 3)
    0.275
    """

    def solve(one: Rule, step: np.ndarray, levels: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            return 0.5 - step * one.steepest() ** np.where(step > 0, levels, 0)

    return plain(by_rule(rule, solve, bias(delta, centre), counts("depth", depth, 0, MAX_DEPTH)))


def _positive(delta: ArrayLike) -> np.ndarray:
    step = bias(delta)
    if not step.all():
        raise ValueError("delta must be above 0: no depth tells equal hypotheses apart.")
    return step


def depth_lower_bound(m: ArrayLike, delta: ArrayLike, epsilon: ArrayLike | Decimal) -> Any:
    r"""Return a depth below which a majority tree errs more often than ``epsilon``.

    It is `error_lower_bound` solved for the depth:
    :math:`\log((1/2 - \epsilon) / \delta) / \log \lambda`, where :math:`\lambda = f'(1/2)`.

    Parameters
    ----------
    m, delta, epsilon
        As in `min_depth`, with m at least 3, delta above 0 and epsilon below 1/2.

    Examples
    --------
    >>> round(depth_lower_bound(3, 0.1, 0.05), 2)
    3.71
    """
    room = 0.5 - np.exp(log_target(epsilon))
    if (room <= 0).any():
        raise ValueError("epsilon must be below 1/2, which a coin achieves with no data.")
    widths = counts("m", m, 3, MAX_WIDTH)
    return plain((np.log(room) - np.log(_positive(delta))) / (exponent(widths) * np.log(widths)))


def depth_upper_bound(m: ArrayLike, delta: ArrayLike, epsilon: ArrayLike | Decimal) -> Any:
    r"""Return a depth above which a majority tree errs with probability at most ``epsilon``.

    This is Theorem 2.3.2 of the dissertation. With :math:`k = (m + 1) / 2`,
    :math:`C = \binom{m}{k}` and :math:`\lambda = f'(1/2)`, the depth is

    .. math:: \frac{\log(1/\delta)}{\log \lambda}
              + \log_k \frac{\log(C \epsilon^{k-1})}{\log(C / 4^{k-1})}.

    Parameters
    ----------
    m, delta, epsilon
        As in `min_depth`.

    Raises
    ------
    ValueError
        Unless m is odd and at least 3, delta is above 0, and epsilon is at most 1/4.

    Examples
    --------
    >>> round(depth_upper_bound(3, 0.1, 0.05), 2)
    8.4
    """
    widths, target = counts("m", m, 3, MAX_WIDTH), log_target(epsilon)
    if not (widths % 2).all():
        raise ValueError(
            "The upper bound needs an odd m. With coins for ties, an even m has the error of m - 1."
        )
    if (target > np.log(0.25)).any():
        raise ValueError("The upper bound needs epsilon of at most 1/4, and can fail above it.")
    k, log_slope = (widths + 1) // 2, exponent(widths) * np.log(widths)
    start = log_slope - np.log(k)  # log(C / 4^(k-1))
    finish = np.log1p((k - 1) * (target + np.log(4)) / start) / np.log(k)
    return plain(finish - np.log(_positive(delta)) / log_slope)


def exponent(rule: Rule | ArrayLike, *, centre: float = 0.5) -> Any:
    r"""Return the sample-bias exponent :math:`\gamma = \log_m |f'(p^*)|`.

    A tree with :math:`n` leaves detects a bias of order :math:`n^{-\gamma}` around the fixed point
    :math:`p^*`. Pooling all the samples gives 1/2. At 0 or below, a faint signal does not grow.

    Parameters
    ----------
    rule, centre
        As in `error`, with at least two inputs.

    Raises
    ------
    ValueError
        If ``centre`` is not a fixed point of the rule.

    Examples
    --------
    >>> exponent([3, 5, 101]).round(3)
    array([0.369, 0.391, 0.452])
    """
    base = log_odds(centre)

    def solve(one: Rule, bases: np.ndarray) -> np.ndarray:
        counts("m", one.m, 2, MAX_WIDTH)
        if abs(climb(prepared(one, base), 0.0)) > 1e-9:
            raise ValueError(
                f"centre = {centre} is not a fixed point of this rule, which takes it to "
                f"{one(centre):.10g}. Use one of rule.fixed_points(), or best_mixture(m, centre)."
            )
        with np.errstate(divide="ignore"):
            return np.full(len(bases), np.log(abs(one.slope(centre))) / np.log(one.m))

    return plain(by_rule(rule, solve, np.array(base)))
