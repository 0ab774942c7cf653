"""A sequence of contact graphs as one set of arrays, with values given by location."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from graphinfer._arguments import some
from graphinfer._graphs import Adjacency, adjacency
from graphinfer._slices import in_time_order


@dataclass(frozen=True)
class Contacts:
    """Compressed sparse rows, where row ``period * n + location`` holds that location's edges."""

    periods: Sequence[Hashable]
    locations: Sequence[Hashable]
    indptr: np.ndarray
    indices: np.ndarray
    weights: np.ndarray

    def positions(self, labels: Iterable[Hashable], name: str) -> list[int]:
        """Return where each label stands among the locations, refusing unknown ones."""
        place = dict(zip(self.locations, range(len(self.locations)), strict=True))
        try:
            return list(map(place.__getitem__, labels))
        except KeyError:
            unknown = some(label for label in labels if label not in place)
            raise ValueError(
                f"{name} names locations that are in no slice: {unknown}. "
                f"The slices have {some(self.locations, 3)}."
            ) from None

    def state(self, initial: Any) -> np.ndarray:
        """Mark the locations that ``initial`` lists."""
        if isinstance(initial, str) or not isinstance(initial, Iterable):
            raise ValueError(f"initial must be a list of locations, such as [{initial!r}].")
        labels, n = list(initial), len(self.locations)
        flags = len(labels) == n > 2 and set(labels) <= {0, 1}
        if isinstance(initial, Mapping) or flags or {bool, np.bool_} & set(map(type, labels)):
            raise ValueError("initial must list the infected locations, not give each one's state.")
        listed = set(labels)
        infected = np.fromiter(map(listed.__contains__, self.locations), np.bool_, n)
        if infected.sum() < len(listed):
            self.positions(labels, "initial")  # This names the unknown ones.
        return infected

    def risks(self, risk: Any) -> np.ndarray:
        """Return one relative risk for each location, from a mapping or Series that has all."""
        if risk is None:
            return np.ones(len(self.locations))
        if not hasattr(risk, "items"):
            raise ValueError("risk must be a mapping or Series by location.")
        labels = list(risk.keys())
        places = self.positions(labels, "risk")
        times = np.bincount(np.array(places, np.int64), minlength=len(self.locations))
        if (times != 1).any():
            wrong = some(self.locations[int(i)] for i in np.flatnonzero(times != 1))
            raise ValueError(f"risk must have exactly one value for each location; see {wrong}.")
        values = np.empty(len(places))
        try:
            values[places] = [value for _, value in risk.items()]
        except (TypeError, ValueError) as error:
            raise ValueError(f"risk must hold numbers: {error}") from None
        bad = np.flatnonzero(~(np.isfinite(values) & (values >= 0)))
        if len(bad):
            wrong = some(self.locations[int(i)] for i in bad)
            raise ValueError(f"risk must be finite and not negative, and is not at {wrong}.")
        return values


def contacts(slices: Any) -> Contacts:
    """Stack ``{period: graph}``, a list of graphs or one graph, on the union of their nodes."""
    if isinstance(slices, Contacts):
        return slices
    if not isinstance(slices, Mapping):
        listed = isinstance(slices, list | tuple) and not any(isinstance(g, list) for g in slices)
        slices = dict(enumerate(slices if listed else [slices]))
    slices = {period: slices[period] for period in in_time_order(slices)}
    converted: dict[int, Adjacency] = {}  # A graph that serves several periods is converted once.
    for period, graph in slices.items():
        if hasattr(graph, "is_directed") and graph.graph.get("spacetime"):
            raise ValueError("Give the slices, {period: graph}, and not their spacetime graph.")
        if id(graph) not in converted:
            name = f"the slice {period!r}" if len(slices) > 1 else "the graph"
            converted[id(graph)] = adjacency(
                graph, name=name, directed=True, weights="keep", loops="drop", multi=True
            )
    graphs = [converted[id(graph)] for graph in slices.values()]
    if not any(graph.n for graph in graphs):
        raise ValueError("slices is empty: there must be at least one period and one location.")
    locations = graphs[0].labels
    if any(graph.labels != locations for graph in converted.values()):
        locations = list(dict.fromkeys(chain.from_iterable(graph.labels for graph in graphs)))
        place = dict(zip(locations, range(len(locations)), strict=True))
        graphs = [_reorder(graph, place) for graph in graphs]
    degrees = np.concatenate([[0], *(graph.degrees for graph in graphs)])
    return Contacts(
        list(slices),
        locations,
        np.cumsum(degrees),
        np.concatenate([graph.indices for graph in graphs]),
        np.concatenate([np.asarray(graph.weights) for graph in graphs]),
    )


def _reorder(graph: Adjacency, place: dict[Hashable, int]) -> Adjacency:
    """Move a graph's nodes to their places among all the locations."""
    new = np.fromiter(map(place.__getitem__, graph.labels), np.int32, graph.n)
    edges = graph.matrix().tocoo()
    moved = type(edges)((edges.data, (new[edges.row], new[edges.col])), shape=(len(place),) * 2)
    rows = moved.tocsr()
    return Adjacency(list(place), rows.indptr, rows.indices.astype(np.int32), True, rows.data)
