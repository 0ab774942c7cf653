"""The graph scan: test every ball, and correct for having tested so many."""

from collections.abc import Iterable
from functools import partial
from math import ceil

import numpy as np

from graphinfer._arguments import choice, integer, level
from graphinfer._graphs import GraphLike
from graphinfer._resampling import MAX_RESAMPLES, Seed, generator, monte_carlo_pvalue
from graphinfer.scan import _nulls
from graphinfer.scan._balls import Balls
from graphinfer.scan._counts import Counts, Nodes, NodeValues
from graphinfer.scan._engine import koenig, resample
from graphinfer.scan._pvalues import adjust, against_maxima, poisson_log_pvalue
from graphinfer.scan._result import Hotspots, Tested, assemble


def _enough_resamples(m: int, control: str, alpha: float) -> int:
    """Return enough permutations for the step-up rule to reject one ball of m on its own."""
    factor = np.log(m) + 1 if control == "fdr_by" else 1
    needed = ceil(2 * m * factor / alpha)
    if needed > MAX_RESAMPLES:
        raise ValueError(
            f"False-discovery control of {m:,} balls needs {needed:,} permutations, and the limit "
            f"is {MAX_RESAMPLES:,}. Use control='fwer', which needs only 999."
        )
    return needed


def hotspots(
    graph: GraphLike,
    cases: NodeValues,
    *,
    population: NodeValues = None,
    expected: NodeValues = None,
    radius: int | Iterable[int] = 1,
    direction: str = "out",
    null: str = "permutation",
    strata: NodeValues = None,
    control: str | None = None,
    method: str = "monte_carlo",
    alpha: float = 0.05,
    n_resamples: int | None = None,
    rng: Seed = None,
    workers: int = -1,
) -> Hotspots:
    r"""Test whether cases gather anywhere on a graph, and say where.

    Every ball :math:`B(v, r)`, the nodes within :math:`r` hops of :math:`v`, gets the `koenig`
    statistic of its cases against its expected cases. The largest is the global statistic.

    Parameters
    ----------
    graph : networkx graph, adjacency array or `spacetime_graph`
        Any positive weight is one hop. Loops and parallel edges make no difference.
    cases : mapping, Series, str or array
        Counts by node, the name of a node attribute, or counts in node order. A node that a
        mapping or Series leaves out has no cases. The Poisson null needs whole numbers.
    population : mapping, Series, str or array, optional
        Sizes by node or, on a spacetime graph, by location. Each period's cases are shared out in
        proportion to give the expected counts. By default all sizes are equal.
    expected : mapping, Series, str, array or float, optional
        The expected counts outright, in place of a population.
    radius : int or several ints
        With several, all their balls are tested as one family.
    direction : {"out", "in", "both"}
        Whether a ball follows directed edges forwards, backwards or either way.
    null : {"permutation", "poisson"}
        "permutation" asks whether high counts gather among neighbours. It shuffles locations,
        each with its whole history of cases and expected cases, within strata of expected total
        (at most :math:`\sqrt L` strata for :math:`L` locations, each of at least 20). It has no
        power against one high location alone, or at radius 0. "poisson" asks whether any ball
        exceeds its expected count, and raises alarms wherever locations differ in risk.
    strata : mapping, Series, str or array, optional
        A label for each location, such as a farm's type. Only locations with the same label trade
        places. Use it when kinds of location differ both in risk and in where they sit.
    control : {"fwer", "fdr", "fdr_by"}, optional
        The error rate for rejected balls: family-wise (the default for permutations), or false
        discovery by Benjamini-Hochberg (the default for the Poisson null) or Benjamini-Yekutieli.
    method : {"monte_carlo", "bonferroni"}
        How the global test and family-wise control allow for the many balls. "bonferroni" draws
        nothing, and needs the Poisson null. Where rates came from the data, Poisson resamples
        keep each period's total.
    alpha : float
        The level of the error rate.
    n_resamples : int, optional
        By default 999, or ``10 / alpha`` if that is more. False-discovery control by permutation
        takes twice what a lone rejection needs: ``2 * balls / alpha`` for Benjamini-Hochberg.
    rng, workers
        The seed, and how many cores to use (-1 for all). One seed gives one answer.

    Returns
    -------
    Hotspots

    Raises
    ------
    ValueError
        For a negative, missing or non-numeric value, a count at an unknown node, or cases where
        the population is zero, naming the nodes. Also past the limits: 2e7 balls, 1e9 ball members
        in all, and 2e12 for members times resamples.

    Examples
    --------
    >>> import networkx as nx
    >>> found = hotspots(nx.cycle_graph(100), {6: 4, 7: 5, 8: 4, 40: 1, 70: 2}, rng=1)
    >>> found.pvalue < 0.05, found.members(0)
    (True, [7, 6, 8])
    """
    balls = Balls.of(graph, radius, direction)
    counts = Counts.of(Nodes.of(balls.graph.labels, graph), cases, population, expected)
    tested = scan(balls, counts, null, strata, control, method, alpha, n_resamples, rng, workers)
    return assemble(counts, tested, partial(balls.membership, tested.columns["size"]), "ball")


def scan(
    balls: Balls,
    counts: Counts,
    null: str,
    strata: NodeValues,
    control: str | None,
    method: str,
    alpha: float,
    n_resamples: int | None,
    rng: Seed,
    workers: int,
) -> Tested:
    """Test every ball, with the options of `hotspots`."""
    permuting = choice("null", null, ("permutation", "poisson")) == "permutation"
    if control is None:
        control = "fwer" if permuting else "fdr"
    choice("control", control, ("fwer", "fdr", "fdr_by"))
    drawing = choice("method", method, ("monte_carlo", "bonferroni")) == "monte_carlo"
    if permuting and not drawing:
        raise ValueError("method='bonferroni' needs null='poisson'.")
    if strata is not None and not permuting:
        raise ValueError("strata needs null='permutation'. Otherwise allow for them in expected.")
    alpha, rng = level(alpha), generator(rng)
    if not permuting and (broken := counts.cases % 1 != 0).any():
        raise ValueError(
            f"cases is not a whole number at {counts.nodes.named(broken)}, so it is not Poisson. "
            "Give counts, not rates, or use null='permutation'."
        )
    m = balls.graph.n * len(balls.radii)
    if n_resamples is None:
        n_resamples = max(999, min(ceil(10 / alpha) - 1, MAX_RESAMPLES))
        if permuting and control != "fwer":
            n_resamples = max(999, _enough_resamples(m, control, alpha))
    n_resamples = integer("n_resamples", n_resamples, 1, MAX_RESAMPLES)

    sizes, observed, mean = balls.sums(counts.cases, counts.expected, workers=workers)
    scores = koenig(observed, mean)
    maxima = np.zeros(0)
    if drawing:
        draw = _nulls.permutation(counts, strata) if permuting else _nulls.poisson(counts)
        own = scores if permuting else None
        maxima, reached = resample(
            balls.windows(sizes), draw, n_resamples, observed=own, rng=rng, workers=workers
        )
    if permuting:
        log_pvalues = np.log((1 + reached) / (1 + n_resamples))
    else:
        log_pvalues = poisson_log_pvalue(observed, mean)

    if control != "fwer":
        adjusted = adjust(log_pvalues, "bh" if control == "fdr" else "by")
    else:
        adjusted = against_maxima(scores, maxima) if drawing else adjust(log_pvalues, "bonferroni")
    if drawing:
        pvalue = monte_carlo_pvalue(scores.max(), maxima)
    else:
        pvalue = float(adjust(log_pvalues, "bonferroni").min())
    columns = {
        "centre": np.arange(m) // len(balls.radii),
        "radius": np.tile(balls.radii, balls.graph.n),
        "size": sizes.astype(np.int64),
        "cases": observed,
        "expected": mean,
        "log_pvalue": log_pvalues,
        "statistic": scores,
        "adjusted_pvalue": adjusted,
    }
    return Tested(columns, pvalue, maxima, null, control, alpha)
