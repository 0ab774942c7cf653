"""The Horvitz-Thompson estimate from lifted samples, and an interval that allows for the unseen."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import gammaincinv

from graphinfer._arguments import integer, level
from graphinfer._graphs import GraphLike
from graphinfer._resampling import Seed, batches, spread
from graphinfer.graphlets._growth import WALK_LENGTH, edge_filter, tally
from graphinfer.graphlets._lifting import Lifter
from graphinfer.graphlets._shapes import LARGEST, ids, kinds, shapes

MAX_SAMPLES = 1_000_000_000
_BATCH = 2_500 * WALK_LENGTH


def _sums(lifter: Lifter, sieve: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    part = WALK_LENGTH if lifter.walks else 1
    return tally(*lifter.draw(sieve, size, rng), kinds(lifter.k), len(shapes(lifter.k)), part)


def _gamma_quantile(mean: np.ndarray, variance: np.ndarray, q: float) -> np.ndarray:
    quantile, seen = np.zeros(len(mean)), mean > 0
    scale = variance[seen] / mean[seen]
    quantile[seen] = scale * gammaincinv(mean[seen] / scale, q)
    return quantile


def estimate(
    graph: GraphLike,
    k: int,
    *,
    n_samples: int = 100_000,
    start: str = "balanced",
    alpha: float = 0.05,
    rng: Seed = None,
    workers: int = -1,
) -> pd.DataFrame:
    r"""Estimate the induced graphlet counts by lifting, with confidence intervals.

    A sample starts at one node and grows to k, each time along a uniform edge from those that
    leave the set. It adds :math:`1 / \pi(T)` to the count of its shape, where :math:`\pi` is its
    `lifting_probability`, so the mean over the samples is unbiased.

    The plug-in interval, ``estimate ± 1.96 se``, fails when heavy weights exist and none was
    drawn. So the limits here are quantiles of gamma distributions with the estimate's mean and
    variance, and the upper one first adds one more sample, with the largest weight that the graph's
    degrees allow. (R's asht package documents such limits for weighted sums of Poisson counts, and
    credits Fay and Feuer, 1997.) A graphlet that was never sampled thus gets a positive upper
    limit. The intervals are approximate, err on the wide side, and hold for one graphlet at a time.

    Parameters
    ----------
    graph
        An undirected graph without loops. Any positive weight counts as a tie.
    k
        The number of nodes, from 3 to 6.
    n_samples
        The number of lifted sets, from 100 to a billion.
    start
        How the first node is drawn. ``"balanced"`` weights a node by its degree to the power
        k - 1 half of the time. That cancels the k - 1 choices among a hub's edges, so no set is
        very unlikely and no weight is extreme. Otherwise it weights by the squared degree, which
        finds the rare shapes away from hubs. ``"uniform"`` and ``"degree"`` are the classic starts,
        whose intervals are far wider on a graph with hubs. ``"walk"`` takes every third node of
        random walks, ten from each. A walk begins in its stationary distribution, and counts as
        one observation in the interval.
    alpha
        One minus the confidence level.
    rng
        A seed or a numpy Generator.
    workers
        The number of threads, or -1 for one a core. It does not change the result.

    Returns
    -------
    pandas.DataFrame
        Indexed by id, with the columns ``estimate``, ``low``, ``high``, ``se`` (the plug-in
        standard error), ``hits`` (the samples of that shape), ``name`` and ``note``. The note marks
        a graphlet that was never sampled, or whose upper limit is over twice its estimate.

    Raises
    ------
    ValueError
        For a directed graph, a multigraph, a loop, or an option out of range.

    Examples
    --------
    >>> import networkx as nx
    >>> triangles = estimate(nx.karate_club_graph(), 3, rng=1).loc["G2"]
    >>> bool(triangles["low"] < 45 < triangles["high"])
    True
    """
    k = integer("k", k, 3, LARGEST)
    n_samples, alpha = integer("n_samples", n_samples, 100, MAX_SAMPLES), level(alpha)
    lifter = Lifter.of(graph, k, start)
    if not lifter.largest:
        raise ValueError("The graph has no edges to lift along, so every graphlet count is 0.")
    task = partial(_sums, lifter, edge_filter(lifter.graph.indptr, lifter.graph.indices))
    tallies = batches(task, n_samples, batch=_BATCH, rng=rng, workers=workers, label="lifting")
    hits, sums, squares = sum(tallies, np.zeros((3, 1)))

    parts = n_samples / (WALK_LENGTH if lifter.walks else 1)
    mean = sums / n_samples
    variance = np.maximum(squares / n_samples**2 - mean**2 / parts, 0) * parts / (parts - 1)
    floors = spread(lifter.rarest, [(one,) for one in shapes(k)], workers=workers if k > 4 else 1)
    heaviest = 1 / np.array(list(floors)) / parts
    # If every sample had one shape and weight, a few sets of another kind may still have gone
    # unseen. The lower limit allows for them, as if some samples had missed.
    low = _gamma_quantile(mean, variance + (2 * mean / parts) ** 2, alpha / 2)
    high = _gamma_quantile(mean + heaviest, variance + heaviest**2, 1 - alpha / 2)
    notes = "never sampled", "too few samples"
    columns = {
        "estimate": mean,
        "low": low,
        "high": high,
        "se": np.where(hits > 0, np.sqrt(variance), np.nan),
        "hits": hits.astype(np.int64),
        "name": [one.name for one in shapes(k)],
        "note": np.select([hits == 0, high > 2 * mean], notes, ""),
    }
    return pd.DataFrame(columns, index=ids(shapes(k)))
