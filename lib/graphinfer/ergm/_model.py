"""A formula bound to a set of nodes, and graphs in the form that the kernels read."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphinfer._arguments import integer, some
from graphinfer._graphs import GraphLike, adjacency
from graphinfer.ergm import _kernels as kernels
from graphinfer.ergm._terms import Nodes, terms

MAX_NODES = 1_000_000
MAX_TIES = 20_000_000
MAX_BIT_NODES = 16_384  # Rows of bits then take 32 MB.


@dataclass(frozen=True)
class Model:
    """The statistics of a formula, and the observed graph as an array of ties."""

    formula: str
    names: list[str]
    family: np.ndarray
    table: np.ndarray  # one row for each statistic
    labels: Sequence[Hashable]
    ties: np.ndarray  # int32, one row for each tie
    weighted: bool

    @property
    def n(self) -> int:
        return len(self.labels)

    @property
    def dyads(self) -> int:
        return self.n * (self.n - 1) // 2

    @cached_property
    def network(self) -> kernels.Network:
        """The observed graph, which nothing may change."""
        return network(self.n, self.ties)

    @cached_property
    def observed(self) -> np.ndarray:
        out = np.empty(len(self.names))
        kernels.measure(self.network, self.family, self.table, out)
        return out

    @cached_property
    def independent(self) -> np.ndarray:
        """Mark the statistics whose change does not depend on other ties."""
        linear = np.array([name in ("edges", "kstar1") for name in self.names])
        return linear | self.of(*kernels.OF_ATTRIBUTES)

    def of(self, *families: int) -> np.ndarray:
        """Mark the statistics that belong to these families."""
        return np.array([family in families for family in self.family.tolist()])

    def weights(self, coef: np.ndarray) -> kernels.Weights:
        totals: dict[int, Any] = {}
        for t in coef.nonzero()[0]:
            totals[self.family[t]] = totals.get(self.family[t], 0) + coef[t] * self.table[t]
        zeros, pairs = np.zeros(self.n), ((self.family >= kernels.MATCH) * coef).nonzero()[0]
        degree = totals.get(kernels.DEGREE, zeros)
        return kernels.Weights(
            degree[1:] - degree[:-1],
            totals.get(kernels.NODE, zeros),
            float(totals.get(kernels.TRIANGLE, zeros)[1]),  # Its table is 0, 1, 2, ...
            totals.get(kernels.TIE_PARTNERS, zeros[:0]),
            totals.get(kernels.DYAD_PARTNERS, zeros[:0]),
            self.family[pairs],
            coef[pairs],
            self.table[pairs],
        )

    def matrix(self, ties: np.ndarray) -> sparse.csr_array:
        """Return the symmetric adjacency array of some ties."""
        both = (ties.ravel(), ties[:, ::-1].ravel())
        return sparse.csr_array((np.ones(ties.size, np.int32), both), shape=(self.n, self.n))


def bind(graph: GraphLike | int, formula: str) -> Model:
    """Check a graph (or a number of nodes with no ties) and a formula, and join them."""
    labels: Sequence[Hashable]
    if isinstance(graph, Integral):
        labels = range(integer("The number of nodes", graph, 2, MAX_NODES))
        ties, weighted = np.empty((0, 2), np.int32), False
    else:
        found = adjacency(graph, weights="keep")
        integer("The number of nodes", found.n, 2, MAX_NODES)
        integer("The number of ties", len(found.indices) // 2, 0, MAX_TIES)
        rows = np.arange(found.n, dtype=np.int32).repeat(found.degrees)
        upper = rows < found.indices
        labels, ties = found.labels, np.column_stack([rows[upper], found.indices[upper]])
        weighted = bool(np.count_nonzero(found.weights != 1))
    names, family, table = zip(*terms(formula, Nodes(len(labels), graph)), strict=True)
    return Model(formula, list(names), np.array(family), np.array(table), labels, ties, weighted)


def by_name(values: Any, names: Sequence[str], what: str) -> np.ndarray:
    """Return one finite number for each name, from a sequence in order or a mapping by name."""
    if isinstance(values, pd.Series) and pd.api.types.is_integer_dtype(values.index):
        values = values.to_numpy()
    if isinstance(values, Mapping | pd.Series):
        if set(values.keys()) != set(names):
            raise ValueError(
                f"{what} must name exactly {some(names, 20)}, not {some(values.keys(), 20)}."
            )
        values = [values[name] for name in names]
    try:
        array = np.atleast_1d(np.array(values, float))
    except (TypeError, ValueError):
        array = np.empty(0)
    if array.shape != (len(names),) or not np.isfinite(array).all():
        raise ValueError(
            f"{what} must hold one finite number for each of {some(names, 20)}, not {values!r}."
        )
    return array


def is_dense(n: int, ties: float) -> bool:
    """Tell whether rows of bits alone serve a graph better than neighbour lists."""
    return n <= MAX_BIT_NODES and ties >= 0.04 * n * (n - 1) / 2


def network(n: int, ties: np.ndarray, listed: bool | None = None) -> kernels.Network:
    """Lay a graph out for the kernels, with room for twice as many ties."""
    listed = not is_dense(n, len(ties)) if listed is None else listed
    words = (n + 63) // 64 if n <= MAX_BIT_NODES else 0
    capacity = np.zeros(n, np.int64)
    halves = pool = 0
    if listed:
        degrees = np.bincount(ties.ravel(), minlength=n)
        if words > 32 + 4 * (degrees @ degrees) / (ties.size + 1):
            words = 0  # Long rows miss the cache, and the lists of a typical tie's ends are short.
        capacity += degrees + 4
        halves = 4 * len(ties) + 2 * n + 64
        pool = 6 * halves + 16 * n
    used = np.zeros(16, np.int64)[7:9]  # Padded, so that no two chains write to one cache line.
    used[kernels.POOL_USED] = capacity.sum()
    g = kernels.Network(
        words,
        listed,
        np.zeros(n * words or halves // 4, np.uint64),
        np.zeros(n, np.int64),
        capacity.cumsum() - capacity,
        capacity,
        np.empty(pool, np.int32),
        np.empty(pool, np.int32),
        np.empty(halves, np.int32),
        np.empty(halves, np.int32),
        used,
        np.zeros(3 * n, np.int32),
    )
    kernels.fill(g, ties)
    return g


def ties_of(g: kernels.Network) -> np.ndarray:
    ties = np.empty((g.used[kernels.TIES], 2), np.int32)
    kernels.list_ties(g, ties)
    return ties
