"""Reading files.

The edge lists are synthetic. Ends are drawn uniformly or, with hubs, from a power law, and loops
and repeats are removed. Each reader's graph is first compared with the other's, edge by edge and
weight by weight. networkx is told the separator and the columns, and checks nothing; graphinfer
is told nothing. Times are CPU seconds in one process, with imports done: the least of several runs
up to 10,000 rows, and one run for the rest. Whatever its size, a file costs us about half a
millisecond to find its encoding, separator, header and layout and to write the receipt, so networkx
is faster on the smallest. The farm tables have no peer.
"""

import gc
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

import graphinfer as gi
from benchmarks.harness import Row, seconds


def edge_list(rows: int, *, hubs: bool = False) -> pd.DataFrame:
    rng, n = np.random.default_rng(rows), max(rows // 10, 50)
    chance = np.arange(1, n + 1) ** (-0.8 if hubs else 0.0)
    ends = rng.choice(n, (2 * rows, 2), p=chance / chance.sum())
    fresh = ~pd.Index(ends.min(axis=1) * n + ends.max(axis=1)).duplicated()
    return pd.DataFrame(ends[fresh & (ends[:, 0] != ends[:, 1])][:rows])


def timed(job: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """Return the least time and a result. Freeing a result is not part of reading it."""
    kept: list[Any] = []
    gc.collect()
    return seconds(lambda: kept.append(job()), repeats), kept[0]


def simple(graph: nx.Graph) -> nx.Graph:
    return nx.Graph(graph) if graph.is_multigraph() else graph


def beside(job: str, path: Path, peer: partial, repeats: int = 1, target: float | None = 1) -> Row:
    theirs, expected = timed(partial(peer, path), repeats)  # First, so our graph cannot slow it.
    ours, found = timed(partial(gi.read_graph, path), repeats)
    assert dict(found.adjacency()) == dict(simple(expected).adjacency())
    return Row(job, ours, "s", f"networkx.{peer.func.__name__}", theirs, target)


def farm_tables(folder: Path, rows: int) -> list[Path]:
    rng = np.random.default_rng(1)
    ids = np.array([f"F{i:05d}" for i in range(12_000)])
    days = np.array(pd.date_range("2015-01-01", "2022-12-31").strftime("%d/%m/%Y"))
    tables = {
        "farms": {"farm": ids, "herd_size": rng.integers(1, 5000, len(ids))},
        "shipments": {
            "date": rng.choice(days, rows),
            "from": rng.choice(ids, rows),
            "to": rng.choice(ids, rows),
            "head": rng.integers(1, 900, rows),
        },
        "cases": {"farm": rng.choice(ids, 5000), "date": rng.choice(days, 5000)},
    }
    for name, columns in tables.items():
        pd.DataFrame(columns).to_csv(folder / f"{name}.csv", index=False)
    return [folder / f"{name}.csv" for name in tables]


def rows() -> Iterator[Row]:
    plain = partial(nx.read_edgelist, data=False)
    weighted = partial(nx.read_edgelist, delimiter=",", data=[("weight", float)])
    with tempfile.TemporaryDirectory() as name:
        path = Path(name, "edges.txt")
        for size, repeats in (100, 50), (1000, 20), (10_000, 5):
            edge_list(size).to_csv(path, sep=" ", header=False, index=False)
            yield beside(f"Edge list, {size:,} rows", path, plain, repeats, target=None)

        edge_list(10**6).to_csv(path, sep=" ", header=False, index=False)
        yield beside("Edge list, 1e6 rows, numeric ids", path, plain)

        frame = edge_list(10**6, hubs=True).map("node-{}".format)
        frame["weight"] = np.random.default_rng(1).uniform(0.1, 10, len(frame)).round(6)
        frame.to_csv(path, header=False, index=False)
        yield beside("Edge list, 1e6 rows, hubs, text ids, distinct weights", path, weighted)

        graph = nx.from_pandas_edgelist(frame.head(50_000), 0, 1, "weight")
        nx.write_graphml(graph, path)
        yield beside("GraphML, 50,000 edges", path, partial(nx.read_graphml), target=None)
        nx.write_pajek(graph, path)
        yield beside("Pajek, 50,000 edges", path, partial(nx.read_pajek), target=None)

        files = farm_tables(Path(name), 10**6)
        yield Row("12,000 farms and 1e6 shipments", timed(partial(gi.io.read_farms, *files))[0])
