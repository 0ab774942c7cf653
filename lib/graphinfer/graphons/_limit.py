"""Large deviations: the rate function, and the limit of an ERGM's normalising constant."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.polynomial import polynomial
from scipy.special import entr, expit, logit, rel_entr

from graphinfer._arguments import level, number, some
from graphinfer.graphons._density import Edges, density, motif_edges
from graphinfer.graphons._graphon import GraphonLike, probabilities, steps

MOTIFS = ("edge", "2-star", "triangle")
_STATISTICS = ["edges", "kstar2", "triangle"]  # The same three, as gi.ergm names them.
MAX_COEFFICIENT = 1e100


@dataclass(frozen=True)
class Limit:
    r"""The best constant graphons of an ERGM.

    Attributes
    ----------
    value
        The largest free energy of a constant graphon.
    maximisers
        The edge densities that attain it, in rising order. On a phase boundary there are two.
    local_maxima
        Each local maximum as (density, free energy), the best first. A Markov chain can stay near
        a lesser one for a very long time.
    proven
        Whether the coefficients meet a condition under which ``value`` is the limit of
        :math:`\psi_n`. Otherwise it is only a lower bound.
    condition
        That condition, in words.
    """

    value: float
    maximisers: tuple[float, ...]
    local_maxima: tuple[tuple[float, float], ...]
    proven: bool
    condition: str

    def __str__(self) -> str:
        where = " and ".join(f"{u:.4g}" for u in self.maximisers)
        status = "It is the limit of psi_n" if self.proven else "It is only a lower bound"
        return (
            f"The best constant graphon, at density {where}, gives {self.value:.4g}. "
            f"{status}: {self.condition}."
        )


def _constants(w: GraphonLike) -> np.ndarray | None:
    """Return w as an array if it is a list of constant graphons."""
    listed = isinstance(w, list | tuple | np.ndarray | pd.Series)
    return probabilities(w) if listed and np.ndim(w) == 1 else None


def _average(function: Callable[[np.ndarray], np.ndarray], w: GraphonLike) -> Any:
    if (constants := _constants(w)) is not None:
        return function(constants)
    blocks = steps(w)
    return float(blocks.sizes @ function(blocks.values) @ blocks.sizes)


def _terms(beta: Any, motifs: Sequence[Any]) -> list[tuple[float, Edges]]:
    if isinstance(motifs, str) or np.ndim(beta) != 1 or len(beta) != len(motifs):
        raise ValueError(
            f"beta must list one coefficient for each of the motifs {motifs!r}, not {beta!r}. "
            "Name other motifs in a list, as in motifs=['edge', 'triangle']."
        )
    if motifs is MOTIFS and isinstance(beta, pd.Series) and "edges" in beta:
        if set(beta.index) != set(_STATISTICS):
            raise ValueError(f"beta is for {some(beta.index)}. List their shapes in motifs.")
        beta = beta[_STATISTICS]
    return [
        (number("Each coefficient", b, -MAX_COEFFICIENT, MAX_COEFFICIENT), motif_edges(motif))
        for b, motif in zip(beta, motifs, strict=True)
    ]


def rate(w: GraphonLike, p: float) -> Any:
    r"""Return the rate function of the random graph :math:`G(n, p)` at a graphon.

    .. math:: I_p(w) = \frac12 \iint w \log\frac{w}{p} + (1 - w) \log\frac{1 - w}{1 - p}.

    The chance that :math:`G(n, p)` looks like :math:`w` is about :math:`e^{-n^2 I_p(w)}`.

    Parameters
    ----------
    w
        A graphon, or a one-dimensional array of constants, which gives an array.
    p
        The edge probability, strictly between 0 and 1.

    Examples
    --------
    >>> round(rate(1.0, 0.5), 4)  # log(2) / 2
    0.3466
    """
    p = level(p, "p")
    return _average(lambda u: (rel_entr(u, p) + rel_entr(1 - u, 1 - p)) / 2, w)


def free_energy(w: GraphonLike, beta: Any, *, motifs: Sequence[Any] = MOTIFS) -> Any:
    r"""Return the quantity whose maximum over all graphons is the limit of :math:`\psi_n(\beta)`.

    .. math:: \sum_i \beta_i \, t(H_i, w) - \frac12 \iint w \log w + (1 - w) \log(1 - w).

    Parameters
    ----------
    w
        A graphon, or a one-dimensional array of constants, which gives an array.
    beta
        The density parameters, one for each motif.
    motifs
        Graphlet names or small graphs.

    Examples
    --------
    >>> round(free_energy([[0, 0.88], [0.88, 0]], (1, 0, -10)), 3)
    0.532
    """
    terms = _terms(beta, motifs)
    entropy = _average(lambda u: (entr(u) + entr(1 - u)) / 2, w)
    if (constants := _constants(w)) is not None:
        return entropy + sum(b * constants ** len(edges) for b, edges in terms)
    return entropy + sum(b * density(h, w) for (b, _), h in zip(terms, motifs, strict=True) if b)


def _peaks(energy: np.ndarray) -> list[float]:
    """Find every local maximum of a polynomial plus half the entropy."""
    from scipy.optimize import brentq

    slope = polynomial.polyder(energy)

    def gradient(x: float) -> float:  # At u = expit(x), which keeps densities near 0 accurate.
        return polynomial.polyval(expit(x), slope) - x / 2

    # The second derivative vanishes where this polynomial does, so between two of its roots the
    # gradient crosses zero at most once.
    bend = polynomial.polysub(polynomial.polymul([0, 2, -2], polynomial.polyder(slope)), [1])
    turns = polynomial.polyroots(polynomial.polytrim(bend, 1e-14)).real
    reach = 4 * np.abs(slope).sum() + 1
    cuts = np.unique([-reach, reach, *logit(turns[(turns > 0) & (turns < 1)])])
    peaks: list[float] = []
    for left, right in pairwise(cuts):
        if gradient(left) > 0 >= gradient(right):
            u = float(expit(brentq(gradient, left, right, xtol=1e-14, maxiter=1000)))
            if not peaks or u - peaks[-1] > 1e-4:  # Rounding can split a critical point in two.
                peaks.append(u)
    return peaks


def _condition(terms: list[tuple[float, Edges]]) -> tuple[bool, str]:
    higher = [(b, edges) for b, edges in terms if len(edges) > 1 and b]
    if all(b > 0 for b, _ in higher):
        return True, "no coefficient but the edge's is negative"
    if all(np.bincount(np.ravel(edges)).max() == len(edges) for _, edges in higher):
        return True, "every motif is a star"
    if sum(abs(b) * len(edges) * (len(edges) - 1) for b, edges in higher) < 2:
        return True, "the sum of |beta| e (e - 1), over motifs with e edges, is below 2"
    return False, "with a negative coefficient, a graphon that is not constant may do better"


def psi(beta: Any, *, motifs: Sequence[Any] = MOTIFS) -> Limit:
    r"""Return the limit of an ERGM's scaled log normalising constant, with its maximisers.

    .. math:: \psi(\beta) = \max_{0 \le u \le 1} \sum_i \beta_i u^{e(H_i)}
              - \tfrac12 \big(u \log u + (1 - u) \log(1 - u)\big),

    where :math:`e(H)` counts edges. This is `free_energy` maximised over the constant graphons.
    No other graphon does better, so that it is the limit of :math:`\psi_n`, in any of three cases:

    - No coefficient but the edge's is negative, since :math:`t(H, w) \le \iint w^{e(H)}` by
      Hölder's inequality.
    - Every motif is a star. The densities then depend on the degrees alone, and Jensen's
      inequality bounds the entropy by that of the degrees.
    - :math:`\sum_i |\beta_i| e(H_i) (e(H_i) - 1) < 2`. The equation that a maximiser solves is
      then a contraction, and a constant is its only solution.

    Otherwise the value is a lower bound, and ``proven`` is false.

    Parameters
    ----------
    beta
        The density parameters, one for each motif.
    motifs
        Graphlet names or small graphs.

    Examples
    --------
    >>> limit = psi((-1, 0.4, 0.1))
    >>> round(limit.value, 4), round(limit.maximisers[0], 4), limit.proven
    (0.0707, 0.1481, True)
    """
    terms = _terms(beta, motifs)
    powers = np.array([len(edges) for _, edges in terms], int)
    peaks = _peaks(np.bincount(powers, [b for b, _ in terms], minlength=3))
    heights = free_energy(peaks, beta, motifs=motifs).tolist()
    best = max(heights)
    tie = 1e-12 * (1 + sum(abs(b) for b, _ in terms))
    maxima = list(zip(peaks, heights, strict=True))
    return Limit(
        best,
        tuple(u for u, height in maxima if height >= best - tie),
        tuple(sorted(maxima, key=lambda peak: (peak[1] < best - tie, -round(peak[1], 10)))),
        *_condition(terms),
    )
