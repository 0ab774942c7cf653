"""Choosing the SIS rates so that simulated counts resemble observed ones."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from graphinfer._arguments import number, some
from graphinfer._resampling import Seed, generator
from graphinfer.sis._contacts import Contacts, contacts
from graphinfer.sis.simulation import simulate

if TYPE_CHECKING:
    import pandas as pd

TAIL = 0.05  # The share of locations that make up the tail.


@dataclass(frozen=True, repr=False, eq=False)
class Tuning:
    """The result of `tune`.

    Attributes
    ----------
    background, transmission : float
        The rates to pass to `simulate`.
    matched : bool
        Whether some transmission rate gives the observed tail. If not, ``transmission`` is 0 when
        the background alone gives a heavier tail, and otherwise the largest rate that was tried.
    summary : pandas.DataFrame
        The share of zeros, the tail and the total: as observed, and on average in simulations with
        the background only and with both rates. Only the tail is fitted by simulation, so the
        other two rows show how well the model fits.
    """

    background: float
    transmission: float
    matched: bool
    summary: "pd.DataFrame"

    def __repr__(self) -> str:
        verdict = "" if self.matched else "\nNo transmission rate gives the observed tail."
        return (
            f"Background rate {self.background:.3g}, transmission rate {self.transmission:.3g}."
            f"{verdict}\n{self.summary.round(2)}"
        )


def tune(
    slices: Any,
    cases: Any,
    *,
    recovery: float = 3.0,
    initial: Iterable[Hashable] = (),
    risk: Any = None,
    duration: float = 1.0,
    n_runs: int = 200,
    rng: Seed = None,
    workers: int = -1,
) -> Tuning:
    r"""Set the background rate from the share of zeros, and transmission from the tail.

    This is the heuristic of the dissertation's section 3.4.1, and not an estimator: it gives a
    plausible simulation, and no evidence that transmission occurs. Without transmission, a
    susceptible location has no case in a period of length :math:`T` with probability
    :math:`e^{-\rho_j \nu T}`. The rate at which this averages to the observed share of zeros,
    :math:`-\log(\text{share}) / T` under equal risks, puts every case down to the background, so it
    is halved, as in the dissertation. Bisection then finds the transmission rate whose simulations
    match the *tail*: the mean total count of the worst-hit 5% of locations (at least one).

    Parameters
    ----------
    slices, recovery, initial, risk, duration, rng, workers
        As in `simulate`.
    cases : mapping or Series
        Counts by (location, period), or by location if there is one period. An absent one is 0.
    n_runs : int
        The simulations for each rate that is tried.

    Returns
    -------
    Tuning

    Raises
    ------
    ValueError
        If no count is zero or all are, or a count is at an unknown location or period.

    Examples
    --------
    >>> import networkx as nx
    >>> import graphinfer as gi
    >>> ring = nx.cycle_graph(40)
    >>> fit = gi.sis.tune(ring, {0: 3, 1: 4, 2: 2, 20: 1}, rng=1)
    >>> round(fit.background, 3), fit.matched  # -log(36 / 40) / 2
    (0.053, True)
    """
    import pandas as pd

    network = contacts(slices)
    observed = _counts(network, cases)
    if number("duration", duration, 0) == 0:
        raise ValueError("duration must be above 0.")
    risks = network.risks(risk)
    background = _rate_from_zeros(np.mean(observed == 0), risks) / duration / 2
    worst = max(1, round(TAIL * len(risks)))
    seed = generator(rng).integers(2**63)  # The same for every rate, so the search is repeatable.
    start = [network.locations[int(i)] for i in np.flatnonzero(network.state(initial))]

    def summarise(counts: np.ndarray) -> tuple[float, float, float]:
        totals = counts.sum(axis=1)
        tail = np.partition(totals, -worst, axis=1)[:, -worst:]
        return np.mean(counts == 0), tail.mean(), totals.sum(axis=1).mean()

    @cache
    def simulated(transmission: float) -> tuple[float, float, float]:
        out = simulate(
            network,
            transmission=transmission,
            recovery=recovery,
            background=background,
            initial=start,
            risk=risk,
            duration=duration,
            n_runs=n_runs,
            rng=int(seed),
            workers=workers,
        )
        return summarise(out.cases)

    target = summarise(observed[None])
    transmission, matched = 0.0, simulated(0.0)[1] == target[1]
    strength = (network.weights * risks[network.indices]).sum() / observed.size
    if strength > 0 and simulated(0.0)[1] < target[1]:
        # At this rate an average location passes on about one infection in each spell.
        critical = (recovery + 1 / duration) / strength
        transmission, matched = _bisect(lambda rate: simulated(rate)[1] < target[1], critical / 16)
    columns = {"observed": target, "background only": simulated(0.0)}
    summary = pd.DataFrame(
        {**columns, "tuned": simulated(transmission)}, index=["share of zeros", "tail", "total"]
    )
    return Tuning(float(background), float(transmission), bool(matched), summary)


def _bisect(too_low: Callable[[float], bool], high: float) -> tuple[float, bool]:
    """Double ``high`` until it is enough, then narrow down on where ``too_low`` turns false."""
    low, limit = 0.0, high * 2**14
    while too_low(high):
        if high >= limit:
            return high, False
        low, high = high, 2 * high
    for _ in range(7):
        middle = (low + high) / 2
        low, high = (middle, high) if too_low(middle) else (low, middle)
    return (low + high) / 2, True


def _rate_from_zeros(share: float, risks: np.ndarray) -> float:
    """Solve ``mean(exp(-rate * risks)) == share``."""
    if share == 1:
        raise ValueError("There are no cases, so there is nothing to tune the rates to.")
    if share <= np.mean(risks == 0):
        raise ValueError(
            "Too few counts are zero to give a background rate: some location at risk must have "
            "a period with no case. Use shorter periods."
        )
    rate, step = 0.0, np.inf
    while step > 1e-12 * rate:  # The curve is convex, so Newton's steps rise to the root.
        zeros = np.exp(-rate * risks)
        step = (zeros.mean() - share) / (risks * zeros).mean()
        rate += step
    return rate


def _counts(network: Contacts, cases: Any) -> np.ndarray:
    """Lay the observed counts out by period and location."""
    if not hasattr(cases, "items") or hasattr(cases, "columns"):
        raise ValueError("cases must be a mapping or Series by (location, period).")
    keys = list(cases.keys())
    period = {label: i for i, label in enumerate(network.periods)}
    if len(period) == 1 and set(network.locations).issuperset(keys):
        keys = [(key, network.periods[0]) for key in keys]
    odd = [key for key in keys if not (isinstance(key, tuple) and len(key) == 2)]
    odd = odd or [key for key in keys if key[1] not in period]
    if odd:
        raise ValueError(
            f"cases has keys that are no (location, period) of the slices: {some(odd)}. "
            f"The periods are {some(network.periods)}."
        )
    values = np.array([value for _, value in cases.items()])
    if values.dtype.kind not in "biuf" or not (np.isfinite(values) & (values >= 0)).all():
        raise ValueError("cases must hold counts: numbers that are neither negative nor missing.")
    counts = np.zeros((len(period), len(network.locations)))
    places = network.positions([key[0] for key in keys], "cases")
    np.add.at(counts, ([period[key[1]] for key in keys], places), values)
    return counts
