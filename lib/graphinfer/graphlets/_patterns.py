"""Compiled loops that count every shape as a subgraph, up to the excess listed in `_count`.

Nodes are numbered by rising degree, so an edge has a *low* and a *high* end, and no node has more
than sqrt(2m) edges upwards. Walking upwards, or down from a pattern's highest node, keeps a hub's
neighbours from being paired with each other.

A graph ``g`` is the tuple that `ranked` makes. A pass does the work of one ``piece`` of the nodes,
out of ``pieces``, and adds what it finds for the graphlet Gi to ``sums[:, i]``.
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from graphinfer._compiled import kernel, popcount

Ranked = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]
LOW_BITS = 40  # A sum stands for sums[0] + sums[1] * 2**LOW_BITS.
_at: Any = np.uint64  # An unsigned index spares numba's test for a negative one.


@register_jitable
def add(sums: np.ndarray, graphlet: int, a: Any, b: Any) -> None:
    """Add a * b exactly, while the sum is below 2**102. With 5e7 edges, none reaches 2**101.

    Unsigned arithmetic wraps round, so it gets the last 64 bits right. Floats give the carry.
    """
    low = sums[0, graphlet]
    exact, rough = np.uint64(low) + np.uint64(a) * np.uint64(b), low + float(a) * float(b)
    if abs(rough) >= 2.0**LOW_BITS:
        carry = int(rough / 2.0**LOW_BITS)
        sums[1, graphlet] += carry
        exact -= np.uint64(carry) << np.uint64(LOW_BITS)
    sums[0, graphlet] = np.int64(exact)


@register_jitable
def _pairs(n: Any) -> int:
    return n * (n - 1) >> 1


@register_jitable
def _lowest(bits: int) -> int:
    return popcount(~bits & np.int64(np.uint64(bits) - np.uint64(1)))


@kernel
def ranked(indptr: np.ndarray, indices: np.ndarray) -> tuple[Ranked, float, float]:
    """Number the nodes by rising degree, and the edges by (low, high).

    Node v's sorted neighbours are ``neighbour[start[v]:start[v + 1]]``, and ``edge`` has the edges
    that lead to them. Its edges upwards are ``range(up[v], up[v + 1])``. For each edge, ``high`` is
    its high end, and ``t`` is where `cliques` will count its triangles.

    Also return the steps of a walk over each edge's low end, and of the search for 4-cliques.
    """
    n, arcs = len(indptr) - 1, len(indices)
    start, up, free = (
        np.zeros(n + 1, np.int64),
        np.zeros(n + 1, np.int64),
        np.zeros(n + 1, np.int64),
    )
    order, rank = np.empty(n, np.uint32), np.empty(n, np.uint32)
    neighbour, edge = np.empty(arcs, np.uint32), np.empty(arcs, np.uint32)
    high, t = np.empty(arcs // 2, np.uint32), np.zeros(arcs // 2, np.uint32)
    for old in range(n):  # A counting sort
        free[indptr[old + 1] - indptr[old] + 1] += 1
    for degree in range(n):
        free[degree + 1] += free[degree]
    for old in range(n):
        degree = indptr[old + 1] - indptr[old]
        rank[old], order[free[degree]] = free[degree], old
        free[degree] += 1
    for v in range(n):
        free[v] = start[v]
        start[v + 1] = start[v] + indptr[order[v] + 1] - indptr[order[v]]
    for v in range(n):
        for at in range(indptr[order[v]], indptr[order[v] + 1]):
            u = rank[_at(indices[_at(at)])]
            neighbour[_at(free[u])] = v
            free[u] += 1
    for v in range(n):
        free[v] = start[v]
    e, wedge_steps, clique_steps = 0, 0.0, 0.0
    for v in range(n):
        for at in range(free[v], start[v + 1]):
            u = high[_at(e)] = neighbour[_at(at)]
            edge[_at(at)] = edge[_at(free[u])] = e
            free[u] += 1
            e += 1
        up[v + 1], size = e, e - up[v]
        wedge_steps += size * (start[v + 1] - start[v])
        clique_steps += _pairs(size) * (1 + size / 200)  # A triangle costs a pass over a bit set.
    return (start, neighbour, edge, up, high, t), wedge_steps, clique_steps


@kernel
def cliques(piece: int, pieces: int, g: Ranked, sums: np.ndarray, k: int) -> None:
    """Count the k-cliques from their lowest nodes. With k = 4, count triangles too, and fill t."""
    _, _, _, up, high, t = g
    widest = 0
    for v in range(piece, len(up) - 1, pieces):
        widest = max(widest, up[v + 1] - up[v])
    place, closing = np.zeros(len(up), np.uint32), np.zeros(widest + 1, np.uint32)
    rows = np.zeros(widest * (widest // 64 + 1), np.int64)  # Bit sets of the edges above v
    for v in range(piece, len(up) - 1, pieces):
        first, size = up[v], up[v + 1] - up[v]
        words, threes, fours, fives = size // 64 + 1, 0, 0, 0
        for i in range(size):
            place[high[first + i]] = i + 1
        for i in range(size - 1, -1, -1):
            u, closed, row = high[first + i], 0, i * words
            for f in range(_at(up[u]), _at(up[u + 1])):
                closing[_at(closed)] = f
                closed += place[high[f]] > 0
            threes += closed
            if k == 3:
                continue
            for word in range(words):
                rows[row + word] = 0
            for c in range(closed):
                j = place[high[closing[c]]] - 1
                rows[_at(row + (j >> 6))] |= 1 << (j & 63)
                if k == 4:
                    t[closing[c]] += 1
                    t[_at(first + j)] += 1
            if k == 4:
                t[first + i] += closed
            for c in range(closed):
                j = place[high[closing[c]]] - 1
                for word in range(j >> 6, words):
                    shared = rows[_at(row + word)] & rows[_at(j * words + word)]
                    fours += popcount(shared)
                    while k == 5 and shared:
                        last = (64 * word + _lowest(shared)) * words
                        shared &= shared - 1
                        fives += popcount(shared & rows[_at(last + word)])
                        for later in range(word + 1, words):
                            both = rows[_at(row + later)] & rows[_at(j * words + later)]
                            fives += popcount(both & rows[_at(last + later)])
        for i in range(size):
            place[high[first + i]] = 0
        if k == 5:
            add(sums, 29, fives, 1)
        else:
            add(sums, 2, threes, 1)
            add(sums, 8, fours, 1)


@kernel
def products(g: Ranked, sums: np.ndarray, k: int) -> None:
    """Count the shapes that fall apart when a node or an edge is cut out, from their parts."""
    start, neighbour, edge, up, high, t = g
    for v in range(len(up) - 1):
        d = start[v + 1] - start[v]
        add(sums, 1, _pairs(d), 1)  # 2-star
        if k == 3:
            continue
        add(sums, 4, _pairs(d), d - 2)  # 3-star
        paths = paws = diamonds = 0
        for e in range(up[v], up[v + 1]):
            other, on_edge = start[high[e] + 1] - start[high[e]], np.int64(t[e])
            paths += (d - 1) * (other - 1)
            paws += on_edge * (d + other - 4)
            diamonds += _pairs(on_edge)
            if k == 5 and on_edge:
                add(sums, 12, on_edge, (d - 2) * (other - 2))  # bull
                add(sums, 17, _pairs(on_edge), d + other - 6)  # dart
                add(sums, 22, _pairs(on_edge), on_edge - 2)  # book
        add(sums, 3, paths, 1)
        add(sums, 6, paws, 1)
        add(sums, 7, diamonds, 1)
        if k == 4:
            continue
        onward = squares = at_node = 0  # Of the two-step paths from v, and the triangles at it
        for at in range(start[v], start[v + 1]):
            more = start[neighbour[at] + 1] - start[neighbour[at]] - 1
            onward, squares, at_node = onward + more, squares + more * more, at_node + t[edge[at]]
        at_node //= 2
        add(sums, 9, (onward * onward - squares) // 2, 1)  # 5-path
        add(sums, 10, _pairs(d - 1), onward)  # fork
        add(sums, 11, _pairs(d), _pairs(d - 2))  # 4-star
        add(sums, 13, at_node, onward)  # tadpole
        add(sums, 14, at_node, _pairs(d - 2))  # cricket
        add(sums, 18, _pairs(at_node), 1)  # bowtie


@kernel
def cycles(piece: int, pieces: int, g: Ranked, sums: np.ndarray, k: int) -> None:
    """Count the 4-cycles from their highest nodes, and for k = 5 banners, houses and 5-cycles.

    The 5-cycles are closed walks v, u, w, x, y in which u may be y. Those are triangles with a
    tail up to v, which `bicliques` takes away.
    """
    start, neighbour, edge, up, high, t = g
    paths, ends = np.zeros(len(up), np.uint32), np.zeros(len(up), np.uint32)
    beside = np.zeros(len(up) if k == 5 else 0, np.uint32)
    for v in range(piece, len(up) - 1, pieces):
        below, reached = range(start[v], start[v + 1] - (up[v + 1] - up[v])), 0
        for arc in below:  # The two-step paths that stay below v. Each row ends them, at v.
            at = _at(start[neighbour[_at(arc)]])
            while neighbour[at] < v:
                w = ends[_at(reached)] = neighbour[at]
                reached += paths[w] == 0
                paths[w] += 1
                at += _at(1)
        if k == 5:
            for arc in below:
                u, squares, roofs = neighbour[arc], 0, 0
                beside[u], at = 1, _at(start[u])
                while neighbour[at] < v:
                    others = paths[neighbour[at]] - 1
                    squares, roofs, at = squares + others, roofs + others * t[edge[at]], at + _at(1)
                add(sums, 16, squares, start[u + 1] - start[u] - 2)  # banner
                add(sums, 21, roofs + squares * t[edge[arc]], 1)  # house
            walks = 0
            for i in range(reached):
                w = ends[i]
                ways, near = np.int64(paths[w]), np.int64(beside[w])
                if ways > 1:
                    add(
                        sums,
                        16,
                        _pairs(ways),
                        start[v + 1] - start[v] + start[w + 1] - start[w] - 4,
                    )
                for f in range(_at(up[w]), _at(up[w + 1])):
                    if high[f] >= v:
                        break
                    walks += (ways - beside[high[f]]) * (paths[high[f]] - near)
            add(sums, 15, walks, 1)
            for arc in below:
                beside[neighbour[arc]] = 0
        squares = 0
        for i in range(reached):
            squares += _pairs(np.int64(paths[ends[i]]))
            paths[ends[i]] = 0
        add(sums, 5, squares, 1)


@kernel
def plan(g: Ranked) -> tuple[int, float, float, int]:
    """Return the first hub for `bicliques`, its steps, those of `cycles`, and the most edges up.

    A node costs the pairs of its neighbours. As a hub, it costs instead the pairs of higher hubs
    at each neighbour. Hubs slow the other pairs down, so they must at least halve the total.
    """
    start, neighbour, _, up, _, _ = g
    n, pair_steps, cycle_steps, widest = len(up) - 1, 0.0, 0.0, 0
    for v in range(n):
        reached = 0
        for at in range(start[v], start[v + 1]):
            reached += up[neighbour[at] + 1] - up[neighbour[at]]
        pair_steps += _pairs(start[v + 1] - start[v])
        cycle_steps += min(reached, n) * (up[v + 1] - up[v]) / 2
        widest = max(widest, up[v + 1] - up[v])
    hubs, first, least, steps = np.zeros(n, np.int64), n, pair_steps / 2, pair_steps
    for v in range(n - 1, -1, -1):
        steps -= _pairs(start[v + 1] - start[v])
        for at in range(start[v], start[v + 1]):
            steps += 20 + hubs[neighbour[at]] ** 2
            hubs[neighbour[at]] += 1
        if steps < least:
            first, least = v, steps
    return first, 2 * least, cycle_steps, widest


@kernel
def bicliques(piece: int, pieces: int, g: Ranked, sums: np.ndarray, first_hub: int) -> None:
    """Count the shapes that rest on the common neighbours of a triangle, or of a pair of nodes.

    Sets of v's neighbours are held as bits. Each neighbour has a sparse row, of the words in which
    it is joined to others. Each node w above v, two steps away, has a dense row. Any three nodes in
    that row make a biclique with v and w; an edge among them braces it, and two make a wheel.

    Hubs may share very many neighbours, whose pairs are too many to visit. So the bicliques whose
    three nodes are all hubs are left out there, and counted from the lowest of the three.
    """
    start, neighbour, edge, up, high, t = g
    n = len(up) - 1
    place, slot, ends = np.zeros(n, np.uint32), np.zeros(n, np.uint32), np.zeros(n + 1, np.uint32)
    paths, thirds, beside = np.zeros(n, np.uint32), np.zeros(n, np.uint32), np.zeros(n, np.uint32)
    begin, end = np.zeros(n + 1, np.int64), np.zeros(n, np.int64)  # The sparse rows' extents
    words_at, bits_at = np.empty(len(edge), np.uint32), np.empty(len(edge), np.int64)
    dense = np.zeros(n + len(edge) // 64 + 1, np.int64)  # At most 2m / d nodes are above v.

    def join(i: int, j: int) -> None:  # Put j in sparse row i, whose members are all smaller.
        if end[i] == begin[i] or words_at[_at(end[i] - 1)] != j >> 6:
            words_at[_at(end[i])], bits_at[_at(end[i])] = j >> 6, 0
            end[i] += 1
        bits_at[_at(end[i] - 1)] |= 1 << (j & 63)

    def shared(i: int, row: int) -> int:  # Between sparse row i and a dense row
        total, at = 0, _at(begin[_at(i)])
        while at < _at(end[_at(i)]):
            total += popcount(bits_at[at] & dense[_at(row + words_at[at])])
            at += _at(1)
        return total

    def size(row: int, words: int) -> int:
        total = 0
        for word in range(words):
            total += popcount(dense[_at(row + word)])
        return total

    for v in range(piece, n, pieces):
        first, d = start[v], start[v + 1] - start[v]
        words, plain = d // 64 + 1, 0  # Its first neighbours, so many, are no hubs.
        for i in range(d):
            place[neighbour[first + i]] = i + 1
            plain += neighbour[first + i] < first_hub
            end[i], begin[i + 1] = begin[i], begin[i] + min(words, t[edge[first + i]])
        for i in range(d):  # The edges among v's neighbours
            if begin[i + 1] > begin[i]:
                u = neighbour[first + i]
                for f in range(_at(up[u]), _at(up[u + 1])):
                    if place[high[f]]:
                        join(i, place[high[f]] - 1)
                        join(place[high[f]] - 1, i)

        for i in range(d - (up[v + 1] - up[v]), d):  # The triangles v < x < y
            if end[i] == begin[i]:
                continue
            x, vx = neighbour[first + i], t[edge[first + i]] - 1
            for entry in range(begin[i], end[i]):
                dense[words_at[entry]] = bits_at[entry]
            dx, upward, kites, tails, gems, roofs, near = start[x + 1] - start[x], 0, 0, 0, 0, 0, 0
            for f in range(up[x], up[x + 1]):
                y = high[_at(f)]
                if place[y]:
                    e, dy = edge[first + place[y] - 1], start[y + 1] - start[y]
                    vy, xy, fourth = t[e] - 1, t[_at(f)] - 1, shared(place[y] - 1, 0)
                    upward += up[v + 1] - e + up[x + 1] - f + up[y + 1] - up[y] - 2
                    kites += xy * (d - 2) + vy * (dx - 2) + vx * (dy - 2)
                    tails += fourth * (d + dx + dy - 9)
                    gems += vx * vy + vx * xy + vy * xy
                    roofs += fourth * (vx + vy + xy - 3)
                    near += _pairs(fourth)
            for entry in range(begin[i], end[i]):
                dense[words_at[entry]] = 0
            add(sums, 15, upward, -1)
            add(sums, 19, kites, 1)
            add(sums, 23, tails, 1)
            add(sums, 24, gems, 1)
            add(sums, 26, roofs, 1)
            add(sums, 28, near, 1)

        reached, walked = 0, 0 if d < 3 else d if v >= first_hub else plain
        for i in range(walked):  # The nodes w, reached through no hub unless v is one
            at = _at(start[neighbour[first + i] + 1] - 1)
            while neighbour[at] > v:
                w = ends[_at(reached)] = neighbour[at]
                new = slot[w] == 0
                reached += new
                slot[w] += new * reached
                dense[_at((slot[w] - 1) * words + (i >> 6))] |= 1 << (i & 63)
                at -= _at(1)
        for r in range(reached):
            w, row = ends[r], r * words
            slot[w], common = 0, size(row, words)
            if walked < d and common + d - walked >= 3:  # Fill in the hubs that v and w share.
                at = _at(start[w + 1] - 1)
                while neighbour[at] >= first_hub:
                    if place[neighbour[at]]:
                        j = place[neighbour[at]] - 1
                        dense[row + (j >> 6)] |= 1 << (j & 63)
                        common += 1
                    at -= _at(1)

            if v >= first_hub and common > 1:  # The hubs v < w < z, with two common neighbours
                found = 0
                for word in range(words):
                    bits = dense[row + word]
                    while bits:
                        at = _at(start[neighbour[first + 64 * word + _lowest(bits)] + 1] - 1)
                        bits &= bits - 1
                        while neighbour[at] > w:
                            z = thirds[_at(found)] = neighbour[at]
                            found += paths[z] == 0
                            paths[z] += 1
                            at -= _at(1)
                for f in range(up[w], up[w + 1]):
                    beside[high[f]] = w + 1
                for i in range(found):
                    z = thirds[i]
                    ties = (place[w] > 0) + (place[z] > 0) + (beside[z] == w + 1)
                    ways, paths[z] = _pairs(np.int64(paths[z])), 0
                    add(sums, 20, ways, 3)
                    add(sums, 25, ways, ties)
                    add(sums, 27, ways, _pairs(ties))

            sign = 1  # Add what all the common neighbours make, then take away the hubs' part.
            while common >= 3 and sign >= -1:
                arcs = forks = 0
                for word in range(words):
                    bits = dense[row + word]
                    while bits:
                        ties = shared(64 * word + _lowest(bits), row)
                        arcs, forks, bits = arcs + ties, forks + _pairs(ties), bits & bits - 1
                add(sums, 20, sign * _pairs(common), common - 2)  # biclique
                add(sums, 25, sign * (arcs // 2), common - 2)  # braced biclique
                add(sums, 27, sign, forks)  # wheel
                for word in range(plain >> 6):
                    dense[row + word] = 0
                dense[row + (plain >> 6)] &= -1 << (plain & 63)
                sign, common = sign - 2, size(row, words)
        for word in range(reached * words):
            dense[word] = 0
        for i in range(d):
            place[neighbour[first + i]] = 0
