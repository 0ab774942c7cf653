"""The cases of `speed/survey.py`: each module here lists one subject's public functions in CASES.

``python -m benchmarks.survey graphlets [WORD]`` prints every timing of one subject, or of its
cases whose name holds the word.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import networkx as nx

SUBJECTS = ("trees", "scan", "sis", "graphlets", "ergm", "graphons", "compare", "io", "datasets")
GRAPHS = tuple(
    (kind, form) for kind in ("sparse", "hubs", "dense") for form in ("networkx", "array")
)
NO_GRAPH = (("", ""),)


@cache
def _graph(size: int, kind: str, seed: int) -> nx.Graph:
    if kind == "hubs":
        return nx.powerlaw_cluster_graph(size, 4, 0.3, seed=seed)
    nodes = size if kind == "sparse" else round((8 * size / 0.3) ** 0.5)
    return nx.gnm_random_graph(nodes, 4 * size, seed=seed)


@cache
def _scratch() -> TemporaryDirectory:
    return TemporaryDirectory()


@dataclass(frozen=True)
class Input:
    """One input: its size, its kind (sparse, hubs or dense) and its form (networkx or array)."""

    size: int
    kind: str
    form: str

    def network(self, seed: int = 1) -> nx.Graph:
        """Return a graph of 4 edges for each unit of size, which is shared: do not alter it.

        It has ``size`` nodes, or if it is dense, as many as make its density 0.3.
        """
        return _graph(self.size, self.kind, seed)

    def as_form(self, graph: nx.Graph) -> Any:
        return graph if self.form == "networkx" else nx.to_scipy_sparse_array(graph)

    def graph(self, seed: int = 1) -> Any:
        return self.as_form(self.network(seed))

    def path(self, name: str) -> Path:
        """Return a place for a file, which lasts as long as the process."""
        return Path(_scratch().name, name)


@dataclass(frozen=True)
class Case:
    """A public function, and how to call it on an input.

    ``prepare`` builds the arguments, off the clock, and returns the function with them bound. It
    must not call a kernel, since a first call is timed after it.
    """

    name: str  # Such as "graphlets.count", or "graphlets.count, k = 5" for one of several.
    prepare: Callable[[Input], partial]
    size: int  # The usual size, or 0 where the function takes nothing that has one.
    unit: str = "nodes"
    inputs: tuple[tuple[str, str], ...] = GRAPHS


def cases(*subjects: str) -> list[Case]:
    modules = (import_module(f"{__name__}.{subject}") for subject in subjects or SUBJECTS)
    return [case for module in modules for case in module.CASES]
