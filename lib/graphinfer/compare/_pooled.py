"""The pooled-estimate test: estimate, measure a distance, and simulate from the pool."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

from graphinfer._arguments import choice, integer, level
from graphinfer._graphs import Adjacency, GraphLike
from graphinfer._resampling import (
    MAX_RESAMPLES,
    Seed,
    batches,
    monte_carlo_pvalue,
    one_blas_thread,
    tie_floor,
)
from graphinfer.compare._inputs import NAMES, dense, refuse_large, ties
from graphinfer.compare._parts import Account, Pair, Parts, resample_nodes
from graphinfer.compare._result import Comparison

#: For each model: its module, its distances (the default first), and the options that it takes.
MODELS = {
    "densities": ("_densities", ("wald",), ("beyond_density", "own")),
    "blocks": (
        "_blocks",
        ("likelihood_ratio", "precision"),
        ("distance", "n_blocks", "check_fit", "workers"),
    ),
    "graphon": (
        "_graphons",
        ("sorted_l2", "sorted_l1", "infimum_l2", "infimum_l1"),
        ("distance", "n_blocks"),
    ),
    "euclidean": ("_latent", ("l2", "l1", "kl"), ("distance", "model", "check_fit")),
    "hyperbolic": ("_latent", ("l2", "l1", "kl"), ("distance", "model", "check_fit")),
}


def two_sample(
    first: GraphLike,
    second: GraphLike,
    *,
    model: str = "densities",
    estimate: Callable[[np.ndarray], Any] | None = None,
    distance: str | Callable[[Any, Any], float] | None = None,
    simulate: Callable[[Any, Any, int, np.random.Generator], GraphLike] | None = None,
    beyond_density: bool = False,
    n_blocks: int | None = None,
    check_fit: bool = True,
    n_resamples: int = 999,
    stop_early: bool = False,
    alpha: float = 0.05,
    rng: Seed = None,
    workers: int = -1,
) -> Comparison:
    """Test whether two graphs on unrelated nodes came from the same source.

    The null hypothesis is that each graph's nodes are an independent sample from one population,
    tied by one rule. The test estimates a model from each graph, measures the distance between
    the estimates, and repeats both steps on pairs of graphs simulated from the pooled estimate.

    Parameters
    ----------
    first, second : networkx graph or adjacency array
        Undirected, without weights or loops (see `simplify`). Their sizes may differ.
    model : str
        ``"densities"``
            The densities of edges, two-stars and triangles, their Wald distance under a jackknife
            covariance, and node resampling. It assumes no model, and is blind to differences
            that leave all three densities unchanged.
        ``"blocks"``
            A stochastic block model, with labels aligned. Distances: ``"likelihood_ratio"`` and
            ``"precision"``.
        ``"graphon"``
            A step-function graphon, calibrated by node resampling, so it needs no check of fit.
            Distances: ``"sorted_l2"`` and ``"sorted_l1"`` between histograms sorted by degree,
            ``"infimum_l2"`` and ``"infimum_l1"`` over relabellings of fitted blocks.
        ``"euclidean"``, ``"hyperbolic"``
            Positions in a plane, where the log-odds of a tie are a constant less the distance.
            Distances between the aligned densities of positions: ``"l2"``, ``"l1"`` and ``"kl"``.
            Where a block model fits as well, resamples are drawn from that, since positions
            fitted to blocks are mostly estimation error.
    estimate : callable, optional
        Your own ``estimate(A)``, of a dense adjacency array. It needs your own ``distance``, and
        is calibrated by node resampling unless you give ``simulate``.
    distance : str or callable, optional
        One of the model's distances (the first listed, by default), or your own
        ``distance(a, b)`` between two estimates.
    simulate : callable, optional
        Your own ``simulate(a, b, n, rng)``, which pools the two observed estimates and returns a
        graph on ``n`` nodes.
    beyond_density : bool
        Let one source's tie probabilities be a constant multiple of the other's, and compare only
        their pattern. Use it when graphs of different sizes have similar mean degrees. For the
        default model. Each resample is then dealt from both graphs, and keeps the larger distance.
    n_blocks : int, optional
        For block models and graphons, from 1 to 10. By default blocks are chosen by the
        Bayesian information criterion, and a histogram has about the cube root of n bins.
    check_fit : bool
        Refuse when a block or latent-space model does not fit. Without the check, a true null
        hypothesis can be rejected most of the time.
    n_resamples : int
        The number of simulated pairs.
    stop_early : bool
        Stop as soon as rejection at ``alpha`` is out of reach, and use one worker. The verdict is
        unchanged, and a large p-value becomes rougher but stays valid.
    alpha : float
        The level of the verdict.
    rng : int or numpy.random.Generator, optional
        The seed. One seed gives one answer, whatever ``workers`` is.
    workers : int
        The number of threads, or -1 for every core.

    Returns
    -------
    Comparison

    Raises
    ------
    MisfitError
        If the model fails its check of fit.
    ValueError
        For a weighted or directed graph, or one of under 5 nodes. Only the default, with its own
        estimate and simulator, takes more than 5,000 nodes; it refuses a graph whose triangles
        take more than 2e9 steps to list.

    Examples
    --------
    >>> import networkx as nx
    >>> random = nx.gnm_random_graph(100, 500, seed=1)
    >>> clustered = nx.watts_strogatz_graph(100, 10, 0.2, seed=1)
    >>> two_sample(random, clustered, n_resamples=99, rng=1).pvalue
    0.01
    """
    n_resamples = integer("n_resamples", n_resamples, 1, MAX_RESAMPLES)
    alpha, workers = level(alpha), 1 if stop_early else workers
    module, distances, accepted = MODELS[choice("model", model, MODELS)]
    named = distances[0] if distance is None or callable(distance) else distance
    options = {
        "model": model,
        "distance": choice(f"distance, for model={model!r},", named, distances),
        "own": distance if callable(distance) else None,
        "beyond_density": beyond_density,
        "n_blocks": n_blocks,
        "check_fit": check_fit,
        "workers": workers,
    }
    if beyond_density and (model != "densities" or estimate is not None):
        raise ValueError('beyond_density needs the default estimate, model="densities".')
    if n_blocks is not None and "n_blocks" not in accepted:
        raise ValueError('n_blocks needs model="blocks" or model="graphon".')
    for name, part in (("estimate", estimate), ("simulate", simulate)):
        if part is not None and not callable(part):
            raise ValueError(f"{name} must be a function, not {part!r}. Name a model with model=.")
    graphs = ties(first, NAMES[0]), ties(second, NAMES[1])
    if model != "densities" or estimate is not None or simulate is not None:
        for graph in graphs:
            refuse_large(graph, "This test")

    if estimate is None:
        build = import_module(f"graphinfer.compare.{module}").parts
        with one_blas_thread():
            parts = build(graphs, **{name: options[name] for name in accepted})
        if callable(distance):
            parts = replace(parts, distance=distance, method=f"{model}, with your own distance")
    elif callable(distance) and model == "densities":
        parts = _own_parts(graphs, estimate, distance)
    else:
        raise ValueError("Your own estimate takes the place of model, and needs distance(a, b).")
    if simulate is not None:
        draw = partial(_own_pair, simulate, parts.observed, graphs)
        method = f"{model if estimate is None else 'your own estimate'}, with your own simulator"
        parts = replace(parts, simulate=draw, method=method)

    statistic = float(parts.distance(*parts.observed))
    null: list[float] = []
    exceedances, floor = 0, tie_floor(statistic)
    for found in batches(
        partial(_distances, parts),
        n_resamples,
        batch=parts.batch,
        rng=rng,
        workers=workers,
    ):
        null += found
        exceedances += sum(value >= floor for value in found)
        if stop_early and (1 + exceedances) / (1 + n_resamples) > alpha:
            break
    return Comparison(
        statistic=statistic,
        pvalue=monte_carlo_pvalue(statistic, np.array(null)),
        null_distribution=np.array(null),
        null_hypothesis="both graphs sample their nodes from one population and tie them by one "
        + ("rule, apart from its overall density" if beyond_density else "rule"),
        method=parts.method,
        alpha=alpha,
        **parts.account()._asdict(),
    )


def _distances(parts: Parts, size: int, rng: np.random.Generator) -> list[float]:
    if parts.simulate is None:
        assert parts.shortcut is not None
        return parts.shortcut(size, rng).tolist()
    return [float(parts.distance(*map(parts.estimate, parts.simulate(rng)))) for _ in range(size)]


def _own_parts(
    graphs: tuple[Adjacency, Adjacency],
    estimate: Callable[[np.ndarray], Any],
    distance: Callable[[Any, Any], float],
) -> Parts:
    def from_bytes(matrix: np.ndarray) -> Any:
        return estimate(matrix.astype(float))  # Products of byte matrices would overflow.

    def account() -> Account:
        table = pd.DataFrame({"first": [observed[0]], "second": [observed[1]]})
        return Account(float(distance(*observed)), "your distance", table, observed)

    matrices = dense(graphs[0]), dense(graphs[1])
    observed = from_bytes(matrices[0]), from_bytes(matrices[1])
    method = "your own estimate and distance, calibrated by resampling nodes"
    simulate = partial(resample_nodes, matrices)
    return Parts(method, observed, from_bytes, distance, simulate, account, batch=8)


def _own_pair(
    simulate: Callable[..., GraphLike],
    observed: Pair,
    graphs: tuple[Adjacency, Adjacency],
    rng: np.random.Generator,
) -> Pair:
    pair = []
    for graph in graphs:
        drawn = ties(simulate(*observed, graph.n, rng), "the simulated graph")
        if drawn.n != graph.n:
            raise ValueError(f"simulate was asked for {graph.n} nodes, and returned {drawn.n}.")
        pair.append(dense(drawn))
    return pair[0], pair[1]
