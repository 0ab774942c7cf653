"""Exact simulation of SIS epidemics in continuous time."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from graphinfer._arguments import integer, number
from graphinfer._resampling import Seed, batches
from graphinfer.sis import _kernel
from graphinfer.sis._contacts import contacts

MAX_COUNTS = 500_000_000
MAX_RECOVERIES = 1_000_000_000
MAX_RATE = 1e16


@dataclass(frozen=True, repr=False, eq=False)
class Outbreaks:
    """The result of `simulate`.

    Attributes
    ----------
    cases : numpy.ndarray
        The number of new infections, by run, period and location. ``cases[run].ravel()`` is in
        the node order of `spacetime_graph`, so `hotspots` takes it as it is.
    infected : numpy.ndarray
        Whether a location is infected at the end of a period, in the same shape.
    periods, locations : list
        The labels of the second and third axes.
    """

    cases: np.ndarray
    infected: np.ndarray
    periods: Sequence[Hashable]
    locations: Sequence[Hashable]

    def __repr__(self) -> str:
        runs, periods, locations = self.cases.shape
        return (
            f"SIS outbreaks (runs: {runs:,}, periods: {periods:,}, locations: {locations:,}), "
            f"with {self.cases.sum() / runs:,.1f} cases in an average run."
        )


def simulate(
    slices: Any,
    *,
    transmission: float = 1.0,
    recovery: float = 3.0,
    background: float = 0.05,
    initial: Iterable[Hashable] = (),
    risk: Any = None,
    duration: float = 1.0,
    n_runs: int = 1,
    rng: Seed = None,
    workers: int = -1,
) -> Outbreaks:
    r"""Simulate SIS epidemics exactly, in continuous time, on a changing network.

    An infected location recovers at rate :math:`\gamma`. A susceptible location :math:`j` becomes
    infected, which counts as one case, at rate

    .. math:: \rho_j \Bigl(\nu + \tau \sum_{i \text{ infected}} w_{ij}\Bigr),

    where :math:`w_{ij}` is the weight of the edge from :math:`i` to :math:`j` in the current
    period. Each period starts in the state in which the one before it ended. All rates are per
    unit of time, and a period lasts ``duration`` units: with rates per year and monthly slices,
    use ``duration=1 / 12``.

    Parameters
    ----------
    slices : mapping, list or graph
        ``{period: graph}``, a list of graphs, or one graph. Numbers, dates and text such as
        "2021-03" are put in time order, and other periods keep theirs. An undirected edge
        transmits both ways, an edge with no weight has weight 1, parallel edges add up and loops
        do nothing. A location that a slice lacks has no contacts in that period.
    transmission, recovery, background : float
        The rates :math:`\tau`, :math:`\gamma` and :math:`\nu`. The defaults are the dissertation's,
        per year, for weights divided by the largest: with weights in head of stock, pass
        ``transmission=1 / network.max_weight``.
    initial : list, optional
        The locations infected at the start. They are not counted as cases.
    risk : mapping or Series, optional
        The relative risk :math:`\rho_j` of every location. The default is 1.
    duration : float
        The length of each period.
    n_runs : int
        The number of independent epidemics.
    rng, workers
        The seed, and the number of threads. One seed gives one answer whatever ``workers`` is.

    Returns
    -------
    Outbreaks

    Raises
    ------
    ValueError
        For a negative or missing rate, weight or risk, or an unknown location; if runs times
        periods times locations is above 500 million; if ``recovery * duration`` times periods
        times locations, which bounds the recoveries in one run, is above a billion; or if all
        the rates, times ``duration``, add up to more than 1e16.

    Examples
    --------
    Infection follows an edge's direction, and carries over from one period to the next.

    >>> import networkx as nx
    >>> import graphinfer as gi
    >>> slices = {"May": nx.DiGraph([("b", "c"), ("d", "b")]), "June": nx.DiGraph([("c", "a")])}
    >>> out = gi.sis.simulate(
    ...     slices, transmission=100, recovery=0, background=0, initial=["b"], rng=1
    ... )
    >>> out.locations, out.cases[0].tolist()
    (['b', 'c', 'd', 'a'], [[0, 1, 0, 0], [0, 0, 0, 1]])
    """
    transmission = number("transmission", transmission, 0)
    recovery = number("recovery", recovery, 0)
    background = number("background", background, 0)
    duration = number("duration", duration, 0)
    n_runs = integer("n_runs", n_runs, 1)
    network = contacts(slices)
    shape = (len(network.periods), len(network.locations))
    cells = shape[0] * shape[1]
    if n_runs * cells > MAX_COUNTS:
        raise ValueError(
            f"{n_runs:,} runs would return {n_runs * cells:,} counts, and the limit is "
            f"{MAX_COUNTS:,}. Simulate fewer runs at a time."
        )
    if recovery * duration * cells > MAX_RECOVERIES:
        raise ValueError(
            f"One run could hold {recovery * duration * cells:.3g} recoveries, and the limit is "
            f"{MAX_RECOVERIES:,}. Check that recovery and duration use the same unit of time."
        )
    start, risks = network.state(initial), network.risks(risk)
    unit = duration / _kernel.SLOWEST  # The kernel's rates are ours times this.
    with np.errstate(over="ignore", invalid="ignore"):
        rates, spontaneous = unit * transmission * network.weights, unit * background * risks
        if risk is not None:
            rates *= risks[network.indices]
        most = rates.sum() + spontaneous.sum() + unit * recovery * cells
    if not most * _kernel.SLOWEST <= MAX_RATE:
        raise ValueError(
            f"The rates are too large: their sum times duration may be at most {MAX_RATE:.0e}."
        )

    # An edge is fast if it would fire more than twice in a spell of infection, or in a period.
    fast = 2 * (recovery * unit + 1 / _kernel.SLOWEST)
    rows, targets, values = _kernel.arrange(network.indptr, network.indices, rates, fast)
    model = (rows, targets, values, spontaneous, unit * recovery, int(most).bit_length() + 2)

    work = cells + (cells + len(targets)) * recovery * duration
    parts = batches(
        partial(_batch, (*model, start), shape),
        n_runs,
        batch=int(np.clip(1e6 / work, 1, 10_000)),
        rng=rng,
        workers=workers,
        label="epidemics",
    )
    cases, infected = np.empty((n_runs, *shape), np.int32), np.empty((n_runs, *shape), np.bool_)
    done = 0
    for counts, final in parts:
        cases[done : done + len(counts)], infected[done : done + len(counts)] = counts, final
        done += len(counts)
    return Outbreaks(cases, infected, network.periods, list(network.locations))


def _batch(
    model: tuple[Any, ...], shape: tuple[int, int], size: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    cases, final = np.zeros((size, *shape), np.int32), np.empty((size, *shape), np.bool_)
    _kernel.run(*model, cases, final, rng)
    return cases, final
