"""Monte Carlo maximum likelihood: Newton steps in a trust region, then Geyer and Thompson's."""

import numpy as np

from graphinfer.ergm._chains import MAX_WORK, Chains, Draws
from graphinfer.ergm._design import Design
from graphinfer.ergm._diagnostics import mixing
from graphinfer.ergm._model import MAX_TIES, Model
from graphinfer.ergm._mple import check_distinct, regress, separated
from graphinfer.ergm._newton import match_means, redundant
from graphinfer.ergm._result import DegeneracyError, Estimate, phase_check, remedy
from graphinfer.ergm._simulate import package, unmixed

_CHAINS = 4
_MAX_ROUNDS = 60
_MAX_SETBACKS = 10
_MAX_SWEEPS = 1024  # between two draws
_LARGE = 5000  # ties
_FILLS = "its simulated graphs jump to far more or far fewer ties than were observed"
_SLOW = "its chains do not settle on graphs like the one observed"


def _coarse(coef: np.ndarray, unit: np.ndarray) -> np.ndarray:
    """Round what drives a chain, so that its path does not depend on the BLAS build."""
    grain = 2.0 ** (np.frexp(unit)[1] - 24)
    return np.round(coef / grain) * grain


def _newton_step(draws: Draws, observed: np.ndarray, unit: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the step to the observed statistics, and how many standard deviations away they are.

    A small floor on the variance keeps both finite where the draws never varied.
    """
    rows = draws.rows.reshape(-1, len(observed)) * unit
    gap, cov = observed * unit - rows.mean(axis=0), np.atleast_2d(np.cov(rows.T))
    if redundant(cov).any():
        cov += 0.01 * np.eye(len(gap))
    step = np.linalg.solve(cov, gap)
    return step * unit, float(np.sqrt(max(gap @ step, 0)))


def _finish(chains: Chains, coef: np.ndarray, draws: Draws, thin: int, ess: int) -> Estimate | None:
    """Reweight the draws to match the observed statistics, if they are near and many enough."""
    observed = chains.model.observed
    rows = draws.rows.reshape(-1, len(observed))
    if (found := match_means(rows, 1.0, observed)) is None or unmixed(chains.model, draws):
        return None
    energy = (rows - observed) @ found[0]
    weights = np.exp(energy - energy.max())
    effective = mixing(draws.rows)[0].min() * weights.mean() ** 2 / (weights**2).mean()
    if effective < ess:
        return None
    note = (
        f"The chains converged. The Monte Carlo error of each coefficient is about "
        f"{effective**-0.5:.0%} of its standard error."
    )
    degenerate, caution = phase_check(chains.model, coef + found[0], found[1])
    if degenerate:
        raise DegeneracyError(*caution)
    sample = package(chains, draws, len(rows), 16 * thin, chains.whole(thin), "")
    return Estimate(coef + found[0], found[1], (*caution, note), sample)


def mcmle(model: Model, rows: Design, ess: int, rng: np.random.Generator, workers: int) -> Estimate:
    """Climb from the pseudolikelihood estimate, retreating whenever a step goes wrong."""
    observed, k, ties = model.observed, len(model.names), len(model.ties)
    check_distinct(model, rows)
    safe = np.zeros(k)
    if model.independent.any():
        if (independent := regress(model, rows, model.independent)) is None:
            raise separated("maximum likelihood")
        safe[model.independent] = independent.coef
    unit = 1 / np.abs(rows.moves).max(axis=0)  # A change of this size can double some odds.
    safe = _coarse(safe, unit)
    coef = pseudo.coef if (pseudo := regress(model, rows)) else safe

    chains = Chains(model, _CHAINS, "auto", rng, workers)
    sweep_work = chains.sweep * chains.cost(np.ones(k))
    if 10 * ess * sweep_work > MAX_WORK:
        raise ValueError(
            "Maximum likelihood for a graph and model of this size would take over 3 hours. "
            "Use method='mple', or method='graph_limit' for a dense graph."
        )
    budget = min(max(3e6, 100 * sweep_work) * max(ess, 400), MAX_WORK)
    ceiling = min(3 * ties + model.n + 50, MAX_TIES)
    scouting = max(48, 6 * k)
    # A large sparse graph starts dozens of standard deviations away, where a rough step will do.
    glance = max(8, 2 * k) if ties > _LARGE and chains.sampler == "tnt" else scouting
    sweeps, size, radius, setbacks, cause = 1, glance, 4.0, 0, _SLOW
    kept: Draws | None = None  # earlier draws at the same coefficients
    draws = chains.run(safe, 6, chains.sweep)
    safe_mean = draws.rows[:, 3:].mean(axis=(0, 1)) if draws else observed
    chains.restart([model.ties] * _CHAINS)

    for _ in range(_MAX_ROUNDS):
        if setbacks > _MAX_SETBACKS or sweeps > _MAX_SWEEPS or chains.work > budget:
            break
        coef, thin, skip = _coarse(coef, unit), sweeps * chains.sweep, 0 if kept else min(size, 16)
        if draws := chains.run(coef, size + skip, thin, ceiling):
            draws = Draws(draws.rows[:, skip:], draws.ties[:, skip:], draws.graphs)
        if draws and kept:
            joined = np.hstack([kept.rows, draws.rows]), np.hstack([kept.ties, draws.ties])
            draws = Draws(*joined, draws.graphs)
        kept, mean = None, draws.rows.mean(axis=(0, 1)) if draws else observed
        # The gain in log-likelihood since the last safe point, by the trapezium rule.
        gain = (coef - safe) @ (observed - (mean + safe_mean) / 2)
        if draws is None or gain < -2 - k / 4:
            coef, size, radius = (coef + safe) / 2, scouting, max(radius / 2, 0.5)
            setbacks, cause = setbacks + 1, _FILLS
            chains.restart([model.ties] * _CHAINS)
            continue

        safe, safe_mean = coef, mean
        step, distance = _newton_step(draws, observed, unit)
        have = mixing(draws.rows)[0].min()
        time = draws.ties.size / have
        if distance < 0.3 + 1.5 * np.sqrt(k / have) and size > scouting:
            if estimate := _finish(chains, coef, draws, thin, ess):
                return estimate
            if time < 16 and distance < 0.7 and have < 2 * ess:
                missing = 1.1 * ess * np.exp(distance**2) - have
                kept, size = draws, max(int(missing * time / _CHAINS), scouting + 1)
                continue
        coef = coef + step * min(1, radius / max(distance, 1e-9))
        radius *= 1.5 if distance > radius else 1
        if size < scouting:
            size = glance if distance > 4 else scouting
        elif time > 6:
            sweeps, size = 2 * sweeps, scouting
        elif distance < 1 + 1.5 * np.sqrt(k / have):
            size = max(int(max(0.6 * ess, 20 * k) * time / _CHAINS), 64, scouting + 1)
        else:
            size = scouting
    raise DegeneracyError(
        f"No maximum likelihood estimate was found, because the model is degenerate for this "
        f"graph, or nearly so: as the coefficients approach a fit, {cause}. {remedy(model.names)}"
    )
