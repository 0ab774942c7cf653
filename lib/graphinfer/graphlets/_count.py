"""Exact counts: formulas that assemble each graphlet from degrees, triangles and cycles.

A pattern that falls apart when a node, an edge or a triangle is cut out is counted as a product
of its parts, less the products in which two parts collide. That gives subgraph counts, and
inclusion and exclusion turns them into induced counts.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from graphinfer._arguments import integer
from graphinfer._graphs import Adjacency, GraphLike, adjacency
from graphinfer._resampling import spread
from graphinfer.graphlets import _patterns
from graphinfer.graphlets._convert import induced, series
from graphinfer.graphlets._shapes import find, shapes

MAX_EDGES = 50_000_000  # It also keeps what the kernels add up for one node below 2**63.
MAX_STEPS = 200_000_000_000
_PIECE = 300_000_000  # Steps between two chances to draw progress and to notice Ctrl-C.

# What the kernels' sum for a shape holds, in copies of subgraphs, if not the shape once.
_HOLDS = {
    "4-path": {"4-path": 1, "triangle": 3},
    "3-star": {"3-star": 3},
    "paw": {"paw": 2},
    "5-path": {"5-path": 1, "4-cycle": 4, "paw": 2, "triangle": 3},
    "fork": {"fork": 1, "paw": 2},
    "4-star": {"4-star": 6},
    "bull": {"bull": 1, "diamond": 2},
    "tadpole": {"tadpole": 1, "paw": 2, "triangle": 6, "diamond": 4},
    "banner": {"banner": 1, "diamond": 2},
    "bowtie": {"bowtie": 1, "diamond": 2},
    "kite": {"kite": 1, "4-clique": 12},
    "biclique": {"biclique": 3},
    "house": {"house": 1, "diamond": 4},
    "book": {"book": 3},
    "tailed clique": {"tailed clique": 3},
    "gem": {"gem": 1, "4-clique": 12},
    "roofed clique": {"roofed clique": 2},
    "wheel": {"wheel": 2},
}
_SUMS, _DENOMINATOR = 30, 6


@cache
def _weights(k: int) -> np.ndarray:
    """Return the matrix that takes the kernels' sums to the induced counts, times 6."""
    every = [find(f"G{i}") for i in range(_SUMS)]
    holds = [_HOLDS.get(one.name, {one.name: 1}) for one in every]
    solved = np.linalg.inv([[row.get(one.name, 0) for one in every] for row in holds])
    rows = induced({one: solved[every.index(one)] for one in shapes(k)})
    return np.rint(_DENOMINATOR * np.array(list(rows.values()))).astype(np.int64)


def _limit(what: str, size: float, most: int) -> None:
    if size > most:
        raise ValueError(
            f"Counting exactly would take about {size:.1e} {what} or more, and the limit is "
            f"{most:.0e}. Sample the graphlets instead, with gi.graphlets.estimate."
        )


def _run(kernel: Callable[..., None], steps: float, *arguments: Any) -> None:
    """Run a pass over the nodes, in pieces if it takes many steps."""
    if steps < _PIECE:
        return kernel(0, 1, *arguments)
    _limit("steps", steps, MAX_STEPS)
    pieces = int(steps // _PIECE) + 1
    jobs = [(piece, pieces, *arguments) for piece in range(pieces)]
    list(spread(kernel, jobs, workers=1, label="counting graphlets"))


def _found(sums: np.ndarray, graphlet: int) -> int:
    return sums.item(0, graphlet) + (sums.item(1, graphlet) << _patterns.LOW_BITS)


def _census(graph: Adjacency, k: int) -> np.ndarray:
    """Run the passes that k nodes need, and return their sums."""
    sums, m = np.zeros((2, _SUMS), np.int64), len(graph.indices) // 2
    sums[0, 0] = m
    if k == 2:
        return sums
    _limit("edges", m, MAX_EDGES)
    g, wedge_steps, clique_steps = _patterns.ranked(graph.indptr, graph.indices)
    if k == 3:
        _run(_patterns.cliques, wedge_steps / 3, g, sums, 3)
    elif k == 4:
        _run(_patterns.cliques, wedge_steps + clique_steps, g, sums, 4)
        _run(_patterns.cycles, wedge_steps, g, sums, 4)
    else:
        first_hub, pair_steps, cycle_steps, widest = _patterns.plan(g)

        def steps(triangles: int, fours: int) -> tuple[float, float, float]:
            row = min(3 * triangles / max(m, 1), widest / 40)  # The words in a typical bit set
            for_cliques = wedge_steps + fours * (1 + widest / 200)
            passes = cycle_steps + wedge_steps, pair_steps * (1 + row), for_cliques
            _limit("steps", sum(passes), MAX_STEPS)
            return passes

        if wedge_steps > _PIECE:  # A hundredth of the nodes shows a hopeless case early.
            steps(0, 0)
            sampled = np.zeros_like(sums)
            _patterns.cliques(50, 100, (*g[:-1], g[-1].copy()), sampled, 4)
            steps(80 * _found(sampled, 2), 80 * _found(sampled, 8))
        _run(_patterns.cliques, wedge_steps + clique_steps, g, sums, 4)
        for_cycles, for_pairs, for_cliques = steps(_found(sums, 2), _found(sums, 8))
        _run(_patterns.cycles, for_cycles, g, sums, 5)
        _run(_patterns.bicliques, for_pairs, g, sums, first_hub)
        _run(_patterns.cliques, for_cliques, g, sums, 5)
    _patterns.products(g, sums, k)
    return sums


def count(graph: GraphLike, k: int) -> pd.Series:
    """Count the connected induced subgraphs on k nodes, exactly, by their shape.

    The subgraphs are not listed. Nodes are ordered by degree, a few small patterns are counted
    along that order, and the rest follow from formulas, in the manner of Pinar, Seshadhri and
    Vishal's ESCAPE. So a hub's billions of stars cost nothing.

    Parameters
    ----------
    graph
        An undirected graph without loops. Any positive weight counts as a tie.
    k
        The number of nodes: 3 (G1, G2), 4 (G3 to G8) or 5 (G9 to G29). With 2, the one
        graphlet is the edge, G0. For 6, use `estimate`.

    Returns
    -------
    pandas.Series
        Induced counts, indexed by id. They are int64, or Python integers if int64 is too small.

    Raises
    ------
    ValueError
        For a directed graph, a multigraph, a loop or a k out of range. Also past 50 million
        edges, or if the count would take more than 2e11 steps (some minutes), as when half of all
        pairs are joined among 7,000 nodes for k = 4, or among 2,500 for k = 5.

    Examples
    --------
    >>> import networkx as nx
    >>> count(nx.karate_club_graph(), 4).to_dict()
    {'G3': 681, 'G4': 1098, 'G5': 36, 'G6': 452, 'G7': 85, 'G8': 11}
    """
    k = integer("k (for 6, use gi.graphlets.estimate)" if k == 6 else "k", k, 2, 5)
    sums = _census(adjacency(graph), k)
    totals = sums[0]
    if np.count_nonzero(sums[1]):
        totals = np.array([_found(sums, graphlet) for graphlet in range(_SUMS)], object)
    return series(_weights(k).dot(totals) // _DENOMINATOR, shapes(k), "induced")
