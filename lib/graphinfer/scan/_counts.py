"""Users' cases, populations and expected counts, checked and put in the graph's node order."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from graphinfer._arguments import some, suggestion

#: A mapping or Series by node, the name of a node attribute, or an array in node order.
NodeValues = Any
MAX_CASES = 1e12


@dataclass(frozen=True)
class Nodes:
    """The nodes of a graph, each of which is one location in one period."""

    labels: Sequence[Hashable]
    location: np.ndarray  # each node's place in `places`
    period: np.ndarray  # each node's period, numbered from 0
    places: Sequence[Hashable]
    attributes: Any = None  # networkx's view of the nodes, if there is one

    @classmethod
    def of(cls, labels: Sequence[Hashable], graph: Any = None) -> "Nodes":
        if not len(labels):
            raise ValueError("There are no locations to scan.")
        attributes = graph.nodes if hasattr(graph, "is_directed") else None
        plain = cls(labels, np.arange(len(labels)), np.zeros(len(labels), int), labels, attributes)
        if attributes is None or not graph.graph.get("spacetime"):
            return plain
        location, places = pd.factorize(plain._attribute("location", "location"))
        period, _ = pd.factorize(plain._attribute("period", "period"))
        return cls(labels, location, period, list(places), attributes)

    def named(self, which: np.ndarray) -> str:
        """List the nodes where ``which`` is true, for an error message."""
        return some(self.labels[i] for i in np.flatnonzero(which).tolist())

    def _attribute(self, what: str, key: str) -> np.ndarray:
        values = [data.get(key) for _, data in self.attributes(True)]
        found = np.fromiter(values, object, len(values))
        missing = pd.isna(found)
        if missing.all():
            known = {name: None for _, data in self.attributes(True) for name in data}
            raise ValueError(f"{what}: no node has the attribute {key!r}.{suggestion(key, known)}")
        if missing.any():
            raise ValueError(f"{what} is missing at {self.named(missing)}.")
        return found

    def _by_label(self, what: str, values: Any, counts: bool) -> np.ndarray:
        table = isinstance(values, pd.Series)
        keys = values.index.tolist() if table else list(values)
        given = dict(zip(keys, values.tolist(), strict=True)) if table else values
        if len(given) < len(keys):
            twice = values.index[values.index.duplicated()].unique()
            raise ValueError(f"{what} lists {some(twice)} more than once. Give one row for each.")
        wanted = self.labels
        if counts:
            known = set(wanted)
            if unknown := [key for key in keys if key not in known]:
                raise ValueError(
                    f"{what} has a count at {some(unknown)}, which the graph does not have. "
                    f"Its nodes look like {some(wanted[:2])}."
                )
        elif not any(label in given for label in wanted):
            if len(keys) == len(wanted) > len(self.places) and keys == list(range(len(keys))):
                raise ValueError(
                    f"{what} has a value for each node, but is labelled 0, 1, 2 and so on. Label "
                    "it by (location, period), or give an array in node order."
                )
            wanted = [self.places[i] for i in self.location]
        absent = repeat(0 if counts else None)
        return np.fromiter(map(given.get, wanted, absent), object, len(wanted))

    def values(self, what: str, values: NodeValues, *, counts: bool = False) -> np.ndarray:
        """Put values in node order. A mapping of ``counts`` may leave out its zeros."""
        if isinstance(values, str):
            if self.attributes is None:
                raise ValueError(
                    f"{what} names the node attribute {values!r}, which only a networkx graph "
                    "can have. Give a mapping, a Series or an array."
                )
            return self._attribute(what, values)
        if isinstance(values, Mapping | pd.Series):
            found = self._by_label(what, values, counts)
        elif isinstance(values, Real) and not counts:
            found = np.full(len(self.labels), values)
        else:
            found = values if isinstance(values, np.ndarray) else np.array(values, object)
        if found.shape != (len(self.labels),):
            raise ValueError(
                f"{what} must be a mapping or Series by node, the name of a node attribute, or "
                f"{len(self.labels):,} values in node order, not {type(values).__name__} of "
                f"shape {found.shape}."
            )
        if (missing := pd.isna(found) | np.ma.getmaskarray(found)).any():
            raise ValueError(f"{what} is missing at {self.named(missing)}.")
        return np.asarray(found)

    def numbers(self, what: str, values: NodeValues, *, counts: bool = False) -> np.ndarray:
        """Put values in node order, refusing any that is not a finite number of at least 0."""
        found = self.values(what, values, counts=counts)

        def refuse(bad: np.ndarray, fault: str) -> None:
            if bad.any():
                raise ValueError(f"{what} is {fault} at {self.named(bad)}: {some(found[bad])}.")

        if found.dtype.kind not in "biuf":
            wrong = {
                kind for kind in set(map(type, found)) if not issubclass(kind, Real | np.bool_)
            }
            if wrong:
                refuse(np.array([type(value) in wrong for value in found]), "not a number")
        numbers = found.astype(np.float64)
        refuse(numbers < 0, "negative")
        refuse(np.isinf(numbers), "infinite")
        return numbers


@dataclass(frozen=True)
class Counts:
    """Observed and expected cases. ``fitted`` says that each period's rate came from the data."""

    nodes: Nodes
    cases: np.ndarray
    expected: np.ndarray
    fitted: bool

    @classmethod
    def of(
        cls, nodes: Nodes, cases: NodeValues, population: NodeValues, expected: NodeValues
    ) -> "Counts":
        if population is not None and expected is not None:
            raise ValueError("Give population or expected, not both.")
        fitted = expected is None
        what, given = ("population", population) if fitted else ("expected", expected)
        observed = nodes.numbers("cases", cases, counts=True)
        base = nodes.numbers(what, 1.0 if given is None else given)
        if (impossible := (observed > 0) & (base == 0)).any():
            raise ValueError(f"There are cases where {what} is zero, at {nodes.named(impossible)}.")
        if fitted:
            at_risk = np.bincount(nodes.period, base)
            rate = np.bincount(nodes.period, observed) / np.where(at_risk > 0, at_risk, 1)
            base = base * rate[nodes.period]
        if max(observed.sum(), base.sum()) > MAX_CASES:
            raise ValueError(f"Cases and expected cases may each total at most {MAX_CASES:.0e}.")
        return cls(nodes, observed, base, fitted)

    def dispersion(self) -> float:
        """Return Pearson's chi-square over its degrees of freedom, which is near 1 if Poisson."""
        live = self.expected > 0
        rates = np.count_nonzero(np.bincount(self.nodes.period[live])) if self.fitted else 0
        free = np.count_nonzero(live) - rates
        squares = (self.cases[live] - self.expected[live]) ** 2 / self.expected[live]
        return float(squares.sum() / free) if free > 0 else float("nan")
