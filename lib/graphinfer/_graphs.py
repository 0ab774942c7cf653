"""From any accepted form of a graph to the arrays that kernels read."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from operator import itemgetter, methodcaller
from typing import Any, Literal

import numpy as np
from scipy import sparse

from graphinfer._compiled import kernel

#: A networkx graph, a dense or sparse adjacency array, or a labelled square DataFrame.
GraphLike = Any
Weights = Literal["ignore", "refuse", "keep"]
_Rows = tuple[np.ndarray, np.ndarray, np.ndarray]  # indptr, indices and data, as scipy names them


@dataclass(frozen=True)
class Adjacency:
    """A graph in compressed sparse rows: node i points to ``indices[indptr[i]:indptr[i + 1]]``.

    Rows are sorted and hold no repeats or loops. An undirected edge appears in both its rows.
    The arrays may be the caller's own, so nothing may write to them.
    """

    labels: Sequence[Hashable]
    indptr: np.ndarray  # int64
    indices: np.ndarray  # int32
    directed: bool
    weights: np.ndarray | None = None  # float64, one for each index, where they were kept

    @property
    def n(self) -> int:
        return len(self.indptr) - 1

    @property
    def degrees(self) -> np.ndarray:
        return self.indptr[1:] - self.indptr[:-1]

    def matrix(self) -> sparse.csr_array:
        """Return the sparse adjacency array, with ones where weights were not kept."""
        data = np.ones(len(self.indices)) if self.weights is None else self.weights
        return sparse.csr_array((data, self.indices, self.indptr), shape=(self.n, self.n))


def adjacency(
    graph: GraphLike,
    *,
    name: str = "the graph",
    directed: bool = False,
    weights: Weights = "ignore",
    loops: Literal["refuse", "drop"] = "refuse",
    multi: bool = False,
) -> Adjacency:
    """Check a graph and convert it, leaving it unaltered.

    ``directed`` and ``multi`` say whether the caller supports direction and parallel edges (whose
    weights add up). With ``weights="ignore"`` any positive weight is a tie. In every form a weight
    of zero is no tie, and a negative or missing one is refused.
    """
    if isinstance(graph, Adjacency):
        return graph
    if hasattr(graph, "adjacency") and hasattr(graph, "is_directed"):
        if graph.is_multigraph() and not multi:
            raise ValueError(
                f"{name} is a multigraph. Merge its parallel edges first, with nx.Graph(G)."
            )
        labels, rows = _from_networkx(graph, name)
        one_way = graph.is_directed()
        way_out = "is directed. Drop the direction first, with G.to_undirected()."
    else:
        labels, rows = _from_array(graph, name)
        one_way = None
        way_out = "is not symmetric, so it is directed. Drop the direction first, with A + A.T."

    indptr = np.ascontiguousarray(rows[0], np.int64)
    indices = np.ascontiguousarray(rows[1], np.int32)
    data = np.ascontiguousarray(rows[2], np.float64)
    ordered, bad, looped, zeros, weighted = _survey(indptr, indices, data)
    if not ordered:
        indptr, indices, data = indptr.copy(), indices.copy(), data.copy()
        size = _sort_rows(indptr, indices, data)
        indices, data = indices[:size], data[:size]
        _, bad, looped, zeros, weighted = _survey(indptr, indices, data)
    if bad >= 0:
        row = np.searchsorted(indptr, bad, side="right") - 1
        raise ValueError(
            f"{name} has the weight {data[bad]:g} between {labels[row]!r} and "
            f"{labels[indices[bad]]!r}. Weights must be finite and not negative: "
            "choose a threshold, and keep the ties above it."
        )
    if looped >= 0 and loops == "refuse":
        raise ValueError(
            f"{name} has a self-loop at {labels[looped]!r}. Remove loops first, with "
            "G.remove_edges_from(nx.selfloop_edges(G)), or set the array's diagonal to zero."
        )
    if looped >= 0 or zeros:
        sources = np.repeat(np.arange(len(labels), dtype=np.int32), np.diff(indptr))
        kept = (data > 0) & (indices != sources)
        indptr = indptr - np.searchsorted(np.flatnonzero(~kept), indptr)
        indices, data = indices[kept], data[kept]
    if one_way is None:
        one_way = not _symmetric(indptr, indices, data, indptr.copy())
    if one_way and not directed:
        raise ValueError(f"{name} {way_out}")
    if weights == "refuse" and weighted:
        raise ValueError(
            f"{name} has weights, and this method reads only which ties exist. Drop them first, "
            "with nx.to_scipy_sparse_array(G, weight=None) or A > 0, or choose a threshold."
        )
    return Adjacency(labels, indptr, indices, one_way, data if weights == "keep" else None)


@kernel
def _survey(
    indptr: np.ndarray, indices: np.ndarray, data: np.ndarray
) -> tuple[bool, int, int, bool, bool]:
    """Say whether every row increases, and if so, what is in the rows.

    That is the first bad weight and the first node with a loop, each -1 if there is none, whether
    a weight is zero, and whether any tie but a loop has a weight other than 1.
    """
    bad, looped, zeros, weighted = -1, -1, False, False
    for v in range(len(indptr) - 1):
        last = -1
        for at in range(np.uint64(indptr[v]), np.uint64(indptr[v + 1])):
            if indices[at] <= last:
                return False, bad, looped, zeros, weighted
            last = indices[at]
            if data[at] == 1 and last != v:
                continue
            if not 0 <= data[at] < np.inf:
                bad = int(np.int64(at)) if bad < 0 else bad
            elif data[at] == 0:
                zeros = True
            elif last != v:
                weighted = True
            elif looped < 0:
                looped = v
    return True, bad, looped, zeros, weighted


@kernel
def _sort_rows(indptr: np.ndarray, indices: np.ndarray, data: np.ndarray) -> int:
    """Sort each row by Shell's method and add up its repeats, in place. Return the entries left.

    scipy does the same, but building its array takes longer than a whole job on a small graph.
    """
    size, start = 0, indptr[0]
    for v in range(len(indptr) - 1):
        end = indptr[v + 1]
        gap = end - start
        while gap > 1:
            gap = 1 if gap < 16 else (gap * 3 // 8) | 1
            for at in range(start + gap, end):
                u, weight, to = indices[at], data[at], at
                while to >= start + gap and indices[to - gap] > u:
                    indices[to], data[to] = indices[to - gap], data[to - gap]
                    to -= gap
                indices[to], data[to] = u, weight
        for at in range(start, end):
            if size > indptr[v] and indices[at] == indices[size - 1]:
                data[size - 1] += data[at]
            else:
                indices[size], data[size] = indices[at], data[at]
                size += 1
        start, indptr[v + 1] = end, size
    return size


@kernel
def _symmetric(indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, free: np.ndarray) -> bool:
    """Match each entry with the next unmatched one in its column's row. ``free`` copies indptr."""
    for v in range(len(indptr) - 1):
        for at in range(free[v], indptr[v + 1]):
            u = indices[at]
            back = free[u]
            if u < v or back == indptr[u + 1] or indices[back] != v or data[back] != data[at]:
                return False
            free[u] += 1
    return True


def _from_networkx(graph: Any, name: str) -> tuple[Sequence[Hashable], _Rows]:
    labels = list(graph)
    if labels == list(map(itemgetter(0), graph.adjacency())):
        rows = list(map(itemgetter(1), graph.adjacency()))
    else:
        rows = list(map(dict(graph.adjacency()).__getitem__, labels))
    n = len(labels)
    indptr = np.fromiter(accumulate(map(len, rows), initial=0), np.int64, n + 1)
    targets: Any = chain.from_iterable(rows)
    if labels != list(range(n)):
        # One call makes every look-up, faster than map. The spare keys make it give a tuple.
        position = dict(zip(labels, range(n), strict=True))
        targets = itemgetter(*targets, labels[0], labels[0])(position)
    indices = np.fromiter(targets, np.int32, indptr[-1])

    def attributes() -> Any:
        return chain.from_iterable(map(methodcaller("values"), filter(None, rows)))

    try:
        if graph.is_multigraph():
            pairs = ([edge.get("weight", 1) for edge in pair.values()] for pair in attributes())
            found = [min(pair) if min(pair) < 0 else sum(pair) for pair in pairs]  # To be refused
            data = np.array(found, np.float64)
        elif any(attributes()):
            found = [edge.get("weight", 1) for row in rows for edge in row.values()]
            data = np.fromiter(found, np.float64, len(found))
        else:
            data = np.ones(len(indices))
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} has an edge weight that is not a number: {error}") from None
    return labels, (indptr, indices, data)


def _from_array(graph: Any, name: str) -> tuple[Sequence[Hashable], _Rows]:
    labels = None
    if hasattr(graph, "columns"):
        labels = list(graph.index)
        if len(graph.columns) != len(labels) or set(graph.columns) != set(labels):
            raise ValueError(
                f"{name} is a table whose rows and columns have different labels, so it is no "
                "adjacency matrix. For an edge list, use nx.from_pandas_edgelist."
            )
        graph = graph[labels]
        if all(dtype.kind in "biuf" for dtype in graph.dtypes):  # They may be mixed, or nullable.
            graph = graph.astype(float)
    elif isinstance(graph, np.ndarray) and hasattr(graph, "mask"):
        graph = np.ma.filled(graph.astype(float), np.nan)
    is_sparse = sparse.issparse(graph)
    array: Any = graph if is_sparse else np.asarray(graph)
    shape = array.shape
    if len(shape) != 2 or shape[0] != shape[1] or array.dtype.kind not in "biuf":
        got = f"shape {shape} of {array.dtype}" if shape else type(graph).__name__
        raise ValueError(
            f"{name} must be a networkx graph or a square array of numbers, not {got}. "
            "To read a file, use gi.read_graph."
        )
    if is_sparse:
        array = array.tocsr()
        rows = array.indptr, array.indices, array.data
    else:
        rows = _compress(array)
    return range(shape[0]) if labels is None else labels, rows


def _compress(array: np.ndarray) -> _Rows:
    """Do what ``csr_array(array)`` does, several times faster, by searching flat flags."""
    n, at = len(array), np.flatnonzero(array != 0)
    starts = np.arange(n + 1) * n
    indptr = at.searchsorted(starts)
    return indptr, at - starts[:-1].repeat(indptr[1:] - indptr[:-1]), array.ravel()[at]
