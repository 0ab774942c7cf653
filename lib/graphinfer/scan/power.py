"""How often a scan raises a false alarm, and how often it finds a planted outbreak."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from graphinfer._arguments import integer, number
from graphinfer._graphs import GraphLike
from graphinfer._resampling import Seed, batches, generator
from graphinfer.scan._balls import Balls
from graphinfer.scan._counts import Counts, Nodes, NodeValues
from graphinfer.scan._hotspots import scan

MAX_RUNS = 100_000


def power(
    graph: GraphLike,
    *,
    rate: float,
    population: NodeValues = None,
    relative_risk: float | Iterable[float] = (1, 2, 4, 6),
    size: tuple[int, int] | None = None,
    hidden_risk: float = 0.0,
    radius: int | Iterable[int] = 1,
    direction: str = "out",
    null: str = "permutation",
    strata: NodeValues = None,
    control: str | None = None,
    method: str = "monte_carlo",
    alpha: float = 0.05,
    n_resamples: int | None = None,
    n_runs: int = 200,
    rng: Seed = None,
    workers: int = -1,
) -> pd.DataFrame:
    """Simulate the false-alarm rate and the power of `hotspots` on your own network.

    Each run draws Poisson counts in proportion to the population, multiplies the means in one
    random ball by the relative risk, and scans the result. The scan is told the population, but
    not the hidden risks or the planted ball. The cost is that of one scan for each run and row.

    Parameters
    ----------
    graph, population, radius, direction, null, strata, control, method, alpha, n_resamples
        As in `hotspots`. The planted ball is one of those that the scan tests.
    rate : float
        The mean number of cases at a node with no outbreak, such as ``network.cases.mean()``.
    relative_risk : float or several
        One row for each. At 1 nothing is planted, and every alarm is false.
    size : (int, int), optional
        The least and the most nodes in the planted ball. By default it has at least two.
    hidden_risk : float
        The standard deviation of the log of a risk with mean 1, which each location draws anew in
        each run and keeps in all periods. It makes counts uneven, but does not make them gather.
    n_runs : int
        The runs for each row, at most 100,000.
    rng, workers
        The seed, and how many cores to use. One seed gives one answer.

    Returns
    -------
    pandas.DataFrame
        By relative risk: ``alarms``, the share of runs in which the global test rejects, with the
        ends ``low`` and ``high`` of its 95% Clopper-Pearson interval; ``located``, the share in
        which a rejected ball meets the planted one; ``false_balls``, the false discovery rate of
        balls; and ``false_nodes``, the mean share of flagged nodes that lie outside the planted
        ball, among the runs that flag any.

    Raises
    ------
    ValueError
        If no ball has the size asked for, or for anything that `hotspots` refuses.

    Examples
    --------
    >>> import networkx as nx
    >>> table = power(nx.grid_2d_graph(8, 8), rate=2, relative_risk=8, size=(5, 5), n_runs=9, rng=1)
    >>> table[["alarms", "located"]].to_numpy().tolist()
    [[1.0, 1.0]]
    """
    from scipy.special import betaincinv

    several = isinstance(relative_risk, Iterable) and not isinstance(relative_risk, str)
    given: Any = relative_risk if several else [relative_risk]
    risks = [number("relative_risk", risk, 1) for risk in given]
    rate, hidden_risk = number("rate", rate, 0), number("hidden_risk", hidden_risk, 0, 5)
    n_runs = integer("n_runs", n_runs, 1, MAX_RUNS)
    balls = Balls.of(graph, radius, direction)
    nodes = Nodes.of(balls.graph.labels, graph)
    weights = nodes.numbers("population", 1.0 if population is None else population)
    if not (rate and weights.any()):
        raise ValueError("There would be no cases: rate, and some population, must be above 0.")
    means = rate * weights / weights.mean()
    sizes, at_risk, _ = balls.sums(means, means)  # Two arrays, as the scan compiles for.
    eligible = _eligible(sizes, at_risk, size) if any(risk > 1 for risk in risks) else [0]
    strata = None if strata is None else nodes.values("strata", strata)

    def trial(risk: float, _: int, random: np.random.Generator) -> tuple[float, ...]:
        hidden = random.lognormal(-(hidden_risk**2) / 2, hidden_risk, len(nodes.places))
        raised = np.zeros(len(means), bool)
        raised[balls.membership(sizes, random.choice(eligible, 1)).indices] = risk > 1
        cases = random.poisson(means * hidden[nodes.location] * np.where(raised, risk, 1))
        counts = Counts.of(nodes, cases, weights, None)
        found = scan(balls, counts, null, strata, control, method, alpha, n_resamples, random, 1)
        if not found.rejected.any():
            return found.pvalue <= alpha, False, 0.0, np.nan
        members = balls.membership(sizes, np.flatnonzero(found.rejected))
        true = members @ raised.astype(float) > 0
        flagged = np.unique(members.indices)
        return found.pvalue <= alpha, true.any(), 1 - true.mean(), 1 - raised[flagged].mean()

    # Every row meets the same planted balls and hidden risks, which makes rows easier to compare.
    seed, rows = int(generator(rng).integers(2**63)), []
    for risk in risks:
        label = f"relative risk {risk:g}"
        runs = batches(
            partial(trial, risk), n_runs, batch=1, rng=seed, workers=workers, label=label
        )
        outcomes = pd.DataFrame(list(runs), dtype=float)
        alarms = outcomes[0].sum()
        low = betaincinv(alarms, n_runs - alarms + 1, 0.025) if alarms else 0.0
        high = betaincinv(alarms + 1, n_runs - alarms, 0.975) if alarms < n_runs else 1.0
        rows.append([alarms / n_runs, low, high, *outcomes.mean()[1:]])
    columns = ["alarms", "low", "high", "located", "false_balls", "false_nodes"]
    return pd.DataFrame(rows, pd.Index(risks, name="relative_risk"), columns)


def _eligible(sizes: np.ndarray, at_risk: np.ndarray, size: Any) -> np.ndarray:
    """Return the balls in which an outbreak may be planted."""
    if size is not None and np.shape(size) != (2,):
        raise ValueError(f"size must be a pair, the least and the most nodes, not {size!r}.")
    low, high = (2, np.inf) if size is None else (integer("size", end, 1) for end in size)
    eligible = np.flatnonzero((sizes >= low) & (sizes <= high) & (at_risk > 0))
    if not len(eligible):
        wanted = "two or more" if size is None else f"{low} to {high}"
        raise ValueError(
            f"No ball with anyone at risk has {wanted} nodes: the sizes run from {sizes.min()} to "
            f"{sizes.max()}. Choose another size or radius."
        )
    return eligible
