"""ERGMs.

The peer is ergmx 0.5.0. Simulation is scored in effective samples a second for the worst statistic,
by one estimator for both tools, after checking that their means agree. Ours is a default call, with
its burn-in. ergmx starts from a typical graph with no burn-in, and is scored with the better of its
tie/no-tie and triadic proposals. The dense models are the chapter's. The sparse ones are edges +
nodematch + gwesp(0.25), on a synthetic school and, if GRAPHINFER_BENCH_DATA holds them, on
statnet's faux.mesa.high and faux.magnolia.high.

Maximum likelihood is timed at equal accuracy: ergmx runs with its defaults, on one chain and
without the log-likelihood, and ours must then reach the mean effective size of its final samples.
Times are means over seeds, and the two tools' estimates must agree within 0.3 standard errors.
Pseudolikelihood is the least of 20 runs of each tool, whose estimates must agree to 1e-5.
"""

import json
import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

import graphinfer as gi
from benchmarks.harness import Row, run_script, seconds
from graphinfer.ergm._diagnostics import mixing

MARKOV = "edges + kstar(2) + triangle"
SCHOOL = "edges + nodematch('Grade') + gwesp(0.25, fixed=TRUE)"
DENSE = {"low": (-1, 0.4, 0.1), "middle": (-0.5, 0.1, 0.5), "high": (0.0074, 0.1, 0.2)}


def peer(graph: nx.Graph, formula: str, runs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    graph = nx.convert_node_labels_to_integers(graph)
    job = {"nodes": [data for _, data in graph.nodes(data=True)], "edges": list(graph.edges)}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "job.json")
        path.write_text(json.dumps({**job, "formula": formula, "runs": runs}))
        return run_script("ergmx_jobs.py", path, peer="ergmx")


def effective(draws: Any) -> float:
    draws = np.array(draws)
    return mixing(draws.reshape(-1, *draws.shape[-2:]))[0].min()


def typical(graph: nx.Graph, formula: str, coef: Any) -> nx.Graph:
    drawn = gi.ergm.simulate(graph, formula, coef, n_samples=1, keep_graphs=True, rng=0, workers=1)
    result = nx.from_scipy_sparse_array(drawn.graphs[0])
    nx.set_node_attributes(result, dict(graph.nodes(data=True)))
    return result


def sampling(
    job: str, graph: nx.Graph, formula: str, coef: Any, proposals: float, target: float
) -> Row:
    start = time.process_time()
    ours = gi.ergm.simulate(graph, formula, coef, n_samples=2000, rng=1, workers=1)
    rate = ours.ess.min() / (time.process_time() - start)
    common = {"coef": list(coef), "nsim": 1000, "burnin": 0, "interval": int(proposals / 1000)}
    runs = peer(graph, formula, [{**common, "seed": 1, "triadic_weight": w} for w in (0, 0.5)])
    best = max(runs, key=lambda run: effective(run["draws"]) / run["seconds"])
    size = effective(best["draws"])
    gap = (ours.statistics.mean() - np.mean(best["draws"], axis=0)) / ours.statistics.std()
    assert ours.converged and gap.abs().max() < 4 * np.sqrt(1 / size + 1 / ours.ess.min()), gap
    note = f"effective sizes {ours.ess.min():.0f} and {size:.0f}"
    theirs = size / best["seconds"]
    return Row(f"Simulate {job}", rate, "ESS/s", "ergmx", theirs, target, True, note)


def fitting(job: str, graph: nx.Graph, formula: str, seeds: int) -> Iterator[Row]:
    runs = peer(graph, formula, [{"estimate": "MPLE"}] * 20)
    assert np.allclose(gi.ergm.fit(graph, formula, method="mple").coef, runs[0]["coef"], atol=1e-5)
    ours = seconds(lambda: gi.ergm.fit(graph, formula, method="mple").coef, 20)
    yield Row(f"MPLE, {job}", ours, "s", "ergmx", min(run["seconds"] for run in runs), 2)

    runs = peer(graph, formula, [{"seed": seed, "n_chains": 1} for seed in range(seeds)])
    ess = max(round(np.mean([effective(run["draws"]) for run in runs])), 100)
    start = time.process_time()
    fits = [gi.ergm.fit(graph, formula, ess=ess, rng=seed, workers=1) for seed in range(seeds)]
    ours = (time.process_time() - start) / seeds
    se = np.mean([fit.se for fit in fits], axis=0)
    both = np.array([[fit.coef for fit in fits], [run["coef"] for run in runs]]) / se
    assert np.abs(np.diff(both.mean(axis=1), axis=0)).max() < 0.3
    spread = np.sqrt(both.var(axis=1, ddof=1).mean(axis=1))
    note = (
        f"effective size {ess}; over {seeds} seeds the estimates vary by {spread[0]:.2f} (ours) "
        f"and {spread[1]:.2f} standard errors"
    )
    theirs = np.mean([run["seconds"] for run in runs])
    yield Row(f"MCMLE, {job}", ours, "s", "ergmx", theirs, 2, note=note)


def school(n: int) -> nx.Graph:
    graph = nx.Graph()
    graph.add_nodes_from((node, {"Grade": node % 5}) for node in range(n))
    return typical(graph, SCHOOL, [-1.2 - np.log(n), 2.2, 1.5])


def rows() -> Iterator[Row]:
    karate = nx.karate_club_graph()
    club = SCHOOL.replace("Grade", "club")
    gi.ergm.fit(karate, club, rng=0)  # Compile.
    for name, beta in DENSE.items():
        coef = gi.ergm.to_natural(beta, 100)
        graph = typical(nx.empty_graph(100), MARKOV, coef)
        yield sampling(f"{name} density, 100 nodes", graph, MARKOV, coef, 5e6, 10)

    sparse = {"a synthetic school of 500": (school(500), 8e6, 3)}
    for name, effort in {"faux.mesa.high": (8e6, 5), "faux.magnolia.high": (2e7, 3)}.items():
        folder = Path(os.environ.get("GRAPHINFER_BENCH_DATA", "."), name)
        if folder.is_dir():
            sparse[name] = gi.read_graph(folder / "edges.csv", folder / "nodes.csv"), *effort
    for name, (graph, proposals, seeds) in sparse.items():
        coef = gi.ergm.fit(graph, SCHOOL, rng=0, workers=1).coef
        yield sampling(name, graph, SCHOOL, coef, proposals, 2)
        yield from fitting(name, graph, SCHOOL, seeds)
    yield from fitting("the karate club", karate, club, 5)

    coef = gi.ergm.to_natural(DENSE["middle"], 2000)
    sweep = {"n_samples": 10, "n_chains": 1, "burn_in": 0, "thin": 1, "sampler": "gibbs", "rng": 0}
    taken = seconds(lambda: gi.ergm.simulate(2000, MARKOV, coef, **sweep), 1)
    yield Row("One Gibbs sweep, middle density, 2,000 nodes", taken / 10)
    array = nx.to_scipy_sparse_array(nx.powerlaw_cluster_graph(100_000, 3, 0.3, seed=1))
    formula = "edges + gwdegree(0.5, fixed=TRUE) + gwesp(0.25, fixed=TRUE)"
    taken = seconds(lambda: gi.ergm.fit(array, formula, method="mple", rng=0), 1)
    yield Row("MPLE, a sparse array of 100,000 nodes with hubs", taken)
