"""The likelihood ratio of a window, and its maximum over windows in many replicates at once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import inf, log1p, sqrt

import numpy as np
from numpy.typing import ArrayLike

from graphinfer._compiled import kernel, popcount
from graphinfer._resampling import Seed, batches, tie_floor
from graphinfer.scan._cache import aligned, prefetch

MAX_WORK = 2e12


@dataclass(frozen=True)
class Windows:
    """Nested sets of nodes around each of several centres.

    Centre c lists its nodes, nearest first, from ``members[starts[c]]`` on. Its windows are numbers
    ``first[c]`` to ``first[c + 1] - 1``, and window w is the first ``sizes[w]`` nodes of the list.
    """

    members: np.ndarray  # int32
    starts: np.ndarray  # int64
    first: np.ndarray  # int64
    sizes: np.ndarray  # int32


@dataclass(frozen=True)
class Null:
    """A way to draw data. ``fill(cases, expected, rng)`` writes a column for each replicate."""

    fill: Callable[[np.ndarray, np.ndarray, np.random.Generator], None]
    small: bool  # Whether every count fits in a byte, and their sum in 31 bits.
    expected: np.ndarray | None  # A single column, if they are the same in every replicate.


@kernel
def _score(cases: float, expected: float, total: float) -> float:
    """Return sqrt(2 log likelihood ratio): Koenig's if total is infinite, else Kulldorff's."""
    excess = cases - expected
    if excess <= 1e-10 * expected:  # An excess this small is rounding error.
        return 0.0
    if expected == 0:
        return inf
    ratio = cases * log1p(excess / expected)
    if total == inf:
        ratio -= excess
    elif cases < total:
        ratio += (total - cases) * log1p(-excess / (total - expected))
    return sqrt(2 * max(ratio, 0.0))


@kernel
def scores(cases: np.ndarray, expected: np.ndarray, total: float) -> np.ndarray:
    out = np.empty(len(cases))
    for i in range(len(cases)):
        out[i] = _score(cases[i], expected[i], total)
    return out


def count_pairs(cases: ArrayLike, expected: ArrayLike) -> list[np.ndarray]:
    """Broadcast observed and expected counts together, refusing negative and missing ones."""
    pair = np.broadcast_arrays(np.asarray(cases, float), np.asarray(expected, float))
    for name, values in zip(("cases", "expected"), pair, strict=True):
        if not (np.isfinite(values) & (values >= 0)).all():
            raise ValueError(f"{name} must hold finite numbers of at least 0.")
    return list(pair)


def koenig(cases: ArrayLike, expected: ArrayLike) -> np.ndarray:
    r"""Return the one-sided König statistic of observed against expected counts.

    It is :math:`\sqrt{2[N \log(N/E) - N + E]}` where :math:`N > E`, and 0 elsewhere: the root of
    twice the log likelihood ratio of a raised Poisson rate. It reads roughly like a z-score.

    Parameters
    ----------
    cases, expected : array_like
        Counts :math:`N` and their means :math:`E` under the null. They are broadcast together.

    Raises
    ------
    ValueError
        If a value is negative or not finite.

    Examples
    --------
    >>> koenig([5, 0], 0.5).round(3).tolist()
    [3.745, 0.0]
    """
    n, e = count_pairs(cases, expected)
    return scores(n.flatten(), e.flatten(), inf).reshape(n.shape)[()]


@kernel
def _sweep(
    members: np.ndarray,
    starts: np.ndarray,
    first: np.ndarray,
    sizes: np.ndarray,
    cases: np.ndarray,
    expected: np.ndarray,
    summed: np.dtype,
    total: float,
    bars: np.ndarray,
    reached: np.ndarray,
) -> np.ndarray:
    """Return each replicate's best score, and add to ``reached`` how many meet each window's bar.

    Up to 64 replicates lie side by side, so that the loops over k use vector instructions. With
    d = N - E > 0, Koenig's score^2 lies between 3d^2 / (3E + d) and d^2 (3E + d) / (3E + 2d) / E.
    Kulldorff's, which comes with no bars and one column of expected counts, is at most
    d^2 (1/E + (1 + u)/R), where R = total - E, for any u >= d/R, such as 1.
    Only the few replicates that these bounds leave in doubt pay for a logarithm.
    """
    lanes, width = cases.shape[1], expected.shape[1]
    moving, large = width > 1, cases.nbytes + expected.nbytes > 2**21
    n, e, best = np.zeros(lanes, summed), np.zeros(lanes), np.zeros(lanes)
    top, sent = 0.0, 0
    for centre in range(len(first) - 1):
        for k in range(lanes):
            n[k] = e[k] = 0
        at = starts[centre]
        for w in range(first[centre], first[centre + 1]):
            stop = starts[centre] + sizes[w]
            while at < stop:
                while large and sent < min(at + 16, len(members)):
                    for k in range(0, lanes, 64 // cases.itemsize):
                        prefetch(cases, members[sent] * lanes + k)
                    for k in range(0, width, 8):
                        prefetch(expected, members[sent] * width + k)
                    sent += 1
                a = np.uint32(members[at])
                if at + 4 <= stop:  # Four rows at a time take a quarter of the stores.
                    b, c = np.uint32(members[at + 1]), np.uint32(members[at + 2])
                    d = np.uint32(members[at + 3])
                    at += 4
                    for k in range(lanes):
                        n[k] += cases[a, k] + cases[b, k] + cases[c, k] + cases[d, k]
                    for k in range(width):
                        e[k] += expected[a, k] + expected[b, k] + expected[c, k] + expected[d, k]
                else:
                    at += 1
                    for k in range(lanes):
                        n[k] += cases[a, k]
                    for k in range(width):
                        e[k] += expected[a, k]
            bar, fixed = bars[w] if len(bars) else inf, e[0]
            doubtful = sure = np.int64(0)  # One bit for each replicate.
            if moving or bar < inf:
                for k in range(lanes):
                    mean = e[k] if moving else fixed
                    excess = n[k] - mean
                    square, middle = excess * abs(excess), 3 * mean + excess
                    above = 3 * square > bar * bar * middle
                    goal = best[k] if above else min(best[k], bar)
                    passes = square * middle > goal * goal * mean * (middle + excess)
                    doubtful |= np.int64(passes) << k
                    sure |= np.int64(above) << k
            else:
                # Any d that is skipped is at most top * sqrt(E), which gives a smaller u.
                share = fixed / abs(total - fixed)
                scale = sqrt(fixed / (1 + share * (1 + min(1.0, top * share / sqrt(fixed)))))
                passing = 0
                for k in range(lanes):
                    passing += n[k] > fixed + best[k] * scale
                for k in range(lanes if passing else 0):
                    doubtful |= np.int64(n[k] > fixed + best[k] * scale) << k
            scored, score = -1.0, 0.0
            while doubtful:
                lane = popcount(~doubtful & (doubtful - 1))
                doubtful &= doubtful - 1
                if moving or n[lane] != scored:
                    scored = float(n[lane])
                    score = _score(scored, e[lane] if moving else fixed, total)
                best[lane], top = max(best[lane], score), max(top, score)
                sure |= np.int64(score >= bar) << lane
            if len(bars):
                reached[w] += popcount(sure)
    return best


def _batch(
    windows: Windows,
    null: Null,
    total: float,
    bars: np.ndarray,
    lanes: int,
    size: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    layout = windows.members, windows.starts, windows.first, windows.sizes
    reached = np.zeros(len(bars), np.int64)
    n, best = len(windows.first) - 1, []
    stored, summed = (np.uint8, np.int32) if null.small else (float, float)
    counts, means = aligned(n * lanes, stored), aligned(n * lanes * (null.expected is None), float)
    for done in range(0, size, lanes):
        cells = n * min(lanes, size - done)
        cases = counts[:cells].reshape(n, -1)
        expected = means[:cells].reshape(n, -1) if null.expected is None else null.expected
        null.fill(cases, expected, rng)
        best.append(_sweep(*layout, cases, expected, np.dtype(summed), total, bars, reached))
    return np.concatenate(best), reached


def resample(
    windows: Windows,
    null: Null,
    n_resamples: int,
    *,
    total: float = inf,
    observed: np.ndarray | None = None,
    rng: Seed,
    workers: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Return each replicate's best score, and how often each window reached its observed one."""
    work = len(windows.members)
    if work * n_resamples > MAX_WORK:
        raise ValueError(
            f"{n_resamples:,} resamples of windows with {work:,} members in all are past the limit "
            f"of {MAX_WORK:.0e} additions. Scan smaller windows, or lower n_resamples."
        )
    lanes = int(np.clip(2**20 // len(windows.first) // 16 * 16, 16, 64))  # About 8 MB an array.
    if null.small and null.expected is not None:
        lanes = 64  # A node's row is one cache line.
    if observed is None:
        observed = np.zeros(0)
    bars = np.where(observed > 0, tie_floor(observed), inf)
    reached = np.where(observed > 0, 0, n_resamples)
    task = partial(_batch, windows, null, total, bars, lanes)
    batch = lanes * max(1, 2**24 // ((work + 500) * lanes))
    maxima = []
    for best, more in batches(task, n_resamples, batch=batch, rng=rng, workers=workers):
        maxima.append(best)
        reached += more
    return np.concatenate(maxima), reached
