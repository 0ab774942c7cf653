"""The terms of a formula. Each is a family of statistics (see ``_kernels``) and a table."""

import inspect
from collections.abc import Callable, Iterator
from itertools import compress
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from graphinfer._arguments import choice, integer, number, some
from graphinfer.ergm import _kernels as kernels
from graphinfer.ergm._formula import parse

MAX_STATISTICS = 200


class Term(NamedTuple):
    name: str  # as statnet prints it
    family: int
    table: np.ndarray


class Nodes:
    """What terms are built from: the counts 0 to n - 1, and the nodes' attributes."""

    def __init__(self, n: int, graph: Any = None) -> None:
        self.counts = np.arange(n, dtype=float)
        self.data = graph.nodes.data() if hasattr(graph, "adjacency") else ()

    def column(self, attr: Any) -> list[Any]:
        if not isinstance(attr, str) or not any(attr in row for _, row in self.data):
            known = sorted({key for _, row in self.data for key in row}, key=str)
            if not known:
                raise ValueError(
                    f"The formula uses the attribute {attr!r}, but the nodes have none. Pass a "
                    "networkx graph with attributes, as gi.read_graph(edges, nodes=table) gives."
                )
            choice("The node attribute", attr, known)
        values = [row.get(attr) for _, row in self.data]
        missing = [not v if isinstance(v, str) else pd.isna(v) is True for v in values]
        if any(missing):
            raise ValueError(
                f"The attribute {attr!r} is missing for {self._named(missing)}. "
                "Fill it in, or remove those nodes."
            )
        return values

    def numbers(self, attr: Any) -> np.ndarray:
        values = pd.to_numeric(pd.Series(self.column(attr)), errors="coerce").to_numpy(float)
        if not np.isfinite(values).all():
            raise ValueError(
                f"The attribute {attr!r} is not a number for {self._named(~np.isfinite(values))}. "
                "For categories, use nodefactor or nodematch."
            )
        return values

    def levels(self, attr: Any) -> tuple[np.ndarray, list[str]]:
        """Return each node's category, and the categories' names in alphabetical order."""
        values = self.column(attr)
        if all(issubclass(kind, Real) for kind in set(map(type, values))):
            levels = sorted(set(values))
        else:
            values = list(map(str, values))
            levels = sorted(set(values), key=lambda text: (text.casefold(), text))
        code = {level: place for place, level in enumerate(levels)}
        names = [f"{v:.15g}" if isinstance(v, float) else str(v) for v in levels]
        return np.array([code[value] for value in values], float), names

    def _named(self, chosen: Any) -> str:
        return "the nodes " + some(node for node, _ in compress(self.data, chosen))


def _choose(counts: np.ndarray, k: int) -> np.ndarray:
    ways = np.ones_like(counts)
    for taken in range(k):
        ways = ways * np.maximum(counts - taken, 0) / (taken + 1)
    return ways


def _edges(nodes: Nodes) -> Iterator[Term]:
    yield Term("edges", kernels.DEGREE, nodes.counts / 2)


def _kstar(nodes: Nodes, k: Any) -> Iterator[Term]:
    for size in (k or [k]) if isinstance(k, list | range) else [k]:
        size = integer("k in kstar(k)", size, 1, 10)
        yield Term(f"kstar{size}", kernels.DEGREE, _choose(nodes.counts, size))


def _triangle(nodes: Nodes) -> Iterator[Term]:
    yield Term("triangle", kernels.TRIANGLE, nodes.counts)


def _cycle(nodes: Nodes, k: Any) -> Iterator[Term]:
    choice("k in cycle(k)", k, [4])
    # A 4-cycle is two shared partners of a dyad, and it has two such diagonals.
    yield Term("cycle4", kernels.DYAD_PARTNERS, _choose(nodes.counts, 2) / 2)


def _isolates(nodes: Nodes) -> Iterator[Term]:
    yield Term("isolates", kernels.DEGREE, (nodes.counts == 0).astype(float))


def _geometric(term: str, prefix: str, family: int) -> Callable[..., Iterator[Term]]:
    def build(nodes: Nodes, decay: Any = None, fixed: Any = False) -> Iterator[Term]:
        if fixed is not True or decay is None:
            raise ValueError(
                f"{term} needs a fixed decay, as in {term}(0.25, fixed=TRUE). Without fixed=TRUE "
                "statnet estimates the decay, which this library does not."
            )
        decay = number(f"The decay of {term}", decay, 0, 10)
        table = np.exp(decay) * (1 - (-np.expm1(-decay)) ** nodes.counts)
        yield Term(f"{prefix}.fixed.{decay:.15g}", family, table)

    return build


def _nodematch(nodes: Nodes, attr: Any, diff: Any = False) -> Iterator[Term]:
    codes, levels = nodes.levels(attr)
    if not choice("diff in nodematch", diff, [True, False]):
        yield Term(f"nodematch.{attr}", kernels.MATCH, codes)
        return
    for code, level in enumerate(levels):  # NaN matches nothing.
        yield Term(f"nodematch.{attr}.{level}", kernels.MATCH, np.where(codes == code, 1, np.nan))


def _nodefactor(nodes: Nodes, attr: Any) -> Iterator[Term]:
    codes, levels = nodes.levels(attr)
    if len(levels) < 2:
        raise ValueError(f"nodefactor({attr!r}) needs two categories, and all nodes share one.")
    for code, level in enumerate(levels[1:], 1):
        yield Term(f"nodefactor.{attr}.{level}", kernels.NODE, (codes == code).astype(float))


def _nodecov(nodes: Nodes, attr: Any) -> Iterator[Term]:
    yield Term(f"nodecov.{attr}", kernels.NODE, nodes.numbers(attr))


def _absdiff(nodes: Nodes, attr: Any) -> Iterator[Term]:
    yield Term(f"absdiff.{attr}", kernels.GAP, nodes.numbers(attr))


_BUILDERS: dict[str, Callable[..., Iterator[Term]]] = {
    "edges": _edges,
    "kstar": _kstar,
    "triangle": _triangle,
    "cycle": _cycle,
    "isolates": _isolates,
    "gwesp": _geometric("gwesp", "gwesp", kernels.TIE_PARTNERS),
    "gwdsp": _geometric("gwdsp", "gwdsp", kernels.DYAD_PARTNERS),
    "gwdegree": _geometric("gwdegree", "gwdeg", kernels.DEGREE),
    "nodematch": _nodematch,
    "nodefactor": _nodefactor,
    "nodecov": _nodecov,
    "absdiff": _absdiff,
}
_SYNONYMS = {"triangles": "triangle", "nodemain": "nodecov"}


def terms(formula: str, nodes: Nodes) -> list[Term]:
    """Return one term for each statistic of the formula, in statnet's order."""
    found: dict[str, Term] = {}
    for name, arguments, keywords in parse(formula):
        build = _BUILDERS[choice("A term", _SYNONYMS.get(name, name), _BUILDERS)]
        try:
            made = build(nodes, *arguments, **keywords)
        except TypeError:
            takes = ", ".join(list(inspect.signature(build).parameters)[1:])
            raise ValueError(f"Write the term {name} with the arguments {name}({takes}).") from None
        for term in made:
            if term.name in found:
                raise ValueError(f"The formula has {term.name} twice. Remove one.")
            if len(found) == MAX_STATISTICS:
                raise ValueError(
                    f"The formula has more than {MAX_STATISTICS} statistics, counting one for each "
                    f"category in {name}. Merge categories, or use nodecov for a number."
                )
            found[term.name] = term
    return list(found.values())
