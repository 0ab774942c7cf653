"""SIS epidemics.

Both tools start from networkx graphs, so our times include the conversion to arrays. Before a time
is reported, the two mean case totals must agree within four standard errors.

The farm rows use the synthetic 204-farm, 8-year system with the dissertation's rates, against
`Gillespie_simple_contagion` of EoN 1.2, since later versions crash on its weights. The time of a
run is an average over 10,000 runs in one call (100 for EoN); a call for one run pays for the whole
conversion. The other rows are against `fast_SIS` of EoN 2.0, which has no background rate. They
have a recovery rate of 1, and a tenth of the nodes infected at the start. A graph with hubs is a
preferential-attachment graph plus five nodes joined to a fifth of the others each. EoN gets a
smaller one, to keep the run short; the larger must take us at most twice the time without hubs.
"""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import networkx as nx
import numpy as np

import graphinfer as gi
from benchmarks.harness import Row, run_script, seconds


def eon(graphs: list[nx.Graph], n_runs: int, **model: Any) -> dict[str, Any]:
    """Return EoN's time and case totals, for graphs on the nodes 0, 1, ..."""
    weighted = nx.is_weighted(graphs[0])
    job = {
        "n": len(graphs[0]),
        "directed": graphs[0].is_directed(),
        "weighted": weighted,
        "slices": [list(graph.edges(data="weight" if weighted else False)) for graph in graphs],
        "n_runs": n_runs,
        **model,
    }
    with TemporaryDirectory() as folder:
        path = Path(folder, "job.json")
        path.write_text(json.dumps(job))
        return run_script("eon_sis.py", path, peer="eon12" if model["background"] else "eon")


def beside(
    job: str, graphs: list[nx.Graph], runs: tuple[int, int], target: float, **model: Any
) -> Row:
    """Time one run of each tool, from ``runs`` of ours and of EoN's."""
    theirs = eon(graphs, runs[1], **model)
    sample = gi.sis.simulate(graphs, n_runs=max(runs[0], 10), rng=1, **model).cases.sum(axis=(1, 2))
    ours, other = sample.mean(), np.mean(theirs["cases"])
    if abs(ours - other) > 4 * sample.std(ddof=1) * np.sqrt(1 / len(sample) + 1 / runs[1]):
        raise RuntimeError(f"{job}: we have {ours} cases in a run, and EoN has {other}.")
    time = seconds(lambda: gi.sis.simulate(graphs, n_runs=runs[0], rng=2, workers=1, **model))
    return Row(
        job,
        time / runs[0],
        peer="EoN 1.2" if model["background"] else "EoN 2.0",
        theirs=theirs["seconds"] / runs[1],
        target=target,
        note=f"{ours:,.0f} cases in a run; EoN has {other:,.0f}",
    )


def farm_rows() -> Iterator[Row]:
    data = gi.datasets.pig_farms(rng=1)
    network = gi.scan.farm_network(data.farms, data.shipments, data.cases, airborne_km=1.609)
    graphs = [nx.convert_node_labels_to_integers(graph) for graph in network.slices.values()]
    seeds = np.argsort(data.risk.to_numpy())[-10:].tolist()
    model = {"recovery": 3.0, "background": 0.05, "initial": seeds, "duration": 1.0}
    rate = 1 / network.max_weight
    row = beside(
        "204 farms by 8 years, a run", graphs, (10_000, 100), 300, transmission=rate, **model
    )
    yield row
    alone = seconds(lambda: gi.sis.simulate(graphs, transmission=rate, rng=1, **model), 9)
    yield Row("204 farms by 8 years, a call for one run", alone, "s", row.peer, row.theirs, 2)
    job = "204 farms by 8 years, weights in head (15,000 times the rates)"
    yield beside(job, graphs, (100, 3), 2, transmission=1.0, **model)


def with_hubs(n: int) -> nx.Graph:
    graph, random = nx.barabasi_albert_graph(n, 3, seed=1), np.random.default_rng(1)
    for hub in range(5):
        graph.add_edges_from((hub, v) for v in (5 + random.choice(n - 5, n // 5, False)).tolist())
    return graph


def endemic(n: int, duration: float = 10) -> dict[str, Any]:
    rates = {"transmission": 0.3, "recovery": 1.0, "background": 0.0}
    return {**rates, "initial": list(range(5, n, 10)), "duration": duration}


def large_rows(n: int = 100_000) -> Iterator[Row]:
    even = nx.fast_gnp_random_graph(n, 8 / n, seed=1)
    job = "100,000 nodes, mean degree 8, for 10 units of time"
    long = beside(job, [even], (1, 1), 30, **endemic(n))
    yield long
    short = "100,000 nodes, mean degree 8, for 1 unit of time"
    yield beside(short, [even], (1, 1), 2, **endemic(n, 1))
    simulate = partial(gi.sis.simulate, rng=1, **endemic(n))
    time = seconds(partial(simulate, nx.to_scipy_sparse_array(even)), 2)
    yield Row(f"{job}, from a sparse array", time)
    job = "nodes with hubs, mean degree 8, for 10 units of time"
    time = seconds(partial(simulate, with_hubs(n)), 2)
    yield Row(f"100,000 {job}", time, target=round(2 * long.ours, 2))
    yield beside(f"20,000 {job}", [with_hubs(20_000)], (1, 1), 30, **endemic(20_000))


def table_rows() -> Iterator[Row]:
    import pandas as pd

    random, n, m = np.random.default_rng(1), 12_000, 70_000
    ids = np.arange(n).astype(str)
    farms = pd.DataFrame({"farm": ids, "herd_size": random.integers(10, 500, n)})
    farms = farms.assign(latitude=random.uniform(55, 60, n), longitude=random.uniform(12, 18, n))
    dates = np.datetime64("2005-08-01") + random.integers(92, size=m)
    moves = {"source": random.choice(ids, m), "target": random.choice(ids, m), "head": 5}
    shipments = pd.DataFrame({"date": dates, **moves})
    cases = pd.DataFrame({"farm": random.choice(ids, 2000), "date": dates[:2000], "cases": 1})
    time = seconds(
        lambda: gi.scan.farm_network(farms, shipments, cases, period="month", airborne_km=3)
    )
    yield Row("Tables to monthly networks, 12,000 holdings and 70,000 shipments", time, target=2)


def rows() -> Iterator[Row]:
    yield from farm_rows()
    yield from large_rows()
    yield from table_rows()
