"""The permutation test for two samples of graphs."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import combinations, islice
from math import comb
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphinfer._arguments import integer, level
from graphinfer._graphs import Adjacency, GraphLike, adjacency
from graphinfer._resampling import (
    MAX_RESAMPLES,
    Seed,
    batches,
    generator,
    monte_carlo_pvalue,
    one_blas_thread,
)
from graphinfer.compare._densities import SHAPES, Counter
from graphinfer.compare._inputs import by_id, from_codes, ties
from graphinfer.compare._result import Comparison

MAX_GRAPHS = 5_000
BATCH = 250


@one_blas_thread()
def groups(
    first: Iterable[GraphLike],
    second: Iterable[GraphLike],
    *,
    matched: bool = True,
    beyond_density: bool = False,
    n_resamples: int = 9999,
    alpha: float = 0.05,
    rng: Seed = None,
    workers: int = -1,
) -> Comparison:
    """Test whether two samples of graphs came from the same population of graphs.

    The statistic is the energy distance: twice the mean distance between graphs of different
    groups, less the mean distance within each group. Its null distribution comes from dealing the
    graphs into groups anew, so it assumes only that the graphs are independent.

    Parameters
    ----------
    first, second : sequence or mapping of graphs
        At least two graphs each, undirected and without weights or loops (see `simplify`).
    matched : bool
        If true, all graphs have the same node ids, and the distance between two is the square
        root of the number of pairs on which they disagree. If false, nodes are unrelated, and it
        is the distance between their standardised edge, two-star and triangle densities.
    beyond_density : bool
        First delete edges at random until every graph is as sparse as the sparsest.
    n_resamples : int
        If there are no more other ways than this to deal the graphs, all are used and the p-value
        is exact. Otherwise this many are drawn at random.
    alpha, rng, workers
        As for `two_sample`.

    Returns
    -------
    Comparison
        ``differences`` ranks the nodes if they are matched, and lists the densities if not.
        ``estimates`` holds each group's mean adjacency array (sparse), or mean densities.

    Raises
    ------
    ValueError
        If matched graphs have different ids, or there are more than 5,000 graphs.

    Examples
    --------
    >>> import networkx as nx
    >>> rings = [nx.watts_strogatz_graph(30, 4, 0.1, seed=i) for i in range(4)]
    >>> random = [nx.gnm_random_graph(30, 60, seed=i) for i in range(4)]
    >>> round(groups(rings, random).pvalue * 70)  # of the 70 ways to choose four from eight
    2
    """
    n_resamples = integer("n_resamples", n_resamples, 1, MAX_RESAMPLES)
    alpha, rng = level(alpha), generator(rng)
    one, two = _members(first, "first"), _members(second, "second")
    names = list(one | two)
    count, size = len(names), len(one)
    if count > MAX_GRAPHS:
        raise ValueError(f"groups takes at most {MAX_GRAPHS:,} graphs, not {count:,}.")
    graphs = [ties(graph, name) for name, graph in (one | two).items()]
    if beyond_density:
        graphs = _thinned(graphs, rng)
    squared, table, estimates = (
        _by_pairs(graphs, names, size) if matched else _by_shapes(graphs, size)
    )
    distances = np.sqrt(squared)

    observed = np.arange(count) < size
    exact = comb(count, size) - 1 <= n_resamples
    if exact:
        null = np.concatenate(list(_every_other_deal(distances, size)))
    else:
        task = partial(_dealt, distances, observed)
        null = np.concatenate(
            list(batches(task, n_resamples, batch=BATCH, rng=rng, workers=workers))
        )
    statistic = float(_energy(distances, observed[None])[0])
    between = squared[:size, size:].mean()
    within = (squared[:size, :size].sum() / (size * (size - 1))) / 2
    within += (squared[size:, size:].sum() / ((count - size) * (count - size - 1))) / 2
    return Comparison(
        statistic=statistic,
        pvalue=monte_carlo_pvalue(statistic, null),
        null_distribution=null,
        null_hypothesis="both groups are samples from one population of graphs"
        + (", apart from their density" if beyond_density else ""),
        method=f"energy distance on {'matched pairs of nodes' if matched else 'subgraph densities'}"
        f", calibrated by {'every' if exact else 'random'} regrouping of the graphs",
        effect=float(max(0, 1 - within / between)) if between else 0.0,
        effect_name="the share of squared distance between groups that is not found within them",
        differences=table,
        estimates=estimates,
        alpha=alpha,
    )


def _members(group: Any, which: str) -> dict[str, GraphLike]:
    single = hasattr(group, "is_directed") or getattr(group, "ndim", 3) == 2
    if single or not isinstance(group, Iterable):
        raise ValueError(
            f"The {which} group must be a list of graphs. To compare two single graphs, use "
            "gi.compare.two_sample or gi.compare.matched."
        )
    items = group.items() if isinstance(group, Mapping) else enumerate(group)
    members = {f"graph {key!r} of the {which} group": graph for key, graph in items}
    if len(members) < 2:
        raise ValueError(f"The {which} group needs at least 2 graphs, and has {len(members)}.")
    return members


def _thinned(graphs: list[Adjacency], rng: np.random.Generator) -> list[Adjacency]:
    density = min(len(graph.indices) / 2 / comb(graph.n, 2) for graph in graphs)
    if density == 0:
        raise ValueError("One graph has no edges, so it has no structure beyond its density.")
    thinned = []
    for graph in graphs:
        upper = sparse.triu(graph.matrix())
        upper.data[rng.permutation(upper.nnz)[round(density * comb(graph.n, 2)) :]] = 0
        kept = adjacency(upper + upper.T)
        thinned.append(Adjacency(graph.labels, kept.indptr, kept.indices, False))
    return thinned


def _by_pairs(graphs: list[Adjacency], names: list[str], size: int) -> tuple[Any, Any, Any]:
    codes = by_id(graphs, names, "pass matched=False if the nodes are unrelated")
    edges = np.array([len(found) for found in codes])
    pairs, columns = np.unique(np.concatenate(codes), return_inverse=True)
    holds = sparse.csr_array(
        (np.ones(len(columns)), columns, np.append(0, edges.cumsum())), (len(edges), len(pairs))
    )
    if 20 * holds.nnz > len(edges) * len(pairs):  # Graphs that overlap this much suit BLAS.
        holds = holds.toarray()
    squared = edges[:, None] + edges - 2 * (holds @ holds.T)
    means = tuple(
        from_codes(pairs, graphs[0].n, part.sum(axis=0) / part.shape[0])
        for part in (holds[:size], holds[size:])
    )
    table = pd.DataFrame(
        {
            "first degree": means[0].sum(axis=1),
            "second degree": means[1].sum(axis=1),
            "ties changed": abs(means[0] - means[1]).sum(axis=1).round(9),
        },
        index=pd.Index(graphs[0].labels, name="node", tupleize_cols=False),
    )
    return squared, table.sort_values("ties changed", ascending=False, kind="stable"), means


def _by_shapes(graphs: list[Adjacency], size: int) -> tuple[Any, Any, Any]:
    values = np.array([Counter(graph).densities().values for graph in graphs])
    spread = values.std(axis=0)
    spread[spread <= 1e-12 * values.max(axis=0)] = np.inf
    squared = sum((column[:, None] - column) ** 2 for column in (values / spread).T)
    means = values[:size].mean(axis=0), values[size:].mean(axis=0)
    table = pd.DataFrame(
        {"first": means[0], "second": means[1], "difference / sd": (means[1] - means[0]) / spread},
        index=pd.Index(SHAPES, name="density"),
    )
    return squared, table, means


def _energy(distances: np.ndarray, deals: np.ndarray) -> np.ndarray:
    """Return the energy distance for each row of ``deals``, which marks the first group."""
    contrast = np.where(deals, 1 / deals[0].sum(), -1 / (~deals[0]).sum())
    # Rounding keeps deals that tie in exact arithmetic tied, even at zero.
    return np.abs(((contrast @ distances) * contrast).sum(axis=1)).round(11)


def _every_other_deal(distances: np.ndarray, size: int) -> Iterator[np.ndarray]:
    ways = islice(combinations(range(len(distances)), size), 1, None)
    while chosen := list(islice(ways, BATCH)):
        deals = np.zeros((len(chosen), len(distances)), bool)
        np.put_along_axis(deals, np.array(chosen), True, axis=1)
        yield _energy(distances, deals)


def _dealt(
    distances: np.ndarray, observed: np.ndarray, size: int, rng: np.random.Generator
) -> np.ndarray:
    return _energy(distances, rng.permuted(np.tile(observed, (size, 1)), axis=1))
