"""Whether Markov chains have converged: effective sample size, R-hat, and a test for traps."""

from typing import Any

import numpy as np
from scipy.special import entr

from graphinfer._compiled import kernel
from graphinfer.ergm import _kernels as kernels
from graphinfer.ergm._model import Model

_RIVALS = np.linspace(0, 1, 21)
_SLACK = 5.0  # in log-probability


def mixing(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each statistic's effective sample size and R-hat, from draws[chain, sample, term].

    Chains are split in half. Autocorrelations are summed in pairs while those are positive and
    falling. The size is at most the number of draws, which it equals for a constant statistic.
    """
    size = draws.shape[1] // 2
    if size < 4:
        return np.full(draws.shape[2], np.nan), np.full(draws.shape[2], np.nan)
    halves = np.concatenate([draws[:, :size], draws[:, -size:]]) - draws[0, 0]
    constant = np.abs(halves).max(axis=(0, 1)) <= 1e-10 * np.abs(draws[0, 0])
    means = halves.mean(axis=1)
    spectrum = np.abs(np.fft.rfft(halves - means[:, None], 2 * size, axis=1)) ** 2
    lagged = np.fft.irfft(spectrum.mean(axis=0), axis=0)[: size - size % 2] / size
    within, pooled = lagged[0] * size / (size - 1), lagged[0] + means.var(axis=0, ddof=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        correlation = 1 - (lagged[0] - lagged) / pooled
        rhat = np.sqrt(pooled / within)
    pairs = np.minimum.accumulate(np.maximum(correlation[::2] + correlation[1::2], 0))
    time = np.maximum(2 * pairs.sum(axis=0) - 1, 1)
    return len(halves) * size / np.where(constant, 1, time), np.where(constant, 1, rhat)


@kernel(_nrt=False)
def _binomial_mean(table: np.ndarray, trials: int, p: np.ndarray, out: np.ndarray) -> None:
    """Average a table over each binomial distribution, outwards from the mode while it matters."""
    for at in range(len(p)):
        mode, odds = int(p[at] * trials), p[at] / (1 - p[at])
        mass, total = 1.0, table[mode]
        for way in (1, -1):
            k, chance = mode, 1.0
            while 0 <= k + way <= trials and chance > 1e-30:
                chance *= odds * (trials - k) / (k + 1) if way > 0 else k / (trials - k + 1) / odds
                k += way
                mass, total = mass + chance, total + chance * table[k]
        out[at] = total / mass


def erdos_renyi_means(model: Model, p: np.ndarray) -> np.ndarray:
    """Return the mean of each statistic (columns) when ties are independent with chance p."""
    n, means = model.n, np.empty((len(model.names), len(p)))
    for family, f, mean in zip(model.family.tolist(), model.table, means, strict=True):
        if family == kernels.DEGREE:
            _binomial_mean(n * f, n - 1, p, mean)
        elif family == kernels.NODE:
            mean[:] = p * (n - 1) * f.sum()
        elif family == kernels.MATCH:
            sizes = np.bincount(f[f >= 0].astype(int))
            mean[:] = p * (sizes @ (sizes - 1) / 2)
        elif family == kernels.GAP:
            mean[:] = p * (np.sort(f) * np.arange(1 - n, n, 2)).sum()
        else:
            _binomial_mean(model.dyads * f, n - 2, p * p, mean)
            if family != kernels.DYAD_PARTNERS:
                mean *= p / 3 if family == kernels.TRIANGLE else p
    return means.T


def _entropy(model: Model, p: Any) -> Any:
    return model.dyads * (entr(p) + entr(1 - p))


def rival_density(
    model: Model, coef: np.ndarray, rows: np.ndarray, ties: np.ndarray
) -> float | None:
    """Return a density whose graphs outweigh those sampled, which shows that a chain is trapped.

    log Z is the mean of coef . statistics plus the entropy. The entropy is at most that of
    independent ties of the same density, so a fair sample bounds log Z from above. Each
    Erdos-Renyi distribution bounds it from below. If the bounds cross, the sample is not fair.
    """
    energy, density = (rows * coef).sum(axis=-1), ties / model.dyads
    upper = energy.mean() + _entropy(model, density.mean())
    upper += _SLACK + 3 * (energy + _entropy(model, density)).std()
    lower = (erdos_renyi_means(model, _RIVALS) * coef).sum(axis=1) + _entropy(model, _RIVALS)
    return float(_RIVALS[lower.argmax()]) if lower.max() > upper else None


def overshoot(model: Model, coef: np.ndarray, cov: np.ndarray) -> tuple[float, float]:
    """Return by how many standard errors an estimate lies inside another phase, and its density.

    These are the bounds of `rival_density`, with the observed graph as the sample.
    """
    gaps = erdos_renyi_means(model, _RIVALS) - model.observed
    own = _entropy(model, len(model.ties) / model.dyads)
    excess = gaps @ coef + _entropy(model, _RIVALS) - own - _SLACK
    if excess.max() <= 0:
        return 0.0, 0.0
    errors = np.maximum(excess, 0) / np.sqrt(np.maximum((gaps @ cov * gaps).sum(axis=1), 1e-300))
    return float(errors.max()), float(_RIVALS[excess.argmax()])
