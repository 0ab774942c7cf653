"""How far apart two hypotheses are, and how much of that survives in one bit."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from graphinfer.trees._inputs import bias, log_odds, plain, reals, shift
from graphinfer.trees._iteration import climb
from graphinfer.trees.rules import Rule, as_rule, prepared

MAX_SYMBOLS = 100_000


@dataclass(frozen=True)
class Divergences:
    r"""Distances between two laws, in nats. Each is a float, or an array for array arguments.

    Attributes
    ----------
    chernoff
        :math:`-\min_s \log \sum P_0^{1-s} P_1^s`, the best rate at which the error can fall.
    tilt
        The :math:`s` in [0, 1] that attains it.
    total_variation
        :math:`\frac12 \sum |P_0 - P_1|`.
    kl, reverse_kl
        The Kullback-Leibler divergences :math:`KL(P_0 \| P_1)` and :math:`KL(P_1 \| P_0)`.
    """

    chernoff: Any
    tilt: Any
    total_variation: Any
    kl: Any
    reverse_kl: Any


@dataclass(frozen=True)
class Quantiser:
    """The best way to turn one symbol into one bit.

    Attributes
    ----------
    sends_one : array of bool
        The symbols for which it sends 1.
    chernoff : float
        The Chernoff information of that bit.
    by_cut : array
        The same for every cut of the symbols, in rising order of their likelihood ratio.
    """

    sends_one: np.ndarray
    chernoff: float
    by_cut: np.ndarray


def _excess(x: np.ndarray) -> np.ndarray:
    """Return exp(x) - 1 - x, without cancellation near 0."""
    return np.where(np.abs(x) < 1e-3, x * x * (60 + x * (20 + x * (5 + x))) / 120, np.expm1(x) - x)


def _measure(null: np.ndarray, other: np.ndarray, ratio: np.ndarray) -> Divergences:
    """Take log probabilities, with symbols on the first axis, and their difference in full."""
    with np.errstate(all="ignore"):
        ratio = np.where(np.isneginf(null) & np.isneginf(other), 0.0, ratio)
        variation = np.sum(np.exp(np.maximum(null, other)) * -np.expm1(-np.abs(ratio)), 0) / 2
        faint = (variation < 0.1) & (np.abs(ratio).max(0) < 700)
        shared = np.isfinite(ratio)
        start, r = np.where(shared, null, -np.inf), np.where(shared, ratio, 0.0)
        mass, excess = np.exp(start), _excess(r)
        tilt = np.full(variation.shape, 0.5)
        for step in 0.5 ** np.arange(2, 50):  # Bisect on the sign of the derivative.
            terms = start + tilt * r
            weak, strong = mass * (r * np.expm1(tilt * r) - excess), np.exp(terms - terms.max(0))
            rising = np.where(faint, weak, strong * r).sum(0)
            tilt = tilt - step * np.sign(np.nan_to_num(rising))
        chernoff = np.where(
            faint,
            -np.log1p(np.sum(mass * (_excess(tilt * r) - tilt * excess), 0)),
            -np.logaddexp.reduce(start + tilt * r, 0),
        )
        kls = []
        for law, x in ((null, ratio), (other, -ratio)):
            terms = np.where(faint, _excess(x), -x)
            kls.append(np.where(np.isneginf(law), 0, np.exp(law) * terms).sum(0))
    return Divergences(*map(plain, (chernoff + 0.0, tilt, variation, *kls)))


def _of_bits(base: Any, low: Any, high: Any) -> Divergences:
    """Measure two bits whose log-odds are ``base + low`` and ``base + high``."""
    base, low, high = np.broadcast_arrays(base, low, high)
    with np.errstate(all="ignore"):
        odds, shifted, gap = (np.stack([-x, x]) for x in (base + low, base + high, high - low))
        null, other = special.log_expit(odds), special.log_expit(shifted)
        faint = -np.log1p(special.expit(-odds) * np.expm1(-gap))
        return _measure(null, other, np.where(np.abs(gap) < 1, faint, other - null))


def _laws(null: ArrayLike, other: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    laws = [reals("Each probability", law, 0, 1) for law in (null, other)]
    if laws[0].ndim != 1 or laws[0].shape != laws[1].shape or len(laws[0]) > MAX_SYMBOLS:
        raise ValueError(
            f"The two laws must list one probability for each symbol, of at most {MAX_SYMBOLS:,}. "
            f"Their shapes are {laws[0].shape} and {laws[1].shape}. For bits, use bit_divergences."
        )
    for law in laws:
        if abs(law.sum() - 1) > 1e-9:
            raise ValueError(f"Each law must add up to 1, not {law.sum():.10g}.")
    return laws[0] / laws[0].sum(), laws[1] / laws[1].sum()


def _of_laws(null: np.ndarray, other: np.ndarray) -> Divergences:
    with np.errstate(divide="ignore", invalid="ignore"):
        return _measure(np.log(null), np.log(other), np.log(other / null))


def divergences(null: ArrayLike, other: ArrayLike) -> Divergences:
    """Return the Chernoff information, total variation and KL divergences of two finite laws.

    Parameters
    ----------
    null, other : sequence of float
        The probability of each symbol (at most 100,000) under H0 and under H1.

    Examples
    --------
    >>> round(divergences([0.9, 0.1], [0.7, 0.3]).chernoff, 4)
    0.0338
    """
    return _of_laws(*_laws(null, other))


def bit_divergences(delta: ArrayLike, *, centre: float = 0.5) -> Divergences:
    """Return the `Divergences` of one bit that is 1 with probability ``centre`` -/+ ``delta``.

    They keep their digits however small ``delta`` is. It may be an array.

    Examples
    --------
    >>> f"{bit_divergences(1e-12).chernoff:.6g}"
    '2e-24'
    """
    step = bias(delta, centre)
    return _of_bits(log_odds(centre), shift(-step, centre), shift(step, centre))


def gaussian_bit(mu: ArrayLike, cut: ArrayLike = 0.0) -> Divergences:
    r"""Return the `Divergences` of the bit that tells whether a normal reading exceeds ``cut``.

    The reading is :math:`N(-\mu, 1)` under H0 and :math:`N(\mu, 1)` under H1, and has Chernoff
    information :math:`\mu^2 / 2` before it is quantised.

    Parameters
    ----------
    mu, cut : float or array
        At most 1,000 in size, with ``mu`` not negative. They broadcast.

    Examples
    --------
    >>> bit = gaussian_bit(1)
    >>> round(bit.total_variation, 3), round(bit.chernoff, 3)
    (0.683, 0.314)
    """
    mean, at = reals("mu", mu, 0, 1000), reals("cut", cut, -1000, 1000)

    def odds(z: np.ndarray) -> np.ndarray:
        faint = 2 * np.arctanh(special.erf(np.clip(z, -1, 1) / np.sqrt(2)))
        return np.where(np.abs(z) < 1, faint, special.log_ndtr(z) - special.log_ndtr(-z))

    return _of_bits(0.0, odds(-mean - at), odds(mean - at))


def best_quantiser(null: ArrayLike, other: ArrayLike) -> Quantiser:
    """Return the one-bit summary of a symbol that keeps the most Chernoff information.

    The best summary cuts the symbols by likelihood ratio. The information can have several local
    maxima along the cuts, so every cut is tried. Of equally good ones, the lowest is returned.

    Parameters
    ----------
    null, other : sequence of float
        As in `divergences`, with at least two symbols. Bin a continuous reading first.

    Examples
    --------
    >>> best_quantiser([0.5, 0.4, 0.1], [0.2, 0.2, 0.6]).sends_one
    array([False, False,  True])
    """
    laws = np.stack(_laws(null, other))
    if laws.shape[1] < 2:
        raise ValueError("A quantiser needs at least two symbols to choose between.")
    order = np.argsort(np.arctan2(laws[1], laws[0]), kind="stable")
    below = np.cumsum(laws[:, order], axis=1)[:, :-1]
    above = np.cumsum(laws[:, order[::-1]], axis=1)[:, -2::-1]
    by_cut = _of_laws(*np.stack([below, above], axis=1)).chernoff
    best = int(np.argmax(by_cut >= by_cut.max() * (1 - 1e-12)))
    return Quantiser(np.argsort(order) > best, float(by_cut[best]), by_cut)


def kl_ratio(rule: Rule | int, delta: ArrayLike, *, reverse: bool = False) -> Any:
    r"""Return the KL divergence of a node's output, as a multiple of that of one input.

    The inputs are 1 with probability 1/2 under H0 and :math:`1/2 + \delta` under H1. Divide by m
    for the contraction ratio: the share of all the inputs' divergence that the node keeps.

    Parameters
    ----------
    rule : Rule or int
        A number stands for the majority of that many inputs.
    delta : float or array
        From 1e-100 to below 1/2. If the rule moves 1/2, about 1e-16 / delta is rounding error.
    reverse : bool
        Use :math:`KL(P_1 \| P_0)` in place of :math:`KL(P_0 \| P_1)`.

    Examples
    --------
    >>> round(kl_ratio(3, 1e-9), 6)
    2.25
    """
    offset = shift(reals("delta", delta, 1e-100, np.nextafter(0.5, 0)))
    each = prepared(as_rule(rule))
    before, after = _of_bits(0.0, 0.0, offset), _of_bits(0.0, climb(each, 0.0), climb(each, offset))
    return after.reverse_kl / before.reverse_kl if reverse else after.kl / before.kl
