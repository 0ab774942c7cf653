"""The public functions of `graphinfer.scan`."""

from functools import partial

import numpy as np
import pandas as pd

import graphinfer as gi
from benchmarks.survey import NO_GRAPH, Case, Input


def counts(n: int) -> tuple[np.ndarray, np.ndarray]:
    """Return cases, about one for every three locations, and uneven populations."""
    rng = np.random.default_rng(1)
    people = rng.lognormal(0, 0.6, n)
    return rng.poisson(0.3 * people), people


def hotspots(x: Input, **options: object) -> partial:
    cases, people = counts(len(x.network()))
    return partial(gi.scan.hotspots, x.graph(), cases, population=people, rng=1, **options)


def spacetime_hotspots(x: Input) -> partial:
    graph = gi.scan.spacetime_graph({t: x.graph(t) for t in range(4)})
    cases, people = (dict(zip(graph, each, strict=True)) for each in counts(len(graph)))
    return partial(gi.scan.hotspots, graph, cases, population=people, rng=1)


def circular(x: Input) -> partial:
    points, (cases, people) = np.random.default_rng(2).random((x.size, 2)), counts(x.size)
    return partial(gi.scan.circular, points, cases, population=people, rng=1)


def farm_network(x: Input) -> partial:
    """Tables with six shipments for each farm, over a year."""
    rng, ids = np.random.default_rng(1), np.arange(x.size).astype(str)
    side, moves = 2 * x.size**0.5, 6 * x.size
    farms = pd.DataFrame({"farm": ids, "herd_size": rng.integers(10, 500, x.size)})
    farms = farms.assign(x=rng.uniform(0, side, x.size), y=rng.uniform(0, side, x.size))
    dates = (np.datetime64("2021-01-01") + rng.integers(365, size=moves)).astype(str)
    source, target, sick = rng.choice(ids, (3, moves))
    shipments = pd.DataFrame({"date": dates, "source": source, "target": target, "head": 5})
    cases = pd.DataFrame({"farm": sick, "date": dates, "cases": 1})[: x.size]
    options = {"period": "quarter", "airborne_km": 1, "xy_unit": "km"}
    return partial(gi.scan.farm_network, farms, shipments, cases, **options)


def power(x: Input) -> partial:
    return partial(gi.scan.power, x.graph(), rate=1, relative_risk=4, n_runs=12, rng=1)


def of_counts(name: str) -> Case:
    def prepare(x: Input) -> partial:
        return partial(getattr(gi.scan, name), *counts(x.size))

    return Case(f"scan.{name}", prepare, 10_000, "counts", NO_GRAPH)


def adjust(x: Input) -> partial:
    return partial(gi.scan.adjust, np.log(np.random.default_rng(1).random(x.size)))


def ball_sums(x: Input) -> partial:
    return partial(gi.scan.ball_sums, x.graph(), counts(len(x.network()))[0], radius=2)


def spacetime_graph(x: Input) -> partial:
    return partial(gi.scan.spacetime_graph, {t: x.graph(t) for t in range(4)})


CASES = [
    Case("scan.hotspots", hotspots, 1000),
    Case("scan.hotspots, radius 1 and 2", partial(hotspots, radius=[1, 2]), 1000),
    Case("scan.hotspots, Poisson", partial(hotspots, null="poisson"), 1000),
    Case("scan.hotspots, 4 periods", spacetime_hotspots, 250, "locations", (("hubs", "networkx"),)),
    Case("scan.circular", circular, 150, "locations", NO_GRAPH),
    Case("scan.power", power, 200),
    Case("scan.balls", lambda x: partial(gi.scan.balls, x.graph(), radius=2), 1000),
    Case("scan.ball_sums", ball_sums, 1000),
    Case("scan.spacetime_graph", spacetime_graph, 250, "locations"),
    Case("scan.farm_network", farm_network, 1000, "farms", NO_GRAPH),
    of_counts("koenig"),
    of_counts("poisson_log_pvalue"),
    Case("scan.adjust", adjust, 10_000, "p-values", NO_GRAPH),
]
