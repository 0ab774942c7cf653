"""Decision rules, which turn m bits into one, and their parameter maps."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from graphinfer._arguments import integer, number
from graphinfer.trees import _bernstein
from graphinfer.trees._inputs import MAX_WIDTH, counts, flat, plain, reals
from graphinfer.trees._iteration import Map, climb, prepare

MAX_BOOLEAN_INPUTS = 16


@dataclass(frozen=True, eq=False)
class Rule:
    r"""A rule that turns ``m`` bits into one. Calling it evaluates its parameter map.

    The parameter map :math:`f(p)` is the probability of sending 1 when the inputs are independent
    and each is 1 with probability :math:`p`. Make a rule with `threshold`, `majority`, `mixture`
    or `boolean`, or directly from ``ones``.

    Attributes
    ----------
    ones : array of m + 1 probabilities
        ``ones[j]`` is the probability of sending 1 when j inputs are 1.

    Examples
    --------
    >>> vote = Rule([0, 0, 1, 1])
    >>> round(vote(0.6), 3), round(vote.slope(0.5), 3), vote.fixed_points().round(3)
    (0.648, 1.5, array([0. , 0.5, 1. ]))
    """

    ones: np.ndarray

    def __post_init__(self) -> None:
        ones = reals("Each probability of sending 1", self.ones, 0, 1)
        if ones.ndim != 1:
            raise ValueError("ones must list one probability for each count from 0 to m.")
        integer("The number of inputs", len(ones) - 1, 1, MAX_WIDTH)
        ones.flags.writeable = False
        object.__setattr__(self, "ones", ones)

    @property
    def m(self) -> int:
        """The number of inputs."""
        return len(self.ones) - 1

    def __call__(self, p: ArrayLike) -> Any:
        """Return the parameter map at ``p``."""
        return plain(expit(climb(prepared(self), logit(reals("p", p, 0, 1)))))

    def slope(self, p: ArrayLike) -> Any:
        """Return the derivative of the parameter map at ``p``."""
        return plain(_bernstein.evaluate(self.m * np.diff(self.ones), reals("p", p, 0, 1)))

    def fixed_points(self) -> np.ndarray:
        """Return the points of [0, 1] where the map crosses the diagonal or ends on it.

        Raises ``ValueError`` if the map is the diagonal.
        """
        above = _cleaned(self.ones - np.arange(self.m + 1) / self.m)
        if not above.any():
            raise ValueError("This rule has f(p) = p, so every p is a fixed point.")
        ends = [end for end, gap in ((0.0, above[0]), (1.0, above[-1])) if gap == 0]
        return np.sort(ends + _bernstein.crossings(above))

    def inflections(self) -> np.ndarray:
        """Return the points where the map turns from convex to concave, or back."""
        return np.array(_bernstein.crossings(_cleaned(np.diff(self.ones, 2))))

    def steepest(self) -> float:
        """Return the largest absolute slope on [0, 1]."""
        return float(np.abs(self.slope([0, 1, *self.inflections()])).max())


@lru_cache(32)
def prepared(rule: Rule, base: float = 0.0) -> Map:
    """Return the rule's map around the centre with these log-odds."""
    return prepare(rule.ones, base)


def _cleaned(differences: np.ndarray) -> np.ndarray:
    return np.where(np.abs(differences) > 1e-15, differences, 0.0)


def threshold(m: int, k: int) -> Rule:
    """Return the rule that sends 1 when at least ``k`` of its ``m`` inputs are 1.

    Parameters
    ----------
    m : int
        Inputs, from 1 to 10,001.
    k : int
        From 0 (always send 1) to m + 1 (never). OR is 1, and AND is m.

    Examples
    --------
    >>> round(threshold(2, 1)(0.1), 3)
    0.19
    """
    return mixture(m, {k: 1})


def majority(m: int) -> Rule:
    """Return the majority vote of ``m`` inputs (1 to 10,001), with a fair coin for ties.

    Examples
    --------
    >>> majority(4).ones
    array([0. , 0. , 0.5, 1. , 1. ])
    """
    return _majority(integer("m", m, 1, MAX_WIDTH))


@lru_cache(32)
def _majority(m: int) -> Rule:
    return Rule((1 + np.sign(2 * np.arange(m + 1) - m)) / 2)


def mixture(m: int, weights: Mapping[int, float]) -> Rule:
    """Return the rule that draws a threshold at random, afresh at each node.

    Parameters
    ----------
    m : int
        Inputs, from 1 to 10,001.
    weights : mapping
        The probability of each threshold, as in `threshold`. They must add up to 1.

    Examples
    --------
    >>> round(mixture(5, {2: 0.5, 4: 0.5}).slope(0.5), 3)
    1.25
    """
    m = integer("m", m, 1, MAX_WIDTH)
    if not isinstance(weights, Mapping):
        raise ValueError("weights must map thresholds to probabilities, as in {1: 0.3, 2: 0.7}.")
    chance = np.zeros(m + 2)
    for k, weight in weights.items():
        chance[integer("The threshold k", k, 0, m + 1)] = number("Each weight", weight, 0, 1)
    total = np.cumsum(chance)
    if abs(total[-1] - 1) > 1e-9:
        raise ValueError(f"The weights must add up to 1, not {total[-1]:.10g}.")
    return Rule(total[:-1] / total[-1])


def boolean(m: int, function: Callable[..., Any] | ArrayLike) -> Rule:
    """Return any rule on a few inputs, which need not treat them alike.

    Parameters
    ----------
    m : int
        Inputs, from 1 to 16.
    function : callable or sequence
        A function of ``m`` bits, or its truth table in the order 0...00, 0...01, up to 1...11.
        A value between 0 and 1 is a probability of sending 1.

    Examples
    --------
    >>> nand = boolean(2, lambda a, b: not (a and b))
    >>> nand.fixed_points().round(3)
    array([0.618])
    """
    m = integer("m, for a Boolean rule,", m, 1, MAX_BOOLEAN_INPUTS)
    patterns = list(product((0, 1), repeat=m))
    values = np.asarray([function(*bits) for bits in patterns] if callable(function) else function)
    table = reals("Each output of the rule", values + 0 if values.dtype == bool else values, 0, 1)
    if table.shape != (2**m,):
        raise ValueError(f"A rule on {m} inputs has {2**m} outputs, not the shape {table.shape}.")
    ones = np.sum(patterns, axis=1)
    return Rule(np.bincount(ones, table) / np.bincount(ones))


def as_rule(rule: Rule | int) -> Rule:
    """Read a number as the majority of that many inputs."""
    return rule if isinstance(rule, Rule) else majority(rule)


def by_rule(
    rule: Rule | ArrayLike, solve: Callable[..., np.ndarray], *arrays: np.ndarray
) -> np.ndarray:
    """Broadcast the arrays with a rule or with widths for majority, and solve for each rule.

    ``solve`` takes a rule and its part of each array, flat, and answers along its last axis.
    """
    widths = np.array(rule.m) if isinstance(rule, Rule) else counts("m", rule, 1, MAX_WIDTH)
    shape = np.broadcast(widths, *arrays).shape
    columns = [flat(array, shape) for array in arrays]
    if widths.size == 1:
        found = solve(rule if isinstance(rule, Rule) else majority(widths.item()), *columns)
    else:
        each = flat(widths, shape)
        parts = [
            solve(majority(m), *(array[each == m] for array in columns))
            for m in np.unique(widths).tolist()
            or [3]  # With no widths, any gives the empty answer.
        ]
        found = np.concatenate(parts, -1)[..., each.argsort(kind="stable").argsort()]
    return found.reshape(found.shape[:-1] + shape)
