"""The compiled loops: a graph that can change, its statistics, their changes, and the samplers.

Every term belongs to one of the families below and is defined by a table (see ``_terms``), so a
family's change statistic, written once in `_change`, serves all its terms.
"""

from typing import Any, NamedTuple

import numpy as np

from graphinfer._compiled import kernel, popcount

# The statistic of each family, for a table f or x, degrees d and shared-partner counts s:
DEGREE = 0  # the sum over nodes of f[d_i]
NODE = 1  # the sum over ties of x_i + x_j
TIE_PARTNERS = 2  # the sum over ties of f[s_ij]
DYAD_PARTNERS = 3  # the sum over all dyads of f[s_ij]
TRIANGLE = 4  # the number of triangles
MATCH = 5  # the number of ties with x_i == x_j
GAP = 6  # the sum over ties of |x_i - x_j|
OF_ATTRIBUTES = (NODE, MATCH, GAP)
OF_TRIANGLES = (TIE_PARTNERS, TRIANGLE)

TIES, POOL_USED = 0, 1  # The entries of Network.used
_int: Any = np.int64  # Also keeps numba from compiling again for a literal argument.
_ONE = np.uint64(1)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_BINS = 1024
with np.errstate(divide="ignore"):
    _LOGITS = np.log(np.arange(_BINS + 1) / np.arange(_BINS, -1, -1))

# Nothing here allocates, and with numba's counting of references the tie/no-tie sampler takes 3.6
# times as long. The option that turns it off is private. Views made by numba.carray escape the
# counting too, but add a fifth to the compilation and 8 to 40% to the samplers' times.
# The other kernels of this package turn it off too, because they then compile sooner.
_loop = kernel(_nrt=False)
_part = kernel(_nrt=False, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)


class Network(NamedTuple):
    """A graph as rows of bits (if ``words``), as neighbour lists (if ``listed``), or as both.

    Tie e has the halves 2e and 2e + 1. Half h belongs to node ``ends[h]``, whose list holds the
    other end at ``pool[slot[h]]``. So drawing, adding and removing a tie take constant time.

    With lists alone, ``bits`` is a Bloom filter. Each tie sets one bit, so a clear bit spares the
    search of a list. Removing a tie leaves its bit set until `_refresh`.
    """

    words: int
    listed: bool
    bits: np.ndarray
    degree: np.ndarray
    start: np.ndarray  # where each node's list begins in the pool
    capacity: np.ndarray
    pool: np.ndarray
    half: np.ndarray  # the inverse of slot
    ends: np.ndarray
    slot: np.ndarray
    used: np.ndarray
    found: np.ndarray  # what _common last found


class Weights(NamedTuple):
    """A linear combination of terms, with the tables of each family added up."""

    degree: np.ndarray  # f[d + 1] - f[d]
    node: np.ndarray
    triangle: float
    tie_partners: np.ndarray  # f, or empty
    dyad_partners: np.ndarray  # f, or empty
    pair_family: np.ndarray
    pair_weight: np.ndarray
    pair_table: np.ndarray


class Proposal(NamedTuple):
    """The chances of proposing a random tie, the ends of a random two-step path, or two nodes of
    one group. The remaining chance goes to a random dyad."""

    tie: float
    path: float
    alike: float
    group: np.ndarray  # the nodes, sorted by group
    first: np.ndarray  # where each node's group begins there
    size: np.ndarray


class Report(NamedTuple):
    """Which statistics to write into ``rows``, one row after every ``thin`` steps."""

    family: np.ndarray
    table: np.ndarray
    rows: np.ndarray
    thin: int


@kernel(inline="always")
def _listed(g: Network, i: int) -> np.ndarray:
    return g.pool[g.start[i] : g.start[i] + g.degree[i]]


@_part
def _find(g: Network, i: int, j: int) -> int:
    """Return the number of the tie between i and j, or -1."""
    if g.degree[i] > g.degree[j]:
        i, j = j, i
    for at in range(g.start[i], g.start[i] + g.degree[i]):
        if g.pool[at] == j:
            return g.half[at] >> 1
    return -1


@_part
def _bit(g: Network, i: int, j: int) -> tuple[np.uint64, np.uint64]:
    """Return the word of ``g.bits`` that stands for a dyad, and the bit within it."""
    if g.words:
        return np.uint64(i * g.words + (j >> 6)), np.uint64(j & 63)
    mixed = np.uint64(min(i, j) << 32 | max(i, j)) * _GOLDEN >> np.uint64(32)
    return mixed * np.uint64(len(g.bits)) >> np.uint64(32), mixed & np.uint64(63)


@_part
def _tied(g: Network, i: int, j: int) -> int:
    word, bit = _bit(g, i, j)
    found = _int(g.bits[word] >> bit & _ONE)
    return found if g.words or not found else _int(_find(g, i, j) >= 0)


@_part
def _common(g: Network, i: int, j: int, first: int) -> int:
    """Write the common neighbours of i and j from ``g.found[first]`` on, and return their end."""
    if g.listed:
        if g.degree[i] > g.degree[j]:
            i, j = j, i
        for at in range(g.start[i], g.start[i] + g.degree[i]):
            k = _int(g.pool[np.uint64(at)])
            g.found[np.uint64(first)] = k
            first += 1 if i == j else _tied(g, j, k)
        return first
    for w in range(g.words):
        both = g.bits[i * g.words + w] & g.bits[j * g.words + w]
        while both:
            g.found[np.uint64(first)] = 64 * w + popcount(~both & (both - _ONE))
            first += 1
            both &= both - _ONE
    return first


@_part
def _shared(g: Network, i: int, j: int) -> int:
    """Count the common neighbours of i and j, in the cheaper way."""
    if g.listed and not 0 < g.words <= 6 + 2 * min(g.degree[i], g.degree[j]):
        return _common(g, i, j, len(g.degree)) - len(g.degree)
    count = 0
    for w in range(g.words):
        count += popcount(g.bits[np.uint64(i * g.words + w)] & g.bits[np.uint64(j * g.words + w)])
    return count


@_part
def _flip(g: Network, i: int, j: int, tied: int) -> None:
    """Toggle a dyad in the bits and the degrees."""
    word, bit = _bit(g, i, j)
    if g.words:
        g.bits[word] ^= _ONE << bit
        word, bit = _bit(g, j, i)
        g.bits[word] ^= _ONE << bit
    else:
        g.bits[word] |= _ONE << bit
    g.degree[i] += 1 - 2 * tied
    g.degree[j] += 1 - 2 * tied
    g.used[TIES] += 1 - 2 * tied


@_part
def _refresh(g: Network) -> None:
    """Set only the bits of the present ties in the Bloom filter."""
    for at in range(len(g.bits)):
        g.bits[at] = 0
    for e in range(g.used[TIES]):
        word, bit = _bit(g, _int(g.ends[2 * e]), _int(g.ends[2 * e + 1]))
        g.bits[word] |= _ONE << bit


@_part
def _move(g: Network, source: int, target: int) -> None:
    g.pool[target] = g.pool[source]
    g.half[target] = g.half[source]
    g.slot[g.half[target]] = target


@_part
def _enlist(g: Network, i: int, j: int) -> None:
    for h in range(2 * g.used[TIES], 2 * g.used[TIES] + 2):
        if g.degree[i] == g.capacity[i]:
            for offset in range(g.degree[i]):
                _move(g, g.start[i] + offset, g.used[POOL_USED] + offset)
            g.start[i] = g.used[POOL_USED]
            g.capacity[i] *= 2
            g.used[POOL_USED] += g.capacity[i]
        at = g.start[i] + g.degree[i]
        g.pool[at], g.half[at], g.ends[h], g.slot[h] = j, h, i, at
        i, j = j, i


@_part
def _delist(g: Network, tie: int) -> None:
    last = g.used[TIES] - 1
    for side in range(2):
        i = g.ends[2 * tie + side]
        _move(g, g.start[i] + g.degree[i] - 1, _int(g.slot[2 * tie + side]))
    if tie != last:
        for side in range(2):
            h = 2 * tie + side
            g.ends[h], g.slot[h] = g.ends[2 * last + side], g.slot[2 * last + side]
            g.half[g.slot[h]] = h


@_loop
def fill(g: Network, ties: np.ndarray) -> None:
    """Add ties to an empty network."""
    for e in range(len(ties)):
        i, j = _int(ties[e, 0]), _int(ties[e, 1])
        if g.listed:
            _enlist(g, i, j)
        _flip(g, i, j, _int(0))


@_loop
def list_ties(g: Network, out: np.ndarray) -> None:
    e = 0
    for i in range(len(g.degree)):
        for at in range(_common(g, i, i, _int(0))):
            if g.found[at] < i:
                out[e, 0], out[e, 1] = g.found[at], i
                e += 1


@_loop
def list_open(g: Network, out: np.ndarray) -> int:
    """Write the dyads that have a common neighbour and no tie, and return their number."""
    e, seen = 0, g.found  # seen[j] == i once the dyad of i and a lower j is settled.
    for i in range(len(g.degree)):
        seen[i] = i
        for k in _listed(g, i):
            seen[k] = i
        for k in _listed(g, i):
            for j in _listed(g, _int(k)):
                if j < i and seen[j] != i:
                    seen[j], out[e, 0], out[e, 1] = i, j, i
                    e += 1
    return e


@_part
def _pair(family: int, x: float, y: float) -> float:
    return np.float64(x == y) if family == MATCH else abs(x - y)


@_part
def _change(g: Network, w: Weights, i: int, j: int, tied: int, shared: int) -> float:
    """Return the combination's value with the tie between i and j, less its value without.

    If there are tie-partner terms, ``g.found`` must begin with the ``shared`` common neighbours.
    """
    total = w.degree[np.uint64(g.degree[i] - tied)] + w.degree[np.uint64(g.degree[j] - tied)]
    total += w.node[i] + w.node[j] + w.triangle * shared
    for t in range(len(w.pair_family)):
        total += w.pair_weight[t] * _pair(w.pair_family[t], w.pair_table[t, i], w.pair_table[t, j])
    if len(w.tie_partners):
        total += w.tie_partners[shared]
        for at in range(2 * shared):  # The two ties to each common neighbour gain a partner.
            s = _shared(g, i if at & 1 else j, _int(g.found[at >> 1])) - tied
            total += w.tie_partners[np.uint64(s + 1)] - w.tie_partners[np.uint64(s)]
    if len(w.dyad_partners):
        for _ in range(2):  # The dyads from j to each neighbour of i gain one, and vice versa.
            for at in range(_common(g, i, i, _int(0))):
                if g.found[at] != j:
                    s = _shared(g, j, _int(g.found[at])) - tied
                    total += w.dyad_partners[s + 1] - w.dyad_partners[s]
            i, j = j, i
    return total


@_part
def _partners(g: Network, w: Weights, i: int, j: int) -> int:
    """Look up as much about the common neighbours as `_change` needs."""
    if len(w.tie_partners):
        return _common(g, i, j, _int(0))
    return _shared(g, i, j) if w.triangle else 0


@_loop
def changes(
    g: Network, w: Weights, dyads: np.ndarray, distant: bool, out: np.ndarray, state: np.ndarray
) -> None:
    """Write each dyad's change and state. If ``distant``, assume no tie and no partner."""
    for at in range(len(dyads)):
        i, j = _int(dyads[at, 0]), _int(dyads[at, 1])
        tied, shared = (0, 0) if distant else (_tied(g, i, j), _partners(g, w, i, j))
        out[at], state[at] = _change(g, w, i, j, tied, shared), tied


@_loop
def measure(g: Network, family: np.ndarray, table: np.ndarray, out: np.ndarray) -> None:
    """Write the statistics, from their definitions."""
    n = len(g.degree)
    for t in range(len(family)):
        kind, f, total = family[t], table[t], 0.0
        for i in range(n):
            if kind == DEGREE:
                total += f[g.degree[i]]
            elif kind == NODE:
                total += f[i] * g.degree[i]
            elif kind == DYAD_PARTNERS and not g.listed:
                for j in range(i):
                    total += f[_shared(g, i, j)]
            elif kind == DYAD_PARTNERS:  # Count the two-step paths from i, then read and clear.
                paths = g.found[2 * n :]
                for reading in range(2):
                    for k in _listed(g, i):
                        for j in _listed(g, _int(k)):
                            total += f[paths[j]] if reading and j < i else 0.0
                            paths[j] = 0 if reading else paths[j] + 1
            else:
                for at in range(_common(g, i, i, _int(0))):
                    j = _int(g.found[at])
                    if j < i and kind >= MATCH:
                        total += _pair(kind, f[i], f[j])
                    elif j < i:
                        total += f[_shared(g, i, j)]
                    elif not g.listed:  # Bits come in order.
                        break
        out[t] = total / 3 if kind == TRIANGLE else total


@_loop
def measure_all(
    g: Network, family: np.ndarray, table: np.ndarray, dyads: np.ndarray, out: np.ndarray
) -> None:
    """Write the statistics of every graph, starting empty and toggling one dyad each time."""
    for code in range(len(out)):
        if code:
            at = popcount(np.uint64(~code & (code - 1)))
            i, j = _int(dyads[at, 0]), _int(dyads[at, 1])
            _flip(g, i, j, _tied(g, i, j))
        measure(g, family, table, out[code])


@_part
def _uniform(seed: int, count: int) -> float:
    """Return number ``count`` of a SplitMix64 stream, which unlike numpy's compiles inline."""
    z = np.uint64(seed) + np.uint64(count) * _GOLDEN
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return _int(z >> np.uint64(11)) * 2.0**-53


@_part
def _sweep(g: Network, w: Weights, seed: int, count: int) -> None:
    n = len(g.degree)
    for i in range(n):
        for j in range(i):
            u = _uniform(seed, count + i * n + j)
            tied = _tied(g, i, j)
            log_odds = _change(g, w, i, j, tied, _partners(g, w, i, j))
            # Tie if logit(u) < log_odds. A table settles all but one case in a thousand.
            place = np.uint64(_int(u * _BINS))
            on = log_odds > _LOGITS[place]
            if on != (log_odds > _LOGITS[place + _ONE]):
                on = log_odds > np.log(u / (1 - u))
            if on != tied:
                _flip(g, i, j, tied)


@_loop
def gibbs(g: Network, w: Weights, report: Report, seed: int, step: int) -> int:
    """Go on from ``step`` until the report is full. Here a step redraws every dyad, in turn."""
    # Constants in place of these fields let the compiler drop the code that will not run.
    g = Network(g.words, False, *g[2:])
    plain = Weights(w[0], w[1], w[2], w[3][:0], w[4][:0], w[5][:0], w[6], w[7])
    for sweep in range(step, len(report.rows) * report.thin):
        if len(w.tie_partners) + len(w.dyad_partners) + len(w.pair_family):
            _sweep(g, w, seed, sweep * len(g.degree) ** 2)
        else:
            _sweep(g, plain, seed, sweep * len(g.degree) ** 2)
        if (sweep + 1) % report.thin == 0:
            measure(g, report.family, report.table, report.rows[sweep // report.thin])
    return len(report.rows) * report.thin


@_part
def _step(g: Network, w: Weights, q: Proposal, seed: int, count: int) -> None:
    """Propose to toggle one dyad, and accept or reject by the Metropolis-Hastings rule."""
    n, m, tie = len(g.degree), g.used[TIES], -1
    kind, u, v = _uniform(seed, count), _uniform(seed, count + 1), _uniform(seed, count + 2)
    if kind >= q.tie + q.path:
        i = _int(u * n)
        alike = q.group[q.first[i] + _int(v * q.size[i])]
        j = alike if kind < q.tie + q.path + q.alike else _int(v * n)
    elif m == 0:
        return
    else:
        h = _int(u * 2 * m)
        i, j = _int(g.ends[h]), _int(g.ends[h ^ 1])
        if kind < q.tie:
            tie = h >> 1
        elif g.degree[i] == 1:
            return
        else:
            at = g.start[i] + _int(v * (g.degree[i] - 1))
            i = _int(g.pool[at + (at >= g.slot[h])])
    if i == j:
        return
    tied = 1 if tie >= 0 else _tied(g, i, j)
    shared = _common(g, i, j, _int(0)) if q.path else _partners(g, w, i, j)
    paths = 0.0
    for at in range(shared if q.path else 0):
        paths += q.path / (g.degree[g.found[at]] - 1)
    # The chances of proposing this dyad, by any route, when it is off and when it is on.
    blind = (1 - q.tie - q.path - q.alike) / n + (q.first[i] == q.first[j]) * q.alike / q.size[i]
    add = blind * 2 / n + paths / max(m - tied, 1)
    drop = blind * 2 / n + (paths + q.tie) / (m - tied + 1)
    drop *= np.exp(_change(g, w, i, j, tied, shared))
    if _uniform(seed, count + 3) * (drop if tied else add) < (add if tied else drop):
        if g.listed and tied:
            _delist(g, tie if tie >= 0 else _find(g, i, j))
        elif g.listed:
            _enlist(g, i, j)
        _flip(g, i, j, tied)


@_loop
def hastings(g: Network, w: Weights, q: Proposal, report: Report, seed: int, step: int) -> int:
    """Go on from ``step`` until the report or the lists are full, and return the steps so far."""
    for row in range(step // report.thin, len(report.rows)):
        while step < (row + 1) * report.thin:
            crowded = g.used[POOL_USED] > len(g.pool) - 8 * len(g.degree)
            if g.listed and (crowded or 2 * g.used[TIES] == len(g.ends)):
                return step
            if not g.words and step % len(g.ends) == 0:
                _refresh(g)
            _step(g, w, q, seed, 4 * step)
            step += 1
        measure(g, report.family, report.table, report.rows[row])
    return step
