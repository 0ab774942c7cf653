"""Drawing graphs from a model, with a burn-in and a thinning that adapt to it."""

import warnings
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphinfer._arguments import choice, integer
from graphinfer._graphs import GraphLike
from graphinfer._resampling import Seed, generator
from graphinfer.ergm._chains import SAMPLERS, Chains, Draws
from graphinfer.ergm._diagnostics import mixing, rival_density
from graphinfer.ergm._model import MAX_TIES, Model, bind, by_name

MAX_RHAT = 1.1
_PILOT = 256  # draws in each round of the burn-in, and the fewest that can be judged
_LEAST_ESS = 50
_MAX_CELLS = 100_000_000
_PATIENCE = 2e8  # the effort of the longest round of a default burn-in, about two seconds


@dataclass(frozen=True, repr=False)
class Simulation:
    """Draws from an exponential random graph model.

    Attributes
    ----------
    statistics : DataFrame
        One row for each draw, chain after chain, and one column for each statistic.
    chain : ndarray
        The chain that gave each row.
    ess, rhat : Series
        Each statistic's effective sample size and split R-hat; NaN below 8 draws a chain.
    converged : bool
        Whether the chains passed the checks described under `simulate`.
    note : str
        Why not, or what else the reader should know.
    sampler : str
        The sampler that was used.
    burn_in, thin : int
        Each chain's proposals before the draws, and between two of them.
    graphs : list of scipy.sparse.csr_array
        With ``keep_graphs=True``, the adjacency array of each draw.
    nodes : sequence
        The labels of those arrays' rows.
    """

    statistics: pd.DataFrame
    chain: np.ndarray
    ess: pd.Series
    rhat: pd.Series
    converged: bool
    note: str
    sampler: str
    burn_in: int
    thin: int
    graphs: list[sparse.csr_array] = field(default_factory=list)
    nodes: Sequence[Hashable] = ()

    def summary(self) -> pd.DataFrame:
        """Return each statistic's mean, standard deviation, effective sample size and R-hat."""
        drawn = self.statistics
        columns = {"mean": drawn.mean(), "sd": drawn.std(), "ess": self.ess, "rhat": self.rhat}
        return pd.DataFrame(columns).rename_axis("term")

    def __repr__(self) -> str:
        verdict = "The chains converged." if self.converged else "Convergence was NOT shown."
        table = self.summary().to_string(
            float_format=lambda x: f"{x:,.0f}" if abs(x) >= 999.5 else f"{x:.4g}", index_names=False
        )
        return (
            f"{len(self.statistics):,} draws by the {self.sampler} sampler, {self.thin:,} "
            f"proposals apart, after a burn-in of {self.burn_in:,}.\n"
            f"{table}\n{verdict} {self.note}"
        ).strip()


def _trapped(model: Model, coef: np.ndarray, draws: Draws) -> str:
    if (rival := rival_density(model, coef, draws.rows, draws.ties)) is None:
        return ""
    return (
        f"The chains are trapped near density {draws.ties.mean() / model.dyads:.2g}, while "
        f"graphs near density {rival:.2g} have far more probability: the model has two phases."
    )


def unmixed(model: Model, draws: Draws) -> str:
    """Say why some draws do not show that their chains mix, or return nothing."""
    ess, rhat = mixing(draws.rows)
    if draws.ties.size < _PILOT or np.isnan(ess).any():
        return f"It takes {_PILOT} draws to judge, or the default burn_in and thin."
    if ess.min() < _LEAST_ESS or rhat.max() > MAX_RHAT:
        return (
            f"The chains mix slowly: {model.names[ess.argmin()]} has an effective sample size of "
            f"{ess.min():.0f}, and the largest R-hat is {rhat.max():.3g}. Raise burn_in and thin; "
            "if that fails, the model is probably degenerate."
        )
    return ""


def package(
    chains: Chains, draws: Draws, total: int, burn_in: int, thin: int, fault: str
) -> Simulation:
    """Return the first ``total`` draws as a `Simulation`."""
    model, (n_chains, size) = chains.model, draws.ties.shape
    wanted = np.arange(size) * n_chains + np.arange(n_chains)[:, None] < total
    ess, rhat = (pd.Series(values, model.names) for values in mixing(draws.rows))
    kept = zip(draws.graphs, wanted.sum(axis=1), strict=True)
    density, note = draws.ties.mean() / model.dyads, fault
    if not fault and (density > 0.99 or draws.ties.mean() < 0.5):
        note = f"Nearly every draw is all but {'complete' if density > 0.5 else 'empty'}."
    return Simulation(
        pd.DataFrame(draws.rows[wanted], columns=model.names),
        np.nonzero(wanted)[0],
        ess.clip(upper=total),
        rhat,
        not fault,
        note,
        chains.sampler,
        burn_in,
        thin,
        [matrix for graphs, count in kept for matrix in graphs[:count]],
        model.labels,
    )


def _run(chains: Chains, coef: np.ndarray, size: int, thin: int, keep: bool = False) -> Draws:
    if (draws := chains.run(coef, size, thin, keep=keep)) is None:
        raise ValueError(
            f"A simulated graph passed the limit of {MAX_TIES:,} ties. If the model was meant to "
            "be sparse it is degenerate: use gwesp for triangle, and gwdegree for kstar."
        )
    return draws


def _check_growth(chains: Chains, coef: np.ndarray, total: int) -> None:
    """Stop a default run whose graph has exploded, unless it is cheap to see it through."""
    model, effort = chains.model, (total + _PILOT) * chains.sweep * chains.cost(coef)
    if chains.most_ties > 20 * len(model.ties) > 5 * model.n and effort > 10 * _PATIENCE:
        raise ValueError(
            f"The model is degenerate here: the starting graph's {len(model.ties):,} ties grew to "
            f"{chains.most_ties:,}. Use gwesp for triangle and gwdegree for kstar, or set burn_in "
            "and thin to simulate it all the same."
        )


def _adapt(chains: Chains, coef: np.ndarray, total: int) -> tuple[int, int, Draws]:
    """Run rounds of doubling length until one mixes. Return the burn-in, a thinning, the round."""
    size = max(-(-_PILOT // len(chains.states)), 16)
    sweeps, burn_in = 1, 0
    while True:
        _check_growth(chains, coef, total)
        thin, before, sampler = chains.sweep * sweeps, chains.work, chains.sampler
        if (ceiling := 2 * chains.most_ties + chains.model.n) < MAX_TIES:
            draws = chains.run(coef, size, thin, ceiling)
        else:
            draws = _run(chains, coef, size, thin)
        chains.restart(chains.states)
        if draws is None:  # The graphs outgrew this sweep, and perhaps this sampler.
            continue
        burn_in += size * thin
        ess, rhat = mixing(draws.rows)
        if sampler != chains.sampler:
            thin = chains.sweep * sweeps
        if ess.min() >= draws.ties.size / 4 and rhat.max() <= MAX_RHAT:
            # A few draws should each count. Many give more for the effort if they are closer.
            time = draws.ties.size / ess.min() / (1 if total < _PILOT else 2)
            return burn_in, thin * max(round(time), 1), draws
        if sweeps >= 4096 or (sweeps >= 16 and chains.work - before > _PATIENCE):
            return burn_in, chains.whole(thin * min(draws.ties.size / total, 1)), draws
        sweeps *= 2


def simulate(
    graph: GraphLike | int,
    formula: str,
    coef: Any,
    *,
    n_samples: int = 1000,
    sampler: str = "auto",
    n_chains: int = 4,
    burn_in: int | None = None,
    thin: int | None = None,
    keep_graphs: bool = False,
    rng: Seed = None,
    workers: int = -1,
) -> Simulation:
    r"""Draw graphs with probability proportional to :math:`\exp\langle\eta, s(G)\rangle`.

    Parameters
    ----------
    graph : graph or int
        Where every chain starts; it also supplies the nodes' attributes. A number stands for
        that many nodes with no ties.
    formula : str
        The statistics :math:`s`, as under `statistics`. To record one that is not in the model,
        add it with a coefficient of 0.
    coef : sequence, mapping or Series
        The natural parameters :math:`\eta`, in order or by name.
    n_samples : int
        The number of draws, over all chains.
    sampler : {"auto", "gibbs", "metropolis", "tnt"}
        "gibbs" redraws every dyad in turn. "metropolis" proposes to toggle a random dyad. "tnt"
        (tie/no-tie) proposes an existing tie as often as a new one, and aims new ones at open
        triangles and within groups where the model favours those. "auto" is "tnt" below a density
        of 0.04 and "gibbs" above it.
    n_chains : int
        The number of independent chains.
    burn_in, thin : int, optional
        Each chain's proposals before the draws and between them; "gibbs" rounds both up to whole
        sweeps. By default the burn-in doubles until the chains mix, and ``thin`` is about
        half their autocorrelation time, or all of it for fewer than 256 draws.
    keep_graphs : bool
        Whether to keep the graphs as well as their statistics.
    rng : int or Generator, optional
        The seed.
    workers : int
        The number of cores; -1 is all of them. The result does not depend on it.

    Returns
    -------
    Simulation
        It has ``converged`` if every statistic has an R-hat of at most 1.1 and an effective sample
        size of at least 50, and if bounds on the normalising constant do not show that graphs of
        another density outweigh those drawn. With fewer than 256 draws, the end of the default
        burn-in is judged. No such check can prove convergence.

    Raises
    ------
    ValueError
        For a bad argument, a run predicted to take over 3 hours, a draw of over 20 million ties, or
        a long default run in which the starting graph's ties have grown twentyfold.

    Warns
    -----
    RuntimeWarning
        If a run with the default ``burn_in`` or ``thin`` has not converged.

    Examples
    --------
    >>> from graphinfer import ergm
    >>> drawn = ergm.simulate(20, "edges + triangle", [0, 0], rng=1)
    >>> drawn.converged, abs(float(drawn.statistics["edges"].mean()) - 95) < 1
    (True, True)
    """
    model = bind(graph, formula)
    coef = by_name(coef, model.names, "coef")
    total = integer("n_samples", n_samples, 1, _MAX_CELLS // max(len(coef), 10))
    n_chains = integer("n_chains", n_chains, 1, 64)
    sampler = choice("sampler", sampler, SAMPLERS)
    burn_in = None if burn_in is None else integer("burn_in", burn_in)
    thin = None if thin is None else integer("thin", thin, 1)
    chains = Chains(model, n_chains, sampler, generator(rng), workers)

    pilot, adaptive, free, spent = None, burn_in is None or thin is None, thin is None, 0
    # Stages of doubling length let "auto" change its sampler as a graph fills or empties.
    while spent < (burn_in or 0):
        left = (burn_in or 0) - spent
        step = chains.whole(min(chains.sweep, left))
        size = max(min(left, max(spent, 4 * step)) // step, 1)
        _run(chains, coef, size, step)
        chains.restart(chains.states)
        spent += size * step
    if burn_in is None or thin is None:
        more, found, pilot = _adapt(chains, coef, total)
        spent, thin = spent + more, thin or found
    if keep_graphs and total * (chains.most_ties + model.n) > _MAX_CELLS:
        raise ValueError(
            f"Keeping {total:,} graphs would pass the limit of {_MAX_CELLS:,} nodes and ties in "
            "all. Lower n_samples."
        )
    while True:
        size, before = -(-total // n_chains), chains.work
        draws = _run(chains, coef, size, thin, keep_graphs)
        judged = pilot if pilot and draws.ties.size < _PILOT else draws
        slow = unmixed(model, judged)
        # The burn-in can miss a slow excursion that the longer run finds.
        if not (slow and free and judged is draws) or chains.work - before > _PATIENCE:
            break
        spent, thin = spent + size * thin, 2 * thin
    fault = _trapped(model, coef, judged) or slow
    if fault and adaptive:
        warnings.warn(f"The simulation has not converged. {fault}", RuntimeWarning, stacklevel=2)
    return package(chains, draws, total, spent, chains.whole(thin), fault)
