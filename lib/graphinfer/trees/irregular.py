"""The exact error of a rooted tree of any shape."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from graphinfer._arguments import choice, number, some, suggestion
from graphinfer._graphs import GraphLike, adjacency
from graphinfer.trees._inputs import hypotheses
from graphinfer.trees._passing import MAX_ALL_PATTERNS, MAX_PATTERNS, exact_pass, pool
from graphinfer.trees.results import Error

MAX_NODES = 4_000_000
Sensors = Literal["leaves", "all"]


class TooManyPatterns(ValueError):
    """The likelihood-ratio rule would have to list too many patterns of inputs."""


@dataclass(frozen=True)
class Rooted:
    """A tree numbered breadth first: v's children are ``first[v]`` to ``first[v + 1] - 1``."""

    labels: Sequence[Hashable]
    order: np.ndarray  # Each node's place among the labels
    first: np.ndarray
    senses: np.ndarray


@dataclass(frozen=True)
class TreeError(Error):
    """The `Error` at the root of a tree of any shape.

    Attributes
    ----------
    samples : int
        The number of raw bits in the tree.
    pooled : Error
        The error of the best test that sees them all.
    nodes : DataFrame
        For each node, from the root down: ``parent``, ``children``, and the ``false_alarm``,
        ``miss``, ``error`` and ``log10_error`` of the message that it sends.
    """

    samples: int
    pooled: Error
    _tree: Rooted = field(repr=False, compare=False)
    _odds: np.ndarray = field(repr=False, compare=False)

    @property
    def nodes(self) -> Any:
        import pandas as pd

        tree, each = self._tree, Error._from_odds(*self._odds)
        labels = np.fromiter(tree.labels, object)[tree.order]
        children = np.diff(tree.first)
        columns = {
            "parent": np.concatenate([[None], np.repeat(labels, children)]),
            "children": children,
            "false_alarm": each.false_alarm,
            "miss": each.miss,
            "error": each.probability,
            "log10_error": each.log10,
        }
        return pd.DataFrame(columns, index=pd.Index(labels, name="node", tupleize_cols=False))


def _place(root: Hashable, labels: Sequence[Hashable]) -> int:
    try:
        return labels.index(root)
    except ValueError:
        hint = suggestion(root, labels[:10_000])
        raise ValueError(f"The root {root!r} is not a node of the graph.{hint}") from None


def spanning_tree(graph: Any, root: Hashable | None = None) -> Any:
    """Return the tree along which each node reaches the root in the fewest hops.

    Direction and weights are ignored, and nodes with no path to the root are left out.

    Parameters
    ----------
    graph : networkx graph
    root : node, optional
        By default, the one node of a directed graph that arrows only leave, or else the one that
        they only enter. Failing both, the first node with the most links.

    Returns
    -------
    networkx.DiGraph
        Its edges run from parent to child, and ``tree.graph["root"]`` is the root.

    Examples
    --------
    >>> import networkx as nx
    >>> list(spanning_tree(nx.cycle_graph(4), 0).edges)
    [(0, 1), (0, 3), (1, 2)]
    """
    import networkx as nx

    if not isinstance(graph, nx.Graph) or not len(graph):
        raise ValueError("A spanning tree needs a networkx graph with at least one node.")
    sides = [graph.pred, graph.succ] if graph.is_directed() else [graph.adj]
    if root is None:
        ends = [[v for v, links in graph.degree if links and not side[v]] for side in sides]
        only = [found[0] for found in ends if len(found) == 1]
        root = only[0] if only else max(graph, key=graph.degree)
    _place(root, list(graph))
    tree = nx.DiGraph(root=root)
    tree.add_node(root)
    tree.add_edges_from(
        nx.generic_bfs_edges(graph, root, lambda v: (u for side in sides for u in side[v]))
    )
    return tree


def rooted(tree: GraphLike, root: Hashable, sensors: Sensors) -> Rooted:
    """Check that a graph is a tree, and number it from its root."""
    from scipy.sparse.csgraph import breadth_first_order

    choice("sensors", sensors, ["leaves", "all"])
    if hasattr(tree, "number_of_nodes") and len(tree) > MAX_NODES:
        raise ValueError(f"The tree has {len(tree):,} nodes, and the limit is {MAX_NODES:,}.")
    graph = adjacency(tree, name="The tree", directed=True)
    if graph.n > MAX_NODES:
        raise ValueError(f"The tree has {graph.n:,} nodes, and the limit is {MAX_NODES:,}.")
    start = _place(root, graph.labels)
    links = graph.matrix()
    links = links + links.T if graph.directed else links
    order, parents = breadth_first_order(links, start, directed=True)
    way_out = "Take a spanning tree first, with gi.trees.spanning_tree(G, root)."
    if len(order) < graph.n:
        lost = [graph.labels[i] for i in np.setdiff1d(np.arange(graph.n), order)]
        raise ValueError(f"The graph is no tree: {some(lost)} cannot reach the root. {way_out}")
    if links.nnz != 2 * (graph.n - 1):
        raise ValueError(
            f"The graph is no tree: its {graph.n:,} nodes have {links.nnz // 2:,} links, "
            f"so it has a cycle. {way_out}"
        )
    children = np.bincount(parents[order[1:]], minlength=graph.n)[order]
    senses = (children == 0) | (sensors == "all")
    return Rooted(graph.labels, order, np.cumsum(np.append(1, children)), senses.astype(np.int64))


def tree_error(
    tree: GraphLike,
    root: Hashable,
    delta: float,
    *,
    centre: float = 0.5,
    rule: Literal["majority", "likelihood"] = "majority",
    sensors: Sensors = "leaves",
) -> TreeError:
    """Return the exact error of any rooted tree whose nodes each send one bit.

    Parameters
    ----------
    tree : networkx graph or adjacency array
        Up to 4,000,000 nodes. Messages flow to the root, whatever the edges' direction or weight.
    root : node
        The node that decides.
    delta, centre : float
        A sample is 1 with probability ``centre - delta`` under H0 and ``centre + delta`` under H1.
        Both must lie strictly between 0 and 1.
    rule : {"majority", "likelihood"}
        Each node sends the unweighted majority of its inputs, or the hypothesis under which they
        are likelier. Coins break ties.
    sensors : {"leaves", "all"}
        Whether only the leaves take a sample, or every node adds its own to its inputs.

    Raises
    ------
    ValueError
        If the graph is no tree or lacks the root. Also, for the likelihood-ratio rule, if a node's
        inputs have more than 2^22 tallies (22 inputs that all differ in reliability, or any number
        of a few kinds), or all nodes together more than 2^27.

    Notes
    -----
    Small errors keep their digits in ``log10``. The ``advantage`` is accurate to about 1e-16.

    Examples
    --------
    >>> import networkx as nx
    >>> print(tree_error(nx.balanced_tree(3, 5), 0, 0.1))
    The root errs with probability 0.0285.
    """
    likelihood = choice("rule", rule, ["majority", "likelihood"]) == "likelihood"
    raw = hypotheses(number("delta", delta), centre)
    if not np.isfinite(raw).all():
        raise ValueError(
            "On a tree of any shape, centre - delta and centre + delta must lie strictly between "
            f"0 and 1, not at {centre - delta:g} and {centre + delta:g}."
        )
    shape = rooted(tree, root, sensors)
    odds, stuck = exact_pass(shape.first, shape.senses, raw, bool(raw[0] == -raw[1]), likelihood)
    if stuck >= 0:
        raise TooManyPatterns(
            f"The likelihood-ratio rule lists the tallies of a node's unlike inputs: at most "
            f"{MAX_PATTERNS:,} at a node and {MAX_ALL_PATTERNS:,} in all. The limit was passed at "
            f"{shape.labels[shape.order[stuck]]!r}, which has "
            f'{shape.first[stuck + 1] - shape.first[stuck]:,} children. Use rule="majority".'
        )
    samples = int(shape.senses.sum())
    pooled = Error._from_odds(*pool(raw, samples))
    return TreeError._from_odds(
        *odds[:, 0], samples=samples, pooled=pooled, _tree=shape, _odds=odds
    )
