"""What the tests accept: undirected ties without weights, and nodes matched by id."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from graphinfer._arguments import number, some
from graphinfer._graphs import Adjacency, GraphLike, adjacency

MIN_NODES = 5
MAX_DENSE_NODES = 5_000
NAMES = ("the first graph", "the second graph")


def simplify(graph: GraphLike, *, min_weight: float = 0) -> Any:
    """Drop a graph's weights, directions and loops, and keep its nodes.

    The tests of this module read only which pairs are tied, and refuse a graph that says more.
    This is the explicit way to discard the rest.

    Parameters
    ----------
    graph : networkx graph or adjacency array
        Parallel edges add their weights, and an edge without a weight counts as 1.
    min_weight : float
        Two nodes are tied if the weight in either direction is positive and at least this.

    Returns
    -------
    networkx.Graph
        A new graph on the same nodes, with their attributes.

    Examples
    --------
    >>> import networkx as nx
    >>> simplify(nx.karate_club_graph(), min_weight=3).number_of_edges()
    48
    """
    import networkx as nx

    min_weight = number("min_weight", min_weight, 0)
    full = adjacency(graph, directed=True, weights="keep", loops="drop", multi=True)
    arcs = full.matrix().tocoo()
    simple = nx.Graph()
    simple.add_nodes_from(graph.nodes(data=True) if isinstance(graph, nx.Graph) else full.labels)
    kept = arcs.data >= min_weight
    ends = zip(arcs.row[kept].tolist(), arcs.col[kept].tolist(), strict=True)
    simple.add_edges_from((full.labels[i], full.labels[j]) for i, j in ends)
    return simple


def ties(graph: GraphLike, name: str) -> Adjacency:
    """Convert a graph, refusing one that says more than which pairs are tied."""
    try:
        found = adjacency(graph, name=name, weights="refuse")
    except ValueError as error:
        adjacency(graph, name=name, directed=True, loops="drop", multi=True)  # Raises the rest.
        raise ValueError(
            f"{error} Or call gi.compare.simplify(G, min_weight=...), which drops weights, "
            "directions and loops in one step and keeps the node ids."
        ) from None
    if found.n < MIN_NODES:
        raise ValueError(f"{name} has {found.n} nodes, and a comparison needs {MIN_NODES}.")
    return found


def refuse_large(graph: Adjacency, method: str) -> None:
    """Refuse a graph too large for a method that visits every pair of nodes."""
    if graph.n > MAX_DENSE_NODES:
        raise ValueError(
            f"{method} visits every pair of nodes, so it takes at most {MAX_DENSE_NODES:,} nodes, "
            f"not {graph.n:,}. The default of gi.compare.two_sample handles large sparse graphs."
        )


def dense(graph: Adjacency) -> np.ndarray:
    """Return the adjacency matrix, one byte for each pair."""
    matrix = np.zeros((graph.n, graph.n), np.uint8)
    matrix[np.repeat(np.arange(graph.n), graph.degrees), graph.indices] = 1
    return matrix


def by_id(graphs: Sequence[Adjacency], names: Sequence[str], way_out: str) -> list[np.ndarray]:
    """Return each graph's ties as codes i * n + j, for i < j in the first graph's node order."""
    labels = graphs[0].labels
    place = {label: i for i, label in enumerate(labels)}
    codes = []
    for graph, name in zip(graphs, names, strict=True):
        if graph.labels != labels and (own := set(graph.labels)) != place.keys():
            lone = (
                (names[0], [label for label in labels if label not in own]),
                (name, [label for label in graph.labels if label not in place]),
            )
            found = [f"only {owner} has {some(ids)}" for owner, ids in lone if ids]
            raise ValueError(
                f"Nodes are matched by id, but {', and '.join(found)}. Correct the ids, add the "
                f"missing nodes if they merely have no ties, or {way_out}."
            )
        order = np.fromiter(map(place.__getitem__, graph.labels), np.int64)
        i, j = order.repeat(graph.degrees), order[graph.indices]
        codes.append((i * graph.n + j)[i < j])
    return codes


def from_codes(codes: np.ndarray, n: int, values: np.ndarray | float = 1.0) -> sparse.csr_array:
    """Return the symmetric array that has the values at the pairs that `by_id` has coded."""
    upper = sparse.csr_array((values * np.ones(len(codes)), np.divmod(codes, n)), (n, n))
    return upper + upper.T
