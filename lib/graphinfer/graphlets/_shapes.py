"""The connected graphs on 2 to 6 nodes: their names, and how to recognise one.

A graph on the nodes 0, ..., k - 1 is held as a *code*, an integer in which the bit
``j (j - 1) / 2 + i`` says whether the nodes i < j are joined.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from graphinfer._arguments import integer, suggestion

LARGEST = 6

# In Przulj's order, from G0 to G29. The pair "12" is an edge between the nodes 1 and 2.
_NAMED = {
    "edge": "01",
    "2-star": "01 02",
    "triangle": "01 02 12",
    "4-path": "01 12 23",
    "3-star": "01 02 03",
    "4-cycle": "01 12 23 03",
    "paw": "01 02 12 03",
    "diamond": "01 12 23 03 02",
    "4-clique": "01 02 03 12 13 23",
    "5-path": "01 12 23 34",
    "fork": "01 02 03 34",
    "4-star": "01 02 03 04",
    "bull": "01 04 14 12 34",
    "tadpole": "01 02 12 23 34",
    "cricket": "01 02 12 03 04",
    "5-cycle": "01 12 23 34 04",
    "banner": "01 12 23 03 04",
    "dart": "01 12 23 03 02 04",
    "bowtie": "01 02 12 03 04 34",
    "kite": "01 12 23 03 02 34",
    "biclique": "01 12 13 04 24 34",
    "house": "01 12 23 34 04 14",
    "book": "01 12 13 04 24 34 14",
    "tailed clique": "01 02 03 12 13 23 34",
    "gem": "01 02 03 04 12 23 34",
    "braced biclique": "01 12 13 04 24 34 23",
    "roofed clique": "12 13 14 23 24 34 01 04",
    "wheel": "01 02 03 04 12 23 34 14",
    "near clique": "01 02 03 04 12 13 14 24 34",
    "5-clique": "01 02 03 04 12 13 14 23 24 34",
}


def encode(edges: Iterable[tuple[int, int]]) -> int:
    """Return the code of the graph with these edges."""
    return sum({1 << (max(edge) * (max(edge) - 1) // 2 + min(edge)) for edge in edges})


@dataclass(frozen=True, eq=False)
class Shape:
    """One graphlet. `shapes` makes each of them once, so they are compared by identity."""

    id: str
    name: str
    edges: tuple[tuple[int, int], ...]

    @cached_property
    def k(self) -> int:
        return max(map(max, self.edges)) + 1

    @cached_property
    def code(self) -> int:
        return encode(self.edges)

    @cached_property
    def copies(self) -> np.ndarray:
        """The codes of its different labellings."""
        ends = _relabellings(self.k)[:, np.array(self.edges)]
        i, j = ends.min(axis=2), ends.max(axis=2)
        return np.unique((1 << (j * (j - 1) // 2 + i)).sum(axis=1))

    @property
    def automorphisms(self) -> int:
        return len(_relabellings(self.k)) // len(self.copies)

    @property
    def degrees(self) -> np.ndarray:
        return np.bincount(np.ravel(self.edges))


@cache
def _relabellings(k: int) -> np.ndarray:
    return np.array(list(permutations(range(k))))


@cache
def shapes(k: int) -> tuple[Shape, ...]:
    """Return the graphlets on k nodes, in the order of their ids."""
    if k < LARGEST:
        named = (
            Shape(f"G{i}", name, tuple((int(pair[0]), int(pair[1])) for pair in pairs.split()))
            for i, (name, pairs) in enumerate(_NAMED.items())
        )
        return tuple(one for one in named if one.k == k)
    import networkx as nx

    atlas = [(i, g) for i, g in enumerate(nx.graph_atlas_g()) if len(g) == k and nx.is_connected(g)]
    return tuple(
        Shape(f"G{i}", f"atlas {place}", tuple(graph.edges))
        for i, (place, graph) in enumerate(atlas, start=len(_NAMED))
    )


@cache
def kinds(k: int) -> np.ndarray:
    """Map each code to its place in ``shapes(k)``, or to one past the last if not connected."""
    table = np.full(1 << (k * (k - 1) // 2), len(shapes(k)))
    for place, one in enumerate(shapes(k)):
        table[one.copies] = place
    return table


def find(name: Any) -> Shape:
    """Return the graphlet with this id or name, in any letter case."""
    wanted = str(name).strip().lower()
    for k in range(2, LARGEST + 1):
        for one in shapes(k):
            if wanted in (one.id.lower(), one.name):
                return one
    raise ValueError(
        f"There is no graphlet {name!r}.{suggestion(name, _NAMED)} Give an id from 'G0' to "
        f"'{shapes(LARGEST)[-1].id}', or a name from gi.graphlets.catalogue(k)."
    )


@lru_cache
def _index(some: tuple[Shape, ...]) -> pd.Index:
    return pd.Index([one.id for one in some], name="graphlet")


def ids(some: tuple[Shape, ...]) -> pd.Index:
    """Return the index that every table of graphlets has."""
    return _index(some).view()  # A view has a name of its own, and is quicker than a copy.


def shape(name: str) -> Any:
    """Return a graphlet as a new networkx graph on the nodes 0, ..., k - 1.

    Parameters
    ----------
    name
        An id such as ``"G7"``, or a name from `catalogue`, such as ``"diamond"``.

    Raises
    ------
    ValueError
        If no graphlet has that id or name.

    Examples
    --------
    >>> diamond = shape("G7")
    >>> diamond.name, diamond.number_of_edges()
    ('diamond', 5)
    """
    import networkx as nx

    found = find(name)
    graph = nx.Graph(name=found.name)
    graph.add_nodes_from(range(found.k))
    graph.add_edges_from(found.edges)
    return graph


def catalogue(k: int) -> pd.DataFrame:
    """List the connected graphlets on k nodes.

    G0 to G29 have up to five nodes and follow Przulj's numbering. That numbering stops there,
    so G30 to G141, on six nodes, follow ``networkx.graph_atlas``, and each is named after its
    place in the atlas. Other software may number these differently.

    Parameters
    ----------
    k
        The number of nodes, from 2 to 6.

    Returns
    -------
    pandas.DataFrame
        Indexed by id, with the columns ``name``, ``nodes``, ``edges`` and ``automorphisms``.

    Examples
    --------
    >>> catalogue(3)["automorphisms"].to_dict()
    {'G1': 2, 'G2': 6}
    """
    listed = shapes(integer("k", k, 2, LARGEST))
    return pd.DataFrame(
        [(one.name, one.k, len(one.edges), one.automorphisms) for one in listed],
        index=ids(listed),
        columns=["name", "nodes", "edges", "automorphisms"],
    )
