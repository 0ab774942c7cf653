"""Compiled passes over a tree of any shape, from its leaves to its root.

Nodes are numbered breadth first, so node v's children are ``first[v]`` to ``first[v + 1] - 1``.
Each message is described by its log-odds of being 1 under H0 and under H1. A node sorts its inputs
into kinds with equal log-odds, so that a hub with a million alike children costs one binomial.
"""

from math import exp, inf, lgamma, log, log1p, sqrt

import numpy as np

from graphinfer._compiled import kernel

MAX_PATTERNS = 2**22  # At one node
MAX_ALL_PATTERNS = 2**27  # In the whole tree


@kernel(inline="always")
def _log_one(odds: float) -> float:
    return min(odds, 0.0) - log1p(exp(-abs(odds)))


@kernel
def _majority(odds: np.ndarray, sizes: np.ndarray, kinds: int, work: np.ndarray) -> float:
    """Return the log-odds of a majority for 1, given the kinds in rising order of ``odds``.

    Adding a tilt to every input's log-odds makes a close vote typical. The tilted count can then
    be convolved in plain floats, dropping its far tails, and the tilt undone in logarithms.
    """
    total = 0
    for g in range(kinds):
        total += sizes[g]
    half, seen, tilt = (total + 1) // 2, 0, 0.0
    for g in range(kinds):
        if seen <= total - half:
            tilt = -odds[g]
        seen += sizes[g]
    step = log(4.0 * total)
    for _ in range(60):
        surplus = -half + 0.0
        for g in range(kinds):
            surplus += sizes[g] / (1 + exp(-odds[g] - tilt))
        if abs(surplus) <= 0.8:
            break
        step /= 2
        tilt += step if surplus < 0 else -step

    law, spare, part = work[0], work[1], work[2]
    law[0], start, width, scale = 1.0, 0, 1, 0.0
    for g in range(kinds):
        n, tilted = sizes[g], odds[g] + tilt
        scale += n * (_log_one(-odds[g]) - _log_one(-tilted))
        mode = min(n, int((n + 1) / (1 + exp(-tilted))))
        reach = 20 + int(5 * sqrt(n))
        low, high, ratio = max(0, mode - reach), min(n, mode + reach), exp(tilted)
        part[mode], mass = 1.0, 1.0
        for j in range(mode, high):
            part[j + 1] = part[j] * ratio * (n - j) / (j + 1)
            mass += part[j + 1]
        for j in range(mode, low, -1):
            part[j - 1] = part[j] / ratio * j / (n - j + 1)
            mass += part[j - 1]
        for i in range(width + high - low):
            spare[i] = 0.0
        for j in range(high - low + 1):
            weight = part[low + j] / mass
            for i in range(width):
                spare[i + j] += weight * law[i]
        skip, end = 0, width + high - low
        while spare[skip] < 1e-25:
            skip += 1
        while spare[end - 1] < 1e-25:
            end -= 1
        start, width = start + low + skip, end - skip
        for i in range(width):
            law[i] = spare[skip + i]

    side = 1 if tilt > 0 else -1  # The less likely outcome: 1 for a majority of ones
    edge = half if side == 1 else total // 2
    tail = 0.0
    for i in range(width):
        lead = side * (2 * (start + i) - total)
        if lead >= 0:
            tail += law[i] * exp(-tilt * (start + i - edge)) * (1.0 if lead else 0.5)
    rare = log(tail) + scale - tilt * edge
    return side * (rare - log1p(-exp(rare)))


@kernel
def _likelihood(
    null: np.ndarray, other: np.ndarray, sizes: np.ndarray, kinds: int, work: np.ndarray
) -> tuple[float, float]:
    """Return the log-odds that a likelihood-ratio vote sends 1, by listing every tally."""
    work[0, 0], work[1, 0], work[2, 0] = 0.0, 0.0, 0.0
    listed, slack = 1, 0.0  # A log likelihood ratio within the slack counts as a tie.
    for g in range(kinds):
        n = sizes[g]
        one, zero = _log_one(null[g]), _log_one(-null[g])
        other_one, other_zero = _log_one(other[g]), _log_one(-other[g])
        slack += n * (1e-15 + 1e-12 * (abs(other_one - one) + abs(other_zero - zero)))
        for j in range(n, -1, -1):
            ways = lgamma(n + 1) - lgamma(j + 1) - lgamma(n - j + 1) if 0 < j < n else 0.0
            under_null, under_other = j * one + (n - j) * zero, j * other_one + (n - j) * other_zero
            for i in range(listed):
                work[0, j * listed + i] = work[0, i] + ways + under_null
                work[1, j * listed + i] = work[1, i] + ways + under_other
                work[2, j * listed + i] = work[2, i] + (under_other - under_null)
        listed *= n + 1
    return _split(work[0], work[2], listed, slack), _split(work[1], work[2], listed, slack)


@kernel
def _split(logs: np.ndarray, ratios: np.ndarray, listed: int, slack: float) -> float:
    odds = 0.0
    for side in (1, -1):
        top, total = -inf, 0.0
        for i in range(listed):
            if side * ratios[i] >= -slack:
                top = max(top, logs[i])
        for i in range(listed):
            if side * ratios[i] >= -slack:
                total += exp(logs[i] - top) * (1.0 if side * ratios[i] > slack else 0.5)
        odds += side * (top + log(total))
    return odds


def pool(raw: np.ndarray, samples: int) -> tuple[float, float]:
    """Return the log-odds that the likelihood-ratio test on all the samples decides 1."""
    return _likelihood(raw[:1], raw[1:], np.array([samples]), 1, np.empty((3, samples + 1)))


@kernel
def _sort(items: np.ndarray, count: int, keys: np.ndarray) -> None:
    """Shell sort in place. np.argsort would allocate at every node, and is slow to compile."""
    gap = count
    while gap > 1:
        gap = gap // 3 + 1
        for i in range(gap, count):
            item, j = items[i], i
            while j >= gap and keys[items[j - gap]] > keys[item]:
                items[j], j = items[j - gap], j - gap
            items[j] = item


@kernel
def exact_pass(
    first: np.ndarray, senses: np.ndarray, raw: np.ndarray, mirrored: bool, likelihood: bool
) -> tuple[np.ndarray, int]:
    """Return each node's log-odds, and the node at which the work grew too large, or -1."""
    n, widest = len(senses), 2
    for v in range(n):
        widest = max(widest, first[v + 1] - first[v] + 2)
    odds, sizes = np.empty((2, n)), np.empty(widest, np.int64)
    null, other, inputs = np.empty(widest), np.empty(widest), np.empty(widest, np.int64)
    work = np.empty((3, MAX_PATTERNS if likelihood else 2 * widest))
    budget = MAX_ALL_PATTERNS
    for v in range(n - 1, -1, -1):
        children = first[v + 1] - first[v]
        if children + senses[v] == 1:
            for h in range(2):
                odds[h, v] = raw[h] if senses[v] else odds[h, first[v]]
            continue
        odds[0, v], odds[1, v] = raw[0], raw[1]  # Its own sample, if it has one
        for h in range(1, -1 if not (mirrored or likelihood) else 0, -1):
            count = children + senses[v]
            for i in range(count):
                inputs[i] = first[v] + i if i < children else v
            _sort(inputs, count, odds[h])
            kinds = 0
            for u in inputs[:count]:
                alike = kinds > 0 and other[kinds - 1] == odds[h, u]
                if alike and not (likelihood and null[kinds - 1] != odds[0, u]):
                    sizes[kinds - 1] += 1
                else:
                    null[kinds], other[kinds], sizes[kinds] = odds[0, u], odds[h, u], 1
                    kinds += 1
            if not likelihood:
                odds[h, v] = _majority(other, sizes, kinds, work)
                continue
            patterns = 1
            for g in range(kinds):
                patterns = min(patterns * (sizes[g] + 1), MAX_PATTERNS + 1)
            budget -= patterns
            if patterns > MAX_PATTERNS or budget < 0:
                return odds, v
            odds[0, v], odds[1, v] = _likelihood(null, other, sizes, kinds, work)
        if mirrored:  # H0 is the mirror image of H1, so majority computes only one of them.
            odds[0, v] = -odds[1, v]
    return odds, -1


@kernel
def random_pass(
    first: np.ndarray, senses: np.ndarray, p: float, runs: int, rng: np.random.Generator
) -> int:
    """Pass real bits up the tree by majority, and count the runs in which the root sends 1."""
    n, ones = len(senses), 0
    bits = np.empty(n, np.int64)
    for _ in range(runs):
        for v in range(n - 1, -1, -1):
            lead = 2 * (rng.random() < p) - 1 if senses[v] else 0
            for u in range(first[v], first[v + 1]):
                lead += 2 * bits[u] - 1
            bits[v] = lead > 0 if lead else rng.random() < 0.5
        ones += bits[0]
    return ones
