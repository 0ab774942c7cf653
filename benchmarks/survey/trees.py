"""Detection in trees."""

from collections.abc import Callable
from functools import partial
from typing import Any

import networkx as nx
import numpy as np

from benchmarks.survey import GRAPHS, NO_GRAPH, Case, Input
from graphinfer import trees


def case(
    name: str, size: int, unit: str, arguments: Callable[[int], tuple], **options: Any
) -> Case:
    """Return the case of a function that takes no graph, from its arguments at each size."""
    function = getattr(trees, name.split(",")[0])
    return Case(
        f"trees.{name}",
        lambda given: partial(function, *arguments(given.size), **options),
        size,
        unit,
        NO_GRAPH,
    )


def biases(size: int) -> np.ndarray:
    return np.geomspace(1e-12, 0.2, size)


def laws(size: int) -> tuple:
    return tuple(np.random.default_rng(1).dirichlet(np.ones(size), 2))


def tree(given: Input) -> Any:
    return given.as_form(nx.Graph(nx.bfs_edges(given.network(), 0)))


def method(name: str, *arguments: Any) -> Case:
    def prepare(given: Input) -> partial:
        rule = trees.mixture(given.size, {given.size // 3: 0.5, given.size // 2: 0.5})
        return partial(getattr(rule, name), *arguments)

    return Case(f"trees.Rule.{name}", prepare, 100, "inputs", NO_GRAPH)


NAND = trees.Rule(np.array([1, 1, 0]))
GRID = np.linspace(0, 1, 201)
CASES = [
    case("majority_error", 10_000, "biases", lambda n: (3, biases(n), 50)),
    case("error", 10_000, "biases", lambda n: (NAND, biases(n), 50), centre=0.618),
    case("error, MAP root", 10_000, "biases", lambda n: (5, biases(n), 30), root="map"),
    case("min_depth", 10_000, "biases", lambda n: (3, biases(n), 1e-6)),
    case("error_lower_bound", 10_000, "biases", lambda n: (3, biases(n), 20)),
    case("depth_lower_bound", 10_000, "biases", lambda n: (3, biases(n), 0.01)),
    case("depth_upper_bound", 10_000, "biases", lambda n: (3, biases(n), 0.01)),
    case("exponent", 100, "widths", lambda n: (np.arange(n) + 2,)),
    case("centralised_error", 10_000, "biases", lambda n: (10**6, biases(n))),
    case("fusion_error", 10_000, "biases", lambda n: (101, 99, biases(n))),
    case("splitting_error", 10_000, "biases", lambda n: (3, biases(n), 30), bits=3),
    case("message_error", 10, "levels", lambda n: (3, 1e-6, n), bits=4),
    case("best_mixture", 1000, "inputs", lambda n: (n, 0.3)),
    case("best_thresholds", 2, "levels", lambda n: (2, 0.01, n)),
    case("best_thresholds, greedy", 100, "levels", lambda n: (2, 1e-12, n), method="greedy"),
    case("divergences", 1000, "symbols", laws),
    case("best_quantiser", 1000, "symbols", laws),
    case("bit_divergences", 1000, "biases", lambda n: (biases(n),)),
    case("gaussian_bit", 1000, "means", lambda n: (biases(n),)),
    case("kl_ratio", 1000, "biases", lambda n: (3, biases(n))),
    case("threshold", 1000, "inputs", lambda n: (n, n // 3)),
    case("majority", 1000, "inputs", lambda n: (n,)),
    case("mixture", 1000, "inputs", lambda n: (n, dict.fromkeys(range(n), 1 / n))),
    case("boolean", 4096, "patterns", lambda n: (n.bit_length() - 1, max)),
    case("scientific", 0, "", lambda _: (-390.3,)),
    method("__call__", GRID),
    method("slope", GRID),
    method("fixed_points"),
    method("inflections"),
    method("steepest"),
    Case(
        "trees.simulate",
        lambda x: partial(trees.simulate, 3, 0.1, 5, n_runs=x.size, rng=1),
        20_000,
        "runs",
        NO_GRAPH,
    ),
    Case(
        "trees.spanning_tree",
        lambda x: partial(trees.spanning_tree, x.graph()),
        2000,
        inputs=GRAPHS[::2],
    ),
    Case("trees.tree_error", lambda x: partial(trees.tree_error, tree(x), 0, 0.1), 2000),
    Case(
        "trees.tree_error, likelihood ratio",
        lambda x: partial(trees.tree_error, tree(x), 0, 0.1, rule="likelihood"),
        2000,
        inputs=GRAPHS[:2],
    ),
    Case(
        "trees.simulate_tree",
        lambda x: partial(trees.simulate_tree, tree(x), 0, 0.1, n_runs=1000, rng=1),
        2000,
        inputs=GRAPHS[1::2],
    ),
]
