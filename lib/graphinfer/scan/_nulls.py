"""Data drawn under the two null hypotheses, with replicates side by side."""

from math import isqrt

import numpy as np
import pandas as pd

from graphinfer._compiled import kernel
from graphinfer.scan._cache import prefetch
from graphinfer.scan._counts import Counts, NodeValues
from graphinfer.scan._engine import Null

LEAST_STRATUM = 20
BLOCK = 2048


def size_strata(sizes: np.ndarray) -> np.ndarray:
    """Split L sizes into at most sqrt(L) ranges of at least 20, never between equal sizes."""
    ordered = np.sort(sizes)
    n = len(ordered)
    wanted = max(1, min(n // LEAST_STRATUM, isqrt(n)))
    gaps = np.flatnonzero(np.diff(ordered) > 1e-9 * ordered[1:]) + 1
    gaps, cuts = gaps[gaps <= n - LEAST_STRATUM], [0]
    for j in range(1, wanted):
        aim, low = j * n / wanted, gaps.searchsorted(cuts[-1] + LEAST_STRATUM)
        if low < len(gaps) and cuts[-1] < aim:
            near = gaps[max(low, gaps.searchsorted(int(aim)) - 1) :][:3]
            cuts.append(near[np.abs(near - aim).argmin()])
    return np.searchsorted(ordered[cuts[1:]], sizes, side="right")


def _strata(counts: Counts, histories: np.ndarray, groups: NodeValues) -> np.ndarray:
    """Number the sets of locations that may trade places."""
    nodes = counts.nodes
    sizes = np.bincount(nodes.location, counts.expected)
    kind = (sizes > 0).astype(np.int64)
    if (histories < 0).any():  # A history fits only a location with the same periods.
        kind += 2 * np.unique(histories < 0, axis=0, return_inverse=True)[1].ravel()
    if groups is not None:
        codes = pd.factorize(nodes.values("strata", groups))[0]
        group = codes[histories.max(axis=1)]
        if (changes := codes != group[nodes.location]).any():
            raise ValueError(f"strata must not change over time, as at {nodes.named(changes)}.")
        kind += (kind.max() + 1) * group
    strata, used = np.empty(len(sizes), np.int64), 0
    order = np.argsort(kind, kind="stable")
    for alike in np.split(order, np.flatnonzero(np.diff(kind[order])) + 1):
        within = size_strata(sizes[alike])
        strata[alike] = used + within
        used += within.max() + 1
    return strata


@kernel
def _deal(
    histories: np.ndarray,
    opens: np.ndarray,
    counts: np.ndarray,
    means: np.ndarray,
    source: np.ndarray,
    cases: np.ndarray,
    expected: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Shuffle rows of counts and means, if any, within strata. Stratum s starts at ``opens[s]``."""
    lanes = cases.shape[1]
    for stratum in range(len(opens) - 1):
        start, size = opens[stratum], opens[stratum + 1] - opens[stratum]
        for i in range(size):  # Fisher and Yates's shuffle, from the inside out.
            for k in range(lanes):  # In two passes, so that waits on memory overlap.
                source[i, k] = rng.random() * (i + 1)
                prefetch(source, source[i, k] * lanes + k)
            for k in range(lanes):
                j = source[i, k]
                source[i, k] = source[j, k]
                source[j, k] = start + i
        for t in range(histories.shape[1]):
            for i in range(size if histories[start, t] >= 0 else 0):
                node = np.uint32(histories[start + i, t])
                ahead = histories[start + min(i + 4, size - 1), t] * lanes
                for k in range(0, lanes, 64 // cases.itemsize):
                    prefetch(cases, ahead + k)
                for k in range(lanes):
                    cases[node, k] = counts[source[i, k], t]
                if len(means):
                    for k in range(0, lanes, 8):
                        prefetch(expected, ahead + k)
                    for k in range(lanes):
                        expected[node, k] = means[source[i, k], t]


def permutation(counts: Counts, groups: NodeValues = None) -> Null:
    """Move whole histories of cases and expected cases among locations of similar size."""
    nodes = counts.nodes
    histories = np.full((len(nodes.places), nodes.period.max() + 1), -1)
    histories[nodes.location, nodes.period] = np.arange(len(nodes.labels))
    if np.count_nonzero(histories >= 0) < len(nodes.labels):
        twice = histories[nodes.location, nodes.period] != np.arange(len(nodes.labels))
        raise ValueError(f"{nodes.named(twice)} shares its location and period with another node.")
    strata = _strata(counts, histories, groups)
    histories, members = histories[np.argsort(strata, kind="stable")], np.bincount(strata)
    opens = np.append(0, members.cumsum())
    largest, total = counts.cases.max(), counts.cases.sum()
    small = bool(largest < 256 and total < 2**31 and not (counts.cases % 1).any())
    dealt = counts.cases.astype(np.uint8 if small else float)[histories]
    means = counts.expected[histories]
    alike = (means == means[opens[:-1].repeat(members)]).all()  # Then moving them changes nothing.

    def fill(cases: np.ndarray, expected: np.ndarray, rng: np.random.Generator) -> None:
        source = np.empty((members.max(), cases.shape[1]), np.uint32)
        _deal(histories, opens, dealt, means[:0] if alike else means, source, cases, expected, rng)

    return Null(fill, small, counts.expected.reshape(-1, 1) if alike else None)


@kernel
def _scatter(
    out: np.ndarray,
    nodes: np.ndarray,
    cumulative: np.ndarray,
    guide: np.ndarray,
    totals: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Place cases one by one, by inversion. ``guide`` says where each search starts."""
    draws, places = np.empty(256), np.empty(256, np.uint32)
    for k in range(len(totals)):
        for done in range(0, totals[k], 256):  # In passes, so that waits on memory overlap.
            size = min(256, totals[k] - done)
            for j in range(size):
                draws[j] = rng.random()
            for j in range(size):
                places[j] = guide[np.uint32(draws[j] * len(guide))]
            for j in range(size):
                while cumulative[places[j]] <= draws[j]:
                    places[j] += 1
            for j in range(size):
                out[np.uint32(nodes[places[j]]), k] += 1


def poisson(counts: Counts) -> Null:
    """Draw Poisson counts, given each period's total if its rate was estimated from that total.

    A period's cases are shared out among blocks of nodes that fit in the cache, and then in each.
    """
    live = np.flatnonzero(counts.expected > 0)
    live = live[np.argsort(counts.nodes.period[live], kind="stable")]
    periods = []
    for nodes in np.split(live, np.flatnonzero(np.diff(counts.nodes.period[live])) + 1):
        blocks, means = [], []
        for block in np.array_split(nodes, 1 + len(nodes) // BLOCK) if len(nodes) else []:
            cumulative, slots = counts.expected[block].cumsum(), 16 * len(block)
            means.append(cumulative[-1])
            cumulative /= means[-1]
            guide = np.searchsorted(cumulative, np.arange(slots) / slots).astype(np.uint16)
            blocks.append((block, cumulative, guide))
        if blocks:
            periods.append((blocks, np.array(means)))
    fitted = counts.fitted

    def fill(cases: np.ndarray, _: np.ndarray, rng: np.random.Generator) -> None:
        cases[:], lanes = 0, cases.shape[1]
        for blocks, means in periods:
            mean = means.sum()
            totals = np.full(lanes, round(mean)) if fitted else rng.poisson(mean, lanes)
            shared = rng.multinomial(totals, means / mean).T.copy()
            for (nodes, cumulative, guide), inside, totals in zip(
                blocks, means, shared, strict=True
            ):
                if inside < 16 * len(nodes):  # Few cases: one at a time.
                    _scatter(cases, nodes, cumulative, guide, totals, rng)
                else:
                    cases[nodes] = rng.multinomial(totals, np.diff(cumulative, prepend=0)).T

    # A count with a mean of 100 passes 255 with a chance below 1e-38.
    small = counts.expected.max() <= 100 and counts.expected.sum() < 2**30
    return Null(fill, bool(small), counts.expected.reshape(-1, 1))
