"""Compiled loops for lifting: walks, the growth of sets, and the sets' probabilities."""

import numpy as np

from graphinfer._compiled import kernel, popcount

WALK_LENGTH = 10  # The starts that one walk gives,
WALK_SPACING = 3  # and its steps between two of them.


@kernel(inline="always")
def _row(v: int) -> int:
    """Return the first bit, in a code, of the edges from v to earlier nodes."""
    return v * (v - 1) // 2


@kernel
def walk(
    indptr: np.ndarray, indices: np.ndarray, firsts: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Walk on from each first node, which is overwritten, and return the starts walk by walk."""
    starts = np.empty(len(firsts) * WALK_LENGTH, np.int64)
    for step in range((WALK_LENGTH - 1) * WALK_SPACING + 1):
        for i, v in enumerate(firsts):
            if step % WALK_SPACING == 0:
                starts[i * WALK_LENGTH + step // WALK_SPACING] = v
            firsts[i] = indices[indptr[v] + int(rng.random() * (indptr[v + 1] - indptr[v]))]
    return starts


@kernel(inline="always")
def _hash(u: int, v: int, size: int) -> tuple[np.uint64, np.uint64]:
    """Return a word, of ``size``, and two bits in it, for an unordered pair of nodes."""
    key = np.uint64(min(u, v)) << np.uint64(32) | np.uint64(max(u, v))
    key *= np.uint64(0x9E3779B97F4A7C15)
    word = (key >> np.uint64(32)) * np.uint64(size) >> np.uint64(32)
    one, mask = np.uint64(1), np.uint64(63)
    return word, one << (key >> np.uint64(26) & mask) | one << (key >> np.uint64(20) & mask)


@kernel
def edge_filter(indptr: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """Return a Bloom filter of the edges, which rules out most other pairs in one read."""
    words = np.zeros(len(indices) // 8 + 1, np.uint64)
    for v in range(len(indptr) - 1):
        for at in range(indptr[v], indptr[v + 1]):
            if indices[at] > v:
                break
            word, bits = _hash(indices[at], v, len(words))
            words[word] |= bits
    return words


@kernel
def lift(
    indptr: np.ndarray,
    indices: np.ndarray,
    sieve: np.ndarray,
    starts: np.ndarray,
    k: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Lift each start to k nodes, and return the sets' codes and a row of degrees for each step.

    All the samples take a step together, so that their memory reads overlap. A start whose
    component has fewer than k nodes leaves the code of a disconnected graph.
    """
    count = len(starts)
    codes, parents = np.zeros(count, np.int64), np.zeros(count, np.int64)
    nodes, degrees = np.zeros((k, count), np.uint32), np.zeros((k, count), np.int64)
    for i in range(count):
        nodes[0, i] = starts[i]
    for size in range(k):
        for i in range(count if size else 0):
            arcs = 0
            for j in range(size):
                arcs += degrees[j, i]
            inside = parents[i] >= 0 and arcs > 2 * popcount(codes[i])
            parents[i] = -1  # It stays so once no edge leaves the set.
            while inside:  # Draw from all the set's arcs until one leaves it.
                arc, parent = int(rng.random() * arcs), 0
                for j in range(size - 1):
                    passed = (parent == j) & (arc >= degrees[j, i])
                    arc -= passed * degrees[j, i]
                    parent += passed
                new = indices[np.uint64(indptr[nodes[np.uint64(parent), i]] + arc)]
                nodes[size, i], parents[i], inside = new, parent, False
                for j in range(size):
                    inside |= nodes[j, i] == new
        for i in range(count):
            degrees[size, i] = indptr[nodes[size, i] + 1] - indptr[nodes[size, i]]
        for j in range(size):
            for i in range(count):
                tie = parents[i] == j
                word, bits = _hash(nodes[j, i], nodes[size, i], len(sieve))
                if (sieve[word] & bits == bits) & (parents[i] >= 0) & (not tie):
                    # Search the shorter of the two sorted rows.
                    shorter = size if degrees[size, i] < degrees[j, i] else j
                    at, span = indptr[nodes[shorter, i]], degrees[shorter, i]
                    wanted = nodes[size + j - shorter, i]
                    while span > 1:
                        half = span >> 1
                        at += half * (indices[np.uint64(at + half)] <= wanted)
                        span -= half
                    tie = indices[np.uint64(at)] == wanted
                codes[i] |= np.int64(tie) << (_row(size) + j)
    return codes, degrees


@kernel
def reach(codes: np.ndarray, degrees: np.ndarray, first: np.ndarray) -> np.ndarray:
    """Return each set's lifting probability; the polynomial ``first`` gives a start's by degree.

    A subset S, held as bits, has the sum over v of P(S - v) (edges from v to S - v) / (edges that
    leave S - v). ``share`` keeps P(S) / (edges that leave S), which is 0 if S is not connected.
    The inner loops run over a block of sets, so that the compiler can vectorise them.
    """
    k, block = len(degrees), 128
    result, share = np.zeros(len(codes)), np.zeros((1 << k, block))
    rows, leaving = np.zeros((k, block), np.int64), np.zeros(block, np.int64)
    for offset in range(0, len(codes), block):
        code, chance = codes[offset : offset + block], result[offset : offset + block]
        size = len(code)
        for v in range(k):
            for i in range(size):
                rows[v, i] = code[i] >> _row(v) & ((1 << v) - 1)
            for u in range(v):
                for i in range(size):
                    rows[u, i] |= (rows[v, i] >> u & 1) << v
        for subset in range(1, 1 << k):
            for i in range(size):
                chance[i] = leaving[i] = 0
            for v in range(k):
                if not subset >> v & 1:
                    continue
                degree, before = degrees[v, offset : offset + block], share[subset ^ 1 << v]
                for i in range(size):
                    ties = popcount(rows[v, i] & subset)
                    chance[i] += before[i] * ties
                    leaving[i] += degree[i] - ties
                if subset == 1 << v:
                    for coefficient in first[::-1]:
                        for i in range(size):
                            chance[i] = chance[i] * degree[i] + coefficient
            for i in range(size):
                share[subset, i] = chance[i] / max(leaving[i], 1)
    return result


@kernel
def tally(
    codes: np.ndarray, chances: np.ndarray, kinds: np.ndarray, width: int, part: int
) -> np.ndarray:
    """Return, by graphlet, the hits, the weights' sum, and the squares of its independent parts.

    Each run of ``part`` samples is independent of the others.
    """
    sums, in_part = np.zeros((3, width)), np.zeros(width)
    for first in range(0, len(codes), part):
        samples = range(first, min(first + part, len(codes)))
        for i in samples:
            kind = kinds[codes[i]]
            if kind < width:
                sums[0, kind] += 1
                sums[1, kind] += 1 / chances[i]
                in_part[kind] += 1 / chances[i]
        for i in samples:
            kind = kinds[codes[i]]
            if kind < width:
                sums[2, kind] += in_part[kind] ** 2
                in_part[kind] = 0
    return sums
