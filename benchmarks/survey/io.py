"""The readers, on synthetic files of each format."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

import graphinfer as gi
from benchmarks.survey import NO_GRAPH, Case, Input

FILES = tuple((kind, "") for kind in ("sparse", "hubs", "dense"))


def _edges(graph: nx.Graph) -> pd.DataFrame:
    frame = nx.to_pandas_edgelist(graph).map("node {}".format)
    return frame.assign(weight=np.random.default_rng(1).uniform(0.1, 10, len(frame)).round(4))


def _mirrored(graph: nx.Graph, path: Path) -> None:
    edges = _edges(graph)
    both = pd.concat([edges, edges.rename(columns={"source": "target", "target": "source"})])
    both.to_csv(path, sep=";", decimal=",", index=False)


def _network(name: str, write: Callable[[nx.Graph, Path], object], x: Input) -> partial:
    write(x.network(), path := x.path(name))
    return partial(gi.read_graph, path)


def _with_nodes(x: Input) -> partial:
    rng, n = np.random.default_rng(1), len(x.network())
    nodes = {
        "id": [f"node {i}" for i in x.network()],
        "team": rng.choice(["red", "blue"], n),
        "score": rng.normal(size=n),
    }
    pd.DataFrame(nodes).to_csv(x.path("nodes.csv"), index=False)
    _edges(x.network()).to_csv(x.path("edges.csv"), index=False)
    return partial(gi.read_graph, x.path("edges.csv"), x.path("nodes.csv"))


def _farm_tables(shipments: int) -> dict[str, pd.DataFrame]:
    rng, ids = np.random.default_rng(1), [f"F{i:05d}" for i in range(shipments // 10)]
    days = pd.date_range("2020-01-01", "2022-12-31").strftime("%d/%m/%Y")
    tables = {
        "farms": {"farm": ids, "herd size": rng.integers(1, 5000, len(ids))},
        "shipments": {
            "date": rng.choice(days, shipments),
            "from": rng.choice(ids, shipments),
            "to": rng.choice(ids, shipments),
            "head": rng.integers(1, 900, shipments),
        },
        "cases": {"farm": rng.choice(ids, len(ids)), "date": rng.choice(days, len(ids))},
    }
    return {name: pd.DataFrame(columns) for name, columns in tables.items()}


def _farm_files(x: Input) -> partial:
    tables = _farm_tables(x.size)
    for name, table in tables.items():
        table.to_csv(x.path(f"{name}.csv"), index=False)
    return partial(gi.io.read_farms, *(x.path(f"{name}.csv") for name in tables))


def _farm_book(x: Input) -> partial:
    with pd.ExcelWriter(x.path("farms.xlsx"), engine="openpyxl") as book:
        for name, table in _farm_tables(x.size).items():
            table.to_excel(book, sheet_name=name, index=False)
    return partial(gi.io.read_farms, x.path("farms.xlsx"))


def _satscan(x: Input) -> partial:
    rng, ids = np.random.default_rng(1), [f"T{i}" for i in range(x.size)]
    files = {
        "cas": [rng.poisson(3, x.size)],
        "pop": [np.full(x.size, 2021), rng.integers(100, 9000, x.size)],
        "geo": rng.uniform(40, 50, (2, x.size)).round(5),
    }
    for kind, columns in files.items():
        frame = pd.DataFrame(dict(enumerate(columns)), ids)
        frame.to_csv(x.path(f"towns.{kind}"), sep=" ", header=False)
    return partial(gi.io.read_satscan, *(x.path(f"towns.{kind}") for kind in files))


def _roster(x: Input) -> partial:
    rows = "".join(f"Student {i},{i:06d}\n" for i in range(x.size))
    x.path("roster.csv").write_text("Name,Student ID\n" + rows)
    return partial(gi.io.read_roster, x.path("roster.csv"))


#: Each format's file name, its writer, its usual number of nodes and its inputs.
FORMATS = {
    "edge list": ("edges.txt", partial(nx.write_edgelist, data=False), 1000, FILES),
    "gzipped, with networkx's dicts": ("edges.gz", nx.write_edgelist, 1000, FILES[:1]),
    "both directions, decimal commas": ("both.csv", _mirrored, 1000, FILES),
    "matrix": ("matrix.csv", lambda G, p: nx.to_pandas_adjacency(G).to_csv(p), 100, FILES),
    "workbook": ("edges.xlsx", lambda G, p: _edges(G).to_excel(p, index=False), 250, FILES[:1]),
    "GraphML": ("network.graphml", nx.write_graphml, 1000, FILES),
    "Pajek": ("network.net", nx.write_pajek, 1000, FILES),
}
CASES = [
    *(
        Case(f"io.read_graph, {form}", partial(_network, name, write), size, inputs=inputs)
        for form, (name, write, size, inputs) in FORMATS.items()
    ),
    Case("io.read_graph, with a node table", _with_nodes, 1000, inputs=FILES),
    Case("io.read_farms, three files", _farm_files, 10_000, "shipments", NO_GRAPH),
    Case("io.read_farms, workbook", _farm_book, 1000, "shipments", NO_GRAPH),
    Case("io.read_satscan", _satscan, 1000, "locations", NO_GRAPH),
    Case("io.read_roster", _roster, 200, "students", NO_GRAPH),
]
