"""The power analysis, against error rates that have a closed form."""

from importlib import import_module

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import graphinfer as gi

BONFERRONI = {"null": "poisson", "control": "fwer", "method": "bonferroni"}


def test_power_on_two_nodes_is_that_of_the_binomial_split():
    """Given the total n, a node is flagged if its count passes a Poisson(n / 2) quantile."""
    counts = np.arange(120)
    first, second = counts[:, None], counts[None, :]
    joint = stats.poisson.pmf(first, 30) * stats.poisson.pmf(second, 10)
    exact = joint[stats.poisson.sf(first - 1, (first + second) / 2) <= 0.025].sum()
    options = {"rate": 10, "relative_risk": 3, "radius": 0, "size": (1, 1), **BONFERRONI}
    row = gi.scan.power(nx.empty_graph(2), n_runs=500, rng=1, workers=1, **options).loc[3]
    assert row["located"] == pytest.approx(exact, abs=3.5 * np.sqrt(exact * (1 - exact) / 500))
    interval = stats.binomtest(round(row["alarms"] * 500), 500).proportion_ci()
    assert (row["low"], row["high"]) == pytest.approx(tuple(interval))


def test_hidden_risk_misleads_the_poisson_null_and_not_the_default():
    joined = gi.scan.spacetime_graph({year: nx.cycle_graph(60) for year in range(3)})
    options = {"rate": 1, "relative_risk": 1, "hidden_risk": 1, "n_runs": 100, "rng": 1}
    assert gi.scan.power(joined, n_resamples=99, **options).loc[1, "low"] <= 0.05
    poisson = gi.scan.power(joined, **options, **BONFERRONI).loc[1]
    assert poisson["low"] > 0.5
    assert poisson["false_balls"] == poisson["alarms"]
    assert (poisson["located"], poisson["false_nodes"]) == (0, 1)


def test_a_location_keeps_its_hidden_risk_in_every_period(monkeypatch):
    module = import_module("graphinfer.scan.power")
    drawn, scan = [], module.scan

    def watch(balls, counts, *options):
        drawn.append(counts.cases.reshape(2, -1))
        return scan(balls, counts, *options)

    monkeypatch.setattr(module, "scan", watch)
    joined = gi.scan.spacetime_graph({year: nx.empty_graph(2000) for year in range(2)})
    gi.scan.power(joined, rate=500, relative_risk=1, hidden_risk=0.7, n_runs=1, rng=1, **BONFERRONI)
    assert np.corrcoef(drawn[0])[0, 1] > 0.99
    assert drawn[0].mean() == pytest.approx(500, rel=0.06)
    assert np.log(drawn[0]).std() == pytest.approx(0.7, rel=0.06)


def test_a_plain_outbreak_on_a_ring_flags_four_ordinary_nodes_in_seven():
    table = gi.scan.power(
        nx.cycle_graph(200), rate=50, relative_risk=9, n_runs=5, **BONFERRONI, rng=1
    )
    assert table.loc[9, ["located", "false_balls", "false_nodes"]].tolist() == pytest.approx(
        [1, 0, 4 / 7]
    )


def test_the_counts_follow_the_population():
    options = {"rate": 5, "relative_risk": 1, "n_runs": 30, "rng": 1, **BONFERRONI}
    table = gi.scan.power(nx.path_graph(40), population=np.arange(1, 41) ** 3, **options)
    assert table.loc[1, "low"] <= 0.05


def test_locations_in_strata_of_their_own_raise_no_alarm():
    ring, options = nx.cycle_graph(100), {"rate": 5, "relative_risk": 9, "n_runs": 5, "rng": 1}
    assert gi.scan.power(ring, **options).loc[9, "alarms"] == 1
    assert gi.scan.power(ring, strata=np.arange(100), **options).loc[9, "alarms"] == 0


def test_one_seed_gives_one_table():
    options = {"rate": 1, "relative_risk": [1, 4], "n_runs": 8, "n_resamples": 39, "rng": 1}
    one, two = (gi.scan.power(nx.cycle_graph(40), workers=w, **options) for w in (1, 2))
    assert one.equals(two)


def test_a_size_that_no_ball_has_is_refused():
    with pytest.raises(ValueError, match="sizes run from 2 to 3"):
        gi.scan.power(nx.path_graph(9), rate=1, size=(9, 16))
