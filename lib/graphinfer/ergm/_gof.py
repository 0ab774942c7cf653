"""Goodness of fit: features of the observed graph beside those of simulated ones."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphinfer._arguments import integer
from graphinfer._compiled import kernel, popcount
from graphinfer._graphs import Adjacency, GraphLike
from graphinfer._resampling import Seed, generator, monte_carlo_pvalue, spread
from graphinfer.ergm._model import bind
from graphinfer.ergm._result import Fit
from graphinfer.ergm._simulate import simulate

_SOURCES = 250


@dataclass(frozen=True, repr=False)
class GoodnessOfFit:
    """How an observed graph compares with graphs drawn from its fitted model.

    Attributes
    ----------
    table : DataFrame
        By ``feature`` and ``value``: the ``observed`` count, and the ``low`` (2.5%), ``median``
        and ``high`` (97.5%) points of the simulated counts.
    pvalues : Series
        One Monte Carlo p-value for each feature as a whole.
    converged : bool
        Whether the simulation converged.
    """

    table: pd.DataFrame
    pvalues: pd.Series
    converged: bool

    def __repr__(self) -> str:
        listed = "\n".join(f"  {name}: p = {p:.2g}" for name, p in self.pvalues.items())
        caution = "" if self.converged else "\nThe simulation did NOT converge."
        return f"Could the fitted model have given the graph? A small p says no.\n{listed}{caution}"


@kernel(_nrt=False)
def _partners(indptr: np.ndarray, indices: np.ndarray, beside: np.ndarray, out: np.ndarray) -> None:
    """Count the ties by their shared partners, searching from the end of lower degree."""
    for i in range(len(beside)):
        for at in range(indptr[i], indptr[i + 1]):
            beside[indices[at]] = i
        for at in range(indptr[i], indptr[i + 1]):
            j, shared = indices[at], 0
            if 2 * (indptr[j + 1] - indptr[j]) < 2 * (indptr[i + 1] - indptr[i]) + (j < i):
                for onward in range(indptr[j], indptr[j + 1]):
                    shared += beside[indices[onward]] == i
                out[shared] += 1


@kernel(_nrt=False)
def _distances(
    indptr: np.ndarray, indices: np.ndarray, sources: np.ndarray, work: np.ndarray, out: np.ndarray
) -> None:
    """Count the nodes at each distance from up to 64 sources, searching from all at once.

    Each source has one bit in a node's words, which say who has reached it and who just has.
    """
    seen, fresh, coming, front, ahead = work[0], work[1], work[2], work[3], work[4]
    for at in range(len(sources)):
        coming[sources[at]], ahead[at] = 1 << at, sources[at]
    size, distance = len(sources), 0
    while size:
        for at in range(size):
            front[at] = i = ahead[at]
            out[distance] += popcount(coming[i])
            seen[i], fresh[i], coming[i] = seen[i] | coming[i], coming[i], 0
        reached = 0
        for i in front[:size]:
            for j in indices[indptr[i] : indptr[i + 1]]:
                new = fresh[i] & ~seen[j]
                ahead[reached] = j
                reached += (new != 0) & (coming[j] == 0)
                coming[j] |= new
        size, distance = reached, distance + 1


def _features(matrix: sparse.csr_array, sources: np.ndarray) -> dict[str, Any]:
    from graphinfer import graphlets

    n, indptr = matrix.shape[0], matrix.indptr.astype(np.int64)
    graph = Adjacency(range(n), indptr, matrix.indices.astype(np.int32, copy=False), False)
    partners, lengths = np.zeros(n), np.zeros(n)
    _partners(graph.indptr, graph.indices, np.full(n, -1), partners)
    for start in range(0, len(sources), 64):
        work = np.zeros((5, n + 1), np.int64)
        _distances(graph.indptr, graph.indices, sources[start : start + 64], work, lengths)
    lengths[0] = len(sources) * n - lengths.sum()  # Distance 0 stands for no path.
    lengths *= n / len(sources) / 2
    return {
        "degree": np.bincount(graph.degrees),
        "shared partners": partners[: partners.nonzero()[0].max(initial=0) + 1].copy(),
        "distance": lengths[: lengths.nonzero()[0].max() + 1].copy(),
        "graphlets": pd.concat([graphlets.count(graph, k) for k in (3, 4)]),
    }


def _pvalue(counts: np.ndarray, ordered: bool) -> float:
    """Rank the first row's worst standardised departure among those of the other rows."""
    roots = np.sqrt(counts)
    if ordered:  # Tail sums find a heavy tail that is spread thinly over many values.
        roots = np.hstack([roots, np.sqrt(counts[:, ::-1].cumsum(axis=1))])
    worst = (np.abs(roots - roots.mean(axis=0)) / (roots.std(axis=0) + 0.25)).max(axis=1)
    return monte_carlo_pvalue(worst[0], worst[1:])


def goodness_of_fit(
    graph: GraphLike, fit: Fit, *, n_samples: int = 199, rng: Seed = None, workers: int = -1
) -> GoodnessOfFit:
    """Compare a graph with draws from its fitted model, on features that were not fitted.

    The features are the numbers of nodes of each degree, of ties with each number of shared
    partners, of pairs at each distance, and of each induced graphlet on 3 and 4 nodes. Above 250
    nodes, distances are measured from one random set of 250 and scaled up. A feature's p-value
    ranks the graph's largest standardised departure among the draws'. It is conservative, because
    the model was fitted to the same graph.

    Parameters
    ----------
    graph : graph
        The graph that was fitted.
    fit : Fit
        Its model.
    n_samples : int
        The number of simulated graphs.
    rng : int or Generator, optional
        The seed.
    workers : int
        The number of cores; -1 is all of them. The result does not depend on it.

    Returns
    -------
    GoodnessOfFit

    Examples
    --------
    >>> import networkx as nx
    >>> from graphinfer import ergm
    >>> G = nx.karate_club_graph()
    >>> found = ergm.goodness_of_fit(G, ergm.fit(G, "edges"), n_samples=39, rng=1)
    >>> bool(found.pvalues["degree"] < 0.05)
    True
    """
    if not isinstance(fit, Fit):
        raise ValueError(f"fit must be a result of gi.ergm.fit, not {type(fit).__name__}.")
    model, rng = bind(graph, fit.formula), generator(rng)
    if model.n != fit.n:
        raise ValueError(f"The model was fitted to {fit.n:,} nodes, and the graph has {model.n:,}.")
    n_samples = integer("n_samples", n_samples, 19, 100_000)
    drawn = simulate(
        graph,
        fit.formula,
        fit.coef,
        n_samples=n_samples,
        keep_graphs=True,
        rng=rng,
        workers=workers,
    )
    sources = rng.permutation(model.n)[:_SOURCES]
    jobs = [(matrix, sources) for matrix in [model.matrix(model.ties), *drawn.graphs]]
    workers = workers if model.n > 200 else 1  # Small graphs spend their time in Python.
    found = list(spread(_features, jobs, workers=workers, label="goodness of fit"))
    tables, pvalues = {}, {}
    for feature in found[0]:
        counts = np.zeros((len(found), max(len(each[feature]) for each in found)))
        for row, each in zip(counts, found, strict=True):
            row[: len(each[feature])] = each[feature]
        values = list(getattr(found[0][feature], "index", range(counts.shape[1])))
        if feature == "distance":
            values, counts = [*values[1:], "no path"], np.roll(counts, -1, axis=1)
        low, median, high = np.quantile(counts[1:], [0.025, 0.5, 0.975], axis=0)
        columns = {"observed": counts[0], "low": low, "median": median, "high": high}
        tables[feature] = pd.DataFrame(columns, list(map(str, values)))
        pvalues[feature] = _pvalue(counts, feature != "graphlets")
    table = pd.concat(tables, names=["feature", "value"])
    return GoodnessOfFit(table, pd.Series(pvalues, name="pvalue"), drawn.converged)
