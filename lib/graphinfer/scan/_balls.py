"""Shortest-path balls: their members, and sums over them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphinfer._arguments import choice, integer
from graphinfer._compiled import kernel
from graphinfer._graphs import Adjacency, GraphLike, adjacency
from graphinfer._resampling import spread
from graphinfer.scan._cache import aligned, prefetch
from graphinfer.scan._counts import Nodes, NodeValues
from graphinfer.scan._engine import Windows

MAX_BALLS = 20_000_000
MAX_MEMBERS = 1e9
MAX_STEPS = 1e11
_PROBES = 64
_AHEAD = 16  # How many rows ahead of a search its reads are announced.
_LINE, _FITTING = 16, 10  # The 32-bit words in a cache line, and how many of them hold neighbours.
_NOWHERE = np.empty(0, np.int32)


@kernel
def _lay_out(
    indptr: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    table: np.ndarray,
    row_sums: np.ndarray,
) -> None:
    """Put all that a search reads about a node in one cache line of ``table``.

    The line says where in the table the node's neighbours start and stop. They come next if they
    fit, and otherwise after all the lines. ``row_sums`` views the ends of the lines, which take
    the sum of the neighbours' values.
    """
    spare = _LINE * len(values)
    for v in range(len(values)):
        degree, start = indptr[v + 1] - indptr[v], _LINE * v + 2
        if degree > _FITTING:
            start, spare = spare, spare + degree
        table[_LINE * v], table[_LINE * v + 1] = start, start + degree
        total = values.dtype.type(0)
        for i in range(degree):
            node = np.uint32(indices[np.uint64(indptr[v] + i)])
            table[np.uint64(start + i)] = node
            total += values[node]
        row_sums[v] = total


@kernel
def _search(
    indptr: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    table: np.ndarray,
    row_sums: np.ndarray,
    radii: np.ndarray,
    centres: np.ndarray,
    seen: np.ndarray,
    queue: np.ndarray,
    sizes: np.ndarray,
    sums: np.ndarray,
    keep: np.ndarray,
) -> int:
    """Search breadth first from each centre, fill sizes and sums, and count the edges followed.

    If ``keep`` has room, each centre's largest ball is written to it. ``seen`` and ``queue`` are
    room to work in. A node has been seen if it bears the stamp of the current centre. The first
    five arguments are those of `_lay_out`.
    """
    n = len(seen)
    one, line = np.uint64(1), np.uint64(_LINE)  # Unsigned indices skip the check for negative ones.
    stamp = stamps = seen.dtype.type(np.iinfo(seen.dtype).max)
    last = np.uint64(max(len(indices) - 2 * _AHEAD, 0))
    ball = kept = steps = 0
    for c in range(len(centres)):
        if stamp == stamps:
            for v in range(n):
                seen[v] = 0
        centre, stamp = np.uint32(centres[c]), seen.dtype.type(stamp + 1 if stamp < stamps else 1)
        queue[0], seen[centre], total = centre, stamp, values[centre]
        head, tail, depth, own = np.uint64(0), one, 0, np.uint64(indptr[centre])
        for r in range(len(radii)):
            while depth < radii[r] and head < tail and tail < np.uint64(n):
                layer, head = range(head, tail), tail
                for at in layer:
                    if own + at < last:  # Send for the lines that the next centres will read.
                        near = np.uint32(indices[own + at + np.uint64(_AHEAD)])
                        prefetch(table, table[line * near])
                        prefetch(table, _LINE * indices[own + at + np.uint64(2 * _AHEAD)])
                    row, before = queue[at], tail
                    start, stop = np.uint64(table[line * row]), np.uint64(table[line * row + one])
                    steps += int(np.int64(stop - start))
                    for edge in range(start, stop):
                        node = table[edge]
                        if seen[node] != stamp:
                            queue[tail], seen[node] = node, stamp
                            tail += one
                    if tail - before == stop - start:  # All were new, so one look-up serves.
                        total += row_sums[row]
                    else:
                        for new in range(before, tail):
                            total += values[queue[new]]
                depth += 1
            sizes[ball], sums[ball] = tail, total
            ball += 1
        if len(keep):
            for at in range(tail):
                keep[kept] = queue[at]
                kept += 1
    return steps


@kernel
def _neighbourhoods(
    indptr: np.ndarray, indices: np.ndarray, centres: np.ndarray, keep: np.ndarray
) -> None:
    """Write each centre to ``keep``, and then its neighbours."""
    kept, one = np.uint64(0), np.uint64(1)
    for centre in centres:
        keep[kept] = centre
        kept += one
        for at in range(np.uint64(indptr[centre]), np.uint64(indptr[centre + 1])):
            keep[kept] = indices[at]
            kept += one


@dataclass(frozen=True)
class Balls:
    """The balls of a graph at rising radii. Ball b has centre ``b // len(radii)``."""

    graph: Adjacency
    radii: np.ndarray

    @classmethod
    def of(cls, graph: GraphLike, radius: Any, direction: str) -> "Balls":
        choice("direction", direction, ("out", "in", "both"))
        several = isinstance(radius, Iterable) and not isinstance(radius, str)
        radii = sorted({integer("radius", r, 0, 10**9) for r in (radius if several else [radius])})
        if not radii:
            raise ValueError("radius is empty. Give a whole number, or several.")
        edges = adjacency(graph, directed=True, loops="drop", multi=True)
        if not edges.n:
            raise ValueError("The graph has no nodes.")
        if edges.directed and direction != "out":
            forward = edges.matrix()
            turned = (forward.T if direction == "in" else forward + forward.T).tocsr()
            arrays = turned.indptr.astype(np.int64), turned.indices.astype(np.int32)
            edges = Adjacency(edges.labels, *arrays, True)
        if edges.n * len(radii) > MAX_BALLS:
            raise ValueError(f"The limit is {MAX_BALLS:,} balls: one for each node and radius.")
        return cls(edges, np.array(radii))

    @property
    def _adjacent(self) -> bool:
        """Whether each ball is a node and its neighbours, which hold no repeats to search for."""
        return self.radii.tolist() == [1]

    def _layout(self, *values: np.ndarray) -> tuple[np.ndarray, ...]:
        """Prepare to sum up to two arrays. Two travel as one complex array."""
        graph, degrees = self.graph, self.graph.degrees
        packed = values[0] if len(values) == 1 else np.zeros(graph.n, complex)
        if len(values) == 2:
            packed.real, packed.imag = values
        table = aligned(_LINE * graph.n + degrees[degrees > _FITTING].sum(), np.uint32)
        lines = table[: _LINE * graph.n].reshape(-1, _LINE)
        layout = graph.indptr, graph.indices, packed, table, lines.view(packed.dtype)[:, -1]
        _lay_out(*layout)
        return layout

    def _search(self, layout: Any, centres: np.ndarray, keep: np.ndarray = _NOWHERE) -> Any:
        """Return the sizes and sums of the balls around some centres, and the edges followed."""
        n, m = self.graph.n, len(centres) * len(self.radii)
        # Short stamps stay in the cache, but run out sooner, and then all must be wiped.
        room = np.empty(n, np.uint8 if n <= 2**18 else np.uint16), np.empty(n, np.uint32)
        out = np.empty(m, np.int32), np.empty(m, layout[-1].dtype)
        return *out, _search(*layout, self.radii, centres, *room, *out, keep)

    def _largest(self, sizes: np.ndarray) -> np.ndarray:
        return sizes.reshape(-1, len(self.radii))[:, -1]

    def _refuse_past(self, members: float, steps: float = 0) -> None:
        if members > MAX_MEMBERS or steps > MAX_STEPS:
            raise ValueError(
                f"The balls of radius {self.radii[-1]} are too large: the limits are "
                f"{MAX_MEMBERS:.0e} members in all, and {MAX_STEPS:.0e} edges followed to find "
                "them. Use a smaller radius, or remove the largest hubs."
            )

    def sums(self, *values: np.ndarray, workers: int = 1) -> tuple[np.ndarray, ...]:
        """Return every ball's size and its sums of up to two arrays, storing no members."""
        if self._adjacent and not values:
            return (self.graph.degrees + 1,)
        layout = self._layout(*values)
        if self._adjacent:
            _, _, own, _, row_sums = layout
            sizes, sums = self.graph.degrees + 1, own + row_sums
        else:
            sizes, sums = self._search_all(layout, workers)
        return sizes, *(sums.real, sums.imag)[: len(values)]

    def _search_all(self, layout: Any, workers: int) -> tuple[np.ndarray, np.ndarray]:
        n, task = self.graph.n, partial(self._search, layout)
        if n**3 > MAX_STEPS:  # A sample of centres tells whether the job is too large.
            sizes, _, steps = task(np.random.default_rng(0).integers(n, size=_PROBES))
            self._refuse_past(self._largest(sizes).sum() * n / _PROBES / 2, steps * n / _PROBES)
        step = max(2**14, n // 64) if n > 2**17 or self.radii[-1] < 3 else 2**11
        jobs = [(np.arange(start, min(n, start + step)),) for start in range(0, n, step)]
        workers = workers if n > 2**17 else 1
        sizes, sums, _ = zip(*spread(task, jobs, workers=workers, label="balls"), strict=True)
        return np.concatenate(sizes), np.concatenate(sums)

    def windows(self, sizes: np.ndarray, centres: np.ndarray | None = None) -> Windows:
        """Store the members of the balls around some centres, given every ball's size."""
        centres = np.arange(self.graph.n) if centres is None else centres
        largest = self._largest(sizes)[centres]
        starts = np.concatenate([[0], largest.cumsum(dtype=np.int64)])
        self._refuse_past(starts[-1])
        members = np.empty(starts[-1], np.int32)
        if self._adjacent:
            _neighbourhoods(self.graph.indptr, self.graph.indices, centres, members)
            sizes = largest.astype(np.int32)
        else:
            sizes, _, _ = self._search(self._layout(), centres, members)
        return Windows(members, starts, np.arange(len(centres) + 1) * len(self.radii), sizes)

    def membership(self, sizes: np.ndarray, which: np.ndarray) -> sparse.csr_array:
        """Return a row of flags over the nodes for each of the balls ``which``."""
        centres, row = np.unique(which // len(self.radii), return_inverse=True)
        stored = self.windows(sizes, centres)
        return prefixes(stored.members, stored.starts[row], sizes[which], self.graph.n)


def prefixes(
    members: np.ndarray, starts: np.ndarray, sizes: np.ndarray, n: int
) -> sparse.csr_array:
    """Return a sparse array whose row i flags ``members[starts[i] : starts[i] + sizes[i]]``."""
    ends = np.concatenate([[0], sizes.cumsum(dtype=np.int64)])
    at = np.arange(ends[-1]) + np.repeat(starts - ends[:-1], sizes)
    return sparse.csr_array((np.ones(len(at), bool), members[at], ends), shape=(len(sizes), n))


def balls(graph: GraphLike, *, radius: int = 1, direction: str = "out") -> sparse.csr_array:
    r"""Return the sparse 0-1 matrix whose row :math:`v` marks the ball :math:`B(v, r)`.

    The ball holds the nodes at most :math:`r` hops from :math:`v`, itself included. Multiplying
    by this matrix sums many sets of counts over all balls at once, as simulations need.

    Parameters
    ----------
    graph, radius, direction
        As in `hotspots`, with one radius. Rows and columns follow the graph's node order.

    Examples
    --------
    >>> import networkx as nx
    >>> balls(nx.path_graph(3)).toarray().tolist()
    [[1.0, 1.0, 0.0], [1.0, 1.0, 1.0], [0.0, 1.0, 1.0]]
    """
    found = Balls.of(graph, integer("radius", radius), direction)
    stored, n = found.windows(*found.sums()), found.graph.n
    rows = np.ones(len(stored.members)), stored.members, stored.starts.astype(np.int32)
    return sparse.csr_array(rows, shape=(n, n))


def ball_sums(
    graph: GraphLike, values: NodeValues, *, radius: int = 1, direction: str = "out"
) -> pd.Series:
    """Return the sum of ``values`` over each node's ball, without storing the balls.

    Parameters
    ----------
    graph, radius, direction
        As in `hotspots`, with one radius.
    values : mapping, Series, str or array
        Numbers of at least 0, given as the cases of `hotspots` are.

    Examples
    --------
    >>> import networkx as nx
    >>> ball_sums(nx.path_graph(4), {0: 2, 1: 1}).tolist()
    [3.0, 3.0, 1.0, 0.0]
    """
    found = Balls.of(graph, integer("radius", radius), direction)
    labels = found.graph.labels
    numbers = Nodes.of(labels, graph).numbers("values", values, counts=True)
    return pd.Series(found.sums(numbers)[1], index=labels)
