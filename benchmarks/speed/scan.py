"""Scan statistics.

Each time is the least of several runs. Ball sums are timed from a sparse array, checks included,
against scipy: square A + I, set its entries to 1, and multiply by the counts. The other peer is
igraph's `neighborhood`, on a graph that is already built, with numpy to add up its lists. Every
node has 8 arcs to random heads, or there are 8 on average and hubs: the chance of being an arc's
end falls as rank to the power -0.5. Both sides wait on memory, and their ratio varies between runs,
so these times are the medians of seven rounds in which the two take turns. At radius 1, scipy's
matrix of balls is just A + I.

The circular scan is the whole call on New York's 281 tracts. Its peer is a plain numba loop that
scores every circle in one replicate after another, with sorting left out of its time. Both are
first shown to give SaTScan's log likelihood ratio. SaTScan itself is not run here.

The permutation test's peer is the same test written with numpy and scipy's sparse products, all
replicates at once. The million-node scans run in a fresh process,
and their memory is that process's peak. The farm scans go from the three tables to the result.
The 12,000 holdings are EpiContactTrace's fictitious cattle transfers with simulated cases, if
GRAPHINFER_BENCH_DATA holds them, and otherwise a synthetic trade of the same size.
"""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import networkx as nx
import numba
import numpy as np
import pandas as pd
from scipy import sparse, special

import graphinfer as gi
from benchmarks.harness import Row, in_turns, run_igraph, run_script, seconds


def arcs(n: int, skew: float, rng: np.random.Generator) -> sparse.csr_array:
    weights = np.arange(1, n + 1) ** -skew
    tails, heads = rng.choice(rng.permutation(n), (2, 8 * n), p=weights / weights.sum())
    tails = tails if skew else np.repeat(np.arange(n), 8)
    ends = tails[tails != heads], heads[tails != heads]
    return sparse.csr_array((np.ones(len(ends[0])), ends), shape=(n, n))


def scipy_balls(graph: sparse.csr_array | nx.DiGraph, radius: int) -> sparse.csr_array:
    matrix = graph if sparse.issparse(graph) else nx.to_scipy_sparse_array(graph)
    step = matrix + sparse.eye_array(matrix.shape[0], format="csr")
    reach = step if radius == 1 else step @ step
    reach.data[:] = 1
    return reach


def scipy_sums(graph: sparse.csr_array, cases: np.ndarray) -> np.ndarray:
    return scipy_balls(graph, 2) @ cases


def ball_sums() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    for name, n, skew, target in [
        ("1e5 nodes", 10**5, 0.0, 10),
        ("1e5 nodes with hubs", 10**5, 0.5, 2),
        ("2,000 nodes", 2000, 0.0, 2),
    ]:
        graph, cases = arcs(n, skew, rng), rng.poisson(0.3, n)
        ours = partial(gi.scan.ball_sums, graph, cases, radius=2)
        peer = partial(scipy_sums, graph, cases)
        assert np.array_equal(ours(), peer())
        job = f"Radius-2 ball sums, {name}"
        time, theirs = in_turns(partial(seconds, ours), partial(seconds, peer))
        yield Row(job, time, "s", "scipy sparse", theirs, target)
        listed = run_igraph("balls", graph, cases=cases)
        assert np.array_equal(ours(), listed["answer"])
        yield Row(job, time, "s", "igraph", listed["seconds"], 2)
    graph = arcs(10**5, 0.0, rng)
    for radius in (1, 2):
        ours, peer = (partial(f, graph, radius=radius) for f in (gi.scan.balls, scipy_balls))
        assert not (ours() != peer()).nnz
        job = f"The matrix of radius-{radius} balls, 1e5 nodes"
        yield Row(job, seconds(ours), "s", "scipy sparse", seconds(peer), 2)


@numba.njit
def plain_maxima(order: np.ndarray, expected: np.ndarray, replicates: np.ndarray) -> np.ndarray:
    best = np.zeros(len(replicates))
    for k, cases in enumerate(replicates):
        total = cases.sum()
        for nearest in order:
            n = e = 0.0
            for node in nearest:
                n, e = n + cases[node], e + expected[node]
                if e > total / 2:
                    break
                if n > e:
                    rest = (total - n) * np.log((total - n) / (total - e))
                    best[k] = max(best[k], n * np.log(n / e) + rest)
    return best


def circles() -> Iterator[Row]:
    tracts = pd.DataFrame.from_dict(dict(gi.datasets.ny_leukemia().nodes(data=True)), "index")
    points, cases = tracts[["x", "y"]].to_numpy(), tracts["cases"].to_numpy()
    people = tracts["population"].to_numpy()
    order = np.linalg.norm(points[:, None] - points, axis=2).argsort(axis=1)
    share, rng = people / people.sum(), np.random.default_rng(0)
    ours = partial(gi.scan.circular, points, cases, population=people, rng=1, workers=1)
    plain = partial(plain_maxima, order, share * cases.sum())
    assert np.allclose([ours().statistic, plain(cases[None])[0]], 15.005562)
    theirs = seconds(lambda: plain(rng.multinomial(cases.sum(), share, 999)))
    job = "Circular scan of New York, 999 replicates"
    yield Row(job, seconds(ours, 7), "s", "a plain compiled loop", theirs, 8)


def numpy_maxima(graph: object, radius: int, cases: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """Permute histories, the columns of arrays by period and location, within ten strata."""
    rng, balls = np.random.default_rng(0), scipy_balls(graph, radius)
    source = np.empty((cases.shape[1], 999), int)
    for stratum in np.array_split(mean.sum(axis=0).argsort(), 10):
        source[stratum] = rng.permuted(np.tile(stratum, (999, 1)), axis=1).T
    n, e = (balls @ values[:, source].reshape(-1, 999) for values in (cases, mean))
    return np.sqrt(2 * np.where(n > e, special.kl_div(n, e), 0).max(axis=0))


def permutations() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    for n, periods, radius in [(240, 6, 1), (240, 6, 2), (10_000, 1, 1)]:
        graph = arcs(n, 0.5, rng)
        if periods > 1:
            graph = gi.scan.spacetime_graph(dict.fromkeys(range(periods), graph))
        mean = np.tile(0.3 * rng.lognormal(0, 0.6, n), (periods, 1))
        cases = rng.poisson(mean).astype(float)
        options = {"expected": mean.ravel(), "radius": radius, "rng": 1, "workers": 1}
        ours = partial(gi.scan.hotspots, graph, cases.ravel(), **options)
        peer = partial(numpy_maxima, graph, radius, cases, mean)
        assert abs(np.median(ours().null_distribution) - np.median(peer())) < 0.15
        form = f"{n} locations by {periods} periods, networkx" if periods > 1 else f"{n:,} nodes"
        job = f"Default scan, radius {radius}, {form}"
        yield Row(job, seconds(ours), "s", "numpy and scipy", seconds(peer, 2), 2)
    graph, cases = arcs(10**5, 0.5, rng), rng.poisson(0.3, 10**5)
    job = "Default scan, radius 1, 1e5 nodes with hubs"
    yield Row(job, seconds(lambda: gi.scan.hotspots(graph, cases, rng=1, workers=1), 1))


def scan_tables(*tables: pd.DataFrame, **options: object) -> nx.DiGraph:
    net = gi.scan.farm_network(*tables, **options)
    graph = gi.scan.spacetime_graph(net.slices)
    gi.scan.hotspots(graph, net.cases, population=net.expected, rng=1, workers=1)
    return graph


def holdings() -> tuple[str, list[pd.DataFrame]]:
    rng = np.random.default_rng(0)
    folder = Path(os.environ.get("GRAPHINFER_BENCH_DATA", ""), "epicontacttrace_transfers")
    if folder.is_dir():
        name, moves = "cattle transfers", pd.read_csv(folder / "movements.csv", parse_dates=["t"])
        moves.columns = ["date", "source", "target", "head"]
    else:
        name, weights = "synthetic trade", 1 / np.arange(1, 12_001) ** 0.8
        ends = rng.permutation(np.arange(17_000) % 12_000)
        hubs = rng.choice(12_000, 17_000, p=weights / weights.sum())
        days = rng.choice(pd.date_range("2005-08-01", "2005-10-31"), 17_000)
        moves = pd.DataFrame({"date": days, "source": hubs, "target": ends, "head": 1})
    farms = pd.DataFrame({"farm": np.union1d(moves["source"], moves["target"])})
    farms["herd_size"] = rng.lognormal(4, 1, len(farms))
    sick = rng.choice(farms["farm"], 4000, p=farms["herd_size"] / farms["herd_size"].sum())
    cases = pd.DataFrame({"farm": sick, "date": rng.choice(moves["date"], 4000), "cases": 1})
    return name, [farms, moves, cases]


def farms() -> Iterator[Row]:
    data = gi.datasets.pig_farms()
    pigs = partial(scan_tables, data.farms, data.shipments, data.cases, airborne_km=1.609)
    yield Row("Default scan of the 204 x 8 farm system, from tables", seconds(pigs), target=1)
    name, tables = holdings()
    job = f"Default scan of {len(tables[0]):,} holdings by 3 months ({name}), from tables"
    yield Row(job, seconds(partial(scan_tables, *tables, period="month"), 2), target=30)


def million() -> Iterator[Row]:
    for radius, method in [(2, "bonferroni"), (1, "monte_carlo")]:
        run = run_script("scan_million.py", radius, method)
        how = "Bonferroni" if method == "bonferroni" else "999 replicates"
        job = f"Poisson scan of 1e6 nodes and 8e6 arcs, radius {radius}, {how}"
        yield Row(f"{job}: time", run["seconds"])
        yield Row(f"{job}: peak memory", run["gigabytes"], "GB", target=2)


def rows() -> Iterator[Row]:
    for part in (ball_sums, circles, permutations, farms, million):
        yield from part()
