"""The parts of a pooled-estimate test, and the simulators that several models share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from graphinfer._compiled import kernel

Pair = tuple[Any, Any]
#: Draws two graphs, of the observed sizes, from the pooled estimate.
Simulator = Callable[[np.random.Generator], Pair]


class Account(NamedTuple):
    """How large the difference between two estimates is, and where it lies."""

    effect: float
    effect_name: str
    differences: pd.DataFrame
    estimates: Pair


@dataclass(frozen=True)
class Parts:
    """A model, set up for one pair of graphs.

    Graphs pass between the parts as dense byte matrices. A model with no ``simulate`` has a
    ``shortcut(size, rng)``, which returns the distances of resamples without building graphs.
    """

    method: str
    observed: Pair
    estimate: Callable[[np.ndarray], Any]
    distance: Callable[[Any, Any], float]
    simulate: Simulator | None
    account: Callable[[], Account]
    shortcut: Callable[[int, np.random.Generator], np.ndarray] | None = None
    batch: int = 1


def shuffled_decks(n: int, length: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """Return ``count`` rows, each of ``length`` copies of n nodes, as even as can be and shuffled.

    Drawing with replacement would repeat nodes more often. That exaggerates the noise from single
    edges, and costs power.
    """
    whole, rest = divmod(length, n)
    decks = np.empty((count, whole + bool(rest), n), np.int64)
    decks[:] = np.arange(n)
    if rest:
        rng.permuted(decks[:, -1], axis=1, out=decks[:, -1])
    return rng.permuted(decks.reshape(count, -1)[:, :length], axis=1)


def resample_nodes(matrices: Pair, rng: np.random.Generator) -> Pair:
    """Deal both graphs from the nodes of one observed graph, which keep their ties.

    That graph is chosen with chances in proportion to the numbers of nodes.
    """
    sizes = len(matrices[0]), len(matrices[1])
    source = matrices[int(rng.random() * sum(sizes) >= sizes[0])]
    deck = shuffled_decks(len(source), sum(sizes), 1, rng)[0]
    return _induced(source, deck[: sizes[0]]), _induced(source, deck[sizes[0] :])


@kernel
def _induced(matrix: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    n = len(nodes)
    part = np.empty((n, n), np.uint8)
    for i in range(n):
        row = matrix[nodes[i]]
        for j in range(n):
            part[i, j] = row[np.uint64(nodes[j])]
    return part


def toss_edges(chances: np.ndarray, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw a graph that ties i and j independently, with the chance ``chances[rows[i], j]``."""
    n = len(rows)
    return _toss(chances, rows, rng.random(n * (n - 1) // 2))


@kernel
def _toss(chances: np.ndarray, rows: np.ndarray, uniform: np.ndarray) -> np.ndarray:
    n = len(rows)
    matrix = np.zeros((n, n), np.uint8)
    for i in range(n):
        chance, coin = chances[rows[i]], uniform[i * (i - 1) // 2 :]
        for j in range(i):
            matrix[i, j] = coin[j] < chance[j]
    for start in range(0, n, 16):  # Mirror a strip at a time, so that it stays in the cache.
        for i in range(start, n):
            for j in range(np.uint64(start), np.uint64(min(start + 16, i))):
                matrix[j, i] = matrix[i, j]
    return matrix
